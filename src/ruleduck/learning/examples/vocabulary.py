"""Every condition that a search may use.

Each is a stretch of a *chain*, which is some of a column's codes in some order. So one running sum
over a histogram counts them all. Say that `age` is cut at 30 and 50, so its codes are 1, 2 and 3:

    chain     1  2  3
    rows      4  7  2
    running   0  4  11  13

`age <= 50` is the stretch from 0 to 2, and has 11 - 0 rows.
`age > 30` is the stretch from 1 to 3, and has 13 - 4.
"""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import combinations
from typing import Any, NamedTuple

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
# Values are ranked as if each had this many more rows at the mean, so that rare ones do not lead.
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


RULE_STYLE = Style(largest_set=20, or_missing=True)
# Subgroups are there to be read, and with large sets the best ten would differ only in a value.
SUBGROUP_STYLE = Style(largest_set=3, or_missing=False)


class Stretch(NamedTuple):
    """One condition: it holds for the codes of its chain from `start` up to `stop`."""

    start: int
    stop: int
    nats: float
    """What it takes to name it, given the column."""


@dataclass(frozen=True)
class Family:
    """Conditions that grow along one chain. They are so alike that a beam takes just one."""

    operator: str
    chain: Chain
    stretches: Sequence[Stretch]


class Vocabulary:
    """The conditions, by number. Each public array has an entry for each of them."""

    def __init__(
        self, examples: Examples, settings: ExampleSettings, targets: Iterable[Floats], style: Style
    ) -> None:
        """`targets` are numbers for each row, by whose means the values of a column are ranked."""
        self._columns = examples.columns
        self._offsets = examples.offsets
        self._masks: dict[int, Flags] = {}

        # The chains are laid end to end in `cells`. The other lists have an entry for each family.
        cells: list[int] = []
        families: list[Family] = []
        places: list[int] = []
        chain_starts: list[int] = []
        rankings = _rankings(examples, targets if settings.allows("set") else ())
        for place, column in enumerate(examples.columns):
            counts = np.bincount(examples.codes[place], minlength=column.n_codes)
            laid: dict[Chain, int] = {}
            for family in _families(column, counts, rankings[place], settings, style):
                if family.chain not in laid:
                    laid[family.chain] = len(cells)
                    cells += [int(self._offsets[place]) + code for code in family.chain]
                families.append(family)
                places.append(place)
                chain_starts.append(laid[family.chain])
        self._cells = np.array(cells, np.intp)

        sizes = np.array([len(family.stretches) for family in families], np.intp)
        self._family = np.arange(len(families)).repeat(sizes)
        stretches = [stretch for family in families for stretch in family.stretches]
        chain_start = np.array(chain_starts, np.intp).repeat(sizes)
        self._start = chain_start + np.array([each.start for each in stretches], np.intp)
        self._stop = chain_start + np.array([each.stop for each in stretches], np.intp)
        self.column = np.array(places, np.intp).repeat(sizes)
        self.operator = np.array([family.operator for family in families], str).repeat(sizes)
        nats_of_column = math.log(max(len(examples.columns), 1))
        self.nats: Floats = np.array([each.nats for each in stretches], float) + nats_of_column

    def __len__(self) -> int:
        return len(self.column)

    def count(self, histograms: Floats, numbers: Ints | slice = slice(None)) -> Floats:
        """Turn a last axis of cells into one of these conditions."""
        starts, stops = self._start[numbers], self._stop[numbers]
        # The running sum leaves out the chains before the first that is asked for.
        first = starts.min(initial=len(self._cells))
        running = np.zeros((*histograms.shape[:-1], len(self._cells) - first + 1))
        np.cumsum(histograms.take(self._cells[first:], axis=-1), axis=-1, out=running[..., 1:])
        stats: Floats = running.take(stops - first, axis=-1) - running.take(starts - first, axis=-1)
        return stats

    def relatives(self, number: int) -> slice:
        """The numbers of the conditions in this one's family."""
        family = self._family[number]
        start, stop = self._family.searchsorted([family, family + 1])
        return slice(start, stop)

    def mask(self, number: int) -> Flags:
        """Whether the condition holds, for each code of its column."""
        if number not in self._masks:
            place = self.column[number]
            cells = self._cells[self._start[number] : self._stop[number]]
            self._masks[number] = np.zeros(self._columns[place].n_codes, bool)
            self._masks[number][cells - self._offsets[place]] = True
        return self._masks[number]

    def covered(self, body: Body, codes: NDArray[Any], rows: Ints) -> Ints:
        """Those of the rows that meet every condition of a rule."""
        for number in body:
            codes_of_rows = codes[self.column[number]].take(rows)
            rows = rows.compress(self.mask(number).take(codes_of_rows))
        return rows

    def covers(self, bodies: Iterable[Body], examples: Examples) -> list[Callable[[Ints], Ints]]:
        return [partial(self.covered, body, examples.codes) for body in bodies]

    def conditions(self, body: Body) -> Conjunction:
        return simplified(map(self._condition, body))

    def _condition(self, number: int) -> Condition:
        column = self._columns[self.column[number]]
        operator = str(self.operator[number])
        mask = self.mask(number)
        # `in` and `<=` name values that they admit, and their opposites those that they do not.
        is_admitted = mask[MISSING + 1 :]
        named = np.flatnonzero(is_admitted if operator in (IN, AT_MOST) else ~is_admitted)
        if operator in (AT_MOST, ABOVE):  # A cut is the top of the highest range below it.
            named = named[-1:]
        values = tuple(sorted(column.values[place] for place in named))
        return Condition(column.name, column.kind, operator, values, bool(mask[MISSING]))


