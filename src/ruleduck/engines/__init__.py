"""Engines run the named SQL steps that count support."""

from collections.abc import Mapping
from typing import Any, Protocol

import pyarrow as pa

# What a step that groups or sorts lines needs for each, with room to spare.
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
        is bound as parameters. The others are the template's variables, and some are also hints:
        `array_size` is how many groups may be counted in an array, `on_disk` says that rows to be
        kept are many and will be read again and again, `with_row_ids` that they need `row_id`, and
        `collects_lists` that the step groups lines into lists.
        """

    def keep(self, table: str, step: str, **inputs: Any) -> None:
        """Run a step and add its rows to a scratch table, which is created if it is new."""

    def drop(self, table: str) -> None:
        """Remove a scratch table, if it exists."""

    def take_sql(self) -> Mapping[str, str]:
        """The first statement of each step that ran since the last call."""
