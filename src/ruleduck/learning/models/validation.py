"""How well a model predicts, beside the best guess that needs no rules."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from ruleduck.arrays import Floats, Ints
from ruleduck.errors import InputError, counted
from ruleduck.journal import Journal
from ruleduck.learning.examples.coded import Examples
from ruleduck.learning.models.fitting import Fit


@dataclass(frozen=True)
class Scores:
    """Accuracy for classes, and the root mean squared error for a number."""

    model: float
    baseline: float
    """Of always guessing the commonest class, or the mean."""


def _sums(fit: Fit, training: Examples, test: Examples) -> Floats:
    def total(predicted: Floats | Ints | float) -> float:
        if test.numbers is None:
            return float(test.weights @ (predicted == test.labels))
        return float(test.weights @ (predicted - test.numbers) ** 2)

    if training.numbers is None:
        guess = float(training.class_counts.argmax())
    else:
        guess = float(np.average(training.numbers, weights=training.weights))
    return np.array([total(fit.predict(test)), total(guess)])


def _scores(sums: Floats, examples: Examples) -> Scores:
    means = (sums / examples.weights.sum()).tolist()
    return Scores(*(means if examples.classes else map(math.sqrt, means)))


def on_training_rows(fit: Fit, examples: Examples) -> Scores:
    return _scores(_sums(fit, examples, examples), examples)


def cross_validate(
    examples: Examples, n_folds: int, learn: Callable[[Examples], Fit], journal: Journal
) -> Scores:
    """The rows are shuffled with a fixed seed, and each class is dealt out evenly."""
    rows = np.repeat(examples.rows, examples.weights.astype(np.int64))
    if len(rows) < n_folds:
        raise InputError(
            f"--cross-validate is {n_folds}; it must be at most the {counted(len(rows), 'row')}"
        )
    np.random.default_rng(0).shuffle(rows)
    rows = rows[np.argsort(examples.labels[rows], kind="stable")]
    sums = np.zeros(2)
    for fold in range(n_folds):
        journal.starting(f"Cross-validating, fold {fold + 1} of {n_folds}")
        held_out = np.bincount(rows[fold::n_folds], minlength=len(examples)).astype(float)
        training = examples.reweighted(examples.weights - held_out)
        sums += _sums(learn(training), training, examples.reweighted(held_out))
    return _scores(sums, examples)
