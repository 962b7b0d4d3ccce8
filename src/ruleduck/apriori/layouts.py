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
    words = _plain_words(baskets, singles) * wanted
    covers = Covers(engine, 1, row_width(words[wanted]), words)
    for itemsets in _stripes(engine, singles, np.flatnonzero(wanted)):
        engine.keep(
            covers.table,
            "covers/items",
            wanted=arrow_table(
                itemset=itemsets.astype(np.int32), item=singles.last_items[itemsets]
            ),
            segmented=baskets.settings.by is not None,
            width=covers.width,
        )
    return covers


def projected_covers(
    engine: Engine, baskets: Baskets, singles: Level, pairs: Level, wanted: Flags
) -> Covers:
    words = words_for(singles.counts).take(pairs.prefixes) * wanted
    covers = Covers(engine, 2, row_width(words[wanted]), words)
    for heads in _stripes(engine, singles, np.unique(pairs.prefixes[wanted])):
        in_stripe = (pairs.prefixes >= heads[0]) & (pairs.prefixes <= heads[-1])
        itemsets = np.flatnonzero(wanted & in_stripe)
        owners, partners = pairs.prefixes[itemsets], pairs.last_items[itemsets]
        bits = baskets.items.common_bits[partners]
        is_rare = bits == 0
        starts = np.searchsorted(owners, heads)
        engine.keep(
            "projected",
            "covers/project",
            heads=arrow_table(
                head=singles.last_items[heads],
                common_partners=np.bitwise_or.reduceat(bits, starts),
                signature=np.bitwise_or.reduceat(
                    is_rare.astype(np.int64) << (partners & 63), starts
                ),
                last_rare=np.maximum.reduceat(partners * is_rare, starts),
            ),
        )
        engine.keep(
            covers.table,
            "covers/pairs",
            pairs=arrow_table(
                itemset=itemsets.astype(np.int32),
                head=singles.last_items[owners],
                partner=partners,
                common_bit=bits,
            ),
            width=covers.width,
        )
        engine.drop("projected")
    return covers


def _plain_words(baskets: Baskets, singles: Level) -> Ints:
    return words_for(baskets.segments.n_baskets).take(singles.prefixes)


def _stripes(engine: Engine, singles: Level, chosen: Ints) -> list[Ints]:
    """The chosen items, in groups whose lines fit in memory."""
    budget = min(LINES_PER_STRIPE, engine.memory // BYTES_PER_LINE)
    return [chosen[run] for run in runs_within(singles.counts[chosen], budget)]
