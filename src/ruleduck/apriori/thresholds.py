"""Thresholds in exact arithmetic, and the ones chosen when the user gives none."""

import dataclasses
import math
from decimal import Decimal
from fractions import Fraction

import numpy as np

from ruleduck.arrays import Flags, Ints
from ruleduck.journal import Journal
from ruleduck.options import Number
from ruleduck.settings import Settings

DEFAULT_SUPPORT = Decimal("0.01")
# With few baskets, a count of 2 would make every pair of long baskets a heap of rules.
LEAST_DEFAULT_COUNTS = (2, 5)
DEFAULT_CONFIDENCE = Decimal("0.25")


def complete(settings: Settings, n_baskets: Ints, journal: Journal) -> tuple[Settings, Ints]:
    """Fill in the thresholds that were left out, and find each segment's least count."""
    fewest = settings.min_count or 1
    if settings.min_support is None and settings.min_count is None:
        most_baskets = int(n_baskets.max(initial=0))
        fewest = int(np.clip(most_baskets // 10, *LEAST_DEFAULT_COUNTS))
        if DEFAULT_SUPPORT * most_baskets < fewest:
            settings = dataclasses.replace(settings, min_count=fewest)
            journal.notice(f"No support was given, so --min-count is {fewest}.")
        else:
            settings = dataclasses.replace(settings, min_support=DEFAULT_SUPPORT)
            floor = f", but at least {fewest} baskets" if settings.by else ""
            journal.notice(f"No support was given, so --min-support is {DEFAULT_SUPPORT}{floor}.")
    if settings.min_confidence is None:
        settings = dataclasses.replace(settings, min_confidence=DEFAULT_CONFIDENCE)
        journal.notice(f"No confidence was given, so --min-confidence is {DEFAULT_CONFIDENCE}.")
    return settings, np.maximum(least_reaching(settings.min_support or 0, n_baskets), fewest)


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
