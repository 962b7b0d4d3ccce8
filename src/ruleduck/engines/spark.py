"""Counts on Spark. Candidates go to the cluster, and counts come back."""

import sys
from collections.abc import Mapping
from typing import Any

import pyarrow as pa

from ruleduck.engines.cluster import Cluster
from ruleduck.engines.spellings import ON_SPARK
from ruleduck.templates import render

# The numbers depend on the order of a task's rows, so they are given last and only ever read back.
WITH_ROW_IDS = "SELECT *, monotonically_increasing_id() AS rowid FROM (\n{}\n)"


class SparkEngine:
    memory = sys.maxsize
    is_distributed = True
    statement_cost = 1e9

    def __init__(self, cluster: Cluster) -> None:
        self._cluster = cluster
        self._statements: dict[str, str] = {}

    def fetch(self, step: str, **inputs: Any) -> pa.Table:
        return self._cluster.fetch(*self._statement(step, inputs), step)

    def keep(self, table: str, step: str, **inputs: Any) -> None:
        self._cluster.keep(table, *self._statement(step, inputs), step)

    def drop(self, table: str) -> None:
        self._cluster.drop(table)

    def take_sql(self) -> Mapping[str, str]:
        statements, self._statements = self._statements, {}
        return statements

    def _statement(self, step: str, inputs: Mapping[str, Any]) -> tuple[str, dict[str, pa.Table]]:
        tables = {name: rows for name, rows in inputs.items() if isinstance(rows, pa.Table)}
        variables = {name: value for name, value in inputs.items() if name not in tables}
        sql = render(step, scratch=self._cluster.schema, spell=ON_SPARK, **variables)
        if inputs.get("with_row_ids"):
            sql = WITH_ROW_IDS.format(sql)
        self._statements.setdefault(step, sql)
        return sql, tables
