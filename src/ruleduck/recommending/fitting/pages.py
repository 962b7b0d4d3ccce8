"""Chooses what goes with each item, for its page in a shop.

The rules that complete a cart favour what everyone buys, and would put milk on every page. A page
ranks partners by cosine, which a staple scores low on, and takes only those that meet the item
more often than chance would have them. Large baskets are allowed for: there, any two items meet.

Such a partner is *sure*. An item that has none may still get its *likeliest* one, as a guess.
"""

import numpy as np
import pyarrow as pa

from ruleduck.apriori.evidence.g_test import z_of_luck
from ruleduck.arrays import Flags, Floats, arrow_table
from ruleduck.recommending.fitting.weighing import WeighedBaskets
from ruleduck.recommending.pairs.chance import ChanceBySize, expected_counts, z_of_pairs
from ruleduck.recommending.pairs.counting import Pairs
from ruleduck.recommending.pairs.strongest import Strongest

# Luck alone puts a sure partner on about one page in so many.
PAGES_PER_FLUKE = 20
# One basket is no pattern, however unlikely it was.
FEWEST_MEETINGS = 2
# A guess must have met its item so many times as often as expected.
LEAST_EXCESS = 2


class PageMaker:
    """Give it every stripe of pairs with `add`, and then ask for the `partners`."""

    def __init__(self, baskets: WeighedBaskets, may_be_offered: Flags, n_slots: int) -> None:
        self._baskets = baskets
        self._may_be_offered = may_be_offered
        self._by_size = ChanceBySize(baskets.coded)
        self._sure = Strongest(np.full(baskets.n_items, n_slots))
        self._likeliest = Strongest(np.full(baskets.n_items, 1))
        segments = baskets.coded.items.segments
        self._all_companions = np.bincount(segments, baskets.n_companions)[segments]
        n_tries = PAGES_PER_FLUKE * np.bincount(segments)
        of_segments = [z_of_luck(int(each), size=1) for each in n_tries]
        self._least_z = np.array(of_segments)[segments]

    def add(self, stripe: Pairs) -> None:
        coded = self._baskets.coded
        expected = np.maximum(self._roughly_by_size(stripe), expected_counts(stripe, coded))
        is_above = stripe.counts > expected
        stripe, expected = stripe[is_above], expected[is_above]
        z = z_of_pairs(stripe, coded, expected)

        promising = stripe[(z >= self._least_z[stripe.items]) & (stripe.counts >= FEWEST_MEETINGS)]
        z_by_size = z_of_pairs(promising, coded, self._by_size.expected_counts(promising))
        sure = promising[z_by_size >= self._least_z[promising.items]]
        self._offer_both_ways(self._sure, sure, self._cosines(sure))

        is_likely = stripe.counts >= LEAST_EXCESS * expected
        self._offer_both_ways(self._likeliest, stripe[is_likely], z[is_likely])

    def partners(self) -> pa.Table:
        """Return each item's sure partners, and its likeliest one, which may be among them."""
        sure, likeliest = self._sure.pairs(), self._likeliest.pairs()
        pairs = Pairs.joined([sure, likeliest])
        return arrow_table(
            item_id=pairs.items,
            offer_id=pairs.partners,
            is_sure=np.arange(len(pairs)) < len(sure),
            score=self._cosines(pairs),
            count=pairs.counts,
            together=pairs.weighted_counts,
        )

    def _offer_both_ways(self, kept: Strongest, pairs: Pairs, strengths: Floats) -> None:
        for each in (pairs, pairs.swapped()):
            is_allowed = self._may_be_offered[each.partners]
            kept.add(each[is_allowed], strengths[is_allowed])

    def _roughly_by_size(self, pairs: Pairs) -> Floats:
        """Say how often pairs would meet if items took their places in baskets at random.

        That is quick enough for every pair. But it is too seldom for a staple, which cannot take
        two places in one basket.
        """
        companions = self._baskets.n_companions
        partners_share = companions[pairs.partners] / self._all_companions[pairs.items]
        expected: Floats = companions[pairs.items] * partners_share
        return expected

    def _cosines(self, pairs: Pairs) -> Floats:
        own = self._baskets.weighted_counts
        cosines: Floats = pairs.weighted_counts / np.sqrt(own[pairs.items] * own[pairs.partners])
        return cosines
