"""Mining 30 million lines from a partitioned folder, beside the same rows in a DuckDB table."""

from pathlib import Path

import duckdb
from timing import Target, fresh_store, medians, print_header, print_row, print_targets, time_job
from workloads import prepare

OPTIONS = {"min_support": "0.0005", "min_confidence": "0.5"}
N_DAYS = 365
MOST_SLOWDOWN = 1.3
WITH_DAYS = f"""
    SELECT basket, item, DATE '2026-01-01' + (basket * {N_DAYS} // 3_000_000)::INTEGER AS day
    FROM shop.sales
"""


def _prepared(work: Path) -> dict[str, Path]:
    """The lines of shop-3M, with a day each, in the forms that are compared."""
    table, folder = work / "dated.duckdb", work / "dated"
    if not folder.exists():
        shop = prepare("shop_3m", work, work)  # It is generated, and needs no data.
        table.unlink(missing_ok=True)
        with duckdb.connect(table) as connection:
            connection.execute("SET enable_progress_bar = false")
            connection.execute("ATTACH ? AS shop (READ_ONLY)", [str(shop)])
            connection.execute(f"CREATE TABLE sales AS {WITH_DAYS}")
            draft = work / "dated-draft"
            copy = "COPY sales TO ? (FORMAT parquet, PARTITION_BY day, OVERWRITE)"
            connection.execute(copy, [str(draft)])
        draft.rename(folder)
    return {"a DuckDB table": table, f"a folder of {N_DAYS} days": folder}


def print_lakes(work: Path, repeats: int) -> None:
    sources = _prepared(work)
    # The sources take turns, so that a slow spell of the machine is shared between them.
    rounds = [
        [time_job("ruleduck", source, fresh_store(work), **OPTIONS) for source in sources.values()]
        for _ in range(repeats)
    ]
    table, folder = timings = list(map(medians, zip(*rounds, strict=True)))
    print_header("shop-3M from", "seconds inside the process", "processor seconds", "peak MB")
    for name, each in zip(sources, timings, strict=True):
        print_row([name, f"{each.inside:.2f}", f"{each.processor:.2f}", f"{each.megabytes:,.0f}"])
    name = f"the folder: {MOST_SLOWDOWN}× the table"
    print_targets([Target(name, folder.inside, MOST_SLOWDOWN * table.inside)])
