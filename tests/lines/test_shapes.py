import json

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from shorthand import read, saved

import ruleduck

LISTS = [["milk", "rye bread"], ["milk"], ["jam", "milk", "rye bread"], ["jam"]]
BASKETS = ["jam", "jam+milk+rye bread", "milk", "milk+rye bread"]
ITEMS = ["jam", "milk", "rye bread"]
FLAGS = {item: [item in basket for basket in LISTS] for item in ITEMS}
RECORDS = [{"till": 9, "lines": [{"sku": item, "qty": 1} for item in each]} for each in LISTS]


def keyed(spell):
    return "order,items\n" + "".join(f'{key},"{spell(each)}"\n' for key, each in enumerate(LISTS))


FILES = {
    "a basket a line": "milk,rye bread\nmilk\njam,milk, rye bread\njam\n",
    "padded": "milk;rye bread;\nmilk;;\njam;milk;rye bread\njam;;\n",
    "titled": "Week 12 report\n\nmilk,rye bread\nmilk\njam,milk,rye bread\njam\n",
    "headed": "Items\nmilk,rye bread\nmilk\njam,milk,rye bread\njam\n",
    "quoted": '"milk,rye bread"\nmilk\n"jam,milk,rye bread"\njam\n',
    "commas in a cell": keyed(", ".join),
    "bars in a cell": keyed("|".join),
    "python lists": keyed(repr),
    "braces": keyed(lambda items: "{" + ",".join(items) + "}"),
    "numbered": "n,Item 1,Item 2,Item 3\n2,milk,rye bread\n1,milk\n3,jam,milk,rye bread\n1,jam,,\n",
    "0/1": "jam,milk,rye bread\n0,1,1\n0,1,0\n1,1,1\n1,0,0\n",
    "indexed": ",jam,milk,rye bread\n0,False,True,True\n1,no,yes,no\n2,t,t,t\n3,TRUE,?,FALSE\n",
    "quantities": "order;day;jam;milk;rye bread\n5;Mo;;2;0,5\n6;Mo;;1;\n7;Tu;3;1;1\n8;We;1;0;\n",
    "json arrays": json.dumps(LISTS),
    "json lists": json.dumps([{"till": 9, "bought": basket} for basket in LISTS]),
    "json records": json.dumps(RECORDS),
    "wrapped json": json.dumps({"page": 1, "orders": RECORDS}),
}
FRAMES = {
    "one-hot": lambda: pd.DataFrame(FLAGS),
    "sparse": lambda: pd.DataFrame(FLAGS).astype(pd.SparseDtype(bool, False)),
    "pivoted": lambda: pd.DataFrame(FLAGS, pd.Index(list("abcd"), name="InvoiceNo")).astype(float),
    "series": lambda: pd.Series(LISTS),
    "polars": lambda: pl.DataFrame(FLAGS),
    "list column": lambda: pa.table({"order_id": [1, 2, 3, 4], "bought": LISTS}),
}


@pytest.mark.parametrize("shape", [*FILES, *FRAMES])
def test_a_shape_is_found_and_said_and_can_be_read_again(shape):
    source = saved("data.txt", FILES[shape]) if shape in FILES else FRAMES[shape]()
    assert read(source) == BASKETS
    run = ruleduck.mine(source, min_count=1, min_confidence=1)
    assert run.notices
    assert sorted(row["items"] for row in run.baskets("jam")) == [["jam"], ITEMS]


@pytest.mark.parametrize(
    ("content", "baskets"),
    [("1 2 3 \n2  10\n\n3\n", ["1+2+3", "10+2", "3"]), ("1 3 5\n1 4 5\n", ["1+3+5", "1+4+5"])],
)
def test_fimi_files_need_no_option(content, baskets):
    assert read(saved("retail.dat", content)) == read(saved("retail.txt", content)) == baskets


