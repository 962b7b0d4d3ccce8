"""Rows that DuckDB can select from, wherever they came from."""

import re
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from datetime import date
from itertools import count
from types import SimpleNamespace
from typing import Any, ClassVar, NamedTuple

import duckdb
import pyarrow as pa

from ruleduck.engines.spellings import ON_DUCKDB
from ruleduck.errors import InputError, LimitError, StepError
from ruleduck.db import quirks
from ruleduck.db.session import Session, blaming
from ruleduck.sources import cleaning
from ruleduck.db.templates import identifier, render
from ruleduck.db.workspace import SCRATCH

# Types that are grouped as they are. Others become text first, so that two values are the same
# exactly when they read the same, and so that nothing changes on its way through Arrow.
PLAIN_TYPE = re.compile(r"U?(TINYINT|SMALLINT|INTEGER|BIGINT)|DATE|TIMESTAMP|DECIMAL\(.*\)")
NUMBER_TYPE = re.compile(r"U?(TINYINT|SMALLINT|INTEGER|BIGINT|HUGEINT)|FLOAT|DOUBLE|DECIMAL\(.*\)")
NESTED_TYPE = re.compile(r".*\]|(STRUCT|MAP|UNION)\(.*")
MOST_COLUMNS = 20_000
MANY_COLUMNS = 100
SCRATCH_PREFIX = "ruleduck_source_"

_table_numbers = count(1)


class Matrix(NamedTuple):
    """The flags and numbers of a wide frame, which are kept out of its SQL."""

    types: Mapping[str, str]
    """Of all the frame's columns."""
    marks: str
    """A scratch table with a row for each cell that is not zero, as from `lines/marks`."""


