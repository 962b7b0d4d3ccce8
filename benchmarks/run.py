"""Times ruleduck, alone and beside other libraries, and prints the tables of RESULTS.md.

    uv run --group benchmark python benchmarks/run.py --data DATA --work WORK
    uv run --group benchmark python benchmarks/run.py --data DATA --work WORK \\
        --parts peers --workloads journey-types --miners ruleduck named pyfim-eclat --repeats 1
    uv run --group benchmark python benchmarks/run.py --parts features

Run nothing else meanwhile. It needs Linux, for the peak memory.
"""

import argparse
import os
import tempfile
from collections.abc import Callable, Collection
from pathlib import Path

from features import print_features
from files import print_csv_overhead
from findings import print_default_costs, print_findings
from hit_rates import print_hit_rates
from lakes import print_lakes
from latency import print_latencies
from learning import print_accuracy, print_learning_scale, print_learning_speed
from loading import print_loads
from miners import MINERS
from nightly import NIGHTLY_WORKLOADS, print_nightly
from offer_speeds import print_offer_speeds, print_page_facts
from peers import SMALL_DATA_ONLY, print_comparison
from questions import print_questions
from recommending import print_cart_speeds
from replay import print_replay
from report import print_report_speeds
from reruns import print_rerun_costs
from scale import print_scaling
from substitutes import print_substitutes
from workloads import WORKLOADS, Workload

Options = argparse.Namespace


def workloads(names: Collection[str]) -> list[Workload]:
    return [workload for workload in WORKLOADS if workload.name in names]


def spark(o: Options) -> None:
    from spark import print_spark  # It needs the extra of that name.

    print_spark(workloads(o.race), workloads(o.steps), o.data, o.work, o.patience, o.heap)


PARTS: dict[str, Callable[[Options], None]] = {
    "peers": lambda o: print_comparison(
        workloads(o.workloads), o.miners, o.data, o.work, o.repeats, o.timeout
    ),
    "nightly": lambda o: print_nightly(
        workloads(NIGHTLY_WORKLOADS.intersection(o.workloads)),
        o.data,
        o.work,
        o.repeats,
    ),
    "findings": lambda o: print_findings(o.data, o.work),
    "no-options": lambda o: print_default_costs(o.data, o.work, o.repeats),
    "questions": lambda o: print_questions(o.data, o.work, o.repeats),
    "load": lambda o: print_loads(o.work, o.rows, o.formats),
    "scale": lambda o: print_scaling(o.data, o.work),
    "csv": lambda o: print_csv_overhead(o.data, o.work, o.repeats),
    "lakes": lambda o: print_lakes(o.work, o.repeats),
    "latency": lambda o: print_latencies(o.data, o.work, o.repeats),
    "features": lambda o: print_features(o.work, o.features),
    "accuracy": lambda o: print_accuracy(o.data),
    "learning": lambda o: print_learning_speed(o.data, o.work, o.repeats),
    "learning-scale": lambda o: print_learning_scale(o.data, o.work),
    "hit-rates": lambda o: print_hit_rates(o.data, o.work),
    "pages": lambda o: print_page_facts(o.data),
    "offers": lambda o: print_offer_speeds(o.data, o.work, o.repeats),
    "carts": lambda o: print_cart_speeds(o.data, o.work, o.repeats),
    "substitutes": lambda o: print_substitutes(o.data, o.work, o.repeats),
    "report": lambda o: print_report_speeds(o.data, o.work, o.repeats),
    "reruns": lambda o: print_rerun_costs(o.data),
    "replay": lambda o: print_replay(o.data, o.nights, o.seed),
    "spark": spark,
}
# The parts that have targets.
MAIN_PARTS = ("peers", "nightly", "findings", "no-options", "load", "scale")
WITHOUT_DATA = {"features", "lakes", "load"}


def parse_options() -> Options:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    names = [workload.name for workload in WORKLOADS]
    a_workload = {"choices": names, "metavar": "WORKLOAD"}

    add = parser.add_argument
    add("--data", type=Path, help="the public data; see benchmarks/README.md")
    add("--work", type=Path, help="keep the generated inputs here, for the next run")
    add(
        "--parts",
        nargs="+",
        choices=PARTS,
        default=MAIN_PARTS,
        metavar="PART",
        help=f"of {', '.join(PARTS)}; by default {', '.join(MAIN_PARTS)}",
    )
    add("--repeats", type=int, default=3, help="for the parts that give a median")

    add = parser.add_argument_group("peers and nightly").add_argument
    add("--workloads", nargs="+", default=names, help=f"of {', '.join(names)}", **a_workload)
    usual_miners = [miner for miner in MINERS if miner not in SMALL_DATA_ONLY]
    add("--miners", nargs="+", choices=list(MINERS), default=usual_miners)
    add("--timeout", type=float, default=20, help="seconds for any peer but PyFIM")

    add = parser.add_argument_group("load").add_argument
    add("--rows", type=int, default=40_000_000, help="in each file")
    add("--formats", nargs="+", choices=["parquet", "csv"], default=["parquet"])

    add = parser.add_argument_group("features").add_argument
    add("--features", nargs="+", default=["*"], help="names in features.toml, such as 'export-*'")

    add = parser.add_argument_group("replay").add_argument
    add("--nights", type=int, default=30)
    add("--seed", type=int, default=1, help="decides when runs are killed")

    add = parser.add_argument_group("spark, which needs `uv run --extra spark`").add_argument
    add("--race", nargs="*", default=["retail-3M", "chess"], help="beside MLlib", **a_workload)
    add("--steps", nargs="*", default=["retail-3M"], help="measured step by step", **a_workload)
    add("--patience", type=float, default=5, help="MLlib is stopped after so many times as long")
    add("--heap", default="8GiB", help="Java's memory")

    options = parser.parse_args()
    if options.data is None and not WITHOUT_DATA.issuperset(options.parts):
        parser.error("every part but features, lakes and load needs --data")
    if "ruleduck" not in options.miners:
        parser.error("--miners must include ruleduck")
    return options


def main() -> None:
    options = parse_options()
    # Users' installed packages are compiled, so let the children keep their bytecode.
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    with tempfile.TemporaryDirectory(prefix="ruleduck-benchmark-") as folder:
        options.work = options.work or Path(folder)
        options.work.mkdir(parents=True, exist_ok=True)
        for part in options.parts:
            PARTS[part](options)


if __name__ == "__main__":
    main()
