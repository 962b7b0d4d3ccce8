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
    """Guard a file that ruleduck is about to write, and return it with any link followed.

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
                _check_not_replaced(path, target, each)
                _check_not_read_next_time(path, target, each)
    return target


def check_database(path: Path, kind: str) -> None:
    """Refuse a file that is not this kind of database.

    DuckDB would open other kinds of file too, and lose what was added to them.
    """
    if not os.path.isfile(path):
        return
    if kind == "sqlite" and path.stat().st_size == 0:  # That is how SQLite keeps an empty database.
        return
    found = places.kind_by_content(path)
    if found == kind:
        return
    what = f"not a {DATABASES[kind]} database"
    if found in DATABASES:
        what = f"a {DATABASES[found]} database, and {what}"
    raise InputError(f"cannot open {quoted(path)}, as it is {what}; name another file")


def check_table(name: str, inputs: Iterable[Input], *, is_foreign: bool = False) -> None:
    """Refuse to write a table of a database, if it is among the `inputs` that are in it.

    A table `is_foreign` if it exists and ruleduck did not write it. An input that names no table
    read the only one there, which may be any such table.
    """
    whole_name = re.compile(rf"(?<!\w){re.escape(name)}(?!\w)", re.IGNORECASE)
    for each in inputs:
        may_have_been_read = whole_name.search(each.tables) if each.tables else is_foreign
        if may_have_been_read:
            raise InputError(
                f"table {quoted(name)} is an input and will not be overwritten; "
                "give another --prefix"
            )


def is_same_file(one: str | Path, other: str | Path) -> bool:
    """Say whether both exist, and are one file or folder under any names or links."""
    return os.path.exists(one) and os.path.exists(other) and os.path.samefile(one, other)


@contextmanager
def replacing(path: Path, inputs: Iterable[Input]) -> Iterator[Path]:
    """Give a draft to write, which becomes the file if the block ends well."""
    target = check_output(path, inputs)
    with blaming(f"cannot write {quoted(path)}"), scratch_folder(target.parent) as folder:
        yield folder / "draft"
        put_in_place(folder / "draft", target)


@contextmanager
def drafting(path: Path, inputs: Iterable[Input]) -> Iterator[Path]:
    """Do as `replacing` does, but if the path is a pipe or a device, copy the draft into it."""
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
    """Anything that is there and is no plain file counts, a folder included."""
    return os.path.exists(path) and not os.path.isfile(path)


def _is_database(path: Path) -> bool:
    """A write-ahead log has no signature, but holds committed rows."""
    return path.suffix == ".wal" or (path.is_file() and places.kind_of(path) in DATABASES)


def _check_not_replaced(path: Path, target: Path, source: Input) -> None:
    is_pattern = _is_pattern(source.place)
    files = glob.iglob(source.place, recursive=True) if is_pattern else [source.place]
    if target.exists() and any(is_same_file(file, target) for file in files):
        raise InputError(
            f"{quoted(path)} is an input and will not be overwritten; name another file"
        )


def _check_not_read_next_time(path: Path, target: Path, source: Input) -> None:
    if not source.is_read_again:
        return
    if os.path.isdir(source.place):
        pattern = str(Path(glob.escape(source.place), "**"))
    elif _is_pattern(source.place):
        pattern = source.place
    else:
        return
    if _would_match(path.absolute(), pattern) or _would_match(target, pattern):
        raise InputError(
            f"{quoted(path)} would be read as part of the input {quoted(source.place)}; "
            "name a file in another folder"
        )


def _is_pattern(place: str) -> bool:
    """A name with wildcards is a pattern, unless a file has that very name."""
    return glob.escape(place) != place and not os.path.exists(place)


def _would_match(path: Path, pattern: str) -> bool:
    """Say whether the pattern would find a file of this name, which need not exist yet."""
    folder_pattern, name_pattern = os.path.split(pattern)
    if name_pattern == "**":
        folder_pattern, name_pattern = pattern, "*"
    is_hidden = path.name.startswith(".") and not name_pattern.startswith(".")
    if is_hidden or not fnmatch(path.name, name_pattern):
        return False
    folders = glob.iglob(folder_pattern + os.sep, recursive=True)
    return any(is_same_file(folder, path.parent) for folder in folders)
