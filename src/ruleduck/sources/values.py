"""Reads numbers and dates from text, in the one way that fits a whole column."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass
from itertools import compress

from ruleduck.db.templates import identifier, render
from ruleduck.errors import InputError, listed, quoted
from ruleduck.settings.source import SourceSettings
from ruleduck.sources import zones
from ruleduck.sources.columns import SOURCE_FILE, bare, is_code
from ruleduck.sources.relation import NUMBER_TYPE, Relation, planning

# The readings of sql/sources/readings.sql, and the type that each gives.
DATE_READINGS = ("iso", "named", "dmy", "mdy", "ymd")
ZONED = "TIMESTAMP WITH TIME ZONE"
TYPES = {
    "whole": "BIGINT",
    ".": "DOUBLE",
    ",": "DOUBLE",
    **dict.fromkeys(DATE_READINGS, "TIMESTAMP"),
    **{f"zoned {reading}": ZONED for reading in DATE_READINGS},
}
DOUBTS = {
    "DOUBLE": 'whose mark may be decimal or for thousands; give --decimal "." or --decimal ","',
    "TIMESTAMP": "which may have the day or the month first; give --date-order dmy or mdy",
}
SAMPLED_VALUES = 200


@dataclass(frozen=True)
class Cast:
    type: str
    sql: str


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
    """How to give types to those of these text columns that have one."""
    types, as_text = relation.columns(), set(map(bare, settings.keep_text))

    def readings(name: str) -> list[str]:
        of_dates = _date_readings(relation, name, settings) if with_dates else []
        return ["whole", *_marks(settings), *of_dates]

    texts = [name for name in names if types[name] == "VARCHAR" and bare(name) not in as_text]
    wholes = set(_wholes(relation, texts))
    found = {
        name: Cast("BIGINT", f"TRY_CAST({identifier(name)} AS BIGINT)")
        if name in wholes
        else _cast(relation, name, readings(name), settings)
        for name in texts
        # Digits can become text again unchanged, but the code 1.10 would come back as 1.1.
        if name in wholes or not is_code(name)
    }
    return {name: cast for name, cast in found.items() if cast}


def _wholes(relation: Relation, names: list[str]) -> list[str]:
    """The columns of whole numbers, which a wide file may have thousands of."""
    with planning(relation.session, len(names)):
        for limit in (SAMPLED_VALUES, None):
            if names:
                sql = render("sources/wholes", rows=relation.sql, columns=names, most=limit)
                names = list(compress(names, relation.session.value(sql)))
    return names


def numbers(relation: Relation, name: str, settings: SourceSettings) -> str:
    """The SQL for a column that must hold numbers."""
    column, type_name = identifier(name), relation.columns()[name]
    if NUMBER_TYPE.fullmatch(type_name):
        return f"nullif({column}, 'NaN')" if type_name in ("FLOAT", "DOUBLE") else column
    if cast := _cast(relation, name, ["whole", *_marks(settings)], settings, is_amount=True):
        return cast.sql
    refuse_stray_text(relation, name, settings, is_amount=True)
    return "CAST(NULL AS BIGINT)"


def dates(relation: Relation, name: str, settings: SourceSettings) -> Cast | None:
    """How to read a column of text as dates or times, if all of it can be."""
    cast = _cast(relation, name, _date_readings(relation, name, settings), settings)
    stray = None if cast else stray_date(relation, name, settings)[1]
    if stray and (doubt := zones.doubt(stray)):
        raise InputError(f"column {quoted(name)} of {relation.name} holds {quoted(stray)}, {doubt}")
    return cast


def refuse_stray_text(
    relation: Relation, name: str, settings: SourceSettings, is_amount: bool = False
) -> None:
    """Name a value that keeps a column of numbers from being read as such."""
    fits = _fits(relation, name, _marks(settings), settings, is_amount)
    best = max(fits, key=lambda fit: fit.n_read)
    if best.stray is not None and (best.n_read or is_amount):
        raise InputError(
            f"column {quoted(name)} of {relation.name} holds {quoted(best.stray)}, which is not "
            "a number like the rest; correct it, or give --missing if it stands for no value"
        )


def stray_date(relation: Relation, name: str, settings: SourceSettings) -> tuple[int, str | None]:
    """How many values of a text column are dates, and one that is not."""
    fits = _fits(
        relation, name, _date_readings(relation, name, settings), settings, is_amount=False
    )
    best = max(fits, key=lambda fit: fit.n_read)
    return best.n_read, best.stray


def _refuse_merging(relation: Relation, name: str, cast: Cast) -> None:
    """Exports spell a number in one way, so 1.10 beside 1.1 may well be two codes."""
    column = identifier(name)
    for row in relation.session.rows(
        f"SELECT min({column}) AS one, max({column}) AS other "
        f"FROM (SELECT DISTINCT {column} FROM {relation.sql}) "
        f"GROUP BY {cast.sql} HAVING count(*) > 1 LIMIT 1"
    ):
        raise InputError(
            f"column {quoted(name)} of {relation.name} holds both {listed(row.values())}; give "
            f"--keep-text {quoted(name)} if they are two codes, or --decimal if they are one number"
        )


def _date_readings(relation: Relation, name: str, settings: SourceSettings) -> list[str]:
    """Those with a zone are slow to plan, so they are tried only if the first values have one."""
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
    return [*readings, *(f"zoned {reading}" for reading in readings if has_zone)]


def _marks(settings: SourceSettings) -> list[str]:
    return [settings.decimal] if settings.decimal else [".", ","]


@dataclass(frozen=True)
class _Fit:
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
    for limit in (SAMPLED_VALUES, None):  # A few values rule out most readings.
        fits = _fits(relation, name, readings, settings, is_amount, limit)
        fits = [fit for fit in fits if fit.n_read and fit.stray is None]
        if not fits:
            return None
        readings = [fit.reading for fit in fits]
    best, *others = fits
    type_name = TYPES[best.reading]
    for other in others:
        is_in_doubt = other.disputed is not None and other.disputed not in relation.sure_decimals
        if is_in_doubt and TYPES[other.reading] == type_name:
            raise InputError(
                f"column {quoted(name)} of {relation.name} holds {quoted(other.disputed)}, "
                + DOUBTS[type_name.split()[0]]
            )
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
    return Cast(type_name, f"CAST({sql} AS {type_name})")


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
        rivals=list(map(types.index, types)),
        is_amount=is_amount,
        zones=zones.abbreviations(settings),
        most=limit,
    )
    return [_Fit(**fit) for fit in relation.session.value(sql)]
