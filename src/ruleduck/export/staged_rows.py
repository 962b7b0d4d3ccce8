"""A run's rows, taken out of the store so that a slow target does not keep it locked."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from ruleduck.db.session import Connection, Session, new_database
from ruleduck.db.templates import render
from ruleduck.export import item_views
from ruleduck.export.request import Export
from ruleduck.results.pages import pages_of
from ruleduck.results.patterns import Patterns
from ruleduck.results.rows import Query, Rows, write_draft
from ruleduck.results.stored import StoredRun
from ruleduck.settings.exporting import ITEM_VIEWS
from ruleduck.settings.filters import ItemsetFilter, RuleFilter
from ruleduck.settings.which_run import PAGE_KINDS
from ruleduck.sources.files import parquet

BATCH_ROWS = 10_000


@dataclass(frozen=True)
class StagedRows:
    """The rows that an export wants of each view, kept as Parquet files in a scratch `folder`."""

    run: StoredRun
    export: Export
    folder: Path

    def rows(self, view: str) -> Rows:
        """Return a view's rows, as a query that has not yet run."""
        if view == "rule_items":
            return Rows(self._rule_items, self.run.location, owns_connection=True)
        if view in ITEM_VIEWS:
            return item_views.chosen_rows(self.run, view, self.export)
        filters = self.export.settings.filters(view)
        if view in PAGE_KINDS:
            return pages_of(self.run, **filters)
        chosen = RuleFilter(**filters) if view == "rules" else ItemsetFilter(**filters)
        return Patterns(self.run.location, self.run.run_id, chosen)

    def path(self, view: str) -> Path:
        """Return a view's file, which is written when it is first asked for."""
        path = self.folder / f"{view}.parquet"
        if not path.exists():
            write_draft(self.rows(view), path, "parquet")
        return path

    def batches(self, view: str, columns: Sequence[str]) -> Iterator[list[dict[str, Any]]]:
        with pq.ParquetFile(self.path(view)) as file:
            for batch in file.iter_batches(BATCH_ROWS, columns=columns):
                yield batch.to_pylist()

    def plain_rows(self, view: str) -> Iterator[list[tuple[Any, ...]]]:
        """Give batches of tuples, with each list as JSON text, for targets that have no lists."""
        schema = pq.read_schema(self.path(view))
        lists = [field.name for field in schema if pa.types.is_nested(field.type)]
        sql = render(
            "export/without_lists", rows=self._scan(view), columns=schema.names, lists=lists
        )
        with self._new_database() as connection:
            result = connection.execute(sql)
            while batch := result.fetchmany(BATCH_ROWS):
                yield batch

    @contextmanager
    def _rule_items(self) -> Iterator[Query]:
        """The store's view has only the latest runs, so the items come from the staged rules."""
        sql = render("export/rule_items", rule_rows=self._scan("rules"))
        with self._new_database() as connection:
            yield Session(connection), sql, {}

    def _scan(self, view: str) -> str:
        return parquet.scan(self.path(view))

    def _new_database(self) -> Connection:
        return new_database({"temp_directory": str(self.folder)})
