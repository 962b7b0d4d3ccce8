"""Publishes to tables in any database that SQLAlchemy reaches.

A job's rows are deleted and inserted in one transaction. The tables themselves stay, and with them
their grants, their indexes, the views on them, and the rows of other jobs.
"""

from contextlib import suppress
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq
import sqlalchemy as sa

from ruleduck.errors import InputError
from ruleduck.export import collations
from ruleduck.export.export_log import ExportLog, mistaken_name
from ruleduck.export.inserts import insert
from ruleduck.export.staged_rows import StagedRows
from ruleduck.privacy.variables import VARIABLE
from ruleduck.sources import places
from ruleduck.sources.databases.address import Address
from ruleduck.store.inputs import Input
from ruleduck.store.outputs import check_output, check_table, is_same_file
from ruleduck.store.writer import now

LEDGER = "ruleduck_exports"


def publish(staged: StagedRows, log: ExportLog) -> tuple[str, bool]:
    """The address as it may be shown, and False if the tables have this export already."""
    address = Address(staged.export.target)
    if address.file:
        check_output(address.file, (), database="sqlite")
    inputs = [each for each in staged.run.location.inputs() if _is_in(each, address)]
    for name in staged.export.tables:
        check_table(name, inputs)
    with address.blamed("write"), address.engine(writes=True).connect() as connection:
        target = _Target(connection, staged, log, inputs)
        if target.is_up_to_date():
            return address.public, False
        target.claim(address.public)
        target.replace()
    return address.public, True


def _is_in(each: Input, address: Address) -> bool:
    """A server has many names, so any database of the same name is taken to be this one."""
    if VARIABLE.search(each.place):  # A server, which cannot be told from this one.
        return address.file is None
    if not places.is_url(each.place):
        return bool(address.file and is_same_file(each.place, address.file))
    if places.is_spark_url(each.place):
        return False
    try:
        other = Address(each.place)
    except InputError:  # It is that of a job that cannot run.
        return False
    if address.file and other.file:
        return is_same_file(other.file, address.file)
    return other.database == address.database


class _Target:
    def __init__(
        self, connection: sa.Connection, staged: StagedRows, log: ExportLog, inputs: list[Input]
    ) -> None:
        self._inputs = inputs
        self._connection, self._staged, self._log = connection, staged, log
        self._views = staged.export.tables
        self._settings, self._job = staged.export.settings, staged.run.job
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

    def is_up_to_date(self) -> bool:
        for name in self._views:
            entry = self._own_entry(name)
            if entry is None or entry.content != self._log.content:
                return False
            table = sa.table(name, sa.column("job"), schema=self._settings.schema)
            n_rows = sa.select(sa.func.count()).where(table.c.job == self._job)
            if self._connection.scalar(n_rows) != entry.n_rows:
                return False
        return True

    def claim(self, address: str) -> None:
        for name in self._views:
            entry, target = self._own_entry(name), f"{address} {self._settings.schema or ''} {name}"
            self._log.claim_table(name, target, entry.content if entry else None)

    def replace(self) -> None:
        connection, ledger, log = self._connection, self._ledger, self._log
        connection.rollback()  # Reading the store may take a while.
        tables = {view: self._table(name, view) for name, view in self._views.items()}
        for table in tables.values():  # Refuse before anything is made.
            self._fits(table)
        self._take_turn()
        self._keep_apart([table for table in tables.values() if self._fits(table)])
        with log.while_current():
            stale = [table for table in tables.values() if not self._fits(table)]
        for table in stale:
            table.drop(connection, checkfirst=True)
            connection.execute(ledger.delete().where(ledger.c.table_name == table.name))
        for view, table in tables.items():
            entry = {"table_name": table.name, "job": self._job}
            connection.execute(ledger.delete().filter_by(**entry))
            facts = {
                "run_id": log.run.run_id,
                "as_of": log.run.as_of,
                "n_rows": pq.read_metadata(self._staged.path(view)).num_rows,
                "column_names": ",".join(table.columns.keys()),
                "exported_at": now(),
            }
            connection.execute(ledger.insert(), entry | facts)
        # MySQL commits at each CREATE, so all of those come after the ledger and before any row.
        for table in stale:
            table.create(connection)
        if stale:  # That let other exports in.
            self._take_turn()
            self._keep_apart(stale)
        for view, table in tables.items():
            connection.execute(table.delete().where(table.c.job == self._job))
            insert(connection, table, self._staged.plain_rows(view))
        ours = ledger.c.table_name.in_(self._views), ledger.c.job == self._job
        connection.execute(ledger.update().where(*ours).values(content=log.content))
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

    def _keep_apart(self, tables: list[sa.Table]) -> None:
        """Make sure that deleting by this export's names takes none of another's rows."""
        connection, ledger = self._connection, self._ledger
        names = [(ledger.c.table_name, name) for name in self._views]
        names += [(table.c.job, self._job) for table in (ledger, *tables)]
        for column, name in names:
            if not collations.lookalikes(connection, column, name):
                continue
            collations.make_exact(connection, column)
            self._take_turn()
            if others := collations.lookalikes(connection, column, name):
                raise mistaken_name(others[0], name, column.table.name)
            self._keep_apart(tables)  # Another export may have had a turn meanwhile.
            return

    def _fits(self, table: sa.Table) -> bool:
        """Whether it is there already, with these columns. One that is not ours is refused."""
        present = self._columns(table.name)
        if present and not self._entries(table.name):
            check_table(table.name, self._inputs, is_foreign=True)
            self._log.check_foreign_table(table.fullname)
            return False
        return present == table.columns.keys()

    def _own_entry(self, name: str) -> sa.Row[Any] | None:
        return next((each for each in self._entries(name) if each.job == self._job), None)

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
        schema = pq.read_schema(self._staged.path(view))
        columns = (sa.Column(field.name, _column_type(field)) for field in schema)
        return sa.Table(name, self._metadata, *columns)


def _column_type(field: pa.Field) -> Any:
    if pa.types.is_integer(field.type):
        return sa.BigInteger
    if pa.types.is_floating(field.type):
        return sa.Double
    if pa.types.is_boolean(field.type):
        return sa.Boolean
    return sa.Unicode(255) if field.name in ("job", "rule_id") else sa.UnicodeText
