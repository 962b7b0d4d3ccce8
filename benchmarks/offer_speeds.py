"""How fast `ruleduck offers` is on Journey's products, and what its pages cover."""

from pathlib import Path
from statistics import median

import duckdb
from recommending import CARTS, time_interfaces
from timing import medians, print_header, print_row, time_job

import ruleduck

# Each copy has keys and customers of its own, and lacks a different eleventh of the lines.
TEN_TIMES = """
    SELECT * EXCLUDE (file_row_number, copy) REPLACE (
        copy * 100_000_000_000 + basket_id AS basket_id,
        copy * 10_000 + household_id AS household_id
    )
    FROM read_parquet($lines, file_row_number = true), range(11) AS copies(copy)
    WHERE (file_row_number + copy) % 11 > 0
    ORDER BY copy, file_row_number
"""
PAGE_FACTS = """
    WITH
        frequent AS (SELECT item FROM ruleduck.stored_offer_items WHERE count >= 5),
        pages AS (SELECT DISTINCT item, reason FROM ruleduck.offers),
        uses AS (SELECT count(*) AS n_pages FROM ruleduck.offers GROUP BY offer)
    SELECT
        count(*),
        count(*) FILTER (reason = 'rule'),
        count(*) FILTER (reason = 'category'),
        count(*) FILTER (reason = 'guess'),
        count(*) FILTER (reason IS NULL),
        (SELECT count(*) FROM pages),
        (SELECT max(n_pages) FROM uses)
    FROM frequent
    LEFT JOIN pages USING (item)
"""
CUSTOMER = {"customer": "household_id"}


def ten_times(lines: Path, work: Path) -> Path:
    larger = work / "journey_10x.parquet"
    if not larger.exists():
        duckdb.sql(TEN_TIMES, params={"lines": str(lines)}).to_parquet(str(larger))
    return larger


def print_offer_speeds(data: Path, work: Path, repeats: int) -> None:
    lines = data / "sales" / "journey_lines.parquet"
    larger = ten_times(lines, work)
    store = work / "offers.duckdb"

    print_header("lines", "options", "seconds", "CPU seconds", "MB")
    for source, options in ((lines, {}), (lines, CUSTOMER), (larger, {}), (larger, CUSTOMER)):
        timings = []
        for _ in range(repeats):
            store.unlink(missing_ok=True)
            timings.append(time_job("offers", source, store, **options))
        timing = medians(timings)
        size = f"{len(duckdb.read_parquet(str(source))):,}"
        figures = f"{timing.whole:.1f}", f"{timing.processor:.1f}", f"{timing.megabytes:,.0f}"
        print_row([size, "`--customer`" if options else "", *figures])
    _print_cart_speeds(lines, store, repeats)


def _print_cart_speeds(lines: Path, store: Path, repeats: int) -> None:
    store.unlink(missing_ok=True)
    run = ruleduck.offers(lines, store=store, **CUSTOMER)
    carts = store.with_name("carts.parquet")
    with duckdb.connect() as connection:
        columns = "basket_id AS basket, product_id AS item, household_id"
        connection.read_parquet(str(lines)).select(columns).create_view("sales")
        connection.sql(CARTS.format(more="household_id")).to_parquet(str(carts))
    print_header("20,000 carts", "command", "Python", "SQL macro")
    for name, customer in {"by themselves": None, "with `--customer`": "household_id"}.items():
        rounds = [time_interfaces(run, carts, customer) for _ in range(repeats)]
        print_row([name, *(f"{median(each):.1f} s" for each in zip(*rounds, strict=True))])


def print_page_facts(data: Path) -> None:
    sales = data / "sales"
    print_header(
        *("options", "items in 5 baskets or more", "by `rule`", "by `category`", "by `guess`"),
        *("with no offer", "all pages", "the most pages that one item is on"),
    )
    for name, products in {"": None, "`--products`": sales / "journey_products.parquet"}.items():
        run = ruleduck.offers(sales / "journey_lines.parquet", products=products, store=":memory:")
        ((*counts, most_uses),) = run.store.sql(PAGE_FACTS).fetchall()
        n_pages = counts[-1]
        print_row([name, *(f"{each:,}" for each in counts), f"{most_uses / n_pages:.1%}"])
