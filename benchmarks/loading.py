"""`ruleduck load` under a memory limit: a large export, and then the same one rolled on."""

import sys
from collections.abc import Sequence
from pathlib import Path

import duckdb
from timing import Target, fresh_store, print_header, print_row, print_targets, time_job

# Receipts of ten lines, one every seven seconds, in twenty stores.
SALES = """
    SELECT
        hash(line // 10) % 20 + 1 AS store,
        line // 10 + 1_000_000 AS receipt,
        TIMESTAMP '2026-01-01' + to_seconds(line // 10 * 7) AS sold_at,
        'SKU-' || (hash(line) % 50_000) AS sku,
        hash(line, 1) % 3 + 1 AS quantity,
        (hash(line) % 50_000 % 2_000 + 1) / 100 AS price
    FROM range({first}, {stop}) AS lines(line)
"""
CHECKSUM = """
    SELECT count(*), sum(hash(concat_ws(' ', store, receipt, sold_at, sku, quantity, price)))
    FROM ({})
"""
MEMORY_LIMIT, MOST_MEGABYTES = "200MB", 500


def export(work: Path, lines: range, suffix: str) -> Path:
    """The file with these lines of the sales, which is made on first use."""
    path = work / f"sales-{lines.start}-{lines.stop}.{suffix}"
    if not path.exists():
        draft = path.with_stem("sales-draft")
        sales = SALES.format(first=lines.start, stop=lines.stop)
        with duckdb.connect() as connection:
            connection.execute("SET enable_progress_bar = false")
            connection.execute(f"COPY ({sales}) TO $path (FORMAT {suffix})", {"path": str(draft)})
        draft.rename(path)
    return path


def check(store: Path, n_rows: int) -> None:
    """The table must have each of the first so many lines once."""
    with duckdb.connect(store, read_only=True) as connection:
        connection.execute("SET enable_progress_bar = false")
        found = connection.sql(CHECKSUM.format("FROM sales")).fetchall()
        expected = connection.sql(CHECKSUM.format(SALES.format(first=0, stop=n_rows))).fetchall()
    if found != expected:
        sys.exit(f"the loaded table has other rows than its files: {found}, and not {expected}")


def print_loads(work: Path, n_rows: int, suffixes: Sequence[str]) -> None:
    title = f"{n_rows:,} rows, with --memory-limit {MEMORY_LIMIT}"
    print_header(title, "seconds inside the process", "processor, s", "peak MB")
    # The second export has lost a tenth of its rows at the start, and gained as many at the end.
    shift = n_rows // 10
    nights = {"first load": range(n_rows), "rolled on": range(shift, n_rows + shift)}
    targets = []
    for suffix in suffixes:
        store, inbox = fresh_store(work), work / f"sales.{suffix}"
        for night, lines in nights.items():
            inbox.unlink(missing_ok=True)
            inbox.hardlink_to(export(work, lines, suffix))
            timing = time_job("load", inbox, store, memory_limit=MEMORY_LIMIT)
            name = f"{suffix}, {night}"
            times = f"{timing.inside:.1f}", f"{timing.processor:.1f}"
            print_row([name, *times, f"{timing.megabytes:,.0f}"])
            targets.append(Target(f"{name}: peak memory", timing.megabytes, MOST_MEGABYTES, "MB"))
        check(store, n_rows + shift)
    print_targets(targets)
