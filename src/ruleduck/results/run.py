"""One mining run, and the way to its results."""

import json
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, fields
from datetime import date, datetime
from pathlib import Path
from typing import Any

from ruleduck.errors import InputError
from ruleduck.journal import Journal
from ruleduck.options import Names
from ruleduck.results.rows import Patterns, Query, Rows, stored_rows
from ruleduck.session import Connection
from ruleduck.settings import Settings
from ruleduck.sources.keys import key_names
from ruleduck.sources.lines import open_lines
from ruleduck.sources.places import source_at
from ruleduck.store.filters import ItemsetFilter, RuleFilter
from ruleduck.store.location import Store
from ruleduck.templates import render
from ruleduck.workspace import open_workspace

# What `runs.source` holds where it is not a path.
OWN_DATABASE, PYTHON_DATA, PIPED_DATA = "this database", "Python data", "piped data"


@dataclass(frozen=True)
class Run:
    """A row of `runs`, and the way to its results."""

    run_id: int
    job: str
    n_baskets: int
    min_count: int | None
    n_itemsets: int
    n_rules: int
    kind: str = field(repr=False)
    status: str = field(repr=False)
    started_at: datetime = field(repr=False)
    finished_at: datetime = field(repr=False)
    as_of: date | None = field(repr=False)
    source: str = field(repr=False)
    settings: dict[str, Any] = field(repr=False)
    n_rows: int = field(repr=False)
    n_skipped_rows: int = field(repr=False)
    n_empty_baskets: int = field(repr=False)
    notices: list[str] = field(repr=False)
    error: str | None = field(repr=False)
    _store: Store = field(repr=False, compare=False)
    _data: Any = field(repr=False, compare=False)

    @classmethod
    def from_row(cls, store: Store, row: Mapping[str, Any], data: Any = None) -> "Run":
        values = {**row, "settings": json.loads(row["settings"]), "_store": store, "_data": data}
        return cls(**{each.name: values[each.name] for each in fields(cls)})

    @property
    def store(self) -> Path | Connection:
        """The file that holds the results, or the connection to their database."""
        return self._store.place

    @property
    def rules(self) -> Patterns:
        return Patterns(self._store, self.run_id, RuleFilter())

    @property
    def itemsets(self) -> Patterns:
        return Patterns(self._store, self.run_id, ItemsetFilter())

    @property
    def levels(self) -> Rows:
        return stored_rows(
            self._store, "levels WHERE run_id = $id ORDER BY size ASC", id=self.run_id
        )

    @property
    def segments(self) -> Rows:
        return stored_rows(
            self._store, "segments WHERE run_id = $id ORDER BY segment_id ASC", id=self.run_id
        )

    @property
    def left_out(self) -> Rows:
        """How many rows and baskets were not mined, by reason."""
        return stored_rows(
            self._store, "left_out WHERE run_id = $id ORDER BY reason", id=self.run_id
        )

    def baskets(
        self,
        items: Names,
        *,
        segment: str | None = None,
        limit: int | None = None,
        source: Any = None,
    ) -> Rows:
        """The baskets that hold all of these items, read from the source as it is now.

        `source` stands in for one that has moved, or that needs a password.
        """
        wanted = ItemsetFilter(containing=items, segment=segment, limit=limit)
        settings = Settings.from_keywords(self.settings)
        if not wanted.containing:
            raise InputError("give at least one --item")
        if segment is not None and settings.by is None:
            raise InputError("--segment needs a run that was mined with --by")

        @contextmanager
        def open_query() -> Iterator[Query]:
            with (
                open_workspace(settings) as workspace,
                open_lines(self._source(source), settings, workspace, Journal()) as lines,
            ):
                names = {name: column for column, name in key_names(lines.settings).items()}
                sql = render("read/baskets", lines=lines, key_names=names, filter=wanted)
                yield workspace, sql, wanted.values()

        return Rows(open_query)

    def _source(self, given: Any) -> Any:
        if given is not None or self._data is not None:
            return self._data if given is None else given
        if self.source in (PYTHON_DATA, PIPED_DATA):
            raise InputError(
                f"run {self.run_id} mined {self.source}, which cannot be read again; give --source"
            )
        return self._store.place if self.source == OWN_DATABASE else source_at(self.source)
