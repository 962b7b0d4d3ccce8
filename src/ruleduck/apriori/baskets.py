"""Codes the lines: each basket becomes a sorted list of small integers in a scratch table.

The little shop has six baskets, and an item is frequent if it is in two of them.

>>> from ruleduck.apriori import little_shop
>>> for basket in little_shop.SALES:
...     print(*basket)
bread butter jam
bread butter jam tea
jam tea
bread butter
bread tea
bread butter eggs

Eggs are too rare to get a code. The other items are numbered from the rarest to the commonest.

>>> with little_shop.opened() as (engine, baskets):  # This calls `code_baskets`.
...     for code, count in enumerate(baskets.items.counts):
...         print(code, little_shop.named(code), count)
0 {jam} 3
1 {tea} 3
2 {butter} 4
3 {bread} 5

So the first basket is kept as [0, 2, 3], and the last as [2, 3]. Every itemset then starts with its
rarest item, which leaves the fewest baskets to look through for the rest.
"""

from collections.abc import Mapping
from contextlib import nullcontext
from dataclasses import dataclass, replace
from itertools import chain, compress

import numpy as np
import pyarrow as pa

from ruleduck.apriori import thresholds
from ruleduck.apriori.slices import line_slices
from ruleduck.arrays import Flags, Ints, arrow_table, owners_of, to_numpy
from ruleduck.db.session import blaming
from ruleduck.engines import BYTES_PER_LINE, Engine
from ruleduck.errors import counted, listed, quoted
from ruleduck.journal import Journal
from ruleduck.lines.pipeline import Lines
from ruleduck.settings.mining import Settings

# The commonest items of a segment also have a bit in one of each basket's masks.
MASK_BITS = 63
MOST_MASKS = 4
# Keys that are dense integers can be counted in an array, which is twice as fast.
FEWEST_LINES_PER_CELL = 8
MOST_CELLS = 8_000_000
# No constraint leaves these uncounted, as recommendations are filled up with them.
POPULAR_ITEMS = 20
# On a cluster, the pairs of a basket with more items are counted by several tasks.
HEADS_PER_TASK = 500


@dataclass(frozen=True)
class Segments:
    """The parts of the data that are mined by themselves. Without `--by` there is one."""

    names: pa.ChunkedArray
    n_baskets: Ints
    min_counts: Ints
    """`thresholds.NEVER` for a segment that is too small to mine."""

    def __len__(self) -> int:
        return len(self.n_baskets)

    @property
    def is_too_small(self) -> Flags:
        is_too_small: Flags = self.min_counts == thresholds.NEVER
        return is_too_small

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

    distinct_names: pa.ChunkedArray
    """They are in order, and `name_ranks` are places among them."""
    name_ranks: Ints
    segments: Ints
    places: Ints
    """0 for a segment's commonest item, 1 for the next, and so on."""
    counts: Ints
    summed_basket_sizes: Ints
    n_passed_over: Ints
    """For each segment, the items that may be frequent but are in no wanted itemset."""
    has_huge_basket: bool
    """Whether a basket has more than `HEADS_PER_TASK` items. Only a cluster finds out."""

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
    wanted: Mapping[str, list[list[str]]]
    ancestors: pa.Table | None
    """`item` and `ancestor`, for each two that must not share an itemset."""
    has_guessed_customer: bool

    @property
    def needed_groups(self) -> list[list[str]]:
        return _needed_groups(self.wanted)

    @property
    def is_frequent_item(self) -> Flags:
        return self.items.counts >= self.segments.min_counts.take(self.items.segments)

    @property
    def heads_per_task(self) -> int | None:
        """The items of one basket whose pairs a task counts, or None if it counts them all."""
        return HEADS_PER_TASK if self.items.has_huge_basket else None

    def at(self, min_counts: Ints) -> "Baskets":
        """Return these baskets with a higher threshold for each segment."""
        return replace(self, segments=replace(self.segments, min_counts=min_counts))

    def min_counts(self, items: Ints) -> Ints:
        """Return the threshold for itemsets that hold these items."""
        return self.segments.min_counts[self.items.segments[items]]

    def mask_places(self, items: Ints) -> tuple[Ints, Ints]:
        """Return each item's mask and its bit there. A rare item's mask is `n_masks` or more."""
        return np.divmod(self.items.places[items], MASK_BITS)


