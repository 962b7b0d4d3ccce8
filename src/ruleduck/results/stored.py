"""A stored run of any kind: its row of `runs`, and where it is kept."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from datetime import date, datetime
from typing import Any, Self

from ruleduck.results.rows import Rows, stored_rows
from ruleduck.store.location import Store


@dataclass(frozen=True)
class StoredRun:
    """As in `runs`, only mining fills in the numbers of baskets and itemsets."""

    run_id: int
    job: str
    n_baskets: int
    min_count: int | None
    n_itemsets: int
    n_rules: int
    kind: str = field(repr=False)
    status: str = field(repr=False)
    started_at: datetime = field(repr=False)
    finished_at: datetime = field(repr=False)
    as_of: date | None = field(repr=False)
    source: str = field(repr=False)
    settings: dict[str, Any] = field(repr=False, hash=False)
    guessed: dict[str, Any] | None = field(repr=False, hash=False)
    n_rows: int = field(repr=False)
    n_skipped_rows: int = field(repr=False)
    n_empty_baskets: int = field(repr=False)
    notices: list[str] = field(repr=False, hash=False)
    location: Store = field(repr=False, compare=False)

    @classmethod
    def from_row(cls, store: Store, row: Mapping[str, Any], **own: Any) -> Self:
        """`own` fills the fields that a subclass adds."""
        parsed = {name: row[name] and json.loads(row[name]) for name in ("settings", "guessed")}
        values = {**row, **parsed, "location": store}
        return cls(**{each.name: values[each.name] for each in fields(StoredRun)}, **own)


def rows_of(run: StoredRun, view: str, *order: str) -> Rows:
    """The run's rows of a table or view, in ascending order of these columns."""
    keys = ", ".join(f"{key} ASC" for key in order or ["run_id"])
    return stored_rows(run.location, f"{view} WHERE run_id = $id ORDER BY {keys}", id=run.run_id)
