"""Dated sales, and real processes with a fault in them."""

import os
import subprocess
import sys
from datetime import date, timedelta
from pathlib import Path

import duckdb
import pyarrow as pa
from shorthand import baskets

FIRST_DAY = date(2026, 3, 1)
# Runs the command line, and a line of Python just before the nth statement that holds some text.
FAULTY = """
import os, resource, signal, sys
from ruleduck.cli.main import main
from ruleduck.db.session import Session

text, nth, fault, *arguments = sys.argv[1:]
run, seen = Session.run, []

def faulty(self, sql, *values, **options):
    if text in f"{options.get('step')} {sql}":
        seen.append(sql)
        if len(seen) == int(nth):
            exec(fault)
    return run(self, sql, *values, **options)

Session.run = faulty
main(arguments)
"""
KILL, TERMINATE = (f"os.kill(os.getpid(), signal.{name})" for name in ("SIGKILL", "SIGTERM"))
FILL_DISK = "resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))"


def sales(*days):
    """The baskets of each day from the 1st of March, in shorthand."""
    dated = [(n, basket) for n, text in enumerate(days) for basket in baskets(text)]
    return pa.Table.from_pylist(
        [
            {"invoice": invoice, "sku": item, "sold": FIRST_DAY + timedelta(n)}
            for invoice, (n, basket) in enumerate(dated)
            for item in basket
        ]
    )


def save_shop(rows, path="shop.duckdb"):
    with duckdb.connect(path) as connection:
        connection.register("incoming", rows)
        connection.execute("CREATE OR REPLACE TABLE sales AS FROM incoming")
    return path


def query(sql, path="shop.duckdb", read_only=True):
    with duckdb.connect(path, read_only=read_only) as connection:
        return connection.execute(sql).fetchall()


def statuses(path="shop.duckdb"):
    return [status for (status,) in query("SELECT status FROM ruleduck.runs ORDER BY run_id", path)]


def start(*arguments, at="", nth=1, fault="pass"):
    """Its temporary folder is `tmp`, in the test's own."""
    Path("tmp").mkdir(exist_ok=True)
    return subprocess.Popen(
        [sys.executable, "-B", "-c", FAULTY, at, str(nth), fault, *map(str, arguments)],
        env={**os.environ, "TMPDIR": str(Path("tmp").absolute())},
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
    )


def finish(process):
    """The exit code, and standard error."""
    with process:
        _, errors = process.communicate(timeout=120)
    return process.returncode, errors


def leftovers():
    return sorted(map(str, Path().rglob(".ruleduck-*")))
