"""Finds the runs that `--run`, `--job` and `--against` mean."""

from collections.abc import Sequence
from datetime import date

from ruleduck.errors import InputError, listed, quoted, suggestion
from ruleduck.history.comparing import last_apart
from ruleduck.results.changes import Changes
from ruleduck.results.rows import stored_rows
from ruleduck.settings.dates import day
from ruleduck.settings.which_run import PAGE_KINDS
from ruleduck.store import retention
from ruleduck.store.location import Store
from ruleduck.store.retention import RunRow

RunChoice = int | date | str | None
"""A run's id or its `as_of`, or the text of either. None is a job's latest."""

READERS = {
    "mine": "rules",
    "offers": "recommend",
    "substitutes": "export",
    "learn": "model",
    "subgroups": "report",
}
"""The kinds of run, each named after its command, and a command that shows one."""


def chosen_row(store: Store, kind: str | None, run: RunChoice, job: str | None) -> RunRow:
    """Find a run of this `kind`, or of any if that is None. A store of one job needs no `job`."""
    if run is None:
        return _latest(store, kind, job)
    choice = _id_or_date(run, "--run")
    if isinstance(choice, date):
        latest = _latest(store, kind or "mine", job)
        return _dated(store, latest["job"], latest["kind"], choice)
    return _numbered(store, kind, choice, job)


def reported_row(store: Store, run: RunChoice, job: str | None) -> RunRow:
    """Find the run that `report` means. Offers and substitutes hide no other kind of run."""
    latest = stored_rows(store, "latest_runs", "ORDER BY run_id ASC")
    others = [row for row in latest if row["kind"] not in PAGE_KINDS]
    by_job = {row["job"]: row for row in others if job in (None, row["job"])}
    if run is None and len(by_job) == 1:
        (only,) = by_job.values()
        return only
    return chosen_row(store, None, run, job)


def preferred_kind(store: Store, kinds: Sequence[str], run: RunChoice, job: str | None) -> str:
    """Say which of some kinds a reader means: that of a run's id, or else the first that is there.

    If none is, it is `mine`, and `chosen_row` then says what is wrong.
    """
    if str(run).isdecimal():
        rows = stored_rows(store, "runs", "WHERE run_id::VARCHAR = $id", id=str(int(str(run))))
    else:
        rows = stored_rows(store, "latest_runs", "")
    present = {row["kind"] for row in rows if job in (None, row["job"])}
    return next((kind for kind in kinds if kind in present), "mine")


def changes_of(store: Store, run: RunRow, against: RunChoice = None) -> Changes:
    """Say how a mining run differs from another, by default from its job's one before."""
    if against is None:
        earlier_runs = _runs_before(store, run)
        other = earlier_runs[0]
        apart = last_apart(earlier_runs, run["window_start"])
    else:
        other = _run_against(store, run, against)
        # The run that the user chose may be the later of the two.
        other_comes_before = last_apart([other], run["window_start"])
        other_comes_after = last_apart([run], other["window_start"])
        apart = other if other_comes_before or other_comes_after else None
    return Changes(run["run_id"], other["run_id"], apart["run_id"] if apart else None, store)


def _runs_before(store: Store, run: RunRow) -> list[RunRow]:
    """List the job's earlier runs, the latest first. There must be one."""
    with store.reading() as opened:
        runs = retention.good_runs(opened, run["job"], "mine")
    place = [each["run_id"] for each in runs].index(run["run_id"])
    earlier_runs = runs[place + 1 :]
    if not earlier_runs:
        raise InputError(
            f"job {quoted(run['job'])} has no run before run {run['run_id']} to compare it "
            "with; mine again, or give --against"
        )
    return earlier_runs


def _run_against(store: Store, run: RunRow, against: RunChoice) -> RunRow:
    """A date means a run of the same job, and an id may be of any job."""
    choice = _id_or_date(against, "--against")
    if isinstance(choice, date):
        return _dated(store, run["job"], run["kind"], choice)
    return _numbered(store, "mine", choice, job=None)


def _id_or_date(run: object, flag: str) -> int | date:
    if str(run).isdecimal():
        return int(str(run))
    try:
        return day(run)
    except ValueError:
        raise InputError(
            f"{flag} is {quoted(run)}; it must be a run's id, or a date such as 2026-03-31"
        ) from None


def _dated(store: Store, job: str, kind: str, as_of: date) -> RunRow:
    """If the day was mined more than once, the last run counts."""
    with store.reading() as opened:
        runs = retention.good_runs(opened, job, kind)
    for run in runs:
        if run["as_of"] == as_of:
            return run
    days = dict.fromkeys(run["as_of"] for run in runs if run["as_of"])
    hint = f"it has {listed(days, 5)}" if days else "only runs with --time have a date"
    raise InputError(f"job {quoted(job)} has no run as of {as_of}; {hint}")


def _numbered(store: Store, kind: str | None, run_id: int, job: str | None) -> RunRow:
    """A skipped run stands for the one that has its results."""
    # The id is compared as text, since a user's number may be too large for any integer type.
    rows = stored_rows(store, "runs", "WHERE run_id::VARCHAR = $id", id=str(run_id))
    row = next(iter(rows), None)
    if row is None or job not in (None, row["job"]):
        of_job = "" if job is None else f" of job {quoted(job)}"
        raise InputError(f"{store.name} has no run {run_id}{of_job}; `ruleduck runs` lists them")
    if kind not in (None, row["kind"]):
        raise InputError(f"run {run_id} is of `ruleduck {row['kind']}`, not `ruleduck {kind}`")
    if row["status"] == "failed":
        raise InputError(f"run {run_id} failed, so it has no results: {row['error']}")
    if row["same_as"] is not None:
        return _numbered(store, kind, row["same_as"], job)
    return row


def _latest(store: Store, kind: str | None, job: str | None) -> RunRow:
    rows = list(stored_rows(store, "latest_runs", "ORDER BY job ASC, run_id ASC"))
    if not rows:
        raise InputError(f"{store.name} has no results yet; run `ruleduck {kind or 'mine'}` first")
    # Where a job has runs of several kinds, the newest comes last, and so is kept.
    by_job = {row["job"]: row for row in rows if kind in (None, row["kind"])}
    of_job = [row for row in rows if row["job"] == job]
    if not by_job or (of_job and job not in by_job):
        owner = f"job {quoted(job)}" if of_job else store.name
        other_kind = (of_job or rows)[-1]["kind"]
        raise InputError(
            f"{owner} has no run of `ruleduck {kind}`; "
            f"`ruleduck {READERS[other_kind]}` shows its run of `ruleduck {other_kind}`"
        )
    if job is None:
        if len(by_job) > 1:
            raise InputError(f"{store.name} has several jobs; give --job, one of {listed(by_job)}")
        (only,) = by_job.values()
        return only
    if job not in by_job:
        raise InputError(f"{store.name} has no job {quoted(job)}; {suggestion(job, by_job)}")
    return by_job[job]
