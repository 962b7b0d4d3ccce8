"""Which earlier runs a run is compared with, and what it takes over from them."""

import json
from collections.abc import Sequence
from dataclasses import replace
from datetime import date

from ruleduck.journal import Journal
from ruleduck.lines.clues import Guesses
from ruleduck.settings.mining import Settings
from ruleduck.settings.options import flag_name
from ruleduck.store.retention import RunRow

# The thresholds that may be chosen for the user. Giving one of a group settles all of it.
CHOICES = (("min_support", "min_count"), ("min_confidence",))
# A choice does not carry over when one of these comes or goes.
SHAPING = ("top", "keep", "by", "level", "max_size", "antecedent", "consequent", "containing")


def chosen(asked: Settings, settings_json: str) -> list[str]:
    """The thresholds that a run had, and that the user did not give."""
    final = json.loads(settings_json)
    return [name for group in CHOICES for name in group if name in final and _is_open(asked, group)]


def pinned(asked: Settings, latest: RunRow, journal: Journal) -> Settings:
    """With the thresholds that were chosen for the job's latest run."""
    earlier, names = json.loads(latest["settings"]), set(latest["chosen"] or ())
    if any(bool(getattr(asked, name)) != (name in earlier) for name in SHAPING):
        return asked
    pins = {
        name: earlier[name]
        for group in CHOICES
        for name in group
        if name in names and _is_open(asked, group)
    }
    if pins:
        flags = " ".join(f"{flag_name(name)} {value}" for name, value in pins.items())
        journal.notice(f"Keeping {flags}, as chosen earlier for this job.")
    return replace(asked, **pins)


def reading(latest: RunRow) -> Guesses:
    """What the job's latest run guessed, with the item that it was guessed for."""
    if latest["guessed"] is None:  # It is a run of the first release.
        return {}
    return {"item": json.loads(latest["settings"]).get("item"), **json.loads(latest["guessed"])}


def _is_open(asked: Settings, group: Sequence[str]) -> bool:
    return all(getattr(asked, name) is None for name in group)


def behind(runs: Sequence[RunRow], as_of: date | None) -> Sequence[RunRow]:
    """Of a job's good runs, the latest first, those that a new run will be placed before."""
    n_ahead = sum(
        bool(as_of and run["as_of"] and run["as_of"] > as_of and run["era"] == runs[0]["era"])
        for run in runs
    )
    return runs[n_ahead:]
