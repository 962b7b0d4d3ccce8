"""Finds the runs that `--run`, `--job` and `--against` mean."""

from ruleduck.errors import InputError, listed, quoted, suggestion
from ruleduck.results.changes import Changes
from ruleduck.results.rows import stored_rows
from ruleduck.store import retention
from ruleduck.store.location import Store
from ruleduck.store.retention import RunRow
from ruleduck.tracking.baselines import last_apart


def chosen_row(store: Store, kind: str | None, run_id: int | None, job: str | None) -> RunRow:
    """A run by its id, or else a job's latest. A kind is named after its command; None is any."""
    return _latest(store, kind, job) if run_id is None else _numbered(store, kind, run_id, job)


def _numbered(store: Store, kind: str | None, run_id: int, job: str | None) -> RunRow:
    """A skipped run stands for the one that has its results."""
    row = next(iter(stored_rows(store, "runs WHERE run_id::VARCHAR = $id", id=str(run_id))), None)
    if row is None or job not in (None, row["job"]):
        of_job = "" if job is None else f" of job {quoted(job)}"
        raise InputError(f"{store.name} has no run {run_id}{of_job}; `ruleduck runs` lists them")
    if kind not in (None, row["kind"]):
        raise InputError(f"run {run_id} is of `ruleduck {row['kind']}`, not `ruleduck {kind}`")
    if row["status"] == "failed":
        raise InputError(f"run {run_id} failed, so it has no results: {row['error']}")
    return row if row["same_as"] is None else _numbered(store, kind, row["same_as"], job)


def _latest(store: Store, kind: str | None, job: str | None) -> RunRow:
    rows = list(iter(stored_rows(store, "latest_runs ORDER BY job ASC, run_id ASC")))
    latest = {row["job"]: row for row in rows if kind in (None, row["kind"])}
    if not rows:
        raise InputError(f"{store.name} has no results yet; run `ruleduck {kind or 'mine'}` first")
    if not latest:
        others = " and ".join(sorted({f"`ruleduck {row['kind']}`" for row in rows}))
        raise InputError(f"{store.name} has results only of {others}; run `ruleduck {kind}` first")
    if job is None and len(latest) > 1:
        raise InputError(f"{store.name} has several jobs; give --job, one of {listed(latest)}")
    if job is not None and job not in latest:
        raise InputError(f"{store.name} has no job {quoted(job)}; {suggestion(job, latest)}")
    return next(iter(latest.values())) if job is None else latest[job]


def changes_of(store: Store, run: RunRow, against: int | None = None) -> Changes:
    """How a mining run differs from another, by default its job's one before."""
    if against is None:
        with store.reading() as opened:
            runs = retention.good_runs(opened, run["job"], "mine")
        others = runs[[each["run_id"] for each in runs].index(run["run_id"]) + 1 :]
    else:
        others = [_numbered(store, "mine", against, None)]
    if not others:
        raise InputError(
            f"job {quoted(run['job'])} has no run before run {run['run_id']} to compare it "
            "with; mine again, or give --against"
        )
    apart = last_apart(others, run["window_start"])
    if against is not None and last_apart([run], others[0]["window_start"]):
        apart = others[0]
    return Changes(run["run_id"], others[0]["run_id"], apart["run_id"] if apart else None, store)
