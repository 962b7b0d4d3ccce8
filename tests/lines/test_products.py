"""`--products` says what the items are, and its columns stay with the run."""

from decimal import Decimal
from pathlib import Path

import duckdb
import pyarrow as pa
import pytest

import ruleduck
from ruleduck import InputError

SALES = pa.table({"invoice": [1, 1, 2, 2, 3, 3, 4], "sku": [11, 12, 11, 12, 11, 13, 14]})
PRODUCTS = pa.table(
    {
        "sku": [11, 12, 13, 99],
        "name": ["gin", "tonic", "limes", "unsold"],
        "category": ["drinks", "drinks", None, "tools"],
        "cost": [Decimal("9.50"), Decimal("0.60"), Decimal("0.25"), Decimal("1.00")],
        "tags": [["a"], [], [], []],
    }
)
LOW = {"min_count": 1, "min_confidence": 0.6}


def described(run, *columns):
    return {row["item"]: tuple(row[name] for name in columns) for row in run.items}


def test_products_need_no_hierarchy_and_keep_their_types():
    run = ruleduck.mine(SALES, products=PRODUCTS, **LOW)
    assert described(run, "label", "count", "category", "cost") == {
        "11": ("gin", 3, "drinks", Decimal("9.50")),
        "12": ("tonic", 2, "drinks", Decimal("0.60")),
        "13": ("limes", 1, None, Decimal("0.25")),
        "14": ("14", 1, None, None),
    }
    assert "{tonic} => {gin}" in [rule["rule"] for rule in run.rules]


@pytest.mark.parametrize(
    ("columns", "options", "label"),
    [
        (["sku", "name", "category"], {"label": "Category"}, "drinks (11)"),
        (["sku", "category"], {}, "drinks (11)"),
        (["sku", "category"], {"hierarchy": "category"}, "11"),
        (["sku", "name"], {"plain": True}, "11"),
    ],
)
def test_the_label_may_be_a_column_of_the_products(columns, options, label):
    run = ruleduck.mine(SALES, products=PRODUCTS.select(columns), **LOW, **options)
    assert described(run, "label")["11"] == (label,)


def test_names_in_the_lines_come_before_those_of_the_products():
    sales = SALES.append_column(
        "name", pa.array([f"own {sku}" for sku in SALES["sku"].to_pylist()])
    )
    run = ruleduck.mine(sales, products=PRODUCTS, label="name", **LOW)
    assert described(run, "label", "name")["11"] == ("own 11", "gin")


def test_items_that_are_words_get_no_category_for_a_name():
    products = pa.table({"item": ["gin"], "category": ["drinks"]})
    assert described(ruleduck.mine([["gin"]], products=products, **LOW), "label") == {
        "gin": ("gin",)
    }


def test_a_products_name_serves_wherever_an_item_is_named():
    run = ruleduck.mine(SALES, products=PRODUCTS, exclude="limes", containing="tonic", **LOW)
    assert {rule["rule"] for rule in run.rules} == {"{gin} => {tonic}", "{tonic} => {gin}"}
    assert [row["labels"] for row in run.baskets("gin")][-1] == ["gin"]
    assert run.explain(antecedent="gin", consequent="tonic").table["both"] == 2


def test_a_group_has_the_values_that_all_its_members_share():
    products = pa.table({"sku": [11, 12, 13], "floor": ["1", "1", "1"], "aisle": ["a", "a", "b"]})
    products = products.append_column("brand", pa.array(["x", "y", "z"]))
    run = ruleduck.mine(
        SALES, products=products, hierarchy=["floor", "aisle"], level="aisle", **LOW
    )
    assert described(run, "floor", "aisle", "brand") == {
        "1 > a": ("1", "a", None),
        "1 > b": ("1", "b", "z"),
    }


def test_an_item_with_several_rows_keeps_what_they_agree_on():
    products = pa.table({"sku": [11, 11], "category": ["drinks"] * 2, "cost": [1, 2]})
    run = ruleduck.mine(SALES, products=products, hierarchy="category", **LOW)
    assert described(run, "category", "cost")["11"] == ("drinks", None)
    assert any("differing rows" in notice for notice in run.notices)


def test_the_view_has_every_jobs_columns_whatever_they_are_called():
    odd = pa.table({"sku": [11], "count": ["a dozen"], 'it\'s "x"': ["?"], "cost": ["free"]})
    for job, products in (("plain", None), ("usual", PRODUCTS), ("odd", odd)):
        ruleduck.mine(SALES, products=products, store="shop.duckdb", job=job, **LOW)
    with duckdb.connect("shop.duckdb") as connection:
        rows = connection.execute(
            """SELECT job, count, product_count, "it's ""x""\", cost
            FROM ruleduck.items WHERE item = '11' ORDER BY job"""
        ).fetchall()
    assert rows == [
        ("odd", 3, "a dozen", "?", "free"),
        ("plain", 3, None, None, None),
        ("usual", 3, None, None, "9.50"),
    ]


