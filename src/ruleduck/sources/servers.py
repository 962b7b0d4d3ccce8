"""A table or query in any database that SQLAlchemy reaches."""

import json
import re
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from datetime import date, datetime, timedelta
from decimal import Decimal
from pathlib import Path
from typing import Any
from urllib.parse import quote

import pyarrow as pa
import sqlalchemy as sa

from ruleduck.errors import InputError, quoted
from ruleduck.session import Session
from ruleduck.settings.source import SourceSettings
from ruleduck.sources.columns import distinct_names
from ruleduck.sources.databases import choose_table
from ruleduck.sources.relation import Relation, before_semicolon, keep
from ruleduck.templates import identifier

BATCH_ROWS = 50_000
SECRET_KEY = re.compile("pass|pwd|secret|token|key|credential|odbc_connect|dsn|conninfo", re.I)
# Rows travel as text, since a batch's own types say nothing of the next: a column may start with
# NULLs, and SQLite mixes types. A column's type is the first of these that covers all its values.
TYPES: tuple[tuple[set[type], str], ...] = (
    ({bool}, "BOOLEAN"),
    ({int}, "BIGINT"),
    ({int, float}, "DOUBLE"),
    ({int, Decimal}, "DECIMAL(38, {scale})"),
    ({date}, "DATE"),
    ({datetime}, "TIMESTAMP{zone}"),
    ({list}, "VARCHAR[]"),
)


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
        self._file = None
        if url.get_backend_name() == "sqlite" and "uri" not in url.query:
            self._file = Path(url.database or "").expanduser().absolute()
            url = url.set(database=str(self._file))
        hidden = {key: each for key, each in url.normalized_query.items() if SECRET_KEY.search(key)}
        self._secrets = [url.password, *(each for values in hidden.values() for each in values)]
        self._url = url
        public = url._replace(password=None).difference_update_query(hidden)
        self.public = public.render_as_string()

    def engine(self, writes: bool = False) -> sa.Engine:
        url = self._url
        if writes:
            if self._file is not None and not self._file.parent.is_dir():
                raise InputError(f"cannot write {quoted(self._file)}, as its folder does not exist")
            return sa.create_engine(url, poolclass=sa.NullPool)
        if self._file is not None:
            if not self._file.is_file():
                raise InputError(f"there is no file {quoted(self._file)}")
            url = url.set(database=f"file:{quote(str(self._file))}")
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
        for secret in filter(None, self._secrets):
            message = message.replace(secret, "***")
        message = " ".join(message.split())
        raise InputError(f"cannot {verb} {quoted(self.public)}: {message}") from None


@dataclass(frozen=True, kw_only=True)
class Remote(Relation):
    """Rows that stay on the server until it is known which columns are needed."""

    address: Address
    connection: sa.Connection
    rows: sa.Select[Any]
    missing_words: Sequence[str] = ()

    def without(self, missing: Sequence[str]) -> Relation:
        return replace(self, missing_words=missing)

    def columns(self) -> dict[str, str]:
        return dict.fromkeys(self.headings, "VARCHAR")

    def since(self, first: date, time: str, basket: str) -> Relation:
        if self.table is None:  # A query runs just once.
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

    def _column(self, name: str) -> sa.ColumnClause[Any]:
        return sa.column(sa.quoted_name(self.headings[name], True))

    def stored(
        self, workspace: Session, names: Sequence[str] = (), codes: Collection[str] = ()
    ) -> Relation:
        statement = self.rows.with_only_columns(*map(self._column, names)) if names else self.rows
        statement = statement.execution_options(yield_per=BATCH_ROWS)
        kinds: dict[str, set[type]] = {name: set() for name in names or self.headings}
        nothing = ", ".join(f"NULL::VARCHAR AS {identifier(name)}" for name in kinds)
        table = keep(workspace, f"SELECT {nothing} LIMIT 0")
        with self.address.blamed(), self.connection.execute(statement) as result:
            for batch in result.partitions(BATCH_ROWS):
                columns = zip(zip(*batch, strict=True), kinds.values(), strict=True)
                arrays = [_as_text(values, seen) for values, seen in columns]
                tables = {"batch": pa.table(arrays, list(kinds))}
                workspace.run(f"INSERT INTO {table} FROM batch", tables=tables)
        text = Relation(workspace, self.name, table, True, self.table, headings=self.headings)
        text = text.without(self.missing_words)
        typed = text.select({name: _typed(text, name, seen) for name, seen in kinds.items()})
        return replace(typed, is_stored=False).stored(workspace)


@contextmanager
def reading(source: str | Path, settings: SourceSettings, workspace: Session) -> Iterator[Relation]:
    """`--query` and `--where` run on the server, in its own SQL. Nothing is ever committed."""
    address = Address(source)
    with address.blamed():
        connection = address.engine().connect()
    with connection:
        with address.blamed():
            table: str | None = None
            if settings.query is None:
                table, origin = _find_table(connection, settings.table)
            else:
                origin = _user_sql(settings.query, "--query").columns().subquery("data")
            rows = sa.select(sa.text("*")).select_from(origin)
            if settings.where is not None:
                rows = rows.where(_user_sql(settings.where, "--where", "({}\n)"))
            with connection.execute(rows.where(sa.false())) as result:
                headings = distinct_names(result.keys())
        name = "the query" if table is None else f"table {quoted(table)}"
        yield Remote(
            workspace,
            name,
            "",
            table=table,
            headings=headings,
            address=address,
            connection=connection,
            rows=rows,
        )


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


def _as_text(values: Sequence[Any], seen: set[type]) -> pa.Array:
    kinds = set(map(type, values)) - {type(None)}
    seen |= kinds
    if kinds - {str}:
        spell = _spelled if kinds & {list, dict, bytes, Decimal} else str
        values = [None if value is None else spell(value) for value in values]
    return pa.array(values, pa.large_string())


def _spelled(value: object) -> str:
    if isinstance(value, list | dict):
        return json.dumps(value, default=str, ensure_ascii=False)
    if isinstance(value, Decimal):
        return format(value, "f")
    return value.hex() if isinstance(value, bytes) else str(value)


def _typed(text: Relation, name: str, seen: set[type]) -> str:
    column = identifier(name)
    type_name = next((type_name for kinds, type_name in TYPES if seen and seen <= kinds), None)
    if type_name is None:
        return column
    if "{" in type_name:
        (found,) = text.session.rows(
            rf"SELECT least(max(len(regexp_extract({column}, '\.(\d*)', 1))), 20) AS scale, "
            rf"if(bool_or({column} ~ '.*[+-]\d\d:\d\d'), 'TZ', '') AS zone FROM {text.sql}"
        )
        type_name = type_name.format(**found)
    cast = f"TRY_CAST({column}{'::JSON' if list in seen else ''} AS {type_name})"
    is_whole = text.session.value(f"SELECT count({cast}) = count({column}) FROM {text.sql}")
    return cast if is_whole else column
