"""The outer life of a run of any kind: its store, its row in `runs`, and what a failure leaves."""

import json
import os
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import replace
from typing import Any, Protocol, Self

from ruleduck.db.session import Connection, Session
from ruleduck.errors import InputError, LimitError, LockedError, failure_of
from ruleduck.journal import Journal
from ruleduck.privacy.variables import concealed_run, filled_settings
from ruleduck.settings.options import Number
from ruleduck.settings.resources import DEFAULT_JOB, DEFAULT_STORE
from ruleduck.sources.source import (
    OWN_DATABASE,
    Lake,
    OpenDatabase,
    Paths,
    Server,
    Source,
    SparkAddress,
    parse_source,
)
from ruleduck.store import retention, writer
from ruleduck.store.location import OpenStore, Store
from ruleduck.store.retention import RunRow

# A run that was told to stop, or has waited already, waits only this long to say that it failed.
LAST_WORDS_SECONDS = 1


class RunSettings(Protocol):
    @property
    def store(self) -> str | os.PathLike[str] | None: ...
    @property
    def job(self) -> str: ...
    @property
    def lock_timeout(self) -> Number: ...
    @property
    def keep_runs(self) -> int | None: ...
    def to_json(self) -> str: ...


class Attempt:
    """A block that ends in `commit` or `skip`. If it raises, the run is recorded as failed."""

    def __init__(self, kind: str, source: Source, settings: RunSettings) -> None:
        self.kind = kind
        self.journal = Journal()
        self.store = _store_for(source, settings)
        self._source = source
        self._settings = settings
        self.columns: RunRow = {
            "job": settings.job,
            "kind": kind,
            "started_at": writer.now(),
            "as_of": getattr(settings, "as_of", None),
            "settings": _without_passwords(settings).to_json(),
        }
        """What is known of the row of `runs` so far. A failure is recorded with it."""
        self._good_runs: list[RunRow] | None = None

    def __enter__(self) -> Self:
        is_named = self._settings.job != DEFAULT_JOB
        self.store.check_writable(self._read_good_runs if is_named else None)
        self.store.note_input(self._source, vars(self._settings))
        try:
            self.columns["source"] = _describe(self._source, self.store)
        except InputError as error:
            self.record_failure(error)
            raise
        return self

    def __exit__(self, _: object, error: BaseException | None, __: object) -> None:
        if error is not None:
            self.record_failure(error)

    def good_runs(self) -> list[RunRow]:
        """The good runs of this job and kind, the latest first."""
        if self._good_runs is None and self.store.has_results():
            with self.store.reading() as store:
                self._read_good_runs(store)
        return self._good_runs or []

    def _read_good_runs(self, store: OpenStore) -> None:
        runs = retention.good_runs(store, self._settings.job, self.kind)
        # The latest is compared with this run's settings, in which variables are filled in.
        if runs:
            latest = runs[0]
            latest["settings"] = json.dumps(filled_settings(json.loads(latest["settings"])))
        self._good_runs = runs

    def commit(self, columns: Mapping[str, Any], write: Callable[[OpenStore, int], None]) -> RunRow:
        """Store the run in one transaction. `write` adds its results, given the new run's id."""
        with self.store.writing() as store:
            run_id = writer.next_run_id(store)
            write(store, run_id)
            return self._add(store, run_id, {**columns, "status": "succeeded"})

    def skip(self, same: RunRow) -> RunRow:
        """Record that a run has this one's results already. Returns its row, marked as skipped."""
        self.journal.notice(
            f"Skipped, as run {same['run_id']} had the same data and settings; --force overrides."
        )
        counts = {name: each for name, each in same.items() if name.startswith(("n_", "min_"))}
        with self.store.writing() as store:
            columns = {**counts, "status": "skipped", "same_as": same["run_id"]}
            self._add(store, writer.next_run_id(store), columns)
        return {**same, "status": "skipped"}

    def record_failure(self, error: BaseException) -> None:
        """Add a failed run. Whatever goes wrong in doing so must not hide the error itself."""
        is_in_haste = isinstance(error, KeyboardInterrupt | LockedError)
        store = self.store.waiting(LAST_WORDS_SECONDS) if is_in_haste else self.store
        with suppress(Exception):
            if isinstance(store.place, Connection) and Session(store.place).is_in_transaction():
                return  # It is the caller's, and a write that failed would abort it.
            is_slip = isinstance(error, InputError | LimitError | KeyboardInterrupt)
            if is_slip and self._settings.job == DEFAULT_JOB and not store.has_results():
                return  # A first try that is refused should not leave a store behind.
            with store.writing() as opened:
                if not self._has_landed(opened):
                    columns = {"status": "failed", "error": failure_of(error).message}
                    self._add(opened, writer.next_run_id(opened), columns, prunes=False)

    def _has_landed(self, store: OpenStore) -> bool:
        """Whether this run is stored already, as it is if a signal came just after the commit."""
        sql = f"SELECT count(*) FROM {store.schema}.runs WHERE (job, started_at) = ($job, $start)"
        return bool(
            store.session.value(sql, job=self._settings.job, start=self.columns["started_at"])
        )

    def _add(self, store: OpenStore, run_id: int, columns: RunRow, prunes: bool = True) -> RunRow:
        row = {**self.columns, "notices": self.journal.notices, **columns, "run_id": run_id}
        added = writer.add_run(store, concealed_run(row))
        writer.conceal_earlier_runs(store, self._settings.job)
        if prunes and (keep := self._settings.keep_runs):
            retention.delete_runs(store, retention.expired_runs(store, keep, self._settings.job))
        return added


def _without_passwords(settings: Any) -> RunSettings:
    """The settings as they may be stored: `--products` can be a URL with a password."""
    products = parse_source(getattr(settings, "products", None))
    public: RunSettings = settings
    if isinstance(products, Server | Lake | SparkAddress):
        public = replace(settings, products=products.address)
    return public


def _describe(source: Source, store: Store) -> str:
    """The value of `runs.source`. A store that is its own source may be moved, so has no path."""
    if isinstance(source, OpenDatabase):
        is_the_store = source.connection is store.place
    else:
        is_the_store = source.address == str(store.place)
    return OWN_DATABASE if is_the_store else source.description


def _store_for(source: Source, settings: RunSettings) -> Store:
    """Without `--store`, results go into a DuckDB source, and those of Python data into memory."""
    if settings.store is not None:
        return Store.at(settings.store, settings.lock_timeout)
    match source:
        case Paths():
            return Store.at(source.duckdb_file or DEFAULT_STORE, settings.lock_timeout)
        case Server() | Lake() | SparkAddress():
            return Store.at(DEFAULT_STORE, settings.lock_timeout)
        case OpenDatabase(connection) if Session(connection).is_writable():
            return Store(connection)
        case _:
            return Store.in_memory()
