"""Turns rows of text cells, from a file or a sheet, into a relation."""

import csv
import glob
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from decimal import Decimal
from itertools import count
from pathlib import Path
from typing import Any

from ruleduck.db.session import Session
from ruleduck.db.templates import render
from ruleduck.settings.source import SourceSettings
from ruleduck.sources.columns import distinct_names
from ruleduck.sources.files.cells import JOINT, NumberedRow, Row, reach
from ruleduck.sources.files.data_rows import data_rows
from ruleduck.sources.files.layout import Layout
from ruleduck.sources.relation import Relation, literal, refuse_too_wide

MISSING = ("NULL", "\\N", "#N/A", "NaN")


@dataclass
class Reader:
    """What the files of one source share while they are read."""

    settings: SourceSettings
    workspace: Session
    folder: Path
    skipped: Counter[str] = field(default_factory=Counter)
    """Rows that are not data, by reason."""
    encodings: set[str] = field(default_factory=set)
    sure_decimals: set[str] = field(default_factory=set)
    """As in `Relation`."""
    checks: list[Callable[[], object]] = field(default_factory=list)
    """As in `FileScan`."""
    notices: list[str] = field(default_factory=list)
    basket_numbers: Iterator[int] = field(default_factory=lambda: count(1))
    """Keys for the baskets of files that have none, which go on from one file to the next."""
    _numbers: Iterator[int] = field(default_factory=count)

    def new_path(self) -> Path:
        return self.folder / str(next(self._numbers))

    def number_text(self, number: float) -> str:
        """The text for a number that a file holds as such, with the mark of `--decimal`."""
        text = _spelled(number)
        if len(text) <= len("-999.999") and text[-4:-3] == ".":
            self.sure_decimals.add(text)
        return text.replace(".", self.settings.decimal or ".")

    def relation(self, owner: str, step: str, path: Path, **variables: Any) -> Relation:
        sql = render(step, path=path_literal(path), **variables)
        return Relation(self.workspace, owner, f"({sql})", is_text=True)


def missing_words(settings: SourceSettings) -> tuple[str, ...]:
    return tuple(settings.missing) or MISSING


def _spelled(number: float) -> str:
    """A number in full, with no exponent.

    >>> [_spelled(each) for each in (85.0, 1e-10, 0.1234567890123, 0.1 + 0.2)]
    ['85', '0.0000000001', '0.1234567890123', '0.3']
    """
    if number.is_integer() and abs(number) < 1e16:
        return str(int(number))
    text = repr(number)
    # A sum or a product is often out in its last bit, which a spreadsheet does not show.
    if len(text) > 16 and len(rounded := f"{number:.15g}") < 12:
        text = rounded
    return format(Decimal(text), "f") if "e" in text else text


def path_literal(path: Path) -> str:
    """DuckDB takes every path for a pattern."""
    return literal(glob.escape(str(path.absolute())))


def of_rows(rows: Iterable[NumberedRow], layout: Layout, owner: str, reader: Reader) -> Relation:
    """The data among a file's rows, given each with its line number."""
    data = data_rows(rows, layout, owner, reader.skipped)
    if layout.header is not None:
        return of_table(layout.header, data, owner, reader)
    # The rows may differ in length, so each is copied as one cell, for SQL to split.
    copy = reader.new_path()
    width = 1
    with copy.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file)
        for row in data:
            width = max(width, reach(row))
            writer.writerow([JOINT.join(row)])
    if not layout.is_baskets:
        refuse_too_wide(width, owner)
    relation = reader.relation(
        owner, "sources/headless", copy, width=width, is_baskets=layout.is_baskets
    )
    return replace(relation, is_headless=True)


def of_table(header: Row, data: Iterable[Row], owner: str, reader: Reader) -> Relation:
    """Write rows that are all data, with a cell for each heading, as a file for DuckDB to read."""
    copy = reader.new_path()
    with copy.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows(data)
    return of_file(copy, ",", 0, header, owner, reader)


def of_file(
    path: Path, separator: str, skip: int, header: Row, owner: str, reader: Reader
) -> Relation:
    """A UTF-8 file in which each row, after those to skip, has a cell for each heading."""
    refuse_too_wide(len(header), owner)
    names = distinct_names(" ".join(heading.split()) for heading in header)
    relation = reader.relation(
        owner, "sources/delimited", path, separator=literal(separator), skip=skip, names=list(names)
    )
    return replace(relation, headings=names)
