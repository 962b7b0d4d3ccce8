"""Alembic's entry point. `ruleduck.store.migrate` supplies the connection and the transaction."""

from alembic import context

context.configure(**context.config.attributes)
context.run_migrations()
