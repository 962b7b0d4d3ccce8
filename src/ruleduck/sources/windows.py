"""Keeps the baskets whose first line falls on one of the window's days."""

from dataclasses import replace
from datetime import date, datetime, time, timedelta
from zoneinfo import ZoneInfo

from ruleduck.errors import InputError, counted, quoted
from ruleduck.journal import Journal, LeftOut
from ruleduck.session import blaming
from ruleduck.settings.baskets import BasketSettings
from ruleduck.settings.dates import day, today_in
from ruleduck.sources import values
from ruleduck.sources.keys import key_names
from ruleduck.sources.relation import NUMBER_TYPE, Relation, keep, literal
from ruleduck.templates import identifier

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


def within(lines: Relation, settings: BasketSettings, journal: Journal) -> Relation:
    """The window's lines in a scratch table, with their basket's `day` in place of `moment`."""
    zone, key = str(settings.time_zone), list(key_names(settings))
    first, last = settings.window_start, day(settings.as_of)
    with blaming(f"cannot read column {quoted(settings.time)} of {lines.name} as times"):
        timed = _with_times(lines, settings, journal)
        is_zoned, spell = "ZONE" in timed.columns()["moment"], lines.spell

        def midnight(day: date) -> str:
            moment = datetime.combine(day, time(), ZoneInfo(zone) if is_zoned else None)
            return str((spell.zoned_time if is_zoned else spell.local_time)(literal(moment)))

        def sql(step: str, **more: str) -> str:
            return lines.render(
                f"sources/window_{step}",
                lines=timed.sql,
                key=key,
                start=first and midnight(first),
                end=midnight(last + timedelta(1)),
                zone=is_zoned and literal(zone),
                **more,
            )

        starts = lines.keep(sql("starts"))
        kept = lines.keep(sql("lines", starts=starts))
        (outside,) = lines.fetch(sql("outside", starts=starts)).to_pylist()

    span = f"from {first} to {last}" if first else f"up to {last}"
    journal.finished(f"Keeping the baskets {span} ({zone}).")
    if last == today_in(zone):
        journal.notice(f"The window ends today, {last}, which is not over yet in {zone}.")
    if n_baskets := outside["n_timeless_baskets"]:
        journal.left_out.append(LeftOut("no_time", outside["n_timeless_rows"], n_baskets))
        journal.notice(f"Left out {counted(n_baskets, 'basket')} with no {quoted(settings.time)}.")
    if outside["n_begun"]:
        journal.notice(
            f"Left out {counted(outside['n_begun'], 'basket')} that began before the window and "
            "went on in it; if basket keys are used again, add the date to --basket."
        )
    if not len(lines.fetch(f"SELECT 1 AS found FROM {kept} LIMIT 1")):
        ends = lines.bring(f"SELECT min(moment) AS low, max(moment) AS high FROM {timed.sql}")
        held = lines.session.value(f"SELECT low::DATE || ' to ' || high::DATE FROM {ends}")
        hint = f"; the data runs from {held}, so give --as-of" if held else ""
        journal.notice(f"There are no baskets {span}{hint}.")
    return replace(lines, sql=kept)


def _with_times(lines: Relation, settings: BasketSettings, journal: Journal) -> Relation:
    """Other types are converted once for each value, not for each line."""
    name, type_name = str(settings.time), lines.columns()["moment"]
    if type_name.startswith(("DATE", "TIMESTAMP")):
        return lines
    column = identifier(name)
    distinct = lines.bring(f"SELECT DISTINCT moment FROM {lines.sql} WHERE moment IS NOT NULL")
    written = Relation(
        lines.session, lines.name, keep(lines.session, f"SELECT moment AS {column} FROM {distinct}")
    )
    cast = None if NUMBER_TYPE.fullmatch(type_name) else values.dates(written, name, settings)
    reading = cast.sql if cast else _numbered(written, name, settings, journal)
    times = keep(lines.session, f"SELECT {column} AS written, {reading} AS read FROM {written.sql}")
    return replace(
        lines,
        sql=f"(SELECT line.* {lines.spell.without('moment')}, known.read AS moment "
        f"FROM {lines.sql} AS line "
        f"LEFT JOIN {lines.send(times)} AS known ON known.written = line.moment)",
    )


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
