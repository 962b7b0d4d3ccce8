"""A run of `substitutes`: code the baskets, let go of the source, and test the pairs."""

from typing import Any

from ruleduck.api.handles.substitute_run import SubstituteRun
from ruleduck.api.page_runs import count_and_guard, earlier_guesses, local_source
from ruleduck.db.workspace import open_workspace
from ruleduck.engines.duckdb import DuckDBEngine
from ruleduck.history.attempt import Attempt
from ruleduck.recommending.fitted import Fitted
from ruleduck.recommending.substituting.pipeline import (
    find_substitutes,
    open_purchases,
    whole_baskets,
)
from ruleduck.settings.signatures import SourceLike, arguments, takes
from ruleduck.settings.substitutes import SubstituteSettings
from ruleduck.sources.source import Source


@arguments
class _SubstitutesArguments(SubstituteSettings):
    source: SourceLike


@takes(_SubstitutesArguments)
def substitutes(source: SourceLike, **options: Any) -> SubstituteRun:
    """Find what the same customers buy in place of each item, and keep that in a store.

    `source` is as for `mine`, and needs a column of customers. The options are those of
    `ruleduck substitutes`, with underscores.
    """
    settings = SubstituteSettings.from_keywords(options)
    parsed = local_source(source, "substitutes")
    with Attempt("substitutes", parsed, settings) as attempt:
        found = _find(parsed, settings, attempt)
        row = attempt.commit(found.run, found.write)
    return SubstituteRun.from_row(attempt.store, row)


def _find(source: Source, settings: SubstituteSettings, attempt: Attempt) -> Fitted:
    journal = attempt.journal
    with open_workspace(settings) as workspace:
        journal.starting("Reading baskets")
        kept = earlier_guesses(settings, attempt)
        with open_purchases(source, settings, workspace, journal, kept) as lines:
            count_and_guard(lines, attempt)
            engine = DuckDBEngine(workspace)
            baskets = whole_baskets(engine, lines, journal)
        return find_substitutes(engine, lines, baskets, settings, journal)
