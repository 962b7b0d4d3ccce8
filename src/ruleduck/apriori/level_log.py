"""Records how each level was counted: its candidates, its time and its SQL."""

import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

NOTHING_TO_COUNT = "-- Every count at this level followed from the level below."


@dataclass(frozen=True)
class LevelReport:
    """A row of the store's `levels`."""

    size: int
    candidates: int
    frequent: int
    seconds: float
    sql: str


class LevelLog:
    """A run may search several times. A level then has its last report, and the time of all."""

    def __init__(self, started: float) -> None:
        """`started` is when the reading of the baskets began, which counts towards level 1."""
        self._level_started = started
        self._reports: dict[int, LevelReport] = {}

    def record(
        self, size: int, n_candidates: int, n_frequent: int, statements: Mapping[str, str]
    ) -> float:
        """Note a level that has just been counted, and return the seconds that it took."""
        now = time.perf_counter()
        seconds = now - self._level_started
        self._level_started = now

        sql = "\n\n".join(f"-- {step}\n{statement};" for step, statement in statements.items())
        report = LevelReport(size, n_candidates, n_frequent, seconds, sql or NOTHING_TO_COUNT)
        if earlier := self._reports.get(size):
            report = replace(report, seconds=earlier.seconds + seconds)
            if size == 1:  # The items are counted only once, before the first search.
                report = replace(report, sql=earlier.sql)
        self._reports[size] = report
        return seconds

    def reports(self, level_lengths: Sequence[int]) -> list[LevelReport]:
        """Return the reports, given how many itemsets of each size were frequent in the end.

        One more level is reported if it was counted, as the one where nothing was frequent.
        """
        return [
            replace(report, frequent=n_frequent)
            for report, n_frequent in zip(self._reports.values(), [*level_lengths, 0], strict=False)
        ]
