"""Reads one sheet of a workbook."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from pathlib import Path

import fastexcel
import pyarrow as pa

from ruleduck.errors import InputError, listed, quoted, suggestion
from ruleduck.session import reason
from ruleduck.sources import grids
from ruleduck.sources.columns import bare
from ruleduck.sources.layout import MOST_TITLE_ROWS, SAMPLED_ROWS, Row, find_layout
from ruleduck.sources.packing import check_workbook
from ruleduck.sources.relation import Relation

BATCH_ROWS = 10_000


def read(path: Path, owner: str, reader: grids.Reader) -> Relation:
    settings = reader.settings
    check_workbook(path, owner)
    try:
        book = fastexcel.read_excel(path.read_bytes())
        names = [name for name in book.sheet_names if bare(name) == bare(settings.table or name)]
        if not names:
            choices = suggestion(str(settings.table), book.sheet_names)
            raise InputError(f"{owner} has no sheet {quoted(settings.table)}; {choices}")
        # Left to find types, it would drop a late code such as C536379 from a column of numbers.
        sheets = [
            book.load_sheet(name, header_row=None, skip_rows=0, dtypes="string") for name in names
        ]
        if settings.table is None:
            sheets = [sheet for sheet in sheets if sheet.visible == "visible" and sheet.height]
        cells = {sheet.name: sheet.to_arrow() for sheet in sheets}
    except fastexcel.FastExcelError as error:
        raise InputError(f"cannot read {owner} as a workbook: {reason(error)}") from error

    if len(cells) > 1:
        wanted = set(map(bare, settings.named_columns()))
        holders = {name: rows for name, rows in cells.items() if wanted <= _words(rows)}
        if len(holders) != 1:
            raise InputError(f"{owner} has several sheets; give --table, one of {listed(cells)}")
        cells = holders
    if not cells:
        raise InputError(f"{owner} is empty")
    ((name, rows),) = cells.items()
    sample = list(islice(_rows(rows), SAMPLED_ROWS + (settings.skip or 0)))
    layout = find_layout(sample, settings, owner)
    return replace(grids.of_rows(enumerate(_rows(rows), 1), layout, owner, reader), table=name)


def _rows(cells: pa.RecordBatch) -> Iterator[Row]:
    for start in range(0, len(cells), BATCH_ROWS):
        columns = (column.to_pylist() for column in cells.slice(start, BATCH_ROWS).columns)
        yield from zip(*([cell or "" for cell in column] for column in columns), strict=True)


def _words(cells: pa.RecordBatch) -> set[str]:
    return {bare(cell) for row in _rows(cells.slice(0, MOST_TITLE_ROWS)) for cell in row}
