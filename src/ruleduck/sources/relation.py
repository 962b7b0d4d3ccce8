"""Rows that have been read, as SQL that can be scanned again and again."""

import re
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import KW_ONLY, dataclass, field, replace
from itertools import count
from types import SimpleNamespace
from typing import Any, ClassVar, NamedTuple

import duckdb
import pyarrow as pa

from ruleduck.db import quirks
from ruleduck.db.session import Session, blaming
from ruleduck.db.templates import identifier, literal, render
from ruleduck.db.workspace import SCRATCH
from ruleduck.engines.spellings import ON_DUCKDB
from ruleduck.errors import InputError, LimitError

# Types that are grouped as they are. Others become text first, so that two values are the same
# exactly when they read the same, and so that nothing changes on its way through Arrow.
PLAIN_TYPE = re.compile(r"U?(TINYINT|SMALLINT|INTEGER|BIGINT)|DATE|TIMESTAMP|DECIMAL\(.*\)")
NUMBER_TYPE = re.compile(r"U?(TINYINT|SMALLINT|INTEGER|BIGINT|HUGEINT)|FLOAT|DOUBLE|DECIMAL\(.*\)")
NESTED_TYPE = re.compile(r".*\]|(STRUCT|MAP|UNION)\(.*")
PLAIN_NUMBER = re.compile(r"-?(0|[1-9][0-9]*)(\.[0-9]+)?")
MOST_COLUMNS = 20_000
MANY_COLUMNS = 100

_table_numbers = count(1)


class Matrix(NamedTuple):
    """The flags and numbers of a wide frame, which are kept out of its SQL."""

    types: Mapping[str, str]
    """Of all the frame's columns."""
    marks: str
    """A scratch table with a row for each cell that is not zero, as from `lines/marks`."""


@dataclass(frozen=True)
class Relation:
    """Some SQL, the session that runs it, and what is known of the source that it came from."""

    session: Session
    name: str
    """What messages call it."""
    sql: str
    """What follows FROM."""
    _: KW_ONLY
    scratch_tables: frozenset[str] = frozenset()
    """The scratch tables that its SQL reads. `drop_scratch_tables` spares them for it."""
    is_in_place: bool = False
    """Whether its SQL still reads the user's own table, which must then be held."""

    table: str | None = None
    """The value of `--table` that selects it."""
    is_text: bool = False
    """Whether its numbers and dates are still text, as someone wrote them."""
    is_headless: bool = False
    """Whether the names of its columns were made up."""
    is_nominal: bool = False
    """Whether its file declares every column to be a category, as ARFF can."""
    headings: Mapping[str, str] = field(default_factory=dict)
    """What the source calls the columns that had to be renamed: blank or repeated ones."""
    gaps: Mapping[str, str] = field(default_factory=dict)
    """The columns that only some of its files have, each with a file that lacks it."""
    sure_decimals: Collection[str] = ()
    """Text such as 1.255 that a file held as a number, so that its mark is not for thousands."""
    matrix: Matrix | None = None
    item_type: str | None = None
    """For plain baskets, whose items were made text, the type that they had."""
    made_up_key: str | None = None
    """For plain baskets, the column that numbers them. No value of it stands for none."""
    heading_type: str | None = None
    """For a pandas frame, the type that the names of its columns had, unless they were text."""

    # The rows may be on a cluster, where only the methods from here to `send` reach them.
    # `session` is always on this machine.

    spell: ClassVar[SimpleNamespace] = ON_DUCKDB

    def render(self, step: str, **variables: Any) -> str:
        """A template, spelled for the engine that has these rows."""
        return render(step, spell=self.spell, **variables)

    def fetch(self, select: str, step: str = "sources") -> pa.Table:
        """Run a query where these rows are, and return its result."""
        return self.session.run(select, step=step)

    def has_row(self, condition: str | None = None) -> bool:
        """Whether there is any row, or any that meets a condition. The scan stops at the first."""
        where = f" WHERE {condition}" if condition else ""
        return len(self.fetch(f"SELECT 1 AS found FROM {self.sql}{where} LIMIT 1")) > 0

    def count(self, condition: str | None = None) -> int:
        """How many rows there are, or how many that meet a condition."""
        where = f" WHERE {condition}" if condition else ""
        (found,) = self.fetch(f"SELECT count(*) AS n_rows FROM {self.sql}{where}").to_pylist()
        return int(found["n_rows"])

    def keep(self, select: str, values: Mapping[str, Any] | None = None) -> str:
        """Put a query's rows in a new scratch table beside these rows, and return its name."""
        return keep(self.session, select, values)

    def kept(self, select: str, values: Mapping[str, Any] | None = None) -> "Relation":
        """A query's rows in place of these, in a new scratch table."""
        return self.moved_to(self.keep(select, values))

    def moved_to(self, table: str) -> "Relation":
        """A scratch table's rows in place of these. They need nothing that these did."""
        return replace(self, sql=table, scratch_tables=frozenset([table]), is_in_place=False)

    def joined_to(self, table: str, select: str) -> "Relation":
        """A query of these rows and of another scratch table, which it needs from now on."""
        return replace(self, sql=f"({select})", scratch_tables=self.scratch_tables | {table})

    def with_columns(self, columns: Mapping[str, str], without: Collection[str] = ()) -> "Relation":
        """Add, replace or drop columns that have ruleduck's own names, on either engine."""
        unchanged = [name for name in self.columns() if name not in columns and name not in without]
        changed = [f"{sql} AS {name}" for name, sql in columns.items()]
        listed = ", ".join([*unchanged, *changed])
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
        relation = replace(self, sql=f"(\n{before_semicolon(query)}\n)")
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

    def select(self, columns: Mapping[str, str]) -> "Relation":
        """The rows with other columns: each name is given the value of its SQL."""
        listed = ", ".join(f"{sql} AS {identifier(name)}" for name, sql in columns.items())
        return replace(self, sql=f"(SELECT {listed} FROM {self.sql})")

    def without(self, missing: Sequence[str]) -> "Relation":
        """The rows with NULL in place of these words, in every column of text or numbers."""
        if not missing:
            return self
        types = self.columns()
        columns = {name: identifier(name) for name in types}
        for name, type_name in types.items():
            stand_ins = stand_ins_for_none(missing, type_name)
            if stand_ins and name != self.made_up_key:
                constants = map(literal, stand_ins) if type_name == "VARCHAR" else stand_ins
                # For IN and several words, DuckDB would plan a join for each column.
                is_value = " AND ".join(f"{columns[name]} != {each}" for each in constants)
                columns[name] = f"CASE WHEN {is_value} THEN {columns[name]} END"
        return self.select(columns)

    def columns(self) -> dict[str, str]:
        """Each column's type, by name."""
        # Describing a query, unlike running it, leaves a caller's transaction open if it fails.
        with blaming(f"cannot read {self.name}"):
            described = self.session.connection.sql(f"SELECT * FROM {self.sql}")
            return dict(zip(described.columns, map(str, described.types), strict=True))


