"""What changed between two runs, in the order in which it should be read."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import date, timedelta
from functools import cached_property
from typing import Any

import pyarrow as pa

from ruleduck.db.templates import render
from ruleduck.history.comparing import decisive
from ruleduck.results.rows import Query, Rows, held_rows, stored_rows
from ruleduck.store.location import Store
from ruleduck.store.retention import RunRow

FACTS = ("run_id", "window_start", "as_of", "n_baskets", "n_itemsets", "n_rules")
# A weekday that is empty in every one of this many weeks is a day of rest.
WEEKS_OF_REST = 3
# Ids start at 1, so a comparison with this one has no rows.
NO_RUN = 0


@dataclass(frozen=True)
class Changes:
    """How a run differs from another. Each part is read from the store when it is asked for."""

    run_id: int
    earlier_run_id: int
    apart_run_id: int | None
    """The run that `shifts` compares with, whose days do not overlap this run's."""
    _store: Store = field(repr=False, compare=False)

    @property
    def health(self) -> dict[str, Any]:
        """The `run` and the `earlier` one in figures, and the `settings` that differ."""
        run = self._run(self.run_id)
        earlier = self._run(self.earlier_run_id)
        return {
            "run": self._figures(run),
            "earlier": self._figures(earlier),
            "settings": _changed_settings(run, earlier),
        }

    @property
    def has_item_counts(self) -> bool:
        """Whether both runs counted their items, without which `items` is empty."""
        run_ids = self.run_id, self.earlier_run_id
        return all(self._run(run_id)["fingerprint"] for run_id in run_ids)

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
        values = {"run_id": self.run_id, "earlier_run_id": self.apart_run_id or NO_RUN}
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
    def followers(self) -> Rows:
        """The rules whose confidence moved, but only as their consequent sells more or less."""
        return self.part("followers")

    @property
    def crossings(self) -> Rows:
        """The rules that are new or dropped."""
        return self.part("crossings")

    @property
    def collapsed(self) -> Rows:
        """One of the `crossings` for each itemset, with the `n_rules` that it stands for."""
        return self.part("collapsed")

    def part(self, name: str, limit: int | None = None) -> Rows:
        """The rows of the property of this name, up to a `limit`."""
        if name not in ("shifts", "followers"):
            return self._section(name, self.earlier_run_id, limit)
        n_shifts = len(self._moved) - self._moved["shift"].null_count
        rows = self._moved[:n_shifts] if name == "shifts" else self._moved[n_shifts:]
        return held_rows(rows[:limit], self._store)

    @cached_property
    def _moved(self) -> pa.Table:
        """Shifts and followers are few, and one test of every rule finds both."""
        return self._section("moved", self.apart_run_id or NO_RUN, None).to_arrow()

    def _section(self, name: str, other_id: int, limit: int | None) -> Rows:
        step = "results/changes/items" if name in ("items", "affected") else "results/changes/rules"
        values = {"run_id": self.run_id, "earlier_run_id": other_id, "most": limit}

        @contextmanager
        def open_query() -> Iterator[Query]:
            with self._store.reading() as store:
                yield store.session, render(step, schema=store.schema, section=name), values

        return Rows(open_query, self._store)

    def _figures(self, run: RunRow) -> dict[str, Any]:
        days = [row["day"] for row in self._rows("days", run["run_id"])]
        first = run["window_start"] or min(days, default=None)
        span = _days_from(first, run["as_of"]) if first else []
        closed_on = _days_of_rest(days, span)
        open_days = set(days)
        missing = [day for day in span if day not in open_days and f"{day:%A}" not in closed_on]
        figures = {name: run[name] for name in FACTS}
        return figures | {"missing_days": missing, "closed_on": closed_on}

    def _run(self, run_id: int) -> RunRow:
        return self._rows("runs", run_id)[0]

    def _rows(self, table: str, run_id: int) -> list[dict[str, Any]]:
        return list(stored_rows(self._store, table, "WHERE run_id = $id", id=run_id))


def _changed_settings(run: RunRow, earlier: RunRow) -> dict[str, dict[str, Any]]:
    """The source counts as a setting. `as_of` does not, since it moves on every night."""
    new = decisive(run["settings"]) | {"source": run["source"]}
    old = decisive(earlier["settings"]) | {"source": earlier["source"]}
    return {
        name: {"earlier": old.get(name), "now": new.get(name)}
        for name in new | old
        if name != "as_of" and old.get(name) != new.get(name)
    }


def _days_from(first: date, last: date) -> list[date]:
    n_days = (last - first).days + 1
    return [first + timedelta(days=n) for n in range(n_days)]


def _days_of_rest(open_days: Sequence[date], span: Sequence[date]) -> list[str]:
    """Name the weekdays that never have a basket, if there are weeks enough to tell.

    >>> march = _days_from(date(2026, 3, 1), date(2026, 3, 31))
    >>> weekdays = [day for day in march if day.weekday() < 5]
    >>> _days_of_rest(weekdays, march), _days_of_rest(weekdays[:10], march)
    (['Saturday', 'Sunday'], [])
    """
    if not open_days or max(open_days) - min(open_days) < timedelta(weeks=WEEKS_OF_REST):
        return []
    open_weekdays = {day.weekday() for day in open_days}
    first_week = sorted(span[:7], key=date.weekday)
    return [f"{day:%A}" for day in first_week if day.weekday() not in open_weekdays]
