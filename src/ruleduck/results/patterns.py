"""The rules and the itemsets of one run, as rows that can be narrowed by a filter."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Self

import pyarrow as pa

from ruleduck.errors import counted
from ruleduck.results.filtering import Filtering
from ruleduck.results.row_types import Itemset
from ruleduck.results.rows import Query, Row, Rows
from ruleduck.settings.filters import Filter, ItemsetFilter, RuleFilter
from ruleduck.settings.signatures import method_takes
from ruleduck.store.location import Store


class Patterns(Rows[Row]):
    """The rules or the itemsets of one run."""

    def __init__(self, store: Store, run_id: int, chosen: Filter) -> None:
        super().__init__(self._query, store, owns_connection=isinstance(store.place, Path))
        self._run_id = run_id
        self._filter = chosen

    @property
    def notices(self) -> list[str]:
        with self._store.reading(all_views=False) as store:
            return list(Filtering(store, self._run_id, self._filter).notices())

    def head(self, n: int = 5) -> Self:
        """The first rows. A lower limit that is set already still holds."""
        first = self._narrowed({"limit": n})
        own_limit = self._filter.limit
        asked_limit = first._filter.limit or 0
        if own_limit is not None and own_limit < asked_limit:
            return self
        return first

    def _narrowed(self, options: Mapping[str, Any]) -> Self:
        return type(self)(self._store, self._run_id, self._filter.narrowed(options))

    def _count(self) -> int:
        limit = self._filter.limit
        unlimited = self._narrowed({"limit": None})
        with unlimited._query(counting=True) as (session, sql, values):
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
        with self._store.reading(all_views=False) as store:
            filtering = Filtering(store, self._run_id, self._filter)
            yield store.session, filtering.sql(counting), filtering.values()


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
