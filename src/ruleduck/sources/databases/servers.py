"""A table or query in any database that SQLAlchemy reaches."""

import warnings
from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from datetime import date
from pathlib import Path
from typing import Any

import pyarrow as pa
import sqlalchemy as sa

from ruleduck.db.session import Session
from ruleduck.db.templates import identifier
from ruleduck.errors import quoted
from ruleduck.settings.baskets import BasketSettings
from ruleduck.settings.source import LoadSettings, SourceSettings
from ruleduck.sources import record_text
from ruleduck.sources.columns import bare, distinct_names, usual
from ruleduck.sources.databases import server_sql, server_values
from ruleduck.sources.databases.address import Address
from ruleduck.sources.databases.duckdb_tables import choose_table
from ruleduck.sources.recent import ROOM_FOR_ZONES
from ruleduck.sources.relation import Relation, keep
from ruleduck.sources.unread import Ready, Scan, Unread

BATCH_ROWS = 50_000
SAMPLED_ROWS = 200
# PostgreSQL's numbers for char(n), for json and jsonb, and for arrays of them.
POSTGRES_PADDED_TYPES = (1042, 1014)
POSTGRES_JSON_TYPES = (114, 3802, 199, 3807)


@dataclass(frozen=True, kw_only=True)
class Remote(Unread):
    """Rows that stay on the server until it is known which columns are needed."""

    address: Address
    connection: sa.Connection
    rows: sa.Select[Any]
    spellings: Mapping[str, str]
    """The server's name for each column. Oracle's and Snowflake's headings are in lower case."""
    padded: Collection[str]
    """The headings of the `char(n)` columns."""
    reads_json_text: bool
    """Whether text that spells a list of records is read as one. A learner has no use for it."""
    missing_words: Sequence[str] = ()

    @property
    def headings(self) -> Mapping[str, str]:
        return self.outline.headings

    def without(self, missing: Sequence[str]) -> Unread:
        return replace(self, missing_words=missing)

    def since(self, first: date, time: str, basket: str) -> Unread:
        if self.outline.table is None:  # A query runs just once.
            return self
        moment = self._column(time)
        key = self._column(basket)
        timed = self.rows.with_only_columns(moment).where(moment.is_not(None))
        with self.address.blamed():
            if not isinstance(self.connection.scalar(timed.limit(1)), date):
                return self  # Text and numbers may not sort as the times that they stand for.
            if not self.connection.scalar(timed.where(moment >= first).limit(1)):
                return self  # The run will say what days there are.
        is_recent = (moment >= first - ROOM_FOR_ZONES) | moment.is_(None)
        keys = self.rows.with_only_columns(key).where(is_recent).correlate(None)
        of_recent_baskets = self.rows.where(key.in_(keys))
        without_key = self.rows.where(key.is_(None), is_recent)
        recent = sa.union_all(of_recent_baskets, without_key).subquery("recent")
        return replace(self, rows=server_sql.everything_in(recent))

    def first_values(self, names: Sequence[str]) -> dict[str, list[Any]]:
        """Some columns of the first rows, as the driver gives them."""
        statement = self.rows.with_only_columns(*map(self._column, names)).limit(SAMPLED_ROWS)
        with self.address.blamed():
            rows = self.connection.execute(statement).all()
        return {name: [row[place] for row in rows] for place, name in enumerate(names)}

    def _column(self, name: str) -> sa.ColumnClause[Any]:
        return server_sql.column(self.spellings[name])

    def read(
        self, workspace: Session, names: Sequence[str] = (), codes: Collection[str] = ()
    ) -> Relation:
        wanted = list(dict.fromkeys(names or self.headings))
        table, python_types = self._fetch_text(workspace, wanted)
        text = self.outline.moved_to(table).without(self.missing_words)
        columns = {
            name: self._typed(text, name, python_types[name], is_code=name in codes)
            for name in wanted
        }
        return Scan(text.select(columns)).read(workspace)

    def _fetch_text(
        self, workspace: Session, wanted: list[str]
    ) -> tuple[str, dict[str, set[type]]]:
        """A scratch table with these columns as text, and the types that each one's values had."""
        if len(wanted) < len(self.headings) and self._can_select_by_name(wanted):
            fetched = wanted
            statement = self.rows.with_only_columns(*map(self._column, wanted))
        else:
            fetched = list(self.headings)
            statement = self.rows
        statement = statement.execution_options(yield_per=BATCH_ROWS)

        table = keep(workspace, _no_rows_of_text(wanted))
        python_types: dict[str, set[type]] = {name: set() for name in wanted}
        with self.address.blamed(), self.connection.execute(statement) as result:
            for batch in result.partitions(BATCH_ROWS):
                columns = dict(zip(fetched, zip(*batch, strict=True), strict=True))
                arrays = []
                for name in wanted:
                    cells = columns[name]
                    if self.headings[name] in self.padded:
                        cells = tuple(map(server_values.unpadded, cells))
                    arrays.append(server_values.as_text(cells, python_types[name]))
                tables = {"batch": pa.table(arrays, wanted)}
                workspace.run(f"INSERT INTO {table} FROM batch", tables=tables)
        return table, python_types

    def _can_select_by_name(self, names: Sequence[str]) -> bool:
        """A column that shares its heading with another, or has none, is had only by its place."""
        n_columns_headed = Counter(self.headings.values())
        headings = [self.headings[name] for name in names]
        return all(heading and n_columns_headed[heading] == 1 for heading in headings)

    def _typed(self, text: Relation, name: str, seen: set[type], is_code: bool) -> str:
        """The SQL that gives a column of fetched text its type."""
        may_be_records = list in seen or (str in seen and self.reads_json_text)
        if may_be_records and (records := record_text.as_records(text, name)):
            return records
        may_be_item = is_code or usual("item", [name])
        if may_be_item and seen & {list, dict} and server_values.holds_nested_json(text, name):
            # As text, a whole record would pass for the name of an item.
            return f"coalesce(TRY_CAST({identifier(name)} AS JSON), to_json({identifier(name)}))"
        return server_values.typed(text, name, seen)


