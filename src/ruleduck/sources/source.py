"""What `source=` can be. A public call parses it once, and passes on the value that it gets.

Parsing looks at no file and cannot fail. So a run can record that its file is missing, and a job
can name a file that its load has yet to make.

The readers are imported when a source is opened, as most runs need only one of them.
"""

import glob
import json
import os
from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, NoReturn

from ruleduck.db.session import Connection, Session
from ruleduck.errors import InputError
from ruleduck.journal import Journal
from ruleduck.privacy.passwords import without_password
from ruleduck.settings.resources import CATALOG
from ruleduck.settings.source import SourceSettings
from ruleduck.sources import places

if TYPE_CHECKING:
    from ruleduck.sources.unread import Unread

# What `runs.source` holds where it is not an address.
OWN_DATABASE = "this database"
PYTHON_DATA = "Python data"
PIPED_DATA = "piped data"


def parse_source(given: object) -> "Source":
    """The kind of source that a caller gave.

    >>> parse_source("sales/*.csv")
    Paths(names=('sales/*.csv',), is_list=False)
    >>> parse_source("postgresql://ann:secret@db.example/shop").address
    'postgresql://ann@db.example/shop'
    """
    if isinstance(given, str) and places.is_spark_url(given):
        return SparkAddress(given)
    if isinstance(given, str) and places.is_url(given):
        return Server(given)
    if isinstance(given, str | os.PathLike):
        return Paths((os.fspath(given),))
    if isinstance(given, Connection):
        return OpenDatabase(given)
    if any(kind.__module__.startswith("pyspark.sql.") for kind in type(given).__mro__):
        return SparkObject(given)
    # A list of text is a mistaken list of baskets, so only path objects make a list of files.
    if isinstance(given, list | tuple) and given and all(map(_is_path_object, given)):
        return Paths(tuple(map(os.fspath, given)), is_list=True)
    return PythonData(given)


def _is_path_object(value: object) -> bool:
    return isinstance(value, os.PathLike)


def source_at(address: str) -> "Source":
    """The source whose `address` a run has stored."""
    if address.startswith("["):
        return Paths(tuple(json.loads(address)), is_list=True)
    return parse_source(address)


class Source(ABC):
    """Where rows come from. Each kind knows what it is called, and how to open itself."""

    @property
    def address(self) -> str | None:
        """Text that opens it again from any folder, if there is any. It holds no password."""
        return None

    @property
    def description(self) -> str:
        """What the store calls it."""
        return self.address or PYTHON_DATA

    @property
    def can_be_read_again(self) -> bool:
        """Whether it still has its rows after they have been read."""
        return True

    @property
    def has_tables(self) -> bool:
        """Whether `--table` and `--products` can name a table in it."""
        return False

    @contextmanager
    def open(
        self, settings: SourceSettings, workspace: Session, journal: Journal
    ) -> Iterator["Unread"]:
        """The rows that `--table`, `--query` and `--where` select. It is held until the end."""
        with self._open(settings, workspace, journal) as rows:
            # The words for a missing value are taken out of text as it is cleaned.
            if settings.missing and not rows.outline.is_text:
                rows = rows.without(tuple(settings.missing))
            yield rows

    @abstractmethod
    def _open(
        self, settings: SourceSettings, workspace: Session, journal: Journal
    ) -> AbstractContextManager["Unread"]: ...