def test_a_job_keeps_its_label_and_runs_again_when_a_product_changes():
    def night(products):
        return ruleduck.mine(SALES, products=products, store="shop.duckdb", job="nightly", **LOW)

    moved = PRODUCTS.set_column(2, "category", pa.array(["spirits", "mixers", "fruit", "tools"]))
    assert [night(each).status for each in (PRODUCTS, PRODUCTS)] == ["succeeded", "skipped"]
    run = night(moved)
    assert (run.status, described(run, "label", "category")["11"]) == (
        "succeeded",
        ("gin", "spirits"),
    )


def test_the_sales_of_a_star_schema_need_no_table(connection):
    connection.register("lines", SALES)
    connection.register("range", PRODUCTS)
    connection.execute('CREATE TABLE sales AS FROM lines; CREATE TABLE products AS FROM "range"')
    connection.unregister("lines")
    assert ruleduck.mine(connection, products="products", **LOW).n_baskets == 4
    connection.execute("CREATE TABLE returns AS FROM sales LIMIT 1")
    with pytest.raises(InputError, match="several tables"):
        ruleduck.mine(connection, **LOW)


@pytest.mark.parametrize("keys", [["AB1", "CD2"], ["Ab1", "cD2"], ["ab1", "AB1", "cd2"]], ids=str)
def test_products_are_found_in_any_case_if_case_is_ignored(keys):
    names = ["gin"] * (len(keys) - 1) + ["tonic"]
    products = pa.table({"sku": keys, "name": names, "category": ["drinks"] * len(keys)})
    options = {"products": products, "hierarchy": "category", "ignore_case": True, **LOW}
    run = ruleduck.mine([["ab1", "cd2"], ["ab1"], ["AB1"]], **options)
    assert described(run, "label", "count", "category") == {
        "ab1": ("gin", 3, "drinks"),
        "cd2": ("tonic", 1, "drinks"),
        "drinks": ("drinks", 3, "drinks"),
    }


def test_products_that_match_few_items_are_reported():
    def notices(products):
        run = ruleduck.mine(SALES, products=products, **LOW)
        return [notice for notice in run.notices if "are not in the column" in notice]

    padded = PRODUCTS.set_column(0, "sku", pa.array(["0011", "0012", "0013", "14"]))
    assert notices(PRODUCTS) == []
    (notice,) = notices(padded)
    assert 'such as "11", are not in the column "sku"' in notice
    (notice,) = notices(pa.table({"id": [11, 12], "product_name": ["gin", "tonic"]}))
    assert '"product_name" of --products; if another holds them, give --product-key' in notice


def test_an_item_that_only_the_products_have_is_taken_for_a_level():
    with pytest.raises(InputError, match='give --level "category" in its place'):
        ruleduck.mine(SALES, products=PRODUCTS, item="category", **LOW)


def test_rows_that_the_products_skip_are_not_counted_among_the_lines():
    Path("products.csv").write_text("sku,name\n11,gin\n\n12,tonic\n\n")
    run = ruleduck.mine(SALES, products="products.csv", **LOW)
    assert list(run.left_out) == []
    assert "For --products: Skipped 2 rows with nothing in." in run.notices


@pytest.mark.parametrize("products", ["products.csv", "products"])
def test_the_words_for_a_missing_value_hold_for_the_products_too(connection, products):
    Path("products.csv").write_text("sku,category\n11,drinks\n12,NA\n")
    connection.execute("CREATE TABLE products AS FROM 'products.csv'")
    connection.from_arrow(SALES).create("sales")
    options = {"table": "sales", "products": products, "level": "category", **LOW}
    assert set(described(ruleduck.mine(connection, **options))) == {"drinks", "NA"}
    assert set(described(ruleduck.mine(connection, missing="NA", **options))) == {"drinks"}


@pytest.mark.parametrize(
    ("sold", "listed", "labels"),
    [
        ([11, 12], [11.0, 12.0], {"11": "gin", "12": "tonic"}),
        ([11, 12], ["11.0", "12.0"], {"11": "gin", "12": "tonic"}),
        ([11.0, 12.0], [11, 12], {"11.0": "gin", "12.0": "tonic"}),
        ([11.0, 12.0], [11.0, 12.0], {"11.0": "gin", "12.0": "tonic"}),
        (["11", "POST"], [11.0, None], {"11": "gin", "POST": "POST"}),
        (["1", "1.0"], ["1.0", "1"], {"1": "tonic", "1.0": "gin"}),
    ],
    ids=str,
)
def test_a_code_that_a_data_frame_made_a_fraction_is_the_same_product(sold, listed, labels):
    sales = pa.table({"invoice": [1, 1], "sku": sold})
    products = pa.table({"sku": listed, "name": ["gin", "tonic"]})
    run = ruleduck.mine(sales, products=products, **LOW)
    assert {row["item"]: row["label"] for row in run.items} == labels
