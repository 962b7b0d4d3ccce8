"""Words a refusal, with only those ways out that are sure to work.

A way out is proved by a bound on its result, or else by a small trial of it.
"""

import bisect
import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy as np

from ruleduck.apriori import thresholds
from ruleduck.apriori.baskets import Baskets
from ruleduck.apriori.level import Level, reaching
from ruleduck.apriori.steering import limits
from ruleduck.apriori.steering.limits import BasketTooLong, Refusal, TooManyItemsets, TooManyRules
from ruleduck.apriori.thresholds import Support
from ruleduck.arrays import Ints
from ruleduck.errors import LimitError, quoted
from ruleduck.settings.mining import Settings
from ruleduck.settings.options import Number, flag_name

LONG_BASKETS_NAMED = 3
# Leaving out long baskets is advised only if they are at most one in this many, or those named.
BASKETS_PER_LONG_ONE = 100
# A trial is held to limits that are reached in about a second.
TRIAL_ITEMSETS = 500_000
TRIAL_RULES = 2_000_000

# A way out is the settings to change, by name.
WayOut = dict[str, Any]


@dataclass(frozen=True)
class CountedSoFar:
    """What a search for all the itemsets had counted when it ended."""

    levels: Sequence[Level]
    min_counts: Ints
    is_complete: bool
    """Whether no larger itemset is frequent."""


