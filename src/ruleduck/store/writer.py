"""Writes a run's rows, inside the transaction that the caller has open."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any

import pyarrow as pa

from ruleduck.arrays import Ints, to_numpy
from ruleduck.db.templates import render
from ruleduck.privacy import variables
from ruleduck.store import views
from ruleduck.store.location import OpenStore

# DuckDB keeps a table in groups of so many rows.
ROW_GROUP_SIZE = 122_880


@dataclass(frozen=True)
class RunRows:
    """A run's rows for each table, without `run_id`."""

    run: Mapping[str, Any]
    levels: Iterable[Mapping[str, Any]]
    segments: pa.Table
    items: pa.Table
    """It has the columns `place`, `item` and `label`."""
    itemsets: Callable[[Ints], pa.Table]
    """It makes the rows once it is given the stored id of each of `items`."""
    rules: pa.Table
    evidence: pa.Table | None = None
    verdicts: pa.Table | None = None
    side_revenues: pa.Table | None = None
    differences: pa.Table | None = None
    ancestors: pa.Table | None = None
    context_items: pa.Table | None = None
    left_out: Iterable[Mapping[str, Any]] = ()
    item_columns: Iterable[Mapping[str, Any]] = ()
    item_values: pa.Table | None = None


def now() -> datetime:
    """Return the time in UTC, as `runs` keeps it."""
    return datetime.now(UTC).replace(tzinfo=None)


def next_run_id(store: OpenStore) -> int:
    return int(store.session.value(f"SELECT coalesce(max(run_id), 0) + 1 FROM {store.schema}.runs"))


def write_results(store: OpenStore, run_id: int, rows: RunRows) -> None:
    """Write everything but the row of `runs`."""
    insert_table(store, "segments", run_id, rows.segments)
    item_ids = _register_items(store, rows.items)
    insert_table(store, "stored_itemsets", run_id, rows.itemsets(item_ids))
    insert_table(store, "stored_rules", run_id, rows.rules)
    optional = {
        "stored_evidence": rows.evidence,
        "stored_verdicts": rows.verdicts,
        "stored_side_revenues": rows.side_revenues,
        "stored_differences": rows.differences,
        "stored_ancestors": rows.ancestors,
        "stored_context_items": rows.context_items,
        "stored_item_values": rows.item_values,
    }
    for table, its_rows in optional.items():
        if its_rows:
            insert_table(store, table, run_id, its_rows)
    if item_columns := [{"run_id": run_id, **row} for row in rows.item_columns]:
        insert_rows(store, "stored_item_columns", item_columns)
        views.replace_items(store.session, store.schema)
    insert_rows(store, "levels", [{"run_id": run_id, **level} for level in rows.levels])
    if left_out := [{"run_id": run_id, **row} for row in rows.left_out]:
        insert_rows(store, "left_out", left_out)


def add_run(store: OpenStore, row: Mapping[str, Any]) -> dict[str, Any]:
    """Write the row of `runs`, and return it with all its columns."""
    (added,) = insert_rows(store, "runs", [{**row, "finished_at": now()}])
    return added


def conceal_earlier_runs(store: OpenStore, job: str) -> None:
    """Hide any value in a job's stored runs that has since become one of its variables."""
    if not variables.is_hiding():
        return
    for row in store.session.rows(render("store/quoting_columns", schema=store.schema), job=job):
        concealed = variables.concealed_run(row)
        if concealed != row:
            store.session.run(render("store/conceal_run", schema=store.schema), concealed)


def insert_table(store: OpenStore, table: str, run_id: int, rows: pa.Table) -> None:
    """Add many rows of one run. They come without the column `run_id`."""
    sql = render("store/insert_table", schema=store.schema, table=table, run_id=run_id)
    store.session.run(sql, tables={"ruleduck_rows": _in_row_groups(rows)}, step=f"write {table}")


def insert_rows(store: OpenStore, table: str, rows: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """Add one row or a few, all with the same keys, and return them as they were stored."""
    columns = {name: [row[name] for row in rows] for name in rows[0]}
    sql = render("store/insert_rows", schema=store.schema, table=table, columns=list(columns))
    return store.session.rows(sql, **columns)


def _register_items(store: OpenStore, items: pa.Table) -> Ints:
    """Add the items that are new to the store, and return the stored id of every item."""

    def run(step: str, rows: pa.Table) -> pa.Table:
        sql = render(step, schema=store.schema)
        return store.session.run(sql, tables={"ruleduck_items": rows}, step=step)

    numbered = run("store/item_ids", items)
    if any(chunk.true_count for chunk in numbered["is_new"].chunks):
        run("store/add_items", numbered)
    return to_numpy(numbered["item_id"])


def _in_row_groups(rows: pa.Table) -> pa.RecordBatchReader:
    """Batches of other sizes leave part-filled row groups, which DuckDB then writes again."""
    starts = range(0, len(rows), ROW_GROUP_SIZE)
    groups = (rows.slice(start, ROW_GROUP_SIZE).combine_chunks() for start in starts)
    batches = (group.to_batches()[0] for group in groups)
    return pa.RecordBatchReader.from_batches(rows.schema, batches)