def stand_ins_for_none(missing: Iterable[str], type_name: str) -> list[str]:
    """Those of the words for a missing value that a column of this type can hold.

    >>> stand_ins_for_none(["NA", "-1", "007", "99.9"], "DOUBLE")
    ['-1', '99.9']
    """
    if NUMBER_TYPE.fullmatch(type_name):
        return list(filter(PLAIN_NUMBER.fullmatch, missing))
    return list(missing) if type_name == "VARCHAR" else []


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
    workspace.scratch_tables.add(table)
    return table


def scratch_name() -> str:
    return f"ruleduck_source_{next(_table_numbers)}"


def drop_scratch_tables(workspace: Session, sparing: Iterable[Relation] = ()) -> None:
    """Free the memory of the tables that `keep` has made, except those that some relations read."""
    needed = {table for relation in sparing for table in relation.scratch_tables}
    for table in sorted(workspace.scratch_tables - needed):
        workspace.run(f"DROP TABLE {table}")
        workspace.scratch_tables.remove(table)


def kind_of(type_name: str) -> str:
    """What sort of values a type has. Any that fits no other sort is read as text.

    >>> [kind_of(name) for name in ("DECIMAL(9,2)", "TIMESTAMP WITH TIME ZONE", "TIME", "UUID")]
    ['number', 'zoned', 'time', 'text']
    """
    if NUMBER_TYPE.fullmatch(type_name):
        return "number"
    if type_name.startswith("TIMESTAMP"):
        return "zoned" if "ZONE" in type_name else "timestamp"
    return {"DATE": "date", "TIME": "time", "BOOLEAN": "boolean"}.get(type_name, "text")


def is_time_type(type_name: str) -> bool:
    """Whether its values lie on the calendar, as a time of day does not."""
    return kind_of(type_name) in ("date", "timestamp", "zoned")


def comparable(column: str, type_name: str) -> str:
    """The SQL for a column, in a type in which values are equal if they read the same."""
    name = identifier(column)
    if PLAIN_TYPE.fullmatch(type_name) or NESTED_TYPE.fullmatch(type_name):
        return name
    if type_name in ("FLOAT", "DOUBLE"):  # NaN is how data frames spell a missing number.
        name = f"nullif({name}, 'NaN')"
    return f'CAST({name} AS VARCHAR) COLLATE "binary"'


def before_semicolon(statement: str) -> str:
    """The first statement of some SQL.

    >>> before_semicolon("SELECT ';' AS mark; SELECT 2")
    "SELECT ';' AS mark"
    """
    encoded = statement.encode()  # DuckDB gives the places of tokens in bytes.
    for start, _ in duckdb.tokenize(statement):
        if encoded[start : start + 1] == b";":
            return encoded[:start].decode()
    return statement
