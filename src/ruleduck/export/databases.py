"""Publishes to tables in any database that SQLAlchemy reaches.

A job's rows are deleted and inserted in one transaction. The tables themselves stay, and with them
their grants, their indexes, the views on them, and the rows of other jobs.
"""

from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq
import sqlalchemy as sa

from ruleduck.errors import InputError
from ruleduck.export import collations, mysql_tables
from ruleduck.export.export_log import ExportLog, mistaken_name
from ruleduck.export.inserts import insert
from ruleduck.export.ledger import Ledger, column_names, starts_with
from ruleduck.export.staged_rows import StagedRows
from ruleduck.privacy.variables import VARIABLE
from ruleduck.sources import places
from ruleduck.sources.databases.address import Address
from ruleduck.store.inputs import Input
from ruleduck.store.outputs import check_output, check_table, is_same_file
from ruleduck.store.writer import now


def publish(staged: StagedRows, log: ExportLog) -> tuple[str, bool]:
    """Return the address as it may be shown, and False if the tables had this export already."""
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
    """Say whether an input may be in the database at this address.

    A server has many names, so any database of the same name is taken to be this one.
    """
    if VARIABLE.search(each.place):  # It names a server, which cannot be told from this one.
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
    """The tables that one export writes, in a database that is open."""

    def __init__(
        self, connection: sa.Connection, staged: StagedRows, log: ExportLog, inputs: list[Input]
    ) -> None:
        self._connection = connection
        self._staged = staged
        self._log = log
        self._inputs = inputs
        self._view_of_table = staged.export.tables
        self._schema = staged.export.settings.schema
        self._job = staged.run.job
        self._metadata = sa.MetaData(schema=self._schema)
        self._ledger = Ledger(connection, self._metadata)
        self._tables = [self._table(name) for name in self._view_of_table]

    def is_up_to_date(self) -> bool:
        """The rows are counted too, since somebody may have deleted some."""
        for table in self._tables:
            entry = self._ledger.entry(table, self._job)
            if entry is None or entry.content != self._log.content:
                return False
            n_rows = sa.select(sa.func.count()).where(table.c.job == self._job)
            if self._connection.scalar(n_rows) != entry.n_rows:
                return False
        return True

    def claim(self, address: str) -> None:
        """Note the export in the store, unless the job's rows here are from another store."""
        for table in self._tables:
            entry = self._ledger.entry(table, self._job)
            target = f"{address} {self._schema or ''} {table.name}"
            self._log.claim_table(table.name, target, entry.content if entry else None)

    def replace(self) -> None:
        self._connection.rollback()  # Reading the store may take a while.
        tables = self._tables
        for table in tables:  # Refuse a foreign table before anything is made.
            self._is_ready(table)

        self._ledger.take_turn()
        self._keep_apart([table for table in tables if self._is_ready(table)])
        with self._log.while_current():
            to_make = [table for table in tables if not self._is_ready(table)]
        for table in to_make:
            table.drop(self._connection, checkfirst=True)
            self._ledger.forget(table.name)
        for table in tables:
            self._ledger.open_entry(table, self._job, self._facts(table))

        # MySQL commits at each CREATE or ALTER, so those come after the ledger and before any row.
        for table in to_make:
            mysql_tables.with_hidden_key(table, self._connection.dialect).create(self._connection)
        have_grown = [self._add_missing_columns(table) for table in tables]
        if to_make or any(have_grown):  # Those commits let other exports in.
            self._ledger.take_turn()
            self._keep_apart(to_make)

        for table in tables:
            self._connection.execute(table.delete().where(table.c.job == self._job))
            rows = self._staged.plain_rows(self._view_of_table[table.name])
            insert(self._connection, table, rows)
        self._ledger.close_entries(list(self._view_of_table), self._job, self._log.content)
        self._connection.commit()

    def _facts(self, table: sa.Table) -> dict[str, Any]:
        """Return what the ledger is to say of the rows that a table gets."""
        path = self._staged.path(self._view_of_table[table.name])
        return {
            "run_id": self._log.run.run_id,
            "as_of": self._log.run.as_of,
            "n_rows": pq.read_metadata(path).num_rows,
            "exported_at": now(),
        }

    def _keep_apart(self, tables: list[sa.Table]) -> None:
        """Make sure that deleting by this export's names takes none of another's rows."""
        ledger = self._ledger.table
        keys = [(ledger.c.table_name, name) for name in self._view_of_table]
        keys += [(table.c.job, self._job) for table in (ledger, *tables)]
        for column, name in keys:
            if not collations.lookalikes(self._connection, column, name):
                continue
            collations.make_exact(self._connection, column)
            self._ledger.take_turn()
            if others := collations.lookalikes(self._connection, column, name):
                raise mistaken_name(others[0], name, column.table.name)
            self._keep_apart(tables)  # Another export may have had a turn meanwhile.
            return

    def _is_ready(self, table: sa.Table) -> bool:
        """Say whether it is there already, and can take these columns. Another's is refused."""
        present = column_names(self._connection, table.name, self._schema)
        is_foreign = bool(present) and not self._ledger.entries(table)
        if is_foreign:
            check_table(table.name, self._inputs, is_foreign=True)
            self._log.check_foreign_table(table.fullname)
            return False
        return bool(present) and starts_with(table.columns.keys(), present)

    def _add_missing_columns(self, table: sa.Table) -> bool:
        """Extend a table that an earlier release made, and say whether there was any need."""
        dialect = self._connection.dialect
        name = dialect.identifier_preparer.format_table(table)
        missing = table.columns.values()[
            len(column_names(self._connection, table.name, self._schema)) :
        ]
        for column in missing:
            definition = sa.schema.CreateColumn(column).compile(dialect=dialect)
            self._connection.exec_driver_sql(f"ALTER TABLE {name} ADD {definition}")
        return bool(missing)

    def _table(self, name: str) -> sa.Table:
        fields = pq.read_schema(self._staged.path(self._view_of_table[name]))
        columns = (sa.Column(field.name, _column_type(field)) for field in fields)
        return sa.Table(name, self._metadata, *columns, **mysql_tables.TABLE_OPTIONS)


def _column_type(field: pa.Field) -> Any:
    if pa.types.is_integer(field.type):
        return sa.BigInteger
    if pa.types.is_floating(field.type):
        return sa.Double
    if pa.types.is_boolean(field.type):
        return sa.Boolean
    if field.name in ("job", "rule_id"):  # A length lets any database index these keys.
        return sa.Unicode(255)
    return sa.UnicodeText
