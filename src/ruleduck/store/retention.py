"""The order of a job's runs, and deleting the oldest."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from ruleduck.db.templates import render
from ruleduck.store.location import OpenStore, Store

RunRow = dict[str, Any]
"""A row of the table `runs`."""

# The tables that have a `run_id`. The catalog would also list a user's own copy of some results.
TABLES_OF_RUNS = (
    "runs",
    "levels",
    "segments",
    "left_out",
    "days",
    "item_counts",
    "stored_recounts",
    "stored_itemsets",
    "stored_rules",
    "stored_evidence",
    "stored_verdicts",
    "stored_side_revenues",
    "stored_differences",
    "stored_ancestors",
    "stored_context_items",
    "stored_item_columns",
    "stored_item_values",
    "stored_models",
    "stored_model_rules",
    "stored_conditions",
    "stored_terms",
    "stored_searches",
    "stored_subgroups",
    "stored_offer_items",
    "stored_offer_rules",
    "stored_offer_pages",
    "stored_histories",
    "stored_substitutes",
)


def good_runs(store: OpenStore, job: str, kind: str) -> list[RunRow]:
    """List a job's runs that have results of their own, the latest first."""
    return store.session.rows(render("store/good_runs", schema=store.schema), job=job, kind=kind)


def expired_runs(store: OpenStore, keep: int, job: str | None) -> list[int]:
    """List the ids of the runs beyond the latest `keep`, of one job or of each."""
    rows = store.session.rows(render("store/expired", schema=store.schema), keep=keep, job=job)
    return [row["run_id"] for row in rows]


def describe_space(store: Store) -> str | None:
    """Say how large a store's file is, and how much of it is free. A connection gets None.

    DuckDB shortens a file only by the free blocks at its end. Moving the rest would mean copying
    the whole database, with whatever else its owner keeps there.
    """
    if not isinstance(store.place, Path):
        return None
    with store.reading() as opened:
        used_bytes = opened.session.value(render("store/used_bytes"), catalog=opened.catalog)
        file_bytes = store.place.stat().st_size
    free_bytes = max(file_bytes - used_bytes, 0)
    return (
        f"The file is {file_bytes / 1e6:,.1f} MB. Of that, {free_bytes / 1e6:,.1f} MB is free, "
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
