"""Keeps apart the names that a server takes for the same, as MySQL does `North` and `north `."""

from typing import Any

import sqlalchemy as sa


def lookalikes(connection: sa.Connection, column: sa.Column[Any], name: str) -> list[str]:
    """List the other values of a column that the server finds equal to this name."""
    equal = connection.scalars(sa.select(column).distinct().where(column == name))
    return [each for each in equal if each != name]


def make_exact(connection: sa.Connection, column: sa.Column[Any]) -> None:
    """On MySQL, give the column a collation that compares every character. This commits."""
    dialect = connection.dialect
    if dialect.name not in ("mysql", "mariadb"):
        return
    # With utf8mb4_bin, which both have, spaces at the end would still not count.
    collation = "utf8mb4_nopad_bin" if getattr(dialect, "is_mariadb", False) else "utf8mb4_0900_bin"
    table = dialect.identifier_preparer.format_table(column.table)
    connection.exec_driver_sql(
        f"ALTER TABLE {table} MODIFY {column.name} {column.type.compile(dialect)} "
        f"CHARACTER SET utf8mb4 COLLATE {collation}"
    )