@contextmanager
def reading(source: str | Path, settings: SourceSettings, workspace: Session) -> Iterator[Unread]:
    """The rows of a table or a query. The connection is held until the end, and never commits.

    `--query` and `--where` run on the server, in its own SQL.
    """
    address = Address(source)
    with address.blamed():
        connection = address.engine().connect()
    with connection:
        with address.blamed():
            server_values.tolerate_odd_values(connection)
            table, origin = None, None
            if settings.query is None:
                table, origin = _find_table(connection, settings.table)
                rows = server_sql.everything_in(origin)
            else:
                rows = server_sql.rows_of_query(settings.query, connection.dialect)
            if settings.where is not None:
                rows = rows.where(server_sql.condition(settings.where, connection.dialect))
            with connection.execute(rows.where(sa.false())) as result:
                headings = distinct_names(map(str, result.keys()))
                described = result.cursor.description or ()
            padded = _padded_columns(connection, origin, described)
        name = "the query" if table is None else f"table {quoted(table)}"
        no_rows = f"({_no_rows_of_text(headings)})"
        remote = Remote(
            Relation(workspace, name, no_rows, table=table, headings=headings),
            address=address,
            connection=connection,
            rows=rows,
            spellings=dict(zip(headings, (each[0] for each in described), strict=True)),
            padded=padded,
            reads_json_text=isinstance(settings, BasketSettings | LoadSettings),
        )
        if _may_hide_items(remote, settings, described):
            yield Ready(remote.without(tuple(settings.missing)).read(workspace))
        else:
            yield remote


def _no_rows_of_text(names: Collection[str]) -> str:
    columns = ", ".join(f"NULL::VARCHAR AS {identifier(name)}" for name in names)
    return f"SELECT {columns} LIMIT 0"


def _find_table(connection: sa.Connection, wanted: str | None) -> tuple[str, sa.TableClause]:
    inspector = sa.inspect(connection)
    schemas: list[str | None] = [None]
    if wanted is not None and "." in wanted:
        prefix = wanted.partition(".")[0].casefold()
        schemas += [name for name in inspector.get_schema_names() if name.casefold() == prefix]
    tables = {}
    for schema in schemas:
        names = inspector.get_table_names(schema) + inspector.get_view_names(schema)
        with suppress(NotImplementedError):
            names += inspector.get_materialized_view_names(schema)
        # A foreign table must not make the choice of a database's only table a doubtful one.
        if (wanted or not names) and hasattr(inspector, "get_foreign_table_names"):
            names += inspector.get_foreign_table_names(schema)
        for name in sorted(names):
            full_name = f"{schema}.{name}" if schema else name
            tables[full_name] = sa.table(name, schema=schema)
    name = choose_table(list(tables), wanted)
    return name, tables[name]


def _columns_of_types(described: Sequence[Any], type_codes: Collection[int]) -> set[str]:
    """The names in a cursor's `description` that have one of these types."""
    return {name for name, type_code, *_ in described if type_code in type_codes}


def _padded_columns(
    connection: sa.Connection, table: sa.TableClause | None, described: Sequence[Any]
) -> set[str]:
    """The `char(n)` columns. PostgreSQL tells those of any query, and others those of a table."""
    if connection.dialect.name == "postgresql":
        return _columns_of_types(described, POSTGRES_PADDED_TYPES)
    if table is None:
        return set()
    with warnings.catch_warnings(action="ignore", category=sa.exc.SAWarning):  # Of unknown types.
        columns = sa.inspect(connection).get_columns(table.name, table.schema)
    return {each["name"] for each in columns if isinstance(each["type"], sa.CHAR | sa.NCHAR)}


def _may_hide_items(remote: Remote, settings: SourceSettings, described: Sequence[Any]) -> bool:
    """Whether the items may be inside a list of records, which shows only once it is fetched."""
    if not isinstance(settings, BasketSettings):
        return False
    names = list(remote.headings)
    if settings.item and bare(settings.item) in map(bare, names):
        return False
    # A query runs just once, so there can be no look at its first rows.
    if remote.outline.table is None:
        return True
    json_columns: set[str] = set()
    if remote.connection.dialect.name == "postgresql":
        json_columns = _columns_of_types(described, POSTGRES_JSON_TYPES)

    # A look at the first rows may run a slow view, so a column such as `product` settles it.
    named_as_items = [] if settings.item else usual("item", names)
    for name in named_as_items:
        is_plural = bare(name).endswith(("s", "list"))
        if not is_plural and name not in json_columns:
            return False

    for name, values in remote.first_values(named_as_items or names).items():
        filled = [value for value in values if value not in (None, [], "[]")]
        if any(map(record_text.is_records, filled)):
            return True
        if name in json_columns and not filled:  # Its later rows may hold anything.
            return True
    return False
