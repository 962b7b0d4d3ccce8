"""Counts level 2 straight from sparse baskets, without ever listing candidate pairs.

A pair belongs to its *head*, the rarer item, and the other is its *partner*. So in a coded basket
each item is the head of those after it, and {jam, butter, bread} adds one to each of jam with
butter, jam with bread, and butter with bread. In the little shop, tea with butter gets only one:

>>> from ruleduck.apriori import little_shop
>>> _, levels = little_shop.searched()
>>> with little_shop.opened() as (engine, baskets):
...     parts = list(PairCounter(engine, baskets, singles=levels[1]).count())
>>> little_shop.show([*levels[:2], Level.from_parts(parts)])
{jam, tea} 2
{jam, butter} 2
{jam, bread} 2
{tea, bread} 2
{butter, bread} 4

Each head's pairs are counted in whichever way costs least:

- in an array with a cell for each partner;
- by hashing, if most cells would stay empty;
- first by screening, where rare partners share cells. A shared cell that stays below the threshold
  rules out all of its partners. Few heads fill one, and only those are counted again.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from ruleduck.apriori.baskets import Baskets
from ruleduck.apriori.level import Level
from ruleduck.arrays import Flags, Floats, Ints, arrow_table, runs_within, starts_of, to_numpy
from ruleduck.engines import Engine

# A stripe is the pairs of some heads, and takes one pass over the baskets.
STRIPE_BITS = range(19, 23)
HASHED_PAIRS_PER_STRIPE = 1 << 25
BYTES_PER_CELL = 100
# A cluster shares out the cells of a stripe, so they need only be numbered in 32 bits.
DISTRIBUTED_STRIPE_BITS = 30

# In screening, the commonest partners keep their own cells, and there are enough shared cells
# that chance fills one to only a fraction of the threshold.
UNSHARED_PARTNERS = 192
FEWEST_SHARED_CELLS = 32
CHANCE_FILL = 1 / 4

# Nanoseconds, as measured.
ARRAY_COST_PER_PAIR = 17
SCREEN_COST_PER_PAIR = 21  # This allows for the heads that are counted again.
HASH_COST_PER_PAIR = 130
COST_PER_CELL = 55
PASS_COST_PER_LINE = 2


@dataclass(frozen=True)
class _Cells:
    """The cells of a stripe that reached the threshold."""

    heads: Ints
    """They are indexes into level 1."""
    partners: Ints
    """They are item codes. For a shared cell, the code says only that it is a shared one."""
    counts: Ints

    def __getitem__(self, is_chosen: Flags) -> "_Cells":
        return _Cells(self.heads[is_chosen], self.partners[is_chosen], self.counts[is_chosen])


class PairCounter:
    """Its arrays have a value for each head."""

    def __init__(self, engine: Engine, baskets: Baskets, singles: Level) -> None:
        self._engine = engine
        self._singles = singles
        self._lists = baskets.lists
        items, heads = baskets.items, singles.last_items
        self._min_counts = baskets.min_counts(heads)
        # A head's partners are the codes after its own, up to the end of its segment.
        self._ends = np.searchsorted(items.segments, items.segments[heads], "right")
        self._n_partners = self._ends - heads - 1

        self._n_pairs: Floats = items.n_pairs[heads].astype(float)
        needed = np.maximum(self._n_pairs / (self._min_counts * CHANCE_FILL), FEWEST_SHARED_CELLS)
        self._n_shared: Ints = 1 << np.ceil(np.log2(needed)).astype(np.int64)
        self._n_screening_cells = self._n_shared + UNSHARED_PARTNERS

        # DuckDB rounds an array up to a power of two, and keeps a few cells for itself.
        self._pass_cost = engine.statement_cost + PASS_COST_PER_LINE * int(items.counts.sum())
        worthwhile = min(self._pass_cost * 2 / COST_PER_CELL, engine.memory / BYTES_PER_CELL)
        bits = np.clip(int(worthwhile).bit_length(), STRIPE_BITS[0], STRIPE_BITS[-1])
        self._stripe_cells = (1 << int(bits)) - 4
        self._stripe_pairs: float = HASHED_PAIRS_PER_STRIPE
        if engine.is_distributed:
            self._stripe_cells = 1 << DISTRIBUTED_STRIPE_BITS
            self._stripe_pairs = np.inf

        cell_cost = COST_PER_CELL + self._pass_cost / self._stripe_cells
        self._array_costs = self._n_pairs * ARRAY_COST_PER_PAIR + self._n_partners * cell_cost
        self._hash_costs = self._n_pairs * HASH_COST_PER_PAIR
        self._screen_costs = np.where(
            self._n_screening_cells < self._n_partners,
            self._n_pairs * SCREEN_COST_PER_PAIR + self._n_screening_cells * cell_cost,
            np.inf,
        )

    @property
    def cost(self) -> float:
        """The estimated nanoseconds, if each head is counted in its cheapest way."""
        costs = np.min([self._array_costs, self._hash_costs, self._screen_costs], axis=0)
        return float(costs.sum())

    def count(self) -> Iterator[Level]:
        """Yield the frequent pairs, a stripe at a time and in no order."""
        remaining = self._n_partners > 0
        exact_costs = np.minimum(self._array_costs, self._hash_costs)
        screened = self._if_worth_a_pass(exact_costs - self._screen_costs, remaining)
        for heads in self._stripes(screened, self._n_screening_cells, self._stripe_cells):
            cells = self._count_stripe(heads, self._n_shared[heads])
            # A head that filled a shared cell remains to be counted exactly.
            is_shared = cells.partners < self._ends[cells.heads] - UNSHARED_PARTNERS
            remaining[heads] = False
            remaining[cells.heads[is_shared]] = True
            yield self._level(cells[~remaining[cells.heads]])

        hashed = self._if_worth_a_pass(self._array_costs - self._hash_costs, remaining)
        for heads in self._stripes(hashed, self._n_pairs, self._stripe_pairs):
            yield self._level(self._count_stripe(heads, in_array=False))
        for heads in self._stripes(remaining & ~hashed, self._n_partners, self._stripe_cells):
            yield self._level(self._count_stripe(heads))

    def _if_worth_a_pass(self, savings: Floats, among: Flags) -> Flags:
        chosen = among & (savings > 0)
        return chosen if savings[chosen].sum() > self._pass_cost else np.zeros_like(chosen)

    def _stripes(self, chosen: Flags, weights: Ints | Floats, budget: float) -> list[Ints]:
        heads = np.flatnonzero(chosen)
        return [heads[run] for run in runs_within(weights[heads], budget)]

    def _count_stripe(
        self, heads: Ints, shared: Ints | None = None, in_array: bool = True
    ) -> _Cells:
        """Count the pairs of some heads. With a number of `shared` cells for each, screen them."""
        codes, ends = self._singles.last_items[heads], self._ends[heads]
        cells = self._n_partners[heads] if shared is None else shared + UNSHARED_PARTNERS
        starts = starts_of(cells)
        # A partner's cell is its code plus its head's base.
        bases = starts - (ends - cells)
        columns = {"head": codes, "base": bases.astype(np.int32) if in_array else bases}
        if shared is not None:
            columns["first_shared"] = (ends - cells).astype(np.int32)
            columns["shared_mask"] = (shared - 1).astype(np.int32)
        found = self._engine.fetch(
            "apriori/pairs/count",
            tails=self._lists.tails(arrow_table(**columns)),
            screening=shared is not None,
            array_size=int(cells.sum()) if in_array else 0,
            min_count=int(self._min_counts[heads].min()),
        )
        filled = to_numpy(found["cell"])
        owners = np.searchsorted(starts, filled, "right") - 1
        reached = _Cells(heads[owners], filled - bases[owners], to_numpy(found["count"]))
        # The statement knew only the lowest threshold among the heads' segments.
        return reached[reached.counts >= self._min_counts[reached.heads]]

    def _level(self, cells: _Cells) -> Level:
        places = np.searchsorted(self._singles.last_items, cells.partners)
        # A search for generators has left out the items that are in every basket.
        is_known = self._singles.last_items.take(places, mode="clip") == cells.partners
        known = cells[is_known]
        subsets = np.stack([places[is_known], known.heads])
        return self._singles.above(subsets, known.partners, known.counts)
