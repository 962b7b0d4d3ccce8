"""Create the result tables."""

from ruleduck.store.dialect import execute_revision

revision = "0001"
down_revision = None


def upgrade() -> None:
    execute_revision(revision)
