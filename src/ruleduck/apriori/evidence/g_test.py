"""The G-test of a two-by-two table, against an expected count that is given.

Of 1,000 baskets, 100 have gin and 200 have tonic, so chance would give 20 with both. Forty are far
more than that, unless the sizes of the baskets explain 35 of them:

>>> both, gin, tonic = np.array([40, 40]), np.array([100, 100]), np.array([200, 200])
>>> z_scores(both, gin, tonic, expected=np.array([20.0, 35.0])).round(2).tolist()
[4.88, 1.15]
"""

import math
from statistics import NormalDist

import numpy as np

from ruleduck.arrays import Floats, Ints

# Fewer customers than this are no evidence, however rare their items are.
FEWEST_WITNESSES = 3
# The logarithm of the smallest chance that a double holds with ease.
LEAST_LOG_CHANCE = -700


def z_scores(both: Ints, one: Ints, other: Ints, expected: Floats) -> Floats:
    """Say by how many standard errors each count exceeds the expected one. A shortfall is negative.

    The table has the sides' true counts, in a shop with just so many baskets that independence
    would give the expected count. For the textbook's expected count, that is the shop itself.
    """
    excess = both - expected
    one_alone, other_alone = one - expected, other - expected
    neither = one_alone * other_alone / expected
    of_agreeing = _deviance(expected, excess) + _deviance(neither, excess)
    of_differing = _deviance(one_alone, -excess) + _deviance(other_alone, -excess)
    half_g = of_agreeing + of_differing
    z: Floats = np.sign(excess) * np.sqrt(2 * np.maximum(half_g, 0))
    return z


def _deviance(expected: Floats, excess: Floats) -> Floats:
    """Return one cell's O ln(O / E), which is 0 where the cell is empty."""
    observed = expected + excess
    is_filled = (observed > 0) & (expected > 0)
    ratios = np.divide(observed, expected, out=np.ones(len(observed)), where=is_filled)
    deviance: Floats = observed * np.log(ratios)
    return deviance


def z_of_customers(z: Floats, counts: Ints, repeats: Floats) -> Floats:
    """Count customers for witnesses, and not baskets.

    If each has bought a rule's items four times, there are a quarter as many witnesses. G is then
    divided by four, and z is its root.

    >>> z_of_customers(np.array([10.0, 10.0]), np.array([40, 40]), np.array([4.0, 40.0])).tolist()
    [5.0, 0.0]
    """
    return np.where(counts >= FEWEST_WITNESSES * repeats, z / np.sqrt(repeats), 0)


def z_of_luck(n_items: int, size: int) -> float:
    """Return the z that luck would give to one of all the itemsets of a size.

    A rule below it has an adjusted p-value of 1, so nothing more need be known of it.

    >>> round(z_of_luck(n_items=1000, size=2), 2)
    4.61
    """
    n_itemsets = max(math.comb(n_items, size), 2)
    log_chance = max(-math.log(n_itemsets), LEAST_LOG_CHANCE)
    return -NormalDist().inv_cdf(math.exp(log_chance))
