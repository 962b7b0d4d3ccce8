"""How long `ruleduck report` takes on large runs, and how large the page is."""

import tempfile
from pathlib import Path
from statistics import median

from timing import command_seconds, print_header, print_row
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


def print_report_speeds(data: Path, work: Path, repeats: int) -> None:
    print_header("run", "itemsets", "rules", "seconds", "MB")
    for name, table, runs in JOBS:
        with tempfile.TemporaryDirectory() as folder:
            store, page = Path(folder, "store.duckdb"), Path(folder, "report.html")
            source = prepare(table, data, work)
            for options in runs:
                run = ruleduck.mine(source, basket="basket", item="item", store=store, **options)
            command = ("report", store, "--output", page, "--quiet")
            seconds = median(command_seconds(*command) for _ in range(repeats))
            counts = f"{run.n_itemsets:,}", f"{run.n_rules:,}"
            print_row((name, *counts, f"{seconds:.1f}", f"{page.stat().st_size / 1e6:.1f}"))
