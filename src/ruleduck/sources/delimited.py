"""Reads CSV and the like: in place where the file is regular, and through a tidy copy if not."""

import codecs
import re
from collections import Counter, deque
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import cache, partial
from itertools import islice
from pathlib import Path
from typing import BinaryIO

import numpy as np

from ruleduck.sources import grids
from ruleduck.sources.layout import SAMPLED_ROWS, Layout, find_layout, find_separator
from ruleduck.sources.relation import Relation
from ruleduck.sources.text import Text

CHUNK_BYTES = 200_000
MAY_BE_TOTAL = re.compile(rb"\n[^\w\n]*(?:[\w#/-]+ |sub-?)?total", re.IGNORECASE)


def read(text: Text, suffix: str, reader: grids.Reader) -> Relation:
    settings, owner = reader.settings, text.name
    lines = list(islice(text.lines(), SAMPLED_ROWS + (settings.skip or 0)))
    separator = find_separator(lines, suffix, settings, owner)
    sample = [row for _, row in islice(text.rows(separator), len(lines))]
    layout = find_layout(sample, settings, owner)
    if not (layout.header and text.is_utf8 and _is_regular(text.path, separator, layout, reader)):
        return grids.of_rows(text.rows(separator), layout, owner, reader)

    def check() -> None:
        deque(grids.data_rows(text.rows(separator), layout, owner, Counter()), 0)

    relation = grids.of_file(text.path, separator, 1, layout.header, owner, reader)
    is_tidy = cache(partial(_is_tidy, text.path, separator))
    return replace(relation, checks=[check], is_tidy=is_tidy)


def _is_regular(path: Path, separator: str, layout: Layout, reader: grids.Reader) -> bool:
    """Whether DuckDB can read the file where it is, with nothing to tidy and nothing to skip."""
    assert layout.header is not None
    if layout.n_above or layout.is_ragged or separator == " " or not layout.header[-1]:
        return False
    mark = separator.encode()
    with path.open("rb") as file:
        header = file.readline(CHUNK_BYTES).removeprefix(codecs.BOM_UTF8)
        is_crlf = header.endswith(b"\r\n")
        if header.count(b"\r") != is_crlf or header.count(b'"') % 2:
            return False
        not_data = re.compile(
            rb'\n(?:[ \t"%s\xa0\xc2]*\r?\n|(?:\xef\xbb\xbf)?%s)'
            % (re.escape(mark), re.escape(header))
        )
        odd_starts = {mark[0], header[0], codecs.BOM_UTF8[0]}
        n_blank = 0
        for chunk in _chunks(file):
            if not file.peek(1):  # Empty lines at the very end are common, and easy to count.
                body = chunk.rstrip(b"\r\n")
                n_blank = max(chunk.count(b"\n", len(body)) - 1, 0)
                if chunk[len(body) :].replace(b"\r\n" if is_crlf else b"\n", b""):
                    return False
                chunk = body + (b"\r\n" if is_crlf else b"\n")
            if not _is_plain(chunk, is_crlf, odd_starts, not_data):
                return False
    reader.skipped["blank"] += n_blank
    return True


def _is_tidy(path: Path, separator: str) -> bool:
    """Whether it is all unquoted ASCII, with no blank at the edge of a cell. Exports often are."""
    with path.open("rb") as file:
        file.readline()
        for chunk in _chunks(file):
            codes = np.frombuffer(b"\n" + chunk + b"\n", np.uint8)
            is_edge = (codes == ord(separator)) | (codes == ord("\n")) | (codes == ord("\r"))
            is_blank = (codes <= ord(" ")) & ~is_edge
            is_padded = is_blank[1:-1] & (is_edge[:-2] | is_edge[2:])
            if not chunk.isascii() or b'"' in chunk or is_padded.any():
                return False
    return True


def _chunks(file: BinaryIO) -> Iterator[bytes]:
    """Whole lines, many at a time."""
    return iter(lambda: file.read(CHUNK_BYTES) + file.readline(), b"")


def _is_plain(
    chunk: bytes, is_crlf: bool, odd_starts: Iterable[int], not_data: re.Pattern[bytes]
) -> bool:
    """Whether whole lines all end alike, and are all data."""
    chunk = b"\n" + chunk
    codes = np.frombuffer(chunk, np.uint8)
    ends = codes == ord("\n")
    if not (np.array_equal(codes[:-1] == ord("\r"), ends[1:]) if is_crlf else b"\r" not in chunk):
        return False
    if b'"' in chunk and (b'  "' in chunk or b'"  ' in chunk):  # DuckDB allows just one space.
        return False
    if (b"otal" in chunk or b"OTAL" in chunk) and MAY_BE_TOTAL.search(chunk):
        return False
    # The pattern is slow, so it is tried only where some line starts as a match would.
    is_odd = codes[1:] <= ord('"')
    for start in odd_starts:
        is_odd |= codes[1:] == start
    return not ((is_odd & ends[:-1]).any() and not_data.search(chunk))
