"""Where a file may be written, and writing it whole or not at all."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from ruleduck.errors import InputError, quoted
from ruleduck.scratch import put_in_place, scratch_folder
from ruleduck.session import blaming
from ruleduck.sources.places import kind_of


def replaceable(path: Path) -> Path:
    """The file that writing to this path would make or replace: a link is followed."""
    with blaming(f"cannot write {quoted(path)}"):
        target = path.resolve()
        if not target.parent.is_dir():
            raise InputError(f"cannot write {quoted(path)}, as its folder does not exist")
        if not target.exists():
            return target
        if not target.is_file():
            raise InputError(f"cannot write {quoted(path)}, as it is not a plain file")
        if _is_database(path) or _is_database(target):
            raise InputError(
                f"{quoted(path)} is a DuckDB database, its log or a SQLite database, "
                "so it will not be overwritten"
            )
    return target


def _is_database(path: Path) -> bool:
    """A write-ahead log has no signature, but holds committed rows."""
    return kind_of(path) in ("duckdb", "sqlite") or path.suffix == ".wal"


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A draft to write, which becomes the file if the block ends well."""
    target = replaceable(path)
    with blaming(f"cannot write {quoted(path)}"), scratch_folder(target.parent) as folder:
        yield folder / "draft"
        put_in_place(folder / "draft", target)


@contextmanager
def drafting(path: Path) -> Iterator[Path]:
    """Like `replacing`, but a pipe or a device is written to."""
    with blaming(f"cannot write {quoted(path)}"):
        if path.is_file() or not path.exists():
            with replacing(path) as draft:
                yield draft
        else:
            with scratch_folder() as folder:
                yield folder / "draft"
                with (folder / "draft").open("rb") as rows, path.open("wb") as stream:
                    shutil.copyfileobj(rows, stream)
