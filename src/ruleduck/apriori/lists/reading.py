"""Reads the lines once, as integers, and lays them out as blocks of baskets."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pyarrow as pa

from ruleduck.apriori.lists import MONEY_UNITS
from ruleduck.apriori.lists.block import Block
from ruleduck.apriori.lists.in_arrays import ANONYMOUS, ArrayLists
from ruleduck.apriori.lists.item_hashes import hash_items
from ruleduck.apriori.lists.keys import number_customers, number_keys
from ruleduck.apriori.lists.shelf import Columns, shelve
from ruleduck.apriori.lists.sorting import Sorter
from ruleduck.apriori.numbered_items import NumberedItems
from ruleduck.apriori.workers import in_parallel
from ruleduck.arrays import Ints, is_run_start, run_starts, to_numpy
from ruleduck.engines.duckdb import DuckDBEngine
from ruleduck.errors import InputError, quoted
from ruleduck.lines.pipeline import Lines
from ruleduck.settings.mining import Settings

# Small blocks stay in the processor's cache and reuse their memory, but each costs a little in
# every pass. So the lines are cut into about so many, within these bounds.
N_BLOCKS = 200
FEWEST_LINES_PER_BLOCK = 60_000
MOST_LINES_PER_BLOCK = 500_000
# The arrays go to disk if they would take more than this share of the memory limit.
SHARE_OF_MEMORY = 0.25
BYTES_PER_VALUE = 12
LARGEST_AMOUNT = 10**14


class LinesInArrays:
    def __init__(
        self, engine: DuckDBEngine, lines: Lines, items: NumberedItems, settings: Settings
    ) -> None:
        self._engine = engine
        self._items = items
        self._settings = settings
        self._has_days = lines.day_number is not None
        self._has_lines_without_size = not items.adds_to_size.all()
        self._has_groups = lines.copies > 1
        self._item_bits = len(items).bit_length()
        self._keys = number_keys(engine, lines, items.n_segments, self._item_bits)
        self._customers = number_customers(engine, lines) if settings.customer else None

        n_lines = int(items.n_lines.sum())
        even_share = max(n_lines // N_BLOCKS, FEWEST_LINES_PER_BLOCK)
        self._lines_per_block = min(even_share, MOST_LINES_PER_BLOCK)
        n_values = n_lines * (1 + settings.has_revenue + bool(settings.customer))
        is_large = n_values * BYTES_PER_VALUE > engine.memory * SHARE_OF_MEMORY
        self._folder: Path | None = engine.folder if is_large else None

        self.n_baskets: Ints = np.zeros(items.n_segments, np.int64)
        self.n_empty_baskets = 0
        self._n_shared_baskets = 0
        self._blocks: list[Block] = []
        sorter = Sorter(self._lines_per_block, self._item_bits, self._folder, settings.threads)
        for columns in sorter.slices(self._batches(lines), self._laid_out):
            self._add(columns)
        if not self._blocks:
            self._add(self._laid_out({name: np.zeros(0, np.int64) for name in self._names()}))

    def coded(self, codes: Ints, places: Ints, n_masks: int) -> ArrayLists:
        def recode(block: Block) -> Block:
            columns = block.recoded(codes)
            columns["n_after"] = Block(dict(columns)).n_after()  # Every stripe of pairs needs it.
            return Block(shelve(columns, self._folder), block.first_basket)

        blocks = list(in_parallel(recode, self._blocks, self._settings.threads))
        return self._lists(blocks, len(places))

    def whole(self) -> ArrayLists:
        return self._lists(self._blocks, len(self._items))

    def pooled(self, codes: Ints) -> ArrayLists:
        def recode(block: Block) -> Block:
            columns = block.only("code", "size", "whole_size").recoded(codes)
            return Block(shelve(columns, self._folder), block.first_basket)

        blocks = list(in_parallel(recode, self._blocks, self._settings.threads))
        return self._lists(blocks, int(codes.max()) + 1)

    def n_shared_baskets(self) -> int:
        return self._n_shared_baskets

    def _lists(self, blocks: list[Block], n_codes: int) -> ArrayLists:
        return ArrayLists(
            engine=self._engine,
            blocks=blocks,
            lines_per_block=self._lines_per_block,
            n_codes=n_codes,
            keys=self._keys,
            threads=self._settings.threads,
            folder=self._folder,
            customers=self._customers,
        )

    def _names(self) -> list[str]:
        """List the columns that are read for each line."""
        is_read = {
            "key": True,
            "amount": self._settings.has_revenue,
            "customer": self._customers is not None,
            "day": self._has_days,
        }
        return [name for name in is_read if is_read[name]]

    def _batches(self, lines: Lines) -> Iterator[Columns]:
        """A line's `key` has the number of its basket in the high bits, and its item's below."""
        hashes = hash_items(self._engine, lines)

        def with_key(batch: pa.RecordBatch) -> Columns:
            columns = {name: to_numpy(batch[name]) for name in self._names()}
            numbers = hashes.numbers_of(to_numpy(batch["item_hash"]))
            baskets = columns["key"]
            if self._items.n_segments > 1:
                baskets = baskets + self._items.segments.take(numbers) * np.int64(self._keys.span)
            columns["key"] = baskets << self._item_bits | numbers
            return columns

        batches = self._engine.stream(
            "apriori/lists/in_arrays/lines",
            2 * self._lines_per_block,
            lines=lines,
            keys=self._keys,
            customers=self._customers,
            anonymous=ANONYMOUS,
            of_numbers=hashes.are_of_numbers,
            settings=self._settings,
            money_units=MONEY_UNITS,
        )
        return in_parallel(with_key, batches, self._settings.threads)

    def _laid_out(self, sorted_lines: Columns) -> Columns:
        """Turn some whole baskets' lines into a block's columns. Repeated lines become one."""
        lines = sorted_lines["key"]
        columns: Columns = {}
        if "customer" in sorted_lines:
            columns |= _customers(sorted_lines["customer"], run_starts(lines >> self._item_bits))
        if "day" in sorted_lines:
            firsts = run_starts(lines >> self._item_bits)
            columns["day"] = np.minimum.reduceat(sorted_lines["day"], firsts)
        is_first = is_run_start(lines)
        has_repeats = not is_first.all()
        if "amount" in sorted_lines:
            amounts = sorted_lines["amount"]
            columns["amount"] = (
                self._added_up(amounts, np.flatnonzero(is_first)) if has_repeats else amounts
            )
        if has_repeats:
            lines = lines[is_first]

        keys = lines >> self._item_bits
        starts = run_starts(keys)
        columns["key"] = keys.take(starts)
        columns["size"] = np.diff(starts, append=len(lines)).astype(np.int32)
        columns["code"] = (lines & ((1 << self._item_bits) - 1)).astype(np.int32)
        if "amount" in columns:
            amounts = columns["amount"]
            if self._has_groups:  # Their lines repeat those of their items.
                is_no_group = self._items.adds_to_size | ~self._items.is_item
                amounts = amounts * is_no_group.take(columns["code"])
            columns["basket_amount"] = self._added_up(amounts, starts)
        columns["whole_size"] = columns["size"]
        if self._has_lines_without_size:
            is_counted = self._items.adds_to_size.take(columns["code"])
            columns["whole_size"] = np.add.reduceat(is_counted, starts, dtype=np.int32)
        columns["segment_id"] = self._items.segments.take(columns["code"].take(starts))
        return columns

    def _added_up(self, amounts: Ints, firsts: Ints) -> Ints:
        # Integers would wrap round without a word.
        roughly = np.add.reduceat(amounts, firsts, dtype=float)
        if np.abs(roughly).max() >= LARGEST_AMOUNT * MONEY_UNITS:
            column = quoted(self._settings.revenue or self._settings.price)
            raise InputError(
                f"cannot add up column {column}: one basket comes to more than {LARGEST_AMOUNT:,}"
            )
        totals: Ints = np.add.reduceat(amounts, firsts)
        return totals

    def _add(self, columns: Columns) -> None:
        first_basket = int(self.n_baskets.sum())
        self.n_baskets += np.bincount(columns["segment_id"], minlength=len(self.n_baskets))
        self.n_empty_baskets += int((columns["whole_size"] == 0).sum())
        if "is_shared" in columns:
            self._n_shared_baskets += int(columns.pop("is_shared").sum())
        self._blocks.append(Block(shelve(columns, self._folder), first_basket))


def _customers(of_lines: Ints, starts: Ints) -> Columns:
    """Give each basket the first of its lines' customers, and say whether it has another."""
    last = np.maximum.reduceat(of_lines, starts)
    # Without a sign, ANONYMOUS is the greatest number, and so loses to any customer.
    first = np.minimum.reduceat(of_lines.view(np.uint64), starts).view(np.int64)
    return {"customer": first, "is_shared": first != last}
