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
    """A column whose values have been replaced by codes.

    Code 0 is a missing value. Each value or range has a code, and the rest share the last.
    """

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
    """The codes, with a line for each column and a place in it for each example."""
    weights: Floats
    """How many rows each example stands for."""
    labels: Ints
    """The index of each example's class, or 0 if there are no classes."""
    classes: Sequence[str] = ()
    numbers: Floats | None = None
    """The target, if that is a number."""
    strata: Ints | None = None
    """A number that is equal for rows that meet the same `--known` conditions."""
    amounts: Mapping[int, Floats] = field(default_factory=dict)
    """The numeric columns as they are, by place, where the task needs them. NaN is missing."""

    def __len__(self) -> int:
        return len(self.weights)

    @cached_property
    def offsets(self) -> Ints:
        """The number of each column's first cell, and then the count of all cells.

        A *cell* is one code of one column, and a histogram has a place for each.
        """
        return np.cumsum([0, *(column.n_codes for column in self.columns)])

    def reweighted(self, weights: Floats) -> "Examples":
        """Return the examples with new weights, and without those whose weight is 0."""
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

    @property
    def class_tally(self) -> "Tally":
        """It counts the rows of each class, or all rows as one if there are no classes."""
        return Tally(self.labels, max(len(self.classes), 1), [self.weights])


@dataclass(frozen=True)
class Tally:
    """What is summed over a set of rows: each measure, apart for each label.

    The sums are called *stats*. They lie along the first axis, measure by measure, and the first
    measure is the number of rows. Here three examples, of two labels, stand for six rows:

    >>> tally = Tally(labels=np.array([0, 1, 1]), n_labels=2, measures=[np.array([1.0, 2, 3])])
    >>> tally.total(np.arange(3))
    array([1., 5.])
    >>> tally.by_group(EVERY_ROW, groups=np.array([0, 0, 1]), n_groups=2)
    array([[1., 0.],
           [2., 3.]])
    """

    labels: Ints
    n_labels: int
    measures: Sequence[Floats]

    @property
    def weights(self) -> Floats:
        return self.measures[0]

    def total(self, rows: Ints) -> Floats:
        """Return the stats of these rows."""
        return self.by_group(rows, groups=0, n_groups=1)[:, 0]

    def by_group(self, rows: Ints | slice, groups: Ints | int, n_groups: int) -> Floats:
        """Return the stats of each group of these rows, along the second axis."""
        keys = self.labels[rows].astype(np.intp) * n_groups + groups
        sums = [np.bincount(keys, each[rows], self.n_labels * n_groups) for each in self.measures]
        return np.concatenate(sums, dtype=float).reshape(-1, n_groups)

    def size(self, stats: Floats) -> Floats:
        """Return the number of rows, of all labels together."""
        size: Floats = stats[: self.n_labels].sum(axis=0)
        return size


class Histograms:
    """Counts every cell of every column in one pass over the rows that a rule covers."""

    def __init__(self, codes: NDArray[Any], offsets: Ints, tally: Tally) -> None:
        self.codes = codes
        self.tally = tally
        self._offsets = offsets
        # A *key* is a label and a cell in one number, so that one `bincount` counts them all.
        n_cells = int(offsets[-1])
        self._n_keys = n_cells * tally.n_labels
        key_type = np.min_scalar_type(self._n_keys)
        self._keys = np.ascontiguousarray(codes.T, key_type) + offsets[:-1].astype(key_type)
        self._keys += (tally.labels.astype(key_type) * key_type.type(n_cells))[:, None]

    def of(self, rows: Ints) -> Floats:
        """Return the stats of those of the rows that fall in each cell, as stats by cells."""
        return self.crossed(rows, ())

    def crossed(self, rows: Ints, columns: Sequence[int]) -> Floats:
        """Return a histogram for each combination of the codes of these columns.

        The axes are the stats, each column's codes, and the cells. Cells that come before the
        last of the columns stay 0, as a search that adds conditions in order never reads them.
        """
        measures, n_labels = self.tally.measures, self.tally.n_labels
        shape = [int(self._offsets[each + 1] - self._offsets[each]) for each in columns]
        n_groups = math.prod(shape)
        first_column = columns[-1] if columns else 0
        n_columns = self._keys.shape[1] - first_column
        sums = np.zeros((len(measures), n_groups * self._n_keys))
        # Each block makes a whole line of sums, so a block is never smaller than that.
        rows_per_block = max(BLOCK, sums.shape[1]) // max(n_columns, 1) + 1
        for start in range(0, len(rows), rows_per_block):
            block = rows[start : start + rows_per_block]
            keys = self._keys.take(block, axis=0)[:, first_column:].astype(np.intp)
            if columns:
                groups = np.ravel_multi_index([self.codes[each][block] for each in columns], shape)
                keys += (groups * self._n_keys)[:, None]
            for line, measure in zip(sums, measures, strict=True):
                amounts = measure.take(block).repeat(n_columns)
                line += np.bincount(keys.reshape(-1), amounts, len(line))
        # Stats go by measure and then by label, so the labels move in front of the groups.
        by_label = sums.reshape(len(measures), n_groups, n_labels, -1).swapaxes(1, 2)
        return by_label.reshape(len(measures) * n_labels, *shape, -1)
