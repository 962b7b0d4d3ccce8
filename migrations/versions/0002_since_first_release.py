"""Bring a store of the first release up to date. Every upgrade also replaces the views."""

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    op.add_column("runs", sa.Column("guessed", sa.JSON), schema="ruleduck")
    for column in (
        sa.Column("n_latest_rows", sa.BigInteger),
        sa.Column("n_read_rows", sa.BigInteger),
        sa.Column("relative_name", sa.String),
        sa.Column("content_digest", sa.String),
        sa.Column("earlier_digests", sa.ARRAY(sa.String)),
        sa.Column("ends_with_newline", sa.Boolean),
    ):
        op.add_column("loads", column, schema="ruleduck")
    op.create_table(
        "load_spellings",
        sa.Column("table_name", sa.String, nullable=False),
        sa.Column("column_name", sa.String, nullable=False),
        sa.Column("spelling", sa.String, nullable=False),
        schema="ruleduck",
    )
