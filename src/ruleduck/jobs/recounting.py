"""Counts the itemsets of earlier rules that a run no longer has, in that run's own baskets.

The coded baskets will not do, as they lack the items that have become rare.
"""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pyarrow as pa

from ruleduck.engines.duckdb import DuckDBEngine
from ruleduck.journal import Journal
from ruleduck.session import Session
from ruleduck.settings import Settings
from ruleduck.sources.grids import path_literal
from ruleduck.sources.lines import Lines
from ruleduck.store.location import Store
from ruleduck.store.writer import RunRows
from ruleduck.templates import render
from ruleduck.workspace import open_workspace

# Raising a threshold can drop millions, which would take longer to recount than they did to mine.
MOST_RECOUNTED = 100_000


def save_lines(workspace: Session, lines: Lines, path: Path) -> None:
    """To a file, so that neither the source nor the workspace is held until the rules are known."""
    workspace.run(
        render("jobs/save_lines", lines=lines), {"path": str(path)}, step="jobs/save_lines"
    )


def lost_itemsets(
    store: Store, run_ids: Sequence[int], rows: RunRows, journal: Journal
) -> pa.Table:
    present = {
        "ruleduck_items": rows.items,
        "ruleduck_segments": rows.segments,
        "ruleduck_itemsets": rows.itemsets(np.arange(1, len(rows.items) + 1, dtype=np.int32)),
    }
    with store.reading() as opened:
        sql = render("jobs/lost", schema=opened.schema, run_ids=run_ids, most=MOST_RECOUNTED + 1)
        lost = opened.session.run(sql, tables=present, step="jobs/lost")
    if len(lost) > MOST_RECOUNTED:
        journal.notice(
            f"More than {MOST_RECOUNTED:,} itemsets of earlier rules have gone. Only that many, "
            "the commonest, were recounted for `ruleduck changes`."
        )
    return lost.slice(0, MOST_RECOUNTED)


def count(lost: pa.Table, saved_lines: Path, settings: Settings) -> pa.Table:
    """`lost` has `segment` and `items`; the result has `count` too."""
    with open_workspace(settings) as workspace:
        engine, lines = DuckDBEngine(workspace), f"read_parquet({path_literal(saved_lines)})"
        engine.keep("lost", "jobs/lost_codes", itemsets=lost)
        engine.keep("covers", "jobs/lost_covers", lines=lines)
        sizes = workspace.run("SELECT DISTINCT len(items) FROM lost")[0].to_pylist()
        return pa.concat_tables(engine.fetch("jobs/recount", size=size) for size in sizes)
