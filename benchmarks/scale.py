"""How time and memory grow from 30 to 300 million lines, under a memory limit."""

from pathlib import Path

from timing import fresh_store, print_header, print_row, time_job
from workloads import prepare


def print_scaling(data: Path, work: Path) -> None:
    print_header("with --memory-limit 2GB", "seconds inside the process", "peak MB")
    for table, name in ("shop_3m", "shop-3M"), ("shop_30m", "shop-30M"):
        source = prepare(table, data, work)
        timing = time_job("ruleduck", source, fresh_store(work), "0.0005", "0.5", "2GB")
        print_row([name, f"{timing.inside:.1f}", f"{timing.megabytes:,.0f}"])
