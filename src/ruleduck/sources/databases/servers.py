"""A table or query in any database that SQLAlchemy reaches."""

import re
import warnings
from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from datetime import date, timedelta
from pathlib import Path
from typing import Any
from urllib.parse import quote

import pyarrow as pa
import sqlalchemy as sa

from ruleduck.db.session import Session
from ruleduck.db.templates import identifier
from ruleduck.errors import InputError, quoted
from ruleduck.privacy import passwords
from ruleduck.settings.baskets import BasketSettings
from ruleduck.settings.source import LoadSettings, SourceSettings
from ruleduck.sources import record_text
from ruleduck.sources.columns import bare, distinct_names, usual
from ruleduck.sources.databases import server_values
from ruleduck.sources.databases.duckdb_tables import choose_table
from ruleduck.sources.relation import Relation, before_semicolon, keep
from ruleduck.sources.unread import Ready, Scan, Unread

BATCH_ROWS = 50_000
SAMPLED_ROWS = 200
# PostgreSQL's numbers for char(n), for json and jsonb, and for arrays of them.
POSTGRES_PADDED_TYPES = (1042, 1014)
POSTGRES_JSON_TYPES = (114, 3802, 199, 3807)


class Address:
    """A database's URL. Only `public` may be shown or stored."""

    def __init__(self, source: str | Path) -> None:
        try:
            url = (
                sa.URL.create("sqlite", database=str(source))
                if isinstance(source, Path)
                else sa.make_url(re.sub(r"^postgres(?=[:+])", "postgresql", source.strip()))
            )
        except (sa.exc.ArgumentError, ValueError):
            url = None
        # Past a bare @ in a password, the rest of it would be taken for the host, and shown.
        if url is None or (url.password and re.search("://[^:]*:[^@]*@.*@", str(source))):
            raise InputError(
                "cannot read the URL; write it as postgresql://user:password@host:port/database, "
                "with %40 for any other @"
            )
        self.file = None
        if url.get_backend_name() == "sqlite" and "uri" not in url.query:
            self.file = Path(url.database or "").expanduser().absolute()
            url = url.set(database=str(self.file))
        self._secrets = [url.password]
        for name, values in url.normalized_query.items():
            if passwords.is_secret_parameter(name):
                self._secrets.extend(values)
        self._url, self.database = url, url.database
        self.public = passwords.without_password(url.render_as_string())

    def engine(self, writes: bool = False) -> sa.Engine:
        url = self._url
        if writes:
            return sa.create_engine(url, poolclass=sa.NullPool)
        if self.file is not None:
            if not self.file.is_file():
                raise InputError(f"there is no file {quoted(self.file)}")
            url = url.set(database=f"file:{quote(str(self.file))}")
            url = url.update_query_dict({"mode": "ro", "uri": "true"})
        engine = sa.create_engine(url, poolclass=sa.NullPool)
        return engine.execution_options(postgresql_readonly=True)

    @contextmanager
    def blamed(self, verb: str = "read") -> Iterator[None]:
        """Report a failure without its cause attached, as a driver may repeat the password."""
        try:
            yield
            return
        except ImportError as error:
            driver = "psycopg[binary]" if error.name == "psycopg" else error.name
            message = f"its driver is not installed; run: pip install '{driver}'"
        except sa.exc.NoSuchModuleError:
            message = "SQLAlchemy knows no such kind of database; install its dialect"
        except (sa.exc.SQLAlchemyError, TypeError, ValueError) as error:
            message = str(getattr(error, "orig", None) or error).split("\nLINE ")[0]
        message = " ".join(passwords.masked(message, self._secrets).split())
        raise InputError(f"cannot {verb} {quoted(self.public)}: {message}") from None


