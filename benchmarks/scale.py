"""How time and memory grow from 30 to 300 million lines, under a memory limit."""

from pathlib import Path

from timing import Target, Timing, fresh_store, print_header, print_row, print_targets, time_job
from workloads import prepare

OPTIONS = {"min_support": "0.0005", "min_confidence": "0.5", "memory_limit": "2GB"}
# Ten times the lines may take a little more than ten times as long, since they go to disk.
MOST_GROWTH = 12


def measure(name: str, source: Path) -> Timing:
    timing = time_job("ruleduck", source, fresh_store(source.parent), **OPTIONS)
    print_row([name, f"{timing.inside:.1f}", f"{timing.megabytes:,.0f}"])
    return timing


def print_scaling(data: Path, work: Path) -> None:
    print_header("with --memory-limit 2GB", "seconds inside the process", "peak MB")
    small = measure("shop-3M", prepare("shop_3m", data, work))
    large = measure("shop-30M", prepare("shop_30m", data, work))
    speed = Target(f"shop-30M: {MOST_GROWTH}× shop-3M", large.inside, MOST_GROWTH * small.inside)
    memory = Target("shop-30M: peak memory", large.megabytes, 3_000, "MB")
    print_targets([speed, memory])
