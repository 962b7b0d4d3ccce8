"""Keeps the baskets whose first line falls on one of the window's days."""

from datetime import date, datetime, time, timedelta
from zoneinfo import ZoneInfo

from ruleduck.errors import counted, quoted
from ruleduck.journal import Journal, LeftOut
from ruleduck.db.session import blaming
from ruleduck.settings.baskets import BasketSettings
from ruleduck.settings.dates import day, today_in
from ruleduck.lines.keys import key_names
from ruleduck.sources.relation import Relation, literal


def within(lines: Relation, settings: BasketSettings, journal: Journal) -> Relation:
    """The window's lines in a scratch table, with their basket's `day` in place of `moment`."""
    zone, key = str(settings.time_zone), list(key_names(settings))
    first, last = settings.window_start, day(settings.as_of)
    with blaming(f"cannot read column {quoted(settings.time)} of {lines.name} as times"):
        is_zoned, spell = "ZONE" in lines.columns()["moment"], lines.spell

        def midnight(day: date) -> str:
            moment = datetime.combine(day, time(), ZoneInfo(zone) if is_zoned else None)
            return str((spell.zoned_time if is_zoned else spell.local_time)(literal(moment)))

        def sql(step: str, **more: str) -> str:
            return lines.render(
                f"lines/window_{step}",
                lines=lines.sql,
                key=key,
                start=first and midnight(first),
                end=midnight(last + timedelta(1)),
                zone=is_zoned and literal(zone),
                **more,
            )

        starts = lines.keep(sql("starts"))
        kept = lines.kept(sql("lines", starts=starts))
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
            "went on in it."
        )
    if not len(lines.fetch(f"SELECT 1 AS found FROM {kept.sql} LIMIT 1")):
        ends = lines.bring(f"SELECT min(moment) AS low, max(moment) AS high FROM {lines.sql}")
        held = lines.session.value(f"SELECT low::DATE || ' to ' || high::DATE FROM {ends}")
        hint = f"; the data runs from {held}, so give --as-of" if held else ""
        journal.notice(f"There are no baskets {span}{hint}.")
    return kept
