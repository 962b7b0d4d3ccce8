"""The two ways to make the first covers from baskets, and what each would cost.

Plain covers give every basket a position. That suits dense data, and small data of any kind.

Projected covers start at pairs, and give positions only to the baskets of the pair's head, its
rarer item. On sales they are hundreds of times shorter, but take longer to build.
"""

import numpy as np

from ruleduck.apriori.baskets import Baskets
from ruleduck.apriori.covers import Covers, row_width, words_for
from ruleduck.apriori.level import Level
from ruleduck.arrays import Flags, Ints, arrow_table, runs_within
from ruleduck.engines import Engine

LINES_PER_STRIPE = 8_000_000
BYTES_PER_LINE = 200
# How much smaller lines become when those with the same partners are merged.
MERGING = 3
# Merging leaves most projected covers short, at each of several scales.
WIDEST_PROJECTED_ROW = 8

# Nanoseconds, as measured.
COST_PER_WORD = 3
PLAIN_COST_PER_LINE = 40
PROJECTED_COST_PER_LINE = 80
PROJECTED_COST_PER_PAIR = 5


def plain_cost(baskets: Baskets, singles: Level, candidates: Ints) -> float:
    """To build plain covers, and count so many candidates for each item that heads them."""
    words = _plain_words(baskets, singles)
    return float(
        singles.counts.sum() * PLAIN_COST_PER_LINE + candidates @ (words * float(COST_PER_WORD))
    )


def projected_cost(baskets: Baskets, singles: Level, candidates: Ints) -> float:
    heads = candidates > 0
    pairs = baskets.items.summed_basket_sizes[singles.last_items[heads]].sum() / 2
    return float(
        singles.counts[heads].sum() * PROJECTED_COST_PER_LINE
        + pairs * PROJECTED_COST_PER_PAIR
        + candidates @ (words_for(singles.counts) * float(COST_PER_WORD))
    )


def plain_covers(engine: Engine, baskets: Baskets, singles: Level, wanted: Flags) -> Covers:
    width = row_width(_plain_words(baskets, singles)[wanted])
    covers = Covers(engine, width, np.arange(len(singles), dtype=np.int32))
    for itemsets in _stripes(engine, singles, np.flatnonzero(wanted)):
        covers.pack(
            "covers/items",
            wanted=arrow_table(
                itemset=itemsets.astype(np.int32), item=singles.last_items[itemsets]
            ),
            segmented=baskets.settings.by is not None,
            key=baskets.key,
        )
    return covers


def projected_covers(
    engine: Engine, baskets: Baskets, singles: Level, pairs: Level, wanted: Flags
) -> Covers:
    width = min(row_width(words_for(singles.counts)[pairs.prefixes[wanted]]), WIDEST_PROJECTED_ROW)
    covers = Covers(engine, width, np.arange(len(pairs), dtype=np.int32))
    is_rare = wanted & (baskets.mask_places(pairs.last_items)[0] >= baskets.n_masks)
    with_rare = np.unique(pairs.prefixes[is_rare])
    merged = np.setdiff1d(pairs.prefixes[wanted], with_rare)
    for heads in _stripes(engine, singles, with_rare) + _stripes(engine, singles, merged, MERGING):
        itemsets = np.flatnonzero(wanted & np.isin(pairs.prefixes, heads))
        owners = singles.last_items[pairs.prefixes[itemsets]]
        _project(covers, baskets, itemsets, owners, pairs.last_items[itemsets])
    return covers


def _project(covers: Covers, baskets: Baskets, itemsets: Ints, heads: Ints, partners: Ints) -> None:
    """Add the covers of some pairs, which must be all the wanted pairs of their heads."""
    masks, places = baskets.mask_places(partners)
    is_rare = masks >= baskets.n_masks
    shape = {"n_masks": min(int(masks.max()) + 1, baskets.n_masks), "has_rare": bool(is_rare.any())}
    distinct, starts = np.unique(heads, return_index=True)

    def bits_by_head(chosen: Flags, places: Ints) -> Ints:
        return np.bitwise_or.reduceat(chosen.astype(np.int64) << places, starts)

    covers.engine.keep(
        "projected",
        "covers/project",
        heads=arrow_table(
            head=distinct,
            signature=bits_by_head(is_rare, partners & 63),
            last_rare=np.maximum.reduceat(partners * is_rare, starts),
            **{
                f"partners_{mask}": bits_by_head(masks == mask, places)
                for mask in range(baskets.n_masks)
            },
        ),
        first=int(heads[0]),
        last=int(heads[-1]),
        **shape,
    )
    pairs = arrow_table(
        itemset=itemsets.astype(np.int32),
        head=heads,
        partner=partners,
        mask=masks,
        partner_bit=1 << places,
    )
    covers.pack("covers/pairs", pairs=pairs, **shape)
    covers.engine.drop("projected")


def _plain_words(baskets: Baskets, singles: Level) -> Ints:
    return words_for(baskets.segments.n_baskets).take(singles.prefixes)


def _stripes(engine: Engine, singles: Level, chosen: Ints, shrinkage: int = 1) -> list[Ints]:
    """The chosen items, in groups whose lines fit in memory."""
    budget = min(LINES_PER_STRIPE, engine.memory // BYTES_PER_LINE) * shrinkage
    return [chosen[run] for run in runs_within(singles.counts[chosen], budget)]
