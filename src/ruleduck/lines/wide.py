"""Tells how items are spread over many columns: as Item 1..n, a matrix, or attributes."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NoReturn

from ruleduck.db.templates import identifier, render
from ruleduck.errors import InputError, counted, listed, quoted
from ruleduck.journal import Journal
from ruleduck.lines.keys import S, key_names
from ruleduck.lines.marks import Cells, Sheet
from ruleduck.lines.roles import offered
from ruleduck.settings.baskets import BasketSettings
from ruleduck.settings.source import Shape
from ruleduck.sources.columns import ROW, SOURCE_FILE, find_columns, is_code, usual
from ruleduck.sources.relation import NESTED_TYPE, Relation

WORDING = {
    "columns": "an item in each cell",
    "matrix": "a matrix with a column for each item",
    "attributes": "attributes",
}
# A column of numbers that is above zero in more rows than this is likely a total or a key.
MOST_SHARE_SOLD = 0.9


def to_lines(rows: Relation, settings: S, journal: Journal) -> tuple[Relation, S]:
    """The lines of wide rows, and the settings with the shape and the key that were found."""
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
    notice = f"Reading {counted(len(chosen), 'column')}, {span}, as {WORDING[shape]}"
    if not settings.basket:
        notice += ", and each row as a basket"
    notice += f" (--shape {shape})."
    if unused:
        notice += f" Not using {listed(unused)}."
    journal.notice(notice)

    lines = sheet.lines(chosen, shape, settings)
    if shape == "matrix" and rows.is_text:
        _refuse_totals(lines, list(key_names(settings)))
    return lines, replace(settings, shape=shape)


def _refuse_totals(lines: Relation, key: Sequence[str]) -> None:
    if lines.session.value(render("lines/has_totals", lines=lines.sql, key=key)):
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


def _choose(sheet: Sheet, settings: BasketSettings, names: list[str]) -> tuple[Shape, list[str]]:
    """The shape, and which of the columns hold its items."""
    rows = sheet.rows
    shape = settings.shape
    is_named = bool(settings.item_columns)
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
        if rows.is_nominal:
            return "attributes", names
        _refuse(rows, settings, names)
    if is_named:
        return "matrix", names

    n_rows = rows.count()
    doubtful = [name for name in amounts if _may_be_no_item(name, survey[name], n_rows)]
    if doubtful and shape is None and 2 * len(doubtful) >= len(amounts):
        _refuse(rows, settings, names)
    if doubtful:
        as_lines = ""
        if words and shape is None:
            as_lines = f"if each row is one item of a basket, give {_wanted(rows, settings)}; "
        raise InputError(
            f"{rows.name} may be a matrix of quantities, but {listed(doubtful)} may be no item; "
            f"{as_lines}if each row is a basket, give --ignore-column for each column that is no "
            "item, or --item-columns FIRST..LAST"
        )
    return "matrix", amounts


def _may_be_no_item(name: str, cells: Cells, n_rows: int) -> bool:
    """Whether a column of numbers may be a total, a price or a key."""
    if cells.is_flags:
        return False
    is_nearly_full = cells.n_marked > MOST_SHARE_SOLD * n_rows
    is_named_as_amount = bool(usual("money", [name]) or usual("quantity", [name]))
    is_named_as_key = is_code(name) and not usual("numbered item", [name])
    return is_nearly_full or is_named_as_amount or is_named_as_key


def _refuse(rows: Relation, settings: BasketSettings, names: Sequence[str]) -> NoReturn:
    shapes = "columns (an item a cell), matrix (a column an item), attributes (column=value)"
    if settings.item_columns:
        raise InputError(f"cannot tell what {listed(names, 3)} hold; give --shape: {shapes}")
    if rows.is_text:
        shapes += ", baskets (a basket a line, no header)"
    raise InputError(
        f"cannot tell where the items of {rows.name} are; give {_wanted(rows, settings)}; "
        f"or give --shape: {shapes}"
    )


def _wanted(rows: Relation, settings: BasketSettings) -> str:
    """The options that would read the rows as lines, and the columns to choose from."""
    taken = {*settings.named_columns(), *settings.ignore_column, SOURCE_FILE}
    free = [name for name in rows.columns() if name not in taken]
    options = "--item" if settings.basket else "--basket and --item"
    return f"{options}, from {offered(free)}"


def _is_mostly_amounts(rows: Relation, name: str, cells: Cells) -> bool:
    n_filled = rows.session.value(f"SELECT count({identifier(name)}) FROM {rows.sql}")
    return bool(2 * cells.n_strays < n_filled)
