"""Times a job, in this process or a fresh one, and prints tables."""

import json
import subprocess
import sys
import time
from collections.abc import Callable, Iterable
from dataclasses import astuple, dataclass
from pathlib import Path
from statistics import median

import ruleduck


@dataclass(frozen=True)
class Timing:
    inside: float
    """Seconds on the clock, from after the imports."""
    processor: float
    """The processor's seconds in that time, on all cores."""
    whole: float
    """Seconds on the clock for the whole process."""
    megabytes: float


@dataclass(frozen=True)
class Target:
    """A figure that is to be no more than its limit."""

    name: str
    measured: float
    limit: float
    unit: str = "s"


def medians(timings: Iterable[Timing]) -> Timing:
    columns = zip(*map(astuple, timings), strict=True)
    return Timing(*map(median, columns))


def seconds(job: Callable[..., object], *arguments: object) -> float:
    started = time.perf_counter()
    job(*arguments)
    return time.perf_counter() - started


def run_python(*arguments: object, timeout: float | None = None) -> tuple[float, str]:
    """The seconds that a process took, and what it printed."""
    started = time.perf_counter()
    done = subprocess.run(
        [sys.executable, *map(str, arguments)], stdout=subprocess.PIPE, timeout=timeout, check=True
    )
    return time.perf_counter() - started, done.stdout.decode()


def command_seconds(*arguments: object) -> float:
    """How long `ruleduck` takes as a whole process."""
    return run_python("-m", "ruleduck", *arguments)[0]


def fresh_store(work: Path) -> Path:
    """A file that already holds one tiny run, as on any night but the first."""
    for leftover in work.glob("store.duckdb*"):
        leftover.unlink()
    ruleduck.mine([["a", "b"]], min_count=1, store=work / "store.duckdb")
    return work / "store.duckdb"


def time_job(
    name: str, source: Path, store: Path, timeout: float | None = None, **options: object
) -> Timing:
    """Run one of the jobs of miners.py in a fresh process."""
    script = Path(__file__).with_name("miners.py")
    whole, printed = run_python(script, name, source, store, json.dumps(options), timeout=timeout)
    return Timing(whole=whole, **json.loads(printed))


def print_header(*names: str) -> None:
    print()
    print_row(names)
    print("|---" * len(names) + "|")


def print_row(cells: Iterable[object]) -> None:
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def print_targets(targets: Iterable[Target]) -> None:
    print_header("target", "measured", "at most", "ratio", "verdict")
    for target in targets:
        figures = (f"{each:,.2f} {target.unit}" for each in (target.measured, target.limit))
        verdict = "met" if target.measured <= target.limit else "**missed**"
        ratio = f"{target.measured / target.limit:.2f}×" if target.limit else ""
        print_row([target.name, *figures, ratio, verdict])
