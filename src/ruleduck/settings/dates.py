"""Parses the options that are days, spans of days and time zones."""

import re
from contextlib import suppress
from datetime import date, datetime
from zoneinfo import ZoneInfo, available_timezones

from ruleduck.errors import suggestion
from ruleduck.settings.options import Parser

UTC_NAME = "UTC"
MOST_DAYS = 100_000
FIRST_YEAR = 1000
SPAN = re.compile(r"(?P<amount>\d{1,9}) *(?:d|days?|(?P<weeks>w|weeks?))?")


def day(value: object) -> date:
    with suppress(ValueError):
        if (found := date.fromisoformat(str(value))).year >= FIRST_YEAR:
            return found
    raise ValueError("it must be a date, such as 2026-03-31")


def days_in(span: object) -> int:
    """Count the days of a span.

    >>> days_in("90d"), days_in("4 weeks"), days_in(7)
    (90, 28, 7)
    """
    match = SPAN.fullmatch(str(span).strip().lower())
    if not match:
        raise ValueError("it must be whole days or weeks, such as 90d or 4w")
    amount = int(match["amount"])
    return 7 * amount if match["weeks"] else amount


def days(least: int) -> Parser:
    """Make a parser that writes any span in days, so that 4w and 28d are the same setting."""

    def parse(value: object) -> str:
        if not least <= days_in(value) <= MOST_DAYS:
            raise ValueError(f"it must be from {least} to {MOST_DAYS:,} days")
        return f"{days_in(value)}d"

    return parse


def zone_name(value: object) -> str:
    try:
        return ZoneInfo(str(value)).key
    except (KeyError, ValueError, OSError):
        hint = suggestion(str(value), sorted(available_timezones()))
        raise ValueError(f"it must be a zone such as Europe/Paris; {hint}") from None


def today_in(zone: str) -> date:
    return datetime.now(ZoneInfo(zone)).date()
