"""Refuses a result that is too large to hold, as early as that can be proved."""

import math
from collections import Counter
from collections.abc import Sequence

import numpy as np

from ruleduck.apriori.baskets import Baskets
from ruleduck.apriori.level import Level
from ruleduck.arrays import Flags
from ruleduck.errors import LimitError, quoted
from ruleduck.settings.mining import Settings

# The pairs of one basket grow as the square of its frequent items.
LONGEST_BASKET = 10_000
# So many siblings, or so many items added to an itemset, are past any limit. More would only be
# slow to work out.
LARGEST_FAMILY = 1 << 16
MOST_ITEMS_ADDED = 64
# Past this many itemsets, of which no more than this share are generators, `--keep` searches the
# generators alone.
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


def too_many_itemsets(settings: Settings) -> TooManyItemsets:
    return TooManyItemsets(
        f"the result has more than {settings.max_itemsets:,} itemsets, since baskets that share "
        "n items share 2^n itemsets",
        set_by("--max-itemsets"),
    )


def too_many_rules(
    settings: Settings, levels: Sequence[Level], max_consequent: int
) -> TooManyRules:
    return TooManyRules(
        f"more than {settings.max_rules:,} rules reach the confidence, since an itemset of n items "
        f"has 2^n - 2 rules and these have up to {levels[-1].size}",
        set_by("--max-rules"),
        max_consequent,
    )


def certain_itemsets(levels: Sequence[Level], last_size: int | None) -> int:
    """Count the itemsets that are sure to be frequent, in these levels and in those to come.

    Siblings that are in all of their prefix's baskets are frequent in every combination.
    """
    level, below = levels[-1], levels[-2]
    is_in_all = level.counts == below.counts.take(level.prefixes)
    return sum(lengths_if_joined(levels, is_in_all)[:last_size])


def are_mostly_implied(levels: Sequence[Level], n_certain: int) -> bool:
    """Say whether the itemsets are so many, and their generators so few, that those are faster."""
    n_generators = sum(int(level.is_generator.sum()) for level in levels[1:])
    return n_certain > MANY_ITEMSETS and n_certain > n_generators / GENERATOR_SHARE


def lengths_if_joined(levels: Sequence[Level], is_joined: Flags) -> list[int]:
    """Count the itemsets of each size from 1, if some of the last level join in every combination.

    Siblings make a family, and any k members of a family join to one itemset.
    """
    lengths = [len(level) for level in levels[1:]]
    family_sizes = np.bincount(levels[-1].prefixes[is_joined]).clip(max=LARGEST_FAMILY)
    n_families_by_size = Counter(family_sizes[family_sizes > 1].tolist())
    most_joined = min(max(n_families_by_size, default=0), MOST_ITEMS_ADDED)
    for n_joined in range(2, most_joined + 1):
        n_itemsets = 0
        for family_size, n_families in n_families_by_size.items():
            n_itemsets += n_families * math.comb(family_size, n_joined)
        lengths.append(n_itemsets)
    return lengths


def check_basket_lengths(baskets: Baskets, singles: Level) -> None:
    """Refuse to count pairs if one basket has too many frequent items."""
    if min(len(singles), baskets.lists.most_items) <= LONGEST_BASKET:
        return
    (longest,) = baskets.lists.longest(1, among=singles.last_items)
    if longest["size"] > LONGEST_BASKET:
        raise BasketTooLong(
            f"basket {quoted(longest['basket'])} has {longest['size']:,} frequent items, "
            f"and the limit is {LONGEST_BASKET:,}",
            "if it is not one basket, check --basket",
        )


def rules_of_one(size: int, max_consequent: int | None) -> int:
    """Count the rules that one itemset could give.

    >>> rules_of_one(4, None), rules_of_one(4, 1)
    (14, 4)
    """
    longest = min(size - 1, max_consequent or size, MOST_ITEMS_ADDED)
    return sum(math.comb(size, length) for length in range(1, longest + 1))
