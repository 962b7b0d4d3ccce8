"""Sets a filter against what one run holds."""

import json
import math
from collections.abc import Iterator
from decimal import Decimal
from functools import cached_property
from typing import Any

from ruleduck.db.templates import render
from ruleduck.errors import InputError, quoted
from ruleduck.results import best
from ruleduck.results.names import Items
from ruleduck.settings.filters import EVIDENCE, Filter, RuleFilter
from ruleduck.settings.options import flag_name
from ruleduck.store.location import OpenStore

ITEM_OPTIONS = ("containing", "antecedent", "consequent")


class Filtering:
    def __init__(self, store: OpenStore, run_id: int, chosen: Filter) -> None:
        self._store, self._run_id, self._filter = store, run_id, chosen
        self._asked = chosen.values()

    def values(self) -> dict[str, Any]:
        """What the filter's step needs to have bound."""
        values = {"run_id": self._run_id, **self._asked}
        for option in self._asked.keys() & ITEM_OPTIONS:
            values[option] = [self._items.ids_of(name) for name in self._asked[option]]
        if isinstance(self._filter, RuleFilter):
            for measure in EVIDENCE.keys() & self._filter.measures:
                self._check_evidence(measure)
            if self._filter.best:
                values |= best.picks(self._store, self._run_id)
        return values

    def notices(self) -> Iterator[str]:
        """Where the filter asks for what the run cannot have."""
        run = f"Run {self._run_id}"
        for name in (name for option in ITEM_OPTIONS for name in self._asked.get(option, ())):
            if not self._items.ids_of(name):
                yield f"{run} has nothing with {quoted(name)}; {self._items.hint(name)}"
        if looser := [*self._looser_supports(), *self._looser_settings()]:
            yield (
                f"{run} was mined with a stricter {' and '.join(map(flag_name, looser))}, "
                "so it may lack some rows; mine again to find them."
            )

    @cached_property
    def _mined(self) -> dict[str, Any]:
        sql = f"SELECT max(settings) FROM {self._store.schema}.runs WHERE run_id = $id"
        return dict(json.loads(self._store.session.value(sql, id=self._run_id) or "{}"))

    @cached_property
    def _items(self) -> Items:
        return Items(self._store, self._run_id, self._mined)

    def _check_evidence(self, measure: str) -> None:
        if self._mined.keys().isdisjoint(EVIDENCE[measure]):
            option = flag_name(EVIDENCE[measure][0])
            raise InputError(f"run {self._run_id} has no {measure}; mine with {option}")

    def _looser_supports(self) -> list[str]:
        """They are compared as counts, since the run may have had the other of the two."""
        if not (given := sorted(self._asked.keys() & {"min_count", "min_support"})):
            return []
        sql = render("results/segments", schema=self._store.schema)
        count, share = self._filter.min_count or 1, Decimal(str(self._filter.min_support or 0))
        is_looser = any(
            max(count, math.ceil(share * part["n_baskets"])) < part["min_count"]
            for part in self._store.session.rows(sql, run_id=self._run_id)
            if self._filter.segment in (None, part["segment"])
        )
        return given if is_looser else []

    def _looser_settings(self) -> Iterator[str]:
        for name, sign in ("min_confidence", 1), ("min_lift", 1), ("max_size", -1):
            asked, mined = self._asked.get(name), self._mined.get(name)
            if None not in (asked, mined) and sign * float(str(asked)) < sign * float(str(mined)):
                yield name
