from collections import Counter

import pytest
from shops import as_lines, query, random_baskets, thin_out
from shorthand import baskets

import ruleduck
from ruleduck.results import best


def picked_by_hand(rows, most, with_long_consequents=False):
    uses, itemsets, picked = Counter(), set(), []
    for row in sorted(rows, key=strength):
        items = frozenset(row["antecedent"] + row["consequent"])
        if (
            row["is_significant"]
            and row["confidence_low"] > row["confidence"] - row["improvement"]
            and (with_long_consequents or len(row["consequent"]) == 1)
            and items not in itemsets
            and all(uses[item] < 2 for item in items)
        ):
            uses.update(items)
            itemsets.add(items)
            picked.append(row)
    return picked[:most]


def strength(row):
    return -row["leverage"], -row["confidence"], len(row["antecedent"] + row["consequent"])


def outline(rows):
    return [(sorted(row["antecedent"] + row["consequent"]), strength(row)) for row in rows]


@pytest.mark.parametrize("seed", range(6))
def test_the_best_rules_are_picked_greedily_whatever_the_pool(seed, monkeypatch):
    monkeypatch.setattr(best, "POOL", [3, 40, 20_000][seed % 3])
    items = [f"item {number}" for number in range(30)]
    shops = {store: random_baskets(seed * 10 + store, 1200, items) for store in (1, 2)}
    run = ruleduck.mine(as_lines(shops), by="store", min_count=20, min_confidence=0.2, max_size=3)
    if is_thinned := seed >= 4:
        thin_out(run)
    rules, found = list(run.rules), list(run.best_rules)
    assert found == query(run, "FROM ruleduck.best_rules")
    for store in "12":
        expected = picked_by_hand([row for row in rules if row["segment"] == store], 20, is_thinned)
        rows = [row for row in found if row["segment"] == store]
        assert len(rows) > 3
        assert outline(rows) == outline(expected)
        assert [row["rank"] for row in rows] == list(range(1, len(rows) + 1))
    assert all({name: row[name] for name in rules[0]} in rules for row in found)
    assert outline(run.first_screen()) == outline(picked_by_hand(rules, 10, is_thinned))


def test_a_staple_gets_two_rows_and_a_pair_one_direction():
    shop = baskets("ma*90 mb*80 mc*70 md*60 xy*30 y*10 z*1000")
    run = ruleduck.mine(shop, min_count=5, min_confidence=0)
    assert [row["rule"] for row in run.best_rules] == ["{a} => {m}", "{b} => {m}", "{x} => {y}"]
    assert [(row["rank"], row["summary"]) for row in run.best_rules.filter(containing="y")] == [
        (3, "100% of the 30 baskets with x also have y, against 3.0% of all baskets.")
    ]
    assert (len(run.best_rules), len(list(run.best_rules.filter(limit=2)))) == (3, 2)


def test_a_rule_that_only_three_items_make_is_shown_in_words():
    run = ruleduck.mine(baskets("pqr*200 p*200 q*200 r*200"), min_count=5, min_confidence=0.9)
    (row,) = run.best_rules
    left, right = " and ".join(row["antecedent"]), row["consequent"][0]
    assert row["summary"] == (
        f"100% of the 200 baskets with {left} also have {right}, against 50% of all baskets."
    )
