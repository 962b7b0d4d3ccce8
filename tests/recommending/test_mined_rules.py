import random
from collections import defaultdict

import duckdb
import pyarrow as pa
import pytest
from shops import as_lines, query, random_baskets, thin_out
from shorthand import HARDWARE, baskets, saved

import ruleduck
from ruleduck.recommending import scoring


def offered_by_hand(rules, itemsets, cart, top):
    """Each item with its reason's confidence and count, or None for both if it is only popular."""
    best, popularity = {}, defaultdict(int)
    for itemset in itemsets:
        for item in itemset["items"]:
            popularity[item] = max(popularity[item], itemset["count"])
    for rule in rules:
        if set(rule["antecedent"]) <= set(cart):
            sizes = len(rule["antecedent"] + rule["consequent"]), len(rule["consequent"])
            for item in rule["consequent"]:
                key = (-rule["confidence"], -rule["count"], *sizes, item)
                best[item] = min(key, best.get(item, key))
    found = []
    for negative_confidence, negative_count, *_, item in sorted(best.values()):
        is_reason = -negative_confidence > popularity[item] / rules[0]["n_baskets"]
        found.append(
            (item, -negative_confidence, -negative_count) if is_reason else (item, None, None)
        )
    rest = sorted(popularity.keys() - best.keys(), key=lambda item: (-popularity[item], item))
    found += [(item, None, None) for item in rest]
    return [each for each in found if each[0] not in cart][:top]


def items_of(rows):
    return [row["item"] for row in rows]


@pytest.mark.parametrize("seed", range(12))
def test_offers_are_those_of_brute_force_through_every_interface(seed, monkeypatch):
    monkeypatch.setattr(scoring, "LINES_PER_BATCH", 250)
    monkeypatch.setattr(scoring, "MASK_BITS", [0, 2, 63][seed % 3])
    chance = random.Random(seed)
    shop = random_baskets(seed, 80, "abcdefghi")
    run = ruleduck.mine(
        [[*basket, "j"] for basket in shop] if seed % 5 == 0 else shop,
        min_count=chance.choice([1, 2, 5]),
        min_confidence=chance.choice([0, 0.3, 0.7]),
        min_lift=1.5 if seed % 4 == 1 else None,
    )
    if seed % 4 == 2:
        thin_out(run)
    rules, itemsets, top = list(run.rules), list(run.itemsets), chance.choice([1, 2, 3, 20])
    carts = [chance.sample("abcdefghij?", chance.randint(0, 10)) for _ in range(40)]
    found = list(run.recommend(carts=carts, top=top))
    by_id = {rule["rule_id"]: rule for rule in rules}
    for number, cart in enumerate(carts):
        rows = [row for row in found if row["basket"] == number]
        expected = offered_by_hand(rules, itemsets, cart, top)
        assert [(row["item"], row["confidence"], row["count"]) for row in rows] == expected
        assert [row["rank"] for row in rows] == list(range(1, len(rows) + 1))
        for row in rows:
            assert row["reason"] == ("popular" if row["rule"] is None else "rule")
            if rule := by_id.get(row["rule_id"]):
                assert set(rule["antecedent"]) <= set(cart) and row["item"] in rule["consequent"]
                assert all(row[name] == rule[name] for name in ("rule", "confidence", "lift"))

    run.store.register("carts", as_lines({"": carts}))
    assert query(run, f"FROM ruleduck.recommend_carts('carts', top := {top})") == found
    one = list(run.recommend(carts[0], top=top))
    assert [{"basket": 0, **row} for row in one] == [row for row in found if row["basket"] == 0]
    assert query(run, "FROM ruleduck.recommend(?, top := ?)", carts[0], top) == one


def test_an_item_is_offered_once_and_never_one_of_the_cart():
    run = ruleduck.mine(baskets("pqr*3 prs*2 qr t*4"), min_count=2, min_confidence=0.3)
    assert items_of(run.recommend(["p", "q"], top=2)) == ["r", "s"]
    assert [row["reason"] for row in run.recommend(["p", "q"])] == ["rule", "rule", "popular"]


@pytest.mark.parametrize("mask_bits", [0, 1, 63])
def test_every_item_of_a_long_antecedent_must_be_in_the_cart(monkeypatch, mask_bits):
    monkeypatch.setattr(scoring, "MASK_BITS", mask_bits)
    whole = "abcdefgh"
    shop = [list(whole + "z"), *(list(whole.replace(item, "")) for item in whole)]
    run = ruleduck.mine(shop, min_count=1, min_confidence=1, max_consequent=1)
    for row, basket in zip(run.recommend(carts=shop[1:], top=1), shop[1:], strict=True):
        assert row["reason"] == "popular", basket
    assert [row["rule"] for row in run.recommend(list(whole))] == [
        "{a, b, c, d, e, f, g, h} => {z}"
    ]


