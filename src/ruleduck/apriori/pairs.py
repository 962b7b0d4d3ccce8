"""Counts level 2 straight from sparse baskets, without ever listing candidate pairs."""

from collections.abc import Iterator

import numpy as np

from ruleduck.apriori.baskets import Baskets
from ruleduck.apriori.level import Level
from ruleduck.arrays import Ints, arrow_table, runs_within, to_numpy
from ruleduck.engines import Engine

# A stripe is the pairs of some heads (rarer items), and takes one pass over the baskets.
CELLS_PER_STRIPE = 1 << 22
HASHED_PAIRS_PER_STRIPE = 1 << 26
BYTES_PER_CELL = 100

# Nanoseconds, as measured.
ARRAY_COST_PER_PAIR = 12
HASH_COST_PER_PAIR = 45
COST_PER_CELL = 12
PASS_COST_PER_LINE = 4


class PairCounter:
    """Each head's pairs are counted in an array with a cell per partner, or else by hashing."""

    def __init__(self, engine: Engine, baskets: Baskets, singles: Level) -> None:
        self._engine, self._baskets, self._singles = engine, baskets, singles
        items, heads = baskets.items, singles.last_items
        last_of_segment = np.searchsorted(items.segments, items.segments[heads], "right") - 1
        self._cells = last_of_segment - heads

        # Suppose that a head's baskets are filled with items in proportion to their counts.
        lines_up_to = np.cumsum(items.counts)
        segment_lines = np.bincount(items.segments, items.counts)[items.segments[heads]]
        share_after = (lines_up_to[last_of_segment] - lines_up_to[heads]) / segment_lines
        self._pairs = (items.summed_basket_sizes[heads] - singles.counts) * share_after

        self._stripe_cells = min(CELLS_PER_STRIPE, engine.memory // BYTES_PER_CELL)
        cell_cost = COST_PER_CELL + PASS_COST_PER_LINE * items.counts.sum() / self._stripe_cells
        self._array_costs = self._pairs * ARRAY_COST_PER_PAIR + self._cells * cell_cost
        self._hash_costs = self._pairs * HASH_COST_PER_PAIR

    @property
    def cost(self) -> float:
        return float(np.minimum(self._array_costs, self._hash_costs).sum())

    def count(self) -> Iterator[Level]:
        """The frequent pairs, in order, a stripe at a time."""
        # Rare heads have the most partners and the fewest pairs, so hashing suits the first ones.
        savings = np.cumsum(self._array_costs - self._hash_costs)
        pass_cost = PASS_COST_PER_LINE * self._baskets.items.counts.sum()
        n_hashed = int(savings.argmax()) + 1 if savings.max() > pass_cost else 0
        heads = np.arange(len(self._singles))
        for run in runs_within(self._pairs[:n_hashed], HASHED_PAIRS_PER_STRIPE):
            yield self._count_stripe(heads[run], in_array=False)
        for run in runs_within(self._cells[n_hashed:], self._stripe_cells):
            yield self._count_stripe(heads[n_hashed:][run], in_array=True)

    def _count_stripe(self, heads: Ints, in_array: bool) -> Level:
        singles, cells = self._singles, self._cells[heads]
        codes = singles.last_items[heads]
        starts = np.cumsum(cells) - cells
        bases = starts - codes - 1
        min_counts = self._baskets.min_counts(codes)
        found = self._engine.fetch(
            "pairs/count",
            heads=arrow_table(head=codes, base=bases.astype(np.int32) if in_array else bases),
            array_size=int(cells.sum()) + 1 if in_array else 0,
            min_count=int(min_counts.min()),
        )
        pairs, counts = to_numpy(found["pair"]), to_numpy(found["count"])
        order = np.argsort(pairs)
        pairs, counts = pairs[order], counts[order]
        owners = np.searchsorted(starts, pairs, "right") - 1
        frequent = counts >= min_counts[owners]
        owners, partners = owners[frequent], (pairs - bases[owners])[frequent]
        subsets = np.stack([np.searchsorted(singles.last_items, partners), heads[owners]])
        return singles.above(subsets, partners, counts[frequent])
