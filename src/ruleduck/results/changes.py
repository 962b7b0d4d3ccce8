"""What changed between two runs, in the order in which it should be read."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import date, timedelta
from typing import Any

from ruleduck.db.templates import render
from ruleduck.history.comparing import decisive
from ruleduck.results.rows import Query, Rows, stored_rows
from ruleduck.store.location import Store
from ruleduck.store.retention import RunRow

FACTS = ("run_id", "window_start", "as_of", "n_baskets", "n_itemsets", "n_rules")
# A weekday that is empty in every one of this many weeks is a day of rest.
WEEKS_OF_REST = 3


@dataclass(frozen=True)
class Changes:
    """Each part is read from the store when it is asked for."""

    run_id: int
    earlier_run_id: int
    apart_run_id: int | None
    """The run that `shifts` compares with, whose days do not overlap this run's."""
    _store: Store = field(repr=False, compare=False)

    @property
    def health(self) -> dict[str, Any]:
        """The `run` and the `earlier` one in figures, and the `settings` that differ."""
        ids = self.run_id, self.earlier_run_id
        now, was = (self._rows("runs", run_id)[0] for run_id in ids)
        new, old = (decisive(run["settings"]) | {"source": run["source"]} for run in (now, was))
        changed = {
            name: {"earlier": old.get(name), "now": new.get(name)}
            for name in new | old
            if name != "as_of" and old.get(name) != new.get(name)
        }
        return {"run": self._figures(now), "earlier": self._figures(was), "settings": changed}

    @property
    def has_item_counts(self) -> bool:
        """Whether both runs counted their items, without which `items` is empty."""
        ids = self.run_id, self.earlier_run_id
        return all(self._rows("runs", run_id)[0]["fingerprint"] for run_id in ids)

    @property
    def items(self) -> Rows:
        """The frequent items that stopped or started selling."""
        return self.part("items")

    @property
    def affected(self) -> Rows:
        """The frequent items that came or went with a change of settings, and that `setting`."""
        return self.part("affected")

    @property
    def shift_obstacle(self) -> str | None:
        """A setting in which `apart_run_id` differs so that no rule of the two can be compared."""
        values = {"run_id": self.run_id, "earlier_run_id": self.apart_run_id or 0}
        with self._store.reading() as store:
            rows = store.session.rows(
                render("results/changes/obstacle", schema=store.schema), **values
            )
        return rows[0]["setting"] if rows else None

    @property
    def shifts(self) -> Rows:
        """The rules whose confidence differs significantly from that in `apart_run_id`."""
        return self.part("shifts")

    @property
    def crossings(self) -> Rows:
        """The rules that are new or dropped."""
        return self.part("crossings")

    @property
    def collapsed(self) -> Rows:
        """One of the `crossings` for each itemset, with the `n_rules` that it stands for."""
        return self.part("collapsed")

    def part(self, name: str, limit: int | None = None) -> Rows:
        step = "results/changes/items" if name in ("items", "affected") else "results/changes/rules"
        other = (self.apart_run_id or 0) if name == "shifts" else self.earlier_run_id
        values = {"run_id": self.run_id, "earlier_run_id": other, "most": limit}

        @contextmanager
        def open_query() -> Iterator[Query]:
            with self._store.reading() as store:
                yield store.session, render(step, schema=store.schema, section=name), values

        return Rows(open_query, self._store)

    def _figures(self, run: RunRow) -> dict[str, Any]:
        days = [row["day"] for row in self._rows("days", run["run_id"])]
        first = run["window_start"] or min(days, default=None)
        missing, closed = gaps(days, first, run["as_of"]) if first else ([], [])
        figures = {name: run[name] for name in FACTS}
        return figures | {"missing_days": missing, "closed_on": closed}

    def _rows(self, table: str, run_id: int) -> list[dict[str, Any]]:
        return list(stored_rows(self._store, f"{table} WHERE run_id = $id", id=run_id))


def gaps(days: Sequence[date], first: date, last: date) -> tuple[list[date], list[str]]:
    """The days without baskets, and apart from those, the weekdays that never have any."""
    span = [first + timedelta(n) for n in range((last - first).days + 1)]
    open_on, present = {day.weekday() for day in days}, set(days)
    has_pattern = bool(days) and (max(days) - min(days)).days >= 7 * WEEKS_OF_REST
    closed = [day for day in span[:7] if has_pattern and day.weekday() not in open_on]
    resting = {day.weekday() for day in closed}
    missing = [day for day in span if day not in present and day.weekday() not in resting]
    return missing, [f"{day:%A}" for day in sorted(closed, key=date.weekday)]
