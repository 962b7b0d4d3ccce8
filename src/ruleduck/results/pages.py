"""Reads the product pages of a run of `offers`."""

from typing import Any, cast

from ruleduck.db.templates import render
from ruleduck.results.names import segment_of
from ruleduck.results.row_types import PageOffer
from ruleduck.results.rows import Rows, stored_rows
from ruleduck.results.stored import StoredRun

CHOSEN_ROWS = """
    WHERE run_id = $id AND ($segment::VARCHAR IS NULL OR segment = $segment)
    ORDER BY segment ASC, item ASC, rank ASC LIMIT $most
"""


def pages_of(
    run: StoredRun, segment: str | None = None, limit: int | None = None
) -> Rows[PageOffer]:
    """Return the run's rows of the view `offers`, page by page."""
    if segment is not None:
        with run.location.reading() as store:
            segment_of(store, run.run_id, segment)  # It refuses one that the run lacks.
    values = {"id": run.run_id, "segment": segment, "most": limit}
    return cast(Rows[PageOffer], stored_rows(run.location, "offer_history", CHOSEN_ROWS, **values))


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
