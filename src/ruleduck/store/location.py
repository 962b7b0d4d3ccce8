"""Where a store is, and how to get at it for a moment."""

import os
import time
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager, nullcontext
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ruleduck.db import quirks
from ruleduck.db.locks import holding
from ruleduck.db.scratch import put_in_place, scratch_folder
from ruleduck.db.session import (
    POLL_SECONDS,
    Connection,
    Session,
    blaming,
    connect,
    new_database,
    own_errors,
    turn_at,
)
from ruleduck.db.templates import identifier
from ruleduck.errors import InputError, LockedError, StepError, quoted
from ruleduck.settings.options import Number, file_named
from ruleduck.settings.resources import LOCK_TIMEOUT
from ruleduck.sources.source import Source
from ruleduck.store import migrate, views
from ruleduck.store.inputs import Input, inputs_of, recorded_inputs
from ruleduck.store.outputs import check_database, check_output

# DuckDB would open these as a view of the file, and drop what was written on closing.
DATA_SUFFIXES = {".csv", ".tsv", ".parquet", ".json", ".jsonl", ".ndjson", ".xlsx", ".gz", ".zst"}
# In a notebook or at a prompt, DuckDB would print one for any slow read.
NO_PROGRESS_BAR = "SET enable_progress_bar = false"


@dataclass(frozen=True)
class OpenStore:
    session: Session
    catalog: str

    @property
    def schema(self) -> str:
        return identifier(self.catalog, "ruleduck")


