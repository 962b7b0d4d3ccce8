"""Refuses packed files and workbooks that would swell past all reason."""

import re
import zipfile
import zlib
from collections.abc import Iterator
from functools import partial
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
FILLED_CELL = rb'<c r="([A-Z]{%d,3})(\d+)"[^>/]*>'


def unpack(stream: IO[bytes], copy: Path, n_packed_bytes: int, owner: str) -> Path:
    """Write what a stream unpacks to, and close it."""
    with stream, copy.open("wb") as file:
        while block := stream.read(BLOCK_BYTES):
            file.write(block)
            _refuse_swelling(file.tell(), n_packed_bytes, owner)
    return copy


def check_workbook(path: Path, owner: str) -> None:
    """The reader has no limits, and ends the whole process if it runs out of memory."""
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
    def filled(fewest_letters: int) -> Iterator[tuple[bytes, bytes]]:
        with book.open(name) as sheet:
            rest = b""
            for block in iter(partial(sheet.read, BLOCK_BYTES), b""):
                yield from re.findall(FILLED_CELL % fewest_letters, rest + block)
                rest = block[-200:]

    last = max({letters for letters, _ in filled(2)}, key=_column_number, default=b"Z")
    if _column_number(last) * SHEET_ROWS > MOST_CELLS:
        n_rows = max(int(row) for _, row in filled(1))
        if _column_number(last) * n_rows > MOST_CELLS:
            raise LimitError(
                f"a sheet of {owner} reaches column {quoted(last.decode())} and row {n_rows:,}, "
                f"which is more than {MOST_CELLS:,} cells; clear any stray cell, or save it as CSV"
            )


def _column_number(letters: bytes) -> int:
    """
    >>> _column_number(b"A"), _column_number(b"XFD")
    (1, 16384)
    """
    return sum((letter - ord("@")) * 26**place for place, letter in enumerate(letters[::-1]))
