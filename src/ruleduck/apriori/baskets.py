"""Codes the lines: each basket becomes a sorted list of small integers.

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

from collections.abc import Callable, Mapping
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, replace
from itertools import chain, compress

import numpy as np
import pyarrow as pa

from ruleduck.apriori import thresholds
from ruleduck.apriori.lists import LEFT_OUT, MOST_MASKS, BasketLists, NumberedLines, mask_places
from ruleduck.apriori.lists.on_cluster import LinesOnCluster
from ruleduck.apriori.lists.reading import LinesInArrays
from ruleduck.apriori.numbered_items import NumberedItems, names_of, number_items, ranks_of_all
from ruleduck.arrays import Flags, Ints, arrow_table, owners_of, paired, to_numpy
from ruleduck.db.session import blaming
from ruleduck.engines import Engine
from ruleduck.engines.duckdb import DuckDBEngine
from ruleduck.errors import counted, listed, quoted
from ruleduck.journal import Journal
from ruleduck.lines.pipeline import Lines
from ruleduck.settings.mining import Settings

# More items than this are counted by hashing.
MOST_ITEMS_IN_AN_ARRAY = 1_000_000
# No constraint leaves these uncounted, as recommendations are filled up with them.
POPULAR_ITEMS = 20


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
    """How many later codes its segment has, which is 0 for the commonest item."""
    counts: Ints
    n_pairs: Ints
    """How often an item is in a basket with a commoner one."""
    n_passed_over: Ints
    """For each segment, the items that may be frequent but are in no wanted itemset."""

    def __len__(self) -> int:
        return len(self.counts)

    def coder(self) -> Callable[[Ints, Ints], Ints]:
        """Return a function from items' segments and the ranks of their names to their codes."""
        keys = paired(self.segments, self.name_ranks)
        by_key = np.argsort(keys)
        if not self.segments.any():  # Every name then has one code, so its rank is its place.
            return lambda _, ranks: by_key.take(ranks)
        keys = keys.take(by_key)
        return lambda segments, ranks: by_key.take(np.searchsorted(keys, paired(segments, ranks)))


@dataclass(frozen=True)
class Census:
    """What the source held."""

    n_lines: int
    n_lines_without_key: int
    n_baskets: int
    n_empty_baskets: int


@dataclass(frozen=True)
class Baskets:
    """The coded baskets. Once they exist, the source is no longer needed."""

    settings: Settings
    lists: BasketLists
    whole_lists: BasketLists | None
    """The baskets with their rare items too, by number and not by code, if they were asked for."""
    pooled_lists: BasketLists | None
    """If segments are to be compared, the baskets with the rank of each item's name for a code."""
    n_numbers: int
    n_masks: int
    census: Census
    segments: Segments
    items: Items
    wanted: Mapping[str, list[list[str]]]
    ancestors: pa.Table | None
    """`item` and `ancestor`, for each two that must not share an itemset."""
    has_guessed_customer: bool
    is_context: Flags
    """For the rank of each name, whether it is a value of `--context` and no product."""

    @property
    def needed_groups(self) -> list[list[str]]:
        return _needed_groups(self.wanted)

    @property
    def is_frequent_item(self) -> Flags:
        return self.items.counts >= self.segments.min_counts.take(self.items.segments)

    @property
    def n_frequent_items(self) -> Ints:
        """For each segment, the items that a rule could have had, whatever was asked for."""
        of_frequent_items = self.items.segments[self.is_frequent_item]
        n_coded = np.bincount(of_frequent_items, minlength=len(self.segments))
        return n_coded + self.items.n_passed_over

    def at(self, min_counts: Ints) -> "Baskets":
        """Return these baskets with a higher threshold for each segment."""
        return replace(self, segments=replace(self.segments, min_counts=min_counts))

    def min_counts(self, items: Ints) -> Ints:
        """Return the threshold for itemsets that hold these items."""
        return self.segments.min_counts[self.items.segments[items]]


