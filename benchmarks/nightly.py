"""What a night with a window costs, and a job with every detail of a sale, beside a plain job."""

import sys
from collections.abc import Sequence
from pathlib import Path

import duckdb
from peers import Timings, digest
from timing import Target, fresh_store, medians, print_header, print_row, print_targets, time_job
from workloads import Workload, prepare

# These have a second table, with each line's time, label, quantity, price and customer.
NIGHTLY_WORKLOADS = {"journey-products", "journey-3M"}

PLAIN = {"basket": "basket", "item": "item", "plain": True}
DETAILS = {name: name for name in ("label", "quantity", "price", "customer")}
# The window has all but a day of the sales, so that a night mines as much as the plain job.
WINDOW = {"time": "sold_at", "window": "364d"}
EVE, TONIGHT = "2017-12-30", "2017-12-31"
# The lines that each job is to mine, which PyFIM is given in order to check it.
MINED = {
    "plain": "true",
    "a night": f"sold_at::DATE BETWEEN '2017-01-02' AND '{TONIGHT}'",
    "with details": "quantity > 0",
}
LATEST_MIN_COUNT = "SELECT arg_max(min_count, run_id) FROM ruleduck.runs"


def one_round(workload: Workload, source: Path, checks: bool) -> Timings:
    options = workload.options | PLAIN
    timings = {}
    for job, where in MINED.items():
        store = fresh_store(source.parent)
        if job == "a night":
            time_job("named", source, store, **options, **WINDOW, as_of=EVE)
            timings[job] = time_job("named", source, store, **options, **WINDOW, as_of=TONIGHT)
        elif job == "with details":
            timings[job] = time_job("ruleduck", source, store, **options, **DETAILS)
        else:
            timings[job] = time_job("ruleduck", source, store, **options)
        if checks and not agrees_with_pyfim(workload, source, store, where):
            sys.exit(f"the rules differ from PyFIM's on {workload.name}, {job}")
    return timings


def agrees_with_pyfim(workload: Workload, source: Path, store: Path, where: str) -> bool:
    ours = digest(store, "ruleduck")
    # A basket whose quantities are all zero still counts, though PyFIM is given none of its lines.
    with duckdb.connect(store, read_only=True) as connection:
        ((min_count,),) = connection.sql(LATEST_MIN_COUNT).fetchall()
    store = fresh_store(source.parent)
    time_job("pyfim-eclat", source, store, **workload.options, where=where, min_count=min_count)
    return ours == digest(store, "pyfim-eclat")


def print_nightly(workloads: Sequence[Workload], data: Path, work: Path, repeats: int) -> None:
    print_header("workload", "job", "seconds inside the process", "processor, s", "peak MB")
    targets = []
    for workload in workloads:
        source = prepare(f"{workload.table}_detailed", data, work)
        rounds = [one_round(workload, source, checks=number == 0) for number in range(repeats)]
        timings = {job: medians(each[job] for each in rounds) for job in MINED}
        for job, timing in timings.items():
            times = f"{timing.inside:.2f}", f"{timing.processor:.2f}"
            print_row([workload.name, job, *times, f"{timing.megabytes:,.0f}"])
        for job, factor in ("a night", 1.4), ("with details", 2):
            name = f"{workload.name}, {job}: {factor}× the plain job's time"
            targets.append(Target(name, timings[job].inside, factor * timings["plain"].inside))
    print_targets(targets)
