"""Places rows in a space of few dimensions, where clusters are sought."""

import numpy as np

from ruleduck.arrays import Floats, Ints
from ruleduck.learning.examples.coded import MISSING, Examples
from ruleduck.learning.models.trend import LARGEST_AMOUNT

MOST_DIMENSIONS = 8
# A column of names gives an axis to this many of its values, and one to a missing value.
COMMON_VALUES = 10
# A few wild values must not become a cluster and flatten the rest.
TAILS = (0.005, 0.995)


def coordinates(examples: Examples) -> list[Floats]:
    """Return the leading principal components, with the most important last.

    Each column is first given the same variance, however many axes it takes.
    """
    shares = examples.weights / examples.weights.sum()
    standardised = []
    for place, (column, codes) in enumerate(zip(examples.columns, examples.codes, strict=True)):
        if column.is_ordered:
            axes = _axis_of_amounts(examples.amounts.get(place, codes.astype(float)), codes)
        else:
            common_codes = np.arange(min(column.n_codes, COMMON_VALUES + 1))
            axes = (codes == common_codes[:, None]).astype(float)
        if np.ptp(axes, axis=1).any():
            # Dividing by the range first keeps the squares from overflowing.
            centred = (axes - (axes @ shares)[:, None]) / np.ptp(axes)
            standardised.append(centred / np.sqrt((centred**2 @ shares).sum()))
    if not standardised:
        return []
    points = np.concatenate(standardised)
    _, directions = np.linalg.eigh((points * shares) @ points.T)
    return list(directions[:, -MOST_DIMENSIONS:].T @ points)


def _axis_of_amounts(amounts: Floats, codes: Ints) -> Floats:
    """Return one axis, on which the tails are cut off and a missing value is at the mean."""
    is_seen = (codes != MISSING) & (np.abs(amounts) < LARGEST_AMOUNT)
    if not is_seen.any():
        return np.zeros((1, len(codes)))
    clipped = amounts.clip(*np.quantile(amounts[is_seen], TAILS))
    return np.array([np.where(is_seen, clipped, clipped[is_seen].mean())])