def test_each_cart_gets_the_rules_of_its_segment(caplog):
    shops = {"x": baskets("pq*3"), "y": baskets("pr*3"), None: baskets("ps*3")}
    run = ruleduck.mine(as_lines(shops), by="store", min_count=2)
    carts = as_lines({store: baskets("p") for store in (*shops, "new")})
    found = {row["store"]: row["item"] for row in run.recommend(carts=carts)}
    assert found == {"x": "q", "y": "r", None: "s"}
    assert '1 cart of segments that run 1 did not mine, such as "new"' in caplog.text
    assert items_of(run.recommend("p", segment="y")) == ["r"]
    assert items_of(run.recommend(carts=[["p"]], segment="y")) == ["r"]
    assert items_of(query(run, "FROM ruleduck.recommend(['p'], segment := NULL)")) == ["s"]
    with pytest.raises(ruleduck.InputError, match='give --segment, one of "x", "y"'):
        run.recommend("p")


def test_a_cart_is_spelled_as_the_run_allows():
    lines = pa.table(
        {"basket": [1, 1, 2], "sku": ["Ab", "C", None], "name": ["it's gin", "tonic", None]}
    )
    run = ruleduck.mine(lines, item="sku", label="name", ignore_case=True, min_count=1)
    for rows in (
        *(run.recommend(name) for name in ("aB", "It's gin")),
        *(run.recommend(carts=[[name]]) for name in ("AB", "it's GIN")),
        *(query(run, "FROM ruleduck.recommend([?])", name) for name in ("ab", "it's gin")),
    ):
        assert [(row["item"], row["label"], row["reason"]) for row in rows] == [
            ("C", "tonic", "rule")
        ]


def test_a_value_comes_before_a_label_and_only_the_runs_own_labels_count():
    def mine(names):
        lines = {"basket": [1, 1, 2, 2], "sku": list("pqrs"), "name": names}
        return ruleduck.mine(pa.table(lines), item="sku", label="name", min_count=1, store="s.db")

    mine(["old", "x", "y", "z"])
    run = mine(["r", "x", "y", "z"])
    with duckdb.connect("s.db") as store:
        sql = "SELECT item FROM ruleduck.recommend([?]) WHERE reason = 'rule'"
        assert store.execute(sql, ["r"]).fetchall() == [("s",)]
        assert store.execute(sql, ["old"]).fetchall() == []
    assert items_of(run.recommend("r", top=1)) == ["s"]
    assert 'no rule for "old"' in repr(run.recommend("old"))


def test_the_macro_says_that_a_run_is_empty():
    run = ruleduck.mine(as_lines({"x": [["a"]]}), where="false", min_count=1)
    with pytest.raises(duckdb.Error, match="run 1 has no baskets"):
        query(run, "FROM ruleduck.recommend(['a'])")


def test_carts_are_read_by_the_runs_own_columns_where_they_have_them():
    sales = saved("sales.csv", "visit,product,kind\n1,a,007\n1,b,8\n")
    run = ruleduck.mine(sales, basket="visit", item="kind", min_count=1)
    rows = run.recommend(carts=saved("carts.csv", "visit,product,kind\n5,b,8\n"))
    assert [(row["visit"], row["item"]) for row in rows] == [(5, "007")]
    rows = run.recommend(carts=saved("other.csv", "rank,thing\n5,8\n"), basket="rank", item="thing")
    assert [(row["cart_rank"], row["rank"], row["item"]) for row in rows] == [(5, 1, "007")]


def test_the_macros_choose_a_run_and_work_under_any_name(connection):
    ruleduck.mine(baskets("pq*3"), store="ruleduck.duckdb", job="one")
    ruleduck.mine(baskets("pr*3"), store="ruleduck.duckdb", job="two")
    connection.execute("ATTACH 'ruleduck.duckdb' AS far (READ_ONLY)")
    connection.execute("CREATE TABLE offers AS SELECT 1 AS basket, 'p' AS item")
    connection.execute("SET default_order = 'DESC'; SET integer_division = true")

    def offered(call):
        sql = f"SELECT item FROM far.ruleduck.{call}, schema := 'far.ruleduck')"
        return connection.sql(sql).fetchall()

    assert offered("recommend(['p'], job := 'two'") == [("r",)]
    assert offered("recommend_carts('offers', run := 1") == [("q",)]
    for options, message in (
        ("", "several jobs"),
        (", job := 'three'", "no such mining run"),
        (", run := 1, segment := 'x'", "no such segment"),
        (", run := 1, top := 0", "1 or more"),
    ):
        with pytest.raises(duckdb.Error, match=message):
            offered(f"recommend(['p']{options}")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"item": "nails", "top": 0}, "1 or more"),
        ({"item": [["nails"]]}, "carts="),
        ({"item": "nails", "basket": "invoice"}, "how to read --carts"),
        ({"item": "nails", "tpo": 3}, "no option"),
        ({"carts": HARDWARE, "by": "store"}, "mined without it"),
    ],
)
def test_bad_options_are_refused(options, message):
    with pytest.raises(ruleduck.InputError, match=message):
        ruleduck.mine(HARDWARE).recommend(**options)
