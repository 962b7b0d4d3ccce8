"""Rows on a Spark cluster. What has a row for each item, not each line, is worked out here."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

import pyarrow as pa

from ruleduck.engines.spark.cluster import Cluster
from ruleduck.engines.spark.sessions import running
from ruleduck.engines.spellings import ON_SPARK
from ruleduck.lines.pipeline import Lines
from ruleduck.sources.relation import Relation, keep, scratch_name

if TYPE_CHECKING:
    from pyspark.sql import DataFrame

DUCKDB_TYPES = {
    "string": "VARCHAR",
    "char": "VARCHAR",
    "byte": "TINYINT",
    "short": "SMALLINT",
    "long": "BIGINT",
    "timestamp": "TIMESTAMP WITH TIME ZONE",
    "timestamp_ntz": "TIMESTAMP",
    "struct": "STRUCT(...)",
    "map": "MAP(...)",
}
LINES_PER_UPLOAD = 2_000_000


@dataclass(frozen=True, kw_only=True)
class SparkRelation(Relation):
    """Its columns have ruleduck's own names, so no name of the user's is ever in Spark's SQL."""

    cluster: Cluster
    spell = ON_SPARK

    def fetch(self, select: str, step: str = "sources") -> pa.Table:
        return self.cluster.fetch(select, step=step)

    def keep(self, select: str, values: Mapping[str, Any] | None = None) -> str:
        return self.cluster.keep(scratch_name(), select, values, "sources")

    def bring(self, select: str) -> str:
        return keep(self.session, "FROM incoming", tables={"incoming": self.fetch(select)})

    def send(self, table: str) -> str:
        return self.cluster.send(scratch_name(), self.session.run(f"FROM {table}"))

    def columns(self) -> dict[str, str]:
        with running("sources"):
            return types_of(self.cluster.spark.sql(f"SELECT * FROM {self.sql}"))


def types_of(frame: "DataFrame") -> dict[str, str]:
    """Each column's type, as DuckDB would call it."""

    def named(kind: Any) -> str:
        if (name := kind.typeName()) == "array":
            return named(kind.elementType) + "[]"
        own = kind.simpleString() if name == "decimal" else name
        return DUCKDB_TYPES.get(name, str(own).upper())

    return {field.name: named(field.dataType) for field in frame.schema}


def on_cluster(lines: Lines, cluster: Cluster) -> Lines:
    """The lines themselves if they are there already, and otherwise a copy."""
    if isinstance(lines.as_read, SparkRelation):
        return lines
    here = replace(lines.as_read, sql=lines.sql)
    table = scratch_name()
    columns = {name: _sendable(name, type_name) for name, type_name in here.columns().items()}
    batches = here.session.connection.sql(f"FROM {here.select(columns).sql}").to_arrow_reader(
        LINES_PER_UPLOAD
    )
    with batches:
        sql = cluster.send(table, batches.schema.empty_table())
        n_lines = 0
        for batch in batches:
            cluster.send(table, pa.Table.from_batches([batch]))
            n_lines += len(batch)
    cluster.expect(n_lines)
    return replace(lines, sql=sql)


def _sendable(name: str, type_name: str) -> str:
    """The SQL for a column. Spark has no unsigned integers, and spells some values otherwise."""
    if type_name in ("INTEGER", "BIGINT", "BOOLEAN") or name == "day":
        return name
    sent_type = "DOUBLE" if name in ("quantity", "price") else "VARCHAR"
    return f"CAST({name} AS {sent_type})"
