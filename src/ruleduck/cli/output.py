"""Sends rows where `--format` and `--output` say."""

import shutil
import sys
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

import click

from ruleduck.cli.options import F, grouped
from ruleduck.cli.tables import print_table
from ruleduck.errors import InputError
from ruleduck.scratch import scratch_folder

if TYPE_CHECKING:
    from ruleduck.results.rows import Rows

ROWS_ON_SCREEN = 20
Columns = Callable[[Sequence[dict[str, Any]]], Sequence[str]]


def output_options(command: F) -> F:
    formats = click.Choice(["table", "csv", "json", "jsonl", "parquet"])
    help = f"A table shows the main columns and {ROWS_ON_SCREEN} rows; the others hold everything."
    command = grouped("Output", "--output", "-o", metavar="FILE", help="Write to a file.")(command)
    return grouped("Output", "--format", type=formats, help=help)(command)


def emit(
    limited: Callable[[Any], "Rows"],
    columns: Columns,
    noun: str,
    limit: str | int | None = None,
    format: str | None = None,
    output: str | None = None,
) -> None:
    """`limited` gives the rows up to a limit, or all of them for None."""
    if output is not None:
        if format == "table":
            raise InputError("--format table is for the screen; write csv, json, jsonl or parquet")
        limited(limit).write(output, format)
    elif format in (None, "table"):
        _show(limited, columns, noun, limit)
    elif format == "parquet" and sys.stdout.isatty():
        raise InputError("Parquet is not text; give --output FILE")
    else:
        with scratch_folder() as folder:
            # A slow reader of the pipe must not keep the store locked.
            limited(limit).write(folder / "rows", format)
            with (folder / "rows").open("rb") as rows:
                shutil.copyfileobj(rows, sys.stdout.buffer)
            sys.stdout.flush()


def _show(limited: Callable[[Any], "Rows"], columns: Columns, noun: str, limit: Any) -> None:
    rows = list(limited(ROWS_ON_SCREEN if limit is None else limit))
    if not rows:
        click.echo(f"No {noun} to show.", err=True)
        return
    print_table(rows, columns(rows))
    if limit is None and len(rows) == ROWS_ON_SCREEN and (total := len(limited(None))) > len(rows):
        click.echo(f"Showing {len(rows)} of {total:,} {noun}; --limit shows more.", err=True)
