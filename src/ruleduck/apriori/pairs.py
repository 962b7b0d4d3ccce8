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
- first by screening, where partners whose codes end in the same bits share a cell. A shared cell
  that stays below the threshold rules out all of its partners. The few that reach it set bits in
  the head's *signature*, and only the partners that match that are then hashed.

Say that a head's cell 70 fills. Then its signature has bit 6, as 70 is 6 more than 64, and the
partners 6, 70, 134 and so on are counted exactly.
"""

from collections.abc import Iterator
from typing import NamedTuple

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

# A signature has a bit for each ending of a code, and a head has at least as many shared cells.
SIGNATURE_BITS = 64
EVERY_PARTNER = -1
# There are enough shared cells that chance fills one to only this part of the threshold.
CHANCE_FILL = 1 / 2

# Nanoseconds, as measured.
ARRAY_COST_PER_PAIR = 17
SCREEN_COST_PER_PAIR = 21  # This allows for the heads that are counted again.
MATCH_COST_PER_PAIR = 6
HASH_COST_PER_PAIR = 130
COST_PER_CELL = 55
PASS_COST_PER_LINE = 2


class _Cells(NamedTuple):
    """The cells of a stripe that reached the threshold."""

    heads: Ints
    """They are indexes into level 1."""
    partners: Ints
    """They are item codes, or for shared cells, the last bits of those."""
    counts: Ints


class PairCounter:
    """Its arrays have a value for each head."""

    def __init__(self, engine: Engine, baskets: Baskets, singles: Level) -> None:
        self._engine = engine
        self._singles = singles
        self._lists = baskets.lists
        items, heads = baskets.items, singles.last_items
        self._min_counts = baskets.min_counts(heads)
        # A head's partners are the codes after its own, up to the end of its segment.
        self._first_partners = heads + 1
        self._n_partners = items.places[heads]

        self._n_pairs: Floats = items.n_pairs[heads].astype(float)
        needed = np.maximum(self._n_pairs / (self._min_counts * CHANCE_FILL), SIGNATURE_BITS)
        self._n_shared: Ints = 1 << np.ceil(np.log2(needed)).astype(np.int64)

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
            self._n_shared < self._n_partners,
            self._n_pairs * SCREEN_COST_PER_PAIR + self._n_shared * cell_cost,
            np.inf,
        )

    @property
    def cost(self) -> float:
        """The estimated nanoseconds, if each head is counted in its cheapest way."""
        costs = np.min([self._array_costs, self._hash_costs, self._screen_costs], axis=0)
        return float(costs.sum())

    def count(self) -> Iterator[Level]:
        """Yield the frequent pairs, a stripe at a time and in no order."""
        signatures = np.where(self._n_partners > 0, EVERY_PARTNER, 0)
        exact_costs = np.minimum(self._array_costs, self._hash_costs)
        screened = self._if_worth_a_pass(exact_costs - self._screen_costs, signatures != 0)
        for heads in self._stripes(screened, self._n_shared, self._stripe_cells):
            filled = self._screen(heads)
            signatures[heads] = 0
            np.bitwise_or.at(signatures, filled.heads, 1 << (filled.partners % SIGNATURE_BITS))

        remaining = signatures != 0
        matching_shares = np.bitwise_count(signatures.view(np.uint64)) / SIGNATURE_BITS
        n_matching = self._n_pairs * matching_shares
        hash_costs = self._n_pairs * MATCH_COST_PER_PAIR + n_matching * HASH_COST_PER_PAIR
        hashed = self._if_worth_a_pass(self._array_costs - hash_costs, remaining)
        for heads in self._stripes(hashed, n_matching, self._stripe_pairs):
            yield self._level(self._count_by_hashing(heads, signatures[heads]))
        for heads in self._stripes(remaining & ~hashed, self._n_partners, self._stripe_cells):
            yield self._level(self._count_in_array(heads))

    def _if_worth_a_pass(self, savings: Floats, among: Flags) -> Flags:
        chosen = among & (savings > 0)
        return chosen if savings[chosen].sum() > self._pass_cost else np.zeros_like(chosen)

    def _stripes(self, chosen: Flags, weights: Ints | Floats, budget: float) -> list[Ints]:
        heads = np.flatnonzero(chosen)
        return [heads[run] for run in runs_within(weights[heads], budget)]

    def _screen(self, heads: Ints) -> _Cells:
        n_cells = self._n_shared[heads]
        masks = (n_cells - 1).astype(np.int32)
        return self._count_stripe(heads, n_cells, first=0, shared_mask=masks)

    def _count_by_hashing(self, heads: Ints, signatures: Ints) -> _Cells:
        n_cells, first = self._n_partners[heads], self._first_partners[heads]
        return self._count_stripe(heads, n_cells, first, signature=signatures)

    def _count_in_array(self, heads: Ints) -> _Cells:
        n_cells, first = self._n_partners[heads], self._first_partners[heads]
        return self._count_stripe(heads, n_cells, first)

    def _count_stripe(
        self, heads: Ints, n_cells: Ints, first: Ints | int, **carried: Ints
    ) -> _Cells:
        """Count in so many cells for each head, which start with that of the partner `first`.

        The statement screens if a `shared_mask` is carried along, and hashes if a `signature` is.
        """
        in_array = "signature" not in carried
        starts = starts_of(n_cells)
        # A partner's cell is its code plus its head's base.
        bases = (starts - first).astype(np.int32 if in_array else np.int64)
        stripe = arrow_table(head=self._singles.last_items[heads], base=bases, **carried)
        found = self._engine.fetch(
            "apriori/pairs/count",
            tails=self._lists.tails(stripe),
            screening="shared_mask" in carried,
            signature_bits=0 if in_array else SIGNATURE_BITS,
            array_size=int(n_cells.sum()) if in_array else 0,
            min_count=int(self._min_counts[heads].min()),
        )
        cells, counts = to_numpy(found["cell"]), to_numpy(found["count"])
        owners = np.searchsorted(starts, cells, "right") - 1
        # The statement knew only the lowest threshold among the heads' segments.
        has_reached = counts >= self._min_counts[heads[owners]]
        cells, counts, owners = cells[has_reached], counts[has_reached], owners[has_reached]
        return _Cells(heads[owners], cells - bases[owners], counts)

    def _level(self, cells: _Cells) -> Level:
        places = np.searchsorted(self._singles.last_items, cells.partners)
        # A search for generators has left out the items that are in every basket.
        is_known = self._singles.last_items.take(places, mode="clip") == cells.partners
        subsets = np.stack([places[is_known], cells.heads[is_known]])
        return self._singles.above(subsets, cells.partners[is_known], cells.counts[is_known])
