"""Refuses a result that is too large to hold, as early as that can be proved."""

import bisect
import math
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import NoReturn

import numpy as np

from ruleduck.apriori.baskets import Baskets
from ruleduck.apriori.level import Level
from ruleduck.arrays import Flags, arrow_table
from ruleduck.engines import Engine
from ruleduck.errors import LimitError, quoted
from ruleduck.settings.mining import Settings

# The pairs of one basket grow as the square of its frequent items.
LONGEST_BASKET = 10_000
LONG_BASKETS_NAMED = 3
# A family this large is past any limit, and a larger one would only be slow to work out.
LARGEST_FAMILY = 1 << 16
MOST_ITEMS_ADDED = 64
# Past this many itemsets, most of them no generators, `--keep` searches the generators alone.
MANY_ITEMSETS = 2_000_000
GENERATOR_SHARE = 0.25


class TooManyRules(LimitError):
    """A higher confidence may fit."""


class MostlyImplied(Exception):
    """The itemsets are many, and their generators may be few."""


class ItemsetLimit:
    """Watches `levels` as the search appends to it."""

    def __init__(
        self,
        engine: Engine,
        baskets: Baskets,
        levels: Sequence[Level],
        last_size: int | None,
        may_condense: bool,
    ) -> None:
        self._last_size, self._may_condense = last_size, may_condense
        self._engine, self._baskets, self._levels = engine, baskets, levels
        self._settings, self._limit = baskets.settings, baskets.settings.max_itemsets

    def admit(self, parts: Iterable[Level]) -> Iterator[Level]:
        """Pass on the parts of the next level while they fit."""
        held = sum(map(len, self._levels[1:]))
        for part in parts:
            held += len(part)
            if held > self._limit:
                self._refuse()
            yield part

    def look_ahead(self) -> None:
        """Siblings that are in all of their prefix's baskets are frequent in every combination."""
        level, below = self._levels[-1], self._levels[-2]
        in_all = level.counts == below.counts.take(level.prefixes)
        certain = sum(self._sizes(in_all))
        n_generators = sum(
            int(each.is_generator.sum()) for each in self._levels[1:] if self._may_condense
        )
        if self._may_condense and certain > max(MANY_ITEMSETS, n_generators / GENERATOR_SHARE):
            raise MostlyImplied
        if certain > self._limit:
            self._refuse()

    def _sizes(self, joined: Flags, min_count: int = 0) -> list[int]:
        """Itemsets of each size, if these itemsets of the last level join in every combination."""
        found = [int((level.counts >= min_count).sum()) for level in self._levels[1:]]
        siblings = np.bincount(self._levels[-1].prefixes[joined]).clip(max=LARGEST_FAMILY)
        families = Counter(siblings[siblings > 1].tolist())
        for n_joined in range(2, min(max(families, default=0), MOST_ITEMS_ADDED) + 1):
            found.append(sum(n * math.comb(size, n_joined) for size, n in families.items()))
        return found[: self._last_size]

    def _safe_settings(self) -> str:
        """Settings under which the result fits even if every join of siblings is frequent."""
        level, settings = self._levels[-1], self._settings

        def fits(min_count: int) -> bool:
            sizes = self._sizes(level.counts >= min_count, min_count)
            return _safe_size(sizes, settings) == len(sizes)

        lowest = int(self._baskets.segments.min_counts.max()) + 1
        choices = range(lowest, max(lowest, int(self._levels[1].counts.max())) + 2)
        min_count = choices[bisect.bisect_left(choices, True, key=fits)]
        max_size = _safe_size(self._sizes(np.ones(len(level), bool)), settings)
        leaves_items = min_count <= self._levels[1].counts.max()
        return f"--max-size {max_size}" + f" or --min-count {min_count}" * bool(leaves_items)

    def _refuse(self) -> NoReturn:
        if self._may_condense:
            raise MostlyImplied
        longest = self._engine.fetch(
            "baskets/longest", key=self._baskets.key, most=LONG_BASKETS_NAMED
        ).to_pylist()
        named = ", ".join(f"{quoted(row['basket'])} ({row['size']:,} items)" for row in longest)
        has_items = len(self._levels) > 1
        fixes = f"It would fit with {self._safe_settings()}" if has_items else "Raise --min-support"
        condense = "" if self._settings.condenses else "try --keep closed, "
        raise LimitError(
            f"the result has more than {self._limit:,} itemsets, since baskets that share n items "
            f"share 2^n itemsets; the longest baskets are {named}. {fixes}; "
            f"or {condense}leave the long baskets out with --max-basket-size, "
            "or raise --max-itemsets"
        )


def check_basket_lengths(engine: Engine, baskets: Baskets, singles: Level) -> None:
    if len(singles) <= LONGEST_BASKET:
        return
    inputs = {"frequent": arrow_table(item=singles.last_items), "key": baskets.key}
    for row in engine.fetch("baskets/too_long", most=LONGEST_BASKET, **inputs).to_pylist():
        raise LimitError(
            f"basket {quoted(row['basket'])} has {row['size']:,} frequent items, and the limit is "
            f"{LONGEST_BASKET:,}; check --basket, leave such baskets out with --max-basket-size, "
            "or raise --min-support"
        )


def rules_of_one(size: int, max_consequent: int | None) -> int:
    """
    >>> rules_of_one(4, None), rules_of_one(4, 1)
    (14, 4)
    """
    longest = min(size - 1, max_consequent or size, MOST_ITEMS_ADDED)
    return sum(math.comb(size, length) for length in range(1, longest + 1))


def _safe_size(sizes: Sequence[int], settings: Settings) -> int:
    """The largest size cap within both limits, if so many itemsets of each size gave every rule."""
    n_itemsets = n_rules = 0
    for size, n in enumerate(sizes, 1):
        n_itemsets += n
        n_rules += n * rules_of_one(size, settings.max_consequent)
        if n_itemsets > settings.max_itemsets or n_rules > settings.max_rules:
            return size - 1
    return len(sizes)


def too_many_rules(
    settings: Settings, levels: Sequence[Level], max_consequent: int
) -> TooManyRules:
    """`max_consequent` is the longest consequent whose rules still fitted, or 0."""
    limit = settings.max_rules
    fixes = [f"--max-size {_safe_size([len(level) for level in levels[1:]], settings)}"]
    if max_consequent:
        fixes.insert(0, f"--max-consequent {max_consequent}")
    return TooManyRules(
        f"more than {limit:,} rules reach the confidence, since an itemset of n items has 2^n - 2 "
        f"rules and these have up to {levels[-1].size}. It would fit with {' or '.join(fixes)}; "
        "or raise --min-support, --min-confidence or --max-rules"
    )
