"""Rows of a store, read each time they are asked for."""

import operator
import os
import weakref
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Any, Generic, SupportsIndex, TypeVar, overload

import duckdb
import pyarrow as pa

from ruleduck.db.session import Session, blaming, new_database, own_errors
from ruleduck.db.templates import identifier
from ruleduck.errors import InputError, StepError, counted, quoted, suggestion
from ruleduck.results import display, writing
from ruleduck.settings.filters import ItemsetFilter
from ruleduck.settings.formats import FlatFormat
from ruleduck.settings.options import file_named
from ruleduck.store import views
from ruleduck.store.location import Store
from ruleduck.store.outputs import drafting

if TYPE_CHECKING:
    import pandas
    import polars
    import typing_extensions

    # A bare `Rows` has dictionaries of any columns. `typing.TypeVar` has defaults from Python 3.13.
    Row = typing_extensions.TypeVar("Row", covariant=True, default=dict[str, Any])
else:
    Row = TypeVar("Row", covariant=True)

Query = tuple[Session, str, Mapping[str, Any]]
"""A query that is ready to run: its session, its SQL, and the values to bind."""

N_SHOWN = 10


class Rows(Generic[Row]):
    """A query that runs each time its rows are asked for."""

    def __init__(
        self,
        open_query: Callable[[], AbstractContextManager[Query]],
        store: Store,
        owns_connection: bool = False,
    ) -> None:
        """The rows come of this `store`, and are never written over one of its inputs.

        With `owns_connection`, the query's connection is closed after it, so its settings may
        be changed.
        """
        self._open = open_query
        self._store = store
        self._owns_connection = owns_connection
        # This gives the table that an iterator is reading, for as long as there is one.
        self._being_iterated: Callable[[], pa.Table | None] = lambda: None

    @property
    def notices(self) -> list[str]:
        """Why rows that you may expect are missing."""
        return []

    @property
    def columns(self) -> list[str]:
        """The names of the columns."""
        with self._open() as (session, sql, values), own_errors():
            return list(session.connection.sql(sql, params=dict(values) or None).columns)

    def head(self, n: int = 5) -> "Rows[Row]":
        """The first rows."""
        most = ItemsetFilter(limit=n).limit  # It is checked as any limit is.
        with self._open() as (session, sql, values):
            first = session.run(f"FROM ({sql}) LIMIT {most}", values, step="read")
        return self._held(first)

    def select(self, *columns: str) -> "Rows":
        """Only these columns. The others are then not worked out."""

        @contextmanager
        def open_query() -> Iterator[Query]:
            with self._open() as (session, sql, values), blaming("cannot select the columns"):
                selected = ", ".join(map(identifier, columns))
                yield session, f"SELECT {selected} FROM ({sql})", values

        return Rows(open_query, self._store, self._owns_connection)

    def to_arrow(self) -> pa.Table:
        with self._open() as (session, sql, values):
            return session.run(sql, values, step="read")

    def to_pandas(self) -> "pandas.DataFrame":
        _require("pandas")
        return self.to_arrow().to_pandas()

    def to_polars(self) -> "polars.DataFrame":
        _require("polars")
        import polars

        return polars.DataFrame(self.to_arrow())

    def write(self, path: str | os.PathLike[str], format: FlatFormat | None = None) -> None:
        """Save as csv, json, jsonl or parquet: by default, what the file's name ends in."""
        target = file_named(path)
        chosen_format = format or writing.format_of(target)
        with drafting(target, self._store.inputs()) as draft:
            write_draft(self, draft, chosen_format)

    def __iter__(self) -> Iterator[Row]:
        table = self.to_arrow()
        # `list(rows)` asks for the length next, which should not cost a second query.
        self._being_iterated = weakref.ref(table)
        return _dictionaries(table)

    def __len__(self) -> int:
        table = self._being_iterated()
        return self._count() if table is None else len(table)

    @overload
    def __getitem__(self, key: str) -> list[Any]: ...
    @overload
    def __getitem__(self, key: list[str]) -> "Rows": ...
    @overload
    def __getitem__(self, key: slice) -> "Rows[Row]": ...
    @overload
    def __getitem__(self, key: SupportsIndex) -> Row: ...

    def __getitem__(self, key: Any) -> Any:
        """A row by its place, some rows by a slice, or columns by their names."""
        if isinstance(key, str):
            return self[[key]].to_arrow()[0].to_pylist()
        if isinstance(key, list) and key and all(isinstance(name, str) for name in key):
            known = self.columns
            for name in key:
                if name not in known:
                    raise KeyError(f"there is no column {quoted(name)}; {suggestion(name, known)}")
            return self.select(*key)
        if isinstance(key, slice):
            return self._held(self._sliced(key))
        if not isinstance(key, SupportsIndex):
            raise TypeError(
                f"rows take a number, a slice or a column's name in brackets, and not "
                f"{type(key).__name__}; to choose by value, use filter() or to_pandas()"
            )
        place = operator.index(key)
        found = self._sliced(slice(place, place + 1 or None)).to_pylist()
        if not found:
            raise IndexError(f"there is no row {place}, as there are {len(self):,}")
        return found[0]

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        """With this, DuckDB, Polars and pyarrow take the rows as they are."""
        try:
            table = self.to_arrow()
        except StepError as error:
            if isinstance(error.__cause__, duckdb.ResourceInUseException):
                raise InputError(
                    "this connection holds the rows, and cannot read them in the midst of another "
                    "query; give it rows.to_arrow(), or select from its schema ruleduck"
                ) from error
            raise
        return table.__arrow_c_stream__(requested_schema)

    def __repr__(self) -> str:
        return display.as_text(*self._preview(), self.notices)

    def _repr_html_(self) -> str:
        return display.as_html(*self._preview(), self.notices)

    def _preview(self) -> tuple[str, pa.Table]:
        """A heading, and the main columns of the first rows."""
        first = self.head(N_SHOWN + 1).to_arrow()
        has_more = len(first) > N_SHOWN
        n_rows = len(self) if has_more else len(first)
        return self._heading(n_rows), self._main_columns(first.slice(0, N_SHOWN))

    def _sliced(self, part: slice) -> pa.Table:
        """Of a slice that is counted from the start, only the rows up to its end are worked out."""
        is_from_start = min(part.start or 0, part.stop or 0, part.step or 0) >= 0
        rows = self.head(max(part.stop, 1)) if is_from_start and part.stop is not None else self
        return rows.to_arrow()[part]

    def _held(self, table: pa.Table) -> "Rows[Row]":
        return _HeldRows(table, self._store, notices=(), whole=self)

    def _count(self) -> int:
        with self._open() as (session, sql, values):
            return int(session.value(f"SELECT count(*) FROM ({sql})", **values))

    def _heading(self, n_rows: int) -> str:
        return counted(n_rows, "row")

    def _main_columns(self, table: pa.Table) -> pa.Table:
        return table