@pytest.mark.parametrize(
    ("content", "message", "options", "baskets"),
    [
        ("a,b\n1,p\n1,q\n", "--basket and --item", {"basket": "a"}, ["p+q"]),
        ("p,q\nr,s\n", "--shape.* baskets", {"shape": "baskets"}, ["p+q", "r+s"]),
        ("1,p\n1,q\n2,p\n", "--basket column1", {"basket": "column1"}, ["p", "p+q"]),
        ("T1,p,q\nT2,p\nT3,q\n", "--basket column1", {"basket": "column1"}, ["p", "p+q", "q"]),
        ("1,0\n0,1\n1,0\n", "only 0 and 1", {"shape": "matrix"}, ["column1", "column1", "column2"]),
        ("p q\np\n", "--separator", {"separator": "space"}, ["p", "p+q"]),
        ("order,sku,product\n1,7,p\n", '"sku", "product"', {"item": "sku"}, ["7"]),
        ("order,bill,sku\n1,7,p\n2,7,q\n", '"order", "bill"', {"basket": "bill"}, ["p+q"]),
        ('order,items\n1,"p,q;r"\n', "--item-separator", {"item_separator": ";"}, ["p,q+r"]),
        ("order,item\n1,p|q\n1,p\n2,q\n", "--shape lines", {"shape": "lines"}, ["p+p|q", "q"]),
        ("item1,item2\n7,8\n9,\n", "--shape columns", {"shape": "columns"}, ["7+8", "9"]),
        ("sum,p,q\n9,2,\n8,,1\n", '"sum" may be no', {"item_columns": "p..q"}, ["p", "q"]),
        ("sum,p,q\n9,2,\n8,,1\n", '"sum" may be no', {"ignore_column": "sum"}, ["p", "q"]),
        ("p,q,r\n1,0,1\n0,1,1\n1,0,l\n", '"r" holds "l"', {"ignore_column": "r"}, ["p", "p", "q"]),
        ("a,b\np,r\nq,\n", "--shape.* attributes", {"shape": "attributes"}, ["a=p+b=r", "a=q"]),
    ],
)
def test_a_doubt_is_refused_with_the_option_that_settles_it(content, message, options, baskets):
    path = saved("data.txt", content)
    with pytest.raises(ruleduck.InputError, match=message):
        read(path)
    assert read(path, **options) == baskets


def test_items_that_are_numbered_are_no_header():
    path = saved("s.csv", "item_17,item_4\nitem_5\nitem_9,item_5\n")
    assert read(path) == ["item_17+item_4", "item_5", "item_5+item_9"]


def test_names_with_commas_are_not_split():
    path = saved("s.csv", 'order,item\n1,"Tea, green"\n1,"Tea, black"\n2,"Tea, green"\n')
    assert read(path) == ["Tea, black+Tea, green", "Tea, green"]


def test_a_basket_with_no_items_counts_in_every_shape():
    assert read(saved("m.csv", "p,q\n0,0\n1,0\n,\n")) == ["", "p"]
    assert read(pa.table({"items": [[], None, ["p"]]})) == ["", "", "p"]
    assert read(saved("c.csv", "order,item1,item2\n1,,\n2,p,p\n")) == ["", "p"]
    assert read(saved("r.json", '[{"lines": []}, {"lines": [{"sku": "p"}]}]')) == ["", "p"]


def test_a_matrix_keeps_its_headings_and_nets_returns():
    frame = pd.DataFrame(
        [[True, False, True], [False, True, True]], columns=["tea", "Tea", "order"]
    )
    assert read(frame) == ["Tea+order", "order+tea"]
    assert read(saved("m.csv", "order,p,q\n1,2,1\n1,-2,0\n2,-1,0\n3,0,0\n")) == ["", "q"]


@pytest.mark.parametrize("as_text", [False, True])
def test_attributes_have_their_numbers_cut_into_ranges(as_text):
    frame = pd.DataFrame({"age": [20, 30, 40.5, 50, None], "kids": [0, 1, 1, 0, 0]})
    source = saved("t.csv", frame.to_csv(index=False, sep=";", decimal=",")) if as_text else frame
    assert read(source, shape="attributes", bins=2) == [
        "age=(30, 50]+kids=0",
        "age=(30, 50]+kids=1",
        "age=[20, 30]+kids=0",
        "age=[20, 30]+kids=1",
        "kids=0",
    ]


