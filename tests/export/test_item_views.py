"""`items` and `segment_differences` are exported as the other views are."""

import csv
import json
import math
import zipfile
from datetime import date
from decimal import Decimal
from pathlib import Path

import fastexcel
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import sqlalchemy as sa
from planted import lines, plant, unrelated

import ruleduck

SALES = pa.table({"invoice": [1, 1, 2], "sku": ["bun", "tea", "tea"]})
ODD_HEADING = "=1+1, 'a' 5%"
PRODUCTS = pa.table(
    {
        "sku": ["bun", "tea"],
        "price": [Decimal("1.10"), Decimal("2.50")],
        "since": [date(2026, 1, 2), None],
        "margin": [-math.inf, 0.5],
        ODD_HEADING: ["=2+2", "hot"],
    }
)


def results(sales=SALES, **options):
    ruleduck.mine(sales, store="s.duckdb", **{"min_count": 1} | options)
    return ruleduck.open_store("s.duckdb")


@pytest.fixture(params=["sqlite", "postgres", "mariadb"])
def url(request):
    if request.param == "sqlite":
        return "sqlite:///mart.db"
    return request.getfixturevalue(request.param)("SELECT 1")


def fetched(url, sql):
    with sa.create_engine(url, poolclass=sa.NullPool).connect() as connection:
        return sorted(map(tuple, connection.execute(sa.text(sql))))


def test_a_file_has_the_items_of_any_run_with_their_products(cli):
    items = list(results(products=PRODUCTS).run().items)
    results(min_count=2)
    assert cli("export", "s.duckdb", "items.parquet", "--view", "items", "--run", 1).code == 0
    assert pq.read_table("items.parquet").to_pylist() == items
    assert [(row["count"], row["price"]) for row in items] == [
        (1, Decimal("1.10")),
        (2, Decimal("2.50")),
    ]


def test_json_keeps_the_sign_of_an_infinity():
    results(products=PRODUCTS).export("items.json", view="items")
    margins = [row["margin"] for row in json.loads(Path("items.json").read_text())]
    assert margins == ["-Infinity", 0.5]


def test_a_spreadsheet_has_prices_as_numbers_and_headings_as_text():
    store = results(products=PRODUCTS)
    for name in ("items.xlsx", "items.csv"):
        store.export(name, view="items")
    sheet = fastexcel.read_excel("items.xlsx").load_sheet("items").to_arrow().to_pydict()
    assert (sheet["price"], sheet[ODD_HEADING]) == ([1.1, 2.5], ["=2+2", "hot"])
    assert sheet["margin"][0] == "-Infinity"
    with zipfile.ZipFile("items.xlsx") as book:
        assert b"<f>" not in book.read("xl/worksheets/sheet1.xml")
    rows = list(csv.reader(Path("items.csv").read_text("utf-8-sig").splitlines()))
    assert len(rows) == 3
    assert not any(cell.startswith("=") for row in rows for cell in row)


def test_jobs_with_different_products_share_a_table(url):
    results(job="plain").export(url, job="plain", view="items", limit=1)
    brands = pa.table({"sku": ["tea"], "brand": ["Leaf"]})
    for job, products in ("priced", PRODUCTS.drop_columns("margin")), ("branded", brands):
        results(job=job, products=products).export(url, job=job, view="items")
    rows = fetched(url, "SELECT job, item, product FROM ruleduck_items")
    assert [(job, item, json.loads(product)) for job, item, product in rows] == [
        ("branded", "bun", {}),
        ("branded", "tea", {"brand": "Leaf"}),
        ("plain", "bun", {}),
        ("priced", "bun", {"price": 1.1, "since": "2026-01-02", ODD_HEADING: "=2+2"}),
        ("priced", "tea", {"price": 2.5, ODD_HEADING: "hot"}),
    ]


def test_the_differences_of_all_segments_or_of_one(url):
    shops = [plant(unrelated(0, 500, 9, 2), [item], 0.3, seed=3) for item in ("kayak", "parasol")]
    sales = lines(shops[0] + shops[1], shop=["north"] * 500 + ["south"] * 500)
    store = results(sales, by="shop", min_count=20, max_size=1)
    store.export("all.parquet", view="segment_differences")
    differences = list(store.run().segment_differences)
    assert pq.read_table("all.parquet").to_pylist() == differences
    assert {row["segment"] for row in differences} == {"north", "south"}
    store.export(url, view="segment_differences", segment="south", limit=1)
    assert fetched(url, "SELECT item FROM ruleduck_segment_differences") == [("parasol",)]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"view": "items", "min_lift": 2}, "does not apply to items"),
        ({"view": "items", "segment": "north"}, 'no segment "north"'),
        ({"view": "segment_differences"}, "mine with --by"),
    ],
)
def test_what_would_be_ignored_or_empty_is_refused(options, message):
    with pytest.raises(ruleduck.InputError, match=message):
        results().export("out.csv", **options)
    assert not Path("out.csv").exists()
