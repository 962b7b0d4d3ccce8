"""A table or query in a DuckDB database."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import duckdb

from ruleduck.errors import InputError, listed, quoted, suggestion
from ruleduck.session import Session, connect, turn_at, when_unlocked
from ruleduck.settings import Settings
from ruleduck.sources.relation import Relation
from ruleduck.templates import identifier, render
from ruleduck.workspace import SCRATCH


@contextmanager
def reading(path: Path, workspace: Session, timeout: float) -> Iterator[Session]:
    """A session whose default database is the file. It is let go at the end."""

    def attach() -> None:
        statement = "ATTACH $path (READ_ONLY, TYPE duckdb)"
        workspace.connection.execute(statement, {"path": str(path.absolute())})

    with turn_at(path):
        try:
            when_unlocked(attach, path, timeout)
        except duckdb.ResourceInUseException:  # This program has the file open already.
            with connect(path, read_only=True, timeout=timeout) as session:
                yield session
            return
        name = workspace.value(
            "SELECT database_name FROM duckdb_databases() "
            "WHERE NOT internal AND database_name != $scratch",
            scratch=SCRATCH,
        )
        workspace.run(f"USE {identifier(name, 'main')}")
        yield workspace
        workspace.run(f"USE {SCRATCH}; DETACH {identifier(name)}")


def select(session: Session, settings: Settings) -> Relation:
    if settings.query is not None:
        return Relation.of_query(session, settings.query)
    table = _find_table(session, settings.table)
    sql = identifier(table["catalog"], table["schema"], table["name"])
    name = table["short_name"]
    return Relation(session, f"table {quoted(name)}", sql, bool(table["is_stored"]), name)


def _find_table(session: Session, wanted: str | None) -> dict[str, str]:
    tables = session.run(render("sources/tables"), step="sources/tables").to_pylist()
    nearby = [table for table in tables if table["is_nearby"]]
    names = [table["short_name"] for table in nearby]
    if wanted is None:
        if len(nearby) == 1:
            return dict(nearby[0])
        if not nearby:
            raise InputError("the database has no tables to mine")
        raise InputError(f"the database has several tables; give --table, one of {listed(names)}")

    for spell in (str, str.casefold):
        for table in tables:
            if spell(wanted) in map(spell, _spellings(table)):
                return dict(table)
    matches = [table for table in nearby if table["name"].casefold() == wanted.casefold()]
    if len(matches) == 1:
        return dict(matches[0])
    raise InputError(f"the database has no table {quoted(wanted)}; {suggestion(wanted, names)}")


def _spellings(table: dict[str, str]) -> Iterator[str]:
    """The name as it is, and as SQL would write it."""
    parts = table["catalog"], table["schema"], table["name"]
    yield table["short_name"]
    yield identifier(table["short_name"])
    for tail in (parts, parts[1:]):
        yield ".".join(tail)
        yield identifier(*tail)
