"""A run's rows, taken out of the store so that a slow target does not keep it locked."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import pyarrow.parquet as pq

from ruleduck.db.session import Connection, Session, new_database
from ruleduck.db.templates import render
from ruleduck.export.request import Export
from ruleduck.results.patterns import Patterns
from ruleduck.results.rows import Query, Rows, write_draft
from ruleduck.results.stored import StoredRun
from ruleduck.settings.filters import ItemsetFilter, RuleFilter
from ruleduck.sources.files import parquet

BATCH_ROWS = 10_000


@dataclass(frozen=True)
class StagedRows:
    run: StoredRun
    export: Export
    folder: Path

    def rows(self, view: str) -> Rows:
        if view == "rule_items":
            return Rows(self._rule_items, self.run.location, owns_connection=True)
        filters = self.export.settings.filters(view)
        chosen = RuleFilter(**filters) if view == "rules" else ItemsetFilter(**filters)
        return Patterns(self.run.location, self.run.run_id, chosen)

    def path(self, view: str) -> Path:
        path = self.folder / f"{view}.parquet"
        if not path.exists():
            write_draft(self.rows(view), path, "parquet")
        return path

    def batches(self, view: str, columns: Sequence[str]) -> Iterator[list[dict[str, Any]]]:
        with pq.ParquetFile(self.path(view)) as file:
            for batch in file.iter_batches(BATCH_ROWS, columns=columns):
                yield batch.to_pylist()

    def plain_rows(self, view: str) -> Iterator[list[tuple[Any, ...]]]:
        """In batches, with each list as JSON text, for targets that have no lists."""
        columns = {each.name: each.type.num_fields for each in pq.read_schema(self.path(view))}
        sql = render("results/without_lists", rows=self._table(view), columns=columns)
        with self._connected() as connection:
            yield from iter(partial(connection.execute(sql).fetchmany, BATCH_ROWS), [])

    @contextmanager
    def _rule_items(self) -> Iterator[Query]:
        """The view's own definition, over the chosen rules of any run."""
        sql = render("results/rule_items", rule_rows=self._table("rules"))
        with self._connected() as connection:
            yield Session(connection), sql, {}

    def _table(self, view: str) -> str:
        return parquet.scan(self.path(view))

    def _connected(self) -> Connection:
        return new_database({"temp_directory": str(self.folder)})
