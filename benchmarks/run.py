"""Times ruleduck beside other miners, and prints the tables of figures in docs/.

    uv run --group benchmark python benchmarks/run.py --data DATA

Run nothing else meanwhile. It needs Linux, for the peak memory.
"""

import argparse
import os
import tempfile
from pathlib import Path

from files import print_csv_overhead
from latency import print_latencies
from learning import print_accuracy, print_learning_scale, print_learning_speed
from miners import MINERS
from peers import print_comparison
from scale import print_scaling
from workloads import WORKLOADS

PARTS = ("peers", "scale", "csv", "latency", "accuracy", "learning", "learning-scale")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    add = parser.add_argument
    add("--data", type=Path, required=True, help="the public data; see docs/performance.md")
    add("--work", type=Path, help="keep the generated inputs here, for the next run")
    add("--parts", nargs="+", choices=PARTS, default=PARTS)
    add("--workloads", nargs="+", choices=[workload.name for workload in WORKLOADS])
    add("--miners", nargs="+", choices=list(MINERS), default=list(MINERS))
    add("--repeats", type=int, default=3)
    add("--timeout", type=float, default=20, help="seconds after which a peer is stopped")
    options = parser.parse_args()

    with tempfile.TemporaryDirectory(prefix="ruleduck-benchmark-") as folder:
        work = options.work or Path(folder)
        work.mkdir(exist_ok=True)
        # Users' installed packages are compiled, so let the children keep their bytecode.
        os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
        if "peers" in options.parts:
            chosen = [each for each in WORKLOADS if each.name in (options.workloads or [each.name])]
            print_comparison(
                chosen, options.miners, options.data, work, options.repeats, options.timeout
            )
        if "scale" in options.parts:
            print_scaling(options.data, work)
        if "csv" in options.parts:
            print_csv_overhead(options.data, work, options.repeats)
        if "latency" in options.parts:
            print_latencies(options.data, work, options.repeats)
        if "accuracy" in options.parts:
            print_accuracy(options.data)
        if "learning" in options.parts:
            print_learning_speed(options.data, work, options.repeats)
        if "learning-scale" in options.parts:
            print_learning_scale(options.data, work)


if __name__ == "__main__":
    main()
