"""Thresholds in exact arithmetic, and the least support that is worth mining."""

import math
from decimal import ROUND_UP, Context, Decimal
from fractions import Fraction

import numpy as np

from ruleduck.arrays import Flags, Ints
from ruleduck.settings.options import Number
from ruleduck.settings.mining import Settings

# Fewer baskets than this are no evidence, unless there are hardly any more to be had.
FEWEST_BASKETS, FEWEST_OF_FEW = 5, 2
LOWEST_SUPPORT = Decimal("0.0005")
# A chosen support is high enough to mine every segment that is larger than this.
SMALL_SEGMENT = 100
NEVER = 2**62


def lowest_support(settings: Settings, n_baskets: Ints) -> dict[str, Number]:
    """The user's `min_support` or `min_count`, or else the lowest that may be chosen for them."""
    if settings.min_support is not None:
        return {"min_support": settings.min_support}
    if settings.min_count is not None:
        return {"min_count": settings.min_count}
    if settings.top and settings.keep != "maximal":
        return {"min_count": FEWEST_BASKETS if settings.by else 1}
    most, large = int(n_baskets.max(initial=0)), n_baskets[n_baskets > SMALL_SEGMENT]
    if settings.by and len(large):
        share = Context(2, ROUND_UP).divide(FEWEST_BASKETS, int(large.min()))
        return {"min_support": max(share, LOWEST_SUPPORT)}
    if LOWEST_SUPPORT * most >= FEWEST_BASKETS:
        return {"min_support": LOWEST_SUPPORT}
    fewest = FEWEST_BASKETS if settings.by else FEWEST_OF_FEW
    return {"min_count": int(np.clip(most // 10, fewest, FEWEST_BASKETS))}


def support_ladder(settings: Settings, n_baskets: Ints) -> list[dict[str, Number]]:
    """The supports that may be chosen, from the lowest: shares with two significant digits."""
    lowest = lowest_support(settings, n_baskets)
    count = int(lowest.get("min_count", 0))
    if count and settings.by:  # A share would leave out segments that are this small.
        return [{"min_count": each} for each in range(count, SMALL_SEGMENT + 1)]
    least = Fraction(lowest.get("min_support") or Fraction(count, int(n_baskets.max(initial=1))))
    shares = (Decimal(digits).scaleb(power) for power in range(-5, -1) for digits in range(10, 100))
    higher = (share.normalize() for share in (*shares, Decimal(1)) if share > least)
    rungs: list[dict[str, Number]] = [{"min_support": share} for share in higher]
    return [lowest, *rungs]


def min_counts(n_baskets: Ints, min_support: Number = 0, min_count: Number = 1) -> Ints:
    return np.maximum(least_reaching(min_support, n_baskets), int(min_count))


def least_reaching(share: Number, totals: Ints) -> Ints:
    """The smallest counts that are at least a share of the totals.

    >>> least_reaching("0.07", np.array([100, 101])).tolist()
    [7, 8]
    """
    ratio = Fraction(share)
    scaled = _product(ratio.numerator, totals, margin=ratio.denominator)
    return (-(-scaled // ratio.denominator)).astype(np.int64)


def reaches(
    threshold: Number, numerator: tuple[Ints, Ints], denominator: tuple[Ints, Ints]
) -> Flags:
    """Where a quotient of two products is at least the threshold."""
    ratio = Fraction(threshold)
    return _product(ratio.denominator, *numerator) >= _product(ratio.numerator, *denominator)


def _product(constant: int, *factors: Ints, margin: int = 0) -> Ints:
    """Multiply in 64 bits, or in Python's integers where that could overflow."""
    largest = constant * math.prod(int(factor.max(initial=1)) for factor in factors) + margin
    product: Ints = factors[0].astype(np.int64 if largest < 2**63 else object) * constant
    for factor in factors[1:]:
        product *= factor
    return product
