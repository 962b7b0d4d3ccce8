"""What a model says of its coded examples, given the rows that each of its rules covers."""

from collections.abc import Callable, Sequence

import numpy as np

from ruleduck.arrays import Floats, Ints
from ruleduck.learning.models.model import Model

Cover = Callable[[Ints], Ints]
"""Gives those of some rows that a rule holds for. Every rule has one, but for the default."""


def first_rules(covers: Sequence[Cover], n_rows: int) -> Ints:
    """Return the place of the first rule that holds for each row. The default comes last."""
    fired = np.full(n_rows, len(covers), np.int32)
    rows_left = np.arange(n_rows)
    for place, cover in enumerate(covers):
        fired[cover(rows_left)] = place
        rows_left = rows_left.compress(fired.take(rows_left) > place)
    return fired


def values_of(model: Model, covers: Sequence[Cover], n_rows: int) -> Floats:
    """Predict each row's number, before the trend is added."""
    values = np.array([rule.value for rule in model.rules], float)
    return values[first_rules(covers, n_rows)]


def labels_of(model: Model, covers: Sequence[Cover], n_rows: int) -> Ints:
    """Predict the label of each row's class."""
    if model.form == "set":
        return _labels_by_vote(model, covers, n_rows)
    labels = np.array([model.label_of(rule) for rule in model.rules])
    return labels[first_rules(covers, n_rows)]


def _labels_by_vote(model: Model, covers: Sequence[Cover], n_rows: int) -> Ints:
    *voters, default = model.rules
    everyone = np.arange(n_rows)
    covered = [cover(everyone) for cover in covers]
    labels = np.full(n_rows, model.label_of(default))
    most_votes = np.zeros(n_rows)
    # Classes are counted one at a time, as rows by classes may not fit in memory.
    for label in model.commonest_first:
        votes = np.zeros(n_rows)
        for rule, rows in zip(voters, covered, strict=True):
            if rule.class_counts[label]:
                votes[rows] += rule.class_counts[label]
        labels[votes > most_votes] = label
        most_votes = np.maximum(most_votes, votes)
    return labels
