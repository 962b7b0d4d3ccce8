"""A load works through its rows in pieces, and keeps the store within `--memory-limit` too."""

from pathlib import Path

import duckdb
import pytest
from sales_files import STORE, assert_holds, export, load, query
from shorthand import saved

from ruleduck.db.session import Session
from ruleduck.loading import row_ids
from ruleduck.loading.table import LoadedTable
from ruleduck.settings.resources import in_bytes

pytestmark = pytest.mark.usefixtures("store")

LIMITS = "SELECT current_setting('memory_limit') AS memory, current_setting('threads') AS threads"


def numbered_sales(first, stop, name="sales.parquet"):
    """An export with no date, in which each receipt has ten lines."""
    lines = f"SELECT range // 10 AS receipt, range AS item FROM range({first}, {stop})"
    with duckdb.connect() as connection:
        connection.sql(lines).write_parquet(name)
    return name


@pytest.fixture
def small_batches(monkeypatch):
    monkeypatch.setattr(row_ids, "IDS_PER_BATCH", 3)


def test_the_rows_that_stay_between_restated_ones_are_not_deleted(small_batches):
    load(export("2/1:a 1/2:b 2/3:cdef 1/4:gh 2/5:i"))
    assert load(export("2/1:a 2/3:cdex 2/5:i 3/6:j")) == [("replaced", 1, 6, 3)]
    assert_holds("1/2:b 1/4:gh 2/1:a 2/3:cdex 2/5:i 3/6:j")


@pytest.mark.parametrize(("kept", "expected"), [("", "BIGINT"), ("2x", "VARCHAR")])
def test_a_type_has_a_say_if_one_value_of_it_outlasts_all_batches(small_batches, kept, expected):
    def day(quantity):
        return "".join(f"2026-01-02,{receipt},tea,{quantity}\n" for receipt in range(7))

    header = "date,receipt,item,qty\n"
    load(saved("a.csv", f"{header}2026-01-01,1,tea,{kept}\n{day('2x')}"))
    load(saved("a.csv", header + day(2)))
    assert query("SELECT DISTINCT typeof(qty) FROM sales") == [(expected,)]


def test_a_long_file_rolls_on_again_and_again():
    for start in (0, 70_000, 140_000):
        outcome = load(numbered_sales(start, start + 150_000), memory_limit="100MB")
    assert outcome == [("replaced", 70_000, 80_000, 140_000)]
    assert query("SELECT count(*), count(DISTINCT item) FROM sales") == [(290_000, 290_000)]


def test_the_store_is_written_within_the_limits(monkeypatch):
    seen = []

    def insert(table, rows, original=LoadedTable.insert):
        seen.extend(table.session.rows(LIMITS))
        original(table, rows)

    monkeypatch.setattr(LoadedTable, "insert", insert)
    load(export("1/1:a"), memory_limit="300MB", threads=1)
    (limits,) = seen
    assert in_bytes(limits["memory"]) <= in_bytes("100MB")
    assert limits["threads"] == 1


def test_the_commit_is_not_capped_as_duckdb_cannot_survive_a_failed_checkpoint(monkeypatch):
    seen = []

    def run(session, sql, *values, original=Session.run, **inputs):
        if sql == "COMMIT":
            seen.extend(session.rows(LIMITS))
        return original(session, sql, *values, **inputs)

    monkeypatch.setattr(Session, "run", run)
    load(export("1/1:a"), memory_limit="100MB")
    assert in_bytes(seen[-1]["memory"]) > in_bytes("100MB")


def test_a_caller_who_has_the_store_open_keeps_its_settings():
    with duckdb.connect(STORE) as connection:
        before = connection.sql(LIMITS).fetchall()
        load(export("1/1:a"), memory_limit="100MB", threads=1)
        assert connection.sql(LIMITS).fetchall() == before


def test_a_file_with_more_rows_than_the_limit_holds_can_be_moved():
    load(numbered_sales(0, 3_000_000))
    moved = Path("sales.parquet").rename("archived.parquet")
    assert load(moved, memory_limit="100MB") == [("moved", 0, 0, 0)]
