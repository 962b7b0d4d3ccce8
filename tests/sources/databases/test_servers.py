import sqlite3
import traceback
from contextlib import closing
from datetime import date
from decimal import Decimal
from pathlib import Path

import duckdb
import pytest
import sqlalchemy as sa
from shorthand import counts, read

import ruleduck
from ruleduck.sources.databases import servers

SALES = """
    CREATE TABLE "Sales 100%" ("Order ID" INTEGER, sku TEXT, qty NUMERIC, note TEXT);
    INSERT INTO "Sales 100%" VALUES
        (NULL, NULL, NULL, NULL), (1, '007', 1, 'a:b'), (1, '7', 0.5, 'x'), (2, '7', -1, 'x');
"""


@pytest.fixture(params=["sqlite file", "sqlite url", "postgres"])
def source(request):
    if request.param == "postgres":
        return request.getfixturevalue("postgres")(SALES)
    with closing(sqlite3.connect("my #1.db")) as connection:
        connection.executescript(SALES)
    return "my #1.db" if request.param == "sqlite file" else "sqlite:///my #1.db"


def test_a_database_is_read_in_batches_with_its_own_sql(source, monkeypatch):
    monkeypatch.setattr(servers, "BATCH_ROWS", 1)
    assert read(source, plain=True) == ["007+7", "7"]
    assert read(source, table="sales 100%", quantity="qty") == ["007+7"]
    assert read(source, where="note LIKE 'a:b%' -- or :none") == ["007"]
    assert read(source, query='SELECT "Order ID", note FROM "Sales 100%";') == ["a:b+x", "x"]


def test_a_run_on_a_database_can_list_its_baskets(source):
    run = ruleduck.mine(source, min_count=1, plain=True)
    assert (run.store.name, counts(run)["7"]) == ("results.duckdb", 2)
    assert list(run.baskets("007")) == [{"Order ID": 1, "items": ["007", "7"]}]


@pytest.mark.parametrize(
    "options",
    [
        {"query": 'DELETE FROM "Sales 100%" RETURNING *'},
        {"query": 'SELECT 1; DELETE FROM "Sales 100%"'},
        {"where": 'true); DELETE FROM "Sales 100%"; COMMIT; SELECT (1'},
        {"table": "nothing"},
        {"where": "price > 1"},
    ],
)
def test_bad_sql_is_refused_and_changes_nothing(source, options):
    with pytest.raises(ruleduck.InputError):
        read(source, **options)
    assert read(source, plain=True) == ["007+7", "7"]


def test_a_missing_sqlite_file_is_not_created():
    with pytest.raises(ruleduck.InputError, match="there is no file"):
        read("sqlite:///nothing.db")
    assert not Path("nothing.db").exists()


def test_only_the_needed_columns_and_rows_are_fetched(postgres):
    url = postgres(
        "CREATE SCHEMA shop; CREATE VIEW shop.sales AS SELECT n AS basket, 6 / n AS item, "
        "1 / (n - n) AS broken FROM generate_series(0, 2) AS n"
    )
    assert read(url, table="shop.sales", where="basket::int > 0") == ["3", "6"]


def test_postgres_types_and_arrays_arrive_whole(postgres):
    url = postgres(
        "CREATE TABLE t AS SELECT 1 AS basket, ARRAY['a,\"b', 'é'] AS items, "
        "1.50 AS price, DATE '2026-02-01' AS day, true AS paid"
    )
    assert read(url) == ['a,"b+é']
    ruleduck.load(url)
    with duckdb.connect("results.duckdb") as connection:
        assert connection.execute("SELECT * EXCLUDE source_file FROM sales").fetchall() == [
            (1, ['a,"b', "é"], Decimal("1.50"), date(2026, 2, 1), True)
        ]


def test_a_password_is_never_stored_or_shown(postgres, cli, monkeypatch):
    url = postgres(SALES)
    password = sa.make_url(url).password
    said = [cli("mine", url), cli("load", url), cli("runs", "results.duckdb", "--format", "json")]
    assert [outcome.code for outcome in said] == [0, 0, 0]
    assert password not in repr(said)
    with duckdb.connect("results.duckdb") as connection:
        for table in ("sales", "ruleduck.runs", "ruleduck.loads"):
            assert password not in repr(connection.execute(f"FROM {table}").fetchall())
    assert cli("baskets", "results.duckdb", "--item", "007").code == 2
    monkeypatch.setenv("PGPASSWORD", password)
    assert "{007, 7}" in cli("baskets", "results.duckdb", "--item", "007").out


@pytest.mark.parametrize(
    "url",
    [
        "postgresql://me:hunter2@/db?host={folder}",
        "postgres://me@/db?host={folder}&password=hunter2",
        "postgresql://me:x@hunter2@/db?host={folder}",
        "postgresql://me:hunter2/db",
        "postgresql:/me:hunter2@host/db",
        "nothing://me:hunter2@/db",
    ],
)
def test_a_failure_does_not_show_the_password(url, tmp_path):
    with pytest.raises(ruleduck.InputError) as failure:
        ruleduck.mine(url.format(folder=tmp_path))
    assert "hunter2" not in "".join(traceback.format_exception(failure.value))


def test_a_window_fetches_only_the_baskets_that_may_be_in_it(postgres, caplog):
    url = postgres(
        "CREATE TABLE sales (basket INTEGER, item TEXT, day DATE); INSERT INTO sales VALUES "
        "(1, 'old', '2025-01-01'), (2, 'begun', '2025-01-01'), (2, 'on', '2026-03-02'), "
        "(3, 'p', '2026-03-02'), (3, 'late', '2026-04-01'), (3, 'q', NULL), (4, 'timeless', NULL), "
        "(NULL, 'keyless', '2026-03-02'); CREATE VIEW guarded AS SELECT basket, day, "
        "CASE WHEN item = 'old' THEN (1 / (basket - 1))::text ELSE item END AS item FROM sales"
    )
    window = {"time": "day", "window": "7d", "as_of": "2026-03-05", "min_count": 1}
    run = ruleduck.mine(url, table="guarded", **window)
    whole = ruleduck.mine(url, query="SELECT * FROM sales", **window)
    assert counts(run) == counts(whole)
    assert counts(run)["latepq"] == 1
    assert run.notices[1:] == whole.notices[1:]
    with pytest.raises(ruleduck.GuardError, match="found no baskets"):
        ruleduck.mine(url, table="sales", **{**window, "as_of": "2026-09-01"})
    assert "runs from 2025-01-01 to 2026-04-01" in caplog.text
