"""Reads CSV and the like: in place where the file is regular, and through a tidy copy if not."""

import codecs
import re
from collections import Counter, deque
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import BinaryIO

import numpy as np
from numpy.typing import NDArray

from ruleduck.arrays import Flags
from ruleduck.sources.files import grids, orange
from ruleduck.sources.files.layout import Layout, find_layout, find_separator
from ruleduck.sources.files.text import MOST_LINE, Text
from ruleduck.sources.relation import Relation

Codes = NDArray[np.uint8]

CHUNK_BYTES = 200_000
MAY_BE_TOTAL = re.compile(rb"\n[^\w\n]*(?:[\w#/-]+ |sub-?)?total", re.IGNORECASE)


def read(text: Text, suffix: str, reader: grids.Reader) -> Relation:
    settings, owner = reader.settings, text.name
    if suffix == orange.BASKET_SUFFIX:
        return orange.read_baskets(text, reader)
    lines = text.first_lines(settings.skip or 0)
    separator = find_separator(lines, suffix, settings, owner)
    sample = [row for _, row in islice(text.rows(separator), len(lines))]
    if settings.skip is None and (header := orange.find_header(sample, suffix)):
        return orange.read_table(text.rows(separator), header, owner, reader)
    layout = find_layout(sample, settings, owner)
    scan = _scan(text.path, separator) if _may_be_regular(separator, layout) else None
    if scan is None or layout.header is None:
        return grids.of_rows(text.rows(separator), layout, owner, reader)

    def check() -> None:
        deque(grids.data_rows(text.rows(separator), layout, owner, Counter()), 0)

    reader.skipped["blank"] += scan.n_blank
    reader.checks.append(check)
    return grids.of_file(text.path, separator, 1, layout.header, owner, reader)


def _may_be_regular(separator: str, layout: Layout) -> bool:
    is_odd = layout.n_above or layout.is_ragged or layout.has_units or separator == " "
    return bool(layout.header and layout.header[-1] and not is_odd)


@dataclass
class _Scan:
    n_blank: int = 0
    """The empty lines at the very end, which are common, and easy to count."""


def _scan(path: Path, separator: str) -> _Scan | None:
    """None unless DuckDB can read the file where it is, with no row to mend or skip."""
    mark, scan = separator.encode(), _Scan()
    with path.open("rb") as file:
        header = file.readline(MOST_LINE).removeprefix(codecs.BOM_UTF8)
        is_crlf = header.endswith(b"\r\n")
        if header.count(b"\r") != is_crlf or header.count(b'"') % 2:
            return None
        not_data = re.compile(
            rb'\n(?:[ \t"%s\xa0\xc2]*\r?\n|(?:\xef\xbb\xbf)?%s)'
            % (re.escape(mark), re.escape(header))
        )
        is_odd_start = np.arange(256) <= ord('"')
        is_odd_start[[mark[0], header[0], codecs.BOM_UTF8[0]]] = True
        line_end = b"\r\n" if is_crlf else b"\n"
        for chunk in _chunks(file):
            if not file.peek(1):
                body = chunk.rstrip(b"\r\n")
                scan.n_blank = max(chunk.count(b"\n", len(body)) - 1, 0)
                if chunk[len(body) :].replace(line_end, b""):
                    return None
                chunk = body + line_end
            codes = np.frombuffer(chunk, np.uint8)
            is_end = codes == ord("\n")
            if not _is_plain(chunk, codes, is_end, is_crlf):
                return None
            # The pattern is slow, so it is tried only where some line starts as a match would.
            starts = codes[1:].take(np.flatnonzero(is_end[:-1]))
            if is_odd_start.take(starts).any() and not_data.search(chunk):
                return None
    return scan


def _chunks(file: BinaryIO) -> Iterator[bytes]:
    """Whole lines, many at a time, after a line feed."""
    while chunk := file.read(CHUNK_BYTES):
        yield b"".join([b"\n", chunk, file.readline(MOST_LINE)])


def _is_plain(chunk: bytes, codes: Codes, is_end: Flags, is_crlf: bool) -> bool:
    """Whether the lines all end alike, and none may be a total."""
    if not (np.array_equal(codes[:-1] == ord("\r"), is_end[1:]) if is_crlf else b"\r" not in chunk):
        return False
    if b'"' in chunk and (b'  "' in chunk or b'"  ' in chunk):  # DuckDB allows just one space.
        return False
    return not ((_holds(chunk, b"otal") or _holds(chunk, b"OTAL")) and MAY_BE_TOTAL.search(chunk))


def _holds(chunk: bytes, word: bytes) -> bool:
    """Looking for one byte is many times faster than for several, and often settles it."""
    return all(byte in chunk for byte in word) and word in chunk
