"""Rows of text cells, as a file or a sheet has them."""

import unicodedata
from collections.abc import Sequence

Row = Sequence[str]
# A row, after the number of the line that it starts on.
NumberedRow = tuple[int, Row]

# It joins the cells of a row into one text, since no cell is likely to hold it.
JOINT = "\x1f"


def cleaned(cell: str) -> str:
    """A cell trimmed, in Unicode's composed form, and without characters that have no width."""
    visible = cell.replace("\ufeff", "").replace("\u200b", "")
    return unicodedata.normalize("NFC", visible).strip()


def cleaned_row(row: Row) -> list[str]:
    if "".join(row).isascii():  # Most rows are, and need only to be trimmed.
        return [cell.strip() for cell in row]
    return [cleaned(cell) for cell in row]


def reach(row: Row) -> int:
    """The number of cells up to the last that holds something.

    >>> reach(["tea", "", "jam", " ", ""])
    3
    """
    n_cells = len(row)
    while n_cells and not row[n_cells - 1].strip():
        n_cells -= 1
    return n_cells
