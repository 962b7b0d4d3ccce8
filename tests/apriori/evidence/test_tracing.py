import random
from collections import Counter

import pyarrow as pa
import pytest
from shorthand import random_baskets, saved

import ruleduck
from ruleduck.apriori.evidence import tracing


def sales(seed):
    generator = random.Random(seed)
    return [
        {
            "store": store,
            "basket": number,
            "customer": customer,
            "item": item,
            "quantity": generator.randint(1, 3),
            "price": generator.randint(1, 999) / 100,
        }
        for store in ("north", None)
        for number, basket in enumerate(random_baskets(seed, 45))
        for customer in [generator.choice([None, "ann", "ann", "bo", "cy", f"new {number}"])]
        for item in [*basket, *[f"rare {number}"] * generator.randrange(2)]
    ]


def traced(lines, rule):
    by_basket = {}
    for line in lines:
        if line["store"] == rule["segment"]:
            by_basket.setdefault(line["basket"], []).append(line)
    items = {*rule["antecedent"], *rule["consequent"]}
    held = {key: {line["item"] for line in each} for key, each in by_basket.items()}
    holders = [by_basket[key] for key in held if items <= held[key]]
    customers = Counter(each[0]["customer"] for each in holders)
    anonymous = customers.pop(None, 0)
    cents = sum(
        round(line["price"] * 100) * line["quantity"]
        for each in holders
        for line in each
        if line["item"] in items
    )
    return {
        "revenue": cents / 100,
        "customers": len(customers),
        "top_customer_share": max(customers.values(), default=0) / len(holders),
        "anonymous_share": anonymous / len(holders),
    }


@pytest.mark.parametrize("by_lines", [False, True])
@pytest.mark.parametrize("per_slice", [10**6, 900])
@pytest.mark.parametrize("seed", range(3))
def test_evidence_is_what_the_baskets_say(seed, per_slice, by_lines, monkeypatch):
    monkeypatch.setattr(tracing, "_is_bushy", lambda *_: by_lines)
    monkeypatch.setattr(tracing, "HOLDINGS_PER_SLICE", per_slice)
    lines = sales(seed)
    run = ruleduck.mine(
        pa.Table.from_pylist(lines),
        by="store",
        price="price",
        quantity="quantity",
        customer="customer",
        min_count=8,
        min_confidence=0.7,
    )
    assert run.n_rules > 10
    for rule in run.rules:
        expected = traced(lines, rule)
        assert {name: rule[name] for name in expected} == pytest.approx(expected)


@pytest.mark.parametrize("top", [None, 5])
def test_min_customers_drops_just_the_rules_with_fewer(top):
    lines = pa.Table.from_pylist(sales(0))
    options = {"by": "store", "customer": "customer", "min_count": 4, "min_confidence": 0.9}
    everything = list(ruleduck.mine(lines, **options).rules.filter(segment="north", sort="count"))
    enough = [rule for rule in everything if rule["customers"] >= 5]
    run = ruleduck.mine(lines, min_customers=5, top=top, **options)
    found = list(run.rules.filter(segment="north", sort="count"))
    assert 5 < len(enough) < len(everything)
    assert [rule["count"] for rule in found] == [rule["count"] for rule in enough[:top]]
    assert all(rule in enough for rule in found)


def test_a_try_for_the_top_that_is_too_much_to_trace_leaves_nothing_to_the_next(monkeypatch):
    monkeypatch.setattr(tracing, "MOST_HOLDINGS", 200)
    held = ["ab"] * 20 + ["cdefgh"] * 19
    lines = [
        {"basket": key, "item": item, "who": key, "paid": 1}
        for key, items in enumerate(held)
        for item in items
    ]
    options = {"customer": "who", "revenue": "paid", "min_customers": 2, "top": 2}
    run = ruleduck.mine(pa.Table.from_pylist(lines), **options)
    assert [(rule["count"], rule["revenue"]) for rule in run.rules] == [(20, 40), (20, 40)]


def test_what_was_not_asked_for_is_null():
    file = saved("sales.csv", "basket,item,paid\n1,a,$1.10\n1,b,$2.20\n1,b,\n")
    (rule, _) = ruleduck.mine(file, item="item", revenue="paid", min_count=1).rules
    assert (rule["revenue"], rule["customers"]) == (3.3, None)


def test_a_basket_with_two_customers_is_reported():
    lines = pa.table({"basket": [1, 1], "item": ["a", "b"], "who": ["x", "y"]})
    run = ruleduck.mine(lines, customer="who", min_count=1)
    assert "1 basket with several customers" in " ".join(run.notices)


def test_a_run_with_no_rules_needs_no_evidence():
    lines = pa.table({"basket": [1, 2], "item": ["a", "b"], "who": ["x", "y"]})
    for options in ({"min_customers": 2}, {}):
        assert ruleduck.mine(lines, customer="who", min_count=1, **options).n_rules == 0


def test_lift_that_comes_from_basket_size_alone_adjusts_to_one():
    generator = random.Random(0)
    data = [generator.sample(range(30), generator.choice([1, 1, 1, 2, 15])) for _ in range(4000)]
    run = ruleduck.mine(data, min_count=1, min_confidence=0, max_size=2)
    found = run.rules.to_pandas()
    assert found["lift"].median() > 2.5
    assert found["adjusted_lift"].median() == pytest.approx(1, abs=0.05)


def test_an_amount_that_is_no_money_is_blamed_on_its_column():
    lines = pa.table({"basket": [1, 1], "item": ["a", "b"], "paid": [1e300, 1.0]})
    with pytest.raises(ruleduck.InputError, match='cannot add up column "paid"'):
        ruleduck.mine(lines, revenue="paid", min_count=1)
