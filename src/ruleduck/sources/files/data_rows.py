"""Tells a table's data from its blank rows, repeated headers and totals.

One pattern says what such rows look like. `data_rows` tries it on each row of a sheet or an
irregular file, and `delimited` searches a whole file for it, to see whether there is any to skip.
"""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import islice

from ruleduck.errors import InputError, counted
from ruleduck.sources.files.cells import JOINT, NumberedRow, Row, reach
from ruleduck.sources.files.layout import Layout
from ruleduck.sources.relation import refuse_too_wide

# These may stand around a cell's text: spaces of every kind, and quotes. A byte-order mark in the
# middle of joined files keeps the quotes after it from being parsed. They go in a character class.
PADDING = '"\t-\r\x1c-\x1e \x85\xa0\u1680\u2000-\u200b\u2028\u2029\u202f\u205f\u3000\ufeff'
# Excel labels a subtotal with its group, as in "1001 Total".
GROUP = "[A-Za-z_#/\x80-\U0010ffff-]*[0-9][0-9A-Za-z_#/\x80-\U0010ffff-]* "
TOTAL = f"(?:(?i:grand |sub-?)|{GROUP})?(?i:totals?)"
# A row that repeats this many headings is the header. More would only make the pattern slow.
COMPARED_HEADINGS = 20


def not_data_pattern(header: Row, separator: str) -> str:
    """A pattern for the start of a row that is no data, with a group named for each reason.

    It is for a row's cells joined by `separator`. Both Python and RE2 can read it.

    >>> pattern = re.compile(not_data_pattern(["order", "item"], ","))
    >>> [pattern.match(row).lastgroup for row in (" ,", '"order", item', "1001 Total,")]
    ['blank', 'repeated_header', 'total']
    >>> pattern.match("Total Wine,merlot") is None
    True
    """
    mark = re.escape(separator)
    space = f"[{PADDING}]*"
    empty_cells = f"[{PADDING}{mark}]*"
    punctuation = rf"[^\w{mark}]*"
    cell_end = f"(?:{mark}|$)"
    headings = mark.join(space + _spellings(name) + space for name in header[:COMPARED_HEADINGS])
    return (
        f"(?P<blank>{empty_cells}$)"
        f"|(?P<repeated_header>{headings}{cell_end})"
        f"|(?P<total>{empty_cells}{punctuation}{TOTAL}{punctuation}{cell_end})"
    )


def _spellings(heading: str) -> str:
    """A pattern for a heading in either Unicode form, and with its quotes doubled or not."""
    forms = dict.fromkeys([heading, unicodedata.normalize("NFD", heading)])
    return "(?:" + "|".join(re.escape(form).replace('"', '""?') for form in forms) + ")"


def data_rows(
    rows: Iterable[NumberedRow], layout: Layout, owner: str, skipped: Counter[str]
) -> Iterator[Row]:
    """The rows that hold data. The others are counted in `skipped`, by reason."""
    rows = iter(rows)
    skipped["above_data"] += sum(1 for _ in islice(rows, layout.n_above))
    if layout.header is None:
        # With no header, a row may be a basket, and "Total" may be one of its items.
        return (row for _, row in filled_rows(rows, skipped))

    refuse_too_wide(len(layout.header), owner)
    next(rows)  # The header itself.
    if layout.has_units:
        next(filled_rows(rows, skipped))
        skipped["units"] += 1
    body = _body(rows, layout.header, skipped)
    return fitted(body, layout.header, owner, is_ragged=layout.is_ragged)


def filled_rows(rows: Iterable[NumberedRow], skipped: Counter[str]) -> Iterator[NumberedRow]:
    """The rows that hold anything. The others are counted as blank."""
    for line, row in rows:
        if reach(row):
            yield line, row
        else:
            skipped["blank"] += 1


def _body(rows: Iterable[NumberedRow], header: Row, skipped: Counter[str]) -> Iterator[NumberedRow]:
    """The rows below a header that are data."""
    not_data = re.compile(not_data_pattern(header, JOINT))
    # A row that says "Total" and has every cell filled is a total only if it is the last one.
    held_back: NumberedRow | None = None
    for line, row in rows:
        match = not_data.match(JOINT.join(row))
        reason = match.lastgroup if match else None
        if held_back is not None and reason != "blank":
            yield held_back
            held_back = None
        if reason is None:
            yield line, row
        elif reason == "total" and sum(1 for cell in row if cell.strip()) >= reach(header):
            held_back = line, row
        else:
            skipped[reason] += 1
    if held_back is not None:
        skipped["total"] += 1


def fitted(
    rows: Iterable[NumberedRow], header: Row, owner: str, *, is_ragged: bool
) -> Iterator[Row]:
    """Each row with just as many cells as the header. In a ragged table, a row may end early."""
    width = len(header)
    fewest_cells = 0 if is_ragged else reach(header)
    for line, row in rows:
        if len(row) == width:
            yield row
        elif len(row) >= fewest_cells and reach(row) <= width:
            yield [*row[:width], *[""] * (width - len(row))]
        else:
            raise InputError(
                f"line {line} of {owner} has {counted(len(row), 'cell')}, and the header has "
                f"{width}; correct the line, or mine with --shape baskets if each line is a basket"
            )
