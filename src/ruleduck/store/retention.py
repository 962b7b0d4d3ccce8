"""The order of a job's runs, and deleting the oldest."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from ruleduck.db.templates import render
from ruleduck.store.location import OpenStore, Store

RunRow = dict[str, Any]

# Not from the catalog, which would also list a user's own copy of some results.
TABLES_OF_RUNS = (
    *("runs", "levels", "segments", "left_out", "days", "item_counts", "stored_recounts"),
    *("stored_itemsets", "stored_rules", "stored_evidence", "stored_ancestors"),
    *("stored_models", "stored_model_rules", "stored_conditions", "stored_terms"),
    *("stored_searches", "stored_subgroups"),
)


def good_runs(store: OpenStore, job: str, kind: str) -> list[RunRow]:
    """The latest first."""
    return store.session.rows(render("store/history", schema=store.schema), job=job, kind=kind)


def expired_runs(store: OpenStore, keep: int, job: str | None) -> list[int]:
    rows = store.session.rows(render("store/expired", schema=store.schema), keep=keep, job=job)
    return [row["run_id"] for row in rows]


def describe_space(store: Store) -> str | None:
    """How large a store's file is, and how much of it later runs can fill. None for a connection.

    DuckDB shortens a file only by the free blocks at its end. Moving the rest would mean copying
    the whole database, with whatever else its owner keeps there.
    """
    if not isinstance(store.place, Path):
        return None
    with store.reading() as opened:
        sql = (
            "SELECT used_blocks * block_size FROM pragma_database_size() WHERE database_name = $it"
        )
        used, size = opened.session.value(sql, it=opened.catalog), store.place.stat().st_size
    return (
        f"The file is {size / 1e6:,.1f} MB. Of that, {max(size - used, 0) / 1e6:,.1f} MB is free, "
        "and later runs use it again."
    )


def delete_runs(store: OpenStore, run_ids: Sequence[int]) -> None:
    if not run_ids:
        return
    for table in TABLES_OF_RUNS:
        store.session.run(
            f"DELETE FROM {store.schema}.{table} WHERE run_id IN (SELECT unnest($ids))",
            {"ids": list(run_ids)},
            step=f"prune {table}",
        )