class Adviser:
    def __init__(
        self,
        baskets: Baskets,
        counted: CountedSoFar,
        fitting_counts: Ints | None,
        try_out: Callable[[Settings], object],
    ) -> None:
        """`baskets` has the settings as they were asked for, and `try_out` mines with others.

        `fitting_counts` are thresholds at which the result was seen to fit, if there are any.
        """
        self._baskets = baskets
        self._settings = baskets.settings
        self._counted = counted
        self._fitting_counts = fitting_counts
        self._try_out = try_out
        # `--top` would go on to lower supports, of which nothing is known.
        self._descends = thresholds.follow_from_top(baskets.settings)

    def explained(self, refusal: Refusal) -> LimitError:
        """Return the error for the user: the cause, the ways out, and the refusal's remark."""
        longest = self._longest_baskets()
        message = str(refusal)
        if isinstance(refusal, TooManyItemsets):
            named = [
                f"{quoted(row['basket'])} ({row['size']:,} items)"
                for row in longest[:LONG_BASKETS_NAMED]
            ]
            message += f"; the longest baskets are {', '.join(named)}"

        tighter_bounds = list(self._tighter_bounds(refusal))
        other_ways = list(self._other_ways(refusal, [row["size"] for row in longest]))
        clauses = [
            " or ".join(_as_options(way) for way in ways)
            for ways in (tighter_bounds, other_ways)
            if ways
        ]
        if clauses:
            message += f". It would fit with {'; or with '.join(clauses)}"
        return LimitError(f"{message}; {refusal.remark}")

    def _longest_baskets(self) -> list[dict[str, Any]]:
        """Fetch the baskets that advice may leave out, and one more, from the longest down."""
        n_baskets = self._baskets.census.n_baskets
        n_long = max(LONG_BASKETS_NAMED, n_baskets // BASKETS_PER_LONG_ONE)
        return self._baskets.lists.longest(n_long + 1)

    def _tighter_bounds(self, refusal: Refusal) -> Iterator[WayOut]:
        """Yield the ways out that give a part of the result which was asked for."""
        if isinstance(refusal, TooManyRules) and refusal.max_consequent and not self._descends:
            yield {"max_consequent": refusal.max_consequent}
        if not isinstance(refusal, BasketTooLong) and (max_size := self._max_size()):
            yield {"max_size": max_size}
        if support := self._support(refusal):
            yield {support.option: support.value}

    def _other_ways(self, refusal: Refusal, basket_sizes: Sequence[int]) -> Iterator[WayOut]:
        """`basket_sizes` are those of the longest baskets, of which the shortest must stay."""
        if basket_sizes:
            most = self._max_basket_size()
            leaves_enough = most >= min(basket_sizes) and most >= 2
            if leaves_enough and most < max(basket_sizes):
                yield {"max_basket_size": most}

        for way in self._worth_a_trial(refusal):
            failure = self._failure_of(way)
            if failure is None:
                yield way
            if not isinstance(failure, TooManyRules):  # Shorter consequents cannot help.
                return

    def _worth_a_trial(self, refusal: Refusal) -> list[WayOut]:
        """List the ways out that no bound can prove, from the mildest."""
        settings = self._settings
        if isinstance(refusal, TooManyItemsets) and not settings.condenses:
            return [{"keep": "closed"}, {"keep": "closed", "max_consequent": 1}]
        if isinstance(refusal, TooManyRules):
            is_proved_already = refusal.max_consequent > 0
            if not is_proved_already and settings.max_consequent != 1:
                return [{"max_consequent": 1}]
        return []

    def _max_size(self) -> int:
        """Return the largest size that is sure to fit, or 0."""
        if self._descends:
            return 0 if self._failure_of({"max_size": 2}) else 2
        size = self._fitting_size(self._most_itemsets(self._counted.min_counts))
        # Whether an itemset is closed or maximal shows only in those with one more item.
        if self._settings.keep in ("closed", "maximal"):
            return max(size - 1, 0)
        return size

    def _support(self, refusal: Refusal) -> Support | None:
        """Return the lowest support that is sure to fit and leaves an item, in the user's terms."""
        items, segments = self._baskets.items, self._baskets.segments
        option: Literal["min_support", "min_count"]
        values: Sequence[Number]
        if self._settings.min_support is not None:
            option = "min_support"
            ladder = thresholds.support_ladder(self._settings, segments.n_baskets)
            values = [rung.value for rung in ladder]
        else:
            option = "min_count"
            values = range(1, int(items.counts.max(initial=0)) + 1)

        def fits(value: Number) -> bool:
            return self._is_sure_to_fit(Support(option, value), refusal)

        place = bisect.bisect_left(values, True, key=fits)
        if place == len(values):
            return None
        support = Support(option, values[place])
        min_counts = support.min_counts(segments.n_baskets)
        leaves_an_item = (items.counts >= min_counts.take(items.segments)).any()
        # Nothing is known of a segment that was too small to mine, and a higher share may admit it.
        admits_a_segment = (min_counts[segments.is_too_small] >= thresholds.FEWEST_BASKETS).any()
        if admits_a_segment or not leaves_an_item:
            return None
        return support

    def _is_sure_to_fit(self, support: Support, refusal: Refusal) -> bool:
        segments = self._baskets.segments
        min_counts = support.min_counts(segments.n_baskets)
        min_counts = np.where(segments.is_too_small, thresholds.NEVER, min_counts)
        if self._fitting_counts is not None and (min_counts >= self._fitting_counts).all():
            return True
        if (min_counts < self._counted.min_counts).any():
            return False
        lengths = self._most_itemsets(min_counts)
        n_items = lengths[0]
        if isinstance(refusal, BasketTooLong) and n_items > limits.LONGEST_BASKET:
            return False
        return self._fitting_size(lengths) == len(lengths)

    def _max_basket_size(self) -> int:
        """Return the size of the longest baskets that are sure to fit whatever they hold, or 0."""
        settings = self._settings
        if self._baskets.ancestors:  # The groups are added to the baskets that stay.
            return 0
        # A frequent itemset is a subset of at least min_count baskets. So the baskets can have
        # no more frequent itemsets than so many baskets have subsets.
        n_baskets = self._baskets.census.n_baskets
        if settings.min_support is None:
            n_unlike = n_baskets / (settings.min_count or 1)
        else:
            n_unlike = min(n_baskets, len(self._baskets.segments) / float(settings.min_support))

        for basket_size in range(1, limits.MOST_ITEMS_ADDED):
            sizes = range(1, basket_size + 1)[: settings.searched_size]
            lengths = [math.ceil(n_unlike * math.comb(basket_size, size)) for size in sizes]
            if self._fitting_size(lengths) < len(lengths):
                return basket_size - 1
        return limits.MOST_ITEMS_ADDED - 1

    def _most_itemsets(self, min_counts: Ints) -> list[int]:
        """Bound the itemsets of each size from 1, at thresholds no lower than were counted at."""
        counted = self._counted
        levels = reaching(counted.levels, min_counts.take(self._baskets.items.segments))
        if len(levels) == 1:
            return [0]
        is_complete = counted.is_complete or len(levels) < len(counted.levels)
        may_join = np.full(len(levels[-1]), not is_complete)
        return limits.lengths_if_joined(levels, may_join)[: self._settings.searched_size]

    def _fitting_size(self, lengths: Sequence[int]) -> int:
        """Return the largest size within both limits, if levels so long gave every rule."""
        settings = self._settings
        most_itemsets = settings.max_itemsets
        if settings.condenses:  # Any more may go by way of generators, which has other limits.
            most_itemsets = min(most_itemsets, limits.MANY_ITEMSETS)
        n_itemsets = 0
        n_rules = 0
        for size, length in enumerate(lengths, start=1):
            n_itemsets += length
            n_rules += length * limits.rules_of_one(size, settings.max_consequent)
            if n_itemsets > most_itemsets or n_rules > settings.max_rules:
                return size - 1
        return len(lengths)

    def _failure_of(self, way: WayOut) -> LimitError | None:
        """Try a way out. What fits the small limits of a trial also fits the user's."""
        settings = replace(
            self._settings,
            max_itemsets=min(self._settings.max_itemsets, TRIAL_ITEMSETS),
            max_rules=min(self._settings.max_rules, TRIAL_RULES),
            **way,
        )
        try:
            self._try_out(settings)
        except LimitError as error:
            return error
        return None


def _as_options(way: WayOut) -> str:
    """Write a way out as the user would type it.

    >>> _as_options({"keep": "closed", "max_consequent": 1})
    '--keep closed --max-consequent 1'
    """
    return " ".join(f"{flag_name(name)} {value}" for name, value in way.items())
