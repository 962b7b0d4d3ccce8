from pathlib import Path

import duckdb
import pandas as pd
import pyarrow as pa
import pytest
from shorthand import counts, saved

import ruleduck

MONDAY = "order,item,qty\n1,007,1\n1,007,1\n"
TUESDAY = "Order;Item;Qty\n2;7;3\n"


def load(source, **options):
    found = ruleduck.load(source, store="shop.duckdb", **options)
    return [(each.status, each.n_rows, each.n_replaced_rows) for each in found]


def query(
    sql="SELECT * REPLACE (parse_filename(source_file) AS source_file) FROM sales ORDER BY ALL",
):
    with duckdb.connect("shop.duckdb") as connection:
        return connection.execute(sql).fetchall()


def test_loading_again_adds_nothing_and_a_correction_replaces_its_own_rows():
    saved("1.csv", MONDAY), saved("2.csv", TUESDAY)
    assert load("*.csv") == [("added", 2, 0), ("added", 1, 0)]
    assert load("./1.csv") == [("unchanged", 2, 0)]
    saved("2.csv", TUESDAY.replace("3", "4") + "2;q;1\n")
    assert load("*.csv") == [("unchanged", 2, 0), ("replaced", 2, 1)]
    assert query() == [
        ("1", "007", 1, "1.csv"),
        ("1", "007", 1, "1.csv"),
        ("2", "7", 4, "2.csv"),
        ("2", "q", 1, "2.csv"),
    ]
    assert counts(ruleduck.mine("shop.duckdb", min_count=1)) == {"007": 1, "7": 1, "q": 1, "7q": 1}


def test_neither_a_moved_file_nor_an_equal_one_is_loaded_twice():
    load(saved("1.csv", MONDAY))
    assert load(Path("1.csv").rename("old.csv")) == [("moved", 2, 0)]
    assert load(saved("2.csv", MONDAY)) == [("unchanged", 2, 0)]
    assert [row[-1] for row in query()] == ["old.csv", "old.csv"]


@pytest.mark.parametrize("change", ["DROP TABLE sales", "DELETE FROM sales WHERE rowid = 0"])
def test_rows_that_were_removed_are_loaded_again(change):
    load(saved("1.csv", MONDAY))
    query(change)
    load("1.csv")
    assert len(query()) == 2


def test_other_options_load_a_file_again():
    load(saved("1.csv", MONDAY + "2,q,3\n"))
    assert load("1.csv", where="qty > 1") == [("replaced", 1, 3)]
    assert load("1.csv", where="qty > 3") == [("unchanged", 0, 0)]
    assert len(query()) == 1


def test_the_table_makes_room_for_later_files():
    load(saved("1.csv", "order,qty,shelf\n1,1,5\n"))
    load(saved("2.csv", "order,qty,shelf,note\nC2,0.5,05,x\n"))
    load(saved("3.csv", "order,qty,shelf\n3,,6\n"))
    assert [row[:3] for row in query()] == [("1", 1.0, "5"), ("3", None, "6"), ("C2", 0.5, "05")]


@pytest.mark.parametrize("bad", ["order,item,qty\n3,p,1,1\n", "order,item,qty\n3,p,2026-01-01\n"])
def test_a_bad_file_leaves_the_table_as_it_was(bad):
    load(saved("1.csv", MONDAY)), load(saved("2.csv", TUESDAY))
    before = query()
    with pytest.raises(ruleduck.InputError):
        load(saved("1.csv", bad))
    assert query() == before


def test_a_table_of_the_users_own_is_never_changed(shop):
    with pytest.raises(ruleduck.InputError, match="did not make it"):
        load(saved("1.csv", MONDAY), into="SALES")
    assert load(shop, into="copy") == [("added", 16, 0)]
    assert load(shop, table="sales", into="copy") == [("unchanged", 16, 0)]
    assert query("SELECT count(*) FROM sales") == [(16,)]


def test_python_data_is_known_by_its_rows():
    data = pa.table({"order": [1, 1], "item": ["p", "p"]})
    assert load(data) + load(data) + load(data.slice(1)) == [
        ("added", 2, 0),
        ("unchanged", 2, 0),
        ("added", 1, 0),
    ]


def test_baskets_with_no_header_are_loaded_as_lists(cli):
    assert "added" in cli("load", saved("1.csv", "p,q\np\n"), saved("2.csv", "q\np,q\n")).out
    assert counts(ruleduck.mine("results.duckdb", min_count=1)) == {"p": 3, "q": 3, "pq": 2}


def test_a_type_has_no_say_once_no_value_of_it_is_left():
    load(saved("1.csv", "order,item,day,qty\n1,p,,2x\n"))
    load(saved("1.csv", "order,item,day,qty\n1,p,,2\n"))
    load(saved("2.csv", "order,item,day,qty\n2,q,25/01/2026,3\n"))
    assert query("SELECT month(day), qty + 1 FROM sales ORDER BY qty") == [(None, 3), (1, 4)]


def test_files_that_each_number_their_receipts_from_one_are_both_loaded():
    load(saved("1.csv", MONDAY)), load(saved("2.csv", MONDAY + "2,q,1\n"))
    assert ruleduck.mine("shop.duckdb", basket=["source_file", "order"]).n_baskets == 3


def test_a_sheet_is_not_loaded_twice_under_two_names():
    pd.DataFrame({"order": [1], "item": ["p"]}).to_excel("a.xlsx", index=False)
    load("a.xlsx", table="Sheet1"), load("a.xlsx", table="sheet1")
    with pytest.raises(ruleduck.InputError, match="was loaded with --table"):
        load("a.xlsx")
    assert query("SELECT count(*) FROM sales") == [(1,)]
