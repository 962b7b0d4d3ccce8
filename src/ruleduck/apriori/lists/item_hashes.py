"""Finds the number of each line's item from a hash of it, in half the time that a join takes.

It is exact. Every item is known by now, so it can be seen whether two of them have the same hash.
If so, the lines are joined to the items after all, and it is their numbers that are hashed.

Here the first two hashes end in the same bits, so they are searched for and not looked up:

>>> hashes = ItemHashes(np.array([0x905, 0x105, 0x777]))
>>> hashes.numbers_of(np.array([0x777, 0x105, 0x905, 0x777])).tolist()
[2, 1, 0, 2]
"""

import numpy as np

from ruleduck.arrays import Ints, is_run_start, to_numpy
from ruleduck.engines import Engine
from ruleduck.lines.pipeline import Lines

# With so many slots, few items share one. But the table is worth only so much memory.
SLOTS_PER_ITEM = 16
MOST_SLOT_BITS = 24
SHARED_SLOT = -1


class ItemHashes:
    def __init__(self, by_number: Ints, are_of_numbers: bool = False) -> None:
        self.are_of_numbers = are_of_numbers
        self._numbers_by_hash = np.argsort(by_number)
        self._sorted = by_number.take(self._numbers_by_hash)

        n_slots = 1 << min((len(by_number) * SLOTS_PER_ITEM).bit_length(), MOST_SLOT_BITS)
        slots = by_number & (n_slots - 1)
        numbers = np.arange(len(by_number), dtype=np.int32)
        self._table = np.full(n_slots, SHARED_SLOT, np.int32)
        self._table[slots] = numbers
        was_overwritten = self._table.take(slots) != numbers
        self._table[slots[was_overwritten]] = SHARED_SLOT

    @property
    def are_distinct(self) -> bool:
        return bool(is_run_start(self._sorted).all())

    def numbers_of(self, hashes: Ints) -> Ints:
        numbers = self._table.take(hashes & (len(self._table) - 1))
        shared = np.flatnonzero(numbers == SHARED_SLOT)
        places = np.searchsorted(self._sorted, hashes.take(shared))
        numbers[shared] = self._numbers_by_hash.take(places)
        return numbers


def hash_items(engine: Engine, lines: Lines) -> ItemHashes:
    """Return hashes that tell all of the numbered items apart."""

    def fetch(of_numbers: bool) -> ItemHashes:
        step = "apriori/lists/in_arrays/item_hashes"
        found = engine.fetch(step, lines=lines, of_numbers=of_numbers)
        by_number = np.empty(len(found), np.int64)
        by_number[to_numpy(found["number"])] = to_numpy(found["item_hash"])
        return ItemHashes(by_number, of_numbers)

    hashes = fetch(of_numbers=False)
    # DuckDB's hash of an integer is reversible, so no two numbers have the same.
    return hashes if hashes.are_distinct else fetch(of_numbers=True)
