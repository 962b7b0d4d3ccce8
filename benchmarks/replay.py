"""Thirty nights of Online Retail, with runs killed at random, against clean runs.

Each night a day's file arrives, and on some an earlier file is corrected. The job is killed at
random moments until an attempt gets through. After every attempt the store and both exports must
hold the whole of last night's rules or of tonight's. The clean runs read the Parquet file itself,
and find their window with SQL of their own.
"""

import os
import random
import signal
import sqlite3
import subprocess
import sys
import tempfile
import time
from collections import Counter
from contextlib import closing
from datetime import date, timedelta
from pathlib import Path

import duckdb

import ruleduck

LAST_NIGHT, WINDOW_DAYS = date(2011, 12, 8), 90
CORRECTED_EVERY, CHANCE_OF_A_KILL = 7, 0.8
SETTINGS = {"basket": "InvoiceNo", "item": "StockCode", "quantity": "Quantity", "threads": 1}
THRESHOLDS = {"min_support": 0.015, "min_confidence": 0.5}
JOB = {
    **SETTINGS,
    **THRESHOLDS,
    "store": "shop.duckdb",
    "load": "inbox/*.csv",
    # A correction may void a day's first or last invoice, which looks like a file cut short.
    "overlap": "replace",
    "label": "Description",
    "time": "InvoiceDate",
    "window": f"{WINDOW_DAYS}d",
    "min_baskets": 1000,
    "max_staleness": "2d",
    "keep_runs": 10,
    "export": ["rules.parquet", "sqlite:///mart.db"],
}
COLUMNS = "rule_id, count, antecedent_count, consequent_count, lift"

Rules = list[tuple[object, ...]]


class Shop:
    """The true sales, and the files that the job gets of them."""

    def __init__(self, data: Path, work: Path) -> None:
        self._inbox, self._connection = work / "inbox", duckdb.connect()
        self._inbox.mkdir()
        self._connection.read_parquet(str(data / "sales/online_retail.parquet")).create("sales")

    def deliver(self, first: date, last: date) -> None:
        rows = self._connection.sql(
            "FROM sales WHERE InvoiceDate::DATE BETWEEN ? AND ?", params=[first, last]
        )
        if len(rows):
            rows.write_csv(str(self._inbox / f"{last}.csv"))

    def correct(self, day: date) -> None:
        self._connection.execute(
            "DELETE FROM sales WHERE InvoiceDate::DATE = ? AND InvoiceNo LIKE '%7'", [day]
        )
        self.deliver(day, day)

    def clean_rules(self, night: date) -> Rules:
        query = (
            "FROM sales QUALIFY (min(InvoiceDate) OVER (PARTITION BY InvoiceNo))::DATE "
            f"BETWEEN '{night - timedelta(WINDOW_DAYS - 1)}' AND '{night}'"
        )
        run = ruleduck.mine(
            self._connection, query=query, store=":memory:", **SETTINGS, **THRESHOLDS
        )
        return sorted(run.store.execute(f"SELECT {COLUMNS} FROM ruleduck.rules").fetchall())


def published(work: Path) -> list[Rules]:
    """In the store, the file and the other database."""
    with duckdb.connect(work / "shop.duckdb", read_only=True) as store:
        found = [
            store.execute(f"SELECT {COLUMNS} FROM ruleduck.rules").fetchall(),
            store.execute(
                f"SELECT {COLUMNS} FROM read_parquet(?)", [str(work / "rules.parquet")]
            ).fetchall(),
        ]
    with closing(sqlite3.connect(work / "mart.db")) as mart:
        found.append(mart.execute(f"SELECT {COLUMNS} FROM ruleduck_rules").fetchall())
    return list(map(sorted, found))


def attempt(work: Path, night: date, patience: float | None, stop: signal.Signals) -> bool:
    """Whether the job got through before it was stopped."""
    command = [sys.executable, "-m", "ruleduck", "run", "jobs.toml", "-q", "--as-of", str(night)]
    environment = {**os.environ, "TMPDIR": str(work / "tmp")}
    with subprocess.Popen(command, cwd=work, env=environment, stderr=subprocess.PIPE) as process:
        try:
            errors = process.communicate(timeout=patience)[1]
        except subprocess.TimeoutExpired:
            process.send_signal(stop)
            process.communicate()
            return False
    if process.returncode:
        sys.exit(f"{night}: the job failed by itself: {errors.decode()}")
    return True


def replay(data: Path, work: Path, n_nights: int, chance: random.Random) -> None:
    (work / "tmp").mkdir()
    keys = "".join(f"{key} = {value!r}\n" for key, value in JOB.items())
    (work / "jobs.toml").write_text(f"[jobs.nightly]\n{keys}")
    shop, eve = Shop(data, work), LAST_NIGHT - timedelta(n_nights)
    shop.deliver(date.min, eve)
    attempt(work, eve, None, signal.SIGKILL)
    before, seconds = shop.clean_rules(eve), 2.0
    kills: Counter[str] = Counter()

    for number in range(1, n_nights + 1):
        night = eve + timedelta(number)
        shop.deliver(night, night)
        if number % CORRECTED_EVERY == 0:
            shop.correct(night - timedelta(2))
        expected, is_done = shop.clean_rules(night), False
        while not is_done:
            stop = chance.choice([signal.SIGKILL, signal.SIGKILL, signal.SIGTERM])
            patience = chance.uniform(0.2, seconds) if chance.random() < CHANCE_OF_A_KILL else None
            started = time.perf_counter()
            if is_done := attempt(work, night, patience, stop):
                seconds = max(time.perf_counter() - started, seconds * 0.9)
            found = published(work)
            if not all(each == expected or (each == before and not is_done) for each in found):
                sys.exit(f"{night}: the rules differ from those of a clean run")
            if not is_done:
                kills[f"{stop.name}, with {found.count(expected)} of 3 places up to date"] += 1
        if leftovers := list(work.rglob(".ruleduck-*")):
            sys.exit(f"{night}: scratch is left: {leftovers}")
        print(f"{night}: {len(expected):,} rules, as in a clean run", flush=True)
        before = expected

    print(f"\n{n_nights} nights, {kills.total()} kills")
    for what, n in sorted(kills.items()):
        print(f"{n:4} {what}")
    print(f"The store is {(work / 'shop.duckdb').stat().st_size / 1e6:.0f} MB.")


def print_replay(data: Path, n_nights: int, seed: int) -> None:
    print()
    with tempfile.TemporaryDirectory() as folder:
        replay(data, Path(folder), n_nights, random.Random(seed))
