"""Finds the day of each line, by which baskets are weighed and held out."""

from ruleduck.lines.pipeline import Lines
from ruleduck.sources import values


def day_of_lines(lines: Lines) -> str | None:
    """Return the SQL for a line's day, if the lines have one.

    Without --time, lines that were opened `with_time` may have a column that is named like a time.
    """
    if lines.settings.time:
        return "day"
    type_name = lines.as_read.columns().get("time")
    if not type_name:
        return None
    time = "time"
    if cast := values.casts(lines.as_read, ["time"], lines.settings).get("time"):
        type_name = cast.type
        time = cast.sql
    if not type_name.startswith(("DATE", "TIMESTAMP")):
        return None
    if "ZONE" in type_name:
        return f"CAST(({time}) AT TIME ZONE 'UTC' AS DATE)"
    return f"CAST(({time}) AS DATE)"
