"""Reads numbers and dates from text, in the one way that fits a whole column.

`plain_types` settles most columns. Each of the others gets a closer look, at which every *reading*
is tried on it: a decimal point and a decimal comma, the day first and the month first, and so on.
"""

from collections.abc import Collection, Iterable
from dataclasses import dataclass

from ruleduck.db.templates import identifier, render
from ruleduck.errors import InputError, listed, quoted
from ruleduck.settings.source import SourceSettings
from ruleduck.sources import plain_types, zones
from ruleduck.sources.columns import SOURCE_FILE, is_code
from ruleduck.sources.relation import NUMBER_TYPE, Relation

DATE_READINGS = ("iso", "named", "dmy", "mdy", "ymd")
ZONED = "TIMESTAMP WITH TIME ZONE"
# These are the readings of sql/sources/readings.sql, with the type that each gives.
TYPES = {
    "whole": "BIGINT",
    ".": "DOUBLE",
    ",": "DOUBLE",
    **dict.fromkeys(DATE_READINGS, "TIMESTAMP"),
    **{f"zoned {reading}": ZONED for reading in DATE_READINGS},
}
MARK_DOUBT = 'whose mark may be decimal or for thousands; give --decimal "." or --decimal ","'
ORDER_DOUBT = "which may have the day or the month first; give --date-order dmy or mdy"
DOUBTS = {"DOUBLE": MARK_DOUBT, "TIMESTAMP": ORDER_DOUBT, ZONED: ORDER_DOUBT}
SAMPLED_VALUES = 200


@dataclass(frozen=True)
class Cast:
    type: str
    sql: str
    reading: str | None = None
    """The key of `TYPES` by which it reads the text, where there was a choice."""


def typed(relation: Relation, settings: SourceSettings) -> Relation:
    """A stored relation whose text has become numbers and dates wherever all of a column can."""
    if not relation.is_text:
        return relation
    columns = {name: identifier(name) for name in relation.columns()}
    others = [name for name in columns if not is_code(name) and name != SOURCE_FILE]
    found = casts(relation, others, settings)
    for name, cast in found.items():
        if cast.type == "DOUBLE" and not settings.decimal:
            _refuse_merging(relation, name, cast)
    return relation.select(columns | {name: cast.sql for name, cast in found.items()})


def casts(
    relation: Relation, names: Iterable[str], settings: SourceSettings, with_dates: bool = True
) -> dict[str, Cast]:
    """How to give types to those of these text columns that hold numbers or dates."""
    found = {}
    for name, plain_type in plain_types.find(relation, names, settings).items():
        # Digits can become text again unchanged, but the code 1.10 would come back as 1.1.
        if is_code(name) and plain_type != "BIGINT":
            continue
        if plain_type in ("BIGINT", "DOUBLE"):
            found[name] = plain_cast(name, plain_type, settings)
        elif plain_type is None and (cast := closer_cast(relation, name, settings, with_dates)):
            found[name] = cast
    return found


def plain_cast(name: str, plain_type: plain_types.PlainType, settings: SourceSettings) -> Cast:
    type_name = "DOUBLE" if plain_type == "percentage" else plain_type
    reading = "." if plain_type == "DOUBLE" else None
    return Cast(type_name, plain_types.cast(name, plain_type, settings), reading)


def closer_cast(
    relation: Relation, name: str, settings: SourceSettings, with_dates: bool = True
) -> Cast | None:
    """How to read a column whose type is not plain, if it holds only numbers or only dates."""
    readings = ["whole", *_marks(settings)]
    if with_dates:
        readings += _date_readings(relation, name, settings)
    return _cast(relation, name, readings, settings)


def amount_cast(relation: Relation, name: str, settings: SourceSettings) -> Cast | None:
    """How to read a column that cannot hold codes, so that 007 is 7, if it holds only numbers."""
    return _cast(relation, name, ["whole", *_marks(settings)], settings, is_amount=True)


def numbers(relation: Relation, name: str, settings: SourceSettings) -> str:
    """The SQL for a column that must hold numbers."""
    column = identifier(name)
    type_name = relation.columns()[name]
    if NUMBER_TYPE.fullmatch(type_name):
        return f"nullif({column}, 'NaN')" if type_name in ("FLOAT", "DOUBLE") else column
    if cast := amount_cast(relation, name, settings):
        return cast.sql
    refuse_stray_text(relation, name, settings, is_amount=True)
    return "CAST(NULL AS BIGINT)"  # It has no value at all.


def dates(relation: Relation, name: str, settings: SourceSettings) -> Cast | None:
    """How to read a column of text as dates or times, if all of it can be."""
    if cast := _cast(relation, name, _date_readings(relation, name, settings), settings):
        return cast
    _, stray = stray_date(relation, name, settings)
    if stray and (doubt := zones.doubt(stray)):
        raise InputError(f"column {quoted(name)} of {relation.name} holds {quoted(stray)}, {doubt}")
    return None


