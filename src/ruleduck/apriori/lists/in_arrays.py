"""The lists in NumPy arrays, which DuckDB reads as Arrow."""

import threading
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
import pyarrow as pa

from ruleduck.apriori.covers import BASE, N_SCALES, cover_schema
from ruleduck.apriori.lists import LEFT_OUT, Projection, packing
from ruleduck.apriori.lists.block import Block
from ruleduck.apriori.lists.class_counting import ItemsetCounter
from ruleduck.apriori.lists.keys import KeyNumbers
from ruleduck.apriori.lists.projecting import Projector
from ruleduck.apriori.lists.sorting import Sorter
from ruleduck.apriori.workers import in_parallel
from ruleduck.arrays import Ints, arrow_table, flagged, paired, run_starts, to_arrow, to_numpy
from ruleduck.engines import Engine, Stream

Result = TypeVar("Result")

# The customer of a basket that has none.
ANONYMOUS = -1
# Projected rows are merged in slices that have so many masks for each line of a block.
MASKS_PER_LINE = 4


@dataclass(frozen=True)
class ArrayLists:
    engine: Engine
    blocks: Sequence[Block]
    """There is at least one, though it may be empty."""
    lines_per_block: int
    n_codes: int
    keys: KeyNumbers
    threads: int | None
    folder: Path | None
    """Where large arrays wait, if not in memory."""
    customers: KeyNumbers | None = None

    @property
    def most_items(self) -> int:
        return max(int(block["size"].max(initial=0)) for block in self.blocks)

    def lines(self, with_pairs: bool) -> Stream:
        names = ["code", "n_after"] if with_pairs else ["code"]
        return self.stream(lambda block: arrow_table(**{name: block[name] for name in names}))

    def tails(
        self, heads: pa.Table, of_baskets: Sequence[str] = (), of_lines: Sequence[str] = ()
    ) -> Stream:
        """Columns `of_baskets`, such as a weight, come along too. So does the head's own value of
        each column `of_lines`, with a list of its partners' as `partners_` and that name."""
        choice = _Choice(heads, "head")

        def rows(shelved: Block) -> pa.Table:
            block = shelved.holding("code")
            lines, carried = choice.among(block["code"])
            for name in of_baskets:
                carried[name] = block[name].repeat(block["size"]).take(lines)
            lists = {f"partners_{name}": block.tails(lines, name) for name in of_lines}
            carried |= {name: block[name].take(lines) for name in of_lines}
            return arrow_table(**carried, **lists, partners=block.tails(lines))

        return self.stream(rows)

    def keep_item_covers(self, wanted: pa.Table, width: int) -> None:
        choice = _Choice(wanted, "item")

        def rows(block: Block) -> pa.Table:
            lines, carried = choice.among(block["code"])
            return packing.from_positions(carried["itemset"], block.owners().take(lines), width)

        covers = Stream(cover_schema(width), lambda: _end_to_end(self._each_block(rows)))
        self.engine.keep(BASE, "apriori/lists/in_arrays/item_covers", item_covers=covers)

    def keep_pair_covers(self, pairs: Projection, width: int) -> None:
        projector = Projector(pairs, self.n_codes, width)
        rows_per_slice = max(MASKS_PER_LINE * self.lines_per_block // projector.n_masks, 1)
        sorter = Sorter(rows_per_slice, folder=self.folder, threads=self.threads)
        slices = sorter.slices(self._each_block(projector.rows), projector.covers)
        covers = Stream(cover_schema(width), lambda: _end_to_end(slices))
        self.engine.keep(BASE, "apriori/lists/in_arrays/pair_covers", pair_covers=covers)

    def longest(self, most: int, among: Ints | None = None) -> list[dict[str, Any]]:
        codes = np.arange(self.n_codes, dtype=np.int32)
        if among is not None:
            codes[~flagged(among, self.n_codes)] = LEFT_OUT

        def rows(block: Block) -> pa.Table:
            sizes = block.only("code", "size").recoded(codes)["size"]
            return arrow_table(key_number=block["key"], size=sizes)

        inputs = {"sizes": self.stream(rows), "keys": self.keys, "most": most}
        return list(self.engine.fetch("apriori/lists/in_arrays/longest", **inputs).to_pylist())

    def count_by_size(self) -> pa.Table:
        def rows(block: Block) -> pa.Table:
            in_order = np.sort(paired(block["segment_id"], block["whole_size"]))
            starts = run_starts(in_order)
            segments, sizes = np.divmod(in_order.take(starts), 1 << 32)
            n_baskets = np.diff(starts, append=len(in_order))
            return arrow_table(segment_id=segments, whole_size=sizes, n_baskets=n_baskets)

        return pa.concat_tables(self._each_block(rows))

    def count_items_by_class(self, codes: Ints, class_of_size: Ints) -> Ints:
        n_classes = int(class_of_size[-1]) + 1
        # The other items share one more row, which costs less than leaving them out.
        row_starts = np.full(self.n_codes, len(codes) * n_classes)
        row_starts[codes] = np.arange(len(codes)) * n_classes

        def cells(block: Block) -> Ints:
            of_lines: Ints = row_starts.take(block["code"])
            of_lines += class_of_size.take(block["whole_size"]).repeat(block["size"])
            return of_lines

        counts = np.zeros((len(codes) + 1, n_classes), np.int64)
        for of_lines in self._each_block(cells):
            np.add.at(counts.reshape(-1), of_lines, 1)
        return counts[:-1]

    def count_itemsets_by_class(self, itemsets: Sequence[Ints], class_of_size: Ints) -> Ints:
        n_classes = int(class_of_size[-1]) + 1
        counter = ItemsetCounter(itemsets, self.n_codes, n_classes)
        counts = np.zeros((sum(map(len, itemsets)), n_classes), np.int64)
        adding = threading.Lock()

        def add(block: Block) -> None:
            for cells, n_baskets in counter.count(block, class_of_size.take(block["whole_size"])):
                with adding:
                    np.add.at(counts.reshape(-1), cells, n_baskets)

        list(self._each_block(add))
        return counts

    def keep_evidence(self, codes: Ints) -> None:
        choice = _Choice(arrow_table(code=codes), "code")

        def of_lines(block: Block) -> pa.Table:
            lines, _ = choice.among(block["code"])
            owners = block.owners().take(lines)
            baskets = owners + block.first_basket
            columns = {"code": block["code"].take(lines), "basket": baskets}
            # Evidence is traced in slices by owner. An anonymous basket is its own.
            columns["owner"] = baskets
            columns["is_known"] = np.zeros(len(lines), bool)
            if "customer" in block.columns:
                customers = block["customer"].take(owners)
                columns["is_known"] = customers != ANONYMOUS
                columns["owner"] = np.where(columns["is_known"], customers, baskets)
            if "amount" in block.columns:
                columns["revenue"] = block["amount"].take(lines)
                columns["basket_revenue"] = block["basket_amount"].take(owners)
            return arrow_table(**columns)

        self.engine.keep(
            "evidence_lines", "apriori/lists/in_arrays/copy", copied=self.stream(of_lines)
        )

    def drop_evidence(self) -> None:
        self.engine.drop("evidence_lines")

    def stream(self, rows: Callable[[Block], pa.Table]) -> Stream:
        """Make each block's rows just before SQL reads them, so that few are held at once."""
        no_baskets = Block({name: array[:0] for name, array in self.blocks[0].columns.items()})
        return Stream(rows(no_baskets).schema, lambda: self._each_block(rows))

    def _each_block(self, work: Callable[[Block], Result]) -> Iterator[Result]:
        return in_parallel(work, self.blocks, self.threads)


def _end_to_end(parts: Iterator[pa.Table]) -> Iterator[pa.Table]:
    """Renumber the blocks of covers that were packed apart, so that no two parts share one."""
    first_block = 0
    for covers in parts:
        blocks = to_numpy(covers["block"]) + first_block
        yield covers.set_column(1, "block", to_arrow(blocks))
        first_block = (int(blocks.max(initial=first_block)) // N_SCALES + 1) * N_SCALES


class _Choice:
    """Picks out the lines of some items, which are the rows of a table in order of code."""

    def __init__(self, table: pa.Table, code_column: str) -> None:
        codes = to_numpy(table[code_column])
        self._first, self._last = (int(codes[0]), int(codes[-1])) if len(codes) else (0, -1)
        n_in_range = self._last - self._first + 1
        self._has_gaps = len(codes) < n_in_range
        self._is_chosen = flagged(codes - self._first, n_in_range)
        self._columns = {}
        for name in table.drop_columns(code_column).column_names:
            values = to_numpy(table[name])
            self._columns[name] = np.zeros(n_in_range, values.dtype)
            self._columns[name][codes - self._first] = values

    def among(self, codes: Ints) -> tuple[Ints, dict[str, Ints]]:
        """Return the chosen lines, and for each of them the table's other columns."""
        # Comparing is several times faster than looking up, so the range is narrowed first.
        lines = np.flatnonzero((codes >= self._first) & (codes <= self._last))
        rows = np.subtract(codes.take(lines), self._first, dtype=np.intp)
        if self._has_gaps:
            chosen = np.flatnonzero(self._is_chosen.take(rows))
            lines, rows = lines.take(chosen), rows.take(chosen)
        return lines, {name: values.take(rows) for name, values in self._columns.items()}
