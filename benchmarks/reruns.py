"""What a named job costs beside a plain run, what skipping saves, and how long `changes` takes."""

import tempfile
from pathlib import Path
from statistics import median

import duckdb
from timing import print_header, print_row, seconds

import ruleduck

REPEATS = 3
COPIES = """
    CREATE TABLE sales AS
    SELECT InvoiceNo || '-' || copy AS invoice, StockCode AS sku, InvoiceDate AS sold
    FROM read_parquet($path), range($copies) AS copies(copy)
    ORDER BY sold
"""


def measure(data: Path, shop: Path, copies: int, support: float) -> list[object]:
    with duckdb.connect(shop) as connection:
        path = str(data / "sales/online_retail.parquet")
        connection.execute(COPIES, {"path": path, "copies": copies})
    common = {"basket": "invoice", "item": "sku", "min_support": support, "min_confidence": 0.5}

    def night(day: int) -> ruleduck.Run:
        window = {"time": "sold", "window": "90d", "as_of": f"2011-12-0{day}"}
        return ruleduck.mine(shop, job="nightly", **window, **common)

    def plain() -> ruleduck.Run:
        return ruleduck.mine(
            shop, where="sold::DATE BETWEEN '2011-09-08' AND '2011-12-06'", **common
        )

    def changes() -> object:
        found = ruleduck.open_store(shop).changes(job="nightly")
        return found.health, *(
            part.to_arrow() for part in (found.items, found.shifts, found.collapsed)
        )

    run = night(4)
    rounds = [
        [seconds(each) for each in (plain, lambda d=day: night(d), lambda d=day: night(d), changes)]
        for day in range(5, 5 + REPEATS)
    ]
    medians = [f"{median(column):.2f}" for column in zip(*rounds, strict=True)]
    return [copies, support, f"{run.n_rows:,}", f"{run.n_rules:,}", *medians]


def print_rerun_costs(data: Path) -> None:
    print_header("copies", "support", "lines", "rules", "plain", "a night", "skipped", "changes")
    for copies, support in (1, 0.015), (1, 0.007), (10, 0.01):
        with tempfile.TemporaryDirectory() as folder:
            print_row(measure(data, Path(folder, "shop.duckdb"), copies, support))
