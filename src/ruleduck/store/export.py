"""Writes the result of a query to a file that other tools open."""

import shutil
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from ruleduck.errors import InputError, listed, quoted
from ruleduck.scratch import scratch_folder
from ruleduck.session import Session, blaming
from ruleduck.settings.formats import FLAT_FORMATS, format_named
from ruleduck.store.outputs import replacing
from ruleduck.templates import render


def format_of(path: Path) -> str:
    return format_named(path, FLAT_FORMATS)


def export(session: Session, sql: str, values: Mapping[str, Any], path: Path, format: str) -> None:
    """The file appears whole or not at all."""
    if format not in FLAT_FORMATS:
        raise InputError(f"--format is {quoted(format)}; choose from {listed(FLAT_FORMATS)}")
    described = session.connection.sql(sql, params=dict(values) or None)
    columns = dict(zip(described.columns, map(str, described.types), strict=True))
    statement = render("read/export", query=sql, columns=columns, format=format)
    with _drafting(path) as draft:
        session.run(statement, {**values, "draft": str(draft)}, step="export")


@contextmanager
def _drafting(path: Path) -> Iterator[Path]:
    """A pipe or a device is written to, not replaced."""
    with blaming(f"cannot write {quoted(path)}"):
        if path.is_file() or not path.exists():
            with replacing(path) as draft:
                yield draft
        else:
            with scratch_folder() as folder:
                yield folder / "draft"
                with (folder / "draft").open("rb") as rows, path.open("wb") as stream:
                    shutil.copyfileobj(rows, stream)
