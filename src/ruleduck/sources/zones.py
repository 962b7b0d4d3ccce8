"""The ways in which text names a time zone."""

import re
from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

from ruleduck.settings.source import SourceSettings

# DuckDB is not asked for these: it knows few, and takes BST for the time in Bangladesh.
OFFSETS = {
    "-10:00": "HST",
    "-09:00": "AKST",
    "-08:00": "AKDT PST",
    "-07:00": "PDT MST",
    "-06:00": "MDT",
    "-05:00": "CDT EST",
    "-04:00": "EDT",
    "-03:00": "ADT BRT",
    "+00:00": "Z UT UTC GMT WET",
    "+01:00": "BST WEST CET MEZ WAT",
    "+02:00": "CEST MESZ EET CAT SAST",
    "+03:00": "EEST EAT MSK",
    "+05:00": "PKT",
    "+07:00": "WIB",
    "+08:00": "AWST HKT SGT",
    "+09:00": "JST KST",
    "+09:30": "ACST",
    "+10:00": "AEST",
    "+10:30": "ACDT",
    "+11:00": "AEDT",
    "+12:00": "NZST",
    "+13:00": "NZDT",
}
# Each of these stands for several zones, so only `--time-zone` can say which is meant.
DOUBTFUL = {
    "CST": "America/Chicago or Asia/Shanghai",
    "IST": "Asia/Kolkata or Europe/Dublin",
    "AST": "America/Halifax",
}
# A time of day with something after it that may be a zone.
AFTER_TIME = r"\d(:\d\d|T\d{6})[\d:.,]*( ?[AaPp][Mm])? ?([-+]\d|z$|[A-Z][A-Za-z_]*/|Z|[A-Z]{3}|UT)"


def abbreviations(settings: SourceSettings) -> dict[str, str]:
    """The offset of each abbreviation. Those that `--time-zone` uses have its meaning."""
    known = {name: offset for offset, names in OFFSETS.items() for name in names.split()}
    zone = ZoneInfo(vars(settings).get("time_zone") or "UTC")
    new_year = datetime(datetime.now().year, 1, 1, tzinfo=zone)
    for moment in (new_year, new_year + timedelta(days=182)):
        if (name := str(moment.tzname())).isalpha():
            known[name.upper()] = f"{moment:%z}"
    return known


def doubt(value: str) -> str | None:
    """Why the zone of a time cannot be told, and what decides it."""
    for name, zones in DOUBTFUL.items():
        if re.search(rf":\d\d.* {name}\b", value):
            return f"and {name} stands for several zones; give --time-zone, such as {zones}"
    return None
