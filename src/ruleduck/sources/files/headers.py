"""Finds the header among a table's first rows, which are cleaned and have no blank one."""

import re
from collections.abc import Sequence
from itertools import pairwise

from ruleduck.settings.source import SourceSettings
from ruleduck.sources.columns import bare, usual
from ruleduck.sources.files.cells import Row, reach

MOST_TITLE_ROWS = 30
NUMBER = re.compile(r"[-+]?[\d.,]*\d")
AMOUNT = re.compile(r"\W*\d[\d\W]*")
UNIT = re.compile(
    r"""
    [-–#%$€£¥] | eur | usd | gbp | chf
    | \(\D{1,12}\) | \[\D{1,12}\]                     # A word in brackets.
    | pcs\.? | pieces | units? | no\.
    | [kmc]?[glm] | lbs? | oz
    | y+\W?m+\W?d+ | [dm]+\W[dm]+\Wy+                 # The form of a date.
    """,
    re.IGNORECASE | re.VERBOSE,
)
# Sizes, and words for a missing value, look like units but prove nothing.
MAY_BE_VALUE = re.compile(
    r"[A-Z]|(?i:\W(blank|empty|missing|n/?a|no(ne|t? .*)|null|other|unknown)\W)"
)


def find_by_names(rows: Sequence[Row], settings: SourceSettings) -> int | None:
    """The first row with the names that the user gave, or with names that only a header has."""
    wanted = {bare(name) for name in settings.named_columns()}
    for place, row in enumerate(rows[:MOST_TITLE_ROWS]):
        if wanted and wanted <= {bare(cell) for cell in row}:
            return place
        if usual("basket", row) and usual("item", row):
            return place
        if counts_items(row) and are_new(row, rows, header=row):
            return place
    return None


def find_by_looks(rows: Sequence[Row]) -> int | None:
    """The first row that spans the table, if its cells are unlike those below."""
    # Nine rows in ten are at most this wide.
    usual_width = sorted(map(reach, rows))[(len(rows) - 1) * 9 // 10]
    for place, row in enumerate(rows[:MOST_TITLE_ROWS]):
        if _spans(row, usual_width):
            return place if _is_header(row, titles=rows[:place], body=rows[place + 1 :]) else None
    return None


def _spans(row: Row, usual_width: int) -> bool:
    """Whether a row is as wide as the table, mostly filled, and no note like "Exported: today"."""
    if reach(row) < max(usual_width, 2) or row[0].endswith(":"):
        return False
    n_filled = sum(1 for cell in row if cell)
    if not row[0]:  # A column of row labels often has no heading.
        return 2 * n_filled >= reach(row)
    return 2 * n_filled > reach(row)


def _is_header(row: Row, titles: Sequence[Row], body: Sequence[Row]) -> bool:
    if body and all(other == row for other in body):
        return False
    if titles and not body:
        return False

    # Baskets differ in length. The rows of a table do not, but for a few such as totals.
    n_short = sum(len(other) < reach(row) for other in body)
    most_short = max(len(body) // 10, 1) if len(body) > 4 else 0
    if n_short > most_short:
        return False
    if not all(are_new([cell for cell in title if cell], body, row) for title in titles):
        return False

    names = [name for name in row if name]
    if len(names) > 2 and names == [str(number) for number in range(len(names))]:
        return True  # This is how pandas names columns.
    is_matrix = {cell for other in body for cell in other[1:]} <= {"", "0", "1"}
    if not is_matrix and any(map(NUMBER.fullmatch, names)):
        return False
    return are_new(names, body, row)


def are_new(names: Row, rows: Sequence[Row], header: Row) -> bool:
    """Whether few of these names come again in the rows. Items do, and headings do not."""
    cells = {cell for row in rows if row != header for cell in row}
    n_seen_again = sum(name in cells for name in names)
    return 3 * n_seen_again < len(names)


def counts_items(row: Row) -> bool:
    """Whether a row numbers the columns that hold a basket's items.

    >>> counts_items(["Item 1", "Item 2", "Item 3"]), counts_items(["item_17", "item_4"])
    (True, False)
    """
    numbers = [int(re.sub(r"\D", "", bare(name))) for name in usual("numbered item", row)]
    if len(numbers) < 2 or numbers[0] > 1:
        return False
    return all(later == earlier + 1 for earlier, later in pairwise(numbers))


def starts_with_units(body: Sequence[Row]) -> bool:
    """Whether the first row has nothing but units, one of them above a column of numbers."""
    if len(body) < 2 or not all(UNIT.fullmatch(cell) for cell in body[0] if cell):
        return False
    is_above_numbers = False
    for place, unit in enumerate(body[0]):
        if not unit.strip("-–"):  # In a matrix, a dash is how some people write zero.
            continue
        below = {row[place] for row in body[1:] if place < len(row) and row[place]}
        if unit in below:
            return False
        if below and all(map(AMOUNT.fullmatch, below)) and not MAY_BE_VALUE.fullmatch(unit):
            is_above_numbers = True
    return is_above_numbers
