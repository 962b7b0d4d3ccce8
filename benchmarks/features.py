"""Every feature through each of its interfaces, at three sizes. The cases are in features.toml."""

import json
import os
import shutil
import signal
import subprocess
import sys
import tempfile
import tomllib
from collections.abc import Sequence
from dataclasses import dataclass, replace
from fnmatch import fnmatch
from pathlib import Path
from string import Template
from typing import Any

import duckdb
from feature_inputs import MAKERS, Inputs
from timing import print_header, print_row

CASES = tomllib.loads(Path(__file__).with_name("features.toml").read_text())
INTERFACES = {"cli": "CLI", "python": "Python", "sql": "SQL"}
# Baskets, or rows of a table to learn from: small, usual, and ten times that.
SIZES, REDUCED_SIZES = (1_000, 20_000, 200_000), (1_000, 3_000, 30_000)
PATIENCE, PATIENCE_WITH_PEERS = 60, 10
# Growth is judged on what a job takes beyond the small one, since fixed costs would hide it.
# Less than these is noise, and so is growth of up to half as much again as the work's.
NOISE, TOLERANCE = {"processor": 0.1, "megabytes": 25}, 1.5

Case = dict[str, Any]


@dataclass(frozen=True)
class Measured:
    seconds: float
    processor: float
    megabytes: float
    found: int


class CaseFailedError(Exception):
    pass


def filled(text: str, size: int) -> str:
    count = max(5, size // 1000)
    return Template(text).substitute(
        count=count,
        flags=f"--min-count {count} --min-confidence 0.5 --max-consequent 1 --quiet",
        options=f"min_count={count}, min_confidence=0.5, max_consequent=1",
    )


def rows_written(folder: Path) -> int | None:
    """What a job left: the rows of its output, or its bytes, or else the rules that it stored."""
    for path in folder.glob("out.*"):
        if path.suffix in (".parquet", ".csv", ".json", ".jsonl"):
            return duckdb.sql(f"SELECT count(*) FROM '{path}'").fetchall()[0][0]
        return path.stat().st_size
    if (folder / "results.duckdb").exists():
        with duckdb.connect(folder / "results.duckdb", read_only=True) as connection:
            newest = "SELECT n_rules FROM ruleduck.runs ORDER BY run_id DESC LIMIT 1"
            return connection.sql(newest).fetchall()[0][0]
    return None


def measure(case: Case, interface: str, setup: str, code: str, inputs: Inputs) -> Measured:
    """Run one job in a fresh process, in a folder that has the inputs that it names."""
    setup, code = filled(setup, inputs.size), filled(code, inputs.size)
    patience = PATIENCE if interface in INTERFACES.values() else PATIENCE_WITH_PEERS
    with tempfile.TemporaryDirectory(prefix="ruleduck-case-") as temporary:
        folder = Path(temporary)
        for name in MAKERS:
            if name in case.get("copies", []):
                shutil.copy(inputs[name], folder)
                with (folder / name).open() as copy:
                    os.fsync(copy.fileno())  # Or else the job's commit would pay for it.
            elif name in setup + code:
                (folder / name).symlink_to(inputs[name])
        command = [sys.executable, Path(__file__).with_name("feature_job.py"), interface]
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
        with subprocess.Popen([*command, setup, code], cwd=folder, process_group=0, **pipes) as job:
            try:
                printed, errors = job.communicate(timeout=patience)
            finally:
                if job.poll() is None:
                    os.killpg(job.pid, signal.SIGKILL)
        if job.returncode:
            raise CaseFailedError(errors)
        measured = Measured(**json.loads(printed))
        if (written := rows_written(folder)) is not None:
            measured = replace(measured, found=written)
    if not measured.found:
        raise CaseFailedError(f"nothing was found at the size {inputs.size:,}")
    return measured


def growth(timings: Sequence[Measured], what: str, ladder: Sequence[Inputs]) -> str:
    small, usual, large = (getattr(each, what) for each in timings)
    least, middle, most = (inputs.size for inputs in ladder)
    work = max((most - least) / (middle - least), timings[2].found / timings[1].found)
    is_steep = large - small > TOLERANCE * work * max(usual - small, NOISE[what])
    return f"**{large / usual:.1f}× !**" if is_steep else f"{large / usual:.1f}×"


def beside_peers(case: Case, ours: Sequence[Measured], ladder: Sequence[Inputs]) -> str:
    """Each peer's seconds at the usual size and at ten times that, in bold where it is ahead."""
    cells = []
    for peer, job in case.get("peers", {}).items():
        shown = []
        for inputs, mine in zip(ladder[1:], ours[1:], strict=True):
            setup = f"{case.get('setup', '')}\n{job['setup']}"
            try:
                theirs = measure(case, peer, setup, job["python"], inputs)
            except subprocess.TimeoutExpired:
                shown.append("stopped")
                break
            if theirs.found != mine.found:
                raise CaseFailedError(f"{peer} found {theirs.found:,}, not {mine.found:,}")
            seconds = f"{theirs.seconds:.2f}"
            shown.append(f"**{seconds}**" if theirs.seconds < mine.seconds else seconds)
            if 10 * theirs.seconds > PATIENCE_WITH_PEERS:
                break
        cells.append(f"{peer} {' → '.join(shown)}")
    return "; ".join(cells)


def timed_cells(case: Case, key: str, ladder: Sequence[Inputs]) -> list[str]:
    setup = case.get({"python": "setup", "sql": "store"}.get(key), "")
    timings = [measure(case, INTERFACES[key], setup, case[key], inputs) for inputs in ladder]
    large = timings[2]
    return [
        *(f"{each.seconds:.2f}" for each in timings),
        f"{large.processor:.2f}",
        f"{large.megabytes:,.0f}",
        f"{large.found:,}",
        growth(timings, "processor", ladder),
        growth(timings, "megabytes", ladder),
        beside_peers(case, timings, ladder) if key == "python" else "",
    ]


def print_features(work: Path, patterns: Sequence[str]) -> None:
    """A case that fails does not stop the others, but fails the benchmark in the end."""
    chosen = [name for name in CASES if any(fnmatch(name, pattern) for pattern in patterns)]
    if not chosen:
        sys.exit(f"no feature matches {' '.join(patterns)}; choose from {', '.join(CASES)}")
    at_ten, grown = ("10×: CPU", "MB", "found"), ("growth: CPU", "MB")
    print_header("seconds", "by", "small", "usual", "10×", *at_ten, *grown, "peers")
    failures = []
    with tempfile.TemporaryDirectory(prefix="ruleduck-stores-") as stores:
        for name in chosen:
            case = CASES[name]
            sizes, mark = (REDUCED_SIZES, " †") if case.get("reduced") else (SIZES, "")
            ladder = [Inputs(size, work.absolute() / "features", Path(stores)) for size in sizes]
            for key in filter(case.__contains__, INTERFACES):
                try:
                    cells = timed_cells(case, key, ladder)
                except (CaseFailedError, subprocess.TimeoutExpired) as error:
                    failures.append(f"{name}, by {INTERFACES[key]}: {error}")
                    cells = ["failed"]
                print_row([name + mark, INTERFACES[key], *cells])
    print(f"\nThe sizes are {SIZES} baskets or rows, and with † {REDUCED_SIZES}.")
    print("! marks growth that is faster than the work's. A peer is in bold where it is ahead.")
    if failures:
        sys.exit("\n".join(failures))