class _HeldRows(Rows[Row]):
    def __init__(
        self, table: pa.Table, store: Store, notices: Sequence[str], whole: Rows[Row] | None = None
    ) -> None:
        """Rows that were taken from a `whole` are shown with the same columns."""
        super().__init__(self._query, store)
        self._table = table
        self._notices = notices
        self._whole = whole

    @property
    def notices(self) -> list[str]:
        return list(self._notices)

    def to_arrow(self) -> pa.Table:
        return self._table

    def _count(self) -> int:
        return len(self._table)

    def _main_columns(self, table: pa.Table) -> pa.Table:
        return table if self._whole is None else self._whole._main_columns(table)

    @contextmanager
    def _query(self) -> Iterator[Query]:
        with own_errors(), new_database() as connection:
            connection.register("held", self._table)
            yield Session(connection), "FROM held", {}


def write_draft(rows: Rows[object], draft: Path, format: str) -> None:
    """Write rows to a file in a scratch folder, which the caller then puts in place."""
    with rows._open() as (session, sql, values):
        if rows._owns_connection:
            writing.export_in_bounded_memory(session, sql, values, draft, format)
        else:
            writing.export(session, sql, values, draft, format)


def held_rows(table: pa.Table, store: Store, notices: Sequence[str] = ()) -> Rows:
    """Wrap rows that have been worked out already."""
    return _HeldRows(table, store, notices)


def stored_rows(store: Store, table: str, clauses: str, **values: Any) -> Rows:
    """Return the rows of a table or a view that `clauses` choose, with `values` bound."""

    @contextmanager
    def open_query() -> Iterator[Query]:
        with store.reading(all_views=table in (*views.OTHERS, *views.OF_ITEMS)) as opened:
            yield opened.session, f"SELECT * FROM {opened.schema}.{table} {clauses}", values

    return Rows(open_query, store)


def _dictionaries(table: pa.Table) -> Iterator[Any]:
    for batch in table.to_batches(10_000):
        yield from batch.to_pylist()


def _require(package: str) -> None:
    if find_spec(package) is None:
        raise InputError(f'{package} is not installed; run: pip install "ruleduck[{package}]"')
