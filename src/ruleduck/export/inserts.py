"""Inserts many rows, by the quickest way that the database's driver has."""

import math
from collections.abc import Iterable
from contextlib import closing
from itertools import chain
from typing import Any

import sqlalchemy as sa


def insert(
    connection: sa.Connection, table: sa.Table, batches: Iterable[list[tuple[Any, ...]]]
) -> None:
    """Insert in the connection's transaction. A row has a value for each column, in their order."""
    driver = connection.dialect.driver
    if driver == "psycopg":
        _copy(connection, table, chain.from_iterable(batches))
    elif driver == "pysqlite":  # It takes the tuples as they are.
        for rows in batches:
            connection.exec_driver_sql(str(table.insert().compile(connection)), rows)
    else:
        for rows in batches:
            _insert_by_name(connection, table, rows)


def _insert_by_name(
    connection: sa.Connection, table: sa.Table, rows: Iterable[tuple[Any, ...]]
) -> None:
    has_infinity = connection.dialect.name in ("postgresql", "sqlite")
    storable = rows if has_infinity else map(_without_infinity, rows)
    names = table.columns.keys()
    connection.execute(table.insert(), [dict(zip(names, row, strict=True)) for row in storable])


def _copy(connection: sa.Connection, table: sa.Table, rows: Iterable[tuple[Any, ...]]) -> None:
    # The name comes with each % doubled, for a driver that COPY does not pass through.
    name = connection.dialect.identifier_preparer.format_table(table).replace("%%", "%")
    statement = f"COPY {name} FROM STDIN"
    try:
        with closing(connection.connection.cursor()) as cursor, cursor.copy(statement) as copy:
            for row in rows:
                copy.write_row(row)
    except connection.dialect.loaded_dbapi.Error as error:
        # This went round SQLAlchemy, whose kind of error the caller expects.
        raise sa.exc.DBAPIError(statement, None, error) from None


def _without_infinity(row: tuple[Any, ...]) -> tuple[Any, ...]:
    return tuple(None if each == math.inf else each for each in row)
