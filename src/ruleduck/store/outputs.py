"""Where a file may be written, and writing it whole or not at all."""

# ruff: noqa: PTH110, PTH112, PTH113, PTH121, PTH207 (Path raises on a name that cannot be a file's)

import glob
import os
import re
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from fnmatch import fnmatch
from pathlib import Path

from ruleduck.db.scratch import put_in_place, scratch_folder
from ruleduck.db.session import blaming
from ruleduck.errors import InputError, quoted
from ruleduck.sources import places
from ruleduck.store.inputs import Input

DATABASES = {"duckdb": "DuckDB", "sqlite": "SQLite"}


def check_output(
    path: Path, inputs: Iterable[Input], *, may_be_stream: bool = False, database: str | None = None
) -> Path:
    """The guard of every file that ruleduck writes. Returns the file, with any link followed.

    It refuses to replace an input or a database, or to add a file to an input's pattern. A file
    that is to be opened as a `database` is not replaced, so that may exist, if it is of this kind.
    """
    with blaming(f"cannot write {quoted(path)}"):
        if _is_stream(path):
            if may_be_stream and not path.is_dir():
                return path
            raise InputError(f"cannot write {quoted(path)}, as it is not a plain file")
        target = Path(os.path.realpath(path))
        if not target.parent.is_dir():
            raise InputError(f"cannot write {quoted(path)}, as its folder does not exist")
        if target.is_symlink():
            raise InputError(f"cannot write {quoted(path)}, as it is a link that leads to itself")
        if database is not None:
            check_database(path, database)
        elif _is_database(path) or _is_database(target):
            raise InputError(
                f"{quoted(path)} is a DuckDB database, its log or a SQLite database, "
                "so it will not be overwritten"
            )
        for each in inputs:
            if not places.is_url(each.place):
                _check_apart(path, target, each)
    return target


def check_database(path: Path, kind: str) -> None:
    """DuckDB would open other kinds of file too, and lose what was added to them."""
    if not os.path.isfile(path) or (kind == "sqlite" and not path.stat().st_size):
        return
    if (found := places.kind_by_content(path)) != kind:
        what = f"a {DATABASES[found]} database, and not" if found in DATABASES else "not"
        raise InputError(
            f"cannot open {quoted(path)}, as it is {what} a {DATABASES[kind]} database; "
            "name another file"
        )


def check_table(name: str, inputs: Iterable[Input], *, is_foreign: bool = False) -> None:
    """Refuse to write a table of a database, if it is among the `inputs` that are in it.

    An input that names no table was the only one there, so it may be any that `is_foreign`.
    """
    named = re.compile(rf"(?i)(?<!\w){re.escape(name)}(?!\w)")
    if any(named.search(each.tables) if each.tables else is_foreign for each in inputs):
        raise InputError(
            f"table {quoted(name)} is an input and will not be overwritten; give another --prefix"
        )


def is_same_file(one: str | Path, other: str | Path) -> bool:
    """Whether both exist, and are one file or folder under any names or links."""
    return os.path.exists(one) and os.path.exists(other) and os.path.samefile(one, other)


@contextmanager
def replacing(path: Path, inputs: Iterable[Input]) -> Iterator[Path]:
    """A draft to write, which becomes the file if the block ends well."""
    target = check_output(path, inputs)
    with blaming(f"cannot write {quoted(path)}"), scratch_folder(target.parent) as folder:
        yield folder / "draft"
        put_in_place(folder / "draft", target)


@contextmanager
def drafting(path: Path, inputs: Iterable[Input]) -> Iterator[Path]:
    """Like `replacing`, but a pipe or a device is written to."""
    if not _is_stream(path):
        with replacing(path, inputs) as draft:
            yield draft
        return
    check_output(path, inputs, may_be_stream=True)
    with blaming(f"cannot write {quoted(path)}"), scratch_folder() as folder:
        yield folder / "draft"
        with (folder / "draft").open("rb") as rows, path.open("wb") as stream:
            shutil.copyfileobj(rows, stream)


def _is_stream(path: Path) -> bool:
    return os.path.exists(path) and not os.path.isfile(path)


def _is_database(path: Path) -> bool:
    """A write-ahead log has no signature, but holds committed rows."""
    return path.suffix == ".wal" or (path.is_file() and places.kind_of(path) in DATABASES)


def _check_apart(path: Path, target: Path, source: Input) -> None:
    place = source.place
    is_pattern = glob.escape(place) != place and not os.path.exists(place)
    files = glob.iglob(place, recursive=True) if is_pattern else [place]
    if target.exists() and any(is_same_file(each, target) for each in files):
        raise InputError(
            f"{quoted(path)} is an input and will not be overwritten; name another file"
        )
    if os.path.isdir(place):
        is_pattern, place = True, str(Path(glob.escape(place), "**"))
    if not (is_pattern and source.is_read_again):
        return
    if _would_match(path.absolute(), place) or _would_match(target, place):
        raise InputError(
            f"{quoted(path)} would be read as part of the input {quoted(source.place)}; "
            "name a file in another folder"
        )


def _would_match(path: Path, pattern: str) -> bool:
    """Whether the pattern would find a file of this name, which need not exist yet."""
    folders, name = os.path.split(pattern)
    if name == "**":
        folders, name = pattern, "*"
    is_hidden = path.name.startswith(".") and not name.startswith(".")
    if is_hidden or not fnmatch(path.name, name):
        return False
    found = glob.iglob(folders + os.sep, recursive=True)
    return any(is_same_file(folder, path.parent) for folder in found)