@dataclass(frozen=True)
class Relation:
    session: Session
    name: str
    """What messages call it."""
    sql: str
    """What follows FROM."""
    is_stored: bool = False
    """Whether it is cheap to scan again, and sure to give the same rows."""
    table: str | None = None
    """The value of `--table` that selects it."""
    is_text: bool = False
    """Whether its numbers and dates are still text, as someone wrote them."""
    missing: Sequence[str] | None = None
    """The words for a missing value, until `stored` has cleaned the text."""
    is_tidy: bool = False
    """Whether it is sure that no cell needs trimming or normalising, or is one of `missing`."""
    is_headless: bool = False
    """Whether the names of its columns were made up."""
    is_nominal: bool = False
    """Whether its file declares every column to be a category, as ARFF can."""
    headings: Mapping[str, str] = field(default_factory=dict)
    """What the source calls the columns that had to be renamed: blank or repeated ones."""
    gaps: Mapping[str, str] = field(default_factory=dict)
    """The columns that only some of its files have, each with a file that lacks it."""
    checks: Sequence[Callable[[], object]] = ()
    """Slow passes that say where a file is malformed, once DuckDB has failed on it."""
    sure_decimals: Collection[str] = ()
    """Text such as 1.255 that a file held as a number, so that its mark is not for thousands."""
    check_unchanged: Callable[[], None] | None = None
    """Fails if its files have changed since they were opened."""
    matrix: Matrix | None = None
    may_peek: bool = False
    """Whether a look at its first rows is cheap, and does not use them up."""
    is_in_place: bool = False
    """Whether its SQL still reads the user's own table, which must then be held."""

    # The rows may be on a cluster, where only these reach them. `session` is on this machine.

    spell: ClassVar[SimpleNamespace] = ON_DUCKDB

    @property
    def can_be_read_again(self) -> bool:
        return self.may_peek or self.table is not None

    def render(self, step: str, **variables: Any) -> str:
        return render(step, spell=self.spell, **variables)

    def fetch(self, select: str, step: str = "sources") -> pa.Table:
        return self.session.run(select, step=step)

    def keep(self, select: str, values: Mapping[str, Any] | None = None) -> str:
        """Put a query's rows in a new scratch table beside these rows, and return its name."""
        return keep(self.session, select, values)

    def kept(self, select: str, values: Mapping[str, Any] | None = None) -> "Relation":
        """A query's rows in place of these, in a new scratch table."""
        return replace(self, sql=self.keep(select, values), is_in_place=False)

    def with_columns(self, columns: Mapping[str, str], without: Collection[str] = ()) -> "Relation":
        """Add, replace or drop columns that have ruleduck's own names, on either engine."""
        others = [name for name in self.columns() if name not in columns and name not in without]
        listed = ", ".join([*others, *(f"{sql} AS {name}" for name, sql in columns.items())])
        return replace(self, sql=f"(SELECT {listed} FROM {self.sql})")

    def bring(self, select: str) -> str:
        """A query with few rows, as something that `session` can select from."""
        return f"(\n{select}\n)"

    def send(self, table: str) -> str:
        """A small table of `session`, as something that these rows can be joined to."""
        return table

    def queried(self, query: str, option: str = "--query") -> "Relation":
        """The user's own SQL, once it is known to be one statement that only reads."""
        with blaming(f"cannot read {option}"):
            statements = self.session.connection.extract_statements(query)
            kinds = [statement.type.name for statement in statements]
            # DuckDB makes several statements of a PIVOT. In brackets, nothing else is allowed.
            if kinds not in (["SELECT"], ["MULTI"]):
                raise InputError(f"{option} must make one SELECT statement, and nothing else")
        relation = replace(
            self, sql=f"(\n{before_semicolon(query)}\n)", is_stored=False, may_peek=False
        )
        try:
            replace(relation, name=option).columns()
        except InputError as error:
            unknown = quirks.unknown_column(error)
            if unknown and re.search(rf"(?i)([=(,]|like)\s*{re.escape(unknown)}", query):
                raise InputError(
                    f"{error}; if {unknown} is a value, put it in single quotes"
                ) from error
            raise
        return relation

    def where(self, condition: str | None) -> "Relation":
        if condition is None:
            return self
        return self.queried(f"SELECT * FROM {self.sql} WHERE (\n{condition}\n)", "--where")

    def since(self, first: date, time: str, basket: str) -> "Relation":
        """With at least the baskets that have a line on or after a day, or one with no time."""
        return self

    def select(self, columns: Mapping[str, str]) -> "Relation":
        """Expressions, by the name that each is given."""
        listed = ", ".join(f"{sql} AS {identifier(name)}" for name, sql in columns.items())
        return replace(self, sql=f"(SELECT {listed} FROM {self.sql})")

    def without(self, missing: Sequence[str]) -> "Relation":
        """With NULL in place of these words, for a source that has types and NULLs of its own."""
        if not missing:
            return self
        types = self.columns()
        columns = {name: identifier(name) for name in types}
        for name, type_name in types.items():
            if type_name == "VARCHAR":
                # For IN and several words, DuckDB would plan a join for each column.
                is_value = " AND ".join(f"{columns[name]} != {literal(word)}" for word in missing)
                columns[name] = f"CASE WHEN {is_value} THEN {columns[name]} END"
        return self.select(columns)

    def columns(self) -> dict[str, str]:
        """Each column's type, by name."""
        # Describing a query, unlike running it, leaves a caller's transaction open if it fails.
        with blaming(f"cannot read {self.name}"):
            described = self.session.connection.sql(f"SELECT * FROM {self.sql}")
            return dict(zip(described.columns, map(str, described.types), strict=True))

    def stored(
        self, workspace: Session, names: Sequence[str] = (), codes: Collection[str] = ()
    ) -> "Relation":
        """The named columns, in a table that the workspace can scan again and again.

        With no names it has them all, and keeps the order of the rows. Of the names, `codes` are
        those whose values are compared. A query runs just once: it may be slow, or give other
        rows each time.
        """
        if self.is_stored and self.session is workspace:
            return self
        types, compared = self.columns(), codes if self.missing is None else ()
        refuse_too_wide(len(names or types), self.name)
        chosen = self.select(
            {
                name: comparable(name, types[name]) if name in compared else identifier(name)
                for name in names or types
            }
        )
        workspace.run(f"SET preserve_insertion_order = {not names}")
        try:
            with blaming(f"cannot read {self.name}"), planning(workspace, len(names or types)):
                table = chosen._copy(workspace) if self.missing is None else chosen._clean(codes)
        except InputError:
            for check in self.checks:
                check()
            raise
        workspace.run("SET preserve_insertion_order = false")
        if self.check_unchanged:
            self.check_unchanged()
        return replace(
            self,
            check_unchanged=None,
            session=workspace,
            sql=table,
            is_stored=True,
            missing=None,
            is_tidy=False,
            is_in_place=False,
        )

    def _clean(self, codes: Collection[str]) -> str:
        """Codes that are all plain digits are kept as integers, which are much faster to group."""
        types, missing = self.columns(), list(map(literal, self.missing or ()))
        session, rows = self.session, self.sql
        untouched = types if self.is_tidy else cleaning.nested_json(session, rows, types)
        texts = [name for name, type in types.items() if name in codes and type == "VARCHAR"]
        may_miss_digits = any(word.lstrip("-").isdigit() for word in self.missing or ())
        if not may_miss_digits and (wholes := cleaning.whole_types(session, rows, texts)):
            with suppress(StepError):  # A later one is not.
                return keep(session, cleaning.cleaned(rows, types, missing, untouched, wholes))
        return keep(session, cleaning.cleaned(rows, types, missing, untouched, {}))

    def _copy(self, workspace: Session) -> str:
        origin, select = self.session, f"FROM {self.sql}"
        if origin is workspace:
            return keep(workspace, select)
        with origin.interruptibly(lambda: origin.connection.sql(select).to_arrow_reader()) as rows:
            return keep(workspace, "FROM incoming", tables={"incoming": rows}, also=origin)


