"""Runs the jobs of a file, each whatever became of those before it."""

import os
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from datetime import date
from pathlib import Path

from ruleduck.errors import InputError, quoted, suggestion
from ruleduck.failures import explain
from ruleduck.jobs.commands import COMMANDS
from ruleduck.jobs.files import read_jobs
from ruleduck.jobs.plans import Plan, plan
from ruleduck.journal import Journal
from ruleduck.lifecycle import Attempt
from ruleduck.loading import Loaded, load
from ruleduck.options import Names, Number, texts
from ruleduck.publishing.exporting import publish
from ruleduck.publishing.receipts import Superseded
from ruleduck.publishing.targets import DATABASE, Exported
from ruleduck.report.files import target_of
from ruleduck.results.history import chosen_row
from ruleduck.results.stored import StoredRun
from ruleduck.sources import places
from ruleduck.store.location import Store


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
        message, exit_code = explain(error)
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
    path = Path(file).expanduser()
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
    stores: set[str] = set()
    owners: dict[str, str] = {}
    for outcome in outcomes:
        started = time.perf_counter()
        Journal().finished(f"Job {outcome.job}")
        try:
            planned = plan(outcome.job, jobs[outcome.job], path.absolute().parent, overrides)
            _claim_files(planned, owners)
            if check:
                _check(planned, stores)
            else:
                _run(planned, outcome)
        except Exception as error:
            outcome.fail(error)
        outcome.seconds = round(time.perf_counter() - started, 3)
    return outcomes


def _run(planned: Plan, outcome: Outcome) -> None:
    with _recording_failure(planned):
        for source, options in planned.loads:
            outcome.loaded += load(source, **options)
    run = COMMANDS[planned.command].call(planned.source, **planned.options)
    outcome.status, outcome.notices = run.status, run.notices
    outcome.run_id, outcome.as_of = run.run_id, run.as_of
    outcome.n_baskets, outcome.n_rules = run.n_baskets, run.n_rules

    for export in planned.exports:
        try:
            with _recording_failure(planned), suppress(Superseded):  # That run exports itself.
                outcome.exported.append(publish(_latest(planned), export, only_if_latest=True))
        except Exception as error:
            outcome.fail(error)
    if planned.report:
        from ruleduck.report import pages  # Slow to load.

        with _recording_failure(planned):
            outcome.report = pages.write(_latest(planned), planned.report)


def _latest(planned: Plan) -> StoredRun:
    """What a job publishes, which after a backfill is not the run that it has just made."""
    settings = planned.settings
    store = Store.at(settings.store, settings.lock_timeout)
    return StoredRun.from_row(store, chosen_row(store, planned.command, None, settings.job))


@contextmanager
def _recording_failure(planned: Plan) -> Iterator[None]:
    """For the steps around the command, which records its own."""
    try:
        yield
    except BaseException as error:
        Attempt(planned.command, planned.source, planned.settings).record_failure(error)
        raise


def _claim_files(planned: Plan, owners: dict[str, str]) -> None:
    """A file holds the rules of one job."""
    job = planned.options["job"]
    for name in (each.target for each in planned.exports if each.format != DATABASE):
        if (owner := owners.setdefault(name, job)) != job:
            raise InputError(
                f"job {quoted(owner)} exports to {quoted(name)} too; name another file"
            )


def _check(planned: Plan, stores: set[str]) -> None:
    """What can be known without opening anything. `stores` are those that loads will have made."""
    stores.update(options["store"] for _, options in planned.loads)
    written = [each.target for each in planned.exports if each.format != DATABASE]
    Store.at(planned.options["store"], 0)
    for name in (planned.options["store"], *written):
        if not Path(name).parent.is_dir():
            raise InputError(f"cannot write {quoted(name)}, as its folder does not exist")
    if planned.report:
        target_of(planned.report)
    sources = [planned.source, *(source for source, _ in planned.loads)]
    if places.is_file_name(planned.options.get("products")):
        sources.append(planned.options["products"])
    reads_on_spark = planned.options.get("engine") == "spark"  # It may be a folder.
    for place in (*sources, *(each.target for each in planned.exports)):
        if places.is_on_spark(place) or (place is planned.source and reads_on_spark):
            continue
        if places.is_url(place):
            from ruleduck.sources.servers import Address

            address = Address(str(place))
            with address.blamed("use"):
                address.engine(writes=place not in sources).dispose()
        elif place in sources and str(place) not in stores:
            places.files_of(place)
