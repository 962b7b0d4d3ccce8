"""A run's life: code the baskets, let go of the source, mine, and open the store only to commit."""

import dataclasses
import time
from collections.abc import Iterator
from typing import Any

import pyarrow as pa

from ruleduck.apriori.baskets import code_baskets
from ruleduck.apriori.finding import Finder
from ruleduck.engines.duckdb import DuckDBEngine
from ruleduck.errors import counted
from ruleduck.journal import Journal, LeftOut
from ruleduck.options import keywords_of
from ruleduck.results.run import OWN_DATABASE, PIPED_DATA, PYTHON_DATA, Run
from ruleduck.session import Connection, Session
from ruleduck.settings import DEFAULT_STORE, Settings
from ruleduck.sources import places
from ruleduck.sources.definition import report_case
from ruleduck.sources.lines import open_lines
from ruleduck.store.location import Store
from ruleduck.store.writer import RunRows, now, write_run
from ruleduck.workspace import open_workspace


@keywords_of(Settings)
def mine(source: Any, **options: Any) -> Run:
    """Find frequent itemsets and association rules, and keep them in a store.

    `source` is a file, a pattern of files, a database's URL, a DuckDB connection or relation, a
    data frame, an Arrow table, or a list of baskets.
    The options are those of `ruleduck mine`, spelled with underscores.

    >>> run = mine([["milk", "bread"], ["milk"]], min_count=1, min_confidence=1)
    >>> run.rules.to_arrow()["rule"].to_pylist()
    ['{bread} => {milk}']
    """
    settings = Settings.from_keywords(options)
    started_at, started, journal = now(), time.perf_counter(), Journal()
    store = _store_for(source, settings)
    store.check_writable()
    address = _describe(source, store)

    with open_workspace(settings) as workspace:
        journal.starting("Reading baskets")
        with open_lines(source, settings, workspace, journal) as lines:
            engine = DuckDBEngine(workspace)
            baskets = code_baskets(engine, lines, lines.settings, journal)
        if lines.is_in_place:  # Only the items that may be frequent, as they cost no pass.
            report_case(baskets.items.distinct_names.to_pylist(), journal)
        found = Finder(engine, baskets, journal, started).find()

    patterns, census = found.patterns, baskets.census
    journal.starting(f"Writing {counted(len(patterns.rules), 'rule')}")
    n_removed_rows = sum(each.n_rows for each in journal.left_out if each.n_baskets)
    if census.n_lines_without_key:
        journal.left_out.append(LeftOut("no_key", census.n_lines_without_key))
    run = {
        "job": settings.job,
        "kind": "mine",
        "status": "succeeded",
        "started_at": started_at,
        "source": address,
        "settings": found.baskets.settings.to_json(),
        "n_rows": census.n_lines + n_removed_rows,
        "n_skipped_rows": census.n_lines_without_key,
        "n_baskets": census.n_baskets,
        "n_empty_baskets": census.n_empty_baskets,
        "min_count": found.min_count,
        "n_itemsets": patterns.n_kept,
        "n_rules": len(patterns.rules),
        "notices": journal.notices,
    }
    rows = RunRows(
        run=run,
        levels=map(dataclasses.asdict, found.reports),
        segments=found.segments(),
        items=found.items(lines.labels),
        itemsets=patterns.stored_itemsets,
        rules=patterns.rules,
        evidence=patterns.evidence,
        left_out=map(dataclasses.asdict, journal.left_out),
    )
    is_reopened_by_address = places.is_named(source) and not places.is_url(source)
    is_spent = isinstance(source, Iterator | pa.RecordBatchReader)
    kept = None if is_reopened_by_address or is_spent else source
    return Run.from_row(store, write_run(store, rows), kept)


def _describe(source: Any, store: Store) -> str:
    if not places.is_named(source):
        return OWN_DATABASE if source is store.place else PYTHON_DATA
    address = places.address_of(source) or PIPED_DATA
    return OWN_DATABASE if address == str(store.place) else address


def _store_for(source: Any, settings: Settings) -> Store:
    if settings.store is not None or places.is_named(source):
        place = settings.store or places.database_file(source) or DEFAULT_STORE
        return Store.at(place, settings.lock_timeout)
    if isinstance(source, Connection) and Session(source).is_writable():
        return Store(source)
    return Store.in_memory()
