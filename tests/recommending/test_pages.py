"""The view `offers` has what goes with each item, and not what everyone buys."""

import random
from collections import defaultdict

import pyarrow as pa
import pytest
from shops import as_lines, holding, query
from shorthand import baskets, saved

import ruleduck


def pages(run):
    found = defaultdict(str)
    for row in run.offers:
        found[row["item"]] += row["offer"]
        assert row["rank"] == len(found[row["item"]])
    return dict(found)


def test_a_page_is_ranked_by_cosine_and_counts_whole_baskets():
    sales = baskets("pq*20 pr*30 r*200 ps*10 xy*300")
    run = ruleduck.offers(sales, top=2)
    assert pages(run)["p"] == "qs"
    assert query(run, "FROM ruleduck.offers ORDER BY item, rank") == list(run.offers)
    for row in run.offers:
        assert (row["count"], row["reason"]) == (holding(sales, row["item"] + row["offer"]), "rule")
    scores = {row["item"] + row["offer"]: row["score"] for row in run.offers}
    assert (scores["pq"], scores["xy"]) == pytest.approx((20 / (60 * 20) ** 0.5, 1))


def test_one_query_can_read_the_view_by_item_and_by_offer():
    run = ruleduck.offers(baskets("pq*20 pr*20 ps*20 xy*300"), top=1)
    most = "(SELECT max(n) FROM (SELECT count(*) AS n FROM ruleduck.offers GROUP BY {}))".format
    found = query(run, f"SELECT {most('item')} AS slots, {most('offer')} AS pages")
    assert found == [{"slots": 1, "pages": 3}]


def test_neither_a_staple_nor_the_chance_of_large_baskets_fills_the_pages():
    chance = random.Random(0)
    others = [f"item {number}" for number in range(100)]
    sales = [chance.sample(others, chance.choice([1, 1, 2, 30])) for _ in range(2000)]
    sales += [["gin", "tonic"] for _ in range(40)]
    sales = [basket + ["milk"] * (chance.random() < 0.7) for basket in sales]
    rows = list(ruleduck.offers(sales).offers)
    assert [row["offer"] for row in rows if row["item"] == "gin"] == ["tonic"]
    assert sum(row["offer"] == "milk" for row in rows) <= 2
    assert len(rows) < 100  # Of 515 slots.


def test_staples_that_meet_only_as_large_baskets_hold_both_are_on_no_page():
    chance = random.Random(0)
    others = [f"item {number}" for number in range(100)]
    sales = [chance.sample(others, chance.choice([1, 4])) for _ in range(4000)]
    for basket in sales:
        rate = 0.05 if len(basket) == 1 else 0.6
        basket += [staple for staple in ("milk", "bread", "eggs") if chance.random() < rate]
    assert not [row for row in ruleduck.offers(sales).offers if row["item"] == "milk"]


def test_an_item_with_no_sure_partner_gets_one_guess_that_says_so(cli):
    sales = baskets("pqr p*5 q*5 r*9 xy*100")
    run = ruleduck.offers(sales)
    assert {row["item"]: row["reason"] for row in run.offers} == (
        dict.fromkeys("pqr", "guess") | dict.fromkeys("xy", "rule")
    )
    assert pages(run)["p"] == "q"
    assert [page["label"] for page in run.first_screen()] == ["x", "y"]
    assert pages(ruleduck.offers(sales, no_filler=True)) == {"x": "y", "y": "x"}
    path = saved("sales.txt", "\n".join(map(",".join, sales)))
    assert "Could only guess for 3 items" in cli("offers", path, "--shape", "baskets").err


SALES = "sp*20 mo*20 t*2 k xy*50"
PRODUCTS = """item,name,department,category
s,spaghetti,food,pasta
t,tagliatelle,food,pasta
n,new noodles,food,pasta
p,pesto,food,sauces
k,ketchup,food,
m,mop,home,cleaning
o,soap,home,cleaning
"""


@pytest.mark.parametrize("hierarchy", [(), ("department", "category")])
def test_a_rare_or_new_item_gets_what_goes_with_its_category(hierarchy):
    products = saved("products.csv", PRODUCTS)
    run = ruleduck.offers(as_lines({"": baskets(SALES)}), products=products, hierarchy=hierarchy)
    by_category = {
        (row["item"], row["offer"], row["category"], row["count"])
        for row in run.offers
        if row["reason"] == "category"
    }
    assert by_category == {
        ("t", "p", "pasta", None),
        ("n", "p", "pasta", None),
        ("k", "p", "food", None),
        ("k", "s", "food", None),
    }
    assert pages(run)["s"] == "p"
    assert run.settings["hierarchy"] == ["department", "category"]
    assert not run.recommend("m", never_offer="clean*", no_filler=True)


def test_categories_may_be_columns_of_the_lines():
    lines = as_lines({"": baskets(SALES)})
    aisles = pa.array({"s": "pasta", "t": "pasta"}.get(item) for item in lines["item"].to_pylist())
    run = ruleduck.offers(lines.append_column("aisle", aisles), hierarchy="aisle")
    assert pages(run) == pages(ruleduck.offers(lines)) | {"t": "p"}


def test_an_item_that_was_left_out_has_no_page():
    products = saved("products.csv", PRODUCTS)
    run = ruleduck.offers(as_lines({"": baskets(SALES)}), products=products, exclude="t")
    assert "t" not in pages(run) and "n" in pages(run)


def test_a_product_that_was_never_sold_has_its_label_too():
    products = saved("products.csv", PRODUCTS)
    run = ruleduck.offers(as_lines({"": baskets(SALES)}), products=products, label="name")
    labels = {row["item"]: (row["label"], row["offer_label"]) for row in run.offers}
    assert (labels["t"], labels["n"]) == (("tagliatelle", "pesto"), ("new noodles (n)", "pesto"))


@pytest.mark.parametrize("hierarchy", [(), "category"])
def test_codes_are_named_by_their_category_if_the_products_have_no_names(hierarchy):
    products = saved("products.csv", "item,category\n1,pasta\n2,pesto\n3,mops\n")
    lines = as_lines({"": baskets("12*20 3*50")})
    run = ruleduck.offers(lines, products=products, hierarchy=hierarchy)
    assert [(row["label"], row["offer_label"]) for row in run.offers] == [
        ("pasta", "pesto"),
        ("pesto", "pasta"),
    ]


def test_products_with_no_column_like_a_category_get_a_notice():
    products = saved("products.csv", "item,shelf\ns,top\nt,top\n")
    lines = as_lines({"": baskets(SALES)})
    run = ruleduck.offers(lines, products=products)
    assert "t" not in pages(run)
    assert 'give --hierarchy, one of "item", "shelf"' in run.notices[0]
    assert pages(ruleduck.offers(lines, products=products, hierarchy="shelf"))["t"] == "p"
