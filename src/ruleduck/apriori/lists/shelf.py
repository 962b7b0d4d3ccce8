"""Holds the arrays of a large run on disk, and those of any other in memory."""

import uuid
import weakref
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray


class FiledArray:
    """An array in a file of its own, which goes when nothing refers to it.

    A memory map would do the same, but its pages would count as the process's memory.
    """

    def __init__(self, array: NDArray[Any], folder: Path) -> None:
        self._path = folder / f"{uuid.uuid4().hex}.array"
        self._dtype = array.dtype
        self._length = len(array)
        self._path.write_bytes(array.data)
        weakref.finalize(self, self._path.unlink, missing_ok=True)

    def __len__(self) -> int:
        return self._length

    def __getitem__(self, part: slice) -> NDArray[Any]:
        start, stop, _ = part.indices(self._length)
        offset = start * self._dtype.itemsize
        return np.fromfile(self._path, self._dtype, stop - start, offset=offset)


# Slicing either kind gives an array in memory.
Shelved = dict[str, NDArray[Any] | FiledArray]
Columns = dict[str, NDArray[Any]]


def shelve(columns: Columns, folder: Path | None) -> Shelved:
    """Put arrays away in a folder, or with none, leave them where they are."""
    if folder is None:
        return dict(columns)
    return {name: FiledArray(array, folder) for name, array in columns.items()}
