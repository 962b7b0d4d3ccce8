"""Mining 30 million lines from a partitioned folder, beside the same rows in a DuckDB table."""

from pathlib import Path

import duckdb
from timing import Target, fresh_store, medians, print_header, print_row, print_targets, time_job
from workloads import prepare

OPTIONS = {"min_support": "0.0005", "min_confidence": "0.5"}
N_DAYS = 365
MOST_SLOWDOWN = 1.3
ITEM_TYPES = {"text": "VARCHAR", "integer": "INTEGER"}


def _prepared(work: Path, item_type: str) -> tuple[Path, Path]:
    """The lines of shop-3M, with a day each, as a table and as a folder."""
    table, folder = work / f"dated-{item_type}.duckdb", work / f"dated-{item_type}"
    if not folder.exists():
        shop = prepare("shop_3m", work, work)  # It is generated, and needs no data.
        table.unlink(missing_ok=True)
        with duckdb.connect(table) as connection:
            connection.execute("SET enable_progress_bar = false")
            connection.execute("ATTACH ? AS shop (READ_ONLY)", [str(shop)])
            connection.execute(
                f"""
                CREATE TABLE sales AS
                SELECT
                    basket,
                    item::{ITEM_TYPES[item_type]} AS item,
                    DATE '2026-01-01' + (basket * {N_DAYS} // 3_000_000)::INTEGER AS day
                FROM shop.sales
                """
            )
            draft = work / "dated-draft"
            copy = "COPY sales TO ? (FORMAT parquet, PARTITION_BY day, OVERWRITE)"
            connection.execute(copy, [str(draft)])
        draft.rename(folder)
    return table, folder


def print_lakes(work: Path, repeats: int) -> None:
    print_header("shop-3M with", "a table", f"a folder of {N_DAYS} days", "ratio", "MB of each")
    targets = []
    for item_type in ITEM_TYPES:
        sources = _prepared(work, item_type)
        # The sources take turns, so that a slow spell of the machine is shared between them.
        rounds = [
            [time_job("ruleduck", source, fresh_store(work), **OPTIONS) for source in sources]
            for _ in range(repeats)
        ]
        table, folder = map(medians, zip(*rounds, strict=True))
        times = (f"{each:.2f}" for each in (table.inside, folder.inside))
        ratio = f"{folder.inside / table.inside:.2f}×"
        memory = f"{table.megabytes:,.0f}, {folder.megabytes:,.0f}"
        print_row([f"{item_type} items", *times, ratio, memory])
        name = f"the folder with {item_type} items: {MOST_SLOWDOWN}× the table"
        targets.append(Target(name, folder.inside, MOST_SLOWDOWN * table.inside))
    print_targets(targets)
