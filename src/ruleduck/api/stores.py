"""`open_store`, and what can be done with the runs in a store."""

import os
from dataclasses import KW_ONLY
from typing import TYPE_CHECKING, Any, Literal, overload

from ruleduck.api.handles.mining_run import Run
from ruleduck.api.handles.offer_run import OfferRun
from ruleduck.api.handles.recommender import Items
from ruleduck.api.handles.substitute_run import SubstituteRun
from ruleduck.db.session import Connection, connection_in
from ruleduck.errors import InputError, listed, quoted, suggestion
from ruleduck.export.request import Export, Exported
from ruleduck.journal import Journal
from ruleduck.results.changes import Changes
from ruleduck.results.row_types import Offer
from ruleduck.results.rows import Rows, stored_rows
from ruleduck.results.run_choice import (
    READERS,
    RunChoice,
    changes_of,
    chosen_row,
    preferred_kind,
    reported_row,
)
from ruleduck.results.stored import StoredRun
from ruleduck.settings.baskets import BasketSettings
from ruleduck.settings.exporting import ExportSettings
from ruleduck.settings.filters import ItemsetFilter
from ruleduck.settings.options import Number
from ruleduck.settings.recommending import Offering
from ruleduck.settings.signatures import FileName, SourceLike, arguments, method_takes, takes
from ruleduck.settings.source import SourceSettings
from ruleduck.settings.storing import StoringSettings
from ruleduck.settings.which_run import PAGE_KINDS, RunKind, WhichRun
from ruleduck.store import retention
from ruleduck.store.location import Store

if TYPE_CHECKING:
    from ruleduck.api.handles.learning_runs import ModelRun, SubgroupRun

Place = str | os.PathLike[str] | Connection


@arguments
class _ExportArguments(WhichRun, ExportSettings):
    target: FileName


