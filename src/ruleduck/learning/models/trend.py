"""The straight-line part of a regression, which all rules share.

Rules say where a number steps. Without a trend, it would take many steps to follow a slope.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ruleduck.arrays import Floats, Ints
from ruleduck.learning.examples.coded import Examples

MOST_TERMS = 12
# A slope is rounded to this many digits, so that the last bits of a sum do not show in a model.
DIGITS = 10
# An amount beyond this, whose square might overflow, counts as not seen.
LARGEST_AMOUNT = 1e100
# Less than this share of the variance is only rounding.
ROUNDING = 1e-12
# A column is left out if the terms so far, and the rules, explain all but this share of it.
COLLINEAR = 1e-4
# In the table of sums of products, the target comes after all the inputs.
TARGET = -1


@dataclass(frozen=True)
class Term:
    """A term is `slope` times a column, which is held to the range seen, or `fill` if missing."""

    column: str
    kind: str
    slope: float
    low: float
    high: float
    fill: float

    def inputs(self, amounts: Floats) -> Floats:
        return np.where(np.isnan(amounts), self.fill, amounts.clip(self.low, self.high))


def trend_of(terms: Sequence[Term], examples: Examples) -> Floats:
    """Return the sum of the terms for each example."""
    amounts = {examples.columns[place].name: each for place, each in examples.amounts.items()}
    parts = (term.slope * term.inputs(amounts[term.column]) for term in terms)
    return sum(parts, np.zeros(len(examples)))


def term_cost(examples: Examples, price: float) -> float:
    """Return the nats of naming a column and giving its slope."""
    return price * (math.log(len(examples.amounts) + 1) + math.log(len(examples)) / 2)


def fit_trend(examples: Examples, numbers: Floats, groups: Ints, price: float) -> list[Term]:
    """Fit the numbers by least squares, where each group of rows has a constant of its own."""
    weights = examples.weights
    terms, inputs = _candidates(examples)
    # Taking away each group's mean leaves what the rules do not explain.
    sizes = np.maximum(np.bincount(groups, weights), 1e-9)
    centred = np.array(
        [
            each - (np.bincount(groups, each * weights) / sizes)[groups]
            for each in (*inputs, numbers)
        ]
    )
    products = (centred * weights) @ centred.T
    n_rows = weights.sum()
    least_spreads = [
        COLLINEAR * n_rows * each.var() if term.low < term.high else np.inf
        for term, each in zip(terms, inputs, strict=True)
    ]
    least_error = ROUNDING * n_rows * numbers.var()
    chosen = _chosen(products, least_spreads, least_error, n_rows, term_cost(examples, price))
    return [
        replace(terms[place], slope=float(f"{slope:.{DIGITS}g}"))
        for place, slope in zip(chosen, _slopes(products, chosen), strict=True)
    ]


def _candidates(examples: Examples) -> tuple[list[Term], list[Floats]]:
    """Return a term of slope 1 for each numeric column, and its input for each example."""
    terms = []
    inputs = []
    for place, amounts in examples.amounts.items():
        is_seen = np.abs(amounts) < LARGEST_AMOUNT
        if not is_seen.any():
            continue
        column = examples.columns[place]
        seen = amounts[is_seen]
        mean = float(np.average(seen, weights=examples.weights[is_seen]))
        term = Term(column.name, column.kind, 1, float(seen.min()), float(seen.max()), fill=mean)
        terms.append(term)
        inputs.append(term.inputs(amounts))
    return terms, inputs


def _chosen(
    products: Floats, least_spreads: Sequence[float], least_error: float, n_rows: float, cost: float
) -> list[int]:
    """Add the most useful input for as long as it is worth its `cost`, and return their places.

    `products` has the sum of products of each pair of inputs. The target is the last of them.
    """
    chosen: list[int] = []
    unexplained = products.copy()
    while len(chosen) < MOST_TERMS:
        squared_error = unexplained[TARGET, TARGET]
        if not squared_error > least_error:
            break
        spreads = unexplained.diagonal()[:TARGET]
        covariances = unexplained[TARGET, :TARGET]
        is_new = spreads > least_spreads
        gains = np.where(is_new, covariances**2 / np.where(is_new, spreads, 1), 0)
        share_left = max(1 - gains.max(initial=0) / squared_error, ROUNDING)
        nats_saved = -n_rows / 2 * math.log(share_left)
        if nats_saved <= cost + 1e-9:
            break
        best = int(gains.argmax())
        chosen.append(best)
        # Take what this input explains out of the target, and out of every other input.
        unexplained -= np.outer(unexplained[best], unexplained[best] / unexplained[best, best])
    return sorted(chosen)


def _slopes(products: Floats, chosen: list[int]) -> Floats:
    """Solve the normal equations. They are scaled first, since columns may have any unit."""
    scale = np.sqrt(products.diagonal()[chosen])
    correlations = products[np.ix_(chosen, chosen)] / np.outer(scale, scale)
    return np.asarray(np.linalg.solve(correlations, products[chosen, TARGET] / scale) / scale)
