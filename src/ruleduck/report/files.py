"""Where a page may be written, and writing it whole or not at all."""

import os
from pathlib import Path

from ruleduck.errors import InputError, quoted
from ruleduck.scratch import put_in_place, scratch_folder
from ruleduck.session import blaming
from ruleduck.store.export import refuse_database

SUFFIXES = (".html", ".htm")


def target_of(output: str | os.PathLike[str]) -> Path:
    """Only a page's name will do, so that a slip cannot replace the data."""
    path = Path(os.path.expanduser(output))  # noqa: PTH111 (Path raises for an unknown user)
    if path.suffix.lower() not in SUFFIXES:
        raise InputError(f"the report's name is {quoted(output)}; it must end in .html")
    with blaming(f"cannot write {quoted(path)}"):
        if not path.parent.is_dir():
            raise InputError(f"cannot write {quoted(path)}, as its folder does not exist")
        if path.exists() and not path.is_file():
            raise InputError(f"cannot write {quoted(path)}, as it is not a file")
        refuse_database(path.resolve())
    return path


def save(html: str, path: Path) -> None:
    """A link is followed."""
    with blaming(f"cannot write {quoted(path)}"), scratch_folder(path.resolve().parent) as folder:
        (folder / "draft").write_text(html, encoding="utf-8", errors="replace")
        put_in_place(folder / "draft", path.resolve())
