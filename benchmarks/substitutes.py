"""Whether the substitutes of Journey's products hold, and how fast they are found."""

from dataclasses import replace
from pathlib import Path

import duckdb
from offer_speeds import CUSTOMER, ten_times
from real_sales import Sales
from timing import Target, medians, print_header, print_row, print_targets, time_job

import ruleduck

N_SUREST = 200
LEAST_IN_ONE_CATEGORY = 0.8
MOST_IN_SHUFFLED = 5
MOST_SECONDS = 5
PAIRS = """
    SELECT DISTINCT least(item, substitute) AS one, greatest(item, substitute) AS other, score
    FROM found
"""
IN_ONE_CATEGORY = f"""
    WITH categories AS (SELECT product_id::VARCHAR AS id, product_category AS name FROM products)
    SELECT count(*) FILTER (a.name = b.name) / {N_SUREST}
    FROM ({PAIRS} ORDER BY score DESC LIMIT {N_SUREST})
    LEFT JOIN categories AS a ON a.id = one
    LEFT JOIN categories AS b ON b.id = other
"""
# Every figure but `expected_customers` and the score, from the lines and by none of ruleduck's SQL.
WRONG_ROWS = """
    WITH
        sold AS MATERIALIZED (
            SELECT household_id AS customer, basket_id AS basket, product_id::VARCHAR AS item
            FROM lines GROUP BY ALL HAVING sum(quantity) > 0
        ),
        bought AS MATERIALIZED (SELECT customer, item, count(*) AS n FROM sold GROUP BY ALL),
        habits AS (
            SELECT customer, sum(size * (size - 1)) / sum(size) ** 2 AS closeness
            FROM (SELECT customer, basket, count(*) AS size FROM sold GROUP BY ALL) GROUP BY ALL
        ),
        shared AS MATERIALIZED (
            SELECT a.item, substitute, customer, least(a.n * b.n * closeness, a.n, b.n) AS expected
            FROM found JOIN bought AS a USING (item) JOIN habits USING (customer)
            JOIN (SELECT customer, item AS substitute, n FROM bought) AS b
                USING (customer, substitute)
        ),
        of_items AS (SELECT item, count(*) AS n_buyers FROM bought GROUP BY ALL),
        of_lists AS (SELECT item, count(DISTINCT customer) AS n_covered FROM shared GROUP BY ALL),
        of_pairs AS (
            SELECT item, substitute, count(*) AS n_shared, sum(expected) AS expected
            FROM shared GROUP BY ALL
        ),
        meetings AS (
            SELECT item, substitute, count(*) AS n_met
            FROM found JOIN sold USING (item)
            JOIN (SELECT basket, item AS substitute FROM sold) USING (basket, substitute)
            GROUP BY ALL
        )
    SELECT count(*)
    FROM found
    LEFT JOIN of_items USING (item)
    LEFT JOIN of_lists USING (item)
    LEFT JOIN of_pairs USING (item, substitute)
    LEFT JOIN meetings USING (item, substitute)
    WHERE (
        (customers, shared_customers, together) = (n_buyers, n_shared, coalesce(n_met, 0))
        AND (shared_share, covered_share) = (n_shared / n_buyers, n_covered / n_buyers)
        AND abs(expected_together - expected) < 1e-6
    ) IS NOT true
"""


def _answers(source: object, sales: Path, *queries: str) -> list[float]:
    """Find the substitutes of a source, and ask some questions of them."""
    with duckdb.connect() as connection:
        found = ruleduck.substitutes(source, store=":memory:").substitutes.to_arrow()
        connection.register("found", found)
        for name in ("lines", "products"):
            connection.read_parquet(str(sales / f"journey_{name}.parquet")).create_view(name)
        return [connection.sql(query).fetchall()[0][0] for query in queries]


def print_substitutes(data: Path, work: Path, repeats: int) -> None:
    sales = data / "sales"
    lines = sales / "journey_lines.parquet"
    count_pairs = f"SELECT count(*) FROM ({PAIRS})"
    n_pairs, share, n_wrong = _answers(lines, sales, count_pairs, IN_ONE_CATEGORY, WRONG_ROWS)
    real = Sales.read("Journey products", data)
    n_false = []
    for within_customers in (False, True):
        shuffled = real.shuffled(within_customers=within_customers)
        n_false += _answers(replace(shuffled, customers=real.customers).table(), sales, count_pairs)
    print_header(
        *("pairs", f"of the surest {N_SUREST}, in one category", "rows that other SQL contradicts"),
        *("pairs in shuffled sales", "in sales shuffled within each customer"),
    )
    print_row([n_pairs, f"{share:.1%}", n_wrong, *n_false])

    print_header("lines", "`--min-count`", "seconds", "CPU seconds", "MB")
    store, timings = work / "substitutes.duckdb", []
    larger = ten_times(lines, work)
    for source, count in ((lines, None), (larger, 500), (larger, None)):
        store.unlink(missing_ok=True)
        options = {**CUSTOMER, "min_count": count}
        timing = medians(time_job("substitutes", source, store, **options) for _ in range(repeats))
        size = f"{len(duckdb.read_parquet(str(source))):,}"
        figures = f"{timing.whole:.1f}", f"{timing.processor:.1f}", f"{timing.megabytes:,.0f}"
        print_row([size, count or "", *figures])
        timings.append(timing)
    print_targets(
        [
            Target("in two categories", 100 * (1 - share), 100 * (1 - LEAST_IN_ONE_CATEGORY), "%"),
            Target("in shuffled sales", n_false[0], MOST_IN_SHUFFLED, "pairs"),
            Target("contradicted", n_wrong, 0, "rows"),
            Target("the whole process", timings[0].whole, MOST_SECONDS),
        ]
    )
