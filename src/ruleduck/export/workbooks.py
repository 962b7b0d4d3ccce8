"""Writes a workbook with a sheet for each view. Text is always a text cell, never a formula."""

import json
import math
from collections.abc import Iterable, Sequence
from decimal import Decimal
from itertools import chain
from pathlib import Path
from typing import Any

import pyarrow.parquet as pq
import xlsxwriter

from ruleduck.errors import LimitError
from ruleduck.export.staged_rows import StagedRows
from ruleduck.results.disclosure import public_settings

# These are Excel's limits. The header takes one more row.
MOST_ROWS = 1_048_575
MOST_CHARACTERS = 32_767
NUMBER_FORMATS = {
    "support": "0.00%",
    "confidence": "0.00%",
    "improvement": "0.00%",
    "shared_share": "0.00%",
    "covered_share": "0.00%",
    "share": "0.00%",
    "share_elsewhere": "0.00%",
    "lift": "0.00",
    "conviction": "0.00",
    "leverage": "0.0000",
}
WIDTHS = {
    **dict.fromkeys(("rule", "value"), 70),
    **dict.fromkeys(("items", "labels", "label", "offer_label", "substitute_label"), 40),
    **dict.fromkeys(("antecedent", "consequent", "category"), 30),
}
RUN_FACTS = ("job", "run_id", "as_of", "started_at", "n_baskets", "n_itemsets", "n_rules")


def write(staged: StagedRows, path: Path) -> None:
    run, views = staged.run, staged.export.views
    for view in views:
        if (n_rows := len(staged.rows(view))) > MOST_ROWS:
            raise LimitError(
                f"a sheet holds {MOST_ROWS:,} rows, and {view} has {n_rows:,}; "
                "give --limit or a filter, or export to Parquet"
            )
    facts = {name: getattr(run, name) for name in RUN_FACTS}
    facts["settings"] = json.dumps(public_settings(run), ensure_ascii=False)
    columns = {view: pq.read_schema(staged.path(view)).names for view in views}
    options = {"constant_memory": True, "tmpdir": str(staged.folder), "use_zip64": True}
    try:
        with xlsxwriter.Workbook(str(path), options) as book:
            for view in views:
                rows = chain.from_iterable(staged.plain_rows(view))
                _add_sheet(book, view, columns[view], rows)
            _add_sheet(book, "run", ["name", "value"], facts.items())
    except xlsxwriter.exceptions.FileCreateError as error:
        raise OSError(str(error)) from error


def _add_sheet(book: Any, name: str, columns: Sequence[str], rows: Iterable[Iterable[Any]]) -> None:
    sheet = book.add_worksheet(name)
    for place, column in enumerate(columns):
        style = book.add_format({"num_format": NUMBER_FORMATS.get(column, "General")})
        sheet.set_column(place, place, WIDTHS.get(column, len(column) + 5), style)
    sheet.set_row(0, cell_format=book.add_format({"bold": True}))
    _write_row(sheet, 0, columns)  # A heading may be the user's text too.
    line = 0
    for line, row in enumerate(rows, 1):
        _write_row(sheet, line, row)
    sheet.freeze_panes(1, 0)
    sheet.autofilter(0, 0, line, len(columns) - 1)


def _write_row(sheet: Any, line: int, row: Iterable[Any]) -> None:
    for place, value in enumerate(row):
        kind = type(value)  # isinstance would take a bool for an int.
        if kind in (int, Decimal) or (kind is float and math.isfinite(value)):
            sheet.write_number(line, place, value)
        elif kind is float:
            sheet.write_string(line, place, json.dumps(value))  # Infinity, -Infinity or NaN.
        elif kind is bool:
            sheet.write_boolean(line, place, value)
        elif value is not None:
            _write_text(sheet, line, place, str(value))


def _write_text(sheet: Any, line: int, place: int, text: str) -> None:
    if len(text) > MOST_CHARACTERS:
        raise LimitError(
            f"a cell holds {MOST_CHARACTERS:,} characters, and one would need {len(text):,}; "
            "export to Parquet"
        )
    # XlsxWriter would take this for its own XML. As rich text, in three pieces, it is escaped.
    if text.startswith("<r>") and text.endswith("</r>"):
        sheet.write_rich_string(line, place, text[:1], text[1:2], text[2:])
    else:
        sheet.write_string(line, place, text)