def _rankings(examples: Examples, targets: Iterable[Floats]) -> list[list[Chain]]:
    """For each column of many categories, its codes by each target's mean, from either end."""
    rankings: list[list[Chain]] = [[] for _ in examples.columns]
    weights = examples.weights
    for target in targets:
        excess = (target - np.average(target, weights=weights)) * weights
        for column, codes, chains in zip(examples.columns, examples.codes, rankings, strict=True):
            if column.is_ordered or len(column.values) <= FEW_VALUES:
                continue
            named = np.arange(1, len(column.values) + 1)
            sums = np.bincount(codes, excess, column.n_codes)[named]
            sizes = np.bincount(codes, weights, column.n_codes)[named]
            rising = named[np.argsort(sums / (sizes + ROWS_OF_DOUBT), kind="stable")].tolist()
            chains += [tuple(rising), tuple(reversed(rising))]
    return rankings


def _families(
    column: Column, counts: Ints, ranked: list[Chain], settings: ExampleSettings, style: Style
) -> Iterator[Family]:
    """The conditions on one column. `counts` has the number of examples with each code."""
    filled = tuple(range(1, column.n_codes))
    # Each comparison comes once with each of these: the further codes that it admits.
    extras: list[Chain] = [()]
    if counts[MISSING] and settings.allows("missing"):
        yield Family(IN, (MISSING,), [Stretch(0, 1, math.log(2))])
        yield Family(NOT_IN, filled, [Stretch(0, len(filled), math.log(2))])
        if style.or_missing:
            extras.append((MISSING,))
    for extra in extras:
        if not column.is_ordered:
            categories = _Categories(filled, extra)
            has_others = bool(counts[-1])
            yield from categories.single_values(has_others, settings)
            yield from categories.sets(ranked, settings, style)
        elif settings.allows("cut") and column.values:
            yield from _cuts(filled, extra)


def _cuts(filled: Chain, extra: Chain) -> Iterator[Family]:
    # The extra codes stand at both ends, so that a stretch from either end holds them.
    chain = extra + filled + extra
    cuts = range(len(extra) + 1, len(extra) + len(filled))
    nats = math.log(2 * min(len(cuts), DISTINCT_CUTS)) + len(extra)
    yield Family(AT_MOST, chain, [Stretch(0, cut, nats) for cut in cuts])
    yield Family(ABOVE, chain, [Stretch(cut, len(chain), nats) for cut in reversed(cuts)])


class _Categories:
    """Makes the conditions on a column of categories, each of which also admits `extra`."""

    def __init__(self, filled: Chain, extra: Chain) -> None:
        self._named = filled[:-1]  # The last code is that of all other values.
        self._extra = extra
        self._codes = filled + extra

    def single_values(self, has_others: bool, settings: ExampleSettings) -> Iterator[Family]:
        if settings.allows("equal"):
            for code in self._named:
                yield self._among((code,), sizes=[1])
        # With two values, != says the same as =.
        is_needed = len(self._named) + has_others > 2 or not settings.allows("equal")
        if settings.allows("not-equal") and is_needed:
            # In two turns of the codes, all but any one of them make a stretch: it starts just
            # after that code, whose place is one less than itself.
            two_turns = self._codes + self._codes
            for code in self._named[:NEGATED_VALUES]:
                others = Stretch(code, code + len(self._codes) - 1, self._nats(1))
                yield Family(NOT_IN, two_turns, [others])

    def sets(
        self, ranked: list[Chain], settings: ExampleSettings, style: Style
    ) -> Iterator[Family]:
        """A set has at most half of the values, since a larger one is the negation of the rest."""
        n_named = len(self._named)
        if settings.allows("set") and 3 < n_named <= FEW_VALUES:
            for pair in combinations(self._named, 2):
                yield self._among(pair, sizes=[2])
                if n_named > 4:  # Of four values, those outside a pair are another pair.
                    yield self._outside(pair, sizes=[2])
        largest = min(n_named // 2, style.largest_set)
        sizes = range(2, largest + 1)
        for leaders in dict.fromkeys(order[:largest] for order in ranked):
            yield self._among(leaders, sizes)
            yield self._outside(leaders, sizes)

    def _among(self, leaders: Chain, sizes: Sequence[int]) -> Family:
        """For each size, the condition that a value is among so many of the first leaders."""
        n_extra = len(self._extra)
        stretches = [Stretch(0, n_extra + size, self._nats(size)) for size in sizes]
        return Family(IN, self._extra + leaders, stretches)

    def _outside(self, leaders: Chain, sizes: Sequence[int]) -> Family:
        """For each size, the condition that a value is none of so many of the first leaders."""
        chain = leaders + tuple(code for code in self._codes if code not in leaders)
        stretches = [Stretch(size, len(chain), self._nats(size)) for size in sizes]
        return Family(NOT_IN, chain, stretches)

    def _nats(self, size: int) -> float:
        """What it takes to name a set of this size."""
        return math.log(math.comb(len(self._named), size) * size) + len(self._extra)