class Results:
    """The runs that are kept in a DuckDB file, or in a connection's database."""

    def __init__(self, store: Place, *, lock_timeout: Number | None = None) -> None:
        store = connection_in(store) or store
        if not isinstance(store, str | os.PathLike | Connection):
            raise InputError(
                f"a store is a DuckDB file's name or a connection, not {type(store).__name__}"
            )
        settings = SourceSettings.from_keywords({"lock_timeout": lock_timeout})
        self._store = Store(store, float(settings.lock_timeout))

    def __repr__(self) -> str:
        return f"<results in {self._store.name}>"

    def runs(self, job: str | None = None, limit: int | None = None) -> Rows:
        """List the runs of every job, or of one, with the newest first."""
        return stored_rows(
            self._store,
            "runs",
            "WHERE job = coalesce($job, job) ORDER BY run_id DESC LIMIT $most",
            job=job,
            most=ItemsetFilter(limit=limit).limit,
        )

    @overload
    def run(
        self, run: RunChoice = None, *, job: str | None = None, kind: Literal["mine"] = "mine"
    ) -> Run: ...
    @overload
    def run(
        self, run: RunChoice = None, *, job: str | None = None, kind: Literal["offers"]
    ) -> OfferRun: ...
    @overload
    def run(
        self, run: RunChoice = None, *, job: str | None = None, kind: Literal["substitutes"]
    ) -> SubstituteRun: ...
    @overload
    def run(
        self, run: RunChoice = None, *, job: str | None = None, kind: Literal["learn"]
    ) -> "ModelRun": ...
    @overload
    def run(
        self, run: RunChoice = None, *, job: str | None = None, kind: Literal["subgroups"]
    ) -> "SubgroupRun": ...
    @overload
    def run(
        self, run: RunChoice = None, *, job: str | None = None, kind: RunKind | None
    ) -> "Run | OfferRun | SubstituteRun | ModelRun | SubgroupRun": ...
    def run(
        self, run: RunChoice = None, *, job: str | None = None, kind: RunKind | None = "mine"
    ) -> "Run | OfferRun | SubstituteRun | ModelRun | SubgroupRun":
        """Return a run by its id or its date, or else a job's latest. An only job needs no naming.

        `kind` is the command that made it: mine, offers, substitutes, learn or subgroups. With None
        it is the newest of any, though offers and substitutes hide no other.
        """
        if kind not in (None, *READERS):
            raise InputError(f"kind is {quoted(kind)}; choose from {listed(READERS)}, or None")
        if kind is None:
            row = reported_row(self._store, run, job)
        else:
            row = chosen_row(self._store, kind, run, job)
        if row["kind"] == "offers":
            return OfferRun.from_row(self._store, row)
        if row["kind"] == "substitutes":
            return SubstituteRun.from_row(self._store, row)
        if row["kind"] == "mine":
            return Run.from_row(self._store, row)
        from ruleduck.api.handles.learning_runs import ModelRun, SubgroupRun

        if row["kind"] == "learn":
            return ModelRun.from_row(self._store, row)
        return SubgroupRun.from_row(self._store, row)

    def recommender(self, run: RunChoice = None, *, job: str | None = None) -> OfferRun | Run:
        """Return the run that `recommend` uses: one of `offers` if there is one, else of `mine`."""
        if preferred_kind(self._store, ("offers", "mine"), run, job) == "offers":
            return self.run(run, job=job, kind="offers")
        return self.run(run, job=job)

    def changes(
        self, run: RunChoice = None, *, against: RunChoice = None, job: str | None = None
    ) -> Changes:
        """Compare a run, by default a job's latest, with another, by default the one before."""
        return changes_of(self._store, chosen_row(self._store, "mine", run, job), against)

    @method_takes(_ExportArguments)
    def export(
        self,
        target: FileName,
        *,
        run: RunChoice = None,
        job: str | None = None,
        **options: Any,
    ) -> Exported:
        """Publish a run, by default a job's latest, with the options of `ruleduck export`."""
        from ruleduck.export.publishing import publish

        view = options.get("view")
        if view is None:  # Other kinds are meant only where there are no rules.
            kind = preferred_kind(self._store, ("mine", *PAGE_KINDS), run, job)
        else:
            kind = view if view in PAGE_KINDS else "mine"
        export = Export.to(target, options, kind)
        chosen = StoredRun.from_row(self._store, chosen_row(self._store, kind, run, job))
        return publish(chosen, export)

    def prune(self, keep_runs: int, *, job: str | None = None, dry_run: bool = False) -> list[int]:
        """Delete all but the latest good runs of each job, or of one, and return their ids."""
        keep = StoringSettings(keep_runs=keep_runs).keep_runs
        if keep is None:
            raise InputError("give --keep-runs, the number of runs to keep for each job")
        jobs = {row["job"] for row in self.runs()}
        if job is not None and job not in jobs:
            raise InputError(
                f"{self._store.name} has no job {quoted(job)}; {suggestion(job, jobs)}"
            )
        if dry_run:
            with self._store.reading() as store:
                return retention.expired_runs(store, keep, job)
        with self._store.writing() as store:
            expired = retention.expired_runs(store, keep, job)
            retention.delete_runs(store, expired)
        if expired and (space := retention.describe_space(self._store)):
            Journal().finished(space)
        return expired


def open_store(store: Place, *, lock_timeout: Number | None = None) -> Results:
    """Return the results that are kept in a DuckDB file, or in a connection's database."""
    return Results(store, lock_timeout=lock_timeout)


@arguments
class _RecommendArguments(WhichRun, Offering, BasketSettings):
    store: Place
    items: Items = ()
    _: KW_ONLY
    carts: SourceLike | None = None


@takes(_RecommendArguments)
def recommend(
    store: Place,
    items: Items = (),
    *,
    run: RunChoice = None,
    job: str | None = None,
    **options: Any,
) -> Rows[Offer]:
    """Say what to offer, by a job's latest run of `offers`, or else by its mined rules."""
    results = Results(store, lock_timeout=options.pop("lock_timeout", None))
    return results.recommender(run, job=job).recommend(items, **options)
