"""Items that are spread over many columns: Item 1..n, a matrix, or attributes."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import NoReturn

from ruleduck.errors import InputError, counted, listed, quoted
from ruleduck.journal import Journal
from ruleduck.settings.baskets import BINS, BasketSettings
from ruleduck.sources import values
from ruleduck.sources.columns import SOURCE_FILE, find_columns, is_code, usual
from ruleduck.sources.keys import ROW, S, key_columns
from ruleduck.sources.relation import NESTED_TYPE, NUMBER_TYPE, Relation, comparable, keep, planning
from ruleduck.templates import identifier, render

WORDING = {
    "columns": "an item in each cell",
    "matrix": "a matrix with a column for each item",
    "attributes": "attributes",
}
# A column of numbers that is above zero in more rows than this is likely a total or a key.
MOST_SHARE_SOLD = 0.9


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
        self.rows, self.types = rows, rows.matrix.types if rows.matrix else own
        self.places = {name: place for place, name in enumerate(self.types, 1)}
        # A scan of a stored table numbers its rows in the same way each time.
        self._number = {ROW: ROW if ROW in own else "row_number() OVER ()"}
        self._marks = [rows.matrix.marks] if rows.matrix else []
        self._unmarked = set(own)

    def marks(self, cells: Mapping[str, str]) -> str:
        """The marks in some columns, given the SQL of each one's text."""
        numbered = {f"cell{self.places[name]}": sql for name, sql in cells.items()}
        rows = self.rows.select({**self._number, **numbered})
        return f"({render('sources/marks', rows=rows.sql, row=ROW)})"

    def amounts(self, names: Sequence[str]) -> str:
        """The marks that are not zero, of these columns at least. No column is read twice."""
        if fresh := [name for name in names if name in self._unmarked]:
            self._unmarked.difference_update(fresh)
            marks = self.marks({name: _cell(name, self.types[name], "matrix") for name in fresh})
            with planning(self.rows.session, len(fresh)):
                self._marks.append(keep(self.rows.session, f"FROM {marks}"))
        return "(" + " UNION ALL ".join(f"FROM {table}" for table in self._marks) + ")"

    def survey(self, names: Sequence[str]) -> dict[str, Cells]:
        if not names:
            return {}
        found = self.rows.session.rows(render("sources/cells", marks=self.amounts(names)))
        by_place = {row.pop("place"): Cells(**row) for row in found}
        return {name: by_place.get(self.places[name], Cells()) for name in names}

    def lines(self, names: Sequence[str], shape: str, settings: BasketSettings) -> Relation:
        rows = self.rows
        if shape == "matrix":
            marks = self.amounts(names)
        elif shape == "attributes":
            marks = self.marks(_attributes(rows, names, settings))
        else:
            marks = self.marks({name: _cell(name, self.types[name], shape) for name in names})
        keys = rows.select({**self._number, **key_columns(rows, settings)})
        sql = render("sources/spread", keys=keys.sql, marks=marks, row=ROW, shape=shape)
        values = {
            "places": [self.places[name] for name in names],
            "headings": [rows.headings.get(name) or name for name in names],
        }
        with planning(rows.session, 0 if shape == "matrix" else len(names)):
            return replace(rows, sql=keep(rows.session, sql, values), matrix=None)


def to_lines(rows: Relation, settings: S, journal: Journal) -> tuple[Relation, S]:
    sheet = Sheet(rows)
    types = sheet.types
    taken = {*settings.named_columns(), *settings.ignore_column, SOURCE_FILE, ROW}
    if settings.item_columns:
        names = find_columns(settings.item_columns, types, rows.name)
    else:
        names = [name for name in types if rows.headings.get(name) != ""]
    names = [name for name in names if name not in taken]
    if not settings.item_columns and not rows.is_headless:
        settings, names = _set_keys_aside(sheet, settings, names)

    shape, chosen = _choose(sheet, settings, names)
    for name in chosen:
        if NESTED_TYPE.fullmatch(types[name]) or types[name] == "JSON":
            raise InputError(f"column {quoted(name)} holds {types[name]}; give --ignore-column")
    if not chosen:
        raise InputError(f"{rows.name} has no columns left to hold items")
    span = listed(chosen) if len(chosen) < 3 else f"{quoted(chosen[0])} to {quoted(chosen[-1])}"
    unused = sorted(set(names) - set(chosen), key=sheet.places.__getitem__)
    journal.notice(
        f"Reading {counted(len(chosen), 'column')}, {span}, as {WORDING[shape]}"
        + ("" if settings.basket else ", and each row as a basket")
        + f" (--shape {shape})."
        + (f" Not using {listed(unused)}." if unused else "")
    )

    lines = sheet.lines(chosen, shape, settings)
    if shape == "matrix" and rows.is_text:
        _refuse_totals(lines, list(key_columns(rows, settings)))
    return lines, replace(settings, shape=shape)


