"""Bring a store of the first release up to date. Every upgrade also replaces the views."""

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    pass
