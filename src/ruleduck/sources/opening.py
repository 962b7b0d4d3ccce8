"""Opens any source as one relation with all of its columns."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

from ruleduck.errors import InputError
from ruleduck.journal import Journal
from ruleduck.db.session import Connection, Session
from ruleduck.settings.source import SourceSettings
from ruleduck.sources.databases import duckdb_tables
from ruleduck.sources import places
from ruleduck.sources.frames import python_data
from ruleduck.sources.relation import Relation


@contextmanager
def open_relation(
    source: Any, settings: SourceSettings, workspace: Session, journal: Journal
) -> Iterator[Relation]:
    """The rows that `--table`, `--query` and `--where` select. The source is held until the end.

    `Relation.stored` brings the rows into the workspace, and `values.typed` then gives the
    columns of a text file their types.
    """
    with _open(source, settings, workspace, journal) as relation:
        yield relation if relation.is_text else relation.without(tuple(settings.missing))


@contextmanager
def _open(
    source: Any, settings: SourceSettings, workspace: Session, journal: Journal
) -> Iterator[Relation]:
    with ExitStack() as stack:
        if places.is_on_spark(source):
            raise InputError("only `mine` reads a source that is on Spark; use Spark's own SQL")
        if isinstance(source, Connection):
            yield duckdb_tables.select(Session(source), settings)
        elif path := places.database_file(source):
            reading = duckdb_tables.reading(path, workspace, float(settings.lock_timeout))
            yield duckdb_tables.select(stack.enter_context(reading), settings)
        elif places.is_url(source) or (path := places.database_file(source, "sqlite")):
            from ruleduck.sources.databases import servers

            yield stack.enter_context(servers.reading(path or source, settings, workspace))
        elif places.is_named(source):
            from ruleduck.sources.files import reading
            from ruleduck.sources import filters

            found = reading.reading(places.files_of(source), settings, workspace, journal)
            yield filters.apply(stack.enter_context(found), settings)
        else:
            if settings.table is not None:
                raise InputError("--table needs a database; Python data is one table already")
            relation = python_data.register(source, workspace, settings)
            if settings.query is not None:
                relation = Relation(workspace, "the query", "").queried(settings.query)
            yield relation.where(settings.where)
