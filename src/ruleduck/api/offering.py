"""A run of `offers`: weigh the baskets, let go of the source, and fit rules and pages."""

from typing import Any

from ruleduck.api.handles.offer_run import OfferRun
from ruleduck.api.page_runs import count_and_guard, earlier_guesses, local_source
from ruleduck.db.workspace import open_workspace
from ruleduck.engines.duckdb import DuckDBEngine
from ruleduck.errors import counted
from ruleduck.history.attempt import Attempt
from ruleduck.recommending.fitted import Fitted
from ruleduck.recommending.fitting.pipeline import fit, weighed_baskets
from ruleduck.recommending.fitting.reading import open_sales
from ruleduck.settings.recommending import OfferSettings
from ruleduck.settings.signatures import SourceLike, arguments, takes
from ruleduck.sources.source import Source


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
    parsed = local_source(source, "offers")
    with Attempt("offers", parsed, settings) as attempt:
        fitted = _fit(parsed, settings, attempt)
        attempt.journal.starting(f"Writing {counted(fitted.run['n_rules'], 'rule')}")
        row = attempt.commit(fitted.run, fitted.write)
    return OfferRun.from_row(attempt.store, row)


def _fit(source: Source, settings: OfferSettings, attempt: Attempt) -> Fitted:
    journal = attempt.journal
    with open_workspace(settings) as workspace:
        journal.starting("Reading baskets")
        kept = earlier_guesses(settings, attempt)
        with open_sales(source, settings, workspace, journal, kept) as sales:
            n_baskets = count_and_guard(sales.lines, attempt)
            engine = DuckDBEngine(workspace)
            baskets = weighed_baskets(engine, sales.lines, settings, n_baskets, journal)
        return fit(workspace, engine, sales, baskets, settings, journal)
