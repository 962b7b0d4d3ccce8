"""A run of `offers`: weigh the baskets, let go of the source, and fit rules and pages."""

from typing import Any

from ruleduck.api.handles.offer_run import OfferRun
from ruleduck.db.templates import render
from ruleduck.db.workspace import open_workspace
from ruleduck.engines.duckdb import DuckDBEngine
from ruleduck.errors import InputError, counted
from ruleduck.history import baselines, guards
from ruleduck.history.attempt import Attempt
from ruleduck.lines.clues import Guesses
from ruleduck.lines.pipeline import Lines
from ruleduck.recommending.fitting.pipeline import Fitted, fit, weighed_baskets
from ruleduck.recommending.fitting.reading import open_sales
from ruleduck.settings.recommending import OfferSettings
from ruleduck.settings.resources import DEFAULT_JOB
from ruleduck.settings.signatures import SourceLike, arguments, takes
from ruleduck.sources.source import OnSpark, Source, parse_source


@arguments
class _OffersArguments(OfferSettings):
    source: SourceLike


@takes(_OffersArguments)
def offers(source: SourceLike, **options: Any) -> OfferRun:
    """Work out what goes with each item and what completes a cart, and keep that in a store.

    `source` is as for `mine`. The options are those of `ruleduck offers`, with underscores.

    >>> run = offers([["gin", "tonic"], ["tea", "milk"]] * 10)
    >>> [(row["item"], row["offer"]) for row in run.offers]
    [('gin', 'tonic'), ('milk', 'tea'), ('tea', 'milk'), ('tonic', 'gin')]
    >>> [row["rule"] for row in run.recommend(["gin"], top=1)]
    ['{gin} => {tonic}']
    """
    settings = OfferSettings.from_keywords(options)
    parsed = parse_source(source)
    if isinstance(parsed, OnSpark):
        raise InputError("offers does not run on Spark; write the lines to Parquet, and give that")
    with Attempt("offers", parsed, settings) as attempt:
        attempt.columns["window_start"] = settings.window_start
        fitted = _fit(parsed, settings, attempt)
        attempt.journal.starting(f"Writing {counted(fitted.run['n_rules'], 'rule')}")
        row = attempt.commit(fitted.run, fitted.write)
    return OfferRun.from_row(attempt.store, row)


def _fit(source: Source, settings: OfferSettings, attempt: Attempt) -> Fitted:
    journal = attempt.journal
    with open_workspace(settings) as workspace:
        journal.starting("Reading baskets")
        kept = _earlier_guesses(settings, attempt)
        with open_sales(source, settings, workspace, journal, kept) as sales:
            n_baskets = _count_and_guard(sales.lines, attempt)
            engine = DuckDBEngine(workspace)
            baskets = weighed_baskets(engine, sales.lines, settings, n_baskets, journal)
        return fit(workspace, engine, sales, baskets, settings, journal)


def _earlier_guesses(settings: OfferSettings, attempt: Attempt) -> Guesses:
    """A named job reads its source as it did before. The default job is for trying things out."""
    runs = [] if settings.job == DEFAULT_JOB else attempt.good_runs()
    return baselines.reading(runs[0]) if runs else {}


def _count_and_guard(lines: Lines, attempt: Attempt) -> int:
    """Count the baskets, and refuse a broken feed, so that the job's earlier offers stay."""
    days = lines.as_read.fetch(render("history/days", lines=lines), "history/days")
    n_baskets: int = sum(days["n_baskets"].to_pylist())
    attempt.columns["n_baskets"] = n_baskets
    if not (n_baskets or lines.settings.time or attempt.good_runs()):
        raise InputError("found no baskets: no row has a basket key")
    guards.check(lines.settings, n_baskets, max(days["day"].to_pylist(), default=None))
    return n_baskets
