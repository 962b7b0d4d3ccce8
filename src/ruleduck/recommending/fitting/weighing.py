"""Gives each basket a weight: the newer and the smaller it is, the more it says about a pair.

A basket's *recency* halves with each half-life of its age.

>>> recencies(ages=np.array([0, 90, 180]), half_life=90).tolist()
[1.0, 0.5, 0.25]

Its *weight* is its recency over the root of its size. The weights of each segment are scaled to a
mean of 1, so that their sums read as counts.
"""

from dataclasses import dataclass, replace

import numpy as np

from ruleduck.apriori.baskets import Baskets
from ruleduck.apriori.lists.block import Block
from ruleduck.apriori.lists.in_arrays import ArrayLists
from ruleduck.apriori.lists.shelf import shelve
from ruleduck.arrays import Floats, Ints

# The day of a line that has none. It is later than any other, as a basket takes its earliest.
NO_DAY = 2**31 - 1
# Ages count from the day by which this share of the baskets had been sold. From the very last, one
# mistyped year would take all the weight.
NEWEST_SHARE = 0.99
# Weights are multiples of this, so their sums are exact, and the same in any order.
WEIGHT_UNIT = 2.0**-20


@dataclass(frozen=True)
class WeighedBaskets:
    """Its arrays have a value for each item's code."""

    coded: Baskets
    lists: ArrayLists
    """Those of `coded`. Each basket has its `recency` and its `weight`."""
    weighted_counts: Floats
    n_companions: Floats
    """How many other items the item's baskets hold, in all."""
    in_company: Floats
    """The weighted count of the item's baskets that hold another."""
    all_in_company: Floats
    """That of all the baskets of two items or more in the item's segment."""

    @property
    def n_items(self) -> int:
        return len(self.weighted_counts)


def weigh(baskets: Baskets, half_life: int) -> WeighedBaskets:
    lists = baskets.lists
    assert isinstance(lists, ArrayLists)
    ages = _Ages(lists)

    def unscaled(block: Block) -> Floats:
        roots: Floats = np.sqrt(np.maximum(block["whole_size"], 1.0))
        return recencies(ages.of(block), half_life) / roots

    totals = np.zeros(len(baskets.segments))
    for block in lists.blocks:
        np.add.at(totals, block["segment_id"], unscaled(block))

    blocks = []
    weighted_counts = np.zeros(len(baskets.items))
    n_companions = np.zeros(len(baskets.items))
    in_company = np.zeros(len(baskets.items))
    all_in_company = np.zeros(len(baskets.segments))
    for block in lists.blocks:
        segments = block["segment_id"]
        scaled = unscaled(block) / totals[segments] * baskets.segments.n_baskets[segments]
        weights = _in_units(scaled)
        codes, sizes = block["code"], block["size"]
        np.add.at(weighted_counts, codes, weights.repeat(sizes))
        np.add.at(n_companions, codes, (sizes - 1.0).repeat(sizes))
        unless_alone = np.where(block["whole_size"] > 1, weights, 0)
        np.add.at(in_company, codes, unless_alone.repeat(sizes))
        np.add.at(all_in_company, segments, unless_alone)
        added = {"weight": weights, "recency": recencies(ages.of(block), half_life)}
        blocks.append(replace(block, columns=block.columns | shelve(added, lists.folder)))
    lists_with_weights = replace(lists, blocks=blocks)
    return WeighedBaskets(
        coded=replace(baskets, lists=lists_with_weights),
        lists=lists_with_weights,
        weighted_counts=weighted_counts,
        n_companions=n_companions,
        in_company=in_company,
        all_in_company=all_in_company[baskets.items.segments],
    )


def recencies(ages: Ints, half_life: int) -> Floats:
    return _in_units(0.5 ** (ages / half_life))


def _in_units(weights: Floats) -> Floats:
    """Round to whole units, of which even the oldest basket keeps one."""
    rounded: Floats = np.maximum(np.round(weights / WEIGHT_UNIT), 1) * WEIGHT_UNIT
    return rounded


class _Ages:
    """Says how many days old baskets are. One that has no day is taken to be of the middle age."""

    def __init__(self, lists: ArrayLists) -> None:
        self._has_days = False
        if "day" not in lists.blocks[0].columns:
            return
        by_block = [np.unique(block["day"], return_counts=True) for block in lists.blocks]
        days, n_baskets = map(np.concatenate, zip(*by_block, strict=True))
        is_known = days != NO_DAY
        if is_known.any():
            self._has_days = True
            self._middle, self._newest = np.quantile(
                days[is_known],
                [0.5, NEWEST_SHARE],
                weights=n_baskets[is_known],
                method="inverted_cdf",
            )

    def of(self, block: Block) -> Ints:
        if not self._has_days:
            return np.zeros_like(block["size"])
        days = np.where(block["day"] == NO_DAY, self._middle, block["day"])
        ages: Ints = np.maximum(self._newest - days, 0)
        return ages
