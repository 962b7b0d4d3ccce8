"""Exports as shops' own systems write them, and the advice on those that are unclear."""

import json

import pandas as pd
import pytest
from shorthand import read, saved

import ruleduck

BASKETS = ["bun+tea", "jam", "jam+tea"]
SHOPIFY = """\
Name,Email,Subtotal,Shipping,Taxes,Total,Lineitem quantity,Lineitem name,Lineitem sku,Receipt Number
#1,a@example.com,5,0,0,5,1,tea,T1,{}
#1,a@example.com,,,,,1,bun,B1,
#2,b@example.com,2,0,0,2,2,jam,J1,{}
#3,a@example.com,4,0,0,4,1,tea,T1,{}
#3,a@example.com,,,,,1,jam,J1,
"""


@pytest.mark.parametrize("receipts", [["", "", ""], ["1-1", "1-2", "1-3"], ["", "1-1", ""]])
@pytest.mark.parametrize("options", [{}, {"item": "Lineitem name"}, {"plain": True}])
def test_a_shopify_export_needs_no_options(receipts, options):
    assert read(saved("s.csv", SHOPIFY.format(*receipts)), **options) == BASKETS


def test_shopifys_codes_are_shown_by_name():
    run = ruleduck.mine(saved("s.csv", SHOPIFY.format("", "", "")), item="Lineitem sku")
    assert {(*row["items"], *row["labels"]) for row in run.itemsets} == {
        ("T1", "tea"),
        ("J1", "jam"),
    }


FIRST_LINES = "order,shop,item\n1,x,tea\n,,bun\n2,x,jam\n3,y,tea\n,,jam\n"


@pytest.mark.parametrize("make", [str, pd.read_csv])
@pytest.mark.parametrize("options", [{}, {"by": "shop"}])
def test_a_key_that_is_on_first_lines_only_gives_whole_baskets(make, options):
    assert read(make(saved("s.csv", FIRST_LINES)), **options) == BASKETS


def test_in_a_table_such_a_key_has_no_order_to_go_by(connection):
    connection.read_csv(str(saved("s.csv", FIRST_LINES))).create("sales")
    with pytest.raises(ruleduck.InputError, match="on one line of each basket"):
        read(connection)
    assert read(connection, plain=True) == ["jam", "tea", "tea"]


def test_an_empty_column_is_not_taken_for_the_basket():
    path = saved("s.csv", "ref,receipt,item\n1,,tea\n1,,bun\n")
    with pytest.raises(ruleduck.InputError, match='give --basket, one of "ref"'):
        read(path)


@pytest.mark.parametrize(
    "cells",
    [
        ["1× tea, 2× bun", "3× jam", "2× tea, 1× jam"],
        ["1 x tea; 2 x bun", "3 x jam", "2 x tea; 1 x jam; 0 x bun"],
        ["tea x 1|bun x 2", "jam x 3", "tea x 2|jam x 1"],
        ["tea (x1), bun (x2)", "jam (x3)", "tea (x2), jam (x1)"],
        ["tea, 2x bun", "3x jam", "2x tea, jam"],
    ],
)
def test_a_count_is_no_part_of_an_items_name(cells):
    rows = "".join(f'{key},"{cell}"\n' for key, cell in enumerate(cells))
    assert read(saved("s.csv", "Order #,Product(s)\n" + rows)) == BASKETS


def test_counts_show_which_commas_are_in_a_name():
    path = saved("s.csv", 'Order #,Product(s)\n1,"1× Shirt - Red, Large, 2× bun"\n2,1× bun\n')
    assert read(path) == ["Shirt - Red, Large+bun", "bun"]


def test_sizes_and_packs_keep_their_names():
    path = saved("s.csv", 'order,items\n1,"2x4 plank, 6 x cola"\n2,"nails, paint"\n')
    assert read(path) == ["2x4 plank+6 x cola", "nails+paint"]


def test_lists_are_found_after_many_baskets_of_one_item():
    rows = [f"{key},tea\n" for key in range(1500)] + [f'x{key},"tea,jam"\n' for key in range(500)]
    assert set(read(saved("s.csv", "order,items\n" + "".join(rows)))) == {"tea", "jam+tea"}


@pytest.mark.parametrize(
    "others",
    [{}, {"discount": 0, "refund": 2}, {"Subtotal": 9, "a": 0, "b": 0, "c": 0, "d": 0, "e": 0}],
)
def test_lines_with_unusual_names_are_asked_about_as_lines(others):
    frame = pd.DataFrame({"id": [1, 1, 2, 3, 3], "Goods": ["tea", "bun", "jam", "tea", "jam"]})
    frame = frame.assign(**{name: [value, None, None, 0, None] for name, value in others.items()})
    path = saved("s.csv", frame.to_csv(index=False))
    with pytest.raises(ruleduck.InputError, match=r'give --basket and --item, from "id", "Goods"'):
        read(path)
    assert read(path, basket="id", item="Goods") == BASKETS


@pytest.mark.parametrize("key", [{"order": [1, 2, 3]}, {}])
def test_records_that_are_written_into_a_cell_are_lines(key):
    cells = [json.dumps([{"sku": sku, "qty": 1} for sku in each.split("+")]) for each in BASKETS]
    frame = pd.DataFrame({**key, "line_items": cells})
    assert read(frame) == read(saved("s.csv", frame.to_csv(index=False))) == BASKETS
