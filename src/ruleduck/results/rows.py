"""Rows of a store, read each time they are asked for."""

import os
import weakref
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Any, Generic, Self, TypeVar

import pyarrow as pa

from ruleduck.db.session import Session, blaming, new_database, own_errors
from ruleduck.db.templates import identifier, render
from ruleduck.errors import InputError, counted
from ruleduck.results import writing
from ruleduck.results.filtering import Filtering
from ruleduck.results.row_types import Itemset
from ruleduck.settings.filters import Filter, ItemsetFilter, RuleFilter
from ruleduck.settings.formats import FlatFormat
from ruleduck.settings.options import file_named
from ruleduck.settings.signatures import method_takes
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

N_SHOWN = 10


class Rows(Generic[Row]):
    """A query that runs each time its rows are asked for."""

    def __init__(
        self,
        open_query: Callable[[], AbstractContextManager[Query]],
        store: Store,
        owns_connection: bool = False,
    ) -> None:
        """The rows come of this `store`, and are never written over one of its inputs."""
        self._open, self._store, self._owns_connection = open_query, store, owns_connection
        self._being_iterated: Callable[[], pa.Table | None] = lambda: None

    @property
    def notices(self) -> list[str]:
        """Why rows that you may expect are missing."""
        return []

    def head(self, n: int = 5) -> "Rows[Row]":
        """The first rows."""
        most = ItemsetFilter(limit=n).limit
        with self._open() as (session, sql, values):
            first = session.run(f"FROM ({sql}) LIMIT {most}", values, step="read")
        return _HeldRows(first, self._store, notices=())

    def select(self, *columns: str) -> "Rows":
        """Only these columns. The others are then not worked out."""

        @contextmanager
        def open_query() -> Iterator[Query]:
            with self._open() as (session, sql, values), blaming("cannot select the columns"):
                yield session, f"SELECT {', '.join(map(identifier, columns))} FROM ({sql})", values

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

    def __repr__(self) -> str:
        first = self.head(N_SHOWN + 1).to_arrow()
        heading = self._heading(len(self) if len(first) > N_SHOWN else len(first))
        lines = [f"<{heading}>"]
        if len(first):
            lines.append(_drawn(self._main_columns(first.slice(0, N_SHOWN))))
        return "\n".join([*lines, *self.notices])

    def _count(self) -> int:
        with self._open() as (session, sql, values):
            return int(session.value(f"SELECT count(*) FROM ({sql})", **values))

    def _heading(self, n_rows: int) -> str:
        return counted(n_rows, "row")

    def _main_columns(self, table: pa.Table) -> pa.Table:
        return table


class Patterns(Rows[Row]):
    """The rules or the itemsets of one run."""

    def __init__(self, store: Store, run_id: int, chosen: Filter) -> None:
        super().__init__(self._query, store, owns_connection=isinstance(store.place, Path))
        self._run_id, self._filter = run_id, chosen

    @property
    def notices(self) -> list[str]:
        with self._store.reading(all_views=False) as store:
            return list(Filtering(store, self._run_id, self._filter).notices())

    def head(self, n: int = 5) -> Self:
        """The first rows. A lower limit that is set already still holds."""
        first = self._narrowed({"limit": n})
        own_limit, asked_limit = self._filter.limit, first._filter.limit or 0
        return self if own_limit is not None and own_limit < asked_limit else first

    def _narrowed(self, options: Mapping[str, Any]) -> Self:
        return type(self)(self._store, self._run_id, self._filter.narrowed(options))

    def _count(self) -> int:
        limit = self._filter.limit
        with self._narrowed({"limit": None})._query(counting=True) as (session, sql, values):
            matches = int(session.value(sql, **values))
        return matches if limit is None else min(matches, limit)

    def _heading(self, n_rows: int) -> str:
        return f"{counted(n_rows, self._filter.noun)} of run {self._run_id}"

    def _main_columns(self, table: pa.Table) -> pa.Table:
        is_segmented = any(name != "" for name in table["segment"].to_pylist())
        columns = list(self._filter.main_columns)
        return table.select(["segment", *columns] if is_segmented else columns)

    @contextmanager
    def _query(self, counting: bool = False) -> Iterator[Query]:
        chosen = self._filter
        with self._store.reading(all_views=False) as store:
            sql = render(
                f"results/{chosen.noun}s", schema=store.schema, filter=chosen, counting=counting
            )
            yield store.session, sql, Filtering(store, self._run_id, chosen).values()


class Rules(Patterns[Row]):
    """The rules of one run."""

    @method_takes(RuleFilter)
    def filter(self, **options: Any) -> "Rules[Row]":
        """Narrow by the options of `ruleduck rules`, or set `sort` and `limit`."""
        return self._narrowed(options)


class Itemsets(Patterns[Itemset]):
    """The itemsets of one run."""

    @method_takes(ItemsetFilter)
    def filter(self, **options: Any) -> "Itemsets":
        """Narrow by the options of `ruleduck itemsets`, or set `sort` and `limit`."""
        return self._narrowed(options)


class _HeldRows(Rows[Row]):
    def __init__(self, table: pa.Table, store: Store, notices: Sequence[str]) -> None:
        super().__init__(self._query, store)
        self._table, self._notices = table, notices

    @property
    def notices(self) -> list[str]:
        return list(self._notices)

    def to_arrow(self) -> pa.Table:
        return self._table

    def _count(self) -> int:
        return len(self._table)

    @contextmanager
    def _query(self) -> Iterator[Query]:
        with own_errors(), new_database() as connection:
            connection.register("held", self._table)
            yield Session(connection), "FROM held", {}


def write_draft(rows: Rows[object], draft: Path, format: str) -> None:
    """Write to a file in a scratch folder."""
    save = writing.export_in_bounded_memory if rows._owns_connection else writing.export
    with rows._open() as query:
        save(*query, draft, format)


def held_rows(table: pa.Table, store: Store, notices: Sequence[str] = ()) -> Rows:
    """Rows that have been worked out already."""
    return _HeldRows(table, store, notices)


def stored_rows(store: Store, table_and_clauses: str, **values: Any) -> Rows:
    @contextmanager
    def open_query() -> Iterator[Query]:
        with store.reading(all_views=table_and_clauses.split()[0] in views.OTHERS) as opened:
            yield opened.session, f"SELECT * FROM {opened.schema}.{table_and_clauses}", values

    return Rows(open_query, store)


def _dictionaries(table: pa.Table) -> Iterator[Any]:
    for batch in table.to_batches(10_000):
        yield from batch.to_pylist()


def _drawn(table: pa.Table) -> str:
    """The table as DuckDB draws it, without the footer, which counts only the rows shown."""
    with new_database() as connection:
        box, last_corner, _footer = str(connection.from_arrow(table)).rpartition("┘")
    return box + last_corner


def _require(package: str) -> None:
    if find_spec(package) is None:
        raise InputError(f'{package} is not installed; run: pip install "ruleduck[{package}]"')
