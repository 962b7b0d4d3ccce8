"""The tables of models and subgroups, declared on `schema.metadata`."""

from sqlalchemy import ARRAY, BigInteger, Boolean, Column, Double, Integer, String, Table

from ruleduck.store.schema import _required, metadata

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
