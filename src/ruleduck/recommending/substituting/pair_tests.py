"""The two tests that make a pair of items substitutes.

1. They share more customers than the sizes of the customers' lists explain. This is the miner's
   test of a pair, with a customer for a basket.
2. They share fewer baskets than each customer's own baskets would give them by chance.
"""

from dataclasses import replace

import numpy as np
import pyarrow as pa

from ruleduck.apriori.evidence.g_test import FEWEST_WITNESSES, z_of_luck
from ruleduck.arrays import Ints, arrow_table, paired
from ruleduck.engines import Engine
from ruleduck.recommending.pairs.chance import ChanceBySize, expected_counts, z_of_pairs
from ruleduck.recommending.pairs.counting import Pairs, Stripe, Weight
from ruleduck.recommending.substituting.shoppers import Shoppers

# Luck would take one of all the pairs through the first test, and at most one in 40 of those
# through the second.
MOST_Z_OF_MEETINGS = -2
# Best sellers would pass the second test by a slight shortfall, which says nothing of substitutes.
MOST_SHARE_OF_EXPECTED_MEETINGS = 0.5
# How many of a customer's baskets would hold both items, if their lines were dealt out at random.
EXPECTED_MEETINGS = Weight(
    "least(closeness * n_trips * unnest(partners_n_trips), n_trips, unnest(partners_n_trips))",
    of_baskets=["closeness"],
    of_lines=["n_trips"],
)


class PairTests:
    """Of `shared` pairs, a count is of customers, and a weighted count of expected meetings."""

    def __init__(self, engine: Engine, shoppers: Shoppers) -> None:
        self._engine = engine
        self._customers = shoppers.customers
        self._trips = shoppers.trips
        self._by_size = ChanceBySize(shoppers.customers)
        n_items = shoppers.customers.n_frequent_items
        self._least_z = z_of_luck(int((n_items * (n_items - 1) // 2).sum()), size=1)

    def passed(self, stripe: Stripe) -> pa.Table:
        """Return a row for each of a stripe's pairs that passes both."""
        shared = stripe.count(self._engine, self._customers, EXPECTED_MEETINGS, FEWEST_WITNESSES)
        # Sizes can only raise what is expected, so most pairs are ruled out without them.
        by_lift = expected_counts(shared, self._customers)
        shared = shared[z_of_pairs(shared, self._customers, by_lift) >= self._least_z]
        by_size = self._by_size.expected_counts(shared)
        shared = shared[z_of_pairs(shared, self._customers, by_size) >= self._least_z]
        return self._kept_apart(shared, stripe)

    def none(self) -> pa.Table:
        """Return the columns of `passed`, with no rows."""
        nothing = Pairs.joined([])
        return self._rows(nothing, together=nothing.counts)

    def _kept_apart(self, shared: Pairs, stripe: Stripe) -> pa.Table:
        if not len(shared):
            return self.none()
        together = _counts_among(stripe.count(self._engine, self._trips), shared)
        expected = shared.weighted_counts
        short = np.flatnonzero(together < MOST_SHARE_OF_EXPECTED_MEETINGS * expected)
        meetings = replace(shared, counts=together)[short]
        kept = short[z_of_pairs(meetings, self._trips, expected[short]) <= MOST_Z_OF_MEETINGS]
        return self._rows(shared[kept], together[kept])

    def _rows(self, shared: Pairs, together: Ints) -> pa.Table:
        expected = self._by_size.expected_counts(shared)
        return arrow_table(
            one=shared.items,
            other=shared.partners,
            score=z_of_pairs(shared, self._customers, expected),
            shared_customers=shared.counts.astype(np.int64),
            expected_customers=expected,
            together=together.astype(np.int64),
            expected_together=shared.weighted_counts,
        )


def _counts_among(counted: Pairs, wanted: Pairs) -> Ints:
    """Look some pairs up among those that were counted. The others never met."""
    _, of_counted, of_wanted = np.intersect1d(
        paired(counted.items, counted.partners),
        paired(wanted.items, wanted.partners),
        assume_unique=True,
        return_indices=True,
    )
    counts = np.zeros(len(wanted), np.int64)
    counts[of_wanted] = counted.counts[of_counted]
    return counts
