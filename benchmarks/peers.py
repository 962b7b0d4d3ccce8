"""ruleduck beside the other miners, on the same jobs."""

import subprocess
import sys
from collections.abc import Sequence
from dataclasses import astuple
from pathlib import Path
from statistics import median

import duckdb
from timing import Timing, fresh_store, print_header, print_row, time_job
from workloads import Workload, prepare

OURS = "FROM ruleduck.rules SELECT antecedent, consequent[1] AS consequent, count"
THEIRS = """
    FROM rules, (SELECT list(item ORDER BY code) AS names FROM items)
    SELECT
        list_sort(list_transform(antecedent, lambda code: names[code + 1])) AS antecedent,
        names[consequent + 1] AS consequent,
        count
"""
CHECKSUM = "SELECT count(*), sum(hash(antecedent::VARCHAR, consequent, count)) FROM ({})"
# A peer that is this many times slower than the fastest one so far is timed only once.
OUT_OF_THE_RACE = 1.25
# These need minutes, or more memory than a workstation has, for 30 million lines.
SMALL_DATA_ONLY = ("mlxtend", "efficient-apriori")


def digest(store: Path, miner: str) -> tuple[int, int]:
    """How many rules were stored, and a checksum of their items and counts."""
    with duckdb.connect(store, read_only=True) as connection:
        rules = OURS if miner == "ruleduck" else THEIRS
        return connection.sql(CHECKSUM.format(rules)).fetchall()[0]


def race(
    workload: Workload, miners: Sequence[str], source: Path, repeats: int, timeout: float
) -> tuple[int, dict[str, Timing]]:
    """The number of rules, and median timings of the miners that finished. They take turns."""
    timings: dict[str, list[Timing]] = {}
    digests = {}
    running = list(miners)
    for _ in range(repeats):
        for miner in running:
            store = fresh_store(source.parent)
            job = source, store, workload.support, workload.confidence
            try:
                timing = time_job(miner, *job, timeout=timeout)
            except subprocess.TimeoutExpired:
                continue
            timings.setdefault(miner, []).append(timing)
            if miner not in digests:
                digests[miner] = digest(store, miner)
        if len(set(digests.values())) > 1:
            sys.exit(f"the rules differ on {workload.name}: {digests}")
        peers = {miner: runs[0].inside for miner, runs in timings.items() if miner != "ruleduck"}
        bar = OUT_OF_THE_RACE * min(peers.values(), default=0)
        running = ["ruleduck", *(miner for miner in peers if peers[miner] <= bar)]
    medians = {
        miner: Timing(*map(median, zip(*map(astuple, runs), strict=True)))
        for miner, runs in timings.items()
    }
    return digests["ruleduck"][0], medians


def print_comparison(
    workloads: Sequence[Workload],
    miners: Sequence[str],
    data: Path,
    work: Path,
    repeats: int,
    timeout: float,
) -> None:
    print_header("seconds inside the process", "rules", *miners, "speed-up")
    fastest = {}
    for workload in workloads:
        source = prepare(workload.table, data, work)
        entered = [m for m in miners if not (workload.is_large and m in SMALL_DATA_ONLY)]
        n_rules, timings = race(workload, entered, source, repeats, timeout)
        shown = dict.fromkeys(entered, f"> {timeout:g}")
        shown |= {miner: f"{timing.inside:.2f}" for miner, timing in timings.items()}
        cells = [shown.get(miner, "not run") for miner in miners]
        ours = timings.pop("ruleduck")
        peer = min(timings.values(), key=lambda timing: timing.inside, default=None)
        ratio = f"{peer.inside / ours.inside:.2f}×" if peer else ""
        print_row([workload.name, f"{n_rules:,}", *cells, ratio])
        if peer:
            fastest[workload.name] = ours, peer

    print_header("whole process", "ruleduck, s", "fastest peer, s", "ruleduck, MB", "that peer, MB")
    for name, both in fastest.items():
        print_row([name, *(f"{t.whole:.2f}" for t in both), *(f"{t.megabytes:,.0f}" for t in both)])
