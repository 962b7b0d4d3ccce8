"""Create the tables of models and subgroups."""

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    op.create_table(
        "stored_models",
        sa.Column("run_id", sa.Integer, nullable=False),
        sa.Column("model", sa.String, nullable=False),
        sa.Column("task", sa.String, nullable=False),
        sa.Column("target", sa.String),
        sa.Column("target_kind", sa.String),
        sa.Column("classes", sa.ARRAY(sa.String), nullable=False),
        sa.Column("class_counts", sa.ARRAY(sa.BigInteger), nullable=False),
        sa.Column("training_score", sa.Double),
        sa.Column("training_baseline", sa.Double),
        sa.Column("folds", sa.Integer),
        sa.Column("cv_score", sa.Double),
        sa.Column("cv_baseline", sa.Double),
        sa.Column("text", sa.String, nullable=False),
        sa.Column("sql", sa.String, nullable=False),
        schema="ruleduck",
    )
    op.create_table(
        "stored_model_rules",
        sa.Column("run_id", sa.Integer, nullable=False),
        sa.Column("position", sa.Integer, nullable=False),
        sa.Column("rule", sa.String, nullable=False),
        sa.Column("description", sa.String, nullable=False),
        sa.Column("prediction", sa.String, nullable=False),
        sa.Column("count", sa.BigInteger, nullable=False),
        sa.Column("class_counts", sa.ARRAY(sa.BigInteger), nullable=False),
        sa.Column("first_counts", sa.ARRAY(sa.BigInteger), nullable=False),
        sa.Column("mean", sa.Double),
        sa.Column("value", sa.Double),
        sa.Column("rmse", sa.Double),
        sa.Column("sql", sa.String, nullable=False),
        schema="ruleduck",
    )
    op.create_table(
        "stored_conditions",
        sa.Column("run_id", sa.Integer, nullable=False),
        sa.Column("position", sa.Integer, nullable=False),
        sa.Column("place", sa.Integer, nullable=False),
        sa.Column("column_name", sa.String, nullable=False),
        sa.Column("column_kind", sa.String, nullable=False),
        sa.Column("operator", sa.String, nullable=False),
        sa.Column("operands", sa.ARRAY(sa.String), nullable=False),
        sa.Column("or_missing", sa.Boolean, nullable=False),
        sa.Column("description", sa.String, nullable=False),
        schema="ruleduck",
    )
    op.create_table(
        "stored_terms",
        sa.Column("run_id", sa.Integer, nullable=False),
        sa.Column("place", sa.Integer, nullable=False),
        sa.Column("column_name", sa.String, nullable=False),
        sa.Column("column_kind", sa.String, nullable=False),
        sa.Column("slope", sa.Double, nullable=False),
        sa.Column("low", sa.Double, nullable=False),
        sa.Column("high", sa.Double, nullable=False),
        sa.Column("fill", sa.Double, nullable=False),
        schema="ruleduck",
    )
    op.create_table(
        "stored_searches",
        sa.Column("run_id", sa.Integer, nullable=False),
        sa.Column("target", sa.String, nullable=False),
        sa.Column("positive", sa.String),
        sa.Column("quality_function", sa.String, nullable=False),
        sa.Column("g", sa.Double),
        sa.Column("search", sa.String, nullable=False),
        sa.Column("total_count", sa.BigInteger, nullable=False),
        sa.Column("total_positives", sa.BigInteger),
        sa.Column("total_mean", sa.Double, nullable=False),
        sa.Column("n_descriptions", sa.Double, nullable=False),
        schema="ruleduck",
    )
    op.create_table(
        "stored_subgroups",
        sa.Column("run_id", sa.Integer, nullable=False),
        sa.Column("rank", sa.Integer, nullable=False),
        sa.Column("description", sa.String, nullable=False),
        sa.Column("count", sa.BigInteger, nullable=False),
        sa.Column("tp", sa.BigInteger),
        sa.Column("fp", sa.BigInteger),
        sa.Column("mean", sa.Double, nullable=False),
        sa.Column("quality", sa.Double, nullable=False),
        sa.Column("score", sa.Double, nullable=False),
        sa.Column("unexpectedness", sa.Double),
        sa.Column("p_value", sa.Double, nullable=False),
        sa.Column("sql", sa.String, nullable=False),
        schema="ruleduck",
    )
