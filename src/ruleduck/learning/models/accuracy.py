"""How well a model predicts, beside the best guess that needs no rules."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from ruleduck.arrays import Floats, Ints
from ruleduck.errors import InputError, counted
from ruleduck.journal import Journal
from ruleduck.learning.examples.coded import Examples
from ruleduck.learning.models.model import Model
from ruleduck.learning.models.training import Fit


@dataclass(frozen=True)
class Score:
    """One measurement of a model."""

    measure: str
    """It is `accuracy` for classes, and `rmse`, the root mean squared error, for a number."""
    value: float
    baseline: float
    """The same measure for always guessing the commonest class, or the mean."""


def scores_of(model: Model, summary: Mapping[str, Any]) -> tuple[Score | None, Score | None]:
    """Read the training score and the cross-validated one from a row of `stored_models`."""
    measure = "accuracy" if model.classes else "rmse"

    def score(prefix: str) -> Score | None:
        value = summary[f"{prefix}_score"]
        return None if value is None else Score(measure, value, summary[f"{prefix}_baseline"])

    return score("training"), score("cv")


def on_training_rows(fit: Fit, examples: Examples) -> Score:
    """Measure a model on the rows that it was learnt from, which flatters it."""
    model_total = _total(fit.predict(examples), examples)
    baseline_total = _total(_constant_guess(examples), examples)
    return _averaged(model_total, baseline_total, examples)


def cross_validate(
    examples: Examples, n_folds: int, learn: Callable[[Examples], Fit], journal: Journal
) -> Score:
    """Measure each fold of the rows by a model that was learnt from the other folds.

    The rows are shuffled with a fixed seed, and each class is dealt out evenly.
    """
    # An example stands for several equal rows, which may fall into different folds.
    rows = np.repeat(examples.rows, examples.weights.astype(np.int64))
    if len(rows) < n_folds:
        raise InputError(
            f"--cross-validate is {n_folds}; it must be at most the {counted(len(rows), 'row')}"
        )
    np.random.default_rng(0).shuffle(rows)
    rows = rows[np.argsort(examples.labels[rows], kind="stable")]
    model_total = baseline_total = 0.0
    for fold in range(n_folds):
        journal.starting(f"Cross-validating, fold {fold + 1} of {n_folds}")
        held_out = np.bincount(rows[fold::n_folds], minlength=len(examples)).astype(float)
        training = examples.reweighted(examples.weights - held_out)
        fit = learn(training)
        test = examples.reweighted(held_out)
        model_total += _total(fit.predict(test), test)
        baseline_total += _total(_constant_guess(training), test)
    return _averaged(model_total, baseline_total, examples)


def _constant_guess(training: Examples) -> float:
    """Return the label of the commonest class, or the mean of a number."""
    if training.numbers is None:
        return float(training.class_counts.argmax())
    return float(np.average(training.numbers, weights=training.weights))


def _total(predicted: Floats | Ints | float, test: Examples) -> float:
    """Count the rows whose class is right, or sum the squared errors of a number."""
    if test.numbers is None:
        return float(test.weights @ (predicted == test.labels))
    return float(test.weights @ (predicted - test.numbers) ** 2)


def _averaged(model_total: float, baseline_total: float, examples: Examples) -> Score:
    n_rows = float(examples.weights.sum())
    if examples.classes:
        return Score("accuracy", model_total / n_rows, baseline_total / n_rows)
    return Score("rmse", math.sqrt(model_total / n_rows), math.sqrt(baseline_total / n_rows))
