"""Makes covers from baskets in one of two ways, and chooses between them.

Plain covers give every basket a position. That suits few baskets, or few candidates.

Projected covers start at pairs, and give positions only to the baskets of the pair's head, its
rarer item. They are often hundreds of times shorter, but take longer to build. A search that began
with plain covers changes to them at the first level whose candidates make that pay.

Three things shorten a projected cover further. A basket with fewer than two of the head's partners
gets no position, as it can hold no candidate. Baskets with the same partners are merged: n of them
take one position at each scale where n has a binary 1. And baskets with many partners come first.
Large itemsets are mostly in those, so their covers have few blocks that are not empty.
"""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from ruleduck.apriori.baskets import Baskets
from ruleduck.apriori.covers import Covers, row_width, words_for
from ruleduck.apriori.level import LEFT_PARENT, RIGHT_PARENT, Level
from ruleduck.apriori.lists import Projection, mask_places
from ruleduck.arrays import Flags, Ints, arrow_table, distinct, flagged
from ruleduck.engines import Engine

# Merging leaves most projected covers short, at each of several scales.
WIDEST_PROJECTED_ROW = 8
# Heads are projected in groups, by whether their partners fit in so many masks.
MASKS_OF_GROUPS = (1, 4, 6, 20)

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
        is_left_parent = flagged(level.prefixes[is_left_parent], n_below)
        both_parents = level.subsets[[LEFT_PARENT, RIGHT_PARENT]][:, in_base]
        in_base = flagged(both_parents, n_below)

    if projects:
        covers = _projected_covers(engine, baskets, levels[1], levels[2], in_base)
    else:
        covers = plain_covers(engine, baskets, levels[1], in_base)
    for level, wanted in reversed(to_advance):
        covers = covers.advance(level, wanted)
    return covers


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
    n_partners = baskets.items.n_pairs.take(singles.last_items) / singles.counts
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
    items = arrow_table(itemset=itemsets, item=singles.last_items[wanted])
    baskets.lists.keep_item_covers(items, width)
    return covers


def _projected_covers(
    engine: Engine, baskets: Baskets, singles: Level, pairs: Level, wanted: Flags
) -> Covers:
    """Build the covers of the wanted pairs, with positions only for the baskets of their heads."""
    words = words_for(singles.counts)[pairs.prefixes[wanted]]
    width = min(row_width(words), WIDEST_PROJECTED_ROW)
    covers = Covers(engine, width, bases=np.arange(len(pairs), dtype=np.int32), is_projected=True)

    itemsets = np.flatnonzero(wanted).astype(np.int32)
    of_head = pairs.prefixes.take(itemsets)
    masks, bit_places = mask_places(baskets.items.places.take(pairs.last_items.take(itemsets)))
    # A group's rows are all as wide as its widest head's. Rare partners have bits of their own.
    n_masks = np.zeros(len(singles), np.int64)
    np.maximum.at(n_masks, of_head, np.minimum(masks + 1, baskets.n_masks))
    n_masks += words_for(np.bincount(of_head[masks >= baskets.n_masks], minlength=len(singles)))
    groups = np.searchsorted(MASKS_OF_GROUPS, n_masks).take(of_head)
    for group in distinct(groups):
        is_chosen = groups == group
        projection = Projection(
            itemsets=itemsets[is_chosen],
            heads=singles.last_items.take(of_head[is_chosen]),
            head_counts=singles.counts.take(of_head[is_chosen]),
            partners=pairs.last_items.take(itemsets[is_chosen]),
            masks=masks[is_chosen],
            bit_places=bit_places[is_chosen],
            n_masks=min(int(masks[is_chosen].max()) + 1, baskets.n_masks),
        )
        baskets.lists.keep_pair_covers(projection, width)
    return covers


def _plain_words(baskets: Baskets, singles: Level) -> Ints:
    return words_for(baskets.segments.n_baskets).take(singles.prefixes)
