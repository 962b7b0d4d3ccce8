"""Refuses a result that is too large to hold, as early as that can be proved."""

import bisect
import math
from collections.abc import Iterable, Iterator, Sequence
from typing import NoReturn

import numpy as np

from ruleduck.apriori.baskets import Baskets
from ruleduck.apriori.level import Level
from ruleduck.arrays import Ints
from ruleduck.engines import Engine
from ruleduck.errors import LimitError, quoted

LONG_BASKETS_NAMED = 3
# A family this large is past any limit, and a larger one would only be slow to work out.
LARGEST_FAMILY = 1 << 16
MOST_ITEMS_ADDED = 64


class ItemsetLimit:
    """Watches `levels` as the search appends to it."""

    def __init__(self, engine: Engine, baskets: Baskets, levels: Sequence[Level]) -> None:
        self._engine, self._baskets, self._levels = engine, baskets, levels
        self._limit = baskets.settings.max_itemsets

    def admit(self, parts: Iterable[Level]) -> Iterator[Level]:
        """Pass on the parts of the next level while they fit."""
        held = self._held()
        for part in parts:
            held += len(part)
            if held > self._limit:
                self._refuse()
            yield part

    def look_ahead(self) -> None:
        """Siblings that are in all of their prefix's baskets are frequent in every combination."""
        level, below = self._levels[-1], self._levels[-2]
        in_all = level.counts == below.counts.take(level.prefixes)
        if self._held() + self._combinations(level.prefixes[in_all]) > self._limit:
            self._refuse()

    def _held(self, min_count: int = 0) -> int:
        return sum(int((level.counts >= min_count).sum()) for level in self._levels[1:])

    def _combinations(self, prefixes: Ints) -> int:
        """How many itemsets arise by joining two or more of these siblings, within the size cap."""
        max_size = self._baskets.settings.max_size
        most = MOST_ITEMS_ADDED if max_size is None else max_size - self._levels[-1].size + 1
        sizes, families = np.unique(
            np.bincount(prefixes).clip(max=LARGEST_FAMILY), return_counts=True
        )
        return sum(
            n_families * math.comb(size, joined)
            for size, n_families in zip(sizes.tolist(), families.tolist(), strict=True)
            for joined in range(2, min(size, most, MOST_ITEMS_ADDED) + 1)
        )

    def _safe_min_count(self) -> int:
        """A threshold under which the result fits even if every join of siblings is frequent."""
        level = self._levels[-1]

        def fits(min_count: int) -> bool:
            siblings = level.prefixes[level.counts >= min_count]
            return self._held(min_count) + self._combinations(siblings) <= self._limit

        lowest = int(self._baskets.segments.min_counts.max()) + 1
        choices = range(lowest, max(lowest, int(self._levels[1].counts.max())) + 2)
        return choices[bisect.bisect_left(choices, True, key=fits)]

    def _refuse(self) -> NoReturn:
        longest = self._engine.fetch(
            "baskets/longest", key=self._baskets.key, most=LONG_BASKETS_NAMED
        ).to_pylist()
        named = ", ".join(f"{quoted(row['basket'])} ({row['size']:,} items)" for row in longest)
        size = self._levels[-1].size
        fixes = (
            f"It would fit with --max-size {size} or --min-count {self._safe_min_count()}"
            if size
            else "Raise --min-support"
        )
        raise LimitError(
            f"the result has more than {self._limit:,} itemsets, since baskets that share n items "
            f"share 2^n itemsets; the longest baskets are {named}. {fixes}; "
            "or leave the long baskets out, or raise --max-itemsets"
        )


def too_many_rules(limit: int, levels: Sequence[Level], max_consequent: int) -> LimitError:
    """`max_consequent` is the longest consequent whose rules still fitted, or 0."""
    possible = np.cumsum([len(level) * (2.0**level.size - 2) for level in levels[1:]])
    fixes = [f"--max-size {np.searchsorted(possible, limit, 'right')}"]
    if max_consequent:
        fixes.insert(0, f"--max-consequent {max_consequent}")
    return LimitError(
        f"more than {limit:,} rules reach the confidence, since an itemset of n items has 2^n - 2 "
        f"rules and these have up to {levels[-1].size}. It would fit with {' or '.join(fixes)}; "
        "or raise --min-support, --min-confidence or --max-rules"
    )
