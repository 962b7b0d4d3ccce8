"""Counts on Spark. Candidates go to the cluster, and counts come back."""

import sys
from collections.abc import Mapping
from contextlib import ExitStack
from typing import Any

import pyarrow as pa

from ruleduck.db.templates import render
from ruleduck.engines import Subquery, split_inputs
from ruleduck.engines.spark.cluster import Cluster, Query
from ruleduck.engines.spellings import ON_SPARK

# The numbers depend on the order of a task's rows, so they are given last and only ever read back.
WITH_ROW_IDS = "SELECT *, monotonically_increasing_id() AS rowid FROM (\n{}\n)"
# The nearest that Spark has to counting in an array. Groups that do not fit go to a slower map.
FAST_MAP_BITS = "spark.sql.codegen.aggregate.fastHashMap.capacityBit"
USUAL_FAST_MAP_BITS = 16
MOST_FAST_MAP_BITS = 21
FEWEST_SCANS = "spark.sql.files.minPartitionNum"
PARTITION_SIZE = "spark.sql.adaptive.advisoryPartitionSizeInBytes"


class SparkEngine:
    memory = sys.maxsize
    is_distributed = True
    statement_cost = 1e9

    def __init__(self, cluster: Cluster) -> None:
        self._cluster = cluster
        self._statements: dict[str, str] = {}

    def fetch(self, step: str, **inputs: Any) -> pa.Table:
        bits = min(inputs.get("array_size", 0).bit_length(), MOST_FAST_MAP_BITS)
        with ExitStack() as stack:
            if bits > USUAL_FAST_MAP_BITS:
                self._cluster.set(FAST_MAP_BITS, str(bits), until=stack)
            sql, tables = self._statement(step, inputs)
            return self._cluster.fetch(sql, tables, step)

    def keep(self, table: str, step: str, /, **inputs: Any) -> None:
        with ExitStack() as stack:
            if inputs.get("collects_lists"):  # That takes sorting, which is faster in small tasks.
                self._cluster.set(FEWEST_SCANS, str(2 * self._cluster.n_partitions), until=stack)
                self._cluster.set(PARTITION_SIZE, "8MB", until=stack)
            sql, tables = self._statement(step, inputs)
            self._cluster.keep(table, sql, tables, step)

    def drop(self, table: str) -> None:
        self._cluster.drop(table)

    def kept_tables(self) -> frozenset[str]:
        return self._cluster.kept_tables()

    def take_sql(self) -> Mapping[str, str]:
        statements, self._statements = self._statements, {}
        return statements

    def _statement(self, step: str, inputs: Mapping[str, Any]) -> Query:
        """Return a step's SQL, and the tables that it reads by name."""
        tables, variables = split_inputs(inputs)
        sql = render(step, scratch=self._cluster.schema, spell=ON_SPARK, **variables)
        if inputs.get("with_row_ids"):
            sql = WITH_ROW_IDS.format(sql)
        for name, rows in tables.items():
            if isinstance(rows, Subquery):
                tables[name] = self._statement(rows.step, rows.inputs)
        self._statements.setdefault(step, sql)
        return Query(sql, tables)
