"""Reads CSV and the like: in place where the file is regular, and through a tidy copy if not.

What a row to skip looks like is known only to `data_rows`. Here its pattern is searched for in the
whole file, since copying a file row by row takes ten times as long as that search.
"""

import codecs
from collections import Counter
from collections.abc import Sequence
from itertools import islice
from pathlib import Path

import numpy as np
import pyarrow as pa

from ruleduck.arrays import arrow_table
from ruleduck.db.session import Session
from ruleduck.db.templates import render
from ruleduck.sources.files import grids, orange
from ruleduck.sources.files.cells import Row
from ruleduck.sources.files.data_rows import data_rows, not_data_pattern
from ruleduck.sources.files.layout import Layout, find_layout
from ruleduck.sources.files.reader import Reader
from ruleduck.sources.files.separators import find_separator
from ruleduck.sources.files.text import MOST_LINE, Text
from ruleduck.sources.relation import Relation

# A statement searches several chunks, so that its threads can share them.
CHUNK_BYTES = 2_000_000
CHUNKS_PER_STATEMENT = 16
# DuckDB cannot read line ends unlike the header's, nor more than one space beside a quote.
OTHER_LINE_ENDS = {b"\n": r"\r", b"\r\n": r"\r[^\n]|[^\r]\n|\r\z"}
PADDED_QUOTE = '  "|"  '


def read(text: Text, suffix: str, reader: Reader) -> Relation:
    settings = reader.settings
    if suffix == orange.BASKET_SUFFIX:
        return orange.read_baskets(text, reader)
    lines = text.first_lines(settings.skip or 0)
    separator = find_separator(lines, suffix, settings, text.name)
    sample = [row for _, row in islice(text.rows(separator), len(lines))]
    if settings.skip is None and (header := orange.find_header(sample, suffix)):
        return orange.read_table(text.rows(separator), header, text.name, reader)
    layout = find_layout(sample, settings, text.name)
    in_place = _read_in_place(text, separator, layout, reader)
    return in_place or grids.of_rows(text.rows(separator), layout, text.name, reader)


def _read_in_place(text: Text, separator: str, layout: Layout, reader: Reader) -> Relation | None:
    """The file as DuckDB reads it, or None if it has a row to mend or to skip."""
    if not layout.header or not layout.header[-1]:
        return None
    if layout.n_above or layout.is_ragged or layout.has_units or separator == " ":
        return None
    n_empty_lines = _empty_lines_after_data(text.path, separator, layout.header, reader.workspace)
    if n_empty_lines is None:
        return None
    reader.skipped["blank"] += n_empty_lines

    def name_malformed_line() -> None:
        for _ in data_rows(text.rows(separator), layout, text.name, Counter()):
            pass

    reader.checks.append(name_malformed_line)
    return grids.of_file(text.path, separator, 1, layout.header, text.name, reader)


def _empty_lines_after_data(
    path: Path, separator: str, header: Row, workspace: Session
) -> int | None:
    """How many empty lines a file ends in, or None unless all its other lines are plain data.

    Such lines are common, and DuckDB passes over them, so they do not make a file irregular.
    """
    with path.open("rb") as file:
        first_line = file.readline(MOST_LINE).removeprefix(codecs.BOM_UTF8)
        line_end = b"\r\n" if first_line.endswith(b"\r\n") else b"\n"
        has_open_quote = first_line.count(b'"') % 2 == 1
        if has_open_quote or b"\r" in first_line.removesuffix(line_end):
            return None
        not_data = not_data_pattern(header, separator)
        irregular = f"(?m:^(?:{not_data}))|{OTHER_LINE_ENDS[line_end]}|{PADDED_QUOTE}"

        ending = b""
        waiting = []
        while chunk := file.read(CHUNK_BYTES) + file.readline(MOST_LINE):
            is_last = not file.peek(1)
            lines = chunk.rstrip(b"\r\n") if is_last else chunk.removesuffix(line_end)
            ending = chunk[len(lines) :]
            if ending.replace(line_end, b""):
                return None
            waiting.append(lines)
            if is_last or len(waiting) == CHUNKS_PER_STATEMENT:
                if _may_match(waiting, irregular, workspace):
                    return None
                waiting.clear()
    return max(ending.count(line_end) - 1, 0)


def _may_match(chunks: Sequence[bytes], pattern: str, workspace: Session) -> bool:
    """Whether some of these lines match, or are not UTF-8.

    DuckDB searches with RE2, which unlike Python's `re` takes one quick step for each byte.
    """
    tables = {"chunks": arrow_table(bytes=pa.chunked_array(map(_one_cell, chunks)))}
    found = workspace.run(render("sources/may_match"), {"pattern": pattern}, tables=tables)
    return bool(found.column(0)[0].as_py())


def _one_cell(content: bytes) -> pa.Array:
    # `pyarrow.array` would import pandas, which outlasts a small job.
    offsets = np.array([0, len(content)], np.int64)
    buffers = [None, pa.py_buffer(offsets), pa.py_buffer(content)]
    return pa.Array.from_buffers(pa.large_binary(), 1, buffers)
