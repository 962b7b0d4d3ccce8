"""Keeps the baskets whose first line falls on one of the window's days."""

from datetime import date, datetime, time, timedelta
from zoneinfo import ZoneInfo

from ruleduck.db.session import blaming
from ruleduck.errors import counted, quoted
from ruleduck.journal import Journal, LeftOut
from ruleduck.lines.keys import key_names
from ruleduck.settings.baskets import BasketSettings
from ruleduck.settings.dates import day, today_in
from ruleduck.sources.relation import Relation, literal


def within(lines: Relation, settings: BasketSettings, journal: Journal) -> Relation:
    """The window's lines in a scratch table, with their basket's `day` in place of `moment`."""
    zone = str(settings.time_zone)
    first = settings.window_start
    last = day(settings.as_of)
    with blaming(f"cannot read column {quoted(settings.time)} of {lines.name} as times"):
        is_zoned = "ZONE" in lines.columns()["moment"]
        zone_of_times = zone if is_zoned else None
        window = {
            "lines": lines.sql,
            "key": list(key_names(settings)),
            "start": _midnight(first, zone_of_times, lines) if first else None,
            "end": _midnight(last + timedelta(days=1), zone_of_times, lines),
            "zone": literal(zone) if is_zoned else None,
        }
        starts = lines.keep(lines.render("lines/window_starts", **window))
        kept = lines.kept(lines.render("lines/window_lines", starts=starts, **window))
        counts = lines.fetch(lines.render("lines/window_outside", starts=starts, **window))
        (outside,) = counts.to_pylist()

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
            "went on in it."
        )
    if not kept.has_row():
        ends = lines.bring(f"SELECT min(moment) AS low, max(moment) AS high FROM {lines.sql}")
        held = lines.session.value(f"SELECT low::DATE || ' to ' || high::DATE FROM {ends}")
        hint = f"; the data runs from {held}, so give --as-of" if held else ""
        journal.notice(f"There are no baskets {span}{hint}.")
    return kept


def _midnight(of: date, zone: str | None, lines: Relation) -> str:
    """The SQL for the start of a day, in a zone if the lines' times have one."""
    if zone is None:
        return str(lines.spell.local_time(literal(datetime.combine(of, time()))))
    return str(lines.spell.zoned_time(literal(datetime.combine(of, time(), ZoneInfo(zone)))))
