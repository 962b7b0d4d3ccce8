"""The rows as small integers, and the one way in which they are counted."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ruleduck.arrays import Floats, Ints

MISSING = 0
# As an index, this copies nothing.
EVERY_ROW = slice(None)
# Counting goes by blocks of this many cells, which stay in the processor's cache.
BLOCK = 1 << 16


@dataclass(frozen=True)
class Column:
    """Code 0 is a missing value. Each value or range has a code, and the rest share the last."""

    name: str
    kind: str
    is_ordered: bool
    values: tuple[str, ...]
    """The categories, commonest first; or the cuts, each being the top of a range."""

    @property
    def n_codes(self) -> int:
        return len(self.values) + 2


@dataclass(frozen=True)
class Examples:
    """The distinct coded rows, in an order that depends on nothing but their content."""

    columns: Sequence[Column]
    codes: NDArray[Any]
    """A line for each column."""
    weights: Floats
    """How many rows each one stands for."""
    labels: Ints
    """The index of its class, or 0 if there are no classes."""
    classes: Sequence[str] = ()
    numbers: Floats | None = None
    """The target, if that is a number."""
    strata: Ints | None = None
    """Equal for rows that meet the same `--known` conditions."""
    amounts: Mapping[int, Floats] = field(default_factory=dict)
    """The numeric columns as they are, by place, where the task needs them. NaN is missing."""

    def __len__(self) -> int:
        return len(self.weights)

    @cached_property
    def offsets(self) -> Ints:
        """A *cell* is one code of one column. Each column's first, and then their count."""
        return np.cumsum([0, *(column.n_codes for column in self.columns)])

    def reweighted(self, weights: Floats) -> "Examples":
        """Without the rows whose weight is 0."""
        rows = np.flatnonzero(weights)
        return replace(
            self,
            codes=self.codes.take(rows, axis=1),
            weights=weights[rows],
            labels=self.labels[rows],
            numbers=None if self.numbers is None else self.numbers[rows],
            strata=None if self.strata is None else self.strata[rows],
            amounts={place: each[rows] for place, each in self.amounts.items()},
        )

    @property
    def rows(self) -> Ints:
        return np.arange(len(self))

    @property
    def class_counts(self) -> Floats:
        return np.bincount(self.labels, self.weights, len(self.classes)).astype(float)


@dataclass(frozen=True)
class Tally:
    """What is summed over a set of rows: each measure, apart for each label.

    The sums are called *stats*. They lie along the first axis, measure by measure, and the first
    measure is the number of rows.
    """

    labels: Ints
    n_labels: int
    measures: Sequence[Floats]

    def total(self, rows: Ints) -> Floats:
        return self.by_group(rows, 0, 1)[:, 0]

    def by_group(self, rows: Ints | slice, groups: Ints | int, n_groups: int) -> Floats:
        keys = self.labels[rows].astype(np.intp) * n_groups + groups
        sums = [np.bincount(keys, each[rows], self.n_labels * n_groups) for each in self.measures]
        return np.concatenate(sums, dtype=float).reshape(-1, n_groups)

    def size(self, stats: Floats) -> Floats:
        size: Floats = stats[: self.n_labels].sum(axis=0)
        return size


class Histograms:
    """Counts every cell of every column in one pass over the rows that a rule covers."""

    def __init__(self, codes: NDArray[Any], offsets: Ints, tally: Tally) -> None:
        self.codes, self.tally, self._offsets = codes, tally, offsets
        self._n_keys = int(offsets[-1]) * tally.n_labels
        key_type = np.min_scalar_type(self._n_keys)
        self._keys = np.ascontiguousarray(codes.T, key_type) + offsets[:-1].astype(key_type)
        self._keys += (tally.labels.astype(key_type) * key_type.type(offsets[-1]))[:, None]

    def of(self, rows: Ints) -> Floats:
        """Stats by cells."""
        return self.crossed(rows, ())

    def crossed(self, rows: Ints, columns: Sequence[int]) -> Floats:
        """Stats by each column's codes by cells. Cells before the last column's stay 0."""
        measures, n_labels = self.tally.measures, self.tally.n_labels
        shape = [int(self._offsets[each + 1] - self._offsets[each]) for each in columns]
        first = columns[-1] if columns else 0
        width = self._keys.shape[1] - first
        sums = np.zeros((len(measures), math.prod(shape) * self._n_keys))
        step = max(BLOCK, sums.shape[1]) // max(width, 1) + 1
        for start in range(0, len(rows), step):
            block = rows[start : start + step]
            keys = self._keys.take(block, axis=0)[:, first:].astype(np.intp)
            if columns:
                groups = np.ravel_multi_index([self.codes[each][block] for each in columns], shape)
                keys += (groups * self._n_keys)[:, None]
            for line, measure in zip(sums, measures, strict=True):
                line += np.bincount(keys.reshape(-1), measure.take(block).repeat(width), len(line))
        apart = sums.reshape(len(measures), math.prod(shape), n_labels, -1).swapaxes(1, 2)
        return apart.reshape(len(measures) * n_labels, *shape, -1)
