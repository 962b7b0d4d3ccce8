"""The result tables as they are now. `migrations/` holds the steps that lead here.

Itemsets and rules are stored as integers; the views in `sql/views/` add names and measures. The
large tables have no keys, as DuckDB's indexes would cost more than writing the rows.
"""

from typing import Any

from sqlalchemy import (
    ARRAY,
    JSON,
    BigInteger,
    Boolean,
    Column,
    Date,
    DateTime,
    Double,
    Integer,
    MetaData,
    String,
    Table,
)

metadata = MetaData(schema="ruleduck")


def _required(name: str, kind: Any) -> Column[Any]:
    return Column(name, kind, nullable=False)


Table(
    "runs",
    metadata,
    Column("run_id", Integer, primary_key=True),
    _required("job", String),
    _required("kind", String),
    _required("status", String),
    _required("started_at", DateTime),
    Column("finished_at", DateTime),
    Column("as_of", Date),
    Column("source", String),
    _required("settings", JSON),
    Column("n_rows", BigInteger),
    Column("n_skipped_rows", BigInteger),
    Column("n_baskets", BigInteger),
    Column("n_empty_baskets", BigInteger),
    Column("min_count", BigInteger),
    Column("n_itemsets", BigInteger),
    Column("n_rules", BigInteger),
    Column("notices", ARRAY(String)),
    Column("error", String),
    Column("window_start", Date),
    Column("chosen", ARRAY(String)),
    Column("fingerprint", String),
    Column("same_as", Integer),
)

Table(
    "levels",
    metadata,
    _required("run_id", Integer),
    _required("size", Integer),
    _required("candidates", BigInteger),
    _required("frequent", BigInteger),
    _required("seconds", Double),
    _required("sql", String),
)

Table(
    "segments",
    metadata,
    _required("run_id", Integer),
    _required("segment_id", Integer),
    Column("segment", String),
    _required("n_baskets", BigInteger),
    _required("min_count", BigInteger),
    _required("n_items", BigInteger),
    _required("is_too_small", Boolean),
)

Table(
    "left_out",
    metadata,
    _required("run_id", Integer),
    _required("reason", String),
    _required("n_rows", BigInteger),
    _required("n_baskets", BigInteger),
    _required("n_changed_baskets", BigInteger),
)

Table(
    "days",
    metadata,
    _required("run_id", Integer),
    _required("day", Date),
    _required("n_baskets", BigInteger),
)

Table(
    "item_counts",
    metadata,
    _required("run_id", Integer),
    _required("item", String),
    _required("label", String),
    _required("count", BigInteger),
    Column("first_day", Date),
    Column("last_day", Date),
)

# The counts, in this run's baskets, of itemsets that earlier rules had and this run lacks.
Table(
    "stored_recounts",
    metadata,
    _required("run_id", Integer),
    Column("segment", String),
    _required("items", ARRAY(String)),
    _required("count", BigInteger),
)

# The files that `ruleduck export` may replace. They outlive their runs, so there is no `run_id`.
Table(
    "exports",
    metadata,
    _required("job", String),
    _required("target", String),
    _required("digest", String),
    _required("content", String),
    _required("exported_at", DateTime),
)

# What `ruleduck load` last put into a table from each source.
Table(
    "loads",
    metadata,
    _required("table_name", String),
    _required("source_file", String),
    _required("digest", String),
    _required("n_rows", BigInteger),
    _required("loaded_at", DateTime),
)

# Shared by all runs. Ids count up from 1 without gaps, as the views index a list by them.
Table(
    "stored_items",
    metadata,
    _required("item_id", Integer),
    _required("item", String),
    _required("label", String),
)

Table(
    "stored_itemsets",
    metadata,
    _required("run_id", Integer),
    _required("itemset_id", Integer),
    _required("segment_id", Integer),
    _required("item_ids", ARRAY(Integer)),
    _required("count", BigInteger),
    Column("is_closed", Boolean),
    Column("is_maximal", Boolean),
    _required("is_generator", Boolean),
    _required("is_kept", Boolean),  # If not, it is here only as the side of a rule.
)

Table(
    "stored_rules",
    metadata,
    _required("run_id", Integer),
    _required("itemset_id", Integer),
    _required("antecedent_id", Integer),
    _required("consequent_id", Integer),
    _required("best_general_confidence", Double),
)

# For the itemsets of rules, in runs that asked for any of it.
Table(
    "stored_evidence",
    metadata,
    _required("run_id", Integer),
    _required("itemset_id", Integer),
    Column("revenue", Double),
    Column("customers", BigInteger),
    Column("top_customer_count", BigInteger),
    Column("anonymous_count", BigInteger),
    Column("expected_count", Double),
)

# The groups that items were in, for a run with a hierarchy.
Table(
    "stored_ancestors",
    metadata,
    _required("run_id", Integer),
    _required("item", String),
    _required("ancestor", String),
)

# Models and subgroups.
Table(
    "stored_models",
    metadata,
    _required("run_id", Integer),
    _required("model", String),
    _required("task", String),
    Column("target", String),
    Column("target_kind", String),
    _required("classes", ARRAY(String)),
    _required("class_counts", ARRAY(BigInteger)),
    Column("training_score", Double),
    Column("training_baseline", Double),
    Column("folds", Integer),
    Column("cv_score", Double),
    Column("cv_baseline", Double),
    _required("text", String),
    _required("sql", String),
)

Table(
    "stored_model_rules",
    metadata,
    _required("run_id", Integer),
    _required("position", Integer),
    _required("rule", String),
    _required("description", String),
    _required("prediction", String),
    _required("count", BigInteger),
    _required("class_counts", ARRAY(BigInteger)),
    _required("first_counts", ARRAY(BigInteger)),
    Column("mean", Double),
    Column("value", Double),
    Column("rmse", Double),
    _required("sql", String),
)

# Of rules and subgroups alike. A subgroup's position is its rank.
Table(
    "stored_conditions",
    metadata,
    _required("run_id", Integer),
    _required("position", Integer),
    _required("place", Integer),
    _required("column_name", String),
    _required("column_kind", String),
    _required("operator", String),
    _required("operands", ARRAY(String)),
    _required("or_missing", Boolean),
    _required("description", String),
)

Table(
    "stored_terms",
    metadata,
    _required("run_id", Integer),
    _required("place", Integer),
    _required("column_name", String),
    _required("column_kind", String),
    _required("slope", Double),
    _required("low", Double),
    _required("high", Double),
    _required("fill", Double),
)

Table(
    "stored_searches",
    metadata,
    _required("run_id", Integer),
    _required("target", String),
    Column("positive", String),
    _required("quality_function", String),
    Column("g", Double),
    _required("search", String),
    _required("total_count", BigInteger),
    Column("total_positives", BigInteger),
    _required("total_mean", Double),
    _required("n_descriptions", Double),
)

Table(
    "stored_subgroups",
    metadata,
    _required("run_id", Integer),
    _required("rank", Integer),
    _required("description", String),
    _required("count", BigInteger),
    Column("tp", BigInteger),
    Column("fp", BigInteger),
    _required("mean", Double),
    _required("quality", Double),
    _required("score", Double),
    Column("unexpectedness", Double),
    _required("p_value", Double),
    _required("sql", String),
)
