"""Draws the sample in which rules are sought, when there are too many rows to search them all."""

import math
from typing import NamedTuple

import numpy as np

from ruleduck.arrays import Floats
from ruleduck.learning.examples.coded import Examples


class Sample(NamedTuple):
    examples: Examples
    """The rows that were drawn, weighted so as to stand for all."""
    overstatement: float
    """The factor by which those weights overstate the evidence, and so by which prices rise."""


def sample_of(examples: Examples, size: int) -> Sample:
    """Draw about `size` rows, the same ones every time. Rare classes are kept whole."""
    if len(examples) <= size:
        return Sample(examples, 1)
    counts = examples.class_counts
    shares = np.minimum(_quota(counts, size) / np.maximum(counts, 1), 1)
    chances = shares[examples.labels]
    drawn = np.random.default_rng(0).binomial(examples.weights.astype(np.int64), chances)
    weights = np.round(drawn / chances)  # Whole weights keep the sums exact.
    largest_share = shares[counts > 0].max()
    overstatement = (1 + math.log(largest_share / shares.min())) / largest_share
    return Sample(examples.reweighted(weights), overstatement)


def _quota(class_counts: Floats, size: int) -> float:
    """Return the most rows to draw from any class. What a small class leaves goes to the others.

    >>> _quota(np.array([1000.0, 10, 500]), size=300)
    145.0
    """
    rising = np.sort(class_counts)
    rows_of_smaller_classes = np.cumsum(rising) - rising
    n_classes_left = np.arange(len(rising), 0, -1)
    return float(((size - rows_of_smaller_classes) / n_classes_left).max())
