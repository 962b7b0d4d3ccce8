"""The runs that a store keeps."""

import os
from pathlib import Path
from typing import Any

from ruleduck.errors import InputError, listed, quoted, suggestion
from ruleduck.publishing.targets import Export, Exported
from ruleduck.results.changes import Changes
from ruleduck.results.rows import Rows, stored_rows
from ruleduck.results.run import Run
from ruleduck.session import Connection
from ruleduck.settings.mining import Settings
from ruleduck.settings.resources import LOCK_TIMEOUT
from ruleduck.store import retention
from ruleduck.store.filters import ItemsetFilter
from ruleduck.store.location import Store
from ruleduck.tracking.baselines import last_apart


class Results:
    """The runs in a store."""

    def __init__(self, store: Store) -> None:
        self._store = store

    def runs(self, job: str | None = None, limit: int | None = None) -> Rows:
        """Newest first."""
        return stored_rows(
            self._store,
            "runs WHERE job = coalesce($job, job) ORDER BY run_id DESC LIMIT $most",
            job=job,
            most=ItemsetFilter(limit=limit).limit,
        )

    def run(self, run_id: int | None = None, *, job: str | None = None) -> Run:
        """A run by its id, or else a job's latest. With only one job, its name is not needed."""
        return Run.from_row(self._store, self.row("mine", run_id, job))

    def changes(
        self, run_id: int | None = None, *, against: int | None = None, job: str | None = None
    ) -> Changes:
        """How a run, by default a job's latest, differs from another, by default the one before."""
        run = self.row("mine", run_id, job)
        if against is None:
            with self._store.reading() as store:
                runs = retention.good_runs(store, run["job"], "mine")
            others = runs[[each["run_id"] for each in runs].index(run["run_id"]) + 1 :]
        else:
            others = [self.row("mine", against, None)]
        if not others:
            raise InputError(
                f"job {quoted(run['job'])} has no run before run {run['run_id']} to compare it "
                "with; mine again, or give --against"
            )
        apart = last_apart(others, run["window_start"])
        if against is not None and last_apart([run], others[0]["window_start"]):
            apart = others[0]
        apart_run_id = apart["run_id"] if apart else None
        return Changes(run["run_id"], others[0]["run_id"], apart_run_id, self._store)

    def export(self, target: str | os.PathLike[str], **options: Any) -> Exported:
        """Publish a job's latest run, or `run_id`, with the options of `ruleduck export`."""
        from ruleduck.publishing.exporting import publish

        run = self.run(options.pop("run_id", None), job=options.pop("job", None))
        return publish(self._store, run, Export.to(target, options))

    def prune(self, keep_runs: int, *, job: str | None = None, dry_run: bool = False) -> list[int]:
        """Delete all but the latest good runs of each job, or of one. Returns the deleted ids."""
        keep = Settings(keep_runs=keep_runs).keep_runs
        if keep is None:
            raise InputError("give --keep-runs, the number of runs to keep for each job")
        jobs = {row["job"] for row in self.runs()}
        if job is not None and job not in jobs:
            raise InputError(
                f"{self._store.name} has no job {quoted(job)}; {suggestion(job, jobs)}"
            )
        with self._store.reading() if dry_run else self._store.writing() as store:
            expired = retention.expired_runs(store, keep, job)
            retention.delete_runs(store, [] if dry_run else expired)
        return expired

    def row(self, kind: str, run_id: int | None, job: str | None) -> dict[str, Any]:
        """The row of `runs` that these options choose. A kind is named after its command."""
        name = self._store.name
        if run_id is not None:
            rows = list(
                stored_rows(self._store, "runs WHERE run_id::VARCHAR = $id", id=str(run_id))
            )
            if not rows or job not in (None, rows[0]["job"]):
                of_job = "" if job is None else f" of job {quoted(job)}"
                raise InputError(f"{name} has no run {run_id}{of_job}; `ruleduck runs` lists them")
            if (other := rows[0]["kind"]) != kind:
                raise InputError(f"run {run_id} is of `ruleduck {other}`, not `ruleduck {kind}`")
            if rows[0]["status"] == "failed":
                raise InputError(f"run {run_id} failed, so it has no results: {rows[0]['error']}")
            return (
                rows[0] if rows[0]["same_as"] is None else self.row(kind, rows[0]["same_as"], job)
            )

        rows = list(
            stored_rows(self._store, "latest_runs WHERE kind = $kind ORDER BY job", kind=kind)
        )
        latest = {row["job"]: row for row in rows}
        if not latest:
            raise InputError(f"{name} has no results yet; run `ruleduck {kind}` first")
        if job is None and len(latest) > 1:
            raise InputError(f"{name} has several jobs; give --job, one of {listed(latest)}")
        if job is not None and job not in latest:
            raise InputError(f"{name} has no job {quoted(job)}; {suggestion(job, latest)}")
        return rows[0] if job is None else latest[job]


def open_store(
    store: str | os.PathLike[str] | Connection, *, lock_timeout: float = LOCK_TIMEOUT
) -> Results:
    """The results that are kept in a DuckDB file, or in a connection's database."""
    return Results(Store(store if isinstance(store, Connection) else Path(store), lock_timeout))