@dataclass(frozen=True, kw_only=True)
class Remote(Unread):
    """Rows that stay on the server until it is known which columns are needed."""

    address: Address
    connection: sa.Connection
    rows: sa.Select[Any]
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
        moment, key = self._column(time), self._column(basket)
        timed = self.rows.with_only_columns(moment).where(moment.is_not(None))
        with self.address.blamed():
            if not isinstance(self.connection.scalar(timed.limit(1)), date):
                return self  # Text and numbers may not sort as the times that they stand for.
            if not self.connection.scalar(timed.where(moment >= first).limit(1)):
                return self  # The run will say what days there are.
        # A day more for each time zone: the server's, and the window's.
        is_recent = (moment >= first - timedelta(2)) | moment.is_(None)
        keys = self.rows.with_only_columns(key).where(is_recent).correlate(None)
        parts = self.rows.where(key.in_(keys)), self.rows.where(key.is_(None), is_recent)
        recent = sa.union_all(*parts).subquery("recent")
        return replace(self, rows=sa.select(sa.text("*")).select_from(recent))

    def first_values(self, names: Sequence[str]) -> dict[str, list[Any]]:
        """Some columns of the first rows, as the driver gives them."""
        statement = self.rows.with_only_columns(*map(self._column, names)).limit(SAMPLED_ROWS)
        with self.address.blamed():
            rows = self.connection.execute(statement).all()
        return {name: [row[place] for row in rows] for place, name in enumerate(names)}

    def _column(self, name: str) -> sa.ColumnClause[Any]:
        return sa.column(sa.quoted_name(self.headings[name], True))

    def read(
        self, workspace: Session, names: Sequence[str] = (), codes: Collection[str] = ()
    ) -> Relation:
        kinds: dict[str, set[type]] = {name: set() for name in names or self.headings}
        table = self._fetch_text(workspace, kinds)
        text = self.outline.moved_to(table).without(self.missing_words)
        columns = {
            name: self._typed(text, name, seen, name in codes) for name, seen in kinds.items()
        }
        return Scan(text.select(columns)).read(workspace)

    def _fetch_text(self, workspace: Session, kinds: dict[str, set[type]]) -> str:
        """Put these columns in a scratch table, as text, and note the types that each had."""
        headings = Counter(self.headings.values())
        # A column that shares its name with another, or has none, can only be had by its place.
        can_name = all(headings[self.headings[name]] == 1 and self.headings[name] for name in kinds)
        is_some = can_name and len(kinds) < len(self.headings)
        statement = self.rows.with_only_columns(*map(self._column, kinds)) if is_some else self.rows
        statement = statement.execution_options(yield_per=BATCH_ROWS)
        fetched = list(kinds if is_some else self.headings)
        table = keep(workspace, _no_rows_of_text(kinds))
        with self.address.blamed(), self.connection.execute(statement) as result:
            for batch in result.partitions(BATCH_ROWS):
                columns = dict(zip(fetched, zip(*batch, strict=True), strict=True))
                for name in kinds:
                    if self.headings[name] in self.padded:
                        columns[name] = tuple(map(server_values.unpadded, columns[name]))
                arrays = [server_values.as_text(columns[name], kinds[name]) for name in kinds]
                tables = {"batch": pa.table(arrays, list(kinds))}
                workspace.run(f"INSERT INTO {table} FROM batch", tables=tables)
        return table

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
    """`--query` and `--where` run on the server, in its own SQL. Nothing is ever committed."""
    address = Address(source)
    with address.blamed():
        connection = address.engine().connect()
    with connection:
        with address.blamed():
            server_values.tolerate_odd_values(connection)
            table: str | None = None
            if settings.query is None:
                table, origin = _find_table(connection, settings.table)
            else:
                origin = _user_sql(settings.query, "--query").columns().subquery("data")
            rows = sa.select(sa.text("*")).select_from(origin)
            if settings.where is not None:
                rows = rows.where(_user_sql(settings.where, "--where", "({}\n)"))
            with connection.execute(rows.where(sa.false())) as result:
                headings, described = distinct_names(result.keys()), result.cursor.description or ()
            padded = _padded_columns(connection, origin, described)
        name = "the query" if table is None else f"table {quoted(table)}"
        no_rows = f"({_no_rows_of_text(headings)})"
        remote = Remote(
            Relation(workspace, name, no_rows, table=table, headings=headings),
            address=address,
            connection=connection,
            rows=rows,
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


def _user_sql(sql: str, option: str, form: str = "{}\n") -> sa.TextClause:
    statement = before_semicolon(sql)
    if re.sub(r"--.*|;", "", sql[len(statement) :]).strip():
        raise InputError(f"{option} must make one SELECT statement, and nothing else")
    return sa.text(form.format(statement).replace(":", r"\:"))


def _find_table(connection: sa.Connection, wanted: str | None) -> tuple[str, sa.FromClause]:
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
        for name in sorted(names):
            tables[".".join(filter(None, [schema, name]))] = sa.table(name, schema=schema)
    name = choose_table(list(tables), wanted)
    return name, tables[name]


def _padded_columns(
    connection: sa.Connection, table: sa.FromClause, described: Sequence[Any]
) -> set[str]:
    """The `char(n)` columns. PostgreSQL tells those of any query, and others those of a table."""
    if connection.dialect.name == "postgresql":
        return {column[0] for column in described if column[1] in POSTGRES_PADDED_TYPES}
    if not isinstance(table, sa.TableClause):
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
    if (
        remote.outline.table is None
    ):  # A query runs just once, so there can be no look at its first rows.
        return True
    is_postgres = remote.connection.dialect.name == "postgresql"
    of_json = {each[0] for each in described if is_postgres and each[1] in POSTGRES_JSON_TYPES}
    items = [] if settings.item else usual("item", names)
    # A look at the first rows may run a slow view, so a column such as `product` settles it.
    if any(name not in of_json and not bare(name).endswith(("s", "list")) for name in items):
        return False
    for name, values in remote.first_values(items or names).items():
        filled = [value for value in values if value not in (None, [], "[]")]
        if any(map(record_text.is_records, filled)) or (name in of_json and not filled):
            return True
    return False
