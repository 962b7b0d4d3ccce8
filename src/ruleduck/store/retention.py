"""The order of a job's runs, and deleting the oldest."""

from collections.abc import Sequence
from typing import Any

from ruleduck.store.location import OpenStore
from ruleduck.templates import identifier, render

RunRow = dict[str, Any]


def good_runs(store: OpenStore, job: str, kind: str) -> list[RunRow]:
    """The latest first."""
    return store.session.rows(render("store/history", schema=store.schema), job=job, kind=kind)


def expired_runs(store: OpenStore, keep: int, job: str | None) -> list[int]:
    rows = store.session.rows(render("store/expired", schema=store.schema), keep=keep, job=job)
    return [row["run_id"] for row in rows]


def delete_runs(store: OpenStore, run_ids: Sequence[int]) -> None:
    if not run_ids:
        return
    # Not from the catalog, which would also list a user's own copy of some results.
    from ruleduck.store.schema import metadata

    for table in metadata.tables.values():
        if "run_id" in table.columns:
            store.session.run(
                f"DELETE FROM {store.schema}.{identifier(table.name)} "
                "WHERE run_id IN (SELECT unnest($ids))",
                {"ids": list(run_ids)},
                step=f"prune {table.name}",
            )
