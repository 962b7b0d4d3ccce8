"""Runs the jobs of a file, each whatever became of those before it."""

import os
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from datetime import date
from functools import partial
from pathlib import Path
from typing import Any

from ruleduck.errors import InputError, LockedError, RuleduckError, failure_of, quoted, suggestion
from ruleduck.export.export_log import Superseded
from ruleduck.export.publishing import publish
from ruleduck.export.request import Export, Exported
from ruleduck.history.attempt import Attempt
from ruleduck.jobs.checking import check_job
from ruleduck.jobs.kinds import COMMANDS
from ruleduck.jobs.planning import Plan, plan
from ruleduck.jobs.secrets import concealed_mistake, hiding_secrets
from ruleduck.jobs.toml_file import Table, read_jobs
from ruleduck.journal import Journal
from ruleduck.loading import Loaded, load
from ruleduck.privacy.variables import concealed
from ruleduck.results.run_choice import chosen_row
from ruleduck.results.stored import StoredRun
from ruleduck.settings.options import Names, Number, file_named, texts
from ruleduck.sources.source import parse_source


@dataclass
class Outcome:
    """What became of one job."""

    job: str
    status: str = "valid"
    """succeeded, skipped or failed; or valid, if it was only checked."""
    exit_code: int = 0
    error: str | None = None
    run_id: int | None = None
    """The run that has the results, which for a skipped job is an earlier one."""
    as_of: date | None = None
    n_baskets: int | None = None
    n_rules: int | None = None
    seconds: float = 0
    loaded: list[Loaded] = field(default_factory=list)
    exported: list[Exported] = field(default_factory=list)
    report: Path | None = None
    notices: list[str] = field(default_factory=list)

    def fail(self, error: Exception) -> None:
        message, exit_code = failure_of(error)
        message = concealed(message)
        self.status, self.exit_code = "failed", self.exit_code or exit_code
        self.error = f"{self.error}; {message}" if self.error else message


def run_jobs(
    file: str | os.PathLike[str],
    *,
    job: Names = (),
    check: bool = False,
    as_of: date | str | None = None,
    force: bool = False,
    keep_runs: int | None = None,
    lock_timeout: Number | None = None,
) -> list[Outcome]:
    """Run a TOML file's jobs, or those named in `job`, in the file's order.

    A job's failure is in its outcome. Only a file that cannot be used at all raises.
    """
    path = file_named(file)
    jobs, wanted = read_jobs(path), texts(job)
    for name in wanted:
        if name not in jobs:
            raise InputError(f"{quoted(path)} has no job {quoted(name)}; {suggestion(name, jobs)}")
    given = {
        "as_of": as_of,
        "force": force or None,
        "keep_runs": keep_runs,
        "lock_timeout": lock_timeout,
    }
    overrides = {key: each for key, each in given.items() if each is not None}

    outcomes = [Outcome(name) for name in jobs if name in wanted or not wanted]
    loaded_stores: set[str] = set()
    owners: dict[str, str] = {}
    folder = path.absolute().parent
    sources = [(path, {}), *_sources_of(jobs, folder)]
    for outcome in outcomes:
        started = time.perf_counter()
        Journal().finished(f"Job {outcome.job}")
        table = jobs[outcome.job]
        with hiding_secrets(table):
            try:
                planned = _planned(outcome.job, table, folder, overrides)
                for source, options in sources:
                    planned.store.note_input(parse_source(source), options)
                _claim_files(planned, owners)
                if check:
                    journal = Journal()
                    outcome.notices = journal.notices
                    check_job(planned, loaded_stores, journal)
                else:
                    _run(planned, outcome)
            except Exception as error:
                outcome.fail(error)
        outcome.seconds = round(time.perf_counter() - started, 3)
    return outcomes


def _planned(name: str, table: Table, folder: Path, overrides: Mapping[str, Any]) -> Plan:
    try:
        return plan(name, table, folder, overrides)
    except InputError as error:
        raise concealed_mistake(table, error) from None


def _sources_of(jobs: Mapping[str, Table], folder: Path) -> Iterator[tuple[Any, Table]]:
    """What any job of the file reads, with its options, whether or not it is to run now."""
    for name, table in jobs.items():
        with suppress(Exception):  # It is reported when that job runs.
            yield from plan(name, table, folder, {}).sources


def _run(planned: Plan, outcome: Outcome) -> None:
    try:
        with _recording_failure(planned):
            for source, options in planned.loads:
                outcome.loaded += load(source, **options)
        run = COMMANDS[planned.command].call(planned.source, **planned.options)
    except Exception as error:
        if planned.report and not isinstance(error, LockedError):
            with suppress(RuleduckError):  # The page of the last good run then says that it is old.
                _report(planned, outcome)
        raise
    outcome.status, outcome.notices = run.status, list(map(concealed, run.notices))
    outcome.run_id, outcome.as_of = run.run_id, run.as_of
    outcome.n_baskets, outcome.n_rules = run.n_baskets, run.n_rules

    # The page comes first, as it would take a failed export for a failed night.
    steps = [partial(_report, planned)] if planned.report else []
    for step in (*steps, *(partial(_export, planned, each) for each in planned.exports)):
        try:
            with _recording_failure(planned):
                step(outcome)
        except Exception as error:
            outcome.fail(error)


def _report(planned: Plan, outcome: Outcome) -> None:
    from ruleduck.report import rendering  # Slow to load.

    assert planned.report
    latest = _latest(planned, outcome)
    outcome.report = rendering.write(latest, planned.report)
    Journal().finished(f"Wrote the report of run {latest.run_id} to {outcome.report}.")


def _export(planned: Plan, export: Export, outcome: Outcome) -> None:
    with suppress(Superseded):  # That run exports itself.
        outcome.exported.append(publish(_latest(planned, outcome), export, only_if_latest=True))


def _latest(planned: Plan, outcome: Outcome) -> StoredRun:
    """What a job publishes, which after a backfill is not the run that it has just made."""
    store = planned.store
    latest = StoredRun.from_row(store, chosen_row(store, planned.command, None, outcome.job))
    if outcome.run_id not in (None, latest.run_id) and not (outcome.report or outcome.exported):
        Journal().notice(
            f"Exports and reports are of the job's latest run, {latest.run_id}, "
            f"and not of run {outcome.run_id}."
        )
    return latest


@contextmanager
def _recording_failure(planned: Plan) -> Iterator[None]:
    """For the steps around the command, which records its own."""
    try:
        yield
    except BaseException as error:
        Attempt(planned.command, parse_source(planned.source), planned.settings).record_failure(
            error
        )
        raise


def _claim_files(planned: Plan, owners: dict[str, str]) -> None:
    """A file holds the rules of one job."""
    job = planned.options["job"]
    for path in planned.files:
        if (owner := owners.setdefault(os.path.realpath(path), job)) != job:
            raise InputError(f"job {quoted(owner)} writes {quoted(path)} too; name another file")
