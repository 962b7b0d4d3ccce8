"""The steps that runs of `offers` and of `substitutes` share."""

from ruleduck.db.templates import render
from ruleduck.errors import InputError
from ruleduck.history import baselines, guards
from ruleduck.history.attempt import Attempt
from ruleduck.lines.clues import Guesses
from ruleduck.lines.pipeline import Lines
from ruleduck.settings.pages import PageSettings
from ruleduck.settings.resources import DEFAULT_JOB
from ruleduck.settings.signatures import SourceLike
from ruleduck.sources.source import OnSpark, Source, parse_source


def local_source(source: SourceLike, kind: str) -> Source:
    parsed = parse_source(source)
    if isinstance(parsed, OnSpark):
        raise InputError(f"{kind} does not run on Spark; write the lines to Parquet, and give that")
    return parsed


def earlier_guesses(settings: PageSettings, attempt: Attempt) -> Guesses:
    """A named job reads its source as it did before. The default job is for trying things out."""
    runs = [] if settings.job == DEFAULT_JOB else attempt.good_runs()
    return baselines.reading(runs[0]) if runs else {}


def count_and_guard(lines: Lines, attempt: Attempt) -> int:
    """Count the baskets, and refuse a broken feed, so that the job's earlier results stay."""
    attempt.columns["window_start"] = lines.settings.window_start
    days = lines.as_read.fetch(render("history/days", lines=lines), "history/days")
    n_baskets: int = sum(days["n_baskets"].to_pylist())
    attempt.columns["n_baskets"] = n_baskets
    if not (n_baskets or lines.settings.time or attempt.good_runs()):
        raise InputError("found no baskets: no row has a basket key")
    guards.check(lines.settings, n_baskets, max(days["day"].to_pylist(), default=None))
    return n_baskets
