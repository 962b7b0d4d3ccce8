"""Counts the itemsets of earlier rules that a run no longer has, in that run's own baskets.

The coded baskets will not do, as they lack the items that have become rare.
"""

from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from ruleduck.arrays import arrow_table, to_numpy
from ruleduck.db.scratch import scratch_folder
from ruleduck.db.templates import render
from ruleduck.db.workspace import open_workspace
from ruleduck.engines import Engine
from ruleduck.engines.duckdb import DuckDBEngine
from ruleduck.engines.spark.engine import SparkEngine
from ruleduck.journal import Journal
from ruleduck.lines.pipeline import Lines
from ruleduck.lines.spark_relation import SparkRelation
from ruleduck.settings.mining import Settings
from ruleduck.sources.files import parquet
from ruleduck.store.location import Store
from ruleduck.store.writer import RunRows

# Raising a threshold can drop millions, which would take longer to recount than they did to mine.
MOST_RECOUNTED = 100_000


@dataclass(frozen=True)
class SavedLines:
    sql: str
    key: Sequence[str]
    engine: Engine | None
    """None if any workspace can read them."""


def save_lines(lines: Lines, until: ExitStack) -> SavedLines:
    """Apart, so that neither the source nor the workspace is held until the rules are known."""
    rows, select = lines.as_read, render("history/save_lines", lines=lines)
    if isinstance(rows, SparkRelation):
        return SavedLines(rows.keep(select), lines.basket_key, SparkEngine(rows.cluster))
    path = until.enter_context(scratch_folder()) / "lines.parquet"
    statement = f"COPY (\n{select}\n) TO $path (FORMAT parquet)"
    rows.session.run(statement, {"path": str(path)}, step="history/save_lines")
    return SavedLines(parquet.scan(path), lines.basket_key, None)


def lost_itemsets(
    store: Store, run_ids: Sequence[int], rows: RunRows, journal: Journal
) -> pa.Table:
    present = {
        "ruleduck_items": rows.items,
        "ruleduck_segments": rows.segments,
        "ruleduck_itemsets": rows.itemsets(np.arange(1, len(rows.items) + 1, dtype=np.int32)),
    }
    with store.reading() as opened:
        sql = render("history/lost", schema=opened.schema, run_ids=run_ids, most=MOST_RECOUNTED + 1)
        lost = opened.session.run(sql, tables=present, step="history/lost")
    if len(lost) > MOST_RECOUNTED:
        journal.notice(
            f"More than {MOST_RECOUNTED:,} itemsets of earlier rules have gone. Only that many, "
            "the commonest, were recounted for `ruleduck changes`."
        )
    return lost.slice(0, MOST_RECOUNTED)


def count(lost: pa.Table, saved: SavedLines, settings: Settings) -> pa.Table:
    """`lost` has `segment` and `items`; the result has `count` too."""
    with open_workspace(settings) as workspace:
        coded = workspace.run(render("history/lost_codes"), tables={"itemsets": lost})
        known = workspace.run(
            "SELECT DISTINCT segment, unnest(items) AS item, unnest(codes) AS code FROM coded",
            tables={"coded": coded},
        )
        engine = saved.engine or DuckDBEngine(workspace)
        engine.keep(
            "lost_covers", "history/lost_covers", lines=saved.sql, key=saved.key, known=known
        )
        lists = coded["codes"].combine_chunks()
        codes, starts = to_numpy(lists.values), to_numpy(lists.offsets)
        sizes, counts = np.diff(starts), np.zeros(len(coded), np.int64)
        for size in np.unique(sizes).tolist():
            ids = np.flatnonzero(sizes == size)
            columns = {f"code_{at + 1}": codes[starts[ids] + at] for at in range(size)}
            found = engine.fetch("history/recount", size=size, lost=arrow_table(id=ids, **columns))
            counts[to_numpy(found["id"])] = to_numpy(found["count"])
    return arrow_table(segment=coded["segment"], items=coded["items"], count=counts)
