"""Every condition that a search may use.

Each is a stretch of a *chain*, which is some of a column's codes in some order. So one running sum
over a histogram counts them all.
"""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ruleduck.arrays import Flags, Floats, Ints
from ruleduck.learning.conditions import ABOVE, AT_MOST, IN, NOT_IN, Condition, Conjunction
from ruleduck.learning.conditions import simplified as merged
from ruleduck.learning.examples import MISSING, Column, Examples
from ruleduck.learning.settings import ExampleSettings

# Up to this many values, every set of them is tried. Beyond it, only those whose rates are extreme.
FEW_VALUES = 5
# Leaving out a value that is rarer than these changes next to nothing.
NEGATED_VALUES = 40
ROWS_OF_DOUBT = 10
Body = tuple[int, ...]
"""The conditions of a rule, by their numbers in the vocabulary."""


@dataclass(frozen=True)
class Style:
    largest_set: int
    or_missing: bool
    """Whether a comparison may also admit missing values."""


# Subgroups are there to be read, and with large sets the best ten would differ only in a value.
RULE_STYLE, SUBGROUP_STYLE = Style(20, or_missing=True), Style(3, or_missing=False)


@dataclass(frozen=True)
class Family:
    """Conditions that grow along one chain. They are so alike that a beam takes just one."""

    operator: str
    chain: Sequence[int]
    stops: Sequence[int]
    """A condition holds for the chain's codes up to its stop; for `not in`, for the others."""
    nats: Sequence[float]
    """What it takes to name each, given the column."""


class Vocabulary:
    def __init__(
        self, examples: Examples, settings: ExampleSettings, targets: Iterable[Floats], style: Style
    ) -> None:
        """`targets` are numbers for each row, by whose means the values of a column are ranked."""
        self._columns = examples.columns
        self._families: list[Family] = []
        self._masks: dict[int, Flags] = {}
        chain: list[int] = []
        entries: list[tuple[int, int, int, int, int, float]] = []
        rankings = _rankings(examples, targets if settings.allows("set") else ())
        for place, (column, ranked) in enumerate(zip(examples.columns, rankings, strict=True)):
            counts = np.bincount(examples.codes[place], minlength=column.n_codes)
            for family in _families(column, counts, ranked, settings, style):
                begin, number = len(chain), len(self._families)
                self._families.append(family)
                chain += [int(examples.offsets[place]) + code for code in family.chain]
                for stop, nats in zip(family.stops, family.nats, strict=True):
                    ends = (stop, len(family.chain)) if family.operator == NOT_IN else (0, stop)
                    entries.append((place, number, stop, begin + ends[0], begin + ends[1], nats))
        table = np.array(entries).reshape(-1, 6).T
        self.column, self.family, self._stop, self._from, self._to = table[:5].astype(np.intp)
        self.nats: Floats = table[5] + math.log(max(len(examples.columns), 1))
        self.operator = np.array([each.operator for each in self._families], str)[self.family]
        self._chain = np.array(chain, np.intp)

    def __len__(self) -> int:
        return len(self.column)

    def count(self, histograms: Floats, numbers: Ints | slice = slice(None)) -> Floats:
        """Turn a last axis of cells into one of these conditions."""
        running = np.zeros((*histograms.shape[:-1], len(self._chain) + 1))
        np.cumsum(histograms.take(self._chain, axis=-1), axis=-1, out=running[..., 1:])
        return running.take(self._to[numbers], -1) - running.take(self._from[numbers], -1)

    def relatives(self, number: int) -> slice:
        return slice(*self.family.searchsorted([self.family[number], self.family[number] + 1]))

    def mask(self, number: int) -> Flags:
        """Whether the condition holds, for each code of its column."""
        if number not in self._masks:
            family, stop = self._families[self.family[number]], self._stop[number]
            codes = family.chain[stop:] if family.operator == NOT_IN else family.chain[:stop]
            self._masks[number] = np.zeros(self._columns[self.column[number]].n_codes, bool)
            self._masks[number][list(codes)] = True
        return self._masks[number]

    def holds(self, number: int, codes: NDArray[Any], rows: Ints) -> Flags:
        return self.mask(number).take(codes[self.column[number]].take(rows))

    def covered(self, body: Body, codes: NDArray[Any], rows: Ints) -> Ints:
        for number in body:
            rows = rows.compress(self.holds(number, codes, rows))
        return rows

    def conditions(self, body: Body) -> Conjunction:
        return merged(map(self._condition, body))

    def _condition(self, number: int) -> Condition:
        column, family = self._columns[self.column[number]], self._families[self.family[number]]
        codes = [code for code in family.chain[: self._stop[number]] if code != MISSING]
        if family.operator in (AT_MOST, ABOVE):
            codes = [codes[-1] - (family.operator == ABOVE)]
        values = tuple(sorted(column.values[code - 1] for code in codes))
        or_missing = bool(self.mask(number)[MISSING])
        return Condition(column.name, column.kind, family.operator, values, or_missing)


