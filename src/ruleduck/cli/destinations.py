"""Sends a result where `--format` and `--output` say."""

import json
import math
import shutil
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

import click

from ruleduck.cli.cells import Row
from ruleduck.cli.tables import print_table
from ruleduck.cli.terminal import note, print_exactly
from ruleduck.errors import InputError, quoted
from ruleduck.settings.formats import FlatFormat
from ruleduck.settings.headings import OUTPUT
from ruleduck.settings.options import Options, choices, file_named, one_of, option, path
from ruleduck.settings.source import SourceSettings

if TYPE_CHECKING:
    from ruleduck.results.rows import Rows
    from ruleduck.store.inputs import Input

ROWS_ON_SCREEN = 20
RowFormat = Literal["table", FlatFormat]
DocumentFormat = Literal["table", "json"]
Columns = Callable[[Sequence[Row]], Sequence[str]]
"""Chooses columns by looking at the rows that are to be shown."""


@dataclass(frozen=True, kw_only=True)
class FileOutput(Options):
    """Text goes to a file, or else to standard output. No input is ever replaced."""

    output: str | None = option(path, "FILE", "The file to write.", OUTPUT)

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.output is not None:  # Before the work, which may take long.
            from ruleduck.store.outputs import check_output

            check_output(file_named(self.output), _inputs(), may_be_stream=True)

    def write_text(self, text: str) -> None:
        if self.output is None:
            print_exactly(text)
            return
        from ruleduck.store.outputs import drafting

        with drafting(file_named(self.output), _inputs()) as draft:
            draft.write_text(text + "\n", encoding="utf-8")


@dataclass(frozen=True, kw_only=True)
class _FormattedOutput(FileOutput):
    format: str | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.output and self.format == "table":
            raise InputError("--format table is for the screen; leave it out to write a file")

    @property
    def is_table(self) -> bool:
        return self.output is None and self.format in (None, "table")

    @property
    def file_format(self) -> str:
        return self.format or Path(self.output or "").suffix.lower().removeprefix(".")

    def write_json(self, document: object) -> None:
        """Write JSON: indented for a person or a file, and on one line for a pipe."""
        indent = 2 if self.output or sys.stdout.isatty() else None
        self.write_text(json.dumps(_finite(document), indent=indent, default=str))


@dataclass(frozen=True, kw_only=True)
class DocumentOutput(_FormattedOutput):
    """A result of several parts is printed as tables, or written as one JSON document."""

    format: DocumentFormat | None = option(
        one_of(DocumentFormat), "NAME", "table, or json, which holds everything.", OUTPUT
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.output and self.file_format != "json":
            raise InputError(
                f"--output is {quoted(self.output)}, but this result is written as JSON; "
                "end the name in .json, or give --format json"
            )


@dataclass(frozen=True, kw_only=True)
class RowOutput(_FormattedOutput):
    """Rows are printed as a table, or written whole in any flat format."""

    format: RowFormat | None = option(
        one_of(RowFormat),
        "NAME",
        f"{', '.join(choices(RowFormat))}. A table shows the main columns and the first rows; the "
        "others hold everything.  [default: table, or what --output ends in]",
        OUTPUT,
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.format == "parquet" and self.output is None and sys.stdout.isatty():
            raise InputError("Parquet is not text; give --output FILE")

    def write(self, rows: "Rows[Any]") -> None:
        if self.output is not None:
            assert self.format != "table"  # That was refused on creation.
            rows.write(self.output, self.format)
            return
        from ruleduck.db.scratch import scratch_folder
        from ruleduck.results.rows import write_draft

        with scratch_folder() as folder:  # A slow reader of the pipe must not keep a store locked.
            write_draft(rows, folder / "rows", self.file_format)
            with (folder / "rows").open("rb") as written:
                shutil.copyfileobj(written, sys.stdout.buffer)
            sys.stdout.flush()

    def emit(
        self,
        rows: "Rows[Any]",
        limit: Any,
        columns: Columns,
        noun: str,
        *,
        why_none: Callable[[], str] = lambda: "",
        users_own: Columns = lambda _: (),
        headings: Mapping[str, str] = {},
    ) -> list[Row]:
        """Write or print the rows, up to a `--limit`, and return those that are on the screen.

        A table has these `columns`. Those that are the `users_own` are not formatted as measures.
        If there are no rows, `why_none` may say why.
        """
        if not self.is_table:
            self.write(rows if limit is None else rows.head(limit))
            return []
        shown = list(rows.head(ROWS_ON_SCREEN if limit is None else limit))
        if not shown:
            note(f"No {noun} to show. {why_none()}".rstrip())
            return []
        print_table(shown, columns(shown), headings, users_own=users_own(shown))
        may_have_more = limit is None and len(shown) == ROWS_ON_SCREEN
        if may_have_more and (total := len(rows)) > len(shown):
            note(f"Showing {len(shown)} of {total:,} {noun}; --limit shows more.")
        return shown


def _inputs() -> Iterator["Input"]:
    """Yield what the running command reads, and what was read for its store."""
    from ruleduck.sources.source import parse_source
    from ruleduck.store.inputs import inputs_of
    from ruleduck.store.location import Store

    given = click.get_current_context().params
    yield from inputs_of(parse_source(given.get("source") or given.get("carts")), given)
    if given.get("store"):
        timeout = SourceSettings(lock_timeout=given["lock_timeout"]).lock_timeout
        yield from Store.at(given["store"], timeout).inputs()


def _finite(value: Any) -> Any:
    """Write each infinity as a string, as exports do, since JSON has no such number.

    >>> _finite({"rules": [{"conviction": math.inf}]})
    {'rules': [{'conviction': 'Infinity'}]}
    """
    if isinstance(value, dict):
        return {name: _finite(each) for name, each in value.items()}
    if isinstance(value, list):
        return list(map(_finite, value))
    return json.dumps(value) if isinstance(value, float) and math.isinf(value) else value
