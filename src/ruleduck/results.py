"""Handles on stored results. They hold a run's id, and open the store only while they read."""

import json
import os
from collections.abc import Callable, Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass, field
from datetime import date, datetime
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pyarrow as pa

from ruleduck.errors import InputError, listed, quoted, suggestion
from ruleduck.journal import Journal
from ruleduck.options import Names
from ruleduck.session import Connection, Session
from ruleduck.settings import LOCK_TIMEOUT, Settings
from ruleduck.sources.keys import key_names
from ruleduck.sources.lines import open_lines
from ruleduck.sources.places import source_at
from ruleduck.store import export
from ruleduck.store.filters import Filter, ItemsetFilter, RuleFilter
from ruleduck.store.location import Store
from ruleduck.templates import render
from ruleduck.workspace import open_workspace

if TYPE_CHECKING:
    import pandas
    import polars

Query = tuple[Session, str, Mapping[str, Any]]

# What `runs.source` holds where it is not a path.
OWN_DATABASE, PYTHON_DATA, PIPED_DATA = "this database", "Python data", "piped data"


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
        with self._store.reading() as store:
            sql = render(chosen.step, schema=store.schema, filter=chosen, counting=counting)
            yield store.session, sql, {"run_id": self._run_id, **chosen.values()}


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
        return cls(**{**row, "settings": json.loads(row["settings"])}, _store=store, _data=data)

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
        return _stored(self._store, "levels WHERE run_id = $id ORDER BY size ASC", id=self.run_id)

    @property
    def segments(self) -> Rows:
        return _stored(
            self._store, "segments WHERE run_id = $id ORDER BY segment_id ASC", id=self.run_id
        )

    @property
    def left_out(self) -> Rows:
        """How many rows and baskets were not mined, by reason."""
        return _stored(self._store, "left_out WHERE run_id = $id ORDER BY reason", id=self.run_id)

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


class Results:
    """The runs in a store."""

    def __init__(self, store: Store) -> None:
        self._store = store

    def runs(self, job: str | None = None, limit: int | None = None) -> Rows:
        """Newest first."""
        return _stored(
            self._store,
            "runs WHERE job = coalesce($job, job) ORDER BY run_id DESC LIMIT $most",
            job=job,
            most=ItemsetFilter(limit=limit).limit,
        )

    def run(self, run_id: int | None = None, *, job: str | None = None) -> Run:
        """A run by its id, or else a job's latest. With only one job, its name is not needed."""
        name = self._store.name
        if run_id is not None:
            rows = list(_stored(self._store, "runs WHERE run_id::VARCHAR = $id", id=str(run_id)))
            if not rows or job not in (None, rows[0]["job"]):
                of_job = "" if job is None else f" of job {quoted(job)}"
                raise InputError(f"{name} has no run {run_id}{of_job}; `ruleduck runs` lists them")
            return Run.from_row(self._store, rows[0])

        rows = list(_stored(self._store, "latest_runs WHERE kind = 'mine' ORDER BY job"))
        latest = {row["job"]: row for row in rows}
        if not latest:
            raise InputError(f"{name} has no results yet; run `ruleduck mine` first")
        if job is None and len(latest) > 1:
            raise InputError(f"{name} has several jobs; give --job, one of {listed(latest)}")
        if job is not None and job not in latest:
            raise InputError(f"{name} has no job {quoted(job)}; {suggestion(job, latest)}")
        return Run.from_row(self._store, rows[0] if job is None else latest[job])


def open_store(
    store: str | os.PathLike[str] | Connection, *, lock_timeout: float = LOCK_TIMEOUT
) -> Results:
    """The results that are kept in a DuckDB file, or in a connection's database."""
    return Results(Store(store if isinstance(store, Connection) else Path(store), lock_timeout))


def _stored(store: Store, table_and_clauses: str, **values: Any) -> Rows:
    @contextmanager
    def open_query() -> Iterator[Query]:
        with store.reading() as opened:
            yield opened.session, f"SELECT * FROM {opened.schema}.{table_and_clauses}", values

    return Rows(open_query)
