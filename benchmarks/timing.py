"""Times a job, in this process or a fresh one, and prints tables."""

import json
import subprocess
import sys
import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path

import ruleduck


@dataclass(frozen=True)
class Timing:
    inside: float
    whole: float
    megabytes: float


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


def time_job(miner: str, *arguments: object, timeout: float | None = None) -> Timing:
    whole, printed = run_python(
        Path(__file__).with_name("miners.py"), miner, *arguments, timeout=timeout
    )
    return Timing(whole=whole, **json.loads(printed))


def print_header(*names: str) -> None:
    print()
    print_row(names)
    print("|---" * len(names) + "|")


def print_row(cells: Iterable[object]) -> None:
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)
