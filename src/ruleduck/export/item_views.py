"""A run's rows of `items` and `segment_differences`, as an export holds them."""

from collections.abc import Iterator
from contextlib import contextmanager

from ruleduck.db.session import Session, new_database
from ruleduck.db.templates import render
from ruleduck.errors import InputError
from ruleduck.export.request import DATABASE, Export
from ruleduck.results.differences import differences_of
from ruleduck.results.names import segment_of
from ruleduck.results.rows import Query, Rows
from ruleduck.results.stored import StoredRun, rows_of
from ruleduck.store.views import OWN_ITEM_COLUMNS


def chosen_rows(run: StoredRun, view: str, export: Export) -> Rows:
    """Return the rows that `--segment` and `--limit` leave."""
    segment, limit = export.settings.segment, export.settings.limit
    if segment is not None:
        with run.location.reading() as store:
            segment_of(store, run.run_id, segment)  # It refuses one that the run lacks.
    whole = _all_rows(run, view)
    # Jobs share a database's table, so its columns cannot be those of one job's products.
    packs_products = view == "items" and export.format == DATABASE

    @contextmanager
    def open_query() -> Iterator[Query]:
        table = whole.to_arrow()
        sql = render(
            "export/item_view",
            own_columns=OWN_ITEM_COLUMNS,
            product_columns=[name for name in table.column_names if name not in OWN_ITEM_COLUMNS],
            packs_products=packs_products,
        )
        with new_database() as connection:
            connection.register("whole", table)
            yield Session(connection), sql, {"segment": segment, "most": limit}

    return Rows(open_query, run.location, owns_connection=True)


def _all_rows(run: StoredRun, view: str) -> Rows:
    if view == "items":
        return rows_of(run, "item_history", "segment", "item")
    if "by" not in run.settings:
        raise InputError(f"run {run.run_id} has no segments to compare; mine with --by")
    return differences_of(run)
