"""Words a refusal, with only those ways out that are sure to work.

A way out is proved by a bound on its result, or else by a small trial of it.
"""

import bisect
import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ruleduck.apriori.steering import limits
from ruleduck.apriori import thresholds
from ruleduck.apriori.baskets import Baskets
from ruleduck.apriori.level import Level, reaching
from ruleduck.apriori.steering.limits import BasketTooLong, Refusal, TooManyItemsets, TooManyRules
from ruleduck.arrays import Ints
from ruleduck.engines import Engine
from ruleduck.errors import LimitError, quoted
from ruleduck.settings.options import Number, flag_name
from ruleduck.settings.mining import Settings

LONG_BASKETS_NAMED = 3
# Leaving out long baskets is advised only if they are at most one in this many, or those named.
BASKETS_PER_LONG_ONE = 100
# A trial is held to limits that are reached in about a second.
TRIAL_ITEMSETS, TRIAL_RULES = 500_000, 2_000_000


@dataclass(frozen=True)
class Known:
    """What a search for all the itemsets had counted when it ended."""

    levels: Sequence[Level]
    min_counts: Ints
    is_complete: bool
    """Whether no larger itemset is frequent."""


class Adviser:
    def __init__(
        self,
        engine: Engine,
        baskets: Baskets,
        known: Known,
        fitting_counts: Ints | None,
        try_out: Callable[[Settings], object],
    ) -> None:
        """`baskets` has the settings as they were asked for, and `try_out` mines with others.

        `fitting_counts` are thresholds at which the result was seen to fit, if there are any.
        """
        self._engine, self._baskets, self._settings = engine, baskets, baskets.settings
        self._known, self._fitting_counts, self._try_out = known, fitting_counts, try_out
        # `--top` would go on to lower supports, of which nothing is known.
        self._descends = bool(self._settings.top) and self._settings.keep != "maximal"

    def explained(self, refusal: Refusal) -> LimitError:
        n_long = max(LONG_BASKETS_NAMED, self._baskets.census.n_baskets // BASKETS_PER_LONG_ONE)
        longest = self._engine.fetch(
            "apriori/baskets/longest", key=self._baskets.key, most=n_long + 1
        ).to_pylist()
        message = str(refusal)
        if isinstance(refusal, TooManyItemsets):
            message += "; the longest baskets are " + ", ".join(
                f"{quoted(row['basket'])} ({row['size']:,} items)"
                for row in longest[:LONG_BASKETS_NAMED]
            )

        lengths = [row["size"] for row in longest]
        ways = [*self._tighter_bounds(refusal)], [*self._other_ways(refusal, lengths)]
        clauses = [" or ".join(map(_as_options, group)) for group in ways if group]
        if clauses:
            return LimitError(
                f"{message}. It would fit with {'; or with '.join(clauses)}; {refusal.remark}"
            )
        return LimitError(f"{message}; {refusal.remark}")

    def _tighter_bounds(self, refusal: Refusal) -> Iterator[dict[str, Any]]:
        if isinstance(refusal, TooManyRules) and refusal.max_consequent and not self._descends:
            yield {"max_consequent": refusal.max_consequent}
        if not isinstance(refusal, BasketTooLong) and (max_size := self._max_size()):
            yield {"max_size": max_size}
        if support := self._support(refusal):
            yield support

    def _other_ways(self, refusal: Refusal, lengths: Sequence[int]) -> Iterator[dict[str, Any]]:
        """`lengths` are those of the longest baskets, of which the shortest must stay."""
        most = self._max_basket_size()
        if lengths and max(min(lengths), 2) <= most < max(lengths):
            yield {"max_basket_size": most}

        trials: list[dict[str, Any]] = []
        if isinstance(refusal, TooManyItemsets) and not self._settings.condenses:
            trials = [{"keep": "closed"}, {"keep": "closed", "max_consequent": 1}]
        elif isinstance(refusal, TooManyRules) and not refusal.max_consequent:
            trials = [{"max_consequent": 1}] if self._settings.max_consequent != 1 else []
        for change in trials:
            failure = self._failure_of(change)
            if failure is None:
                yield change
            if not isinstance(failure, TooManyRules):  # Shorter consequents cannot help.
                return

    def _max_size(self) -> int:
        """The largest size that is sure to fit, or 0."""
        # Whether an itemset is closed or maximal shows only in those with one more item.
        extra = int(self._settings.keep in ("closed", "maximal"))
        if self._descends:
            return 0 if self._failure_of({"max_size": 2}) else 2
        return max(self._fitting_size(self._most_itemsets(self._known.min_counts)) - extra, 0)

    def _support(self, refusal: Refusal) -> dict[str, Number]:
        """The lowest support that is sure to fit, if it leaves an item, in the user's own terms."""
        settings, items = self._settings, self._baskets.items
        n_baskets = self._baskets.segments.n_baskets
        # Segments that were too small to mine have no levels, but a higher share may admit them.
        is_unmined = self._baskets.segments.min_counts == thresholds.NEVER
        in_shares = settings.min_support is not None
        values: Sequence[Number] = range(1, int(items.counts.max(initial=0)) + 1)
        if in_shares:
            ladder = thresholds.support_ladder(settings, n_baskets)
            values = [rung["min_support"] for rung in ladder]
        name = "min_support" if in_shares else "min_count"

        def counts_at(value: Number) -> Ints:
            return thresholds.min_counts(n_baskets, **{name: value})

        def fits(value: Number) -> bool:
            counts = np.where(is_unmined, thresholds.NEVER, counts_at(value))
            if self._fitting_counts is not None and (counts >= self._fitting_counts).all():
                return True
            if (counts < self._known.min_counts).any():
                return False
            sizes = self._most_itemsets(counts)
            if isinstance(refusal, BasketTooLong) and sizes[0] > limits.LONGEST_BASKET:
                return False
            return self._fitting_size(sizes) == len(sizes)

        place = bisect.bisect_left(values, True, key=fits)
        if place == len(values):
            return {}
        counts = counts_at(values[place])
        leaves_an_item = (items.counts >= counts.take(items.segments)).any()
        admits_a_segment = (counts[is_unmined] >= thresholds.FEWEST_BASKETS).any()
        if admits_a_segment or not leaves_an_item:
            return {}
        return {name: values[place]}

    def _max_basket_size(self) -> int:
        """The longest baskets that are sure to fit, whatever they hold; or 0."""
        settings, segments = self._settings, self._baskets.segments
        if self._baskets.ancestors:  # The groups are added to the baskets that stay.
            return 0
        # Each frequent itemset takes up so many of the baskets' subsets.
        if settings.min_support is None:
            copies = self._baskets.census.n_baskets / (settings.min_count or 1)
        else:
            copies = min(
                self._baskets.census.n_baskets, len(segments) / float(settings.min_support)
            )
        for length in range(1, limits.MOST_ITEMS_ADDED):
            sizes = [math.ceil(copies * math.comb(length, k)) for k in range(1, length + 1)]
            sizes = sizes[: settings.searched_size]
            if self._fitting_size(sizes) < len(sizes):
                return length - 1
        return limits.MOST_ITEMS_ADDED - 1

    def _most_itemsets(self, min_counts: Ints) -> list[int]:
        """The most itemsets of each size that there can be, at the known thresholds or higher."""
        known = self._known
        levels = reaching(known.levels, min_counts.take(self._baskets.items.segments))
        is_complete = known.is_complete or len(levels) < len(known.levels)
        joined = np.full(len(levels[-1]), not is_complete)
        sizes = limits.sizes_if_joined(levels, joined) if len(levels) > 1 else [0]
        return sizes[: self._settings.searched_size]

    def _fitting_size(self, sizes: Sequence[int]) -> int:
        """The largest size within both limits, if so many itemsets of each size gave every rule."""
        settings, n_itemsets, n_rules = self._settings, 0, 0
        most_itemsets = settings.max_itemsets
        if settings.condenses:  # Any more may go by way of generators, which has other limits.
            most_itemsets = min(most_itemsets, limits.MANY_ITEMSETS)
        for size, n in enumerate(sizes, 1):
            n_itemsets += n
            n_rules += n * limits.rules_of_one(size, settings.max_consequent)
            if n_itemsets > most_itemsets or n_rules > settings.max_rules:
                return size - 1
        return len(sizes)

    def _failure_of(self, change: dict[str, Any]) -> LimitError | None:
        """What fits the small limits of a trial also fits the user's."""
        settings = replace(
            self._settings,
            max_itemsets=min(self._settings.max_itemsets, TRIAL_ITEMSETS),
            max_rules=min(self._settings.max_rules, TRIAL_RULES),
            **change,
        )
        try:
            self._try_out(settings)
        except LimitError as error:
            return error
        return None


def _as_options(change: dict[str, Any]) -> str:
    """
    >>> _as_options({"keep": "closed", "max_consequent": 1})
    '--keep closed --max-consequent 1'
    """
    return " ".join(f"{flag_name(name)} {value}" for name, value in change.items())
