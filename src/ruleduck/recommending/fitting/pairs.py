"""Counts every pair of items that ever met, and adds up the weights of its baskets.

The statement is the miner's own, on the miner's tails. But no threshold thins these pairs out, so
they come in small stripes, and whoever reads them keeps only what it needs of each.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from ruleduck.apriori.baskets import Baskets
from ruleduck.apriori.steering.limits import LONGEST_BASKET
from ruleduck.arrays import (
    Flags,
    Floats,
    Ints,
    arrow_table,
    concatenated_fields,
    runs_within,
    starts_of,
    to_numpy,
)
from ruleduck.engines import Engine
from ruleduck.errors import LimitError, quoted
from ruleduck.recommending.fitting.weighing import WeighedBaskets

# A stripe makes at most so many distinct pairs, and fewer if memory is short.
PAIRS_PER_STRIPE = 1_000_000
BYTES_PER_PAIR = 500
# An array is quicker than hashing unless it has this many cells for each pair that is counted.
MOST_CELLS_PER_PAIR = 2


@dataclass(frozen=True)
class Pairs:
    """Each array has a value for each pair. Items go by their codes."""

    items: Ints
    partners: Ints
    counts: Ints
    weighted_counts: Floats

    @classmethod
    def joined(cls, parts: Sequence["Pairs"]) -> "Pairs":
        none = np.zeros(0, np.int32)
        return cls(**concatenated_fields([cls(none, none, none, np.zeros(0)), *parts]))

    def __len__(self) -> int:
        return len(self.items)

    def __getitem__(self, chosen: Flags | Ints) -> "Pairs":
        places = np.flatnonzero(chosen) if chosen.dtype == bool else chosen
        return Pairs(**{name: values.take(places) for name, values in vars(self).items()})

    def swapped(self) -> "Pairs":
        return Pairs(self.partners, self.items, self.counts, self.weighted_counts)


def count_pairs(engine: Engine, baskets: WeighedBaskets) -> Iterator[Pairs]:
    """Yield each pair of frequent items once, with its rarer item first, a stripe at a time."""
    _check_basket_lengths(baskets.coded)
    items = baskets.coded.items
    is_frequent = baskets.coded.is_frequent_item
    # A head's partners are the codes after its own, up to the end of its segment.
    ends = np.searchsorted(items.segments, items.segments, "right")
    n_partners = ends - np.arange(len(items)) - 1
    suits_array = n_partners <= MOST_CELLS_PER_PAIR * items.n_pairs
    budget = min(PAIRS_PER_STRIPE, engine.memory // BYTES_PER_PAIR)

    for in_array, n_distinct in ((True, n_partners), (False, items.n_pairs)):
        heads = np.flatnonzero(is_frequent & (items.n_pairs > 0) & (suits_array == in_array))
        for run in runs_within(n_distinct[heads], budget):
            stripe = heads[run]
            pairs = _count_stripe(engine, baskets, stripe, n_partners[stripe], in_array)
            yield pairs[is_frequent[pairs.partners]]


def expected_counts(pairs: Pairs, baskets: Baskets) -> Floats:
    """Return the counts at which the pairs would have a lift of 1."""
    counts = baskets.items.counts
    n_baskets = baskets.segments.n_baskets[baskets.items.segments[pairs.items]]
    expected: Floats = counts[pairs.items] * counts[pairs.partners] / n_baskets
    return expected


def _count_stripe(
    engine: Engine, baskets: WeighedBaskets, heads: Ints, n_partners: Ints, in_array: bool
) -> Pairs:
    starts = starts_of(n_partners)
    # A partner's cell is its code plus its head's base.
    bases = starts - heads - 1
    found = engine.fetch(
        "apriori/pairs/count",
        tails=baskets.lists.tails(arrow_table(head=heads, base=bases), of_baskets=["weight"]),
        summed=["weight"],
        screening=False,
        array_size=int(n_partners.sum()) if in_array else 0,
        min_count=1,
    )
    cells = to_numpy(found["cell"])
    owners = np.searchsorted(starts, cells, "right") - 1
    return Pairs(
        items=heads[owners].astype(np.int32),
        partners=(cells - bases[owners]).astype(np.int32),
        counts=to_numpy(found["count"]),
        weighted_counts=to_numpy(found["weight"]),
    )


def _check_basket_lengths(baskets: Baskets) -> None:
    if baskets.lists.most_items <= LONGEST_BASKET:
        return
    (longest,) = baskets.lists.longest(1)
    raise LimitError(
        f"basket {quoted(longest['basket'])} has {longest['size']:,} frequent items, and the limit "
        f"is {LONGEST_BASKET:,}; give --max-basket-size, or if it is not one basket, check --basket"
    )
