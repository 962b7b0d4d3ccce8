"""How fast many carts get their offers, and how good those are."""

from pathlib import Path
from statistics import mean, median

import duckdb
from timing import command_seconds, print_header, print_row, seconds
from workloads import prepare

import ruleduck

N_CARTS = 20_000
N_SEEDS = 5
# Thresholds that give 300,000 rules or more.
SPEED_JOBS = (
    ("online_retail", {"min_count": 20, "min_confidence": 0.05, "max_size": 2}),
    ("online_retail", {"min_count": 75, "min_confidence": 0.3}),
    ("retail", {"min_count": 13, "min_confidence": 0.1}),
    ("mushroom", {"min_support": 0.2, "min_confidence": 0.9, "max_consequent": 1}),
)
TRIALS = (
    {},
    {"max_size": 2},
    {"min_count": 5, "min_confidence": 0.05, "max_size": 2},
    {"min_count": 10, "min_confidence": 0, "max_size": 2},
    {"min_count": 20, "min_confidence": 0.1, "max_size": 3},
    {"min_support": 0.01, "min_confidence": 0.5},
)
SALES = "Quantity > 0 AND UnitPrice > 0 AND regexp_matches(StockCode, '^[0-9]{5}')"
# The table's own baskets, over again if there are too few, each without about a fifth of its items.
CARTS = f"""
    WITH numbered AS (
        SELECT dense_rank() OVER (ORDER BY hash(basket), basket) - 1 AS number, item FROM sales
    )
    SELECT range AS basket, item
    FROM (
        SELECT range, range % (SELECT max(number) + 1 FROM numbered) AS number FROM range({N_CARTS})
    )
    JOIN numbered USING (number)
    WHERE hash(range, item) % 5 > 0
"""


def print_cart_speeds(data: Path, work: Path, repeats: int) -> None:
    print_header("data", "settings", "rules", "items a cart", "command", "Python", "SQL macro")
    store, carts = work / "offers.duckdb", work / "carts.parquet"
    for name, settings in SPEED_JOBS:
        sales = prepare(name, data, work)
        store.unlink(missing_ok=True)
        run = ruleduck.mine(sales, store=store, **settings)
        with duckdb.connect(sales, read_only=True) as connection:
            connection.sql(CARTS).to_parquet(str(carts))
            n_lines = len(connection.read_parquet(str(carts)))
        rounds = [_time_interfaces(run, carts) for _ in range(repeats)]
        times = [f"{median(each):.1f} s" for each in zip(*rounds, strict=True)]
        print_row([name, _flags(settings), f"{run.n_rules:,}", round(n_lines / N_CARTS), *times])


def _time_interfaces(run: ruleduck.Run, carts: Path) -> list[float]:
    def macro() -> None:
        with duckdb.connect(str(run.store), read_only=True) as connection:
            connection.execute("CREATE TEMP TABLE carts AS FROM read_parquet(?)", [str(carts)])
            connection.sql("FROM ruleduck.recommend_carts('carts')").to_arrow_table()

    output = carts.with_name("offers.parquet")
    return [
        command_seconds("recommend", run.store, "--carts", carts, "-o", output),
        seconds(lambda: run.recommend(carts=carts).to_arrow()),
        seconds(macro),
    ]


def print_hit_rates(data: Path) -> None:
    online = {"basket": "InvoiceNo", "item": "StockCode", "where": SALES, "max_basket_size": 100}
    path = data / "sales" / "online_retail.parquet"
    print_header("settings", "rules", "hit rate", "lowest and highest seed")
    for settings in TRIALS:
        trials = [ruleduck.evaluate(path, **online, **settings, seed=n) for n in range(N_SEEDS)]
        name = _flags(settings) or "the defaults"
        print_row([name, f"{trials[0].n_rules:,}", *_rates(trials, "hit_rate")])
    print_row(["the most popular items", 0, *_rates(trials, "popular_hit_rate")])


def _rates(trials: list[object], name: str) -> list[str]:
    rates = [getattr(each, name) for each in trials]
    return [f"{mean(rates):.1%}", f"{min(rates):.1%}, {max(rates):.1%}"]


def _flags(settings: dict[str, object]) -> str:
    return " ".join(f"`--{name.replace('_', '-')} {value}`" for name, value in settings.items())
