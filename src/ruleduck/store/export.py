"""Writes the result of a query to a file that other tools open."""

import shutil
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from ruleduck.errors import InputError, listed, quoted
from ruleduck.scratch import put_in_place, scratch_folder
from ruleduck.session import Session, blaming
from ruleduck.sources.places import kind_of
from ruleduck.templates import render

FORMATS = ("csv", "json", "jsonl", "parquet")


def format_of(path: Path) -> str:
    suffix = path.suffix.lower().removeprefix(".")
    if suffix not in FORMATS:
        raise InputError(
            f"cannot tell a format from the name {quoted(path)}; "
            f"give --format, one of {listed(FORMATS)}"
        )
    return suffix


def export(session: Session, sql: str, values: Mapping[str, Any], path: Path, format: str) -> None:
    """The file appears whole or not at all."""
    if format not in FORMATS:
        raise InputError(f"--format is {quoted(format)}; choose from {listed(FORMATS)}")
    described = session.connection.sql(sql, params=dict(values) or None)
    columns = dict(zip(described.columns, map(str, described.types), strict=True))
    statement = render("read/export", query=sql, columns=columns, format=format)
    with blaming(f"cannot write {quoted(path)}"):
        refuse_database(path)
        # A pipe or a device is written to, not replaced. A link is followed.
        is_stream = path.exists() and not path.is_file()
        target = path if is_stream else path.resolve()
        beside = None if is_stream else target.parent
        with scratch_folder(beside) as folder:
            draft = folder / "draft"
            session.run(statement, {**values, "draft": str(draft)}, step="export")
            if is_stream:
                with draft.open("rb") as rows, target.open("wb") as stream:
                    shutil.copyfileobj(rows, stream)
            else:
                put_in_place(draft, target)


def refuse_database(path: Path) -> None:
    """A write-ahead log has no signature, but holds committed rows."""
    if path.is_file() and (kind_of(path) in ("duckdb", "sqlite") or path.suffix == ".wal"):
        raise InputError(
            f"{quoted(path)} is a DuckDB database, its log or a SQLite database, "
            "so it will not be overwritten"
        )