def test_wide_rows_can_be_mined_by_segment():
    run = ruleduck.mine(saved("m.csv", "shop,p,q\n1,1,1\n2,1,0\n"), by="shop", min_count=1)
    assert [(row["segment"], row["items"]) for row in run.itemsets.filter(min_size=2)] == [
        ("1", ["p", "q"])
    ]


def test_a_few_repeated_keys_make_lists_a_question():
    rows = "".join(f'{key},"milk,bread"\n' for key in [*range(50), 7])
    with pytest.raises(ruleduck.InputError, match="give --item-separator"):
        read(saved("s.csv", "order,items\n" + rows))


@pytest.mark.parametrize("spell", [tuple, frozenset])
def test_pythons_other_collections_are_lists_too(spell):
    rows = f'1,"{spell(["milk", "bread"])}"\n2,"{spell(["tea"])}"\n'
    assert read(saved("s.csv", "order,items\n" + rows)) == ["bread+milk", "tea"]


def test_a_matrix_row_of_totals_is_no_basket():
    with pytest.raises(ruleduck.InputError, match="sum of all the others"):
        read(saved("s.csv", "id,a,b,c\n1,1,1,0\n2,1,0,1\n3,0,1,0\n4,0,0,0\nSumme,2,2,1\n"))


def test_json_may_have_a_list_for_each_column():
    assert read(saved("s.json", '{"order": [1, 1, 2], "item": ["a", "b", "a"]}')) == ["a", "a+b"]
    with pytest.raises(ruleduck.InputError, match="list of records"):
        read(saved("s.json", '{"columns": ["order", "item"], "index": [0], "data": [[1, "a"]]}'))


def test_a_date_is_not_taken_for_the_item_just_because_no_other_column_is_left():
    with pytest.raises(ruleduck.InputError, match="--item"):
        read(saved("s.csv", "order,date\n1,2026-01-15\n1,2026-01-15\n2,2026-01-16\n"))


MIXED = [["a", "b"], "c", None]


@pytest.mark.parametrize(
    "make",
    [
        lambda: saved(
            "s.json", json.dumps([{"order": n, "items": m} for n, m in enumerate(MIXED)])
        ),
        lambda: saved("s.json", json.dumps({"orders": [{"n": 1, "items": m} for m in MIXED]})),
        lambda: pd.DataFrame({"order": [1, 2, 3], "items": MIXED}),
        lambda: pd.DataFrame({"items": [np.array(["a", "b"]), {"c"}, None]}),
        lambda: saved("s.csv", pd.DataFrame({"order": [1, 2, 3], "items": MIXED}).to_csv()),
        lambda: saved("s.csv", "order,items\n1,['a' 'b']\n2,['c']\n3,[]\n"),
    ],
)
def test_among_lists_a_lone_value_is_a_list_of_one(make):
    assert read(make()) == ["", "a+b", "c"]


def test_a_list_is_found_after_any_number_of_lone_json_values():
    records = [{"order": 1, "item": "c"}] * 3000 + [{"order": 2, "item": ["a", 7]}]
    assert read(saved("s.json", json.dumps(records))) == ["7+a", "c"]


def test_numbers_as_numpy_prints_them_are_a_list():
    assert read(saved("s.csv", "order,items\n1,[ 1 20]\n2,[4]\n")) == ["1+20", "4"]


@pytest.mark.parametrize("baskets", [[["a", ["b", "c"]], ["c"]], [["a", {"b": 1}], ["c"]]])
def test_an_item_that_is_a_list_or_an_object_is_refused(baskets):
    for source in (baskets, saved("s.json", json.dumps(baskets))):
        with pytest.raises(ruleduck.InputError, match="an item must be one value"):
            read(source)


def test_many_wide_rows_keep_their_own_cells():
    numbers = np.arange(60_000)
    frame = pd.DataFrame({"p": numbers % 3 == 0, "q": numbers % 3 == 1, "order": numbers % 3 + 5})
    assert read(frame, basket="order") == ["", "p", "q"]
