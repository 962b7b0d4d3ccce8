"""Writes the result of a query to a draft of a file that other tools open."""

from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from ruleduck.db.scratch import scratch_folder
from ruleduck.db.session import Session
from ruleduck.db.templates import render
from ruleduck.errors import InputError, LimitError, listed, quoted
from ruleduck.settings.formats import FLAT_FORMATS, format_named

MOST_MEGABYTES = 400


def format_of(path: Path) -> str:
    return format_named(path, FLAT_FORMATS)


def export_in_bounded_memory(
    session: Session, sql: str, values: Mapping[str, Any], path: Path, format: str
) -> None:
    """Export through a connection that is about to be closed, as this changes its settings.

    One thread passes rows straight to the file, where several hold them back to keep their order.
    The limit sends a large sort to disk.
    """
    if session.is_shared():  # The settings are the database's, so they would be the caller's too.
        export(session, sql, values, path, format)
        return
    with scratch_folder() as folder:
        session.run("SET temp_directory = $path", {"path": str(folder / "spilled")})
        session.run("SET threads = 1")
        session.run(f"SET memory_limit = '{MOST_MEGABYTES}MB'")
        with suppress(LimitError):  # Very long names can need more.
            export(session, sql, values, path, format)
            return
        session.run("RESET memory_limit")
        export(session, sql, values, path, format)


def export(session: Session, sql: str, values: Mapping[str, Any], path: Path, format: str) -> None:
    if format not in FLAT_FORMATS:
        raise InputError(f"--format is {quoted(format)}; choose from {listed(FLAT_FORMATS)}")
    described = session.connection.sql(sql, params=dict(values) or None)
    columns = dict(zip(described.columns, map(str, described.types), strict=True))
    statement = render("results/export", query=sql, columns=columns, format=format)
    session.run(statement, {**values, "draft": str(path)}, step="export")
