"""A mining run: code the baskets, let go of the source, search, and derive the rules."""

import dataclasses
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from ruleduck.api.handles.mining_run import Run
from ruleduck.apriori.baskets import code_baskets
from ruleduck.apriori.driver import mine_baskets
from ruleduck.apriori.summary import Summary, facts_of_source, segment_rows
from ruleduck.db.session import Session
from ruleduck.db.workspace import open_workspace
from ruleduck.engines import Engine
from ruleduck.engines.duckdb import DuckDBEngine
from ruleduck.engines.spark.cluster import Cluster, open_cluster
from ruleduck.engines.spark.engine import SparkEngine
from ruleduck.errors import InputError, counted
from ruleduck.history.attempt import Attempt
from ruleduck.history.tracker import Tracker
from ruleduck.journal import Journal
from ruleduck.lines import spark
from ruleduck.lines.pipeline import Lines, open_lines
from ruleduck.lines.slips import report_case
from ruleduck.lines.spark_relation import on_cluster
from ruleduck.settings.mining import Settings
from ruleduck.settings.signatures import SourceLike, arguments, takes
from ruleduck.sources.source import OnSpark, Paths, Source, parse_source
from ruleduck.sources.spark import addresses
from ruleduck.store.writer import RunRows


@arguments
class _MineArguments(Settings):
    source: SourceLike


@takes(_MineArguments)
def mine(source: SourceLike, **options: Any) -> Run:
    """Find frequent itemsets and association rules, and keep them in a store.

    `source` is a file, a folder, a pattern of files, the URL of a database or an object store, a
    DuckDB connection or relation, a data frame, an Arrow table or dataset, a Delta table, a list
    of baskets, or a Spark session or DataFrame.
    The options are those of `ruleduck mine`, spelled with underscores.

    >>> run = mine([["milk", "bread"], ["milk"]], min_count=1, min_confidence=1)
    >>> run.rules.to_arrow()["rule"].to_pylist()
    ['{bread} => {milk}']
    """
    parsed, settings = _with_engine(parse_source(source), options)
    with Attempt("mine", parsed, settings) as attempt:
        tracker = Tracker(attempt, settings)
        with _cluster_for(parsed, settings) as (cluster, reader):
            row = tracker.commit(_find(parsed, tracker, cluster, reader))
    unstored: dict[str, Any] = {}
    if _must_be_held(parsed):
        unstored["source"] = parsed
    if settings.products is not None and _must_be_held(parse_source(settings.products)):
        unstored["products"] = settings.products
    return Run.from_row(attempt.store, row, _unstored=unstored)


def _must_be_held(source: Source) -> bool:
    """Whether it can be read again, but not by the address that the store keeps."""
    return not isinstance(source, Paths) and source.can_be_read_again


def _with_engine(source: Source, options: dict[str, Any]) -> tuple[Source, Settings]:
    if isinstance(source, OnSpark):
        if options.get("engine") == "duckdb":
            raise InputError('--engine is "duckdb", and only Spark can read this source')
        options = {**options, "engine": options.get("engine") or "spark"}
    elif addresses.url_of(source) and (options.get("master") or options.get("scratch")):
        options = {**options, "engine": options.get("engine") or "spark"}
    settings = Settings.from_keywords(options)
    return addresses.expanded(source) if settings.engine == "spark" else source, settings


@contextmanager
def _cluster_for(
    source: Source, settings: Settings
) -> Iterator[tuple[Cluster | None, spark.SparkReader | None]]:
    """The cluster that counts, if any, and its way to the source, if it can read that itself."""
    if settings.engine != "spark":
        yield None, None
        return
    if settings.context:
        raise InputError("--context does not run on Spark; mine with --engine duckdb")
    if is_read_there := addresses.is_read_by_spark(source):
        spark.check_settings(settings)
    with open_cluster(settings, addresses.session_of(source)) as cluster:
        yield cluster, spark.SparkReader(source, cluster) if is_read_there else None


def _find(
    source: Source, tracker: Tracker, cluster: Cluster | None, reader: spark.SparkReader | None
) -> RunRows | None:
    """The run's rows, or None if the job has them already."""
    settings, journal, started = tracker.settings, tracker.journal, time.perf_counter()
    with open_workspace(settings) as workspace:
        journal.starting("Reading baskets")
        with open_lines(
            source, settings, workspace, journal, tracker.kept, on_spark=reader
        ) as lines:
            if not tracker.needs_mining(lines):
                return None
            engine: Engine = SparkEngine(cluster) if cluster else DuckDBEngine(workspace)
            placed = on_cluster(lines, cluster) if cluster else lines
            baskets = code_baskets(engine, placed, lines.settings, journal, tracker.is_tracked)
        if not lines.is_surveyed:  # Only the items that may be frequent, as they cost no pass.
            report_case(baskets.items.distinct_names.to_pylist(), journal)
        baskets = tracker.pins.applied_to(baskets)
        summary = mine_baskets(engine, baskets, journal, started, tracker.pins.has_support)
        rows = _rows(summary, lines, workspace, journal)
        tracker.observe(engine, baskets, rows, lines.labels)
    journal.starting(f"Writing {counted(len(rows.rules), 'rule')}")
    return rows


def _rows(summary: Summary, lines: Lines, workspace: Session, journal: Journal) -> RunRows:
    tables = summary.tables
    items = summary.items(lines.labels)
    run = {
        **facts_of_source(summary.baskets.census, lines, journal),
        "settings": summary.baskets.settings.to_json(),
        "min_count": summary.min_count,
        "n_itemsets": tables.n_kept,
        "n_rules": len(tables.rules),
    }
    rows = RunRows(
        run=run,
        levels=map(dataclasses.asdict, summary.reports),
        segments=segment_rows(summary.baskets),
        items=items,
        itemsets=tables.stored_itemsets,
        rules=tables.rules,
        evidence=tables.evidence,
        verdicts=tables.verdicts,
        side_revenues=tables.side_revenues,
        differences=tables.differences,
        context_items=lines.context.rows,
        ancestors=lines.ancestors,
        left_out=map(dataclasses.asdict, journal.left_out),
    )
    if (described := lines.item_columns) is None:
        return rows
    values = described.stored_values(workspace, items, lines.ancestors, not lines.settings.level)
    return dataclasses.replace(rows, item_columns=described.stored_columns(), item_values=values)
