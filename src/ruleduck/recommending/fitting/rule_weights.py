"""Fits a weight to each rule {a} => {b}, so that the weights of a cart's rules can be added up.

Confidences cannot be added: if gin and limes always come together, the two say no more about tonic
than either does. So each item is predicted from its strongest partners at once, by least squares
with a ridge, and with no weight below zero. That needs nothing but the counts of pairs. A constant
is fitted too, the item's *base rate*, so that a staple does not owe its sales to chance partners.

Gin is in 40 baskets, of which 30 have tonic. By itself, it gets its confidence:

>>> alone = solve(among=np.array([[[40.0]]]), with_target=np.array([[30.0]]), ridge=0)
>>> alone.round(2).tolist()
[[0.75]]

If limes are in the same 40 baskets, a ridge makes the two share it:

>>> both = solve(np.full((1, 2, 2), 40.0), np.array([[30.0, 30.0]]), ridge=20)
>>> both.round(2).tolist()
[[0.3, 0.3]]
"""

import math
from collections.abc import Iterator
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from ruleduck.apriori.workers import in_parallel
from ruleduck.arrays import Flags, Floats, Ints, arrow_table, paired, run_starts, starts_of
from ruleduck.recommending.fitting.weighing import WeighedBaskets
from ruleduck.recommending.pairs.chance import expected_counts
from ruleduck.recommending.pairs.counting import Pairs
from ruleduck.recommending.pairs.strongest import Strongest

Matrix = NDArray[np.floating[Any]]

# The ridge is in baskets: a partner that is in so many keeps half of its confidence. It grows
# as the root of the number of baskets, so that a small source still has rules.
RIDGE_PER_ROOT = 0.1
MOST_RIDGE = 25
# An item has as many partners as baskets, within these bounds. The work grows as their square.
FEWEST_PARTNERS = 30
MOST_PARTNERS = 200
ROUGH_STEPS = 5
SWEEPS = 8
NEARLY_NOTHING = 1e-12
LEAST_WEIGHT = 0.002
MOST_RULES_PER_ANTECEDENT = 50
# Every pair among so many of the commonest items is remembered. That takes 64 MB.
COMMON_ITEMS = 4_000
# The sieve of rare pairs has at least so many places for each, so few others pass it.
SIEVE_PLACES_PER_PAIR = 8
CELLS_PER_BATCH = 2_000_000


class Weights(NamedTuple):
    rules: pa.Table
    """The rows of `stored_offer_rules`."""
    base_rates: Floats
    """For each item, the weight of the rule with no antecedent: what no partner explains."""


class RuleFitter:
    """Give it every stripe of pairs with `add`, and then call `fit`."""

    def __init__(self, baskets: WeighedBaskets, may_be_offered: Flags) -> None:
        self._baskets = baskets
        self._may_be_offered = may_be_offered
        self._ridge = min(RIDGE_PER_ROOT * math.sqrt(baskets.coded.census.n_baskets), MOST_RIDGE)
        self._scales = 1 / np.sqrt(baskets.weighted_counts + self._ridge)
        counts = baskets.coded.items.counts
        self._partners = Strongest(np.clip(counts, FEWEST_PARTNERS, MOST_PARTNERS))
        self._remembered = _RememberedPairs(baskets)

    def add(self, stripe: Pairs) -> None:
        self._remembered.add_common(stripe)
        stripe = stripe[stripe.counts > expected_counts(stripe, self._baskets.coded)]
        for pairs in (stripe, stripe.swapped()):
            self._partners.add(pairs, pairs.weighted_counts * self._scales[pairs.partners])

    def fit(self) -> Weights:
        pairs = self._partners.pairs()
        self._remembered.keep_rare(pairs)
        pairs = pairs[self._may_be_offered[pairs.items]]
        weights = np.zeros(len(pairs), np.float32)

        # An item that has no partner is as likely in one basket as in any other.
        base_rates = self._baskets.in_company / (self._baskets.all_in_company + self._ridge)

        for places, solved in in_parallel(
            partial(self._solve_batch, pairs), _batches(pairs), self._baskets.lists.threads
        ):
            is_real = places >= 0
            weights[places[is_real]] = solved[:, :-1][is_real]
            base_rates[pairs.items[places[:, 0]]] = solved[:, -1]
        heaviest = _heaviest(pairs.partners, weights)
        rules = arrow_table(
            antecedent_id=pairs.partners[heaviest],
            item_id=pairs.items[heaviest],
            weight=weights[heaviest],
            count=pairs.counts[heaviest],
        )
        return Weights(rules, base_rates)

    def _solve_batch(self, pairs: Pairs, places: Ints) -> tuple[Ints, Matrix]:
        """Fit one more partner than each target has: an item that is in every basket.

        It is not in those of one item, which no cart is completed to.
        """
        is_real = places >= 0
        targets = pairs.items[places[:, 0]]
        in_company = self._baskets.in_company
        among = self._remembered.among(np.where(is_real, pairs.partners[places], -1))
        of_partners = np.where(is_real, in_company[pairs.partners[places]], 0)
        among = np.pad(among, [(0, 0), (0, 1), (0, 1)])
        among[:, -1, :-1] = among[:, :-1, -1] = of_partners
        among[:, -1, -1] = self._baskets.all_in_company[targets]
        with_partners = np.where(is_real, pairs.weighted_counts[places], 0)
        with_target = np.column_stack([with_partners, in_company[targets]]).astype(np.float32)
        return places, solve(among, with_target, self._ridge)


