"""`learn`, `subgroups` and `predict`: read the source, let go of it, search, and then commit."""

from collections.abc import Callable
from typing import Any, TypeVar

from ruleduck.api.handles.learning_runs import ModelRun, SubgroupRun
from ruleduck.api.stores import Place, open_store
from ruleduck.history import continuity
from ruleduck.history.attempt import Attempt
from ruleduck.journal import Journal
from ruleduck.learning import stored_rows
from ruleduck.learning.pipeline import Outcome, find_model, find_subgroups
from ruleduck.results.rows import Rows
from ruleduck.results.run_choice import RunChoice
from ruleduck.settings.learning import (
    ExampleSettings,
    LearnSettings,
    PredictSettings,
    SubgroupSettings,
)
from ruleduck.settings.resources import DEFAULT_JOB
from ruleduck.settings.signatures import SourceLike, arguments, takes
from ruleduck.settings.which_run import WhichRun
from ruleduck.sources.source import Source, parse_source
from ruleduck.store.location import Store

S = TypeVar("S", bound=ExampleSettings)


@arguments
class _LearnArguments(LearnSettings):
    source: SourceLike


@takes(_LearnArguments)
def learn(source: SourceLike, **options: Any) -> ModelRun:
    """Learn rules that predict a `target`, or that describe clusters if there is none.

    `source` is as for `mine`. The options are those of `ruleduck learn`, with underscores.

    >>> import pyarrow
    >>> data = pyarrow.table({"x": [1, 2, 3, 4] * 10, "big": ["no", "no", "yes", "yes"] * 10})
    >>> print(learn(data, target="big"))
    if x <= 2 then big = no  [20 of 20 rows]
    else big = yes  [20 of 20 rows]
    """
    settings = LearnSettings.from_keywords(options)
    store, row = _run("learn", find_model, parse_source(source), settings)
    return ModelRun.from_row(store, row)


@arguments
class _SubgroupsArguments(SubgroupSettings):
    source: SourceLike


@takes(_SubgroupsArguments)
def subgroups(source: SourceLike, **options: Any) -> SubgroupRun:
    """Find the groups of rows in which a `target` is most unusual.

    `source` is as for `mine`. The options are those of `ruleduck subgroups`, with underscores.
    """
    settings = SubgroupSettings.from_keywords(options)
    store, row = _run("subgroups", find_subgroups, parse_source(source), settings)
    return SubgroupRun.from_row(store, row)


@arguments
class _PredictArguments(WhichRun, PredictSettings):
    store: Place | ModelRun
    source: SourceLike


@takes(_PredictArguments)
def predict(
    store: Place | ModelRun,
    source: SourceLike,
    *,
    run: RunChoice = None,
    job: str | None = None,
    **options: Any,
) -> Rows:
    """Return the source's rows, with what a model says of each: by default, a job's latest."""
    if not isinstance(store, ModelRun):
        results = open_store(store, lock_timeout=options.get("lock_timeout"))
        store = results.run(run, job=job, kind="learn")
    return store.predict(source, **options)


def _run(
    kind: str, work: Callable[[Source, S, Journal], Outcome], source: Source, settings: S
) -> tuple[Store, stored_rows.Row]:
    """Do the work as a job's next run, and return the store with the run's row of `runs`."""
    with Attempt(kind, source, settings) as attempt:
        # The default job is someone trying things out, so its runs owe nothing to each other.
        earlier = [] if settings.job == DEFAULT_JOB else attempt.good_runs()
        pinned = settings
        if earlier:  # What the last run chose for the user is kept, so that the two compare.
            pinned = continuity.continued(settings, earlier[0], attempt.journal)
        outcome = work(source, pinned, attempt.journal)
        if earlier:
            continuity.check_target_varies(settings, outcome.has_constant_target)
        chosen = []
        if not outcome.has_constant_target:  # A choice that found nothing is not worth keeping.
            chosen = continuity.chosen_names(settings, outcome.run["settings"])
        return attempt.store, attempt.commit(outcome.run | {"chosen": chosen}, outcome.write)
