"""ruleduck beside the other miners, on the same jobs."""

import subprocess
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path

import duckdb
from timing import (
    Target,
    Timing,
    fresh_store,
    medians,
    print_header,
    print_row,
    print_targets,
    time_job,
)
from workloads import Workload, prepare

OURS = """
    FROM ruleduck.rules
    SELECT antecedent, consequent[1] AS consequent, count
    WHERE run_id = (SELECT max(run_id) FROM ruleduck.runs)
"""
THEIRS = """
    FROM rules, (SELECT list(item ORDER BY code) AS names FROM items)
    SELECT
        list_sort(list_transform(antecedent, lambda code: names[code + 1])) AS antecedent,
        names[consequent + 1] AS consequent,
        count
"""
CHECKSUM = "SELECT count(*), sum(hash(antecedent::VARCHAR, consequent, count)) FROM ({})"
# The default job, and the first run of a named one.
OUR_JOBS = ("ruleduck", "named")
PYFIM = ("pyfim-eclat", "pyfim-fpgrowth")
# These need minutes, or more memory than a workstation has, for 30 million lines.
SMALL_DATA_ONLY = ("mlxtend", "efficient-apriori")

Timings = dict[str, Timing]


def digest(store: Path, miner: str) -> tuple[int, int]:
    """How many rules were stored, and a checksum of their items and counts."""
    with duckdb.connect(store, read_only=True) as connection:
        connection.execute("SET enable_progress_bar = false")
        rules = OURS if miner in OUR_JOBS else THEIRS
        return connection.sql(CHECKSUM.format(rules)).fetchall()[0]


def can_run(miner: str, workload: Workload) -> bool:
    if miner == "fastapriori":
        return workload.max_size == 2
    return not (workload.is_large and miner in SMALL_DATA_ONLY)


def fastest(timings: Timings, among: Sequence[str]) -> str | None:
    finished = [miner for miner in among if miner in timings]
    return min(finished, key=lambda miner: timings[miner].inside, default=None)


def fastest_peer(timings: Timings) -> str | None:
    return fastest(timings, [miner for miner in timings if miner not in OUR_JOBS])


def race(
    workload: Workload, miners: Sequence[str], source: Path, repeats: int, timeout: float
) -> tuple[int, Timings]:
    """The number of rules, and the median timings of the miners that finished.

    The miners take turns. Only ours, the fastest peer and PyFIM's faster algorithm are repeated.
    """
    first: Timings = {}
    digests = {}
    for miner in miners:
        store = fresh_store(source.parent)
        patience = None if miner in (*OUR_JOBS, *PYFIM) else timeout
        try:
            first[miner] = time_job(miner, source, store, patience, **workload.options)
        except subprocess.TimeoutExpired:
            continue
        digests[miner] = digest(store, miner)
    if len(set(digests.values())) > 1:
        sys.exit(f"the rules differ on {workload.name}: {digests}")

    runs = {miner: [timing] for miner, timing in first.items()}
    finalists = {*OUR_JOBS, fastest_peer(first), fastest(first, PYFIM)}
    for _ in range(repeats - 1):
        for miner in filter(finalists.__contains__, first):
            store = fresh_store(source.parent)
            runs[miner].append(time_job(miner, source, store, **workload.options))
    n_rules, _ = digests["ruleduck"]
    return n_rules, {miner: medians(timings) for miner, timings in runs.items()}


def speed_target(workload: Workload, ours: Timing, pyfim: Timing) -> Target:
    """The longer PyFIM takes, the further ahead ruleduck is to be."""
    if pyfim.inside < 1:
        name = f"{workload.name}: within 0.15 s of PyFIM"
        return Target(name, ours.inside, pyfim.inside + 0.15)
    if pyfim.inside <= 3:
        speed_up = 1.25
    elif workload.is_dense:
        speed_up = 5
    else:
        speed_up = 2
    name = f"{workload.name}: {speed_up}× PyFIM's speed"
    return Target(name, ours.inside, pyfim.inside / speed_up)


def targets(workload: Workload, timings: Timings) -> Iterator[Target]:
    """The targets that can be judged by the miners that ran."""
    ours, pyfim = timings["ruleduck"], fastest(timings, PYFIM)
    if pyfim:
        yield speed_target(workload, ours, timings[pyfim])
    if "named" in timings:
        name = f"{workload.name}, named: 1.15× the default job's time"
        yield Target(name, timings["named"].inside, 1.15 * ours.inside)
    if pyfim and workload.is_large:
        for job in filter(timings.__contains__, OUR_JOBS):
            name = f"{workload.name}, {job}: half of PyFIM's memory"
            yield Target(name, timings[job].megabytes, timings[pyfim].megabytes / 2, "MB")


def print_costs(results: dict[Workload, Timings]) -> None:
    print_header("workload", "miner", "processor, s", "whole process, s", "peak MB")
    for workload, timings in results.items():
        shown = {*OUR_JOBS, fastest_peer(timings), fastest(timings, PYFIM)}
        for miner, timing in timings.items():
            if miner in shown:
                times = f"{timing.processor:.2f}", f"{timing.whole:.2f}"
                print_row([workload.name, miner, *times, f"{timing.megabytes:,.0f}"])


def print_comparison(
    workloads: Sequence[Workload],
    miners: Sequence[str],
    data: Path,
    work: Path,
    repeats: int,
    timeout: float,
) -> None:
    print_header("seconds inside the process", "rules", *miners, "speed-up")
    results: dict[Workload, Timings] = {}
    for workload in workloads:
        source = prepare(workload.table, data, work)
        entered = [miner for miner in miners if can_run(miner, workload)]
        n_rules, timings = race(workload, entered, source, repeats, timeout)
        results[workload] = timings
        shown = dict.fromkeys(miners, "not run") | dict.fromkeys(entered, f"> {timeout:g}")
        shown |= {miner: f"{timing.inside:.2f}" for miner, timing in timings.items()}
        peer = fastest_peer(timings)
        ratio = f"{timings[peer].inside / timings['ruleduck'].inside:.2f}×" if peer else ""
        print_row([workload.name, f"{n_rules:,}", *shown.values(), ratio])
    print_costs(results)
    print_targets([each for result in results.items() for each in targets(*result)])
