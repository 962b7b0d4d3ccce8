"""Columns whose names mislead, or say little, as in the exports of other shops."""

import pandas as pd
import pytest
from shorthand import advice, read, saved

import ruleduck

DAYS = [f"2026-03-0{day}" for day in (1, 3, 5)]
SALES = [(day, receipt, item) for day in DAYS for receipt in range(4) for item in ("tea", "bun")]
LINES = [(1, 1, "tea"), (1, 2, "bun"), (2, 1, "jam"), (3, 1, "bun"), (3, 2, "jam"), (4, 1, "tea")]
BASKETS = ["bun+jam", "bun+tea", "jam", "tea"]


def table(header, rows):
    return saved("s.csv", "\n".join([header, *(",".join(map(str, row)) for row in rows)]))


def readings(source, **options):
    with pytest.raises(ruleduck.InputError, match="two readings") as stop:
        read(source, **options)
    return [len(read(source, **options | offer)) for offer in advice(stop.value)]


@pytest.mark.parametrize("name", ["trans_dt", "when", "created", "Sent Date", "date_key"])
def test_receipts_recur_whatever_the_date_is_called(name):
    assert readings(table(f"{name},receipt,item", SALES)) == [12, 4]


def test_a_column_of_times_needs_no_usual_name():
    frame = pd.DataFrame(SALES, columns=["rung_up", "receipt", "item"])
    assert readings(frame.astype({"rung_up": "datetime64[us]"})) == [12, 4]


@pytest.mark.parametrize(
    ("name", "value", "options"),
    [
        ("day", "Monday", {}),
        ("exported", "2026-04-01", {"time": "exported"}),
        ("time", "10:00", {"basket": ["receipt", "time"]}),
    ],
)
def test_another_time_does_not_hide_the_date(name, value, options):
    path = table(f"{name},date,receipt,item", [(value, *sale) for sale in SALES])
    assert readings(path, **options) == [12, 4]


@pytest.mark.parametrize(
    ("name", "values"), [("ship_date", DAYS), ("prep_time", [5, 10, 15]), ("candidate", "xyz")]
)
def test_what_is_not_the_time_of_the_sale_stops_nothing(name, values):
    rows = [(values[DAYS.index(day)], *rest) for day, *rest in SALES]
    assert len(read(table(f"{name},receipt,item", rows))) == 4


@pytest.mark.parametrize("key", ["customer_unique_id", "cust_ref", "guest_id", "bill_customer_sk"])
def test_a_customer_by_any_name_is_meant_to_recur(key):
    assert len(read(table(f"date,{key},item", SALES), basket=key)) == 4


@pytest.mark.parametrize("header", ["order,Item #,Item Name", "order,item_no,description"])
def test_a_line_s_place_in_its_basket_is_not_the_item(header):
    assert read(table(header, LINES)) == BASKETS


def test_a_line_s_own_id_is_not_the_item():
    rows = [(order, 900 + place, name) for place, (order, _, name) in enumerate(LINES)]
    assert read(table("order,item_id,product_name", rows)) == BASKETS


def test_line_numbers_that_were_named_as_the_item_are_kept():
    assert read(table("order,item_no,name", LINES), item="item_no") == ["1", "1", "1+2", "1+2"]


def test_a_pack_s_size_does_not_hide_the_quantity():
    rows = [(1, "tea", 500, 1), (2, "tea", 500, -1)]
    assert read(table("order,item,unit_quantity,quantity", rows)) == ["tea"]


@pytest.mark.parametrize("minus_one", ["(1)", "1-", "\N{MINUS SIGN}1"])
def test_a_stray_word_among_quantities_does_not_hide_a_return(minus_one):
    rows = [(1, "tea", 1), (2, "bun", "n/a"), (3, "jam", minus_one)]
    assert read(table("order,item,qty", rows)) == ["bun", "tea"]
