"""Create the result tables."""

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None


def upgrade() -> None:
    op.create_table(
        "runs",
        sa.Column("run_id", sa.Integer, primary_key=True),
        sa.Column("job", sa.String, nullable=False),
        sa.Column("kind", sa.String, nullable=False),
        sa.Column("status", sa.String, nullable=False),
        sa.Column("started_at", sa.DateTime, nullable=False),
        sa.Column("finished_at", sa.DateTime),
        sa.Column("as_of", sa.Date),
        sa.Column("source", sa.String),
        sa.Column("settings", sa.JSON, nullable=False),
        sa.Column("n_rows", sa.BigInteger),
        sa.Column("n_skipped_rows", sa.BigInteger),
        sa.Column("n_baskets", sa.BigInteger),
        sa.Column("n_empty_baskets", sa.BigInteger),
        sa.Column("min_count", sa.BigInteger),
        sa.Column("n_itemsets", sa.BigInteger),
        sa.Column("n_rules", sa.BigInteger),
        sa.Column("notices", sa.ARRAY(sa.String)),
        sa.Column("error", sa.String),
        sa.Column("window_start", sa.Date),
        sa.Column("chosen", sa.ARRAY(sa.String)),
        sa.Column("fingerprint", sa.String),
        sa.Column("same_as", sa.Integer),
        schema="ruleduck",
    )
    op.create_table(
        "levels",
        sa.Column("run_id", sa.Integer, nullable=False),
        sa.Column("size", sa.Integer, nullable=False),
        sa.Column("candidates", sa.BigInteger, nullable=False),
        sa.Column("frequent", sa.BigInteger, nullable=False),
        sa.Column("seconds", sa.Double, nullable=False),
        sa.Column("sql", sa.String, nullable=False),
        schema="ruleduck",
    )
    op.create_table(
        "segments",
        sa.Column("run_id", sa.Integer, nullable=False),
        sa.Column("segment_id", sa.Integer, nullable=False),
        sa.Column("segment", sa.String),
        sa.Column("n_baskets", sa.BigInteger, nullable=False),
        sa.Column("min_count", sa.BigInteger, nullable=False),
        sa.Column("n_items", sa.BigInteger, nullable=False),
        sa.Column("is_too_small", sa.Boolean, nullable=False),
        schema="ruleduck",
    )
    op.create_table(
        "left_out",
        sa.Column("run_id", sa.Integer, nullable=False),
        sa.Column("reason", sa.String, nullable=False),
        sa.Column("n_rows", sa.BigInteger, nullable=False),
        sa.Column("n_baskets", sa.BigInteger, nullable=False),
        sa.Column("n_changed_baskets", sa.BigInteger, nullable=False),
        schema="ruleduck",
    )
    op.create_table(
        "days",
        sa.Column("run_id", sa.Integer, nullable=False),
        sa.Column("day", sa.Date, nullable=False),
        sa.Column("n_baskets", sa.BigInteger, nullable=False),
        schema="ruleduck",
    )
    op.create_table(
        "item_counts",
        sa.Column("run_id", sa.Integer, nullable=False),
        sa.Column("item", sa.String, nullable=False),
        sa.Column("label", sa.String, nullable=False),
        sa.Column("count", sa.BigInteger, nullable=False),
        sa.Column("first_day", sa.Date),
        sa.Column("last_day", sa.Date),
        schema="ruleduck",
    )
    op.create_table(
        "stored_recounts",
        sa.Column("run_id", sa.Integer, nullable=False),
        sa.Column("segment", sa.String),
        sa.Column("items", sa.ARRAY(sa.String), nullable=False),
        sa.Column("count", sa.BigInteger, nullable=False),
        schema="ruleduck",
    )
    op.create_table(
        "exports",
        sa.Column("job", sa.String, nullable=False),
        sa.Column("target", sa.String, nullable=False),
        sa.Column("digest", sa.String, nullable=False),
        sa.Column("content", sa.String, nullable=False),
        sa.Column("exported_at", sa.DateTime, nullable=False),
        schema="ruleduck",
    )
    op.create_table(
        "loads",
        sa.Column("table_name", sa.String, nullable=False),
        sa.Column("source_file", sa.String, nullable=False),
        sa.Column("digest", sa.String, nullable=False),
        sa.Column("n_rows", sa.BigInteger, nullable=False),
        sa.Column("loaded_at", sa.DateTime, nullable=False),
        schema="ruleduck",
    )
    op.create_table(
        "stored_items",
        sa.Column("item_id", sa.Integer, nullable=False),
        sa.Column("item", sa.String, nullable=False),
        sa.Column("label", sa.String, nullable=False),
        schema="ruleduck",
    )
    op.create_table(
        "stored_itemsets",
        sa.Column("run_id", sa.Integer, nullable=False),
        sa.Column("itemset_id", sa.Integer, nullable=False),
        sa.Column("segment_id", sa.Integer, nullable=False),
        sa.Column("item_ids", sa.ARRAY(sa.Integer), nullable=False),
        sa.Column("count", sa.BigInteger, nullable=False),
        sa.Column("is_closed", sa.Boolean),
        sa.Column("is_maximal", sa.Boolean),
        sa.Column("is_generator", sa.Boolean, nullable=False),
        sa.Column("is_kept", sa.Boolean, nullable=False),
        schema="ruleduck",
    )
    op.create_table(
        "stored_rules",
        sa.Column("run_id", sa.Integer, nullable=False),
        sa.Column("itemset_id", sa.Integer, nullable=False),
        sa.Column("antecedent_id", sa.Integer, nullable=False),
        sa.Column("consequent_id", sa.Integer, nullable=False),
        sa.Column("best_general_confidence", sa.Double, nullable=False),
        schema="ruleduck",
    )
    op.create_table(
        "stored_evidence",
        sa.Column("run_id", sa.Integer, nullable=False),
        sa.Column("itemset_id", sa.Integer, nullable=False),
        sa.Column("revenue", sa.Double),
        sa.Column("customers", sa.BigInteger),
        sa.Column("top_customer_count", sa.BigInteger),
        sa.Column("anonymous_count", sa.BigInteger),
        sa.Column("expected_count", sa.Double),
        schema="ruleduck",
    )
    op.create_table(
        "stored_ancestors",
        sa.Column("run_id", sa.Integer, nullable=False),
        sa.Column("item", sa.String, nullable=False),
        sa.Column("ancestor", sa.String, nullable=False),
        schema="ruleduck",
    )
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
