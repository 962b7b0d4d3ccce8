"""The table that ruleduck keeps in a database that it exports to."""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from typing import Any

import sqlalchemy as sa

from ruleduck.errors import InputError
from ruleduck.export.mysql_tables import HIDDEN_KEY, TABLE_OPTIONS

LEDGER = "ruleduck_exports"


def column_names(connection: sa.Connection, table: str, schema: str | None) -> list[str]:
    """List the columns that a table has now. There are none if it does not exist."""
    inspector = sa.inspect(connection)
    if not inspector.has_table(table, schema):
        return []
    names = [column["name"] for column in inspector.get_columns(table, schema)]
    return [name for name in names if name != HIDDEN_KEY]


def starts_with(columns: Sequence[str], first: Sequence[str]) -> bool:
    """A release adds columns only at the end of a view, so an earlier one's table starts alike."""
    return list(columns[: len(first)]) == list(first)


class Ledger:
    """An entry says what one table was last given for one job, and so that the table is ours.

    Exports also take turns by locking the ledger.
    """

    def __init__(self, connection: sa.Connection, metadata: sa.MetaData) -> None:
        self._connection = connection
        self.table = sa.Table(
            LEDGER,
            metadata,
            sa.Column("table_name", sa.Unicode(255), primary_key=True),
            sa.Column("job", sa.Unicode(255), primary_key=True),
            sa.Column("run_id", sa.BigInteger),
            sa.Column("as_of", sa.Date),
            sa.Column("n_rows", sa.BigInteger),
            sa.Column("column_names", sa.UnicodeText),
            sa.Column("content", sa.Unicode(32)),
            sa.Column("exported_at", sa.DateTime),
            **TABLE_OPTIONS,
        )

    def entries(self, table: sa.Table) -> list[sa.Row[Any]]:
        """List a table's entries. There are none if somebody has since dropped or altered it.

        It may have grown since an entry was made, but only by columns that `table` has.
        """
        own_columns = self._columns(LEDGER)
        if not own_columns:
            return []
        if own_columns != self.table.columns.keys():
            raise InputError(f"table {LEDGER} exists, and ruleduck did not make it; give --schema")
        entries = self._connection.execute(self.table.select().filter_by(table_name=table.name))
        present = self._columns(table.name)
        may_have_grown = starts_with(table.columns.keys(), present)

        def is_valid(written: list[str]) -> bool:
            return starts_with(present, written) if may_have_grown else present == written

        return [entry for entry in entries.all() if is_valid(entry.column_names.split(","))]

    def entry(self, table: sa.Table, job: str) -> sa.Row[Any] | None:
        return next((entry for entry in self.entries(table) if entry.job == job), None)

    def take_turn(self) -> None:
        """Wait for any other export, and keep others out until the next commit.

        This also begins the transaction in SQLite.
        """
        connection = self._connection
        if not self._columns(LEDGER):
            with suppress(sa.exc.DBAPIError):  # Another export may just have made it.
                self.table.create(connection)
                connection.commit()
            connection.rollback()
            self.table.create(connection, checkfirst=True)
        if connection.dialect.name == "postgresql":  # An empty ledger has no row to lock.
            name = connection.dialect.identifier_preparer.format_table(self.table)
            connection.exec_driver_sql(f"LOCK TABLE {name} IN EXCLUSIVE MODE")
        # An update that changes nothing still locks every row.
        connection.execute(self.table.update().values(job=self.table.c.job))

    def forget(self, table_name: str) -> None:
        """Delete the entries of every job for a table that has been dropped."""
        self._connection.execute(self.table.delete().filter_by(table_name=table_name))

    def open_entry(self, table: sa.Table, job: str, facts: Mapping[str, Any]) -> None:
        """Replace a job's entry with one that has no `content`, as its rows are still to come."""
        key = {"table_name": table.name, "job": job}
        self._connection.execute(self.table.delete().filter_by(**key))
        entry = {**key, **facts, "column_names": ",".join(table.columns.keys())}
        self._connection.execute(self.table.insert(), entry)

    def close_entries(self, table_names: Iterable[str], job: str, content: str) -> None:
        """Note that a job's rows are all in these tables."""
        columns = self.table.c
        ours = self.table.update().where(columns.table_name.in_(table_names), columns.job == job)
        self._connection.execute(ours.values(content=content))

    def _columns(self, table_name: str) -> list[str]:
        return column_names(self._connection, table_name, self.table.schema)
