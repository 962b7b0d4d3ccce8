"""Reads one sheet of a workbook."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from datetime import date, datetime, timedelta
from functools import lru_cache
from itertools import islice
from pathlib import Path
from typing import Any
from xml.parsers.expat import ExpatError

import python_calamine as calamine

from ruleduck.db.quirks import reason
from ruleduck.errors import InputError, counted, listed, quoted, suggestion
from ruleduck.sources.columns import bare
from ruleduck.sources.files import grids, merges
from ruleduck.sources.files.cells import Row
from ruleduck.sources.files.headers import MOST_TITLE_ROWS
from ruleduck.sources.files.layout import SAMPLED_ROWS, find_layout
from ruleduck.sources.files.reader import Reader
from ruleduck.sources.files.swelling import check_workbook
from ruleduck.sources.relation import Relation

REMEMBERED_VALUES = 50_000


class Worksheet:
    """A sheet's cells as text, from its first row and from the first column that holds anything."""

    def __init__(
        self, book: calamine.CalamineWorkbook, name: str, path: Path, reader: Reader
    ) -> None:
        self.name = name
        self._reader = reader
        is_ods = merges.is_ods(path)
        self._cells = book.get_sheet_by_name(name, load_merged_cells=not is_ods)
        _, self._first_column = self._cells.start or (0, 0)
        ranges = merges.in_ods(path, name) if is_ods else self._cells.merged_cell_ranges
        self.merges = [
            merges.Merge(top, bottom, left - self._first_column)
            for (top, left), (bottom, _) in ranges
            if 0 <= left - self._first_column < self._cells.width
        ]
        self.n_errors = 0
        """The cells that hold an error such as #REF!, among the rows last read."""
        self.first_error = ""

    @property
    def is_empty(self) -> bool:
        return not self._cells.height

    def rows(self) -> Iterator[Row]:
        return merges.filled_down(self._texts(), self.merges)

    def words(self) -> set[str]:
        """The cells that may be the names of columns."""
        return {bare(cell) for row in islice(self.rows(), MOST_TITLE_ROWS) for cell in row}

    def _texts(self) -> Iterator[list[str]]:
        remembered = lru_cache(REMEMBERED_VALUES)  # Values repeat, and spelling them is slow.
        spellers: dict[type, Callable[[Any], str]] = {
            float: remembered(self._reader.number_text),
            datetime: remembered(lambda moment: str(moment)),
            date: remembered(lambda day: f"{day} 00:00:00"),  # Like other times in its column.
            bool: lambda flag: str(flag).lower(),
            timedelta: _duration,
        }
        self.n_errors = 0
        rows: Iterable[Any] = () if self.is_empty else self._cells.iter_rows(preserve_errors=True)
        for number, cells in enumerate(rows, 1):
            for place, cell in enumerate(cells):
                if (kind := type(cell)) is str:
                    continue
                if kind is calamine.CellError:
                    cells[place] = self._blank_for(cell, number, place)
                else:
                    cells[place] = spellers.get(kind, str)(cell)
            yield cells

    def _blank_for(self, error: calamine.CellError, row_number: int, place: int) -> str:
        if not self.n_errors:
            address = f"{_column_letters(self._first_column + place)}{row_number}"
            self.first_error = f"{error.value} in {address}"
        self.n_errors += 1
        return ""


def read(path: Path, owner: str, reader: Reader) -> Relation:
    settings = reader.settings
    sheet = _choose(_sheets(path, owner, reader), owner, reader)
    sample = list(islice(sheet.rows(), SAMPLED_ROWS + (settings.skip or 0)))
    layout = merges.with_whole_header(find_layout(sample, settings, owner), sample, sheet.merges)
    relation = grids.of_rows(enumerate(sheet.rows(), 1), layout, owner, reader)
    if sheet.n_errors:
        reader.notices.append(
            f"Read {counted(sheet.n_errors, 'cell')} of {owner} with an error as blank, "
            f"starting with {sheet.first_error}."
        )
    return replace(relation, table=sheet.name)


def _sheets(path: Path, owner: str, reader: Reader) -> list[Worksheet]:
    check_workbook(path, owner)
    try:
        # Given a path, the library would go by its suffix, which may be wrong or missing.
        with path.open("rb") as file, calamine.CalamineWorkbook.from_filelike(file) as book:
            names = _sheet_names(book, reader.settings.table, owner)
            return [Worksheet(book, name, path, reader) for name in names]
    except calamine.PasswordError:
        raise InputError(f"{owner} is encrypted; save a copy with no password") from None
    except (calamine.CalamineError, ExpatError) as error:
        raise InputError(f"cannot read {owner} as a workbook: {reason(error)}") from error


def _sheet_names(book: calamine.CalamineWorkbook, wanted: str | None, owner: str) -> list[str]:
    """The sheet that `--table` names, or else the visible ones."""
    tabs = [tab for tab in book.sheets_metadata if tab.typ == calamine.SheetTypeEnum.WorkSheet]
    if wanted is None:
        return [tab.name for tab in tabs if tab.visible == calamine.SheetVisibleEnum.Visible]
    names = [tab.name for tab in tabs]
    if wanted in names:
        return [wanted]
    alike = [name for name in names if bare(name) == bare(wanted)]
    if not alike:
        raise InputError(f"{owner} has no sheet {quoted(wanted)}; {suggestion(wanted, names)}")
    return alike


def _choose(sheets: list[Worksheet], owner: str, reader: Reader) -> Worksheet:
    """The only sheet that holds anything, or the only one with the columns that were named."""
    sheets = [sheet for sheet in sheets if not sheet.is_empty]
    if not sheets:
        raise InputError(f"{owner} is empty")
    if len(sheets) == 1:
        return sheets[0]
    wanted = set(map(bare, reader.settings.named_columns()))
    holders = [sheet for sheet in sheets if wanted <= sheet.words()]
    if len(holders) != 1:
        names = listed(sheet.name for sheet in sheets)
        raise InputError(f"{owner} has several sheets; give --table, one of {names}")
    return holders[0]


def _duration(length: timedelta) -> str:
    """A length of time as a spreadsheet shows it.

    >>> _duration(timedelta(days=1.5, seconds=65))
    '36:01:05'
    """
    minutes, seconds = divmod(round(abs(length).total_seconds()), 60)
    sign = "-" if length < timedelta(0) else ""
    return f"{sign}{minutes // 60}:{minutes % 60:02}:{seconds:02}"


def _column_letters(place: int) -> str:
    """The letters of the column at a place from zero.

    >>> _column_letters(0), _column_letters(27)
    ('A', 'AB')
    """
    before, last = divmod(place, 26)
    return (_column_letters(before - 1) if before else "") + chr(ord("A") + last)
