"""Reads merged cells as people see them: the value belongs to every row that it spans."""

import zipfile
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple
from xml.parsers import expat

from ruleduck.sources.files.cells import Row, cleaned_row, reach
from ruleduck.sources.files.layout import Layout

ODS_TABLE = "urn:oasis:names:tc:opendocument:xmlns:table:1.0 "
# A row and a column, by places from zero.
Corner = tuple[int, int]


class Merge(NamedTuple):
    """The first column of some merged cells, by places from zero.

    Their other columns stay blank: filled in, a title or a total would look like a row of data.
    """

    top: int
    bottom: int
    column: int


def filled_down(rows: Iterable[list[str]], merges: Iterable[Merge]) -> Iterator[Row]:
    """The rows, with a merged cell's value in each that it spans. A blank row stays blank."""
    starting = defaultdict(list)
    for merge in merges:
        starting[merge.top].append(merge)
    spanning: dict[Merge, str] = {}
    for place, row in enumerate(rows):
        if spanning:
            spanning = {merge: value for merge, value in spanning.items() if merge.bottom >= place}
            if any(row):
                for merge, value in spanning.items():
                    row[merge.column] = row[merge.column] or value
        for merge in starting.get(place, ()):
            spanning[merge] = row[merge.column]
        yield row


def with_whole_header(layout: Layout, sample: Sequence[Row], merges: Sequence[Merge]) -> Layout:
    """Where merged cells show that the header has more rows, each column takes its lowest name."""
    if layout.header is None:
        return layout
    top = layout.n_above
    bottom = _bottom_of_header(top, sample, merges)
    if bottom == top or bottom >= len(sample):
        return layout
    header = cleaned_row(sample[top])
    for row in sample[top + 1 : bottom + 1]:
        header = [lower or upper for upper, lower in zip(header, cleaned_row(row), strict=True)]
    return replace(layout, n_above=bottom, header=header, has_units=False)


def _bottom_of_header(top: int, sample: Sequence[Row], merges: Sequence[Merge]) -> int:
    bottom = max((each.bottom for each in merges if each.top <= top <= each.bottom), default=top)
    # Under grouped columns, pandas gives the names of the index a row of their own.
    groups_above = [each for each in merges if each.bottom == top - 1]
    n_index_columns = min((each.column for each in groups_above), default=0)
    if n_index_columns and bottom + 1 < len(sample):
        below = sample[bottom + 1]
        has_digits = any(map(str.isdigit, "".join(below)))
        if reach(below) == n_index_columns and not has_digits:
            return bottom + 1
    return bottom


def is_ods(path: Path) -> bool:
    if not zipfile.is_zipfile(path):
        return False
    with zipfile.ZipFile(path) as book:
        return "content.xml" in book.namelist()


def in_ods(path: Path, sheet: str) -> list[tuple[Corner, Corner]]:
    """The corners of each merged range, which calamine gives for every format but this one."""
    finder = _OdsRanges(sheet)
    parser = expat.ParserCreate(namespace_separator=" ")
    parser.StartElementHandler = finder.enter
    with zipfile.ZipFile(path) as book, book.open("content.xml") as content:
        parser.ParseFile(content)
    return finder.ranges


class _OdsRanges:
    """Follows the parser through the cells of one sheet, and notes those that span others."""

    def __init__(self, sheet: str) -> None:
        self.ranges: list[tuple[Corner, Corner]] = []
        self._sheet = sheet
        self._is_in_sheet = False
        self._row = self._next_row = self._column = 0

    def enter(self, tag: str, attributes: dict[str, str]) -> None:
        tag = tag.removeprefix(ODS_TABLE)
        if tag == "table":
            self._is_in_sheet = attributes.get(f"{ODS_TABLE}name") == self._sheet
            self._next_row = 0
        elif self._is_in_sheet and tag == "table-row":
            self._row = self._next_row
            self._column = 0
            self._next_row += _ods_number(attributes, "rows-repeated")
        elif self._is_in_sheet and tag in ("table-cell", "covered-table-cell"):
            bottom = self._row + _ods_number(attributes, "rows-spanned") - 1
            right = self._column + _ods_number(attributes, "columns-spanned") - 1
            if (bottom, right) != (self._row, self._column):
                self.ranges.append(((self._row, self._column), (bottom, right)))
            self._column += _ods_number(attributes, "columns-repeated")


def _ods_number(attributes: dict[str, str], name: str) -> int:
    """How many rows or columns a cell spans or stands for. It is one unless the cell says more."""
    value = attributes.get(f"{ODS_TABLE}number-{name}", "")
    return max(int(value), 1) if value.isdecimal() else 1
