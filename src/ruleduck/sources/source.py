"""What `source=` can be. A public call parses it once, and passes on the value that it gets.

Parsing looks at no file and cannot fail. So a run can record that its file is missing, and a job
can name a file that its load has yet to make.

The readers are imported when a source is opened, as most runs need only one of them.
"""

import glob
import json
import os
import re
from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, NoReturn

from ruleduck.db.session import Connection, Session, connection_in
from ruleduck.errors import InputError, quoted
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
    Paths(names=('sales/*.csv',), is_list=False, url=None)
    >>> parse_source("postgresql://ann:secret@db.example/shop").address
    'postgresql://ann@db.example/shop'
    """
    if isinstance(given, str) and given.startswith(CATALOG):
        return SparkAddress(given)
    if isinstance(given, str) and (path := places.path_in_url(given)) is not None:
        return Paths((path,), url=given)
    if isinstance(given, str) and places.is_spark_url(given):
        return Lake(given)
    if isinstance(given, str) and places.is_url(given):
        return Server(given)
    if isinstance(given, str | os.PathLike):
        return Paths((os.fspath(given),))
    if (connection := connection_in(given)) is not None:
        return OpenDatabase(connection)
    if _is_of(given, "pyspark.sql."):
        return SparkObject(given)
    if _is_of(given, "deltalake.table"):
        return DeltaObject(given)
    if _is_of(given, "pyarrow._dataset") and hasattr(given, "get_fragments"):
        return ArrowDataset(given)
    # A list of text is a mistaken list of baskets, so only path objects make a list of files.
    if isinstance(given, list | tuple) and given and all(map(_is_path_object, given)):
        return Paths(tuple(map(os.fspath, given)), is_list=True)
    return PythonData(given)


def _is_of(value: object, module: str) -> bool:
    """Whether its class is from a library, which need not be installed or imported for this."""
    return any(kind.__module__.startswith(module) for kind in type(value).__mro__)


def _is_path_object(value: object) -> bool:
    return isinstance(value, os.PathLike)


def _without_secrets(url: str) -> str:
    """Any parameter of a remote file may be a signature. A question mark alone is a wildcard."""
    if url.startswith("file://"):
        return url
    return without_password(re.sub(r"(?s)\?[\w-]+=.*", "", url))


def _refuse_secrets(url: str, their_place: str) -> None:
    public = _without_secrets(url)
    if public != url:
        raise InputError(
            f"give {quoted(public)} with no password or parameters; they are found in {their_place}"
        )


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
    """Names on this machine: of data files or their folder, of one database, or of a pipe.

    The disk is looked at when something is first asked about the files, and not again.
    """

    names: tuple[str, ...]
    """Paths or patterns."""
    is_list: bool = False
    """Whether they were given as a list, even a list of one."""
    url: str | None = None
    """The `file:` URL that was given in place of a path. Spark takes it as it is."""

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
        elif self.kind == "delta":
            from ruleduck.sources.lakes import delta

            name = quoted(self.files[0])
            table = delta.at(str(self.files[0].absolute()), name)
            yield delta.select(table, name, settings, workspace)
        else:
            from ruleduck.sources.files import pipeline, where_and_query

            files = list(map(str, self.files))
            with pipeline.reading(files, settings, workspace, journal, self.is_list) as rows:
                yield where_and_query.apply(rows, settings)


@dataclass(frozen=True, repr=False)
class Lake(Source):
    """Files or a Delta table in an object store, or on a file system of a cluster."""

    url: str
    """As it was given, with any password."""

    @property
    def address(self) -> str:
        return _without_secrets(self.url)

    def check(self) -> None:
        """Refuse a URL that cannot be read here. No connection is made."""
        if not places.OBJECT_STORE.match(self.url):
            raise InputError(
                f"only Spark reads {quoted(self.address)}; give --engine spark to `ruleduck mine`"
            )
        _refuse_secrets(
            self.url, "the usual places, such as AWS_ACCESS_KEY_ID and AWS_ENDPOINT_URL"
        )

    def _open(
        self, settings: SourceSettings, workspace: Session, journal: Journal
    ) -> AbstractContextManager["Unread"]:
        from ruleduck.sources.lakes import object_stores

        self.check()
        return object_stores.reading(self.url, settings, workspace, journal)


@dataclass(frozen=True, eq=False, repr=False)
class ArrowDataset(Source):
    """A `Dataset` of pyarrow."""

    dataset: Any

    def _open(
        self, settings: SourceSettings, workspace: Session, journal: Journal
    ) -> AbstractContextManager["Unread"]:
        from ruleduck.sources.lakes import datasets

        return nullcontext(datasets.select(self.dataset, "the dataset", settings, workspace))


@dataclass(frozen=True, eq=False, repr=False)
class DeltaObject(Source):
    """A `DeltaTable` of `deltalake`, at the version and with the credentials that it has."""

    table: Any

    def _open(
        self, settings: SourceSettings, workspace: Session, journal: Journal
    ) -> AbstractContextManager["Unread"]:
        from ruleduck.sources.lakes import delta

        return nullcontext(delta.select(self.table, "the Delta table", settings, workspace))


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
    """A source that only Spark can read. `spark/frames.py` opens it, and the rows stay there."""

    def _open(self, settings: SourceSettings, workspace: Session, journal: Journal) -> NoReturn:
        raise InputError("only `mine` reads a source that is on Spark; use Spark's own SQL")


@dataclass(frozen=True, repr=False)
class SparkAddress(OnSpark):
    """Spark's catalog or a table in it; or, once Spark has been asked for, a folder or a URL."""

    url: str
    """As it was given, with any password."""

    @property
    def address(self) -> str:
        return _without_secrets(self.url)

    def check(self) -> None:
        """Refuse a URL with a secret, which Spark would repeat in its errors."""
        _refuse_secrets(self.url, "Spark's configuration")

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
