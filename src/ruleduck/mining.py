"""A run's life: code the baskets, let go of the source, mine, and open the store only to commit."""

import dataclasses
import os
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any, Concatenate, ParamSpec

from ruleduck.apriori.baskets import code_baskets
from ruleduck.apriori.rules import RuleMaker
from ruleduck.apriori.search import Search
from ruleduck.apriori.tables import Tables
from ruleduck.engines.duckdb import DuckDBEngine
from ruleduck.errors import counted
from ruleduck.journal import Journal
from ruleduck.results import OWN_DATABASE, PYTHON_DATA, Run
from ruleduck.session import Connection, Session
from ruleduck.settings import Settings
from ruleduck.sources.lines import open_lines
from ruleduck.store.location import Store
from ruleduck.store.writer import RunRows, now, write_run
from ruleduck.workspace import open_workspace

P = ParamSpec("P")


def _keywords_of(
    _: Callable[P, object],
) -> Callable[[Callable[..., Run]], Callable[Concatenate[Any, P], Run]]:
    """Shows editors and type checkers the fields of `Settings` as a function's keywords."""
    return lambda function: function


@_keywords_of(Settings)
def mine(source: Any, **options: Any) -> Run:
    """Find frequent itemsets and association rules, and keep them in a store.

    `source` is a DuckDB file or connection, a relation, a data frame, an Arrow table, or a list
    of baskets. The options are those of `ruleduck mine`, spelled with underscores.

    >>> run = mine([["milk", "bread"], ["milk"]], min_count=1, min_confidence=1)
    >>> run.rules.to_arrow()["rule"].to_pylist()
    ['{bread} => {milk}']
    """
    settings = Settings.from_keywords(options)
    started_at, started, journal = now(), time.perf_counter(), Journal()
    store = _store_for(source, settings)
    store.check_writable()

    with open_workspace(settings) as workspace:
        journal.starting("Reading baskets")
        with open_lines(source, settings, workspace, journal) as lines:
            engine = DuckDBEngine(workspace)
            baskets = code_baskets(engine, lines, lines.settings, journal)
        search = Search(engine, baskets, journal)
        search.run(started)

    journal.starting("Deriving rules")
    tables = Tables(baskets, search.levels)
    rules = tables.rules(RuleMaker(baskets, search.levels).by_consequent_size())

    journal.starting(f"Writing {counted(len(rules), 'rule')}")
    census, min_counts = baskets.census, set(baskets.segments.min_counts.tolist())
    run = {
        "job": settings.job,
        "kind": "mine",
        "status": "succeeded",
        "started_at": started_at,
        "source": _describe(source, store),
        "settings": baskets.settings.to_json(),
        "n_rows": census.n_lines,
        "n_skipped_rows": census.n_lines_without_key,
        "n_baskets": census.n_baskets,
        "n_empty_baskets": census.n_empty_baskets,
        "min_count": min_counts.pop() if len(min_counts) == 1 else baskets.settings.min_count,
        "n_itemsets": tables.n_itemsets,
        "n_rules": len(rules),
        "notices": journal.notices,
    }
    rows = RunRows(
        run=run,
        levels=map(dataclasses.asdict, search.reports),
        segments=baskets.segments.to_arrow().rename_columns({"segment_name": "segment"}),
        items=tables.items(),
        itemsets=tables.itemsets,
        rules=rules,
    )
    return Run.from_row(store, write_run(store, rows), None if _is_path(source) else source)


def _is_path(source: Any) -> bool:
    return isinstance(source, str | os.PathLike)


def _describe(source: Any, store: Store) -> str:
    place = Path(source).expanduser().absolute() if _is_path(source) else source
    if isinstance(place, Path | Connection) and place == store.place:
        return OWN_DATABASE
    return str(place) if isinstance(place, Path) else PYTHON_DATA


def _store_for(source: Any, settings: Settings) -> Store:
    if settings.store == ":memory:":
        return Store.in_memory()
    if settings.store is not None or _is_path(source):
        return Store(Path(settings.store or source), float(settings.lock_timeout))
    if isinstance(source, Connection) and Session(source).is_writable():
        return Store(source)
    return Store.in_memory()
