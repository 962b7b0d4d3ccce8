"""Places rows in a space of few dimensions, where clusters are sought."""

import numpy as np

from ruleduck.arrays import Floats
from ruleduck.learning.examples.coded import MISSING, Examples

MOST_DIMENSIONS = 8
COMMON_VALUES = 10
# A few wild values must not become a cluster and flatten the rest.
TAILS = (0.005, 0.995)


def coordinates(examples: Examples) -> list[Floats]:
    """The leading principal components, once each column has been given the same variance."""
    weights, axes = examples.weights / examples.weights.sum(), []
    for place, (column, codes) in enumerate(zip(examples.columns, examples.codes, strict=True)):
        if column.is_ordered:
            values = examples.amounts.get(place, codes.astype(float))
            is_seen = (codes != MISSING) & (np.abs(values) < 1e100)
            if not is_seen.any():
                continue
            values = values.clip(*np.quantile(values[is_seen], TAILS))
            lines = np.where(is_seen, values, values[is_seen].mean())[None]
        else:
            lines = 1.0 * (codes == np.arange(min(column.n_codes, COMMON_VALUES + 1))[:, None])
        if np.ptp(lines, axis=1).any():
            lines = (lines - (lines @ weights)[:, None]) / np.ptp(lines)
            axes.append(lines / np.sqrt((lines**2 @ weights).sum()))
    if not axes:
        return []
    points = np.concatenate(axes)
    directions = np.linalg.eigh((points * weights) @ points.T)[1][:, -MOST_DIMENSIONS:]
    return list(directions.T @ points)
