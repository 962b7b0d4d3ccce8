"""Keeps the baskets whose first line falls on one of the window's days."""

from dataclasses import replace
from datetime import date, datetime, time, timedelta
from typing import NamedTuple
from zoneinfo import ZoneInfo

from ruleduck.db.session import blaming
from ruleduck.db.templates import literal
from ruleduck.errors import counted, quoted
from ruleduck.journal import Journal, LeftOut
from ruleduck.lines import special_baskets
from ruleduck.lines.keys import key_names
from ruleduck.settings.baskets import BasketSettings
from ruleduck.settings.dates import day, today_in
from ruleduck.sources.relation import Relation


class Window(NamedTuple):
    lines: Relation
    """They have their basket's `day` in place of `moment`."""
    basket_days: Relation
    """A row for each basket, with its key and its `day`."""


def within(lines: Relation, settings: BasketSettings, journal: Journal) -> Window:
    """Keep the lines of the window's baskets.

    Nearly every basket lies on one day, and for its lines a filter is enough. The others are
    *spread*: they are set apart, and each of their lines gets the time of its basket's first.
    """
    key = list(key_names(settings))
    zone = str(settings.time_zone)
    first = settings.window_start
    last = day(settings.as_of)
    with blaming(f"cannot read column {quoted(settings.time)} of {lines.name} as times"):
        is_zoned = "ZONE" in lines.columns()["moment"]
        zone_of_times = zone if is_zoned else None
        window = {
            "key": key,
            "start": _midnight(first, zone_of_times, lines) if first else None,
            "end": _midnight(last + timedelta(days=1), zone_of_times, lines),
            "zone": literal(zone) if is_zoned else None,
        }

        def step(name: str, of: Relation, **more: str) -> str:
            return of.render(f"lines/window_{name}", lines=of.sql, **window, **more)

        basket_days = lines.kept(step("spans", lines))
        spread_keys = step("spread", lines, spans=basket_days.sql)
        ordinary, spread = special_baskets.set_apart(lines, key, spread_keys)
        n_begun = 0
        if spread is not None:
            spread = spread.kept(step("starts", spread))
            begun = replace(spread, sql=f"({step('begun', spread)})")
            n_begun = begun.count()
            basket_days = special_baskets.without(basket_days, key, begun)
            ordinary = special_baskets.together(ordinary, spread)
        inside = step("lines", ordinary)
        # A day in a zone takes long to work out, so that is done just once.
        kept = ordinary.kept(inside) if is_zoned else replace(ordinary, sql=f"({inside})")
        (timeless,) = lines.fetch(step("timeless", lines)).to_pylist()

    span = f"from {first} to {last}" if first else f"up to {last}"
    journal.finished(f"Keeping the baskets {span} ({zone}).")
    if last == today_in(zone):
        journal.notice(f"The window ends today, {last}, which is not over yet in {zone}.")
    if n_baskets := timeless["n_baskets"]:
        journal.left_out.append(LeftOut("no_time", timeless["n_rows"], n_baskets))
        journal.notice(f"Left out {counted(n_baskets, 'basket')} with no {quoted(settings.time)}.")
    if n_begun:
        journal.notice(
            f"Left out {counted(n_begun, 'basket')} that began before the window and went on in it."
        )
    if not kept.has_row():
        ends = lines.bring(f"SELECT min(moment) AS low, max(moment) AS high FROM {lines.sql}")
        held = lines.session.value(f"SELECT low::DATE || ' to ' || high::DATE FROM {ends}")
        hint = f"; the data runs from {held}, so give --as-of" if held else ""
        journal.notice(f"There are no baskets {span}{hint}.")
    return Window(kept, basket_days)


def _midnight(of: date, zone: str | None, lines: Relation) -> str:
    """The SQL for the start of a day, in a zone if the lines' times have one."""
    if zone is None:
        return str(lines.spell.local_time(literal(datetime.combine(of, time()))))
    return str(lines.spell.zoned_time(literal(datetime.combine(of, time(), ZoneInfo(zone)))))
