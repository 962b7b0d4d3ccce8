"""Lets SQLAlchemy and Alembic work inside a transaction that ruleduck already has open.

No published dialect supports DuckDB 2 or leaves a borrowed connection alone. This one can go when
one does.
"""

from typing import Any

import duckdb
import sqlalchemy
from alembic import op
from alembic.ddl.impl import DefaultImpl
from sqlalchemy.dialects import registry
from sqlalchemy.dialects.postgresql.base import PGIdentifierPreparer, PGTypeCompiler
from sqlalchemy.engine.default import DefaultDialect
from sqlalchemy.pool import NullPool

from ruleduck.db.session import Connection
from ruleduck.db.templates import identifier, render

SCHEMA = "ruleduck"


class _Preparer(PGIdentifierPreparer):
    def quote(self, ident: str, force: Any = None) -> str:
        # The schema's bare name is ambiguous in a file called ruleduck.duckdb.
        if ident == SCHEMA:
            assert isinstance(self.dialect, Dialect)
            return identifier(self.dialect.catalog, SCHEMA)
        return super().quote(ident)


class Dialect(DefaultDialect):
    """Just enough of DuckDB for Alembic to keep its version table, in one attached database."""

    name = "ruleduck"
    driver = "ruleduck"
    default_paramstyle = "qmark"
    supports_native_boolean = True
    supports_sane_rowcount = False
    supports_statement_cache = False
    postfetch_lastrowid = False
    preparer = _Preparer
    type_compiler_cls = PGTypeCompiler

    def __init__(self, catalog: str, **options: Any) -> None:
        self.catalog = catalog
        super().__init__(**options)

    @classmethod
    def import_dbapi(cls) -> Any:
        return duckdb

    def has_table(
        self,
        connection: sqlalchemy.Connection,
        table_name: str,
        schema: str | None = None,
        **_: Any,
    ) -> bool:
        query = "FROM duckdb_tables() WHERE (database_name, schema_name, table_name) = (?, ?, ?)"
        return bool(connection.exec_driver_sql(query, (self.catalog, schema, table_name)).all())


class _Migrations(DefaultImpl):
    """Alembic refuses a dialect that has no such class. Defining it registers it."""

    __dialect__ = Dialect.name


class _Borrowed:
    """A connection that is its own cursor, since DuckDB's cursors have their own transactions."""

    def __init__(self, connection: Connection) -> None:
        self._connection = connection

    def cursor(self) -> "_Borrowed":
        return self

    def __getattr__(self, name: str) -> Any:
        if name in ("commit", "rollback", "close"):  # Those are for the connection's owner.
            return lambda: None
        return getattr(self._connection, name)


def borrow(connection: Connection, catalog: str) -> sqlalchemy.Connection:
    """Wrap the connection for SQLAlchemy, which then can neither commit nor close it."""
    registry.register(Dialect.name, __name__, Dialect.__name__)
    engine = sqlalchemy.create_engine(
        f"{Dialect.name}://",
        creator=lambda: _Borrowed(connection),
        poolclass=NullPool,
        catalog=catalog,
    )
    return engine.connect()


def execute_revision(revision: str) -> None:
    """Run a revision's SQL on the store that Alembic is upgrading."""
    connection = op.get_bind()
    assert isinstance(connection.dialect, Dialect)
    schema = identifier(connection.dialect.catalog, SCHEMA)
    connection.exec_driver_sql(render(f"store/revisions/{revision}", schema=schema))
