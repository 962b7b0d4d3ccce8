"""Where a store is, and how to get at it for a moment."""

import os
from collections.abc import Callable, Iterator, Mapping
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ruleduck.db import quirks
from ruleduck.db.session import (
    Connection,
    Session,
    blaming,
    connect,
    new_database,
    own_errors,
    turn_at,
)
from ruleduck.db.templates import identifier
from ruleduck.errors import InputError, StepError, quoted
from ruleduck.settings.options import Number, file_named
from ruleduck.settings.resources import LOCK_TIMEOUT
from ruleduck.sources.source import Source
from ruleduck.store import migrate, views
from ruleduck.store.creation import creating
from ruleduck.store.inputs import Input, inputs_of, recorded_inputs
from ruleduck.store.outputs import check_database, check_output

# DuckDB would open these as a view of the file, and drop what was written on closing.
DATA_SUFFIXES = {".csv", ".tsv", ".parquet", ".json", ".jsonl", ".ndjson", ".xlsx", ".gz", ".zst"}
# In a notebook or at a prompt, DuckDB would print a progress bar for any slow read.
NO_PROGRESS_BAR = "SET enable_progress_bar = false"


@dataclass(frozen=True)
class OpenStore:
    """A store while it is open."""

    session: Session
    catalog: str
    """The name by which the session knows the store's database."""

    @property
    def schema(self) -> str:
        """The schema's full name, as the bare one is ambiguous in a file ruleduck.duckdb."""
        return identifier(self.catalog, "ruleduck")


class Store:
    """A DuckDB file, which is opened only while it is used, or a caller's own connection."""

    def __init__(
        self, place: str | os.PathLike[str] | Connection, lock_timeout: float = LOCK_TIMEOUT
    ) -> None:
        self.name: str
        """What a message calls the store."""
        self.place: Path | Connection
        self._lock_timeout = lock_timeout
        self._owes_views = False
        self._noted_inputs: set[Input] = set()
        if isinstance(place, Connection):
            self.name = "the database"
            self.place = place
            with blaming("cannot use the connection"):
                self._catalog: str = Session(place).value("SELECT current_database()")
        else:
            path = file_named(place)
            self.name = quoted(path)
            self.place = path.absolute()
            if path.suffix.lower() in DATA_SUFFIXES:
                raise InputError(f"{self.name} is named like a data file; a store is a DuckDB file")

    @classmethod
    def at(cls, place: str | os.PathLike[str], lock_timeout: Number) -> "Store":
        """Return the store that a user named, which may be `:memory:`."""
        return cls.in_memory() if place == ":memory:" else cls(place, float(lock_timeout))

    @classmethod
    def in_memory(cls) -> "Store":
        """Make a store in memory. Nobody else sees it yet, so most views wait until needed."""
        connection = new_database()
        connection.execute(NO_PROGRESS_BAR)
        store = cls(connection)
        store._owes_views = True
        return store

    def shared(self) -> Path | Connection:
        """Return the place, with all the views that a caller's own queries may read."""
        if self._owes_views and self.has_results():
            with self.writing() as store:
                views.replace_others(store.session, store.schema)
            self._owes_views = False
        return self.place

    def waiting(self, most: float) -> "Store":
        """Return the same store, but waiting no more than `most` seconds for a lock."""
        if not isinstance(self.place, Path):
            return self
        return Store(self.place, min(most, self._lock_timeout))

    def has_results(self) -> bool:
        with self.peeking() as store:
            return store is not None and self._revision(store) is not None

    def check_writable(self, read: Callable[[OpenStore], None] | None = None) -> None:
        """Fail before a run does its work, where that can be foreseen.

        Opening a store takes as long as a small search. So if it has results that need no
        upgrade, `read` can take what the run needs of them while it is open.
        """
        if isinstance(self.place, Path):
            check_output(self.place, (), database="duckdb")
        with self.peeking() as store:
            # Asking for the revision refuses a newer store, and a schema that is somebody else's.
            if store and self._revision(store) == migrate.latest_revision() and read:
                read(store)

    def note_input(self, source: Source, options: Mapping[str, Any]) -> None:
        """Count a source among this object's `inputs`, though the store may not record it."""
        self._noted_inputs.update(inputs_of(source, options))

    def inputs(self) -> Iterator[Input]:
        """List what was read for this store's tables, runs and rows. No output may replace it."""
        yield from tuple(self._noted_inputs)
        if isinstance(self.place, Connection) and Session(self.place).is_closed():
            return  # A model outlives its connection.
        with self.peeking() as store:
            recorded = recorded_inputs(store.session, store.catalog, self.name) if store else []
        yield from recorded

    @contextmanager
    def peeking(self) -> Iterator[OpenStore | None]:
        """Open the database as it is, with or without results. Give None if there is none yet."""
        with self._open(read_only=True) if self._exists() else nullcontext() as store:
            yield store

    @contextmanager
    def reading(self, all_views: bool = True) -> Iterator[OpenStore]:
        """Open a store that has results, upgrading it first if it is of an older release.

        A reader of only the tables and `views.BASIC` turns `all_views` off, and so spares a store
        in memory the making of the rest.
        """
        if all_views:
            self.shared()
        if not self._exists():
            raise InputError(f"there is no file {self.name}")
        with self._open(read_only=True) as store:
            revision = self._revision(store)
            if revision is None:
                raise InputError(
                    f"{self.name} has no results yet; "
                    "run `ruleduck mine`, `offers`, `learn` or `subgroups` first"
                )
            if revision == migrate.latest_revision():
                yield store
                return
        with self.writing() as store:
            yield store

    @contextmanager
    def writing(self) -> Iterator[OpenStore]:
        """Open one transaction, in which the schema is up to date."""
        try:
            with self._open(read_only=False) as store, store.session.transaction():
                self._bring_up_to_date(store)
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

    def _bring_up_to_date(self, store: OpenStore) -> None:
        revision = self._revision(store)
        if revision == migrate.latest_revision():
            return
        if revision is None:
            migrate.create(store.session, store.catalog)
        else:
            migrate.upgrade(store.session, store.catalog)
        views.replace_basic(store.session, store.schema)
        if not self._owes_views:
            views.replace_others(store.session, store.schema)

    def _revision(self, store: OpenStore) -> str | None:
        return migrate.revision_of(store.session, store.catalog, self.name)

    def _exists(self) -> bool:
        with blaming(f"cannot open {self.name}"):
            return not isinstance(self.place, Path) or self.place.exists()

    def _open(self, read_only: bool) -> AbstractContextManager[OpenStore]:
        if isinstance(self.place, Path):
            return self._open_file(self.place, read_only)
        return self._borrow(self.place)

    @contextmanager
    def _open_file(self, path: Path, read_only: bool) -> Iterator[OpenStore]:
        check_database(path, "duckdb")
        with ExitStack() as stack:
            stack.enter_context(own_errors())
            file = path
            if not self._exists():
                file = stack.enter_context(creating(path, self.name, self._lock_timeout))
            with connect(file, read_only=read_only, timeout=self._lock_timeout) as session:
                session.connection.execute(NO_PROGRESS_BAR)
                yield OpenStore(session, session.value("SELECT current_database()"))
                is_draft = file != path
                if is_draft:  # Closing would do this too, but say nothing if it failed.
                    session.run("CHECKPOINT", step="commit")

    @contextmanager
    def _borrow(self, connection: Connection) -> Iterator[OpenStore]:
        with turn_at(None), own_errors():
            yield OpenStore(Session(connection), self._catalog)
