"""The runs that a store keeps."""

import os
from pathlib import Path
from typing import Any

from ruleduck.errors import InputError, listed, quoted, suggestion
from ruleduck.results.rows import Rows, stored_rows
from ruleduck.results.run import Run
from ruleduck.session import Connection
from ruleduck.settings import LOCK_TIMEOUT
from ruleduck.store.filters import ItemsetFilter
from ruleduck.store.location import Store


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
            return rows[0]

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
