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
    first = layout.n_above
    last = max((each.bottom for each in merges if each.top <= first <= each.bottom), default=first)
    # Under grouped columns, pandas gives the names of the index a row of their own.
    n_index_columns = min((each.column for each in merges if each.bottom == first - 1), default=0)
    if n_index_columns and last + 1 < len(sample):
        below = sample[last + 1]
        if reach(below) == n_index_columns and not any(map(str.isdigit, "".join(below))):
            last += 1
    if last == first or last >= len(sample):
        return layout
    columns = zip(*map(cleaned_row, sample[first : last + 1]), strict=True)
    header = [next(filter(None, reversed(cells)), "") for cells in columns]
    return replace(layout, n_above=last, header=header, has_units=False)


def is_ods(path: Path) -> bool:
    if not zipfile.is_zipfile(path):
        return False
    with zipfile.ZipFile(path) as book:
        return "content.xml" in book.namelist()


def in_ods(path: Path, sheet: str) -> list[tuple[Corner, Corner]]:
    """The corners of each merged range, which calamine gives for every format but this one."""
    ranges: list[tuple[Corner, Corner]] = []
    is_wanted, row, next_row, column = False, 0, 0, 0

    def enter(tag: str, attributes: dict[str, str]) -> None:
        nonlocal is_wanted, row, next_row, column

        def number(name: str) -> int:
            value = attributes.get(f"{ODS_TABLE}number-{name}", "")
            return max(int(value), 1) if value.isdecimal() else 1

        tag = tag.removeprefix(ODS_TABLE)
        if tag == "table":
            is_wanted, next_row = attributes.get(f"{ODS_TABLE}name") == sheet, 0
        elif is_wanted and tag == "table-row":
            row, column = next_row, 0
            next_row += number("rows-repeated")
        elif is_wanted and tag in ("table-cell", "covered-table-cell"):
            corner = row + number("rows-spanned") - 1, column + number("columns-spanned") - 1
            if corner != (row, column):
                ranges.append(((row, column), corner))
            column += number("columns-repeated")

    parser = expat.ParserCreate(namespace_separator=" ")
    parser.StartElementHandler = enter
    with zipfile.ZipFile(path) as book, book.open("content.xml") as content:
        parser.ParseFile(content)
    return ranges
