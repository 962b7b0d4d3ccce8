"""Codes the lines: each basket becomes a sorted list of small integers in a scratch table."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from ruleduck.apriori import thresholds
from ruleduck.apriori.slices import line_slices
from ruleduck.arrays import Ints, arrow_table, to_numpy
from ruleduck.engines import BYTES_PER_LINE, Engine
from ruleduck.errors import counted, quoted
from ruleduck.journal import Journal
from ruleduck.settings import Settings
from ruleduck.sources.lines import Lines

# The commonest items of a segment also have a bit in one of each basket's masks.
MASK_BITS = 63
MOST_MASKS = 4
# Keys that are dense integers can be counted in an array, which is twice as fast.
FEWEST_LINES_PER_CELL = 8
MOST_CELLS = 8_000_000


@dataclass(frozen=True)
class Segments:
    """The parts of the data that are mined by themselves. Without `--by` there is one."""

    names: pa.ChunkedArray
    n_baskets: Ints
    min_counts: Ints

    def to_arrow(self) -> pa.Table:
        return arrow_table(
            segment_id=np.arange(len(self.names), dtype=np.int32),
            segment_name=self.names,
            n_baskets=self.n_baskets,
            min_count=self.min_counts,
        )


@dataclass(frozen=True)
class Items:
    """The items that may be frequent, by code. An item has another code in each segment."""

    names: pa.ChunkedArray
    name_ranks: Ints
    segments: Ints
    places: Ints
    """0 for a segment's commonest item, 1 for the next, and so on."""
    counts: Ints
    summed_basket_sizes: Ints

    def __len__(self) -> int:
        return len(self.counts)


@dataclass(frozen=True)
class Census:
    """What the source held."""

    n_lines: int
    n_lines_without_key: int
    n_baskets: int
    n_empty_baskets: int


@dataclass(frozen=True)
class Baskets:
    """Describes the scratch table `baskets`. Once it exists, the source is no longer needed."""

    settings: Settings
    key: tuple[str, ...]
    n_masks: int
    census: Census
    segments: Segments
    items: Items

    def min_counts(self, items: Ints) -> Ints:
        """The threshold for itemsets that hold these items."""
        return self.segments.min_counts[self.items.segments[items]]

    def mask_places(self, items: Ints) -> tuple[Ints, Ints]:
        """Each item's mask, and its bit there. For a rare item, the mask is `n_masks` or more."""
        return np.divmod(self.items.places[items], MASK_BITS)


def code_baskets(engine: Engine, lines: Lines, settings: Settings, journal: Journal) -> Baskets:
    n_lines, key_type = engine.fetch("baskets/lines", lines=lines).to_pylist()[0].values()
    cells = min(n_lines // FEWEST_LINES_PER_CELL, engine.memory // BYTES_PER_LINE)
    found = engine.fetch("baskets/segments", lines=lines, array_size=min(cells, MOST_CELLS))
    n_baskets = to_numpy(found["n_baskets"])
    census = Census(
        n_lines=n_lines,
        n_lines_without_key=int(to_numpy(found["n_lines_without_key"]).sum()),
        n_baskets=int(n_baskets.sum()),
        n_empty_baskets=int(to_numpy(found["n_empty_baskets"]).sum()),
    )
    _report(census, journal)
    engine.take_sql()

    settings, min_counts = thresholds.complete(settings, n_baskets, journal)
    segments = Segments(found["segment_name"], n_baskets, min_counts)
    engine.keep(
        "items",
        "baskets/items",
        lines=lines,
        segments=segments.to_arrow(),
        most_masks=MOST_MASKS,
        mask_bits=MASK_BITS,
    )
    coded = engine.fetch("baskets/item_names")
    n_masks = _masks_needed(coded, segments)
    for part in line_slices(engine, lines, n_lines, key_type):
        engine.keep(
            "baskets",
            "baskets/baskets",
            lines=lines,
            n_masks=n_masks,
            on_disk=n_lines * BYTES_PER_LINE > engine.memory,
            **part,
        )

    baskets = Baskets(settings, lines.key, n_masks, census, segments, _count_items(engine, coded))
    if not (baskets.items.counts >= baskets.min_counts(np.arange(len(baskets.items)))).any():
        _explain_empty_result(engine, lines, segments, journal)
    return baskets


def _report(census: Census, journal: Journal) -> None:
    if census.n_lines_without_key:
        journal.notice(f"Skipped {counted(census.n_lines_without_key, 'row')} with no basket key.")
    if census.n_empty_baskets:
        journal.notice(f"Counted {counted(census.n_empty_baskets, 'basket')} with no item.")


def _masks_needed(coded: pa.Table, segments: Segments) -> int:
    """Enough for the items that are within a factor of three of pairing up by chance alone."""
    chance = np.sqrt(segments.min_counts * segments.n_baskets.astype(float))
    likely = 3 * to_numpy(coded["n_lines"]) >= chance[to_numpy(coded["segment_id"])]
    return min(int(to_numpy(coded["place"])[likely].max(initial=0)) // MASK_BITS + 1, MOST_MASKS)


def _count_items(engine: Engine, coded: pa.Table) -> Items:
    counts = engine.fetch("baskets/item_counts", array_size=max(len(coded), 1))
    return Items(
        names=coded["name"],
        name_ranks=to_numpy(coded["name_rank"]),
        segments=to_numpy(coded["segment_id"]),
        places=to_numpy(coded["place"]),
        counts=to_numpy(counts["count"]),
        summed_basket_sizes=to_numpy(counts["summed_sizes"]),
    )


def _explain_empty_result(
    engine: Engine, lines: Lines, segments: Segments, journal: Journal
) -> None:
    found = engine.fetch("baskets/best_item", lines=lines, segments=segments.to_arrow())
    if not len(found):
        journal.notice("There is nothing to mine: no row has both a basket key and an item.")
        return
    name, count, n_baskets = found.to_pylist()[0].values()
    journal.notice(
        f"No item is frequent. The best support is {count}/{n_baskets} "
        f"({count / n_baskets:.3g}), for {quoted(name)}; lower --min-support or --min-count."
    )
