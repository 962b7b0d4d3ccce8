"""Makes covers from baskets in one of two ways, and chooses between them.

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
from ruleduck.apriori.level import LEFT_PARENT, RIGHT_PARENT, Level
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
    is_parent: Flags,
    n_children: Ints,
) -> Covers:
    """Make covers for the last level, in place of those `held` for the one before.

    `is_parent` flags its itemsets that are either parent of a candidate to be counted, and
    `n_children` says of how many each is the left parent.
    """
    is_left_parent = n_children > 0
    if held is not None and held.is_projected:
        return held.advance(levels[-1], is_left_parent)
    projects = _projecting_pays(engine, baskets, levels, held, n_children)
    if held is not None:
        if not projects:
            return held.advance(levels[-1], is_left_parent)
        held.drop()

    # Go down to the base, to see which covers are needed there and at each level on the way.
    base_size = 2 if projects else 1
    in_base = is_parent
    to_advance = []
    for size in range(levels[-1].size, base_size, -1):
        level, n_below = levels[size], len(levels[size - 1])
        to_advance.append((level, is_left_parent))
        is_left_parent = _flagged(level.prefixes[is_left_parent], n_below)
        both_parents = level.subsets[[LEFT_PARENT, RIGHT_PARENT]][:, in_base]
        in_base = _flagged(both_parents, n_below)

    if projects:
        covers = _projected_covers(engine, baskets, levels[1], levels[2], in_base)
    else:
        covers = plain_covers(engine, baskets, levels[1], in_base)
    for level, wanted in reversed(to_advance):
        covers = covers.advance(level, wanted)
    return covers


def _flagged(indexes: Ints, length: int) -> Flags:
    flags = np.zeros(length, bool)
    flags[indexes] = True
    return flags


def _projecting_pays(
    engine: Engine, baskets: Baskets, levels: Sequence[Level], held: Covers | None, n_children: Ints
) -> bool:
    size = levels[-1].size
    if size == 1:
        return False
    are_last_candidates = size + 1 == baskets.settings.searched_size
    n_candidates = n_children if are_last_candidates else n_children * ALL_CANDIDATES_PER_KNOWN
    # Add them up by prefix, level by level, until there is a number for each head.
    for below, level in reversed(list(pairwise(levels[1:]))):
        totals = np.bincount(level.prefixes, weights=n_candidates, minlength=len(below))
        n_candidates = totals.astype(np.int64)

    plain = plain_cost(baskets, levels[1], n_candidates, are_built=held is not None)
    projected = projected_cost(baskets, levels[1], n_candidates)
    if held is not None:  # The new covers must be brought up through the levels again.
        projected += size * engine.statement_cost
    return projected < plain


def plain_cost(
    baskets: Baskets, singles: Level, n_candidates: Ints, are_built: bool = False
) -> float:
    """Estimate the nanoseconds to count so many candidates for each head, by plain covers."""
    building = 0 if are_built else singles.counts.sum() * PLAIN_COST_PER_LINE
    counting = n_candidates @ (_plain_words(baskets, singles) * float(COST_PER_WORD))
    return float(building + counting)


def projected_cost(baskets: Baskets, singles: Level, n_candidates: Ints) -> float:
    """Estimate the nanoseconds to count so many candidates for each head, by projected covers."""
    n_merged = _merged_counts(baskets, singles)
    mean_basket_sizes = baskets.items.summed_basket_sizes.take(singles.last_items) / singles.counts
    n_partners = mean_basket_sizes / 2
    packing = PROJECTED_COST_PER_LINE + n_partners * PROJECTED_COST_PER_PAIR
    building = singles.counts * MERGING_COST_PER_LINE + n_merged * packing
    counting = n_candidates @ (words_for(n_merged) * float(COST_PER_WORD))
    return float(building[n_candidates > 0].sum() + counting)


def _merged_counts(baskets: Baskets, singles: Level) -> Ints:
    """Estimate how many of a head's baskets differ in their partners: 2 to their entropy."""
    # The extra basket keeps every share below 1, where the logarithm would fail.
    shares = singles.counts / (baskets.segments.n_baskets.take(singles.prefixes) + 1)
    entropy_up_to = np.cumsum(-shares * np.log2(shares) - (1 - shares) * np.log2(1 - shares))
    last_partners = np.arange(len(singles)) + singles.later_siblings
    entropy_of_partners = entropy_up_to.take(last_partners) - entropy_up_to
    n_combinations = np.exp2(entropy_of_partners.clip(max=62)).astype(np.int64)
    n_merged: Ints = np.minimum(n_combinations, singles.counts)
    return n_merged


