"""A rule's revenue is split by side, and set beside what its whole baskets earned."""

from collections import defaultdict

import numpy as np
import pyarrow as pa
import pytest
from planted import lines, plant, unrelated

import ruleduck
from ruleduck.apriori.evidence import tracing, weighing


def priced(baskets, **columns):
    sales = lines(baskets, **columns)
    cents = np.random.default_rng(0).integers(-50, 900, len(sales))
    sales = sales.append_column("amount", pa.array(cents / 100))
    return pa.concat_tables([sales, sales.slice(0, 40)])  # Some items are rung up twice.


def earnings(sales, names_of):
    by_basket = defaultdict(lambda: defaultdict(float))
    for line in sales.to_pylist():
        for name in (*names_of(line), "everything"):
            by_basket[line.get("shop", ""), line["basket"]][name] += line["amount"]
    return by_basket


@pytest.mark.parametrize(
    "options",
    [
        *({}, {"by": "shop"}, {"hierarchy": "aisle"}, {"keep": "closed"}, {"context": "shop"}),
        # What is left out of the rules was still paid for.
        *({"exclude": "i10"}, {"exclude": "i10", "hierarchy": "aisle"}),
    ],
    ids=str,
)
def test_each_revenue_is_the_sum_of_its_lines(options, monkeypatch):
    monkeypatch.setattr(tracing, "HOLDINGS_PER_SLICE", 5000)
    sales = priced(unrelated(0, 300, 12), shop=["N", "S"] * 150)
    aisles = [None if item == "i10" else f"aisle {len(item)}" for item in sales["item"].to_pylist()]
    sales = sales.append_column("aisle", pa.array(aisles))
    run = ruleduck.mine(sales, revenue="amount", min_count=25, min_confidence=0.3, **options)
    by_basket = earnings(sales, lambda line: (line["item"], line["aisle"]))
    assert any(len(rule["consequent"]) > 1 for rule in run.rules)
    for rule in run.rules:
        left = [item for item in rule["antecedent"] if not item.startswith("shop=")]
        shops = {item[5:] for item in rule["antecedent"] if item not in left} | {rule["segment"]}
        holders = [
            earned
            for (shop, _), earned in by_basket.items()
            if shops <= {shop, ""} and earned.keys() >= {*left, *rule["consequent"]}
        ]
        sums = [
            sum(earned[name] for earned in holders for name in names)
            for names in (left, rule["consequent"], ["everything"])
        ]
        sides = [rule[f"{side}_revenue"] for side in ("antecedent", "consequent", "basket")]
        assert (sides, rule["revenue"]) == (pytest.approx(sums), pytest.approx(sum(sums[:2])))


def test_extra_revenue_puts_a_real_link_above_two_staples():
    shop = plant(plant(unrelated(0, 6000, 30), ["i28", "i29"], 0.03), ["gin", "tonic"], 0.02, 1)
    sales = lines(shop)
    prices = [3 if item in ("gin", "tonic") else 1 for item in sales["item"].to_pylist()]
    sales = sales.append_column("amount", pa.array(prices))
    run = ruleduck.mine(sales, revenue="amount", min_count=50, min_confidence=0.1)

    def first(**options):
        (rule,) = run.rules.filter(limit=1, **options)
        return rule, {*rule["antecedent"], *rule["consequent"]}

    assert first(sort="revenue")[1] == {"i0", "i1"}
    rule, items = first(sort="extra_revenue")
    assert items == first(sort="extra_revenue", best=True)[1] == {"gin", "tonic"}
    assert rule["extra_revenue"] == pytest.approx(6 * (rule["count"] - rule["expected_count"]))
    measures = run.explain(rule["rule"]).measures
    names = [name for name in rule if name.endswith("revenue")]
    assert {name: measures[name] for name in names} == {name: rule[name] for name in names}


def test_every_rule_has_revenue_though_guessed_customers_are_counted_for_few(monkeypatch):
    monkeypatch.setattr(weighing, "MOST_UNASKED_HOLDINGS", 0)
    sales = priced(plant(unrelated(0, 3000, 20), ["gin", "tonic"], 0.03), customer=range(3000))
    run = ruleduck.mine(sales, revenue="amount", min_count=20, min_confidence=0.1, max_size=3)
    assert None not in [rule["basket_revenue"] for rule in run.rules]
    assert None in [rule["customers"] for rule in run.rules]
    assert [rule["customers"] == rule["count"] for rule in run.best_rules] == [True]
