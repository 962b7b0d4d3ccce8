"""Reads a column of the lines as times, whether it holds text or numbers."""

from ruleduck.db.session import blaming
from ruleduck.db.templates import identifier
from ruleduck.errors import InputError, quoted
from ruleduck.journal import Journal
from ruleduck.lines.keys import key_names
from ruleduck.settings.baskets import BasketSettings, dated_column
from ruleduck.settings.dates import UTC_NAME
from ruleduck.sources import values
from ruleduck.sources.relation import NUMBER_TYPE, Relation, is_time_type, keep, literal

# Numbers are times only if all lie in one of these ranges, which are far apart.
NUMBERED_TIMES = {
    "Excel's day numbers": (
        (30_000, 70_000),
        "TIMESTAMP '1899-12-30' + to_seconds(round({} * 86400))",
    ),
    "YYYYMMDD": ((19_000_101, 29_991_231), "strptime({}::BIGINT::VARCHAR, '%Y%m%d')"),
    "seconds since 1970": ((3e8, 1e10), "to_timestamp({})"),
    "milliseconds since 1970": ((3e11, 1e13), "to_timestamp({} / 1000)"),
}
# The time of day at the end of a date, in a pattern that both engines read alike.
CLOCK = "[ T,]*[0-9]?[0-9]:[0-9][0-9].*$"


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
    has_clock = f"SELECT 1 AS found FROM {lines.sql} WHERE {column} LIKE '%:%' LIMIT 1"
    if lines.columns()[column] == "VARCHAR" and len(lines.fetch(has_clock)):
        # The day as it is written is the till's own, whatever its zone or the order of its parts.
        return lines.with_columns({column: f"regexp_replace({column}, '{CLOCK}', '')"})
    lines = as_times(lines, column, name, settings, journal)
    if "ZONE" in lines.columns()[column]:
        zone = literal(settings.time_zone or UTC_NAME)
        return lines.with_columns({column: lines.spell.day_in_zone(column, zone)})
    return lines.with_columns({column: f"CAST({column} AS DATE)"})


def with_days_in_key(lines: Relation, settings: BasketSettings, journal: Journal) -> Relation:
    """The lines, with each part of the key that was given as `day(COLUMN)` cut to its day."""
    for column, part in key_names(settings).items():
        if column != "segment" and (name := dated_column(part)):
            lines = as_days(lines, column, name, settings, journal)
    return lines


def _numbered(written: Relation, name: str, settings: BasketSettings, journal: Journal) -> str:
    text, nothing = f"{identifier(name)}::VARCHAR", map(literal, ("nan", *settings.missing))
    text = f"if({text} IN ({', '.join(nothing)}), NULL, {text})"
    number = f"TRY_CAST(replace({text}, ',', '.') AS DOUBLE)"
    n_values, n_numbers, least, most = written.session.rows(
        f"SELECT count({text}), count({number}), min({number}), max({number}) FROM {written.sql}"
    )[0].values()
    if not n_values:
        return "NULL::DATE"
    for wording, ((low, high), reading) in NUMBERED_TIMES.items():
        if n_numbers == n_values and low <= least and most <= high:
            journal.notice(f"Reading column {quoted(name)} as {wording}.")
            return reading.format(number)
    raise InputError(
        f"column {quoted(name)} of {written.name} holds "
        f"{quoted(values.stray_date(written, name, settings)[1])}, which is no date or time like "
        "the rest; correct it, or give --missing if it stands for none"
    )
