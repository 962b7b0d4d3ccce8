"""Counts in the run's own DuckDB workspace."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import pyarrow as pa

from ruleduck.db import quirks
from ruleduck.db.session import Session
from ruleduck.db.templates import render
from ruleduck.db.workspace import SCRATCH
from ruleduck.engines import Stream, split_inputs
from ruleduck.engines.spellings import ON_DUCKDB
from ruleduck.errors import RuleduckError
from ruleduck.settings.resources import in_bytes

# The planner cannot estimate `unnest`, so the templates fix their own join order: of two
# inputs, the right one is hashed and the left one streams past it.
MANUAL_JOINS = quirks.disabling(quirks.Optimiser.JOIN_ORDER, quirks.Optimiser.JOIN_SIDES)
SETTINGS = (
    "SELECT current_setting('memory_limit') AS memory, current_setting('temp_directory') AS folder"
)
# An Arrow batch is scanned by one thread.
BATCH_ROWS = 8192
STREAMED_BATCH_ROWS = 32_768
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
        self._array_bits = USUAL_ARRAY_BITS
        (settings,) = workspace.rows(SETTINGS)
        self.memory = in_bytes(settings["memory"])
        self.folder = Path(settings["folder"])
        """It is emptied when the workspace closes."""
        workspace.run(MANUAL_JOINS)

    def fetch(self, step: str, **inputs: Any) -> pa.Table:
        return self._run("", step, inputs)

    def stream(self, step: str, batch_rows: int, **inputs: Any) -> Iterator[pa.RecordBatch]:
        """Run a step whose rows are too many to hold, and yield them in batches."""
        return self._session.stream(self._statement("", step, inputs), batch_rows, step)

    def keep(self, table: str, step: str, /, **inputs: Any) -> None:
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

    def kept_tables(self) -> frozenset[str]:
        return frozenset(self._tables)

    def take_sql(self) -> Mapping[str, str]:
        statements, self._statements = self._statements, {}
        return statements

    def _run(self, opening: str, step: str, inputs: Mapping[str, Any]) -> pa.Table:
        """Run a step's query, after an `opening` that says where its rows go."""
        tables, variables = split_inputs(inputs)
        tables = {name: _in_small_batches(rows) for name, rows in tables.items()}
        sql = self._statement(opening, step, variables)
        try:
            return self._session.run(sql, tables=tables, step=step)
        except RuleduckError:
            for rows in tables.values():
                if isinstance(rows, _ArrowStream) and rows.failure is not None:
                    raise rows.failure from None
            raise

    def _statement(self, opening: str, step: str, variables: Mapping[str, Any]) -> str:
        """Return a step's SQL, and make DuckDB ready to run it."""
        sql = opening + render(step, scratch=SCRATCH, spell=ON_DUCKDB, **variables)
        self._statements.setdefault(step, sql)

        # Counting into an array is several times faster than hashing for the steps that ask for
        # it, and several times slower for others, so it is allowed one statement at a time.
        n_cells = variables.get("array_size", 0) + RESERVED_CELLS
        array_bits = max(n_cells.bit_length(), USUAL_ARRAY_BITS)
        if array_bits != self._array_bits:
            self._session.run(f"SET perfect_ht_threshold = {array_bits}")
            self._array_bits = array_bits
        return sql


class _ArrowStream:
    """Offers a stream through Arrow's C interface, so that nothing reads far ahead of DuckDB."""

    def __init__(self, rows: Stream) -> None:
        self._rows = rows
        self.failure: Exception | None = None
        """What went wrong in making the rows. DuckDB passes on only the text of its traceback."""

    def __arrow_c_schema__(self) -> object:
        return self._rows.schema.__arrow_c_schema__()

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        reader = pa.RecordBatchReader.from_batches(self._rows.schema, self._batches())
        return reader.__arrow_c_stream__(requested_schema)

    def _batches(self) -> Iterator[pa.RecordBatch]:
        try:
            for table in self._rows.tables():
                yield from table.to_batches(STREAMED_BATCH_ROWS)
        except Exception as error:
            self.failure = error
            raise


def _in_small_batches(rows: pa.Table | Stream) -> object:
    if isinstance(rows, Stream):
        return _ArrowStream(rows)
    return pa.Table.from_batches(rows.to_batches(BATCH_ROWS), rows.schema)
