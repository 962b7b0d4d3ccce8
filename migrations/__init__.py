"""Alembic revisions of the result schema, packaged as `ruleduck.migrations`."""
