"""A table or query in a DuckDB database."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

import duckdb

from ruleduck.db.session import Session, connect, turn_at, when_unlocked
from ruleduck.db.templates import identifier, render
from ruleduck.db.workspace import SCRATCH
from ruleduck.errors import InputError, listed, quoted, suggestion
from ruleduck.settings.source import SourceSettings
from ruleduck.sources.columns import usual
from ruleduck.sources.relation import Relation
from ruleduck.sources.unread import Ready, Scan, Unread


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
        name = workspace.value(render("sources/attached"), scratch=SCRATCH)
        workspace.run(f"USE {identifier(name, 'main')}")
        yield workspace
        workspace.run(f"USE {SCRATCH}; DETACH {identifier(name)}")


def select(session: Session, settings: SourceSettings) -> Unread:
    """The rows that the settings choose. A whole table is mined where it is, without a copy."""
    if settings.query is not None:
        query = Relation(session, "the query", "").queried(settings.query)
        return Scan(query.where(settings.where))
    table = _find_table(session, settings.table)
    sql = identifier(table["catalog"], table["schema"], table["name"])
    name = table["short_name"]
    rows = Relation(session, f"table {quoted(name)}", sql, table=name)
    if table["is_stored"] and settings.where is None:
        return Ready(replace(rows, is_in_place=True))
    return Scan(rows.where(settings.where))


def choose_table(names: Sequence[str], wanted: str | None) -> str:
    """The table that was asked for, in any case and any schema, or else the only one."""
    if wanted is None:
        if len(names) == 1:
            return names[0]
        if not names:
            raise InputError(
                "the database has no tables to mine; to see results in it, use `ruleduck rules`"
            )
        raise InputError(f"the database has several tables; give --table, one of {listed(names)}")
    if wanted in names:
        return wanted
    matches = [name for name in names if f".{name}".casefold().endswith(f".{wanted}".casefold())]
    if len(matches) != 1:
        raise InputError(f"the database has no table {quoted(wanted)}; {suggestion(wanted, names)}")
    return matches[0]


def columns_by_table(session: Session) -> dict[str, list[str]]:
    """The names of the columns of the user's tables and views, the largest table first."""
    rows = session.rows(render("sources/columns_by_table", tables=render("sources/tables")))
    return {row["short_name"]: row["names"] for row in rows}


def _table_of_sales(tables: Mapping[str, Sequence[str]]) -> str | None:
    """The centre of a star schema is its largest table, and alone names a basket and an item."""
    of_sales = [
        table for table, names in tables.items() if usual("basket", names) and usual("item", names)
    ]
    largest = next(iter(tables), None)
    return largest if of_sales == [largest] else None


def _find_table(session: Session, wanted: str | None) -> dict[str, str]:
    tables = session.run(render("sources/tables"), step="sources/tables").to_pylist()
    if wanted is not None:
        # The very spelling comes first, as two schemas may have names that differ only in case.
        for table in tables:
            if wanted in _spellings(table):
                return dict(table)
        for table in tables:
            if wanted.casefold() in map(str.casefold, _spellings(table)):
                return dict(table)
    nearby = [table for table in tables if table["is_nearby"]]
    names = [table["short_name"] for table in nearby]
    if wanted is None and len(names) > 1:
        wanted = _table_of_sales(columns_by_table(session))
    return dict(nearby[names.index(choose_table(names, wanted))])


def _spellings(table: dict[str, str]) -> Iterator[str]:
    """The name as it is, and as SQL would write it."""
    with_schema = (table["schema"], table["name"])
    with_catalog = (table["catalog"], *with_schema)
    yield table["short_name"]
    yield identifier(table["short_name"])
    for qualified in (with_catalog, with_schema):
        yield ".".join(qualified)
        yield identifier(*qualified)
