"""A run's rows, taken out of the store so that a slow target does not keep it locked."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import duckdb
import pyarrow.parquet as pq

from ruleduck.publishing.targets import Export
from ruleduck.results.rows import Patterns, Query, Rows
from ruleduck.results.stored import StoredRun
from ruleduck.session import Session
from ruleduck.sources.grids import path_literal
from ruleduck.store.filters import ItemsetFilter, RuleFilter
from ruleduck.templates import render

BATCH_ROWS = 10_000


@dataclass(frozen=True)
class Extracts:
    run: StoredRun
    export: Export
    folder: Path

    def rows(self, view: str) -> Rows:
        if view == "rule_items":
            return Rows(self._rule_items)
        every = RuleFilter() if view == "rules" else ItemsetFilter()
        patterns = Patterns(self.run.location, self.run.run_id, every)
        return patterns.filter(**self.export.settings.filters(view))

    def path(self, view: str) -> Path:
        path = self.folder / f"{view}.parquet"
        if not path.exists():
            self.rows(view).write(path)
        return path

    def batches(self, view: str, lists_as_text: bool = False) -> Iterator[list[dict[str, Any]]]:
        with pq.ParquetFile(self.path(view)) as file:
            lists = [
                each.name for each in file.schema_arrow if each.type.num_fields and lists_as_text
            ]
            for batch in file.iter_batches(BATCH_ROWS):
                rows = batch.to_pylist()
                for row in rows:
                    for name in lists:
                        row[name] = _as_json(row[name])
                yield rows

    @contextmanager
    def _rule_items(self) -> Iterator[Query]:
        """The view's own definition, over the chosen rules of any run."""
        rules = f"read_parquet({path_literal(self.path('rules'))})"
        with duckdb.connect(config={"temp_directory": str(self.folder)}) as connection:
            yield Session(connection), render("views/rule_items", rules=rules), {}


_as_json = json.JSONEncoder(ensure_ascii=False, separators=(",", ":")).encode
