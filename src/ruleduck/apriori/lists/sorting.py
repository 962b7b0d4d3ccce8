"""Sorts rows by an integer `key`, in any number, a slice at a time.

The rows arrive in batches, and each is sorted by itself. Every batch is then cut at the same few
keys, and the pieces between two cuts make a slice, which is small enough to sort in the cache.

Here a key is a line, with its basket in the high digit and its item in the low one:

>>> batches = [{"key": np.array([0x21, 0x12, 0x31])}, {"key": np.array([0x11, 0x22])}]
>>> sorter = Sorter(rows_per_slice=2, low_bits=4)
>>> for keys in sorter.slices(batches, lambda columns: columns["key"]):
...     print(*map(hex, keys))
0x11 0x12
0x21 0x22
0x31
"""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple, TypeVar

import numpy as np

from ruleduck.apriori.lists.shelf import Columns, Shelved, shelve
from ruleduck.apriori.workers import in_parallel
from ruleduck.arrays import Ints, distinct

Result = TypeVar("Result")

# The cuts are chosen among so many keys for each slice.
SAMPLES_PER_SLICE = 4096
# Each piece of a batch on disk is a read of its own, so there the batches are made this large.
SLICES_PER_FILED_BATCH = 4


class _Run(NamedTuple):
    """A batch that has been sorted."""

    columns: Shelved
    samples: Ints


class _Piece(NamedTuple):
    columns: Shelved
    rows: slice


@dataclass(frozen=True)
class Sorter:
    rows_per_slice: int
    low_bits: int = 0
    """Keys that differ only in these stay in one slice."""
    folder: Path | None = None
    """Where the sorted batches wait, if not in memory."""
    threads: int | None = None

    def slices(
        self, batches: Iterable[Columns], finish: Callable[[Columns], Result]
    ) -> Iterator[Result]:
        """Yield what `finish` makes of each slice, in order. No slice is empty."""

        def merge(pieces: list[_Piece]) -> Result:
            joined = _joined(
                [{name: each[rows] for name, each in columns.items()} for columns, rows in pieces]
            )
            is_sorted = len(pieces) == 1
            pieces.clear()  # A run is freed with its last piece.
            return finish(joined if is_sorted else _sorted(joined))

        if self.folder is not None:
            batches = _at_least(batches, SLICES_PER_FILED_BATCH * self.rows_per_slice)
        runs = list(in_parallel(self._run, batches, self.threads))
        return in_parallel(merge, filter(None, self._pieces(runs)), self.threads)

    @property
    def _stride(self) -> int:
        return max(self.rows_per_slice // SAMPLES_PER_SLICE, 1)

    def _run(self, batch: Columns) -> _Run:
        columns = _sorted(batch)
        return _Run(shelve(columns, self.folder), columns["key"][:: self._stride].copy())

    def _pieces(self, runs: list[_Run]) -> list[list[_Piece]]:
        """Cut the runs where that splits their rows evenly, and list each slice's pieces."""
        if not runs:
            return []
        samples = np.sort(np.concatenate([run.samples for run in runs]))
        step = self.rows_per_slice // self._stride
        cuts = distinct(samples[step::step] >> self.low_bits << self.low_bits)

        by_slice: list[list[_Piece]] = [[] for _ in range(len(cuts) + 1)]
        for run in runs:
            keys = run.columns["key"][:]
            bounds = np.concatenate([[0], np.searchsorted(keys, cuts), [len(keys)]])
            for number in np.flatnonzero(np.diff(bounds)):
                by_slice[number].append(_Piece(run.columns, slice(*bounds[number : number + 2])))
        return by_slice


def _at_least(batches: Iterable[Columns], n_rows: int) -> Iterator[Columns]:
    """Join batches until they have so many rows. The last may have fewer."""
    waiting: list[Columns] = []
    for batch in batches:
        waiting.append(batch)
        if sum(len(each["key"]) for each in waiting) >= n_rows:
            yield _joined(waiting)
            waiting = []
    if waiting:
        yield _joined(waiting)


def _joined(batches: list[Columns]) -> Columns:
    return {name: np.concatenate([batch[name] for batch in batches]) for name in batches[0]}


def _sorted(columns: Columns) -> Columns:
    if len(columns) == 1:  # Sorting values is several times faster than finding their order.
        return {"key": np.sort(columns["key"])}
    order = np.argsort(columns["key"])
    return {name: values.take(order) for name, values in columns.items()}
