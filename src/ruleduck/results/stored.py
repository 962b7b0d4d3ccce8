"""A stored run of any kind: its row of `runs`, and where it is kept."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from datetime import date, datetime
from typing import Any, Self

from ruleduck.errors import InputError
from ruleduck.privacy.variables import DIGESTS, filled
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
    item_type: str | None = field(repr=False)
    n_rows: int = field(repr=False)
    n_skipped_rows: int = field(repr=False)
    n_empty_baskets: int = field(repr=False)
    notices: list[str] = field(repr=False, hash=False)
    variables: dict[str, str] = field(repr=False, hash=False)
    """The settings, or the source, that name a job's variables: each with its value's digest."""
    location: Store = field(repr=False, compare=False)

    @classmethod
    def from_row(cls, store: Store, row: Mapping[str, Any], **own: Any) -> Self:
        """Make a run of its row of `runs`. `own` fills the fields that a subclass adds."""
        settings = json.loads(row["settings"])
        variables = settings.pop(DIGESTS, {})
        values = {
            **row,
            "settings": settings,
            "guessed": json.loads(row["guessed"]) if row["guessed"] else None,
            "variables": variables,
            "location": store,
        }
        return cls(**{each.name: values[each.name] for each in fields(StoredRun)}, **own)

    def _filled(self, *names: str) -> dict[str, Any]:
        """Return the settings, with the variables of those that are named filled in."""
        wanted = self.variables.keys() & self.settings.keys() & set(names)
        return self.settings | {name: self._value_of(name) for name in sorted(wanted)}

    def _value_of(self, name: str) -> Any:
        """Return the source or a setting, with its variables filled in from the environment."""
        written = self.source if name == "source" else self.settings[name]
        try:
            return filled(written) if name in self.variables else written
        except InputError as error:
            raise InputError(
                f"run {self.run_id} needs a variable for its {name}: {error}"
            ) from None


def rows_of(run: StoredRun, view: str, *order: str) -> Rows:
    """Return the run's rows of a table or view, in ascending order of these columns."""
    keys = ", ".join(f"{key} ASC" for key in order or ["run_id"])
    return stored_rows(run.location, view, f"WHERE run_id = $id ORDER BY {keys}", id=run.run_id)
