"""With no options, the columns that are plainly a name, a quantity or a customer are used."""

import json
import sqlite3
from contextlib import closing

import duckdb
import pandas as pd
import pyarrow as pa
import pytest
from shorthand import counts, read, saved

import ruleduck
from ruleduck.apriori.evidence import tracing, weighing

SALES = """InvoiceNo,StockCode,Description,Quantity,CustomerID
1,7,tea,2,17
1,8,jam,1,17
2,7,tea,1,18
2,8,jam,3,18
3,7,tea,1,
C4,7,tea,-2,17
"""
GUESSED = {"label": "Description", "quantity": "Quantity", "customer": "CustomerID"}


def roles(run):
    return {role: run.settings[role] for role in GUESSED if role in run.settings}


def lines(**columns):
    """Three baskets of two items, with more columns."""
    return pa.table({"order": [1, 1, 2, 2, 3, 3], "sku": [7, 8, 7, 8, 7, 8], **columns})


def in_duckdb(frame):
    with duckdb.connect("shop.duckdb") as connection:
        connection.from_df(frame).create("sales")
    return "shop.duckdb"


def in_sqlite(frame):
    with closing(sqlite3.connect("shop.db")) as connection:
        frame.to_sql("sales", connection, index=False)
    return "shop.db"


SOURCES = {
    "csv": lambda frame: "s.csv",
    "frame": lambda frame: frame,
    "parquet": lambda frame: saved("s.parquet", frame.to_parquet()),
    "json": lambda frame: saved("s.json", frame.to_json(orient="records")),
    "duckdb": in_duckdb,
    "sqlite": in_sqlite,
}


@pytest.mark.parametrize("kind", SOURCES)
def test_returns_are_netted_and_items_are_named_with_no_options(kind):
    run = ruleduck.mine(SOURCES[kind](pd.read_csv(saved("s.csv", SALES))))
    assert (run.n_baskets, roles(run)) == (3, GUESSED)
    rules = {rule["rule"]: rule["customers"] for rule in run.rules}
    assert rules == {"{jam} => {tea}": 2, "{tea} => {jam}": 2}
    assert '--label "Description" --quantity "Quantity" --customer "CustomerID"' in str(run.notices)
    assert len(run.baskets("tea")) == 3


def test_they_are_used_when_the_basket_and_item_are_named_too():
    run = ruleduck.mine(saved("s.csv", SALES), basket="InvoiceNo", item="StockCode")
    assert (run.n_baskets, roles(run)) == (3, GUESSED)


def test_plain_uses_only_what_is_named(cli):
    assert cli("mine", saved("s.csv", SALES), "--plain", "--label", "Description").code == 0
    run = ruleduck.open_store("results.duckdb").run()
    assert (run.n_baskets, roles(run)) == (4, {"label": "Description"})
    assert len(run.baskets("tea")) == 4


def test_an_ignored_column_is_not_guessed():
    assert len(read(saved("s.csv", SALES), ignore_column="Quantity")) == 4


def test_returns_are_netted_however_late_they_come():
    sold = "".join(f"{line // 2},{'pq'[line % 2]},1\n" for line in range(40_000))
    returned = "".join(f"R{line},p,-1\n" for line in range(2000))
    run = ruleduck.mine(saved("s.csv", "order,item,qty\n" + sold + returned))
    assert (run.n_baskets, counts(run)["p"]) == (20_000, 20_000)


@pytest.mark.parametrize("odd", ["", "two", "1.234", "inf", "1e+40", "2 kg", '"1,5"'])
def test_a_line_whose_guessed_quantity_makes_no_sense_is_a_sale(odd):
    path = saved("s.csv", f"order,item,qty\n1,p,{odd}\n1,q,1\n1,r,2\n1,r,-2\n2,p,-1\n3,q,1\n")
    assert read(path) == ["p+q", "q"]


def test_a_run_lists_its_baskets_as_it_read_them():
    run = ruleduck.mine(saved("s.csv", "order,item,qty\n1,p,\n2,p,few\n3,p,1\n4,p,-1\n"))
    assert counts(run)["p"] == len(run.baskets("p")) == 3


