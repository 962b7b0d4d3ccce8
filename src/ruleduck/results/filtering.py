"""Sets a filter against what one run holds."""

import json
import math
import operator
from collections.abc import Iterable, Iterator, Mapping
from decimal import Decimal
from functools import cached_property
from itertools import chain
from typing import Any

from ruleduck.db.templates import render
from ruleduck.errors import InputError, quoted
from ruleduck.results.categories import Categories
from ruleduck.results.names import Items, segments_of
from ruleduck.settings.filters import EVIDENCE, N_BEST_RULES, Filter, RuleFilter
from ruleduck.settings.options import flag_name
from ruleduck.store.location import OpenStore

ITEM_OPTIONS = ("containing", "antecedent", "consequent")
CATEGORY_OPTIONS = ("antecedent_in", "consequent_in")
LOOSER_IF = {"min_confidence": operator.lt, "min_lift": operator.lt, "max_size": operator.gt}


def is_textbook(settings: Mapping[str, Any]) -> bool:
    """Say whether a run's verdicts need Fisher's test, which other runs' queries can leave out."""
    return settings.get("adjust_for_size") is False


class Filtering:
    """A filter, applied to one run of an open store."""

    def __init__(self, store: OpenStore, run_id: int, chosen: Filter) -> None:
        self._store = store
        self._run_id = run_id
        self._filter = chosen
        self._asked = chosen.values()

    def sql(self, counting: bool = False, **of_best: Any) -> str:
        """Return the filter's query. `of_best` may set the options of `results/best`."""
        options = {"schema": self._store.schema, "filter": self._filter, "counting": counting}
        if not isinstance(self._filter, RuleFilter):
            return render("results/itemsets", **options)
        options["is_textbook"] = is_textbook(self._mined)
        if not self._filter.best:
            return render("results/rules", **options)
        as_in_view = {"most": N_BEST_RULES, "by_segment": True, "closest": False}
        return render("results/best", **options, **(as_in_view | of_best))

    def values(self) -> dict[str, Any]:
        """Return what the filter's query needs bound, with each item's name turned into ids."""
        values = {"run_id": self._run_id, **self._asked}
        for option in self._asked.keys() & ITEM_OPTIONS:
            values[option] = [self._items.ids_of(name) for name in self._asked[option]]
        if isinstance(self._filter, RuleFilter):
            for measure in EVIDENCE.keys() & self._filter.measures:
                self._check_evidence(measure)
            for option in self._asked.keys() & CATEGORY_OPTIONS:
                values[option] = [self._ids_in(choice) for choice in self._asked[option]]
            if self._filter.across:
                values["across"] = self._categories.position_of(self._filter.across)
            if self._filter.best:
                of_names = [ids for option in ITEM_OPTIONS for ids in values.get(option, ())]
                values["asked_ids"] = [item_id for ids in of_names for item_id in ids]
        return values

    def notices(self) -> Iterator[str]:
        """Say where the filter asks for what the run cannot have."""
        run = f"Run {self._run_id}"
        for option in ITEM_OPTIONS:
            for name in self._asked.get(option, ()):
                if not self._items.ids_of(name):
                    yield f"{run} has nothing with {quoted(name)}; {self._hint_for_item(name)}"
        for option in CATEGORY_OPTIONS:
            for name in chain.from_iterable(self._asked.get(option, ())):
                if not self._categories.ids_in(name):
                    yield f"{run} has nothing in {quoted(name)}; {self._categories.hint(name)}"
        if looser := [*self._looser_supports(), *self._looser_limits()]:
            yield (
                f"{run} was mined with a stricter {' and '.join(map(flag_name, looser))}, "
                "so it may lack some rows; mine again to find them."
            )

    @cached_property
    def _mined(self) -> dict[str, Any]:
        """The run's settings. There are none if the run has since been pruned."""
        sql = f"SELECT max(settings) FROM {self._store.schema}.runs WHERE run_id = $id"
        return dict(json.loads(self._store.session.value(sql, id=self._run_id) or "{}"))

    @cached_property
    def _items(self) -> Items:
        return Items(self._store, self._run_id, self._mined)

    @cached_property
    def _categories(self) -> Categories:
        return Categories(self._store, self._run_id)

    def _hint_for_item(self, name: str) -> str:
        if isinstance(self._filter, RuleFilter) and self._categories.knows(name):
            return "that is a group of items, so give it to --antecedent-in or --consequent-in"
        return self._items.hint(name)

    def _ids_in(self, choice: Iterable[str]) -> list[int]:
        return [item_id for name in choice for item_id in self._categories.ids_in(name)]

    def _check_evidence(self, measure: str) -> None:
        options = EVIDENCE[measure]
        if self._mined.keys().isdisjoint(options):
            raise InputError(
                f"run {self._run_id} has no {measure}; mine with {flag_name(options[0])}"
            )

    def _looser_supports(self) -> list[str]:
        """Name the filter's --min-count and --min-support, if they admit more than the run's did.

        They are compared as counts, since the run may have had the other of the two.
        """
        given = sorted(self._asked.keys() & {"min_count", "min_support"})
        if not given:
            return []
        min_count = self._filter.min_count or 1
        min_support = Decimal(str(self._filter.min_support or 0))
        for segment in segments_of(self._store, self._run_id):
            is_wanted = self._filter.segment in (None, segment["segment"])
            asked_count = max(min_count, math.ceil(min_support * segment["n_baskets"]))
            if is_wanted and asked_count < segment["min_count"]:
                return given
        return []

    def _looser_limits(self) -> Iterator[str]:
        """Name the filter's other limits that admit more than the run's did."""
        for name, is_looser in LOOSER_IF.items():
            asked, mined = self._asked.get(name), self._mined.get(name)
            if asked is None or mined is None:
                continue
            if is_looser(float(str(asked)), float(str(mined))):
                yield name
