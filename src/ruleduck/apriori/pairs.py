"""Counts level 2 straight from sparse baskets, without ever listing candidate pairs.

A pair belongs to its head, the rarer item, and the other is its partner. Each head's pairs are
counted in whichever way costs least:

- in an array with a cell for each partner;
- by hashing, if most cells would stay empty;
- first by screening, where rare partners share cells. A shared cell that stays below the threshold
  rules out all of its partners. Few heads fill one, and only those are counted again.
"""

from collections.abc import Iterator

import numpy as np

from ruleduck.apriori.baskets import Baskets
from ruleduck.apriori.level import Level
from ruleduck.arrays import Flags, Floats, Ints, arrow_table, runs_within, to_numpy
from ruleduck.engines import Engine

# A stripe is the pairs of some heads, and takes one pass over the baskets.
STRIPE_BITS = range(19, 24)
HASHED_PAIRS_PER_STRIPE = 1 << 25
BYTES_PER_CELL = 100
# A cluster shares out the cells of a stripe, so they need only be numbered in 32 bits.
DISTRIBUTED_STRIPE_BITS = 30

# In screening, the commonest partners keep their own cells, and there are enough shared cells
# that chance fills one to only a fraction of the threshold.
UNSHARED_PARTNERS = 256
FEWEST_SHARED_CELLS = 32
CHANCE_FILL = 1 / 6

# Nanoseconds, as measured.
ARRAY_COST_PER_PAIR = 15
SCREEN_COST_PER_PAIR = 24  # This allows for the heads that are counted again.
HASH_COST_PER_PAIR = 55
COST_PER_CELL = 30
PASS_COST_PER_LINE = 4


class PairCounter:
    def __init__(self, engine: Engine, baskets: Baskets, singles: Level) -> None:
        self._engine = engine
        self._singles = singles
        self._heads_per_task = baskets.heads_per_task
        items, heads = baskets.items, singles.last_items
        self._min_counts = baskets.min_counts(heads)
        self._ends = np.searchsorted(items.segments, items.segments[heads], "right")
        self._partners = self._ends - heads - 1

        # Suppose that a head's baskets are filled with items in proportion to their counts.
        lines_up_to = np.cumsum(items.counts)
        segment_lines = np.bincount(items.segments, items.counts)[items.segments[heads]]
        share_after = (lines_up_to[self._ends - 1] - lines_up_to[heads]) / segment_lines
        self._pairs: Floats = (items.summed_basket_sizes[heads] - singles.counts) * share_after
        needed = np.maximum(self._pairs / (self._min_counts * CHANCE_FILL), FEWEST_SHARED_CELLS)
        self._shared: Ints = 1 << np.ceil(np.log2(needed)).astype(np.int64)

        # DuckDB rounds an array up to a power of two, and keeps a few cells for itself.
        self._pass_cost = engine.statement_cost + PASS_COST_PER_LINE * int(items.counts.sum())
        worthwhile = min(self._pass_cost * 2 / COST_PER_CELL, engine.memory / BYTES_PER_CELL)
        bits = np.clip(int(worthwhile).bit_length(), STRIPE_BITS[0], STRIPE_BITS[-1])
        self._stripe_cells = (1 << int(bits)) - 4
        self._stripe_pairs: float = HASHED_PAIRS_PER_STRIPE
        if engine.is_distributed:
            self._stripe_cells, self._stripe_pairs = 1 << DISTRIBUTED_STRIPE_BITS, np.inf

        cell_cost = COST_PER_CELL + self._pass_cost / self._stripe_cells
        self._array_costs = self._pairs * ARRAY_COST_PER_PAIR + self._partners * cell_cost
        self._hash_costs = self._pairs * HASH_COST_PER_PAIR
        self._screen_costs = np.where(
            self._shared + UNSHARED_PARTNERS < self._partners,
            self._pairs * SCREEN_COST_PER_PAIR + (self._shared + UNSHARED_PARTNERS) * cell_cost,
            np.inf,
        )

    @property
    def cost(self) -> float:
        return float(np.min([self._array_costs, self._hash_costs, self._screen_costs], 0).sum())

    def count(self) -> Iterator[Level]:
        """The frequent pairs, a stripe at a time and in no order."""
        remaining = self._partners > 0
        exact_costs = np.minimum(self._array_costs, self._hash_costs)
        screened = self._if_worth_a_pass(exact_costs - self._screen_costs, remaining)
        for heads in self._stripes(screened, self._shared + UNSHARED_PARTNERS, self._stripe_cells):
            owners, partners, counts = self._count_stripe(heads, self._shared[heads])
            remaining[heads] = False
            remaining[owners[partners < self._ends[owners] - UNSHARED_PARTNERS]] = True
            settled = ~remaining[owners]
            yield self._level(owners[settled], partners[settled], counts[settled])

        hashed = self._if_worth_a_pass(self._array_costs - self._hash_costs, remaining)
        for heads in self._stripes(hashed, self._pairs, self._stripe_pairs):
            yield self._level(*self._count_stripe(heads, in_array=False))
        for heads in self._stripes(remaining & ~hashed, self._partners, self._stripe_cells):
            yield self._level(*self._count_stripe(heads))

    def _if_worth_a_pass(self, savings: Floats, among: Flags) -> Flags:
        chosen = among & (savings > 0)
        return chosen if savings[chosen].sum() > self._pass_cost else np.zeros_like(chosen)

    def _stripes(self, chosen: Flags, weights: Ints | Floats, budget: float) -> list[Ints]:
        heads = np.flatnonzero(chosen)
        return [heads[run] for run in runs_within(weights[heads], budget)]

    def _count_stripe(
        self, heads: Ints, shared: Ints | None = None, in_array: bool = True
    ) -> tuple[Ints, Ints, Ints]:
        """For each cell that reaches the threshold: its head, its partner's code, and its count."""
        codes, ends = self._singles.last_items[heads], self._ends[heads]
        cells = self._partners[heads] if shared is None else shared + UNSHARED_PARTNERS
        starts = np.cumsum(cells) - cells
        bases = starts - (ends - cells)
        columns = {"head": codes, "base": bases.astype(np.int32) if in_array else bases}
        if shared is not None:
            columns["first_shared"] = (ends - cells).astype(np.int32)
            columns["shared_mask"] = (shared - 1).astype(np.int32)
        found = self._engine.fetch(
            "apriori/pairs/count",
            heads=arrow_table(**columns),
            first=int(codes[0]),
            last=int(codes[-1]),
            screening=shared is not None,
            array_size=int(cells.sum()) if in_array else 0,
            min_count=int(self._min_counts[heads].min()),
            heads_per_task=self._heads_per_task,
        )
        filled, counts = to_numpy(found["cell"]), to_numpy(found["count"])
        owners = np.searchsorted(starts, filled, "right") - 1
        frequent = counts >= self._min_counts[heads[owners]]
        return heads[owners][frequent], (filled - bases[owners])[frequent], counts[frequent]

    def _level(self, heads: Ints, partners: Ints, counts: Ints) -> Level:
        places = np.searchsorted(self._singles.last_items, partners)
        # A search for generators has left out the items that are in every basket.
        known = self._singles.last_items.take(places, mode="clip") == partners
        return self._singles.above(
            np.stack([places, heads])[:, known], partners[known], counts[known]
        )