def plain_covers(engine: Engine, baskets: Baskets, singles: Level, wanted: Flags) -> Covers:
    """Build the covers of the wanted items, with a position for every basket."""
    width = row_width(_plain_words(baskets, singles)[wanted])
    covers = Covers(engine, width, bases=np.arange(len(singles), dtype=np.int32))
    itemsets = np.flatnonzero(wanted).astype(np.int32)
    for rows in _row_ranges(engine, baskets, n_lines=singles.counts[wanted].sum()):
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
    """Build the covers of the wanted pairs, with positions only for the baskets of their heads."""
    words = words_for(singles.counts)[pairs.prefixes[wanted]]
    width = min(row_width(words), WIDEST_PROJECTED_ROW)
    covers = Covers(engine, width, bases=np.arange(len(pairs), dtype=np.int32), is_projected=True)

    # Heads whose partners are all in the masks are done apart, as they need no lists of items.
    masks, _ = baskets.mask_places(pairs.last_items)
    has_rare_partner = wanted & (masks >= baskets.n_masks)
    head_has_rare = np.isin(pairs.prefixes, pairs.prefixes[has_rare_partner])
    for group in (wanted & head_has_rare, wanted & ~head_has_rare):
        if group.any():
            heads = singles.last_items[pairs.prefixes[group]]
            _project(covers, baskets, np.flatnonzero(group), heads, pairs.last_items[group])
    return covers


def _project(covers: Covers, baskets: Baskets, itemsets: Ints, heads: Ints, partners: Ints) -> None:
    """Add the covers of some pairs, which must be all the wanted pairs of their heads."""
    masks, places = baskets.mask_places(partners)
    is_rare = masks >= baskets.n_masks
    has_rare = bool(is_rare.any())
    n_masks = min(int(masks.max()) + 1, baskets.n_masks)
    distinct_heads, first_pairs = np.unique(heads, return_index=True)

    def bits_by_head(is_chosen: Flags, bit_places: Ints) -> Ints:
        return np.bitwise_or.reduceat(is_chosen.astype(np.int64) << bit_places, first_pairs)

    partners_in_masks = {
        f"partners_{mask}": bits_by_head(masks == mask, places) for mask in range(baskets.n_masks)
    }
    by_head = arrow_table(
        head=distinct_heads,
        n_tasks=baskets.items.counts[distinct_heads] // BASKETS_PER_TASK + 1,
        signature=bits_by_head(is_rare, partners % WORD_BITS),
        last_rare=np.maximum.reduceat(np.where(is_rare, partners, 0), first_pairs),
        **partners_in_masks,
    )
    pairs = arrow_table(
        itemset=itemsets.astype(np.int32),
        head=heads,
        partner=partners,
        mask=masks,
        partner_bit=1 << places,
    )

    n_lines = float(baskets.items.counts[distinct_heads].sum())
    if not has_rare:
        n_lines /= MERGING
    for rows in _row_ranges(covers.engine, baskets, n_lines):
        covers.engine.keep(
            "projected",
            "apriori/covers/project",
            heads=by_head,
            first=int(heads[0]),
            last=int(heads[-1]),
            rows=rows,
            n_masks=n_masks,
            has_rare=has_rare,
            heads_per_task=baskets.heads_per_task,
        )
        covers.pack("apriori/covers/pairs", pairs=pairs, n_masks=n_masks, has_rare=has_rare)
        covers.engine.drop("projected")


def _plain_words(baskets: Baskets, singles: Level) -> Ints:
    return words_for(baskets.segments.n_baskets).take(singles.prefixes)


def _row_ranges(engine: Engine, baskets: Baskets, n_lines: float) -> list[dict[str, int] | None]:
    """Split the baskets so that some of their lines fit in memory. None stands for all of them."""
    lines_per_slice = min(LINES_PER_SLICE, engine.memory // BYTES_PER_LINE)
    n_slices = math.ceil(n_lines / lines_per_slice)
    if n_slices <= 1 or engine.is_distributed:
        return [None]
    # Each range starts a block of its own, so that no block is written twice.
    baskets_per_block = WORD_BITS * WIDEST_ROW
    n_baskets = baskets.census.n_baskets
    baskets_per_slice = math.ceil(n_baskets / n_slices / baskets_per_block) * baskets_per_block
    bounds = [*range(0, n_baskets, baskets_per_slice), sys.maxsize]  # Row ids may have gaps.
    return [{"start": start, "stop": stop} for start, stop in pairwise(bounds)]
