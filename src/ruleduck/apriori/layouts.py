"""The two ways to make covers from baskets, and the choice between them.

Plain covers give every basket a position. That suits few baskets, or few candidates.

Projected covers start at pairs, and give positions only to the baskets of the pair's head, its
rarer item. They are often hundreds of times shorter, but take longer to build. A search that began
with plain covers changes to them at the first level whose candidates make that pay.
"""

import math
import sys
from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from ruleduck.apriori.baskets import Baskets
from ruleduck.apriori.covers import WIDEST_ROW, WORD_BITS, Covers, row_width, words_for
from ruleduck.apriori.level import Level
from ruleduck.arrays import Flags, Ints, arrow_table
from ruleduck.engines import BYTES_PER_LINE, Engine

LINES_PER_SLICE = 8_000_000
# How much smaller lines become when those with the same partners are merged.
MERGING = 3
# Merging leaves most projected covers short, at each of several scales.
WIDEST_PROJECTED_ROW = 8
# On a cluster, the baskets of a commoner head get their positions from several tasks.
BASKETS_PER_TASK = 1_000_000

# When a layout is chosen, only one level's candidates are known.
ALL_CANDIDATES_PER_KNOWN = 3

# Nanoseconds, as measured.
COST_PER_WORD = 3
COST_PER_CANDIDATE = 150
PLAIN_COST_PER_LINE = 40
MERGING_COST_PER_LINE = 25
PROJECTED_COST_PER_LINE = 55
PROJECTED_COST_PER_PAIR = 5


def covers_for(
    engine: Engine,
    baskets: Baskets,
    levels: Sequence[Level],
    held: Covers | None,
    wanted: Flags,
    children: Ints,
) -> Covers:
    """Covers for the last level, in place of those `held` for the one before.

    The `wanted` itemsets are a parent of a candidate, and the left parent of so many `children`.
    """
    is_projected = held is not None and held.is_projected
    projects = not is_projected and _projecting_pays(engine, baskets, levels, held, children)
    if held and not projects:
        return held.advance(levels[-1], children > 0)
    if held:
        held.drop()

    base_size, on_the_way = 2 if projects else 1, [children > 0]
    for below, level in reversed(list(pairwise(levels[base_size:]))):
        wanted = np.bincount(level.subsets[-2:, wanted].ravel(), minlength=len(below)) > 0
        on_the_way.insert(0, np.bincount(level.prefixes[on_the_way[0]], minlength=len(below)) > 0)
    if projects:
        covers = _projected_covers(engine, baskets, levels[1], levels[2], wanted)
    else:
        covers = _plain_covers(engine, baskets, levels[1], wanted)
    for level, chosen in zip(levels[base_size + 1 :], on_the_way[1:], strict=True):
        covers = covers.advance(level, chosen)
    return covers


def _projecting_pays(
    engine: Engine, baskets: Baskets, levels: Sequence[Level], held: Covers | None, children: Ints
) -> bool:
    size = levels[-1].size
    if size == 1:
        return False
    is_last = size + 1 == baskets.settings.searched_size
    by_head = children if is_last else children * ALL_CANDIDATES_PER_KNOWN
    for below, level in reversed(list(pairwise(levels[1:]))):
        by_head = np.bincount(level.prefixes, by_head, len(below)).astype(np.int64)
    restart = size * engine.statement_cost if held else 0
    plain = plain_cost(baskets, levels[1], by_head, held is not None)
    return projected_cost(baskets, levels[1], by_head) + restart < plain


def plain_cost(
    baskets: Baskets, singles: Level, candidates: Ints, are_built: bool = False
) -> float:
    """To count so many candidates for each item that heads them."""
    building = 0 if are_built else singles.counts.sum() * PLAIN_COST_PER_LINE
    return float(building + candidates @ (_plain_words(baskets, singles) * float(COST_PER_WORD)))


def projected_cost(baskets: Baskets, singles: Level, candidates: Ints) -> float:
    merged = _merged_counts(baskets, singles)
    partners = baskets.items.summed_basket_sizes.take(singles.last_items) / singles.counts / 2
    packing = PROJECTED_COST_PER_LINE + partners * PROJECTED_COST_PER_PAIR
    building = singles.counts * MERGING_COST_PER_LINE + merged * packing
    counting = candidates @ (words_for(merged) * float(COST_PER_WORD))
    return float(building[candidates > 0].sum() + counting)


