"""Writes the result of a query to a file that other tools open."""

import tempfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from ruleduck.errors import InputError, listed, quoted
from ruleduck.session import Session, blaming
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
    if path.suffix.lower() in (".duckdb", ".ddb", ".db", ".wal"):
        raise InputError(f"{quoted(path)} is named like a database, so it will not be overwritten")
    described = session.connection.sql(sql, params=dict(values) or None)
    columns = dict(zip(described.columns, map(str, described.types), strict=True))
    statement = render("read/export", query=sql, columns=columns, format=format)
    with (
        blaming(f"cannot write {quoted(path)}"),
        tempfile.TemporaryDirectory(prefix=".ruleduck-", dir=path.absolute().parent) as folder,
    ):
        draft = Path(folder, "draft")
        session.run(statement, {**values, "draft": str(draft)}, step="export")
        draft.replace(path)
