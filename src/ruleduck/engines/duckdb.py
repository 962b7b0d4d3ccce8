"""Counts in the run's own DuckDB workspace."""

from collections.abc import Mapping
from typing import Any

import pyarrow as pa

from ruleduck.db import quirks
from ruleduck.db.session import Session
from ruleduck.db.templates import render
from ruleduck.db.workspace import SCRATCH
from ruleduck.engines import sorted_sets, split_inputs
from ruleduck.engines.spellings import ON_DUCKDB
from ruleduck.settings.resources import in_bytes

# The planner cannot estimate `unnest`, so the templates fix their own join order: of two
# inputs, the right one is hashed and the left one streams past it.
MANUAL_JOINS = quirks.disabling(quirks.Optimiser.JOIN_ORDER, quirks.Optimiser.JOIN_SIDES)
# An Arrow batch is scanned by one thread.
BATCH_ROWS = 8192
# Left to itself, DuckDB counts in an array if the groups can be numbered in so many bits.
USUAL_ARRAY_BITS = 12
# It keeps this many of the array's cells for itself.
RESERVED_CELLS = 2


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
        if table in self._tables:
            opening = f"INSERT INTO {SCRATCH}.{table}\n"
        else:
            opening = f"CREATE TABLE {SCRATCH}.{table} AS\n"
        self._run(opening, step, inputs)
        self._tables.add(table)

    def drop(self, table: str) -> None:
        if table in self._tables:
            self._tables.remove(table)
            self._session.run(f"DROP TABLE {SCRATCH}.{table}")

    def take_sql(self) -> Mapping[str, str]:
        statements, self._statements = self._statements, {}
        return statements

    def _run(self, opening: str, step: str, inputs: Mapping[str, Any]) -> pa.Table:
        """Run a step's query, after an `opening` that says where its rows go."""
        tables, variables = split_inputs(inputs)
        tables = {name: _in_small_batches(rows) for name, rows in tables.items()}
        sql = opening + render(step, scratch=SCRATCH, spell=ON_DUCKDB, **variables)
        self._statements.setdefault(step, sql)

        # Counting into an array is several times faster than hashing for the steps that ask for
        # it, and several times slower for others, so it is allowed one statement at a time.
        n_cells = inputs.get("array_size", 0) + RESERVED_CELLS
        self._set("perfect_ht_threshold", max(n_cells.bit_length(), USUAL_ARRAY_BITS))
        self._set("enable_optimistic_write", inputs.get("on_disk", False))
        return self._session.run(sql, inputs.get("values"), tables=tables, step=step)

    def _set(self, name: str, value: int) -> None:
        """Change one of DuckDB's settings, unless it has that value already."""
        if self._settings[name] != value:
            self._session.run(f"SET {name} = {value}")
            self._settings[name] = value


def _in_small_batches(rows: pa.Table) -> pa.Table:
    return pa.Table.from_batches(rows.to_batches(BATCH_ROWS), rows.schema)
