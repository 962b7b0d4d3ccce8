"""Reads the cells of wide rows: what each column holds, and a line for each item."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

from ruleduck.db.templates import identifier, render
from ruleduck.lines.keys import key_columns
from ruleduck.settings.baskets import BINS, BasketSettings
from ruleduck.sources import values
from ruleduck.sources.columns import ROW, is_code
from ruleduck.sources.missing import BLANK
from ruleduck.sources.relation import NUMBER_TYPE, Relation, comparable, keep, planning


@dataclass(frozen=True)
class Cells:
    """What a column holds, read as a column of a matrix."""

    n_marked: int = 0
    """The cells that are not blank, zero or false."""
    is_flags: bool = True
    stray: str | None = None
    """A value that is neither a number nor a flag."""
    n_strays: int = 0


class Sheet:
    """The rows, with each cell that holds anything as a row of its own: a mark."""

    def __init__(self, rows: Relation) -> None:
        own = rows.columns()
        self.rows = rows
        self.types = rows.matrix.types if rows.matrix else own
        self.places = {name: place for place, name in enumerate(self.types, 1)}
        # A scan of a stored table numbers its rows in the same way each time.
        self._number = {ROW: ROW if ROW in own else "row_number() OVER ()"}
        self._marks = [rows.matrix.marks] if rows.matrix else []
        self._unmarked = set(own)

    def marks(self, cells: Mapping[str, str]) -> str:
        """The marks in some columns, given the SQL of each one's text."""
        numbered = {f"cell{self.places[name]}": sql for name, sql in cells.items()}
        rows = self.rows.select({**self._number, **numbered})
        return f"({render('lines/marks', rows=rows.sql, row=ROW)})"

    def amounts(self, names: Sequence[str]) -> str:
        """The marks that are not zero, of these columns at least. No column is read twice."""
        if fresh := [name for name in names if name in self._unmarked]:
            self._unmarked.difference_update(fresh)
            marks = self.marks({name: _cell(name, self.types[name], "matrix") for name in fresh})
            with planning(self.rows.session, len(fresh)):
                self._marks.append(keep(self.rows.session, f"FROM {marks}"))
        return "(" + " UNION ALL ".join(f"FROM {table}" for table in self._marks) + ")"

    def survey(self, names: Sequence[str]) -> dict[str, Cells]:
        """What each of these columns holds."""
        if not names:
            return {}
        found = self.rows.session.rows(
            render("lines/cells", marks=self.amounts(names), blank=BLANK)
        )
        by_place = {row.pop("place"): Cells(**row) for row in found}
        return {name: by_place.get(self.places[name], Cells()) for name in names}

    def lines(self, names: Sequence[str], shape: str, settings: BasketSettings) -> Relation:
        """A line for each item that these columns hold, in one of the wide shapes."""
        rows = self.rows
        if shape == "matrix":
            marks = self.amounts(names)
        elif shape == "attributes":
            marks = self.marks(_attributes(rows, names, settings))
        else:
            marks = self.marks({name: _cell(name, self.types[name], shape) for name in names})
        keys = rows.select({**self._number, **key_columns(rows, settings)})
        sql = render("lines/spread", keys=keys.sql, marks=marks, row=ROW, shape=shape, blank=BLANK)
        values = {
            "places": [self.places[name] for name in names],
            "headings": [rows.headings.get(name) or name for name in names],
        }
        n_columns_read = 0 if shape == "matrix" else len(names)  # A matrix is marks already.
        with planning(rows.session, n_columns_read):
            return replace(rows.kept(sql, values), matrix=None)


def _cell(name: str, type_name: str, shape: str) -> str:
    """A cell as text. Most cells of a matrix are zero, so those go before they are spelled."""
    column = identifier(name)
    if shape == "matrix" and type_name == "BOOLEAN":
        return f"CASE WHEN {column} THEN '1' END"
    if shape == "matrix" and NUMBER_TYPE.fullmatch(type_name):
        return f"CASE WHEN {column} != 0 THEN CAST({column} AS VARCHAR) END"
    if shape == "matrix" and type_name == "VARCHAR":
        return f"nullif({column}, '0')"
    if type_name in ("FLOAT", "DOUBLE"):  # Blanks turn a frame's column of codes into floats.
        return rf"regexp_replace({comparable(name, type_name)}, '\.0$', '')"
    return f"CAST({comparable(name, type_name)} AS VARCHAR)"


def _attributes(rows: Relation, names: Sequence[str], settings: BasketSettings) -> dict[str, str]:
    """Numbers with many values are cut into ranges that hold about as many rows each."""
    types = rows.columns()
    bins = settings.bins or BINS
    measures = [name for name in names if not is_code(name) and name not in settings.keep_text]
    numbers = {name: identifier(name) for name in measures if NUMBER_TYPE.fullmatch(types[name])}
    if rows.is_text:
        casts = values.casts(rows, measures, settings, with_dates=False)
        numbers |= {name: cast.sql for name, cast in casts.items()}
    cells = {name: _cell(name, types[name], "attributes") for name in names}
    for name, number in numbers.items():
        (found,) = rows.session.rows(render("lines/cuts", rows=rows.sql, number=number, bins=bins))
        ranges: list[tuple[str, str]] = []
        for low, top in pairwise([found["least"], *found["tops"]]):
            bracket = "(" if ranges else "["  # Only the first range holds its lower end.
            ranges.append((f"{bracket}{low:.15g}, {top:.15g}]", repr(top)))
        cells[name] = render("lines/range", number=number, ranges=ranges)
    return cells
