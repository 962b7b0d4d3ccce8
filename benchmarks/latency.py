"""Start-up, and reading a few rules out of millions."""

from collections.abc import Callable
from pathlib import Path
from statistics import median

import duckdb
from timing import command_seconds, fresh_store, print_header, print_row, run_python, seconds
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

    def mine_tiny(store: Path) -> float:
        new.unlink(missing_ok=True)
        return command_seconds("mine", tiny, "--store", store, "--min-count", 2, "--quiet")

    def query(sql: str) -> None:
        with duckdb.connect(large, read_only=True) as connection:
            connection.sql(sql).fetchall()

    jobs: dict[str, Callable[[], float]] = {
        "`ruleduck --help`": lambda: command_seconds("--help"),
        "importing duckdb, pyarrow and numpy": lambda: run_python(
            "-c", "import duckdb, pyarrow, numpy"
        )[0],
        "a tiny job, on an existing store": lambda: mine_tiny(fresh_store(work)),
        "a tiny job, on a new store": lambda: mine_tiny(new),
        f"`ruleduck rules`: the top 20 of {run.n_rules:,}": lambda: command_seconds(
            "rules", large, "--limit", 20
        ),
        "the same, `--containing` an item": lambda: command_seconds(
            "rules", large, "--limit", 20, "--containing", "25"
        ),
        "`ruleduck rules --best`": lambda: command_seconds("rules", large, "--best"),
        "`ruleduck explain`": lambda: command_seconds(
            "explain", large, "--antecedent", "25", "--consequent", "29"
        ),
        "`ruleduck recommend`, for one cart": lambda: command_seconds(
            "recommend", large, "--item", "25", "--item", "29"
        ),
        "the first screen, inside the process": lambda: seconds(run.first_screen),
        "SQL on the view, inside the process: `rule` and `lift` of the top 20": lambda: seconds(
            query, f"SELECT rule, lift FROM ruleduck.rules {FIRST_20}"
        ),
        "the same, with every column": lambda: seconds(query, f"FROM ruleduck.rules {FIRST_20}"),
    }
    rounds = [{name: job() for name, job in jobs.items()} for _ in range(max(repeats, 5))]
    print_header("whole process", "seconds")
    for name in jobs:
        print_row([name, f"{median(each[name] for each in rounds):.2f}"])
