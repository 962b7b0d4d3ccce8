"""Says how often pairs would meet by chance, and tests them against that, as the miner does."""

import numpy as np

from ruleduck.apriori.baskets import Baskets
from ruleduck.apriori.evidence.by_class import ClassCounter
from ruleduck.apriori.evidence.g_test import z_scores
from ruleduck.arrays import Floats
from ruleduck.recommending.pairs.counting import Pairs

# Each pair needs a row with a cell for each class of sizes. So many rows stay in the cache.
PAIRS_PER_STEP = 4_000


def expected_counts(pairs: Pairs, baskets: Baskets) -> Floats:
    """Return the counts at which the pairs would have a lift of 1."""
    counts = baskets.items.counts
    n_baskets = baskets.segments.n_baskets[baskets.items.segments[pairs.items]]
    expected: Floats = counts[pairs.items] * counts[pairs.partners] / n_baskets
    return expected


def z_of_pairs(pairs: Pairs, baskets: Baskets, expected: Floats) -> Floats:
    counts = baskets.items.counts
    return z_scores(pairs.counts, counts[pairs.items], counts[pairs.partners], expected)


class ChanceBySize:
    """It allows for the sizes of the baskets, which costs more. So ask it about few pairs."""

    def __init__(self, baskets: Baskets) -> None:
        self._baskets = baskets
        self._counter = ClassCounter(baskets, np.flatnonzero(baskets.is_frequent_item))

    def expected_counts(self, pairs: Pairs) -> Floats:
        """They are never below those of a lift of 1."""
        rows = self._counter.item_of_code[np.column_stack([pairs.items, pairs.partners])]
        by_size = np.zeros(len(pairs))
        for start in range(0, len(pairs), PAIRS_PER_STEP):
            step = slice(start, start + PAIRS_PER_STEP)
            _, by_size[step] = self._counter.classes.expected_of_unrelated(rows[step], n_first=1)
        counts = self._baskets.items.counts
        most = np.minimum(counts[pairs.items], counts[pairs.partners])
        return np.clip(by_size, expected_counts(pairs, self._baskets), most)