def code_baskets(
    engine: Engine, lines: Lines, settings: Settings, journal: Journal, keeps_whole: bool = False
) -> Baskets:
    """Read the lines twice: once to number the items, and once to make the lists."""
    numbered = number_items(engine, lines)
    with _blaming_amounts(settings):
        read = _read(engine, lines, numbered, settings)
    n_lines = int(numbered.n_lines.sum()) + numbered.n_lines_without_key
    census = Census(
        n_lines=(n_lines - lines.context.n_lines) // lines.copies,
        n_lines_without_key=numbered.n_lines_without_key // lines.copies,
        n_baskets=int(read.n_baskets.sum()),
        n_empty_baskets=read.n_empty_baskets,
    )
    _report(census, journal)
    segments = _segments(numbered.segment_names, read.n_baskets, settings, journal)

    may_be_frequent = numbered.n_lines >= segments.min_counts.take(numbered.segments)
    is_possible = numbered.is_item & may_be_frequent
    is_coded = is_possible & _may_be_wanted(engine, lines, numbered, segments, is_possible)
    numbers = np.flatnonzero(is_coded).astype(np.int32)
    of_items = numbered.segments.take(numbers)
    places = _places_from_the_end(of_items)
    codes = np.full(len(numbered), LEFT_OUT, np.int32)
    codes[numbers] = np.arange(len(numbers))
    n_masks = _masks_needed(numbered.n_lines.take(numbers), of_items, places, segments)
    with _blaming_amounts(settings):
        lists = read.coded(codes, places, n_masks)
    if settings.customer and (n_shared := read.n_shared_baskets()):
        journal.notice(
            f"Found {counted(n_shared, 'basket')} with several customers, and took the first."
        )

    found = count_items(engine, lists, len(numbers), with_pairs=True)
    in_order = np.argsort(to_numpy(found["code"]))
    names, name_ranks = names_of(engine, numbers)
    passed_over = numbered.segments[is_possible & ~is_coded]
    items = Items(
        distinct_names=names,
        name_ranks=name_ranks,
        segments=of_items,
        places=places,
        counts=to_numpy(found["count"]).take(in_order),
        n_pairs=to_numpy(found["n_pairs"]).take(in_order),
        n_passed_over=np.bincount(passed_over, minlength=len(segments)),
    )
    if not (items.counts >= segments.min_counts.take(items.segments)).any():
        _explain_empty_result(engine, lines, segments, journal)
    pooled_lists = None
    if len(segments) > 1 and len(items) and settings.adjust_for_size:
        pooled_lists = read.pooled(ranks_of_all(engine, numbers, name_ranks, len(numbered)))
    return Baskets(
        settings=settings,
        lists=lists,
        whole_lists=read.whole() if keeps_whole else None,
        pooled_lists=pooled_lists,
        n_numbers=len(numbered),
        n_masks=n_masks,
        census=census,
        segments=segments,
        items=items,
        wanted=lines.wanted,
        ancestors=None if settings.level else lines.ancestors,
        has_guessed_customer=bool(lines.guesses.get("customer")),
        is_context=_are_among(names, lines.context.items),
    )


def count_items(engine: Engine, lists: BasketLists, n_codes: int, with_pairs: bool) -> pa.Table:
    """Count the baskets of each `code`, and if asked, the pairs of which it is the head."""
    return engine.fetch(
        "apriori/baskets/item_counts",
        lines=lists.lines(with_pairs),
        array_size=n_codes if n_codes <= MOST_ITEMS_IN_AN_ARRAY else 0,
        with_pairs=with_pairs,
    )


def _are_among(names: pa.ChunkedArray, chosen: frozenset[str]) -> Flags:
    if not chosen:
        return np.zeros(len(names), bool)
    return np.array([name in chosen for name in names.to_pylist()], bool)


def _read(engine: Engine, lines: Lines, items: NumberedItems, settings: Settings) -> NumberedLines:
    if isinstance(engine, DuckDBEngine):
        return LinesInArrays(engine, lines, items, settings)
    return LinesOnCluster(engine, lines, settings)


def _blaming_amounts(settings: Settings) -> AbstractContextManager[None]:
    amounts = settings.revenue or settings.price
    return blaming(f"cannot add up column {quoted(amounts)}") if amounts else nullcontext()


def _places_from_the_end(segments: Ints) -> Ints:
    """Number the items of each segment backwards. They are in order of segment.

    >>> _places_from_the_end(np.array([0, 0, 0, 2, 2])).tolist()
    [2, 1, 0, 1, 0]
    """
    places: Ints = np.searchsorted(segments, segments, "right") - 1 - np.arange(len(segments))
    return places


def _may_be_wanted(
    engine: Engine, lines: Lines, items: NumberedItems, segments: Segments, is_possible: Flags
) -> Flags:
    """Say which items are often enough with those that were asked for, or are very popular."""
    groups = _needed_groups(lines.wanted)
    if not groups:
        return is_possible
    needed = arrow_table(
        needed_name=pa.array(chain(*groups), pa.string()),
        needed_group=owners_of(np.array([len(group) for group in groups])),
    )
    found = engine.fetch(
        "apriori/baskets/companions", lines=lines, needed=needed, n_groups=len(groups)
    )
    n_together = np.zeros(len(items), np.int64)
    n_together[to_numpy(found["number"])] = to_numpy(found["n_lines"])
    is_wanted: Flags = n_together >= segments.min_counts.take(items.segments)

    # Of equally common items, the first by name is the more popular.
    possible = np.flatnonzero(is_possible)
    order = possible[np.lexsort((-possible, items.n_lines[possible], items.segments[possible]))]
    is_wanted[order[_places_from_the_end(items.segments[order]) < POPULAR_ITEMS]] = True
    return is_wanted


def _segments(
    names: pa.ChunkedArray, n_baskets: Ints, settings: Settings, journal: Journal
) -> Segments:
    min_counts = thresholds.lowest_counts(settings, n_baskets)
    if not settings.by or settings.min_support is None:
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


def _report(census: Census, journal: Journal) -> None:
    if census.n_lines_without_key:
        journal.notice(f"Skipped {counted(census.n_lines_without_key, 'row')} with no basket key.")
    if census.n_empty_baskets:
        journal.notice(f"Counted {counted(census.n_empty_baskets, 'basket')} with no item.")


def _masks_needed(n_lines: Ints, of_items: Ints, places: Ints, segments: Segments) -> int:
    """Allow for the items that are within a factor of three of pairing up by chance alone."""
    chance = np.sqrt(segments.min_counts * segments.n_baskets.astype(float))
    is_likely = 3 * n_lines >= chance.take(of_items)
    masks, _ = mask_places(places[is_likely])
    return min(int(masks.max(initial=0)) + 1, MOST_MASKS)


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
