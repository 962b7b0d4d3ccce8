"""Writes the result of a query to a file that other tools open."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from ruleduck.errors import InputError, listed, quoted
from ruleduck.session import Session
from ruleduck.settings.formats import FLAT_FORMATS, format_named
from ruleduck.store.outputs import drafting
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
    with drafting(path) as draft:
        session.run(statement, {**values, "draft": str(draft)}, step="export")
