"""Every condition that a search may use.

Each is a stretch of a *chain*, which is some of a column's codes in some order. So one running sum
over a histogram counts them all.
"""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import combinations
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ruleduck.arrays import Flags, Floats, Ints
from ruleduck.learning.examples.coded import MISSING, Column, Examples
from ruleduck.learning.examples.conditions import (
    ABOVE,
    AT_MOST,
    IN,
    NOT_IN,
    Condition,
    Conjunction,
    simplified,
)
from ruleduck.settings.learning import ExampleSettings

# Up to this many values, every set of them is tried. Beyond it, only those whose rates are extreme.
FEW_VALUES = 5
ROWS_OF_DOUBT = 10
# Leaving out a value that is rarer than these changes next to nothing.
NEGATED_VALUES = 40
# Neighbouring cuts cover nearly the same rows, so no more than these count as separate guesses.
DISTINCT_CUTS = 16

Body = tuple[int, ...]
"""The conditions of a rule, by their numbers in the vocabulary."""
Chain = tuple[int, ...]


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
    chain: Chain
    stretches: Sequence[tuple[int, int, float]]
    """For each: its start, its stop, and the nats that it takes to name it, given the column."""


class Vocabulary:
    def __init__(
        self, examples: Examples, settings: ExampleSettings, targets: Iterable[Floats], style: Style
    ) -> None:
        """`targets` are numbers for each row, by whose means the values of a column are ranked."""
        self._columns, self._offsets = examples.columns, examples.offsets
        self._masks: dict[int, Flags] = {}
        cells: list[int] = []
        operators: list[str] = []
        entries: list[tuple[int, int, int, int, float]] = []
        rankings = _rankings(examples, targets if settings.allows("set") else ())
        for place, (column, ranked) in enumerate(zip(examples.columns, rankings, strict=True)):
            counts = np.bincount(examples.codes[place], minlength=column.n_codes)
            begins: dict[Chain, int] = {}
            for family in _families(column, counts, ranked, settings, style):
                if family.chain not in begins:
                    begins[family.chain] = len(cells)
                    cells += [int(self._offsets[place]) + code for code in family.chain]
                begin = begins[family.chain]
                for start, stop, nats in family.stretches:
                    entries.append((place, len(operators), begin + start, begin + stop, nats))
                operators.append(family.operator)
        table = np.array(entries).reshape(-1, 5).T
        self.column, self._family, self._start, self._stop = table[:4].astype(np.intp, order="C")
        self.nats: Floats = table[4] + math.log(max(len(examples.columns), 1))
        self.operator = np.array(operators, str)[self._family]
        self._cells = np.array(cells, np.intp)

    def __len__(self) -> int:
        return len(self.column)

    def count(self, histograms: Floats, numbers: Ints | slice = slice(None)) -> Floats:
        """Turn a last axis of cells into one of these conditions."""
        starts, stops = self._start[numbers], self._stop[numbers]
        first = starts.min(initial=len(self._cells))
        running = np.zeros((*histograms.shape[:-1], len(self._cells) - first + 1))
        np.cumsum(histograms.take(self._cells[first:], axis=-1), axis=-1, out=running[..., 1:])
        stats: Floats = running.take(stops - first, axis=-1) - running.take(starts - first, axis=-1)
        return stats

    def relatives(self, number: int) -> slice:
        return slice(*self._family.searchsorted([self._family[number], self._family[number] + 1]))

    def mask(self, number: int) -> Flags:
        """Whether the condition holds, for each code of its column."""
        if number not in self._masks:
            place, cells = (
                self.column[number],
                self._cells[self._start[number] : self._stop[number]],
            )
            self._masks[number] = np.zeros(self._columns[place].n_codes, bool)
            self._masks[number][cells - self._offsets[place]] = True
        return self._masks[number]

    def covered(self, body: Body, codes: NDArray[Any], rows: Ints) -> Ints:
        for number in body:
            rows = rows.compress(self.mask(number).take(codes[self.column[number]].take(rows)))
        return rows

    def covers(self, bodies: Iterable[Body], examples: Examples) -> list[Callable[[Ints], Ints]]:
        return [partial(self.covered, body, examples.codes) for body in bodies]

    def conditions(self, body: Body) -> Conjunction:
        return simplified(map(self._condition, body))

    def _condition(self, number: int) -> Condition:
        column, mask = self._columns[self.column[number]], self.mask(number)
        operator = str(self.operator[number])
        named = np.flatnonzero(mask[1:] if operator in (IN, AT_MOST) else ~mask[1:])
        named = named[-1:] if operator in (AT_MOST, ABOVE) else named
        values = tuple(sorted(column.values[place] for place in named))
        return Condition(column.name, column.kind, operator, values, bool(mask[MISSING]))


