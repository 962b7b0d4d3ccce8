"""Counts every pair of frequent items that ever met, and adds up any weights of its baskets.

The statement is the miner's own, on the miner's tails. But no threshold thins these pairs out, so
they come in small stripes, and whoever reads them keeps only what it needs of each.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ruleduck.apriori.baskets import Baskets
from ruleduck.apriori.lists.in_arrays import ArrayLists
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
    """They are the plain counts, unless a `Weight` was added up."""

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


class Weight(NamedTuple):
    """What one basket adds to a pair's weighted count, and the columns that this needs."""

    sql: str
    of_baskets: Sequence[str] = ()
    of_lines: Sequence[str] = ()


UNWEIGHTED = Weight(sql="")


@dataclass(frozen=True)
class Stripe:
    """Some heads. A head's partners are the codes after its own, up to the end of its segment."""

    heads: Ints
    n_partners: Ints
    in_array: bool

    def count(
        self, engine: Engine, baskets: Baskets, weight: Weight = UNWEIGHTED, min_count: int = 1
    ) -> Pairs:
        """Return the heads' pairs with frequent partners, in no order."""
        lists = baskets.lists
        assert isinstance(lists, ArrayLists)
        starts = starts_of(self.n_partners)
        # A partner's cell is its code plus its head's base.
        bases = starts - self.heads - 1
        found = engine.fetch(
            "apriori/pairs/count",
            tails=lists.tails(
                arrow_table(head=self.heads, base=bases), weight.of_baskets, weight.of_lines
            ),
            weight=weight.sql,
            screening=False,
            array_size=int(self.n_partners.sum()) if self.in_array else 0,
            min_count=min_count,
        )
        cells, counts = to_numpy(found["cell"]), to_numpy(found["count"])
        owners = np.searchsorted(starts, cells, "right") - 1
        pairs = Pairs(
            items=self.heads[owners].astype(np.int32),
            partners=(cells - bases[owners]).astype(np.int32),
            counts=counts,
            weighted_counts=to_numpy(found["weight"]) if weight.sql else counts.astype(float),
        )
        return pairs[baskets.is_frequent_item[pairs.partners]]


def stripes_of(baskets: Baskets, memory: int) -> Iterator[Stripe]:
    """Share the frequent items out, so that each of their pairs is in one stripe."""
    items = baskets.items
    n_partners = items.places
    is_head = baskets.is_frequent_item & (items.n_pairs > 0)
    suits_array = n_partners <= MOST_CELLS_PER_PAIR * items.n_pairs
    budget = min(PAIRS_PER_STRIPE, memory // BYTES_PER_PAIR)

    for in_array, n_distinct in ((True, n_partners), (False, items.n_pairs)):
        heads = np.flatnonzero(is_head & (suits_array == in_array))
        for run in runs_within(n_distinct[heads], budget):
            yield Stripe(heads[run], n_partners[heads[run]], in_array)


def check_basket_lengths(baskets: Baskets) -> None:
    if baskets.lists.most_items <= LONGEST_BASKET:
        return
    (longest,) = baskets.lists.longest(1)
    raise LimitError(
        f"basket {quoted(longest['basket'])} has {longest['size']:,} frequent items, and the limit "
        f"is {LONGEST_BASKET:,}; give --max-basket-size, or if it is not one basket, check --basket"
    )
