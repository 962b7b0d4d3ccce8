"""Works out thresholds in exact arithmetic, and the least support that is worth mining."""

import math
from dataclasses import dataclass, replace
from decimal import Decimal
from fractions import Fraction
from typing import Literal

import numpy as np

from ruleduck.arrays import Flags, Ints
from ruleduck.settings.mining import Settings
from ruleduck.settings.options import Number

# Fewer baskets than this are no evidence...
FEWEST_BASKETS = 5
# ...unless there are hardly any more to be had.
FEWEST_OF_FEW = 2
LOWEST_SUPPORT = Decimal("0.0001")
# No itemset reaches this count. It is the threshold of a segment that is not mined.
NEVER = 2**62


@dataclass(frozen=True)
class Support:
    """A threshold as a user would give it: a share of the baskets, or a number of them."""

    option: Literal["min_support", "min_count"]
    value: Number

    @property
    def is_share(self) -> bool:
        return self.option == "min_support"

    def min_counts(self, n_baskets: Ints) -> Ints:
        """Return the count that this means in segments of these sizes."""
        if self.is_share:
            return min_counts(n_baskets, min_support=self.value)
        return min_counts(n_baskets, min_count=self.value)

    def set_in(self, settings: Settings) -> Settings:
        if self.is_share:
            return replace(settings, min_support=self.value, min_count=None)
        return replace(settings, min_support=None, min_count=int(self.value))


def follow_from_top(settings: Settings) -> bool:
    """Say whether the support is lowered until there are as many rules as `--top` asks for.

    What is maximal depends on the support, so there the support cannot follow from the rules.
    """
    return bool(settings.top) and settings.keep != "maximal"


def lift_stands_alone(settings: Settings) -> bool:
    """Say whether a lift was given in place of a confidence, in a question that is complete.

    If the support is chosen too, it may be so low that the rules fit only with a confidence.
    """
    is_in_place = settings.min_lift is not None and settings.min_confidence is None
    return is_in_place and (settings.has_support or bool(settings.top))


def lowest_counts(settings: Settings, n_baskets: Ints) -> Ints:
    """Return each segment's count at the user's own support, or the lowest that may be chosen."""
    if settings.by and not settings.has_support:
        floor = 0 if follow_from_top(settings) else LOWEST_SUPPORT
        return min_counts(n_baskets, floor, FEWEST_BASKETS)
    return lowest_support(settings, n_baskets).min_counts(n_baskets)


def lowest_support(settings: Settings, n_baskets: Ints) -> Support:
    """Return the user's own support, or else the lowest that may be chosen without `--by`."""
    if settings.min_support is not None:
        return Support("min_support", settings.min_support)
    if settings.min_count is not None:
        return Support("min_count", settings.min_count)
    if follow_from_top(settings):
        return Support("min_count", 1)
    total = int(n_baskets.sum())
    if LOWEST_SUPPORT * total >= FEWEST_BASKETS:
        return Support("min_support", LOWEST_SUPPORT)
    return Support("min_count", int(np.clip(total // 10, FEWEST_OF_FEW, FEWEST_BASKETS)))


def support_ladder(settings: Settings, n_baskets: Ints) -> list[Support]:
    """List the supports that may be chosen for all the segments at once, from the lowest."""
    lowest = lowest_support(settings, n_baskets)
    if lowest.is_share:
        lowest_share = Fraction(lowest.value)
    else:
        lowest_share = Fraction(int(lowest.value), int(n_baskets.max(initial=1)))
    higher = [Support("min_support", share) for share in _round_shares() if share > lowest_share]
    return [lowest, *higher]


def _round_shares() -> list[Decimal]:
    """List the shares from 0.0001 to 1 that have at most two significant digits."""
    shares = [
        Decimal(digits).scaleb(power).normalize()
        for power in range(-5, -1)
        for digits in range(10, 100)
    ]
    return [*shares, Decimal(1)]


def min_counts(n_baskets: Ints, min_support: Number = 0, min_count: Number = 1) -> Ints:
    """Return the smallest count that meets both thresholds, in segments of these sizes."""
    return np.maximum(least_reaching(min_support, n_baskets), int(min_count))


def least_reaching(share: Number, totals: Ints) -> Ints:
    """Return the smallest counts that are at least a share of the totals.

    >>> least_reaching("0.07", np.array([100, 101])).tolist()
    [7, 8]
    """
    ratio = Fraction(share)
    scaled = _product(ratio.numerator, totals, margin=ratio.denominator)
    rounded_up = -(-scaled // ratio.denominator)
    return rounded_up.astype(np.int64)


def reaches_lift(
    min_lift: Number, *, both: Ints, antecedent: Ints, consequent: Ints, n_baskets: Ints
) -> Flags:
    """Say which rules have at least a lift, from the counts of their itemsets and their sides."""
    ratio = Fraction(min_lift)
    observed = _product(ratio.denominator, both, n_baskets)
    needed = _product(ratio.numerator, antecedent, consequent)
    return observed >= needed


def _product(constant: int, *factors: Ints, margin: int = 0) -> Ints:
    """Multiply in 64 bits, or in Python's integers if the product plus a margin could overflow."""
    largest = constant * math.prod(int(factor.max(initial=1)) for factor in factors) + margin
    first, *others = factors
    product: Ints = first.astype(np.int64 if largest < 2**63 else object) * constant
    for factor in others:
        product *= factor
    return product
