"""Writes a run's rows, inside the transaction that the caller has open."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any

import pyarrow as pa

from ruleduck.arrays import Ints, to_numpy
from ruleduck.db.templates import render
from ruleduck.privacy import variables
from ruleduck.store.location import OpenStore

ROW_GROUP_SIZE = 122_880


@dataclass(frozen=True)
class RunRows:
    """A run's rows for each table, without `run_id`."""

    run: Mapping[str, Any]
    levels: Iterable[Mapping[str, Any]]
    segments: pa.Table
    items: pa.Table
    """`place`, `item` and `label`."""
    itemsets: Callable[[Ints], pa.Table]
    """Given the stored id of each of `items`."""
    rules: pa.Table
    evidence: pa.Table | None = None
    ancestors: pa.Table | None = None
    left_out: Iterable[Mapping[str, Any]] = ()


def now() -> datetime:
    """The time in UTC, as `runs` keeps it."""
    return datetime.now(UTC).replace(tzinfo=None)


def write_results(store: OpenStore, run_id: int, rows: RunRows) -> None:
    """Everything but the row of `runs`."""
    insert_table(store, "segments", run_id, rows.segments)
    insert_table(store, "stored_itemsets", run_id, rows.itemsets(_item_ids(store, rows.items)))
    insert_table(store, "stored_rules", run_id, rows.rules)
    for table, optional in ("stored_evidence", rows.evidence), ("stored_ancestors", rows.ancestors):
        if optional:
            insert_table(store, table, run_id, optional)
    insert_rows(store, "levels", [{"run_id": run_id, **level} for level in rows.levels])
    if left_out := [{"run_id": run_id, **row} for row in rows.left_out]:
        insert_rows(store, "left_out", left_out)


def add_run(store: OpenStore, row: Mapping[str, Any]) -> dict[str, Any]:
    """Returns the new row of `runs`."""
    return insert_rows(store, "runs", [{**row, "finished_at": now()}])[0]


def conceal_earlier_runs(store: OpenStore, job: str) -> None:
    """A run may have been stored with a value that has since become one of the job's variables."""
    if not variables.is_hiding():
        return
    sql = (
        f"SELECT run_id, source, settings, error, notices FROM {store.schema}.runs WHERE job = $job"
    )
    for row in store.session.rows(sql, job=job):
        if (public := variables.concealed_run(row)) != row:
            store.session.run(render("store/conceal_run", schema=store.schema), public)


def next_run_id(store: OpenStore) -> int:
    return int(store.session.value(f"SELECT coalesce(max(run_id), 0) + 1 FROM {store.schema}.runs"))


def _item_ids(store: OpenStore, items: pa.Table) -> Ints:
    def run(step: str, rows: pa.Table) -> pa.Table:
        sql = render(step, schema=store.schema)
        return store.session.run(sql, tables={"ruleduck_items": rows}, step=step)

    found = run("store/item_ids", items)
    if any(chunk.true_count for chunk in found["is_new"].chunks):
        run("store/add_items", found)
    return to_numpy(found["item_id"])


def insert_table(store: OpenStore, table: str, run_id: int, rows: pa.Table) -> None:
    store.session.run(
        f"INSERT INTO {store.schema}.{table} BY NAME "
        f"SELECT {run_id} AS run_id, * FROM ruleduck_rows",
        tables={"ruleduck_rows": _in_row_groups(rows)},
        step=f"write {table}",
    )


def _in_row_groups(rows: pa.Table) -> pa.RecordBatchReader:
    """Batches of other sizes leave part-filled row groups, which DuckDB then writes again."""
    starts = range(0, len(rows), ROW_GROUP_SIZE)
    groups = (rows.slice(start, ROW_GROUP_SIZE).combine_chunks() for start in starts)
    return pa.RecordBatchReader.from_batches(rows.schema, (each.to_batches()[0] for each in groups))


def insert_rows(store: OpenStore, table: str, rows: list[dict[str, Any]]) -> list[dict[str, Any]]:
    columns = {name: [row[name] for row in rows] for name in rows[0]}
    selected = ", ".join(f"unnest(${name}) AS {name}" for name in columns)
    sql = f"INSERT INTO {store.schema}.{table} BY NAME SELECT {selected} RETURNING *"
    return store.session.rows(sql, **columns)
