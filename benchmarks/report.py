"""Times `ruleduck report` on large runs, and prints the table of docs/report.md.

uv run python benchmarks/report.py --data DATA
"""

import argparse
import tempfile
from pathlib import Path
from statistics import median

from timing import print_header, print_row, run_python
from workloads import prepare

import ruleduck

CHESS = {"min_support": 0.715, "min_confidence": 0.75}
RETAIL = {"min_count": 5, "min_confidence": 0.75, "max_size": 6}
SEGMENTED = "SELECT *, hash(basket) % 4 AS shop FROM sales"
# A name, a table, and the options of each run. The last run is reported.
JOBS = (
    ("online_retail, by default", "online_retail", [{}]),
    ("retail", "retail", [RETAIL]),
    ("retail, with changes", "retail", [RETAIL | {"min_confidence": 0.8}, RETAIL]),
    ("chess", "chess", [CHESS]),
    ("chess, with changes", "chess", [CHESS | {"min_confidence": 0.8}, CHESS]),
    (
        "chess, in 4 segments",
        "chess",
        [CHESS | {"min_support": 0.76, "query": SEGMENTED, "by": "shop"}],
    ),
)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--only", type=int, nargs="*", help="The places of some rows, from 0.")
    arguments = parser.parse_args()
    print_header("run", "itemsets", "rules", "seconds", "MB")
    for place in arguments.only or range(len(JOBS)):
        name, table, runs = JOBS[place]
        with tempfile.TemporaryDirectory() as folder:
            store, page = Path(folder, "store.duckdb"), Path(folder, "report.html")
            source = prepare(table, arguments.data, Path(folder))
            for options in runs:
                run = ruleduck.mine(source, basket="basket", item="item", store=store, **options)
            command = ("-m", "ruleduck", "report", store, "--output", page, "--quiet")
            seconds = median(run_python(*command)[0] for _ in range(arguments.repeats))
            counts = f"{run.n_itemsets:,}", f"{run.n_rules:,}"
            print_row((name, *counts, f"{seconds:.1f}", f"{page.stat().st_size / 1e6:.1f}"))


if __name__ == "__main__":
    main()
