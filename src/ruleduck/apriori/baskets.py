"""Codes the lines: each basket becomes a sorted list of small integers in a scratch table."""

import itertools
import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa

from ruleduck.apriori import thresholds
from ruleduck.arrays import Ints, arrow_table, to_numpy
from ruleduck.engines import Engine
from ruleduck.errors import counted, quoted
from ruleduck.journal import Journal
from ruleduck.settings import Settings
from ruleduck.sources.lines import Lines

# The commonest items of a segment also have a bit in each basket's mask, short of the sign bit.
COMMON_ITEMS = 63
# Lists cannot be spilled while they are collected, so lines are grouped a slice at a time.
LINES_PER_SLICE = 4_000_000
BYTES_PER_LINE = 200
# Each slice rescans a source that is not stored in key order, so few are used if memory allows.
MOST_SLICES = 16
SAMPLED_KEYS_PER_SLICE = 50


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
    common_bits: Ints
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
    census: Census
    segments: Segments
    items: Items

    def min_counts(self, items: Ints) -> Ints:
        """The threshold for itemsets that hold these items."""
        return self.segments.min_counts[self.items.segments[items]]


def code_baskets(engine: Engine, lines: Lines, settings: Settings, journal: Journal) -> Baskets:
    found = engine.fetch("baskets/segments", lines=lines)
    census = Census(**{name: int(to_numpy(found[name]).sum()) for name in Census.__annotations__})
    _report(census, journal)
    engine.take_sql()

    n_baskets = to_numpy(found["n_baskets"])
    settings = thresholds.complete(settings, n_baskets, journal)
    segments = Segments(
        found["segment_name"], n_baskets, thresholds.min_counts(settings, n_baskets)
    )
    engine.keep(
        "items", "baskets/items", lines=lines, segments=segments.to_arrow(), n_common=COMMON_ITEMS
    )
    for column, bounds in _slices(engine, lines, census):
        engine.keep("baskets", "baskets/baskets", lines=lines, column=column, values=bounds)

    baskets = Baskets(settings, lines.key, census, segments, _count_items(engine))
    if not (baskets.items.counts >= baskets.min_counts(np.arange(len(baskets.items)))).any():
        _explain_empty_result(engine, lines, segments, journal)
    return baskets


def _report(census: Census, journal: Journal) -> None:
    if census.n_lines_without_key:
        journal.notice(f"Skipped {counted(census.n_lines_without_key, 'row')} with no basket key.")
    if census.n_empty_baskets:
        journal.notice(f"Counted {counted(census.n_empty_baskets, 'basket')} with no item.")


def _slices(engine: Engine, lines: Lines, census: Census) -> Iterator[tuple[str, dict[str, Any]]]:
    """Ranges of one key column. A source that is stored in key order skips what is outside."""
    n_slices = max(
        min(math.ceil(census.n_lines / LINES_PER_SLICE), MOST_SLICES),
        math.ceil(census.n_lines * BYTES_PER_LINE / engine.memory),
    )
    if n_slices <= 1:
        yield "", {}
        return
    column, cuts = _cuts(engine, lines, n_slices, census.n_baskets)
    for low, high in itertools.pairwise([None, *cuts, None]):
        bounds = {"low": low, "high": high}
        yield column, {name: bound for name, bound in bounds.items() if bound is not None}


def _cuts(engine: Engine, lines: Lines, n_slices: int, n_baskets: int) -> tuple[str, list[Any]]:
    """The key column with the most values, and values that cut it into equal parts."""
    one_in = max(1, n_baskets // (n_slices * SAMPLED_KEYS_PER_SLICE))
    while True:
        samples = {
            column: engine.fetch("baskets/key_sample", lines=lines, column=column, one_in=one_in)
            for column in lines.basket_key
        }
        column = max(samples, key=lambda name: len(samples[name]))
        values = samples[column]["value"]
        if len(values) >= n_slices * SAMPLED_KEYS_PER_SLICE // 4 or one_in == 1:
            break
        one_in = max(1, one_in // 30)  # Each column of a long key has far fewer values than it.
    places = {len(values) * part // n_slices for part in range(1, n_slices)} - {0}
    return column, [values[place].as_py() for place in sorted(places)]


def _count_items(engine: Engine) -> Items:
    names = engine.fetch("baskets/item_names")
    counts = engine.fetch("baskets/item_counts", array_size=max(len(names), 1))
    return Items(
        names=names["name"],
        name_ranks=to_numpy(names["name_rank"]),
        segments=to_numpy(names["segment_id"]),
        common_bits=to_numpy(names["common_bit"]),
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
