"""Times one case of features.toml in the current folder: `feature_job.py INTERFACE SETUP CODE`.

The cases' Python sees the names of this module.
"""

import json
import re
import resource
import shlex
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import ruleduck


def time_command(line: str) -> dict[str, float]:
    """A child's peak memory starts at its parent's, so this process has imported nothing large."""
    started = time.perf_counter()
    command = [sys.executable, "-m", "ruleduck", *shlex.split(line)]
    printed = subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout
    seconds = time.perf_counter() - started
    used = resource.getrusage(resource.RUSAGE_CHILDREN)
    return {
        "seconds": seconds,
        "processor": used.ru_utime + used.ru_stime,
        "megabytes": used.ru_maxrss * 1024 / 1e6,
        "found": len(printed.splitlines()),
    }


def time_call(job: Callable[[], Any]) -> dict[str, float]:
    from miners import peak_megabytes

    Path("/proc/self/clear_refs").write_text("5")  # Forget the peak of setting up.
    started = time.perf_counter(), time.process_time()
    result = job()
    return {
        "seconds": time.perf_counter() - started[0],
        "processor": time.process_time() - started[1],
        "megabytes": peak_megabytes(),
        "found": result if isinstance(result, int) else len(result),
    }


def time_python(setup: str, expression: str) -> dict[str, float]:
    for name in re.findall(r"\bruleduck\.(\w+)\(", expression):
        getattr(ruleduck, name)  # It is imported on first use.
    exec(setup, globals())
    return time_call(lambda: eval(expression, globals()))


def time_sql(store: str, statements: str) -> dict[str, float]:
    import duckdb

    def fewest_rows() -> int:
        with duckdb.connect(store, read_only=True) as connection:
            return min(len(connection.sql(each).to_arrow_table()) for each in statements.split(";"))

    return time_call(fewest_rows)


def read_lists(path: str) -> list[list[str]]:
    import polars

    return polars.read_parquet(path)["items"].to_list()


def pyfim(baskets: list[list[str]], min_count: int, target: str = "r") -> list[Any]:
    """Rules with one-item consequents, or with the target c or m, closed or maximal itemsets."""
    import fim
    from miners import HAIR

    rules = {"zmin": 2, "conf": 100 * (0.5 - HAIR), "mode": "o"} if target == "r" else {}
    return fim.fpgrowth(baskets, target, -min_count, report="a", **rules)


def mlxtend(matrix: Any, min_count: int) -> int:
    """How many rules have one-item consequents."""
    from miners import HAIR, Thresholds, mlxtend_rules

    rules = mlxtend_rules(matrix, Thresholds(min_count, 0.5 - HAIR, max_size=None))
    return int((rules["consequents"].map(len) == 1).sum())


if __name__ == "__main__":
    interface, setup, code = sys.argv[1:]
    timers = {"CLI": lambda _, line: time_command(line), "SQL": time_sql}
    print(json.dumps(timers.get(interface, time_python)(setup, code)))
