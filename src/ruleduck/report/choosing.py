"""Finds a stored run without being told its kind."""

import os
from pathlib import Path

from ruleduck.errors import InputError, listed, quoted, suggestion
from ruleduck.learning.handles import ModelRun, SubgroupRun
from ruleduck.options import Number
from ruleduck.results.history import Results
from ruleduck.results.rows import stored_rows
from ruleduck.results.run import Run
from ruleduck.session import Connection
from ruleduck.settings.resources import LOCK_TIMEOUT
from ruleduck.settings.source import SourceSettings
from ruleduck.store.location import Store

HANDLES: dict[str, type[Run | ModelRun | SubgroupRun]] = {
    "mine": Run,
    "learn": ModelRun,
    "subgroups": SubgroupRun,
}


def open_run(
    store: str | os.PathLike[str] | Connection,
    run_id: int | None = None,
    *,
    job: str | None = None,
    lock_timeout: Number | None = LOCK_TIMEOUT,
) -> Run | ModelRun | SubgroupRun:
    """A run of any kind by its id, or else a job's latest, of the kind that it ran last."""
    timeout = float(SourceSettings.from_keywords({"lock_timeout": lock_timeout}).lock_timeout)
    opened = Store(store if isinstance(store, Connection) else Path(store), timeout)
    if run_id is not None:
        rows = stored_rows(opened, "runs WHERE run_id::VARCHAR = $id", id=str(run_id))
        kind = next((row["kind"] for row in rows), "mine")
    else:
        kinds = {
            r["job"]: r["kind"] for r in stored_rows(opened, "latest_runs ORDER BY run_id ASC")
        }
        if job is None and len(kinds) > 1:
            jobs = listed(sorted(kinds))
            raise InputError(f"{opened.name} has several jobs; give --job, one of {jobs}")
        if job is not None and kinds and job not in kinds:
            raise InputError(f"{opened.name} has no job {quoted(job)}; {suggestion(job, kinds)}")
        kind = next((each for name, each in kinds.items() if job in (None, name)), "mine")
    return HANDLES[kind].from_row(opened, Results(opened).row(kind, run_id, job))
