import json
import sqlite3
from contextlib import closing

import pytest
from shorthand import read

import ruleduck
from ruleduck.db.workspace import open_workspace
from ruleduck.journal import Journal
from ruleduck.settings.source import SourceSettings
from ruleduck.sources.source import parse_source

ORDERS = [[{"sku": "tea", "n": 2}, {"sku": 7, "note": None}], [], [{"sku": "007", "tags": ["a"]}]]
BASKETS = ["", "007", "7+tea"]


def orders(column, type_name, lists=ORDERS):
    rows = ", ".join(f"({at}, '{json.dumps(lines)}')" for at, lines in enumerate(lists))
    return (
        f"CREATE TABLE orders (order_id int, {column} {type_name}); "
        f"INSERT INTO orders VALUES {rows}"
    )


def sqlite(statements):
    with closing(sqlite3.connect("shop.sqlite")) as connection:
        connection.executescript(statements)
    return "shop.sqlite"


def stored(url, names, **options):
    settings = SourceSettings(**options)
    with (
        open_workspace(settings) as workspace,
        parse_source(url).open(settings, workspace, Journal()) as unread,
    ):
        return workspace.rows(f"FROM {unread.read(workspace, names).sql}")


@pytest.mark.parametrize(("column", "type_name"), [("lines", "jsonb"), ("items", "json")])
def test_a_list_of_records_in_postgres_gives_lines(postgres, column, type_name):
    url = postgres(orders(column, type_name))
    assert read(url) == read(url, basket="order_id", item="sku") == BASKETS
    assert read(url, query="SELECT * FROM orders") == BASKETS
    with pytest.raises(ruleduck.InputError, match="must be one value"):
        read(url, item=column)


def test_an_array_of_records_gives_lines_after_many_orders_with_none(postgres):
    url = postgres(
        "CREATE TABLE t AS SELECT n AS order_id, CASE WHEN n = 300 THEN "
        """ARRAY['{"sku": "p"}', '{"sku": "q"}']::jsonb[] END AS items """
        "FROM generate_series(1, 300) AS n"
    )
    assert read(url)[-1] == "p+q"


def test_records_as_json_text_give_lines_in_sqlite_and_once_loaded():
    path = sqlite(orders("items", "text"))
    assert read(path) == BASKETS
    ruleduck.load(path)
    assert read("results.duckdb", table="sales") == BASKETS


def test_long_numbers_in_records_stay_apart():
    codes = [10**23 + 1, 10**23 + 2]
    path = sqlite(orders("lines", "text", [[{"sku": code} for code in codes]]))
    assert read(path) == ["+".join(map(str, codes))]


def test_an_object_is_never_taken_for_an_item(postgres):
    with pytest.raises(ruleduck.InputError, match="must be one value"):
        read(postgres(orders("item", "jsonb", [{"tea": 1}, {"bun": 2}])))


def test_fixed_width_text_has_no_padding(postgres):
    url = postgres(
        "CREATE TABLE t (basket char(4), item char(8), tags char(5)[]); "
        "INSERT INTO t VALUES ('a', 'tea', '{p}'), ('a', 'a b', '{q}')"
    )
    assert read(url) == read(url, query="SELECT basket, item FROM t") == ["a b+tea"]
    assert stored(url, ["basket", "tags"])[0] == {"basket": "a", "tags": ["p"]}


def test_fixed_width_text_has_no_padding_on_other_servers():
    path = sqlite("CREATE TABLE t (basket int, item char(8)); INSERT INTO t VALUES (1, 'tea     ')")
    assert read(path) == ["tea"]


def test_no_odd_value_in_postgres_keeps_a_column_from_being_read(postgres):
    odd = {
        "date": "infinity",
        "timestamp": "0044-03-15 00:00:00 BC",
        "timestamptz": "-infinity",
        "time": "24:00:00",
        "numeric": "NaN",
        "money": "$1.50",
        "point": "(1,2)",
        "date[]": "{infinity}",
        "interval": "170000000 years",
        "json": '["\\ud800"]',
        "int[]": "{{1},{2}}",
        "daterange": "[2026-01-01,infinity)",
    }
    columns = ", ".join(f"""'{value}'::{kind} AS "{kind}" """ for kind, value in odd.items())
    (row,) = stored(postgres(f"CREATE TABLE t AS SELECT {columns}"), list(odd))
    assert (row["date"], row["time"], row["point"]) == ("infinity", "24:00:00", "(1,2)")
    assert None not in row.values()


def test_a_table_with_an_endless_date_is_loaded_whole(postgres):
    url = postgres("CREATE TABLE t (until DATE); INSERT INTO t VALUES ('2026-01-02'), ('infinity')")
    ruleduck.load(url)
    loaded = stored("results.duckdb", ["until"], table="sales")
    assert sorted(str(row["until"]) for row in loaded) == ["2026-01-02", "infinity"]


def test_a_column_is_fetched_though_a_query_has_two_of_its_name(postgres):
    query = "SELECT 1 AS basket, 'tea' AS name, 'Ann' AS name"
    assert stored(postgres("SELECT 1"), ["name", "basket"], query=query) == [
        {"name": "tea", "basket": 1}
    ]


def test_text_that_is_not_utf8_is_read_with_its_bytes_shown():
    path = sqlite("CREATE TABLE t AS SELECT 1 AS basket, CAST(x'4be4' AS text) AS name")
    assert stored(path, ["name"]) == [{"name": "K\\xe4"}]