@pytest.mark.parametrize(
    "columns",
    [
        {"units": ["kg", "each"] * 3},
        {"quantity": [0] * 6},
        {"quantity": [-1] * 6},
        {"quantity": [None] * 6},
        {"quantity": [[1]] * 6},
        {"name": ["north", "north", "south", "south", "east", "east"]},
        {"description": ["sale"] * 6},
        {"label": ["1", "2"] * 3},
        {"description": [{"text": "tea"}] * 6},
        {"member": ["yes", "yes", "no", "no", "no", "no"]},
        {"customer": list("abcdef")},
        {"customer_id": [None] * 6},
        {"date": ["soon"] * 6, "store": [[1]] * 6},
    ],
    ids=str,
)
def test_a_column_that_only_has_the_name_is_left_alone(columns):
    run = ruleduck.mine(lines(**columns))
    assert (roles(run), counts(run)["78"]) == ({}, 3)


def test_a_description_does_not_replace_an_item_that_is_a_name_already():
    data = pa.table({"order": [1, 1], "product": ["tea", "jam"], "description": ["Hot", "Sweet"]})
    assert roles(ruleduck.mine(data)) == {}


def test_a_guessed_column_that_cannot_be_read_is_passed_over(connection):
    connection.execute(
        "CREATE VIEW sales AS SELECT n // 2 AS basket, n % 2 AS item, 1 - 2 * (n > 3)::INT AS qty, "
        "CAST('x' || n AS INTEGER) AS customer FROM range(6) AS t(n)"
    )
    run = ruleduck.mine(connection)
    assert (roles(run), run.n_baskets) == ({"quantity": "qty"}, 2)


def test_a_code_beside_its_name_needs_no_choice():
    run = ruleduck.mine(lines(product_name=["tea", "jam"] * 3))
    assert (run.settings["item"], roles(run)) == ("sku", {"label": "product_name"})


def test_products_that_have_no_code_are_not_lost():
    path = saved("s.csv", "Order ID,SKU,Item Name\n1,T1,tea\n1,,jam\n2,T1,tea\n2,,bun\n")
    assert read(path) == ["bun+tea", "jam+tea"]


def test_the_lines_of_json_records_are_judged_too():
    orders = [
        {"customer": who, "lines": [{"sku": "7", "name": "tea", "qty": qty}]}
        for who, qty in [("a", 1), ("b", 2), ("a", -1)]
    ]
    run = ruleduck.mine(saved("s.json", json.dumps(orders)))
    assert (run.n_baskets, [row["labels"] for row in run.itemsets]) == (2, [["tea"]])


def test_a_price_is_multiplied_by_the_guessed_quantity():
    run = ruleduck.mine(lines(qty=[2] * 6, each=[1.5] * 6), price="each")
    assert {rule["revenue"] for rule in run.rules} == {18}


def test_guessed_customers_do_not_make_a_run_too_large(monkeypatch):
    monkeypatch.setattr(weighing, "MOST_UNASKED_HOLDINGS", -1000)
    monkeypatch.setattr(tracing, "MOST_HOLDINGS", 1)
    run = ruleduck.mine(saved("s.csv", SALES))
    assert [rule["customers"] for rule in run.rules] == [None, None]
    with pytest.raises(ruleduck.LimitError):
        ruleduck.mine("s.csv", customer="CustomerID")


def night(content, **options):
    return ruleduck.mine(saved("s.csv", content), job="nightly", min_count=1, **options)


def test_a_job_keeps_its_reading_through_odd_nights():
    night(SALES)
    returns = "".join(f"C{key},7,note {key},-1,17,{key}\n" for key in range(9))
    header = SALES.partition("\n")[0]
    odd = night(f"{header},order_id\n1,7,tea,1,17,1\n{returns}")
    assert (odd.settings["basket"], odd.n_baskets, roles(odd)) == (["InvoiceNo"], 1, GUESSED)
    bare = night("InvoiceNo,StockCode\n1,7\n")
    assert (counts(bare), roles(bare)) == ({"7": 1}, GUESSED)
    assert (night(SALES).n_baskets, night(SALES).status) == (3, "skipped")


def test_a_job_takes_on_no_column_until_it_is_named():
    night("InvoiceNo,StockCode\n1,7\n")
    assert roles(night(SALES)) == {}
    assert roles(night(SALES, quantity="Quantity")) == {"quantity": "Quantity"}
    assert roles(night(SALES, item="Description")) == {
        "quantity": "Quantity",
        "customer": "CustomerID",
    }


def test_a_job_of_lines_does_not_split_names_on_a_quiet_night():
    night('order,item\n1,"Tea, green"\n1,jam\n')
    assert counts(night('order,item\n2,"Tea, green"\n')) == {"Tea, green": 1}