def refuse_too_wide(n_columns: int, owner: str) -> None:
    if n_columns > MOST_COLUMNS:
        raise LimitError(
            f"{owner} has {n_columns:,} columns, and at most {MOST_COLUMNS:,} can be read; "
            "give it a row for each basket and item"
        )


@contextmanager
def planning(workspace: Session, n_columns: int) -> Iterator[None]:
    """DuckDB 2.0 looks for common subexpressions in a time that grows as the columns squared."""
    if n_columns < MANY_COLUMNS:
        yield
        return
    before = workspace.value(quirks.DISABLED_OPTIMISERS)
    workspace.run(quirks.disabling(quirks.Optimiser.COMMON_SUBEXPRESSIONS))
    yield
    workspace.run(quirks.disabling(before))


def keep(workspace: Session, select: str, /, values: Any = None, **inputs: Any) -> str:
    """Put a query's rows in a new scratch table, and return its name."""
    table = f"{SCRATCH}.{scratch_name()}"
    workspace.run(f"CREATE TABLE {table} AS\n{select}", values, step="sources", **inputs)
    return table


def scratch_name() -> str:
    return f"{SCRATCH_PREFIX}{next(_table_numbers)}"


def drop_scratch(workspace: Session, unless_in: str = "") -> None:
    """Drop the tables of `keep`, except those that some SQL still reads."""
    for row in workspace.rows(
        "SELECT table_name FROM duckdb_tables() "
        "WHERE database_name = $scratch AND starts_with(table_name, $prefix)",
        scratch=SCRATCH,
        prefix=SCRATCH_PREFIX,
    ):
        if not re.search(rf"\b{row['table_name']}\b", unless_in):
            workspace.run(f"DROP TABLE {SCRATCH}.{row['table_name']}")


def is_time_type(type_name: str) -> bool:
    return type_name.startswith(("DATE", "TIMESTAMP"))


def comparable(column: str, type_name: str) -> str:
    name = identifier(column)
    if PLAIN_TYPE.fullmatch(type_name) or NESTED_TYPE.fullmatch(type_name):
        return name
    if type_name in ("FLOAT", "DOUBLE"):  # NaN is how data frames spell a missing number.
        name = f"nullif({name}, 'NaN')"
    return f'CAST({name} AS VARCHAR) COLLATE "binary"'


def literal(value: object) -> str:
    """Quote a value, for SQL that is put together before it runs and so cannot have it bound.

    >>> print(literal("the baker's.csv"))
    'the baker''s.csv'
    """
    return "'" + str(value).replace("'", "''") + "'"


def before_semicolon(statement: str) -> str:
    encoded = statement.encode()
    ends = (at for at, _ in duckdb.tokenize(statement) if encoded[at : at + 1] == b";")
    return encoded[: next(ends, None)].decode()
