"""Engines run the named SQL steps that count support."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple, Protocol

import pyarrow as pa

# A step that groups or sorts lines needs this much for each, with room to spare.
BYTES_PER_LINE = 200


@dataclass(frozen=True)
class Stream:
    """Rows that Python makes a table at a time, while DuckDB reads them."""

    schema: pa.Schema
    tables: Callable[[], Iterator[pa.Table]]


@dataclass(frozen=True)
class Subquery:
    """Rows that another step makes on a cluster, as a part of the step that reads them."""

    step: str
    inputs: Mapping[str, Any]


Rows = pa.Table | Stream | Subquery


class Engine(Protocol):
    """A step's template finds scratch tables at `{{ scratch }}.name`."""

    memory: int
    """The bytes that one step may plan to use."""
    is_distributed: bool
    """Whether it shares a step's rows out among tasks, so that no step needs slices."""
    statement_cost: float
    """The nanoseconds that even the smallest step takes."""

    def fetch(self, step: str, **inputs: Any) -> pa.Table:
        """Run a step and return its rows.

        Any `Rows` among the inputs are visible to the SQL under their name. The others are the
        template's variables, and three of them also tell the engine how to run the step:

        - `array_size` is how many groups may be counted in an array.
        - `with_row_ids` says that the rows to be kept on a cluster need a `rowid`.
        - `collects_lists` says that the step groups lines into lists there.
        """

    def keep(self, table: str, step: str, /, **inputs: Any) -> None:
        """Run a step and add its rows to a scratch table, which is created if it is new."""

    def drop(self, table: str) -> None:
        """Remove a scratch table, if it exists."""

    def kept_tables(self) -> frozenset[str]:
        """Name the scratch tables that exist."""

    def take_sql(self) -> Mapping[str, str]:
        """Return the first statement of each step that ran since the last call."""


class StepInputs(NamedTuple):
    tables: dict[str, Any]
    variables: dict[str, Any]


def split_inputs(inputs: Mapping[str, Any]) -> StepInputs:
    """Separate the tables that a step's SQL reads from the variables that its template does."""
    tables = {name: rows for name, rows in inputs.items() if isinstance(rows, Rows)}
    variables = {name: value for name, value in inputs.items() if name not in tables}
    return StepInputs(tables, variables)
