"""Start-up, and reading a few rules out of millions."""

import time
from collections.abc import Callable
from pathlib import Path
from statistics import median

import duckdb
from timing import fresh_store, print_header, print_row, run_python
from workloads import prepare

import ruleduck

FIRST_20 = "ORDER BY lift DESC LIMIT 20"


def print_latencies(data: Path, work: Path, repeats: int) -> None:
    tiny, large, new = work / "tiny.duckdb", work / "large.duckdb", work / "new.duckdb"
    large.unlink(missing_ok=True)
    with duckdb.connect(tiny) as connection:
        connection.execute(
            "CREATE OR REPLACE TABLE sales AS "
            "SELECT range // 3 AS basket, hash(range) % 5 AS item FROM range(60)"
        )
    chess = prepare("chess", data, work)
    run = ruleduck.mine(chess, store=large, min_support=0.525, min_confidence=0.9, max_consequent=1)

    def command(*arguments: object) -> float:
        return run_python("-m", "ruleduck", *arguments)[0]

    def mine_tiny(store: Path) -> float:
        new.unlink(missing_ok=True)
        return command("mine", tiny, "--store", store, "--min-count", 2, "--quiet")

    def query(sql: str) -> float:
        started = time.perf_counter()
        with duckdb.connect(large, read_only=True) as connection:
            connection.sql(sql).fetchall()
        return time.perf_counter() - started

    def first_screen() -> float:
        started = time.perf_counter()
        run.first_screen()
        return time.perf_counter() - started

    jobs: dict[str, Callable[[], float]] = {
        "`ruleduck --help`": lambda: command("--help"),
        "importing duckdb, pyarrow and numpy": lambda: run_python(
            "-c", "import duckdb, pyarrow, numpy"
        )[0],
        "a tiny job, on an existing store": lambda: mine_tiny(fresh_store(work)),
        "a tiny job, on a new store": lambda: mine_tiny(new),
        f"`ruleduck rules`: the top 20 of {run.n_rules:,}": lambda: command(
            "rules", large, "--limit", 20
        ),
        "the same, `--containing` an item": lambda: command(
            "rules", large, "--limit", 20, "--containing", "25"
        ),
        "`ruleduck rules --best`": lambda: command("rules", large, "--best"),
        "`ruleduck explain`": lambda: command(
            "explain", large, "--antecedent", "25", "--consequent", "29"
        ),
        "`ruleduck recommend`, for one cart": lambda: command(
            "recommend", large, "--item", "25", "--item", "29"
        ),
        "the first screen, inside the process": first_screen,
        "SQL on the view, inside the process: `rule` and `lift` of the top 20": lambda: query(
            f"SELECT rule, lift FROM ruleduck.rules {FIRST_20}"
        ),
        "the same, with every column": lambda: query(f"FROM ruleduck.rules {FIRST_20}"),
    }
    rounds = [{name: job() for name, job in jobs.items()} for _ in range(max(repeats, 5))]
    print_header("whole process", "seconds")
    for name in jobs:
        print_row([name, f"{median(each[name] for each in rounds):.2f}"])