def _refuse_totals(lines: Relation, key: Sequence[str]) -> None:
    if lines.session.value(render("sources/has_totals", lines=lines.sql, key=key)):
        raise InputError(
            f"a row of {lines.name} is the sum of all the others; "
            "remove it, or leave it out with --where"
        )


def _set_keys_aside(sheet: Sheet, settings: S, names: list[str]) -> tuple[S, list[str]]:
    """A column with a key's name is no item, unless it holds nothing but flags."""
    candidates = usual("basket", names) + usual("row number", names)
    keys = [name for name, cells in sheet.survey(candidates).items() if not cells.is_flags]
    baskets = usual("basket", keys)
    if not settings.basket and len(baskets) == 1 and settings.shape != "attributes":
        settings = replace(settings, basket=baskets)
    return settings, [name for name in names if name not in keys]


def _choose(sheet: Sheet, settings: BasketSettings, names: list[str]) -> tuple[str, list[str]]:
    """The shape, and which of the columns hold its items."""
    rows, shape, is_named = sheet.rows, settings.shape, bool(settings.item_columns)
    numbered = usual("numbered item", names)
    if shape == "attributes" or (rows.is_headless and shape != "matrix"):
        return shape or "columns", names
    if shape == "columns":
        return shape, numbered if len(numbered) > 1 and not is_named else names

    survey = sheet.survey(names)
    if shape is None and len(numbered) > 1 and not (is_named and numbered != names):
        if any(survey[name].stray for name in numbered):
            return "columns", numbered
        if not all(survey[name].is_flags for name in numbered):
            raise InputError(
                f"cannot tell whether the numbers in {listed(numbered, 2)} are items or "
                "quantities; give --shape columns or --shape matrix"
            )
    amounts = [name for name in names if survey[name].stray is None]
    words = [name for name in names if survey[name].stray is not None]
    is_mostly_amounts = len(amounts) > max(1, len(words))
    if words and (shape or is_mostly_amounts):
        # A column of text describes the row, but a little text among amounts is a slip.
        for name in words:
            if is_named or not amounts or _is_mostly_amounts(rows, name, survey[name]):
                raise InputError(
                    f"column {quoted(name)} holds {quoted(survey[name].stray)}, which is not a "
                    "quantity or a flag; correct it, or give --ignore-column or --shape attributes"
                )
    if shape is None and not is_mostly_amounts:
        _refuse(rows, settings, names)
    if is_named:
        return "matrix", names

    n_rows = rows.session.value(f"SELECT count(*) FROM {rows.sql}")
    doubtful = [
        name
        for name in amounts
        if not survey[name].is_flags and survey[name].n_marked > MOST_SHARE_SOLD * n_rows
    ]
    if doubtful and shape is None and 2 * len(doubtful) >= len(amounts):
        _refuse(rows, settings, names)
    if doubtful:
        raise InputError(
            f"{rows.name} looks like a matrix of quantities, but {listed(doubtful)} may be no "
            "item; give --ignore-column for each that is not, or --item-columns FIRST..LAST"
        )
    return "matrix", amounts


def _refuse(rows: Relation, settings: BasketSettings, names: Sequence[str]) -> NoReturn:
    shapes = "columns (an item a cell), matrix (a column an item), attributes (column=value)"
    if settings.item_columns:
        raise InputError(f"cannot tell what {listed(names, 3)} hold; give --shape: {shapes}")
    wanted = "--item" if settings.basket else "--basket and --item"
    if rows.is_text:
        shapes += ", baskets (a basket a line, no header)"
    raise InputError(
        f"cannot tell where the items of {rows.name} are; give {wanted}, "
        f"from {listed(names, 5)}; or give --shape: {shapes}"
    )


def _is_mostly_amounts(rows: Relation, name: str, cells: Cells) -> bool:
    if name not in rows.columns():  # It is one of a frame's columns of numbers.
        return True
    n_filled = rows.session.value(f"SELECT count({identifier(name)}) FROM {rows.sql}")
    return bool(2 * cells.n_strays < n_filled)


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
    types, bins = rows.columns(), settings.bins or BINS
    measures = [name for name in names if not is_code(name) and name not in settings.keep_text]
    numbers = {name: identifier(name) for name in measures if NUMBER_TYPE.fullmatch(types[name])}
    if rows.is_text:
        casts = values.casts(rows, measures, settings, with_dates=False)
        numbers |= {name: cast.sql for name, cast in casts.items()}
    cells = {name: _cell(name, types[name], "attributes") for name in names}
    for name, number in numbers.items():
        (found,) = rows.session.rows(
            render("sources/cuts", rows=rows.sql, number=number, bins=bins)
        )
        ranges = [
            (f"{'(' if place else '['}{low:.15g}, {top:.15g}]", repr(top))
            for place, (low, top) in enumerate(pairwise([found["least"], *found["tops"]]))
        ]
        cells[name] = render("sources/range", number=number, ranges=ranges)
    return cells