@dataclass(frozen=True)
class Paths(Source):
    """Names on this machine: of data files, of one DuckDB or SQLite file, or of a pipe.

    The disk is looked at when something is first asked about the files, and not again.
    """

    names: tuple[str, ...]
    """Paths or patterns, as they were given."""
    is_list: bool = False
    """Whether they were given as a list, even a list of one."""

    @cached_property
    def files(self) -> list[Path]:
        """The files that the names match, each once. It is an error if a name matches none."""
        return places.files_of(self.names)

    @cached_property
    def kind(self) -> str | None:
        """What its only file is, as `places.kind_of` says; or None if it has several."""
        return places.kind_of(self.files[0]) if len(self.files) == 1 else None

    @property
    def duckdb_file(self) -> Path | None:
        return self.files[0] if self.kind == "duckdb" else None

    @property
    def address(self) -> str | None:
        if not self.can_be_read_again:
            return None
        if self.is_list:
            return json.dumps([str(path.absolute()) for path in self.files], ensure_ascii=False)
        path = Path(self.names[0]).expanduser()
        if path.exists():
            return str(path.absolute())
        # It is a pattern, and the name of the working folder must not add wildcards to it.
        return str(glob.escape(str(Path.cwd())) / path)

    @property
    def description(self) -> str:
        return self.address or PIPED_DATA

    @property
    def can_be_read_again(self) -> bool:
        return not any(map(places.is_stream, self.files))

    @property
    def has_tables(self) -> bool:
        return self.kind in ("duckdb", "sqlite", "workbook")

    @contextmanager
    def _open(
        self, settings: SourceSettings, workspace: Session, journal: Journal
    ) -> Iterator["Unread"]:
        if self.kind == "duckdb":
            from ruleduck.sources.databases import duckdb_tables

            timeout = float(settings.lock_timeout)
            with duckdb_tables.reading(self.files[0], workspace, timeout) as session:
                yield duckdb_tables.select(session, settings)
        elif self.kind == "sqlite":
            from ruleduck.sources.databases import servers

            with servers.reading(self.files[0], settings, workspace) as rows:
                yield rows
        else:
            from ruleduck.sources.files import pipeline, where_and_query

            with pipeline.reading(self.files, settings, workspace, journal) as rows:
                yield where_and_query.apply(rows, settings)


@dataclass(frozen=True, repr=False)
class Server(Source):
    """A database that SQLAlchemy reaches."""

    url: str
    """As it was given, with any password."""

    @property
    def address(self) -> str:
        from ruleduck.sources.databases.address import Address

        return Address(self.url).public

    @property
    def has_tables(self) -> bool:
        return True

    def _open(
        self, settings: SourceSettings, workspace: Session, journal: Journal
    ) -> AbstractContextManager["Unread"]:
        from ruleduck.sources.databases import servers

        return servers.reading(self.url, settings, workspace)


@dataclass(frozen=True, eq=False)
class OpenDatabase(Source):
    """A DuckDB connection, which stays the caller's."""

    connection: Connection

    @property
    def has_tables(self) -> bool:
        return True

    def _open(
        self, settings: SourceSettings, workspace: Session, journal: Journal
    ) -> AbstractContextManager["Unread"]:
        from ruleduck.sources.databases import duckdb_tables

        return nullcontext(duckdb_tables.select(Session(self.connection), settings))


@dataclass(frozen=True, eq=False, repr=False)
class PythonData(Source):
    """A data frame, Arrow data, a DuckDB relation or baskets. Opening refuses anything else."""

    data: Any

    @property
    def can_be_read_again(self) -> bool:
        import pyarrow as pa

        return not isinstance(self.data, Iterator | pa.RecordBatchReader)

    def _open(
        self, settings: SourceSettings, workspace: Session, journal: Journal
    ) -> AbstractContextManager["Unread"]:
        from ruleduck.sources.frames import python_data

        return nullcontext(python_data.select(self.data, workspace, settings))


class OnSpark(Source):
    """A source that only Spark can read. `lines/spark.py` does so, and keeps the rows there."""

    def _open(self, settings: SourceSettings, workspace: Session, journal: Journal) -> NoReturn:
        raise InputError("only `mine` reads a source that is on Spark; use Spark's own SQL")


@dataclass(frozen=True, repr=False)
class SparkAddress(OnSpark):
    """Spark's catalog or a table in it, or Parquet on a file system that Spark reaches."""

    url: str
    """As it was given, with any password."""

    @property
    def address(self) -> str:
        return without_password(self.url)

    @property
    def has_tables(self) -> bool:
        return True

    @property
    def is_catalog(self) -> bool:
        return self.url.startswith(CATALOG)


@dataclass(frozen=True, eq=False, repr=False)
class SparkObject(OnSpark):
    """A Spark session, or a DataFrame."""

    value: Any
