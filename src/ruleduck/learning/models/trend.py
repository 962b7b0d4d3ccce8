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
DIGITS = 10
# A column is left out if the terms so far, and the rules, explain all but this share of it.
COLLINEAR = 1e-4


@dataclass(frozen=True)
class Term:
    """`slope` times a column, which is held to the range seen, and is `fill` if missing."""

    column: str
    kind: str
    slope: float
    low: float
    high: float
    fill: float

    def inputs(self, amounts: Floats) -> Floats:
        return np.where(np.isnan(amounts), self.fill, amounts.clip(self.low, self.high))


def trend_of(terms: Sequence[Term], examples: Examples) -> Floats:
    amounts = {examples.columns[place].name: each for place, each in examples.amounts.items()}
    parts = (term.slope * term.inputs(amounts[term.column]) for term in terms)
    return sum(parts, np.zeros(len(examples)))


def term_cost(examples: Examples, price: float) -> float:
    """The nats of naming a column and giving its slope."""
    return price * (math.log(len(examples.amounts) + 1) + math.log(len(examples)) / 2)


def fit_trend(examples: Examples, numbers: Floats, groups: Ints, price: float) -> list[Term]:
    """Least squares within the groups, adding the most useful column while it is worth its cost."""
    weights, terms, inputs = examples.weights, [], []
    for place, amounts in examples.amounts.items():
        if (is_finite := np.abs(amounts) < 1e100).any():
            seen, column = amounts[is_finite], examples.columns[place]
            mean = float(np.average(seen, weights=weights[is_finite]))
            low, high = float(seen.min()), float(seen.max())
            terms.append(Term(column.name, column.kind, 1, low, high, mean))
            inputs.append(terms[-1].inputs(amounts))
    sizes = np.maximum(np.bincount(groups, weights), 1e-9)
    centred = np.array(
        [
            each - (np.bincount(groups, each * weights) / sizes)[groups]
            for each in (*inputs, numbers)
        ]
    )
    products = (centred * weights) @ centred.T
    floors = [COLLINEAR * weights.sum() * each.var() for each in inputs]
    varies = np.array([term.low < term.high for term in terms], bool)
    chosen: list[int] = []
    left, rounding = products.copy(), 1e-12 * weights.sum() * numbers.var()
    while len(chosen) < MOST_TERMS and left[-1, -1] > rounding:
        spread = left.diagonal()[:-1]
        is_new = varies & (spread > floors)
        gains = np.where(is_new, left[-1, :-1] ** 2 / np.where(is_new, spread, 1), 0)
        share_left = max(1 - gains.max(initial=0) / left[-1, -1], 1e-12)
        if -weights.sum() / 2 * math.log(share_left) <= term_cost(examples, price) + 1e-9:
            break
        chosen.append(best := int(gains.argmax()))
        left -= np.outer(left[best], left[best] / left[best, best])
    chosen.sort()
    scale = np.sqrt(products.diagonal()[chosen])
    correlations = products[np.ix_(chosen, chosen)] / np.outer(scale, scale)
    slopes = np.linalg.solve(correlations, products[chosen, -1] / scale) / scale
    return [
        replace(terms[place], slope=float(f"{slope:.{DIGITS}g}"))
        for place, slope in zip(chosen, slopes, strict=True)
    ]
