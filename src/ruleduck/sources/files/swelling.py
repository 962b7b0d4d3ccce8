"""Refuses packed files and workbooks that would swell past all reason."""

import re
import zipfile
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import IO

from ruleduck.errors import InputError, LimitError, quoted

BLOCK_BYTES = 1 << 20
# The widest and sparsest one-hot CSV files swell nearly this much, and gzip cannot pass 1,032.
MOST_SWELLING = 900
HARMLESS_BYTES = 100_000_000
MOST_WORKBOOK_BYTES = 2_000_000_000
# A sheet is held as a full grid from its first cell to its last, however few are filled.
MOST_CELLS = 100_000_000
SHEET_ROWS = 1 << 20
# A cell's tag may lie across two blocks, so each is searched with this much of the one before.
OVERLAP_BYTES = 200


def unpack(stream: IO[bytes], copy: Path, n_packed_bytes: int, owner: str) -> Path:
    """Write what a stream unpacks to, and close it."""
    with stream, copy.open("wb") as file:
        while block := stream.read(BLOCK_BYTES):
            file.write(block)
            _refuse_swelling(file.tell(), n_packed_bytes, owner)
    return copy


def check_workbook(path: Path, owner: str) -> None:
    """Refuse a workbook that is too large, as calamine ends the process if memory runs out."""
    if not zipfile.is_zipfile(path):
        return
    try:
        with zipfile.ZipFile(path) as book:
            size = sum(part.file_size for part in book.infolist())
            _refuse_swelling(size, path.stat().st_size, owner)
            if size > MOST_WORKBOOK_BYTES:
                raise LimitError(
                    f"{owner} unpacks to more than {MOST_WORKBOOK_BYTES // 10**9} GB; "
                    "save the sheet as CSV"
                )
            for name in book.namelist():
                if re.fullmatch(r"xl/worksheets/[^/]+\.xml", name):
                    _refuse_far_cells(book, name, owner)
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError) as error:
        raise InputError(f"cannot read {owner} as a workbook: {error}") from error


def _refuse_swelling(n_bytes: int, n_packed_bytes: int, owner: str) -> None:
    if n_bytes > max(HARMLESS_BYTES, MOST_SWELLING * n_packed_bytes):
        raise LimitError(
            f"{owner} unpacks to more than {MOST_SWELLING} times its size; "
            "if that is right, give the data unpacked"
        )


def _refuse_far_cells(book: zipfile.ZipFile, name: str, owner: str) -> None:
    # Most sheets end by column Z, and could not be too large however many rows they have.
    far_columns = {letters for letters, _ in _filled_cells(book, name, fewest_letters=2)}
    last_column = max(far_columns, key=_column_number, default=b"Z")
    n_columns = _column_number(last_column)
    if n_columns * SHEET_ROWS <= MOST_CELLS:
        return
    n_rows = max(int(row) for _, row in _filled_cells(book, name, fewest_letters=1))
    if n_columns * n_rows > MOST_CELLS:
        raise LimitError(
            f"a sheet of {owner} reaches column {quoted(last_column.decode())} and row {n_rows:,}, "
            f"which is more than {MOST_CELLS:,} cells; clear any stray cell, or save it as CSV"
        )


def _filled_cells(
    book: zipfile.ZipFile, name: str, fewest_letters: int
) -> Iterator[tuple[bytes, bytes]]:
    """The column's letters and the row's digits of each cell that holds anything."""
    opening_tag = re.compile(rb'<c r="([A-Z]{%d,3})(\d+)"[^>/]*>' % fewest_letters)
    with book.open(name) as sheet:
        overlap = b""
        while block := sheet.read(BLOCK_BYTES):
            yield from opening_tag.findall(overlap + block)
            overlap = block[-OVERLAP_BYTES:]


def _column_number(letters: bytes) -> int:
    """The number of the column that has these letters.

    >>> _column_number(b"A"), _column_number(b"XFD")
    (1, 16384)
    """
    number = 0
    for letter in letters:
        number = number * 26 + (letter - ord("A") + 1)
    return number
