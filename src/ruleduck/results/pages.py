"""Reads the list, or page, that a run of `offers` or `substitutes` has for each item."""

from typing import Any

from ruleduck.db.templates import render
from ruleduck.results.names import segment_of
from ruleduck.results.rows import Rows, stored_rows
from ruleduck.results.stored import StoredRun

VIEW_OF_ALL_RUNS = {"offers": "offer_history", "substitutes": "substitute_history"}
CHOSEN_ROWS = """
    WHERE run_id = $id AND ($segment::VARCHAR IS NULL OR segment = $segment)
    ORDER BY segment ASC, item ASC, rank ASC LIMIT $most
"""
EACH_PAIR_ONCE = """
    WHERE run_id = $id
    QUALIFY row_number() OVER (
        PARTITION BY segment, least(item, substitute), greatest(item, substitute)
        ORDER BY customers ASC, item ASC
    ) = 1
    ORDER BY score DESC, segment ASC, item ASC, rank ASC LIMIT $most
"""


def pages_of(run: StoredRun, segment: str | None = None, limit: int | None = None) -> Rows:
    """Return the run's rows of the view of its kind, page by page."""
    if segment is not None:
        with run.location.reading() as store:
            segment_of(store, run.run_id, segment)  # It refuses one that the run lacks.
    values = {"id": run.run_id, "segment": segment, "most": limit}
    return stored_rows(run.location, VIEW_OF_ALL_RUNS[run.kind], CHOSEN_ROWS, **values)


def surest_substitutes(run: StoredRun, most: int) -> list[dict[str, Any]]:
    """Return the pairs with the highest scores, each under its item of fewer customers."""
    view = VIEW_OF_ALL_RUNS[run.kind]
    return list(stored_rows(run.location, view, EACH_PAIR_ONCE, id=run.run_id, most=most))


def first_pages(run: StoredRun, most: int) -> list[dict[str, Any]]:
    """Return the `segment`, `label` and `offer_labels` of the best sellers that have rules."""
    with run.location.reading(all_views=False) as store:
        sql = render("results/first_pages", schema=store.schema)
        return store.session.rows(sql, run_id=run.run_id, most=most)


def count_pages(run: StoredRun) -> dict[str, int]:
    """Count the run's pages by their `reason`."""
    with run.location.reading(all_views=False) as store:
        sql = render("results/page_counts", schema=store.schema)
        return {row["reason"]: row["n_pages"] for row in store.session.rows(sql, run_id=run.run_id)}
