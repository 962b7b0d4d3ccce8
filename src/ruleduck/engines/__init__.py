"""Engines run the named SQL steps that count support."""

from collections.abc import Mapping
from typing import Any, NamedTuple, Protocol

import pyarrow as pa

# A step that groups or sorts lines needs this much for each, with room to spare.
BYTES_PER_LINE = 200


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

        An Arrow table among the inputs is visible to the SQL under its name. The input `values`
        is bound as parameters. The others are the template's variables, and four of them also
        tell the engine how to run the step:

        - `array_size` is how many groups may be counted in an array.
        - `on_disk` says that the rows to be kept are many, and will be read again and again.
        - `with_row_ids` says that the rows to be kept need a `row_id`.
        - `collects_lists` says that the step groups lines into lists.
        """

    def keep(self, table: str, step: str, **inputs: Any) -> None:
        """Run a step and add its rows to a scratch table, which is created if it is new."""

    def drop(self, table: str) -> None:
        """Remove a scratch table, if it exists."""

    def take_sql(self) -> Mapping[str, str]:
        """Return the first statement of each step that ran since the last call."""


class StepInputs(NamedTuple):
    tables: dict[str, pa.Table]
    variables: dict[str, Any]


def split_inputs(inputs: Mapping[str, Any]) -> StepInputs:
    """Separate the tables that a step's SQL reads from the variables that its template does."""
    tables = {name: rows for name, rows in inputs.items() if isinstance(rows, pa.Table)}
    variables = {name: value for name, value in inputs.items() if name not in tables}
    return StepInputs(tables, variables)
