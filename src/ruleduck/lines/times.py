"""Reads a column of the lines as times, whether it holds text or numbers."""

from typing import NamedTuple

from ruleduck.db.session import blaming
from ruleduck.db.templates import identifier, literal, render
from ruleduck.errors import InputError, quoted
from ruleduck.journal import Journal
from ruleduck.lines.keys import key_names
from ruleduck.settings.baskets import BasketSettings, dated_column
from ruleduck.settings.dates import UTC_NAME
from ruleduck.sources import values
from ruleduck.sources.relation import NUMBER_TYPE, Relation, is_time_type, keep


class NumberedTime(NamedTuple):
    """A way to write times as numbers."""

    wording: str
    least: float
    most: float
    reading: str
    """The SQL for the time, with a place for the number."""


# Numbers are times only if all lie in one of these ranges, which are far apart.
NUMBERED_TIMES = (
    NumberedTime(
        "Excel's day numbers",
        least=30_000,
        most=70_000,
        reading="TIMESTAMP '1899-12-30' + to_seconds(round({} * 86400))",
    ),
    NumberedTime(
        "YYYYMMDD",
        least=19_000_101,
        most=29_991_231,
        reading="strptime({}::BIGINT::VARCHAR, '%Y%m%d')",
    ),
    NumberedTime("seconds since 1970", least=3e8, most=1e10, reading="to_timestamp({})"),
    NumberedTime(
        "milliseconds since 1970", least=3e11, most=1e13, reading="to_timestamp({} / 1000)"
    ),
)
# The time of day at the end of a date, in a pattern that both engines read alike.
CLOCK = "[ T,]*[0-9]?[0-9]:[0-9][0-9].*$"
# What follows a time of day and says its zone, as in 20:00:00-05:00. Group 1 is the clock's end.
OFFSET = r"(:\d\d(\.\d+)?) ?(Z|[+-]\d\d(:?\d\d)?)$"
ZERO_OFFSET = r"(Z|[+-]00(:?00)?)$"


def as_times(
    lines: Relation, column: str, name: str, settings: BasketSettings, journal: Journal
) -> Relation:
    """The lines with dates or times in a column, which the source calls `name`.

    Other types are converted once for each value, and not for each line.
    """
    type_name = lines.columns()[column]
    if is_time_type(type_name):
        return lines
    with blaming(f"cannot read column {quoted(name)} of {lines.name} as times"):
        own = identifier(name)
        distinct = lines.bring(
            f"SELECT DISTINCT {column} FROM {lines.sql} WHERE {column} IS NOT NULL"
        )
        spellings = keep(lines.session, f"SELECT {column} AS {own} FROM {distinct}")
        written = Relation(lines.session, lines.name, spellings)
        cast = None if NUMBER_TYPE.fullmatch(type_name) else values.dates(written, name, settings)
        reading = cast.sql if cast else _numbered(written, name, settings, journal)
        times = keep(lines.session, f"SELECT {own} AS written, {reading} AS read FROM {spellings}")
    known = lines.send(times)
    return lines.joined_to(
        known, lines.render("lines/read_times", lines=lines.sql, known=known, column=column)
    )


def as_days(
    lines: Relation, column: str, name: str, settings: BasketSettings, journal: Journal
) -> Relation:
    """The lines with only the day of each time in a column."""
    if lines.columns()[column] == "VARCHAR" and lines.has_row(f"{column} LIKE '%:%'"):
        # The day as it is written is the till's own, whatever its zone or the order of its parts.
        return lines.with_columns({column: f"regexp_replace({column}, '{CLOCK}', '')"})
    lines = as_times(lines, column, name, settings, journal)
    if "ZONE" in lines.columns()[column]:
        zone = literal(settings.time_zone or UTC_NAME)
        return lines.with_columns({column: lines.spell.day_in_zone(column, zone)})
    return lines.with_columns({column: f"CAST({column} AS DATE)"})


def as_on_the_clock(lines: Relation, column: str) -> Relation:
    """The lines with times as the till's own clock had them, if text gives those with an offset.

    Times that are all in UTC stay as they are, since they say nothing of that clock.
    """
    if lines.columns()[column] != "VARCHAR":
        return lines
    has_offset = f"regexp_matches({column}, '{OFFSET}')"
    if not lines.has_row(f"{has_offset} AND NOT regexp_matches({column}, '{ZERO_OFFSET}')"):
        return lines
    return lines.with_columns({column: rf"regexp_replace({column}, '{OFFSET}', '\1')"})


def with_days_in_key(lines: Relation, settings: BasketSettings, journal: Journal) -> Relation:
    """The lines, with each part of the key that was given as `day(COLUMN)` cut to its day."""
    for column, part in key_names(settings).items():
        if column != "segment" and (name := dated_column(part)):
            lines = as_days(lines, column, name, settings, journal)
    return lines


def _numbered(written: Relation, name: str, settings: BasketSettings, journal: Journal) -> str:
    """The SQL that reads a column's numbers as times."""
    any_text = f"{identifier(name)}::VARCHAR"
    words_for_none = ", ".join(map(literal, ("nan", *settings.missing)))
    text = f"if({any_text} IN ({words_for_none}), NULL, {any_text})"
    number = f"TRY_CAST(replace({text}, ',', '.') AS DOUBLE)"
    sql = render("lines/number_range", rows=written.sql, text=text, number=number)
    (found,) = written.session.rows(sql)
    if not found["n_values"]:
        return "NULL::DATE"
    if found["n_numbers"] == found["n_values"]:
        for form in NUMBERED_TIMES:
            if form.least <= found["least"] and found["most"] <= form.most:
                journal.notice(f"Reading column {quoted(name)} as {form.wording}.")
                return form.reading.format(number)
    _, stray = values.stray_date(written, name, settings)
    raise InputError(
        f"column {quoted(name)} of {written.name} holds "
        f"{quoted(stray)}, which is no date or time like "
        "the rest; correct it, or give --missing if it stands for none"
    )