def _rankings(examples: Examples, targets: Iterable[Floats]) -> list[list[Chain]]:
    """For each column of many categories, its codes by each target's mean, from either end."""
    rankings: list[list[Chain]] = [[] for _ in examples.columns]
    for target in targets:
        excess = (target - np.average(target, weights=examples.weights)) * examples.weights
        for column, codes, found in zip(examples.columns, examples.codes, rankings, strict=True):
            if not column.is_ordered and len(column.values) > FEW_VALUES:
                sums, sizes = (
                    np.bincount(codes, each, column.n_codes)[1:-1]
                    for each in (excess, examples.weights)
                )
                order = np.argsort(sums / (sizes + ROWS_OF_DOUBT), kind="stable") + 1
                found += [tuple(order.tolist()), tuple(order[::-1].tolist())]
    return rankings


def _families(
    column: Column, counts: Ints, ranked: list[Chain], settings: ExampleSettings, style: Style
) -> Iterator[Family]:
    filled = tuple(range(1, column.n_codes))
    may_be_missing = bool(counts[MISSING]) and settings.allows("missing")
    if may_be_missing:
        yield Family(IN, (MISSING,), [(0, 1, math.log(2))])
        yield Family(NOT_IN, filled, [(0, len(filled), math.log(2))])
    for extra in ((), (MISSING,)) if may_be_missing and style.or_missing else ((),):
        if not column.is_ordered:
            yield from _of_categories(filled, bool(counts[-1]), ranked, extra, settings, style)
        elif settings.allows("cut") and column.values:
            chain, cuts = extra + filled + extra, range(1 + len(extra), len(filled) + len(extra))
            nats = math.log(2 * min(len(cuts), DISTINCT_CUTS)) + len(extra)
            yield Family(AT_MOST, chain, [(0, cut, nats) for cut in cuts])
            yield Family(ABOVE, chain, [(cut, len(chain), nats) for cut in reversed(cuts)])


def _of_categories(
    filled: Chain,
    has_others: bool,
    ranked: list[Chain],
    extra: Chain,
    settings: ExampleSettings,
    style: Style,
) -> Iterator[Family]:
    named, ring = filled[:-1], filled + extra

    def nats(size: int) -> float:
        return math.log(math.comb(len(named), size) * size) + len(extra)

    def sets(first: Chain, sizes: Sequence[int], is_negated: bool) -> Iterator[Family]:
        yield Family(IN, extra + first, [(0, len(extra) + size, nats(size)) for size in sizes])
        if is_negated:
            chain = (*first, *(code for code in ring if code not in first))
            yield Family(NOT_IN, chain, [(size, len(chain), nats(size)) for size in sizes])

    for code in named if settings.allows("equal") else ():
        yield from sets((code,), [1], is_negated=False)
    # With two values, != says the same as =.
    is_needed = len(named) + has_others > 2 or not settings.allows("equal")
    for code in named[:NEGATED_VALUES] if settings.allows("not-equal") and is_needed else ():
        yield Family(NOT_IN, ring * 2, [(code, code + len(ring) - 1, nats(1))])
    if settings.allows("set") and 3 < len(named) <= FEW_VALUES:
        for pair in combinations(named, 2):
            yield from sets(pair, [2], is_negated=len(named) > 4)
    sizes = range(2, min(len(named) // 2, style.largest_set) + 1)
    for first in dict.fromkeys(order[: sizes[-1]] for order in ranked):
        yield from sets(first, sizes, is_negated=True)
