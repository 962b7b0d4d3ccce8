"""Bring a store of the first release up to date. Every upgrade also replaces the views."""

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    op.add_column("runs", sa.Column("guessed", sa.JSON), schema="ruleduck")