def code_baskets(engine: Engine, lines: Lines, settings: Settings, journal: Journal) -> Baskets:
    """Keep the scratch tables `items` and `baskets`, and count each item."""
    (overview,) = engine.fetch("apriori/baskets/lines", lines=lines).to_pylist()
    n_lines = overview["n_lines"]
    cells = min(n_lines // FEWEST_LINES_PER_CELL, engine.memory // BYTES_PER_LINE)
    found = engine.fetch("apriori/baskets/segments", lines=lines, array_size=min(cells, MOST_CELLS))
    n_baskets = to_numpy(found["n_baskets"])
    census = Census(
        n_lines=n_lines // lines.copies,
        n_lines_without_key=int(to_numpy(found["n_lines_without_key"]).sum()) // lines.copies,
        n_baskets=int(n_baskets.sum()),
        n_empty_baskets=int(to_numpy(found["n_empty_baskets"]).sum()),
    )
    _report(census, journal)
    engine.take_sql()  # These statements counted no items, so level 1 does not show them.

    segments = _segments(found["segment_name"], n_baskets, settings, journal)
    if groups := _needed_groups(lines.wanted):
        needed = arrow_table(
            needed_name=pa.array(chain(*groups), pa.string()),
            needed_group=owners_of(np.array([len(group) for group in groups])),
        )
        inputs = {"lines": lines, "needed": needed, "n_groups": len(groups)}
        engine.keep("companions", "apriori/baskets/companions", **inputs)
    engine.keep(
        "items",
        "apriori/baskets/items",
        lines=lines,
        segments=segments.to_arrow(),
        most_masks=MOST_MASKS,
        mask_bits=MASK_BITS,
        has_companions=bool(groups),
        n_popular=POPULAR_ITEMS,
    )
    coded = engine.fetch("apriori/baskets/item_names")
    n_masks = _masks_needed(coded, segments)
    for part in line_slices(engine, lines, n_lines, overview["key_type"]):
        engine.keep(
            "baskets",
            "apriori/baskets/baskets",
            lines=lines,
            n_masks=n_masks,
            on_disk=n_lines * BYTES_PER_LINE > engine.memory,
            collects_lists=True,
            with_row_ids=True,
            **part,
        )

    items = _count_items(engine, coded, len(segments))
    if settings.has_evidence:
        _keep_evidence(engine, lines, journal)
    if not (items.counts >= segments.min_counts.take(items.segments)).any():
        _explain_empty_result(engine, lines, segments, journal)
    return Baskets(
        settings=settings,
        key=lines.key,
        n_masks=n_masks,
        census=census,
        segments=segments,
        items=items,
        wanted=lines.wanted,
        ancestors=None if settings.level else lines.ancestors,
        has_guessed_customer=bool(lines.guesses.get("customer")),
    )


def _segments(
    names: pa.ChunkedArray, n_baskets: Ints, settings: Settings, journal: Journal
) -> Segments:
    lowest = thresholds.lowest_support(settings, n_baskets)
    min_counts = lowest.min_counts(n_baskets)
    if not (settings.by and lowest.is_share):
        return Segments(names, n_baskets, min_counts)
    is_small = min_counts < thresholds.FEWEST_BASKETS
    if is_small.any():
        small = ("NULL" if name is None else name for name in compress(names.to_pylist(), is_small))
        journal.notice(
            f"Did not mine {counted(int(is_small.sum()), 'segment')} where the support means "
            f"fewer than {thresholds.FEWEST_BASKETS} baskets: {listed(small, 5)}. "
            "With --min-count, all are mined."
        )
    return Segments(names, n_baskets, np.where(is_small, thresholds.NEVER, min_counts))


def _needed_groups(wanted: Mapping[str, list[list[str]]]) -> list[list[str]]:
    """List groups of items, such that a wanted itemset holds an item of each."""
    groups = [
        list(chain.from_iterable(wanted[side]))
        for side in ("antecedent", "consequent")
        if side in wanted
    ]
    return groups + wanted.get("containing", [])


def _keep_evidence(engine: Engine, lines: Lines, journal: Journal) -> None:
    inputs = {"lines": lines, "settings": lines.settings}
    engine.keep("evidence_baskets", "apriori/evidence/baskets", **inputs)
    amounts = lines.settings.revenue or lines.settings.price
    with blaming(f"cannot add up column {quoted(amounts)}") if amounts else nullcontext():
        engine.keep("evidence_lines", "apriori/evidence/lines", **inputs)
    if lines.settings.customer:
        (shared,) = engine.fetch("apriori/evidence/shared").to_pylist()
        if shared["n_baskets"]:
            journal.notice(
                f"Found {counted(shared['n_baskets'], 'basket')} with several customers, "
                "and took the first."
            )


def _report(census: Census, journal: Journal) -> None:
    if census.n_lines_without_key:
        journal.notice(f"Skipped {counted(census.n_lines_without_key, 'row')} with no basket key.")
    if census.n_empty_baskets:
        journal.notice(f"Counted {counted(census.n_empty_baskets, 'basket')} with no item.")


def _masks_needed(coded: pa.Table, segments: Segments) -> int:
    """Allow for the items that are within a factor of three of pairing up by chance alone."""
    chance = np.sqrt(segments.min_counts * segments.n_baskets.astype(float))
    likely = 3 * to_numpy(coded["n_lines"]) >= chance[to_numpy(coded["segment_id"])]
    last_place = int(to_numpy(coded["place"])[likely].max(initial=0))
    return min(last_place // MASK_BITS + 1, MOST_MASKS)


def _count_items(engine: Engine, coded: pa.Table, n_segments: int) -> Items:
    segments = to_numpy(coded["segment_id"])
    n_possible = np.zeros(n_segments, np.int64)
    n_possible[segments] = to_numpy(coded["n_possible"])
    counts = engine.fetch("apriori/baskets/item_counts", array_size=max(len(coded), 1))
    return Items(
        distinct_names=engine.fetch("apriori/baskets/names")["name"],
        name_ranks=to_numpy(coded["name_rank"]),
        segments=segments,
        places=to_numpy(coded["place"]),
        counts=to_numpy(counts["count"]),
        summed_basket_sizes=to_numpy(counts["summed_sizes"]),
        n_passed_over=n_possible - np.bincount(segments, minlength=n_segments),
        has_huge_basket=engine.is_distributed
        and bool((to_numpy(counts["longest"]) > HEADS_PER_TASK).any()),
    )


def _explain_empty_result(
    engine: Engine, lines: Lines, segments: Segments, journal: Journal
) -> None:
    if segments.is_too_small.all() and len(segments):
        return
    found = engine.fetch("apriori/baskets/best_item", lines=lines, segments=segments.to_arrow())
    if not len(found):
        journal.notice("There is nothing to mine: no row has both a basket key and an item.")
        return
    (best,) = found.to_pylist()
    journal.notice(
        f"No item is frequent. The best support is {best['count']}/{best['n_baskets']}, "
        f"for {quoted(best['name'])}; --min-count {best['count']} would keep it."
    )
