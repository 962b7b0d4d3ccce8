"""Finds the runs that `--run`, `--job` and `--against` mean."""

from datetime import date

from ruleduck.errors import InputError, listed, quoted, suggestion
from ruleduck.history.comparing import last_apart
from ruleduck.results.changes import Changes
from ruleduck.results.rows import stored_rows
from ruleduck.settings.dates import day
from ruleduck.store import retention
from ruleduck.store.location import Store
from ruleduck.store.retention import RunRow

RunChoice = int | date | str | None
"""A run's id or its `as_of`, or the text of either. None is a job's latest."""

READERS = {"mine": "rules", "learn": "model", "subgroups": "report"}
"""The kinds of run, each named after its command, and a command that shows one."""


def chosen_row(store: Store, kind: str | None, run: RunChoice, job: str | None) -> RunRow:
    """With no `kind`, it is of any. With only one job, `job` is not needed."""
    if run is None:
        return _latest(store, kind, job)
    if isinstance(choice := _parsed(run, "--run"), date):
        return _dated(store, _latest(store, kind or "mine", job), choice)
    return _numbered(store, kind, choice, job)


def _parsed(run: object, flag: str) -> int | date:
    if str(run).isdecimal():
        return int(str(run))
    try:
        return day(run)
    except ValueError:
        raise InputError(
            f"{flag} is {quoted(run)}; it must be a run's id, or a date such as 2026-03-31"
        ) from None


def _dated(store: Store, sibling: RunRow, as_of: date) -> RunRow:
    """Of the job of `sibling`. If the day was mined again, it is the last time."""
    with store.reading() as opened:
        runs = retention.good_runs(opened, sibling["job"], sibling["kind"])
    if found := [each for each in runs if each["as_of"] == as_of]:
        return found[0]
    days = dict.fromkeys(each["as_of"] for each in runs if each["as_of"])
    hint = f"it has {listed(days, 5)}" if days else "only runs with --time have a date"
    raise InputError(f"job {quoted(sibling['job'])} has no run as of {as_of}; {hint}")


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
    rows = list(stored_rows(store, "latest_runs ORDER BY job ASC, run_id ASC"))
    latest = {row["job"]: row for row in rows if kind in (None, row["kind"])}
    if not rows:
        raise InputError(f"{store.name} has no results yet; run `ruleduck {kind or 'mine'}` first")
    if not latest:
        other = rows[-1]["kind"]
        raise InputError(
            f"{store.name} has no run of `ruleduck {kind}`; "
            f"`ruleduck {READERS[other]}` shows its run of `ruleduck {other}`"
        )
    if job is None and len(latest) > 1:
        raise InputError(f"{store.name} has several jobs; give --job, one of {listed(latest)}")
    if job is not None and job not in latest:
        raise InputError(f"{store.name} has no job {quoted(job)}; {suggestion(job, latest)}")
    return next(iter(latest.values())) if job is None else latest[job]


def changes_of(store: Store, run: RunRow, against: RunChoice = None) -> Changes:
    """How a mining run differs from another, by default its job's one before."""
    if against is None:
        with store.reading() as opened:
            runs = retention.good_runs(opened, run["job"], "mine")
        others = runs[[each["run_id"] for each in runs].index(run["run_id"]) + 1 :]
    elif isinstance(choice := _parsed(against, "--against"), date):
        others = [_dated(store, run, choice)]
    else:
        others = [_numbered(store, "mine", choice, None)]
    if not others:
        raise InputError(
            f"job {quoted(run['job'])} has no run before run {run['run_id']} to compare it "
            "with; mine again, or give --against"
        )
    apart = last_apart(others, run["window_start"])
    if against is not None and last_apart([run], others[0]["window_start"]):
        apart = others[0]
    return Changes(run["run_id"], others[0]["run_id"], apart["run_id"] if apart else None, store)
