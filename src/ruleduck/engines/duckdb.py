"""Counts in the run's own DuckDB workspace."""

from collections.abc import Mapping
from typing import Any

import pyarrow as pa

from ruleduck.db import quirks
from ruleduck.db.session import Session
from ruleduck.db.templates import render
from ruleduck.db.workspace import SCRATCH
from ruleduck.engines import sorted_sets
from ruleduck.engines.spellings import ON_DUCKDB
from ruleduck.settings.resources import in_bytes

# The planner cannot estimate `unnest`, so the templates fix their own join order: of two
# inputs, the right one is hashed and the left one streams past it.
MANUAL_JOINS = quirks.disabling(quirks.Optimiser.JOIN_ORDER, quirks.Optimiser.JOIN_SIDES)
# An Arrow batch is scanned by one thread.
BATCH_ROWS = 8192
USUAL_ARRAY_BITS = 12


class DuckDBEngine:
    is_distributed = False
    statement_cost = 5e6

    def __init__(self, workspace: Session) -> None:
        self._session = workspace
        self._tables: set[str] = set()
        self._statements: dict[str, str] = {}
        self._settings = {"perfect_ht_threshold": USUAL_ARRAY_BITS, "enable_optimistic_write": 0}
        self.memory = in_bytes(workspace.value("SELECT current_setting('memory_limit')"))
        workspace.run(MANUAL_JOINS)
        sorted_sets.register(workspace.connection)

    def fetch(self, step: str, **inputs: Any) -> pa.Table:
        return self._run("", step, inputs)

    def keep(self, table: str, step: str, **inputs: Any) -> None:
        verb = "INSERT INTO {}\n" if table in self._tables else "CREATE TABLE {} AS\n"
        self._run(verb.format(f"{SCRATCH}.{table}"), step, inputs)
        self._tables.add(table)

    def drop(self, table: str) -> None:
        if table in self._tables:
            self._tables.remove(table)
            self._session.run(f"DROP TABLE {SCRATCH}.{table}")

    def take_sql(self) -> Mapping[str, str]:
        statements, self._statements = self._statements, {}
        return statements

    def _run(self, verb: str, step: str, inputs: Mapping[str, Any]) -> pa.Table:
        tables = {
            name: pa.Table.from_batches(rows.to_batches(BATCH_ROWS), rows.schema)
            for name, rows in inputs.items()
            if isinstance(rows, pa.Table)
        }
        variables = {name: value for name, value in inputs.items() if name not in tables}
        sql = verb + render(step, scratch=SCRATCH, spell=ON_DUCKDB, **variables)
        self._statements.setdefault(step, sql)

        # Counting into an array is several times faster than hashing for the steps that ask for
        # it, and several times slower for others, so it is allowed one statement at a time.
        array_bits = max((inputs.get("array_size", 0) + 2).bit_length(), USUAL_ARRAY_BITS)
        self._set("perfect_ht_threshold", array_bits)
        self._set("enable_optimistic_write", inputs.get("on_disk", False))
        return self._session.run(sql, inputs.get("values"), tables=tables, step=step)

    def _set(self, name: str, value: int) -> None:
        if self._settings[name] != value:
            self._session.run(f"SET {name} = {value}")
            self._settings[name] = value