def _rankings(examples: Examples, targets: Iterable[Floats]) -> list[list[list[int]]]:
    """For each column of many categories, its codes by each target's mean, from either end."""
    rankings: list[list[list[int]]] = [[] for _ in examples.columns]
    for target in targets:
        excess = (target - np.average(target, weights=examples.weights)) * examples.weights
        for column, codes, found in zip(examples.columns, examples.codes, rankings, strict=True):
            if not column.is_ordered and len(column.values) > FEW_VALUES:
                sums, sizes = (
                    np.bincount(codes, each, column.n_codes)[1:-1]
                    for each in (excess, examples.weights)
                )
                order = (np.argsort(sums / (sizes + ROWS_OF_DOUBT), kind="stable") + 1).tolist()
                found += [order, order[::-1]]
    return rankings


def _families(
    column: Column, counts: Ints, ranked: list[list[int]], settings: ExampleSettings, style: Style
) -> Iterator[Family]:
    filled = list(range(1, column.n_codes))
    may_be_missing = bool(counts[MISSING]) and settings.allows("missing")
    if may_be_missing:
        yield Family(IN, [MISSING], [1], [math.log(2)])
        yield Family(NOT_IN, filled, [0], [math.log(2)])
    for extra in ([], [MISSING]) if may_be_missing and style.or_missing else ([],):
        if column.is_ordered and settings.allows("cut") and column.values:
            stops = range(1 + len(extra), len(filled) + len(extra))
            # Neighbouring cuts cover nearly the same rows, so they are not all separate guesses.
            nats = [math.log(2 * min(len(stops), 16)) + len(extra)] * len(stops)
            yield Family(AT_MOST, [*extra, *filled], stops, nats)
            yield Family(ABOVE, [*extra, *reversed(filled)], stops, nats)
        elif not column.is_ordered:
            yield from _of_categories(filled, counts, ranked, extra, settings, style.largest_set)


def _of_categories(
    filled: list[int],
    counts: Ints,
    ranked: list[list[int]],
    extra: list[int],
    settings: ExampleSettings,
    largest_set: int,
) -> Iterator[Family]:
    n_values, has_others = len(filled) - 1, bool(counts[filled[-1]])

    def families(first: Sequence[int], sizes: Sequence[int], *operators: str) -> Iterator[Family]:
        nats = [math.log(math.comb(n_values, size) * size) + len(extra) for size in sizes]
        if IN in operators:
            yield Family(IN, [*extra, *first], [size + len(extra) for size in sizes], nats)
        if NOT_IN in operators:
            rest = [code for code in filled if code not in first]
            yield Family(NOT_IN, [*first, *rest, *extra], sizes, nats)

    # With two values, != says the same as =.
    is_negated = settings.allows("not-equal") and (
        n_values + has_others > 2 or not settings.allows("equal")
    )
    for code in filled[:-1] if settings.allows("equal") else ():
        yield from families([code], [1], IN)
    for code in filled[:-1][:NEGATED_VALUES] if is_negated else ():
        yield from families([code], [1], NOT_IN)
    if settings.allows("set") and 3 < n_values <= FEW_VALUES:
        for pair in combinations(filled[:-1], 2):
            yield from families(pair, [2], IN, *[NOT_IN] * (n_values > 4))
    sizes = range(2, min(n_values // 2, largest_set) + 1)
    for order in dict.fromkeys(tuple(each[: sizes[-1]]) for each in ranked):
        yield from families(order, sizes, IN, NOT_IN)