class Store:
    """A DuckDB file, which is opened only while it is used, or a caller's own connection."""

    def __init__(
        self, place: str | os.PathLike[str] | Connection, lock_timeout: float = LOCK_TIMEOUT
    ) -> None:
        self._lock_timeout = lock_timeout
        self._owes_views = False
        self._noted_inputs: set[Input] = set()
        if not isinstance(place, Connection):
            place = file_named(place)
            self.name = quoted(place)
            self.place: Path | Connection = place.absolute()
            if DATA_SUFFIXES & {suffix.lower() for suffix in place.suffixes[-1:]}:
                raise InputError(f"{self.name} is named like a data file; a store is a DuckDB file")
        else:
            self.name, self.place = "the database", place
            with blaming("cannot use the connection"):
                self._catalog: str = Session(place).value("SELECT current_database()")

    @classmethod
    def at(cls, place: str | os.PathLike[str], lock_timeout: Number) -> "Store":
        return cls.in_memory() if place == ":memory:" else cls(place, float(lock_timeout))

    @classmethod
    def in_memory(cls) -> "Store":
        """Nobody else can see it yet, so most of its views wait until they are needed."""
        connection = new_database()
        connection.execute(NO_PROGRESS_BAR)
        store = cls(connection)
        store._owes_views = True
        return store

    def shared(self) -> Path | Connection:
        """The place, fit for a caller's own queries."""
        if self._owes_views and self.has_results():
            with self.writing() as store:
                views.replace_others(store.session, store.schema)
            self._owes_views = False
        return self.place

    def waiting(self, most: float) -> "Store":
        """The same store, with less patience for a lock."""
        if not isinstance(self.place, Path):
            return self
        return Store(self.place, min(most, self._lock_timeout))

    def has_results(self) -> bool:
        with self.peeking() as store:
            return bool(store and migrate.revision_of(store.session, store.catalog, self.name))

    def check_writable(self) -> None:
        """Fail before a run does its work, where that can be foreseen."""
        if isinstance(self.place, Path):
            check_output(self.place, (), database="duckdb")
        self.has_results()  # It refuses a newer store, and a schema that is somebody else's.

    def note_input(self, source: Source, options: Mapping[str, Any]) -> None:
        """Count a source among this object's `inputs`, though the store may not record it."""
        self._noted_inputs.update(inputs_of(source, options))

    def inputs(self) -> Iterator[Input]:
        """What has been read for this store's tables, runs and rows. No output may replace it."""
        yield from tuple(self._noted_inputs)
        if isinstance(self.place, Connection) and Session(self.place).is_closed():
            return  # A model outlives its connection.
        with self.peeking() as store:
            recorded = recorded_inputs(store.session, store.catalog, self.name) if store else []
        yield from recorded

    @contextmanager
    def peeking(self) -> Iterator[OpenStore | None]:
        """The database as it is, with or without results, or None if there is none yet."""
        with self._open(read_only=True) if self._exists() else nullcontext() as store:
            yield store

    @contextmanager
    def reading(self, all_views: bool = True) -> Iterator[OpenStore]:
        """A reader of just the tables and `views.BASIC` spares a store in memory the rest."""
        if all_views:
            self.shared()
        if not self._exists():
            raise InputError(f"there is no file {self.name}")
        with self._open(read_only=True) as store:
            revision = migrate.revision_of(store.session, store.catalog, self.name)
            if revision is None:
                raise InputError(
                    f"{self.name} has no results yet; "
                    "run `ruleduck mine`, `learn` or `subgroups` first"
                )
            if revision == migrate.revisions()[-1]:
                yield store
                return
        with self.writing() as store:
            yield store

    @contextmanager
    def writing(self) -> Iterator[OpenStore]:
        """One transaction, on a schema that is up to date."""
        try:
            with self._open(read_only=False) as store, store.session.transaction():
                revision = migrate.revision_of(store.session, store.catalog, self.name)
                if revision != migrate.revisions()[-1]:
                    (migrate.upgrade if revision else migrate.create)(store.session, store.catalog)
                    views.replace_basic(store.session, store.schema)
                    if not self._owes_views:
                        views.replace_others(store.session, store.schema)
                yield store
        except StepError as error:
            if quirks.is_read_only(error):
                raise InputError(
                    f"{self.name} is open read-only in this program; "
                    "close it, or give another --store"
                ) from error
            if quirks.is_second_database_written(error):
                raise InputError(
                    "the open transaction has written to another database, so it cannot also "
                    "hold the results; give store="
                ) from error
            raise

    def _exists(self) -> bool:
        with blaming(f"cannot open {self.name}"):
            return not isinstance(self.place, Path) or self.place.exists()

    @contextmanager
    def _open(self, read_only: bool) -> Iterator[OpenStore]:
        if isinstance(self.place, Path):
            check_database(self.place, "duckdb")
            with (
                own_errors(),
                nullcontext(self.place) if self._exists() else self._drafting(self.place) as path,
                connect(path, read_only=read_only, timeout=self._lock_timeout) as session,
            ):
                session.connection.execute(NO_PROGRESS_BAR)
                yield OpenStore(session, session.value("SELECT current_database()"))
                if path != self.place:  # Closing would do this too, but say nothing if it failed.
                    session.run("CHECKPOINT", step="commit")
        else:
            with turn_at(None), own_errors():
                yield OpenStore(Session(self.place), self._catalog)

    @contextmanager
    def _drafting(self, path: Path) -> Iterator[Path]:
        """A new file appears with its first transaction in it, as half of one cannot be opened."""
        target, deadline = path.resolve(), time.monotonic() + self._lock_timeout
        with turn_at(path), ExitStack() as stack:
            while True:
                with blaming(f"cannot create {self.name}"):
                    try:
                        stack.enter_context(holding(target.parent))
                        folder = stack.enter_context(scratch_folder(target.parent))
                        break
                    except BlockingIOError:
                        time.sleep(POLL_SECONDS)
                if time.monotonic() > deadline:
                    raise LockedError(
                        f"another process is still creating a store beside {self.name} after "
                        f"{self._lock_timeout:g} s; raise --lock-timeout"
                    )
            if target.exists():
                stack.close()
                yield path
                return
            yield folder / target.name
            if target.exists():
                raise LockedError(f"another program has just created {self.name}; try again")
            Path(f"{target}.wal").unlink(missing_ok=True)  # That of a store that was deleted.
            put_in_place(folder / target.name, target)
