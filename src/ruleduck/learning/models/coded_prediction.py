"""What a model says of its coded examples, given the rows that each of its rules covers."""

from collections.abc import Callable, Sequence

import numpy as np

from ruleduck.arrays import Floats, Ints
from ruleduck.learning.models.model import Model

Cover = Callable[[Ints], Ints]
"""Gives those of some rows that a rule holds for. The default has none."""


def first_rules(covers: Sequence[Cover], n_rows: int) -> Ints:
    """For each row, the place of its rule in a list. The default comes after the last."""
    fired, rows = np.full(n_rows, len(covers), np.int32), np.arange(n_rows)
    for place, cover in enumerate(covers):
        fired[cover(rows)] = place
        rows = rows.compress(fired.take(rows) > place)
    return fired


def values_of(model: Model, covers: Sequence[Cover], n_rows: int) -> Floats:
    """Each row's number, before the trend is added."""
    return np.array([rule.value for rule in model.rules], float)[first_rules(covers, n_rows)]


def labels_of(model: Model, covers: Sequence[Cover], n_rows: int) -> Ints:
    if model.form != "set":
        return np.array(list(map(model.label_of, model.rules)))[first_rules(covers, n_rows)]
    everyone = np.arange(n_rows)
    covered = [cover(everyone) for cover in covers]
    labels, most = np.full(n_rows, model.label_of(model.rules[-1])), np.zeros(n_rows)
    for label in model.commonest_first:  # One at a time, as rows by classes may not fit in memory.
        votes = np.zeros(n_rows)
        for rule, rows in zip(model.rules[:-1], covered, strict=True):
            if rule.class_counts[label]:
                votes[rows] += rule.class_counts[label]
        labels[votes > most] = label
        most = np.maximum(most, votes)
    return labels
