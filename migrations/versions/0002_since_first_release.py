"""Bring a store of the first release up to date. Every upgrade also replaces the views."""

from ruleduck.store.dialect import execute_revision

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    execute_revision(revision)
