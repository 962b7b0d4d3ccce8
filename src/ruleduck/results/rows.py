"""Rows of a store, read each time they are asked for."""

import os
from collections.abc import Callable, Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

import duckdb
import pyarrow as pa

from ruleduck.errors import InputError
from ruleduck.options import flag_name
from ruleduck.results import best
from ruleduck.session import Session
from ruleduck.store import export
from ruleduck.store.filters import EVIDENCE, Filter, RuleFilter
from ruleduck.store.location import OpenStore, Store
from ruleduck.templates import render

if TYPE_CHECKING:
    import pandas
    import polars

Query = tuple[Session, str, Mapping[str, Any]]


class Rows:
    """A query that runs each time its rows are asked for."""

    def __init__(self, open_query: Callable[[], AbstractContextManager[Query]]) -> None:
        self._open = open_query

    def to_arrow(self) -> pa.Table:
        with self._open() as (session, sql, values):
            return session.run(sql, values, step="read")

    def to_pandas(self) -> "pandas.DataFrame":
        return self.to_arrow().to_pandas()

    def to_polars(self) -> "polars.DataFrame":
        import polars

        return polars.DataFrame(self.to_arrow())

    def write(self, path: str | os.PathLike[str], format: str | None = None) -> None:
        """Save as csv, json, jsonl or parquet: by default, what the file's name ends in."""
        target = Path(path).expanduser()
        format = format or export.format_of(target)
        with self._open() as query:
            export.export(*query, target, format)

    def __iter__(self) -> Iterator[dict[str, Any]]:
        for batch in self.to_arrow().to_batches(10_000):
            yield from batch.to_pylist()

    def __len__(self) -> int:
        with self._open() as (session, sql, values):
            return int(session.value(f"SELECT count(*) FROM ({sql})", **values))


class Patterns(Rows):
    """The rules or the itemsets of one run."""

    def __init__(self, store: Store, run_id: int, chosen: Filter) -> None:
        super().__init__(self._query)
        self._store, self._run_id, self._filter = store, run_id, chosen

    def filter(self, **options: Any) -> "Patterns":
        """Narrow by the options of `ruleduck rules` or `itemsets`, or set `sort` and `limit`."""
        return Patterns(self._store, self._run_id, self._filter.narrowed(options))

    def __len__(self) -> int:
        limit = self._filter.limit
        with self.filter(limit=None)._query(counting=True) as (session, sql, values):
            matches = int(session.value(sql, **values))
        return matches if limit is None else min(matches, limit)

    def __repr__(self) -> str:
        return f"<{len(self):,} {self._filter.step.removeprefix('read/')} of run {self._run_id}>"

    @contextmanager
    def _query(self, counting: bool = False) -> Iterator[Query]:
        chosen = self._filter
        with self._store.reading(all_views=False) as store:
            sql = render(chosen.step, schema=store.schema, filter=chosen, counting=counting)
            values = {"run_id": self._run_id, **chosen.values()}
            for measure in set(getattr(chosen, "measures", ())) & EVIDENCE.keys():
                _check_evidence(store, self._run_id, measure)
            if isinstance(chosen, RuleFilter) and chosen.best:
                values |= best.picks(store, self._run_id)
            yield store.session, sql, values


def _check_evidence(store: OpenStore, run_id: int, measure: str) -> None:
    sql = f"SELECT json_keys(settings) FROM {store.schema}.runs WHERE run_id = $id"
    if set(store.session.value(sql, id=run_id)).isdisjoint(EVIDENCE[measure]):
        option = flag_name(EVIDENCE[measure][0])
        raise InputError(f"run {run_id} has no {measure}; mine with {option}")


def held_rows(table: pa.Table) -> Rows:
    """Rows that have been worked out already."""

    @contextmanager
    def open_query() -> Iterator[Query]:
        with duckdb.connect() as connection:
            connection.register("held", table)
            yield Session(connection), "FROM held", {}

    return Rows(open_query)


def stored_rows(store: Store, table_and_clauses: str, **values: Any) -> Rows:
    @contextmanager
    def open_query() -> Iterator[Query]:
        with store.reading() as opened:
            yield opened.session, f"SELECT * FROM {opened.schema}.{table_and_clauses}", values

    return Rows(open_query)
