"""Turns rows of text cells, from a file or a sheet, into a relation."""

import csv
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from ruleduck.db.templates import literal
from ruleduck.sources.columns import distinct_names
from ruleduck.sources.files.cells import JOINT, NumberedRow, Row, reach
from ruleduck.sources.files.data_rows import data_rows
from ruleduck.sources.files.layout import Layout
from ruleduck.sources.files.reader import Reader
from ruleduck.sources.relation import Relation, refuse_too_wide


def of_rows(rows: Iterable[NumberedRow], layout: Layout, owner: str, reader: Reader) -> Relation:
    """The data among a file's rows, given each with its line number."""
    data = data_rows(rows, layout, owner, reader.skipped)
    if layout.header is not None:
        return of_table(layout.header, data, owner, reader)
    # The rows may differ in length, so each is copied as one cell, for SQL to split.
    copy = reader.new_path()
    width = 1
    with copy.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file)
        for row in data:
            width = max(width, reach(row))
            writer.writerow([JOINT.join(row)])
    if not layout.is_baskets:
        refuse_too_wide(width, owner)
    relation = reader.relation(
        owner, "sources/headless", copy, width=width, is_baskets=layout.is_baskets
    )
    return replace(relation, is_headless=True)


def of_table(header: Row, data: Iterable[Row], owner: str, reader: Reader) -> Relation:
    """Write rows that are all data, with a cell for each heading, as a file for DuckDB to read."""
    copy = reader.new_path()
    with copy.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows(data)
    return of_file(copy, ",", 0, header, owner, reader)


def of_file(
    path: Path, separator: str, skip: int, header: Row, owner: str, reader: Reader
) -> Relation:
    """A UTF-8 file in which each row, after those to skip, has a cell for each heading."""
    refuse_too_wide(len(header), owner)
    names = distinct_names(" ".join(heading.split()) for heading in header)
    relation = reader.relation(
        owner, "sources/delimited", path, separator=literal(separator), skip=skip, names=list(names)
    )
    return replace(relation, headings=names)
