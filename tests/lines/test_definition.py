import random
from collections import Counter, defaultdict

import pyarrow as pa
import pytest
from shorthand import counts, read, saved

import ruleduck
from ruleduck.db.session import Session

SALES = """invoice,sku,name,qty
1,p,Pen,2
1,q,Quill,1
1,POST,Postage,1
2,p,PEN (old),1
2,p,Pen,-1
2,q,Quill,1
C3,p,Pen,-2
C3,q,Quill,0
4,p,Pen,1
4,q,,1
4,r,Quill,1
5,POST,Postage,1
"""


def test_a_run_stores_what_each_part_of_the_definition_removed():
    run = ruleduck.mine(
        saved("s.csv", SALES),
        quantity="qty",
        exclude="POST",
        max_basket_size=2,
        min_count=1,
        plain=True,
    )
    assert (counts(run), run.n_baskets, run.n_rows) == ({"p": 1, "q": 2, "pq": 1}, 3, 12)
    assert [tuple(row.values())[1:] for row in run.left_out] == [
        ("excluded", 2, 0, 2),
        ("not_positive", 2, 0, 1),
        ("returns", 2, 1, 0),
        ("too_large", 3, 1, 0),
    ]
    assert "Left out 1 basket of nothing but returns (2 rows)." in run.notices
    assert list(run.baskets("q")) == [
        {"invoice": "1", "items": ["p", "q"]},
        {"invoice": "2", "items": ["q"]},
    ]


def test_an_item_is_shown_by_its_commonest_label_and_never_as_another():
    run = ruleduck.mine(saved("s.csv", SALES), label="name", min_count=1)
    labels = {row["items"][0]: row["labels"][0] for row in run.itemsets.filter(max_size=1)}
    assert labels == {"p": "Pen", "q": "Quill (q)", "r": "Quill (r)", "POST": "Postage"}


@pytest.mark.parametrize(
    ("options", "basket"),
    [
        ({"exclude": "a*"}, "A_+a%b+ab"),
        ({"exclude": "*b"}, "A_+a*"),
        ({"include": "a%*"}, "a%b"),
        ({"include": ["a_*", "ab"], "ignore_case": True}, "A_+ab"),
        ({"include": "*", "exclude": "Two", "label": "name"}, "A_+a%b+a*"),
    ],
)
def test_items_are_chosen_by_name_label_or_pattern(options, basket):
    data = pa.table(
        {"order": [1] * 4, "item": ["a*", "ab", "a%b", "A_"], "name": [None, "Two", None, None]}
    )
    assert read(data, **options) == [basket]


def test_a_pattern_that_matches_nothing_is_reported():
    run = ruleduck.mine(saved("s.csv", SALES), exclude="post")
    assert 'No item matches --exclude "post"; did you mean "POST"?' in run.notices


def test_items_in_two_cases_are_reported_or_merged(connection):
    connection.execute(
        "CREATE TABLE sales AS FROM (VALUES (1, 'Tea'), (2, 'tea'), (3, 'tea')) AS t(basket, item)"
    )
    for source in (connection, connection.sql("FROM sales").to_arrow_table()):
        assert any('"Tea", "tea"' in each for each in ruleduck.mine(source, min_count=1).notices)
        assert counts(ruleduck.mine(source, ignore_case=True, min_count=1)) == {"tea": 3}


def test_fractions_net_to_exactly_zero():
    data = pa.table({"order": [1] * 3, "item": ["p"] * 3, "kg": [0.1, 0.2, -0.3]})
    assert read(data, quantity="kg") == [""]


@pytest.mark.parametrize("seed", range(5))
def test_the_definition_agrees_with_a_plain_reading_of_it(seed):
    pick = random.Random(seed).choice
    names = ("shop", "order", "item", "qty")
    choices = (["x", None], [*range(25), None], [*"pqrst", None], [-2, -1, 0, 1, 2, None])
    rows = [tuple(map(pick, choices)) for _ in range(200)]
    baskets, expected = defaultdict(list), []
    for shop, order, item, quantity in rows:
        if order is not None:
            baskets[shop, order].append((item, quantity or 0))
    for lines in baskets.values():
        net, quantities = Counter(), [quantity for _, quantity in lines]
        for item, quantity in lines:
            net[item] += quantity
        items = sorted(set(+net) - {None, "t"})
        if not (min(quantities) < 0 and max(quantities) <= 0) and len(items) <= 2:
            expected.append("+".join(items))
    data = pa.table(list(zip(*rows, strict=True)), names)
    assert read(data, by="shop", quantity="qty", exclude="t", max_basket_size=2) == sorted(expected)


def test_a_plain_table_is_not_copied(shop, monkeypatch):
    statements, run = [], Session.run

    def recording(session, sql, *values, **inputs):
        statements.append(sql)
        return run(session, sql, *values, **inputs)

    monkeypatch.setattr(Session, "run", recording)
    assert len(read(shop)) == 8
    assert not [sql for sql in statements if "CREATE" in sql]


@pytest.mark.parametrize(
    ("ignore_case", "milks"), [(False, ["Milk", "MILK"]), (True, ["Milk (1)", "MILK (2)"])]
)
def test_a_label_never_names_two_items(ignore_case, milks):
    data = pa.table({"order": [1] * 4, "item": [1, 2, 3, 4], "name": ["Milk", "MILK", "4", "Tea"]})
    run = ruleduck.mine(data, label="name", ignore_case=ignore_case, min_count=1, max_size=1)
    assert {row["labels"][0] for row in run.itemsets} == {*milks, "4 (3)", "Tea"}


@pytest.mark.parametrize("twin", ["baker’s", "ｂａｋｅｒ's"])
def test_items_that_look_alike_are_reported(twin):
    run = ruleduck.mine([["baker's"], [twin]], min_count=1, ignore_case=True)
    assert any("look alike" in notice and twin in notice for notice in run.notices)


@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        ({"antecedent": "Quil"}, ruleduck.InputError, 'did you mean "Quill"'),
        ({"consequent": ["x", "y"]}, ruleduck.InputError, "no item matches --consequent"),
        ({"containing": ["p", "post"]}, ruleduck.InputError, 'did you mean "POST"'),
        ({"include": "none"}, ruleduck.InputError, "no item matches --include"),
        ({"where": "sku = 'none'"}, ruleduck.GuardError, "found no baskets"),
    ],
)
def test_a_slip_that_leaves_nothing_to_find_does_not_displace_the_last_run(options, error, message):
    good = ruleduck.mine(saved("s.csv", SALES), min_count=1)
    with pytest.raises(error, match=message):
        ruleduck.mine("s.csv", min_count=1, **options)
    assert ruleduck.open_store("results.duckdb").run().run_id == good.run_id


@pytest.mark.parametrize("options", [{}, {"where": "sku != 'ruleduck_source_1'"}, {"exclude": "x"}])
def test_a_source_may_be_named_like_a_scratch_table(shop, options):
    assert ruleduck.mine(shop.rename("ruleduck_source_data.duckdb"), **options).n_baskets == 8


@pytest.mark.parametrize("name", ["cafe\u0301", "cafe\u0301*", "caf\u00e9"], ids=ascii)
def test_an_accent_names_an_item_in_whichever_way_it_was_typed(name):
    sales = [["caf\u00e9", "milk"], ["tea", "jam"]] * 10
    mined = ruleduck.mine(sales, exclude=name, min_count=1)
    assert {row["item"] for row in mined.items} == {"milk", "tea", "jam"}
    offers = ruleduck.offers(sales, never_offer=name).offers
    assert {row["offer"] for row in offers} == {"milk", "tea", "jam"}
