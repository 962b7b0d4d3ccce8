"""Refuses a result that is too large to hold, as early as that can be proved."""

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
# A family this large is past any limit, and a larger one would only be slow to work out.
LARGEST_FAMILY = 1 << 16
MOST_ITEMS_ADDED = 64
# Past this many itemsets, most of them no generators, `--keep` searches the generators alone.
MANY_ITEMSETS = 2_000_000
GENERATOR_SHARE = 0.25


class Refusal(LimitError):
    """Says only what is too large. `advice.py` adds the ways out, and then the `remark`."""

    def __init__(self, cause: str, remark: str) -> None:
        super().__init__(cause)
        self.remark = remark


class BasketTooLong(Refusal):
    """One basket has too many pairs to count."""


class TooManyItemsets(Refusal):
    """There are too many itemsets, or too many generators of them."""


class TooManyRules(Refusal):
    """A higher confidence may fit."""

    def __init__(self, cause: str, remark: str, max_consequent: int) -> None:
        """`max_consequent` is the longest consequent whose rules still fitted, or 0."""
        super().__init__(cause, remark)
        self.max_consequent = max_consequent


def set_by(option: str) -> str:
    return f"the limit is set by {option}"


class MostlyImplied(Exception):
    """The itemsets are many, and their generators may be few."""


class ItemsetLimit:
    """Watches `levels` as the search appends to it."""

    def __init__(
        self, limit: int, levels: Sequence[Level], last_size: int | None, may_condense: bool
    ) -> None:
        self._limit, self._levels = limit, levels
        self._last_size, self._may_condense = last_size, may_condense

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
        certain = sum(sizes_if_joined(self._levels, in_all)[: self._last_size])
        n_generators = sum(
            int(each.is_generator.sum()) for each in self._levels[1:] if self._may_condense
        )
        if self._may_condense and certain > max(MANY_ITEMSETS, n_generators / GENERATOR_SHARE):
            raise MostlyImplied
        if certain > self._limit:
            self._refuse()

    def _refuse(self) -> NoReturn:
        if self._may_condense:
            raise MostlyImplied
        raise TooManyItemsets(
            f"the result has more than {self._limit:,} itemsets, since baskets that share n items "
            "share 2^n itemsets",
            set_by("--max-itemsets"),
        )


def sizes_if_joined(levels: Sequence[Level], joined: Flags) -> list[int]:
    """Itemsets of each size, if these itemsets of the last level join in every combination."""
    found = [len(level) for level in levels[1:]]
    siblings = np.bincount(levels[-1].prefixes[joined]).clip(max=LARGEST_FAMILY)
    families = Counter(siblings[siblings > 1].tolist())
    for n_joined in range(2, min(max(families, default=0), MOST_ITEMS_ADDED) + 1):
        found.append(sum(n * math.comb(size, n_joined) for size, n in families.items()))
    return found


def check_basket_lengths(engine: Engine, baskets: Baskets, singles: Level) -> None:
    if len(singles) <= LONGEST_BASKET:
        return
    inputs = {"frequent": arrow_table(item=singles.last_items), "key": baskets.key}
    for row in engine.fetch("apriori/baskets/too_long", most=LONGEST_BASKET, **inputs).to_pylist():
        raise BasketTooLong(
            f"basket {quoted(row['basket'])} has {row['size']:,} frequent items, and the limit is "
            f"{LONGEST_BASKET:,}",
            "if it is not one basket, check --basket",
        )


def rules_of_one(size: int, max_consequent: int | None) -> int:
    """
    >>> rules_of_one(4, None), rules_of_one(4, 1)
    (14, 4)
    """
    longest = min(size - 1, max_consequent or size, MOST_ITEMS_ADDED)
    return sum(math.comb(size, length) for length in range(1, longest + 1))


def too_many_rules(
    settings: Settings, levels: Sequence[Level], max_consequent: int
) -> TooManyRules:
    return TooManyRules(
        f"more than {settings.max_rules:,} rules reach the confidence, since an itemset of n items "
        f"has 2^n - 2 rules and these have up to {levels[-1].size}",
        set_by("--max-rules"),
        max_consequent,
    )
