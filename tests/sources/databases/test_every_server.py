"""One shop is read, windowed and exported on each kind of database that CI can start."""

import sys
from datetime import date

import pytest
import sqlalchemy as sa
from lake import BASKETS, BASKETS_OF_JUNE, JUNE, LINES
from shorthand import read

import ruleduck
from ruleduck.sources.databases import servers
from ruleduck.sources.databases.address import Address

MILK = "牛乳 🥛"


@pytest.fixture(params=["sqlite", "postgres", "mariadb", "mariadb by mysqlconnector"])
def url(request):
    if request.param == "sqlite":
        return with_sales("sqlite:///shop.db")
    server, _, driver = request.param.partition(" by ")
    url = with_sales(request.getfixturevalue(server)("SELECT 1"))
    return url.replace("pymysql", driver) if driver else url


def with_sales(url, names=("order_id", "sku", "day", "shop")):
    types = sa.Integer, sa.Unicode(20), sa.Date, sa.Unicode(20)
    sales = sa.Table("sales", sa.MetaData(), *map(sa.Column, names, types))
    with sa.create_engine(url, poolclass=sa.NullPool).begin() as connection:
        sales.create(connection)
        connection.execute(sales.insert().values(LINES))
    return url


def fetched(url, sql):
    with Address(url).engine(writes=True).begin() as connection:
        result = connection.execute(sa.text(sql))
        return sorted(map(tuple, result)) if result.returns_rows else None


def test_a_table_a_condition_and_a_query(url, monkeypatch):
    monkeypatch.setattr(servers, "BATCH_ROWS", 2)
    assert read(url) == BASKETS
    assert read(url, where="shop = 'south' AND sku NOT LIKE '%;:%' -- ;") == ["bun", "jam", "tea"]
    query = (
        "WITH early AS (SELECT * FROM sales WHERE order_id < 3) SELECT * FROM early ORDER BY sku;"
    )
    assert read(url, query=query) == ["bun+tea", "jam"]
    assert read(url, query=query, where="data.sku != 'tea'") == ["bun", "jam"]


def test_a_window(url):
    assert read(url, **JUNE) == BASKETS_OF_JUNE
    assert read(url, **JUNE, where="shop = 'south'") == ["bun"]


def test_a_load_and_the_items_own_type(url):
    assert [each.n_rows for each in ruleduck.load(url)] == [len(LINES)]
    itemsets, _ = ruleduck.mine(url, basket="shop", item="order_id", min_count=1).to_mlxtend()
    assert frozenset([2, 3, 6]) in set(itemsets["itemsets"])


@pytest.mark.parametrize(
    "query",
    ["DROP TABLE sales", "SELECT 1; DROP TABLE sales", "SELECT 'it''s'; DROP TABLE sales", ";"],
)
def test_a_query_changes_nothing(url, query):
    with pytest.raises(ruleduck.InputError):
        read(url, query=query)
    assert read(url) == BASKETS


def test_an_export_goes_back_beside_the_sales(url):
    ruleduck.mine(url, min_count=1, min_confidence=1, as_of=date(2026, 1, 1), time="day")
    store = ruleduck.open_store("results.duckdb")
    assert [store.export(url).status for _ in range(2)] == ["written", "unchanged"]
    ruleduck.mine([[MILK, "tea"]], min_count=1, store="results.duckdb", job="牛")
    store.export(url, job="牛", limit=1)
    assert fetched(url, "SELECT DISTINCT job, item FROM ruleduck_rule_items") == [
        ("default", "bun"),
        ("default", "tea"),
        ("牛", "tea"),
        ("牛", MILK),
    ]


def test_mysql_takes_an_export_into_latin1_and_its_tables_have_keys(mariadb):
    url = mariadb("ALTER DATABASE CHARACTER SET latin1")
    run = ruleduck.mine([[MILK, "tea"]], min_count=1, store="s.duckdb", job="牛")
    ruleduck.open_store("s.duckdb").export(url)
    assert fetched(url, "SELECT DISTINCT item FROM ruleduck_rule_items") == [("tea",), (MILK,)]
    # That is what `sql_require_primary_key` asks, which is a setting of the whole server.
    inspector = sa.inspect(sa.create_engine(url, poolclass=sa.NullPool))
    tables = inspector.get_table_names()
    assert len(tables) == 4
    assert all(inspector.get_pk_constraint(name)["constrained_columns"] for name in tables)
    assert len(fetched(url, "SELECT * FROM ruleduck_rules")[0]) == len(run.rules.columns)


@pytest.mark.parametrize(
    "where", [r"sku != 'it\'s; x'", r'sku != "a\"; x"', "sku != '' # it's; x", r"sku != 'a\\';"]
)
def test_mysql_has_its_own_strings_and_comments(mariadb, where):
    assert read(with_sales(mariadb("SELECT 1")), where=where) == BASKETS


@pytest.mark.parametrize("where", [r"sku != 'a\';", r"sku != E'it\'s; x'", "sku != $a$it's; x$a$"])
def test_postgres_has_its_own_strings(postgres, where):
    assert read(with_sales(postgres("SELECT 1")), where=where) == BASKETS


def test_a_url_with_no_driver_takes_one_that_is_installed(mariadb, monkeypatch):
    url = with_sales(mariadb("SELECT 1")).replace("+pymysql", "")
    monkeypatch.setitem(sys.modules, "MySQLdb", None)
    assert read(url) == BASKETS
    with monkeypatch.context() as patch, pytest.raises(ruleduck.InputError, match="'pymysql'"):
        for module in ("pymysql", "mysql"):
            patch.setitem(sys.modules, module, None)
        read(url)


@pytest.mark.parametrize("driver", ["pymysql", "mysqlconnector"])
def test_mysql_streams_its_rows(mariadb, driver):
    """The first rows arrive, though the last would fail."""
    url = with_sales(mariadb("SELECT 1")).replace("pymysql", driver)
    late_fault = "SELECT IF(order_id < 6, sku, (SELECT sku FROM sales)) FROM sales"
    with Address(url).engine().connect() as connection:
        rows = connection.execution_options(yield_per=1).exec_driver_sql(late_fault)
        assert rows.fetchone() == ("tea",)
        with pytest.raises(sa.exc.DBAPIError, match="more than 1 row"):
            rows.fetchall()


def test_a_foreign_table_of_postgres_is_found(postgres):
    url = postgres(
        "CREATE EXTENSION file_fdw; CREATE SERVER files FOREIGN DATA WRAPPER file_fdw; "
        "CREATE FOREIGN TABLE far (basket INTEGER, item TEXT) SERVER files "
        "OPTIONS (program 'echo 1,tea', format 'csv')"
    )
    assert read(url) == ["tea"]
    with_sales(url)
    assert (read(url), read(url, table="far"), read(url, table="public.FAR")) == (
        BASKETS,
        ["tea"],
        ["tea"],
    )


def test_names_that_the_dialect_gives_in_lower_case_are_found(postgres, monkeypatch):
    """Oracle and Snowflake keep plain names in upper case. PostgreSQL stands in for them."""
    url = with_sales(postgres("SELECT 1"), names=("ORDER_ID", "SKU", "DAY", "Shop"))
    monkeypatch.setattr(sa.make_url(url).get_dialect(), "requires_name_normalize", True)
    assert read(url, **JUNE) == BASKETS_OF_JUNE
    assert read(url, basket="shop", item="sku") == ["bun+egg+ham+jam+tea", "bun+jam+tea"]