def misfit(relation: Relation, name: str, value: object, needed: str) -> InputError:
    """The error for a value that is not what its column must hold."""
    return InputError(
        f"column {quoted(name)} of {relation.name} holds {quoted(value)}, which is not {needed}; "
        "correct it, or give --missing if it stands for no value"
    )


def refuse_stray_text(
    relation: Relation, name: str, settings: SourceSettings, is_amount: bool = False
) -> None:
    """Name a value that keeps a column of numbers from being read as such."""
    fits = _fits(relation, name, _marks(settings), settings, is_amount)
    best = max(fits, key=lambda fit: fit.n_read)
    if best.stray is not None and (best.n_read or is_amount):
        raise misfit(relation, name, best.stray, "a number like the rest")


def stray_date(relation: Relation, name: str, settings: SourceSettings) -> tuple[int, str | None]:
    """How many values of a text column are dates, and one that is not."""
    fits = _fits(
        relation, name, _date_readings(relation, name, settings), settings, is_amount=False
    )
    best = max(fits, key=lambda fit: fit.n_read)
    return best.n_read, best.stray


def _refuse_merging(relation: Relation, name: str, cast: Cast) -> None:
    """Exports spell a number in one way, so 1.10 beside 1.1 may well be two codes."""
    sql = render("sources/two_spellings", rows=relation.sql, column=name, number=cast.sql)
    for row in relation.session.rows(sql):
        raise InputError(
            f"column {quoted(name)} of {relation.name} holds both {listed(row.values())}; give "
            f"--keep-text {quoted(name)} if they are two codes, or --decimal if they are one number"
        )


def _date_readings(relation: Relation, name: str, settings: SourceSettings) -> list[str]:
    """Readings with a zone are slow to plan, so they are tried only if an early value has one."""
    orders = [settings.date_order] if settings.date_order else ["dmy", "mdy"]
    readings = ["iso", "named", *orders]
    has_zone = relation.session.value(
        render(
            "sources/has_zone",
            rows=relation.sql,
            column=name,
            pattern=zones.AFTER_TIME,
            most=SAMPLED_VALUES,
        )
    )
    if has_zone:
        readings += [f"zoned {reading}" for reading in readings]
    return readings


def _marks(settings: SourceSettings) -> list[str]:
    return [settings.decimal] if settings.decimal else [".", ","]


@dataclass(frozen=True)
class _Fit:
    """How well one reading fits a column."""

    reading: str
    n_read: int
    stray: str | None
    """A value that it cannot read."""
    disputed: str | None
    """A value that the first reading of the same type reads otherwise."""
    is_plain: bool
    """Whether DuckDB's own cast, which is much faster, reads every value in the same way."""
    has_time: bool


def _cast(
    relation: Relation,
    name: str,
    readings: Collection[str],
    settings: SourceSettings,
    is_amount: bool = False,
) -> Cast | None:
    """The first of the readings that fits every value. It is an error if another one differs."""
    for limit in (SAMPLED_VALUES, None):  # A few values rule out most readings.
        fits = _fits(relation, name, readings, settings, is_amount, limit)
        fits = [fit for fit in fits if fit.n_read and fit.stray is None]
        if not fits:
            return None
        readings = [fit.reading for fit in fits]
    best, *others = fits
    type_name = TYPES[best.reading]
    _refuse_doubt(relation, name, [fit for fit in others if TYPES[fit.reading] == type_name])
    if type_name == "TIMESTAMP" and not best.has_time:
        type_name = "DATE"
    if best.is_plain:
        sql = f"TRY_CAST(CAST({identifier(name)} AS VARCHAR) AS {TYPES[best.reading]})"
        sql = f"nullif({sql}, 'NaN')" if type_name == "DOUBLE" else sql
    else:
        sql = render(
            "sources/cast",
            column=name,
            reading=best.reading,
            is_amount=is_amount,
            zones=zones.abbreviations(settings),
        )
    return Cast(type_name, f"CAST({sql} AS {type_name})", best.reading)


def _refuse_doubt(relation: Relation, name: str, rivals: Iterable[_Fit]) -> None:
    for rival in rivals:
        if rival.disputed is not None and rival.disputed not in relation.sure_decimals:
            raise InputError(
                f"column {quoted(name)} of {relation.name} holds {quoted(rival.disputed)}, "
                + DOUBTS[TYPES[rival.reading]]
            )


def _fits(
    relation: Relation,
    name: str,
    readings: Collection[str],
    settings: SourceSettings,
    is_amount: bool,
    limit: int | None = None,
) -> list[_Fit]:
    types = [TYPES[reading] for reading in readings]
    sql = render(
        "sources/fits",
        rows=relation.sql,
        column=name,
        readings=list(readings),
        types=types,
        # Each reading is compared with the first that gives the same type.
        rivals=[types.index(type_name) for type_name in types],
        is_amount=is_amount,
        zones=zones.abbreviations(settings),
        most=limit,
    )
    return [_Fit(**fit) for fit in relation.session.value(sql)]
