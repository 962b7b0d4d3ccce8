"""Holds the arrays of a large run on disk, and those of any other in memory."""

import uuid
import weakref
from collections import deque
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

# A finalizer in Python could not pass on a Ctrl-C that came while it ran. So an array's end only
# adds its reference to a queue, which runs no Python, and its file is removed afterwards.
_files: dict["weakref.ref[FiledArray]", Path] = {}
_unused: deque["weakref.ref[FiledArray]"] = deque()


class FiledArray:
    """An array in a file of its own. Once nothing refers to it, that goes before another is made.

    A memory map would do the same, but its pages would count as the process's memory.
    """

    def __init__(self, array: NDArray[Any], folder: Path) -> None:
        _remove_unused_files()
        self._path = folder / f"{uuid.uuid4().hex}.array"
        self._dtype = array.dtype
        self._length = len(array)
        self._path.write_bytes(array.data)
        _files[weakref.ref(self, _unused.append)] = self._path

    def __len__(self) -> int:
        return self._length

    def __getitem__(self, part: slice) -> NDArray[Any]:
        start, stop, _ = part.indices(self._length)
        offset = start * self._dtype.itemsize
        return np.fromfile(self._path, self._dtype, stop - start, offset=offset)


def _remove_unused_files() -> None:
    with suppress(IndexError):  # The queue is empty. Other threads may have helped with that.
        while True:
            _files.pop(_unused.popleft()).unlink(missing_ok=True)


# Slicing either kind gives an array in memory.
Shelved = dict[str, NDArray[Any] | FiledArray]
Columns = dict[str, NDArray[Any]]


def shelve(columns: Columns, folder: Path | None) -> Shelved:
    """Put arrays away in a folder, or with none, leave them where they are."""
    if folder is None:
        return dict(columns)
    return {name: FiledArray(array, folder) for name, array in columns.items()}