def solve(among: Matrix, with_target: Matrix, ridge: float) -> Matrix:
    """Fit the weights of many targets' partners side by side, by coordinate descent.

    `among[t, i, k]` counts target t's partners i and k together, and `with_target[t, i]` counts
    partner i with the target.
    """
    weights = _even_start(among, with_target, ridge)
    curvatures = np.diagonal(among, axis1=1, axis2=2) + ridge
    for _ in range(SWEEPS):
        for place in range(weights.shape[1]):
            weights[:, place] = 0
            unexplained = with_target[:, place] - np.vecdot(among[:, place], weights)
            weights[:, place] = np.maximum(unexplained, 0) / curvatures[:, place]
    return weights


def _even_start(among: Matrix, with_target: Matrix, ridge: float) -> Matrix:
    """Return rough weights, by steps that scale all of them at once.

    From zero, descent would give all to the first of several partners that always come together,
    and take hundreds of sweeps to share it out.
    """
    weights = np.ones_like(with_target)
    for _ in range(ROUGH_STEPS):
        explained = (among @ weights[:, :, None])[:, :, 0] + ridge * weights
        weights *= with_target / np.maximum(explained, NEARLY_NOTHING)
    return weights


def _batches(pairs: Pairs) -> Iterator[Ints]:
    """Yield matrices of places in `pairs`, with a row for each item. Short rows end in -1."""
    starts = run_starts(pairs.items)
    lengths = np.diff(starts, append=len(pairs))
    remaining = np.argsort(-lengths, kind="stable")
    while len(remaining):
        columns = np.arange(lengths[remaining[0]])
        rows, remaining = np.split(remaining, [max(CELLS_PER_BATCH // len(columns) ** 2, 1)])
        yield np.where(columns < lengths[rows, None], starts[rows, None] + columns, -1)


def _heaviest(antecedents: Ints, weights: Matrix) -> Ints:
    """Return the places of the rules to keep, in order of antecedent.

    >>> _heaviest(np.array([1, 0, 1, 0]), np.array([0.1, 0.5, 0.2, 0.0001])).tolist()
    [1, 2, 0]
    """
    heavy = np.flatnonzero(weights >= LEAST_WEIGHT)
    heavy = heavy[np.lexsort((-weights[heavy], antecedents[heavy]))]
    ranks = np.arange(len(heavy)) - starts_of(np.bincount(antecedents[heavy]))[antecedents[heavy]]
    kept: Ints = heavy[ranks < MOST_RULES_PER_ANTECEDENT]
    return kept


class _RememberedPairs:
    """The weighted counts of the pairs that matter to a fit. Any other is taken never to have met.

    All pairs would not fit in memory. These are those of two common items, in a matrix, and those
    of an item and one of its strongest partners, in a sorted list. Most pairs that are looked for
    are not in that list, so a *sieve* spares them the search: each item has a random tag, and each
    listed pair marks the place that its two tags make.
    """

    def __init__(self, baskets: WeighedBaskets) -> None:
        commonest = np.argsort(-baskets.coded.items.counts, kind="stable")[:COMMON_ITEMS]
        # The last row is of zeros. It is that of every rare item, and of the padding, -1.
        self._rare_row = len(commonest)
        self._rows = np.full(baskets.n_items + 1, self._rare_row, np.int32)
        self._rows[commonest] = np.arange(len(commonest))
        self._matrix = np.zeros((len(commonest) + 1, len(commonest) + 1), np.float32)
        self._own_counts = np.append(baskets.weighted_counts, 0)

    def add_common(self, stripe: Pairs) -> None:
        pairs = stripe[self._are_common(stripe)]
        rows, columns = self._rows[pairs.items], self._rows[pairs.partners]
        self._matrix[rows, columns] = self._matrix[columns, rows] = pairs.weighted_counts

    def keep_rare(self, strongest: Pairs) -> None:
        pairs = strongest[~self._are_common(strongest)]
        keys = _key(pairs.items, pairs.partners)
        order = np.argsort(keys)
        # A last key that is beyond all others gives every search a place to end.
        self._rare_keys = np.append(keys[order], np.iinfo(np.int64).max)
        self._rare_counts = np.append(pairs.weighted_counts[order], 0).astype(np.float32)

        n_places = 1 << (SIEVE_PLACES_PER_PAIR * len(pairs)).bit_length()
        self._tags = np.random.default_rng(0).integers(n_places, size=len(self._rows))
        self._sieve = np.zeros(n_places, bool)
        self._sieve[self._tags[pairs.items] ^ self._tags[pairs.partners]] = True

    def among(self, codes: Ints) -> Matrix:
        """For each row of codes, return the square matrix of their pairs' weighted counts."""
        rows = self._rows[codes]
        counts: Matrix = self._matrix.take(rows[:, :, None] * len(self._matrix) + rows[:, None, :])
        is_rare = rows == self._rare_row
        tags = self._tags[codes]
        may_be_listed = self._sieve.take(tags[:, :, None] ^ tags[:, None, :])
        may_be_listed &= is_rare[:, :, None] | is_rare[:, None, :]
        may_be_listed &= (codes[:, :, None] >= 0) & (codes[:, :, None] < codes[:, None, :])
        target, first, second = np.nonzero(may_be_listed)
        keys = _key(codes[target, first], codes[target, second])
        places = np.searchsorted(self._rare_keys, keys)
        listed = np.where(self._rare_keys[places] == keys, self._rare_counts[places], 0)
        counts[target, first, second] = counts[target, second, first] = listed

        diagonal = np.arange(codes.shape[1])
        counts[:, diagonal, diagonal] = self._own_counts[codes]
        return counts

    def _are_common(self, pairs: Pairs) -> Flags:
        rarer_rows = np.maximum(self._rows[pairs.items], self._rows[pairs.partners])
        are_common: Flags = rarer_rows < self._rare_row
        return are_common


def _key(one: Ints, other: Ints) -> Ints:
    return paired(np.minimum(one, other), np.maximum(one, other))
