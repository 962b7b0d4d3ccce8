"""Alembic revisions of the result schema, packaged as `ruleduck.migrations`.

A revision only executes its file in `sql/store/revisions/`. A new store runs those files without
Alembic, so anything else that a revision did would be missing from it.
"""
