"""Runs the jobs of a file, each whatever became of those before it."""

import os
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from datetime import date
from functools import partial
from pathlib import Path

from ruleduck.errors import InputError, LockedError, RuleduckError, failure_of, quoted, suggestion
from ruleduck.export.export_log import Superseded
from ruleduck.export.publishing import publish
from ruleduck.export.request import Export, Exported
from ruleduck.history.attempt import Attempt
from ruleduck.jobs.checking import check_job
from ruleduck.jobs.kinds import COMMANDS
from ruleduck.jobs.planning import Call, Plan, plan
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
    """It is succeeded, skipped or failed; or valid, if the job was only checked."""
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
        """Add a step's failure. The exit code stays that of the first."""
        message, exit_code = failure_of(error)
        message = concealed(message)
        self.status = "failed"
        self.exit_code = self.exit_code or exit_code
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
    jobs = read_jobs(path)
    wanted = texts(job)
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

    runner = _Runner(path, jobs, overrides, only_checks=check)
    return [runner.outcome_of(name) for name in jobs if name in wanted or not wanted]


class _Runner:
    """Runs or checks the jobs of one file, and keeps them from writing over each other's files."""

    def __init__(
        self, path: Path, jobs: Mapping[str, Table], overrides: Table, *, only_checks: bool
    ) -> None:
        self._jobs = jobs
        self._overrides = overrides
        self._only_checks = only_checks
        self._folder = path.absolute().parent
        self._inputs: list[tuple[object, Table]] = [(path, {}), *_sources_of(jobs, self._folder)]
        self._job_by_file: dict[str, str] = {}
        self._loaded_stores: set[str] = set()

    def outcome_of(self, name: str) -> Outcome:
        outcome = Outcome(name)
        started = time.perf_counter()
        Journal().finished(f"Job {name}")
        with hiding_secrets(self._jobs[name]):
            try:
                self._attempt(outcome)
            except Exception as error:
                outcome.fail(error)
        outcome.seconds = round(time.perf_counter() - started, 3)
        return outcome

    def _attempt(self, outcome: Outcome) -> None:
        table = self._jobs[outcome.job]
        try:
            planned = plan(outcome.job, table, self._folder, self._overrides)
        except InputError as error:
            raise concealed_mistake(table, error) from None
        # No output of this job may replace the job file, or what any job reads.
        for source, options in self._inputs:
            planned.store.note_input(parse_source(source), options)
        self._claim_files(outcome.job, planned)
        if self._only_checks:
            journal = Journal()
            outcome.notices = journal.notices
            check_job(planned, self._loaded_stores, journal)
        else:
            _run(planned, outcome)

    def _claim_files(self, job: str, planned: Plan) -> None:
        """A file holds the rules of one job."""
        for path in planned.files:
            owner = self._job_by_file.setdefault(os.path.realpath(path), job)
            if owner != job:
                raise InputError(
                    f"job {quoted(owner)} writes {quoted(path)} too; name another file"
                )


def _sources_of(jobs: Mapping[str, Table], folder: Path) -> Iterator[Call]:
    """Yield what every job of the file reads, whether or not it is to run now."""
    for name, table in jobs.items():
        with suppress(Exception):  # It is reported when that job runs.
            yield from plan(name, table, folder, {}).sources


def _run(planned: Plan, outcome: Outcome) -> None:
    """Load, run the command, and publish. One report or export that fails stops no other."""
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
    outcome.status = run.status
    outcome.notices = list(map(concealed, run.notices))
    outcome.run_id = run.run_id
    outcome.as_of = run.as_of
    outcome.n_baskets = run.n_baskets
    outcome.n_rules = run.n_rules

    # The page comes first, as it would take a failed export for a failed night.
    steps = [partial(_report, planned)] if planned.report else []
    steps += [partial(_export, planned, export) for export in planned.exports]
    for step in steps:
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
    """Return the run to publish, which after a backfill is not the one that was just made."""
    store = planned.store
    latest = StoredRun.from_row(store, chosen_row(store, planned.command, None, outcome.job))
    is_backfill = outcome.run_id not in (None, latest.run_id)
    has_been_said = outcome.report or outcome.exported
    if is_backfill and not has_been_said:
        Journal().notice(
            f"Exports and reports are of the job's latest run, {latest.run_id}, "
            f"and not of run {outcome.run_id}."
        )
    return latest


@contextmanager
def _recording_failure(planned: Plan) -> Iterator[None]:
    """Store the failure of a step as a failed run. The command itself does so already."""
    try:
        yield
    except BaseException as error:
        attempt = Attempt(planned.command, parse_source(planned.source), planned.settings)
        attempt.record_failure(error)
        raise
