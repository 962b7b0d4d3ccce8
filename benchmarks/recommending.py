"""How fast many carts get their offers from mined rules."""

from pathlib import Path
from statistics import median

import duckdb
from timing import command_seconds, print_header, print_row, seconds
from workloads import prepare

import ruleduck

N_CARTS = 20_000
# Thresholds that give 300,000 rules or more.
SPEED_JOBS = (
    ("online_retail", {"min_count": 20, "min_confidence": 0.05, "max_size": 2}),
    ("online_retail", {"min_count": 75, "min_confidence": 0.3}),
    ("retail", {"min_count": 13, "min_confidence": 0.1}),
    ("mushroom", {"min_support": 0.2, "min_confidence": 0.9, "max_consequent": 1}),
)
# The table's own baskets, over again if there are too few. Each loses about a fifth of its items,
# but never all.
CARTS = f"""
    WITH numbered AS (
        SELECT dense_rank() OVER (ORDER BY hash(basket), basket) - 1 AS number, * FROM sales
    )
    SELECT range AS basket, item, {{more}}
    FROM (
        SELECT range, range % (SELECT max(number) + 1 FROM numbered) AS number FROM range({N_CARTS})
    )
    JOIN numbered USING (number)
    QUALIFY hash(range, item) % 5 > 0 OR item = min(item) OVER (PARTITION BY range)
"""


def print_cart_speeds(data: Path, work: Path, repeats: int) -> None:
    print_header("data", "settings", "rules", "items a cart", "command", "Python", "SQL macro")
    store, carts = work / "offers.duckdb", work / "carts.parquet"
    for name, settings in SPEED_JOBS:
        sales = prepare(name, data, work)
        store.unlink(missing_ok=True)
        run = ruleduck.mine(sales, store=store, **settings)
        with duckdb.connect(sales, read_only=True) as connection:
            connection.sql(CARTS.format(more="")).to_parquet(str(carts))
            n_lines = len(connection.read_parquet(str(carts)))
        rounds = [time_interfaces(run, carts) for _ in range(repeats)]
        times = [f"{median(each):.1f} s" for each in zip(*rounds, strict=True)]
        print_row([name, _flags(settings), f"{run.n_rules:,}", round(n_lines / N_CARTS), *times])


def time_interfaces(
    run: ruleduck.Run | ruleduck.OfferRun, carts: Path, customer: str | None = None
) -> list[float]:
    def macro() -> None:
        with duckdb.connect(str(run.store), read_only=True) as connection:
            connection.execute("CREATE TEMP TABLE carts AS FROM read_parquet(?)", [str(carts)])
            call = "FROM ruleduck.recommend_carts('carts', customer := ?)"
            connection.sql(call, params=[customer]).to_arrow_table()

    flags = ["--customer", customer] if customer else []
    output = carts.with_name("offers.parquet")
    return [
        command_seconds("recommend", run.store, "--carts", carts, "-o", output, *flags),
        seconds(lambda: run.recommend(carts=carts, customer=customer).to_arrow()),
        seconds(macro),
    ]


def _flags(settings: dict[str, object]) -> str:
    return " ".join(f"`--{name.replace('_', '-')} {value}`" for name, value in settings.items())
