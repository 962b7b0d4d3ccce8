"""Publishes to tables in any database that SQLAlchemy reaches.

A job's rows are deleted and inserted in one transaction. The tables themselves stay, and with them
their grants, their indexes, the views on them, and the rows of other jobs.
"""

import math
from contextlib import suppress
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq
import sqlalchemy as sa

from ruleduck.errors import InputError, quoted
from ruleduck.publishing.extracts import Extracts
from ruleduck.publishing.receipts import Receipts
from ruleduck.publishing.targets import PREFIX
from ruleduck.sources.servers import Address
from ruleduck.store.writer import now

LEDGER = "ruleduck_exports"
WITH_INFINITY = ("postgresql", "sqlite")


def publish(extracts: Extracts, receipts: Receipts) -> tuple[str, bool]:
    """The address as it may be shown, and False if the tables have this export already."""
    export, address = extracts.export, Address(extracts.export.target)
    prefix = PREFIX if export.settings.prefix is None else export.settings.prefix
    with address.blamed("write"), address.engine(writes=True).connect() as connection:
        target = _Target(connection, extracts, {prefix + view: view for view in export.views})
        if target.holds(receipts.content):
            return address.public, False
        target.claim(receipts, address.public)
        target.replace(receipts)
    return address.public, True


class _Target:
    def __init__(
        self, connection: sa.Connection, extracts: Extracts, views: dict[str, str]
    ) -> None:
        self._connection, self._extracts, self._views = connection, extracts, views
        self._settings, self._job = extracts.export.settings, extracts.run.job
        self._metadata = sa.MetaData(schema=self._settings.schema)
        # What each table was last given for each job. It also says which tables are ours.
        self._ledger = sa.Table(
            LEDGER,
            self._metadata,
            sa.Column("table_name", sa.Unicode(255), primary_key=True),
            sa.Column("job", sa.Unicode(255), primary_key=True),
            sa.Column("run_id", sa.BigInteger),
            sa.Column("as_of", sa.Date),
            sa.Column("n_rows", sa.BigInteger),
            sa.Column("column_names", sa.UnicodeText),
            sa.Column("content", sa.Unicode(32)),
            sa.Column("exported_at", sa.DateTime),
        )

    def holds(self, content: str) -> bool:
        for name in self._views:
            entries = [each for each in self._entries(name) if each.job == self._job]
            if not entries or entries[0].content != content:
                return False
            table = sa.table(name, sa.column("job"), schema=self._settings.schema)
            n_rows = sa.select(sa.func.count()).where(table.c.job == self._job)
            if self._connection.scalar(n_rows) != entries[0].n_rows:
                return False
        return True

    def claim(self, receipts: Receipts, address: str) -> None:
        """A job of the same name in another store may have put its rows here."""
        for name in self._views:
            entries = [each for each in self._entries(name) if each.job == self._job]
            present = entries[0].content if entries else None
            if present and not self._settings.replace and not receipts.of(present):
                raise InputError(
                    f"table {quoted(name)} has rows of a job {quoted(self._job)} from another "
                    "store; rename the job, or give another --prefix or --schema, or --replace"
                )
            receipts.add(
                f"{address} {self._settings.schema or ''} {name}", receipts.content, present
            )

    def replace(self, receipts: Receipts) -> None:
        connection, ledger, run = self._connection, self._ledger, self._extracts.run
        connection.rollback()  # Reading the store may take a while.
        tables = {view: self._table(name, view) for name, view in self._views.items()}
        for table in tables.values():  # Refuse before anything is made.
            self._fits(table)
        self._take_turn()
        with receipts.while_current():
            stale = [table for table in tables.values() if not self._fits(table)]
        for table in stale:
            table.drop(connection, checkfirst=True)
            connection.execute(ledger.delete().where(ledger.c.table_name == table.name))
        for view, table in tables.items():
            entry = {"table_name": table.name, "job": self._job}
            connection.execute(ledger.delete().filter_by(**entry))
            facts = {
                "run_id": run.run_id,
                "as_of": run.as_of,
                "n_rows": pq.read_metadata(self._extracts.path(view)).num_rows,
                "column_names": ",".join(table.columns.keys()),
                "exported_at": now(),
            }
            connection.execute(ledger.insert(), entry | facts)
        # MySQL commits at each CREATE, so all of those come after the ledger and before any row.
        for table in stale:
            table.create(connection)
        for view, table in tables.items():
            connection.execute(table.delete().where(table.c.job == self._job))
            for rows in self._extracts.batches(view, lists_as_text=True):
                connection.execute(table.insert(), self._storable(rows))
        ours = ledger.c.table_name.in_(self._views), ledger.c.job == self._job
        connection.execute(ledger.update().where(*ours).values(content=receipts.content))
        connection.commit()

    def _take_turn(self) -> None:
        """Wait for any other export. This also begins the transaction in SQLite."""
        connection, ledger = self._connection, self._ledger
        if not self._columns(LEDGER):
            with suppress(sa.exc.DBAPIError):  # Another export may just have made it.
                ledger.create(connection)
                connection.commit()
            connection.rollback()
            ledger.create(connection, checkfirst=True)
        if connection.dialect.name == "postgresql":  # An empty ledger has no row to lock.
            name = connection.dialect.identifier_preparer.format_table(ledger)
            connection.exec_driver_sql(f"LOCK TABLE {name} IN EXCLUSIVE MODE")
        connection.execute(ledger.update().values(job=ledger.c.job))

    def _fits(self, table: sa.Table) -> bool:
        """Whether it is there already, with these columns. One that is not ours is refused."""
        present = self._columns(table.name)
        if present and not self._entries(table.name):
            if not self._settings.replace:
                raise InputError(
                    f"table {quoted(table.fullname)} exists, and is not as ruleduck wrote it; "
                    "give another --prefix or --schema, or --replace"
                )
            return False
        return present == table.columns.keys()

    def _entries(self, name: str) -> list[sa.Row[Any]]:
        """None if the table has since been dropped, or given other columns."""
        if not (columns := self._columns(LEDGER)):
            return []
        if columns != self._ledger.columns.keys():
            raise InputError(f"table {LEDGER} exists, and ruleduck did not make it; give --schema")
        entries = self._connection.execute(self._ledger.select().filter_by(table_name=name))
        present = ",".join(self._columns(name))
        return [each for each in entries.all() if each.column_names == present]

    def _columns(self, name: str) -> list[str]:
        inspector, schema = sa.inspect(self._connection), self._settings.schema
        if not inspector.has_table(name, schema):
            return []
        return [column["name"] for column in inspector.get_columns(name, schema)]

    def _table(self, name: str, view: str) -> sa.Table:
        schema = pq.read_schema(self._extracts.path(view))
        columns = (sa.Column(field.name, _column_type(field)) for field in schema)
        return sa.Table(name, self._metadata, *columns)

    def _storable(self, rows: list[dict[str, Any]]) -> list[dict[str, Any]]:
        if self._connection.dialect.name in WITH_INFINITY:
            return rows
        return [
            {key: None if each == math.inf else each for key, each in row.items()} for row in rows
        ]


def _column_type(field: pa.Field) -> Any:
    if pa.types.is_integer(field.type):
        return sa.BigInteger
    if pa.types.is_floating(field.type):
        return sa.Double
    if pa.types.is_boolean(field.type):
        return sa.Boolean
    return sa.Unicode(255) if field.name in ("job", "rule_id") else sa.UnicodeText
