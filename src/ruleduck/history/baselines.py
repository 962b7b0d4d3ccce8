"""Which earlier runs a run is compared with, and what it takes over from them."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import date
from typing import Any

import numpy as np

from ruleduck.apriori import thresholds
from ruleduck.apriori.baskets import Baskets
from ruleduck.db.templates import render
from ruleduck.journal import Journal
from ruleduck.lines.clues import Guesses
from ruleduck.settings.mining import Settings
from ruleduck.settings.options import flag_name
from ruleduck.sources.columns import bare
from ruleduck.store.location import Store
from ruleduck.store.retention import RunRow

SUPPORTS = ("min_support", "min_count")
# Each threshold that may be chosen for the user, with the options that settle it if one is given.
CHOICES = {
    "min_support": SUPPORTS,
    "min_count": SUPPORTS,
    "max_size": (*SUPPORTS, "max_size"),
    "min_confidence": ("min_confidence",),
}
# A choice does not carry over when the user adds or removes one of these.
SHAPING = ("top", "keep", "by", "level", "max_size", "antecedent", "consequent", "containing")


@dataclass(frozen=True)
class Pins:
    """The thresholds that were chosen for a job's latest run, and that its next run keeps."""

    options: Mapping[str, Any] = field(default_factory=dict)
    segment_counts: Mapping[str | None, int] = field(default_factory=dict)
    """Each segment's own `min_count`, if they did not all have the same."""

    def __contains__(self, name: str) -> bool:
        return name in self.options or (name == "min_count" and bool(self.segment_counts))

    @property
    def has_support(self) -> bool:
        return any(name in self for name in SUPPORTS)

    def in_words(self) -> str:
        flags = " ".join(f"{flag_name(name)} {value}" for name, value in self.options.items())
        of_segments = "each segment's own --min-count" if self.segment_counts else ""
        return " and ".join(part for part in (flags, of_segments) if part)

    def set_in(self, settings: Settings) -> Settings:
        return replace(settings, **self.options)

    def applied_to(self, baskets: Baskets) -> Baskets:
        """Raise each segment to its pinned count. A new one stays at the lowest."""
        if not self.segment_counts:
            return baskets
        names = baskets.segments.names.to_pylist()
        counts = np.array([self.segment_counts.get(name, 0) for name in names], np.int64)
        return baskets.at(np.maximum(baskets.segments.min_counts, counts))


def chosen(asked: Settings, settings_json: str) -> list[str]:
    """Name the thresholds that a run had, and that the user did not give."""
    had = set(json.loads(settings_json))
    if asked.by and "min_support" not in had and not thresholds.follow_from_top(asked):
        had.add("min_count")  # Where each segment has its own, it is no setting.
    return [name for name in _left_open(asked) if name in had]


def pins_from(latest: RunRow, asked: Settings, store: Store, journal: Journal) -> Pins:
    """Take over what was chosen for the job's latest run, if the question is still the same."""
    earlier, were_chosen = json.loads(latest["settings"]), set(latest["chosen"] or ())
    were_given = earlier.keys() - were_chosen
    if any(bool(getattr(asked, name)) != (name in were_given) for name in SHAPING):
        return Pins()
    names = [name for name in _left_open(asked) if name in were_chosen]
    if (asked.min_lift is not None) != ("min_lift" in earlier):  # It stands in for a confidence.
        names = [name for name in names if name != "min_confidence"]
    options = {name: earlier[name] for name in names if name in earlier}
    segment_counts = {}
    had_own_counts = "min_count" in names and "min_count" not in earlier
    # The run stored the column as the source spells it, which the user need not do.
    if had_own_counts and bare(earlier["by"]) == bare(asked.by or ""):
        segment_counts = _segment_counts(store, latest["run_id"])
    pins = Pins(options, segment_counts)
    if options or segment_counts:
        journal.notice(f"Keeping {pins.in_words()}, as chosen earlier for this job.")
    return pins


def _segment_counts(store: Store, run_id: int) -> dict[str | None, int]:
    with store.reading() as opened:
        sql = render("history/segment_counts", schema=opened.schema)
        rows = opened.session.rows(sql, run_id=run_id)
    return {row["segment"]: row["min_count"] for row in rows}


def _left_open(asked: Settings) -> list[str]:
    return [
        name
        for name, settling in CHOICES.items()
        if all(getattr(asked, option) is None for option in settling)
    ]


def reading(latest: RunRow) -> Guesses:
    """What the job's latest run guessed, with the item that it was guessed for."""
    if latest["guessed"] is None:  # It is a run of the first release.
        return {}
    return {"item": json.loads(latest["settings"]).get("item"), **json.loads(latest["guessed"])}


def behind(runs: Sequence[RunRow], as_of: date | None) -> Sequence[RunRow]:
    """Of a job's good runs, the latest first, those that a new run will be placed before."""
    n_ahead = sum(
        bool(as_of and run["as_of"] and run["as_of"] > as_of and run["era"] == runs[0]["era"])
        for run in runs
    )
    return runs[n_ahead:]