def _merged_counts(baskets: Baskets, singles: Level) -> Ints:
    """About how many of a head's baskets differ in their partners: 2 to the partners' entropy."""
    share = singles.counts / (baskets.segments.n_baskets.take(singles.prefixes) + 1)
    bits = np.cumsum(-share * np.log2(share) - (1 - share) * np.log2(1 - share))
    partner_bits = bits.take(np.arange(len(singles)) + singles.later_siblings) - bits
    merged: Ints = np.exp2(partner_bits.clip(max=62)).astype(np.int64).clip(max=singles.counts)
    return merged


def _plain_covers(engine: Engine, baskets: Baskets, singles: Level, wanted: Flags) -> Covers:
    width = row_width(_plain_words(baskets, singles)[wanted])
    covers = Covers(engine, width, np.arange(len(singles), dtype=np.int32))
    itemsets = np.flatnonzero(wanted).astype(np.int32)
    for rows in _slices(engine, baskets, singles.counts[wanted].sum()):
        covers.pack(
            "apriori/covers/items",
            wanted=arrow_table(itemset=itemsets, item=singles.last_items[wanted]),
            segmented=baskets.settings.by is not None,
            rows=rows,
        )
    return covers


def _projected_covers(
    engine: Engine, baskets: Baskets, singles: Level, pairs: Level, wanted: Flags
) -> Covers:
    width = min(row_width(words_for(singles.counts)[pairs.prefixes[wanted]]), WIDEST_PROJECTED_ROW)
    covers = Covers(engine, width, np.arange(len(pairs), dtype=np.int32), is_projected=True)
    is_rare = wanted & (baskets.mask_places(pairs.last_items)[0] >= baskets.n_masks)
    head_has_rare = np.isin(pairs.prefixes, pairs.prefixes[is_rare])
    for group in (wanted & head_has_rare, wanted & ~head_has_rare):
        if group.any():
            heads = singles.last_items[pairs.prefixes[group]]
            _project(covers, baskets, np.flatnonzero(group), heads, pairs.last_items[group])
    return covers


def _project(covers: Covers, baskets: Baskets, itemsets: Ints, heads: Ints, partners: Ints) -> None:
    """Add the covers of some pairs, which must be all the wanted pairs of their heads."""
    masks, places = baskets.mask_places(partners)
    is_rare = masks >= baskets.n_masks
    shape = {"n_masks": min(int(masks.max()) + 1, baskets.n_masks), "has_rare": bool(is_rare.any())}
    distinct, starts = np.unique(heads, return_index=True)

    def bits_by_head(chosen: Flags, places: Ints) -> Ints:
        return np.bitwise_or.reduceat(chosen.astype(np.int64) << places, starts)

    by_head = arrow_table(
        head=distinct,
        n_tasks=baskets.items.counts[distinct] // BASKETS_PER_TASK + 1,
        signature=bits_by_head(is_rare, partners & 63),
        last_rare=np.maximum.reduceat(partners * is_rare, starts),
        **{f"partners_{at}": bits_by_head(masks == at, places) for at in range(baskets.n_masks)},
    )
    pairs = arrow_table(
        itemset=itemsets.astype(np.int32),
        head=heads,
        partner=partners,
        mask=masks,
        partner_bit=1 << places,
    )
    n_lines = baskets.items.counts[distinct].sum() / (1 if is_rare.any() else MERGING)
    for rows in _slices(covers.engine, baskets, n_lines):
        inputs = {"heads": by_head, "first": int(heads[0]), "last": int(heads[-1]), "rows": rows}
        covers.engine.keep(
            "projected",
            "apriori/covers/project",
            **inputs,
            **shape,
            heads_per_task=baskets.heads_per_task,
        )
        covers.pack("apriori/covers/pairs", pairs=pairs, **shape)
        covers.engine.drop("projected")


def _plain_words(baskets: Baskets, singles: Level) -> Ints:
    return words_for(baskets.segments.n_baskets).take(singles.prefixes)


def _slices(engine: Engine, baskets: Baskets, n_lines: float) -> list[dict[str, int] | None]:
    """Ranges of baskets that split some lines to fit in memory. Each starts a block of its own."""
    n_slices = math.ceil(n_lines / min(LINES_PER_SLICE, engine.memory // BYTES_PER_LINE))
    if n_slices <= 1 or engine.is_distributed:
        return [None]
    block, n_baskets = WORD_BITS * WIDEST_ROW, baskets.census.n_baskets
    size = math.ceil(n_baskets / n_slices / block) * block
    bounds = [*range(0, n_baskets, size), sys.maxsize]  # Row numbers may have gaps.
    return [{"start": start, "stop": stop} for start, stop in pairwise(bounds)]
