import math
from collections import Counter, defaultdict
from itertools import combinations, permutations

import pyarrow as pa
import pytest
from shops import as_lines, query, random_baskets, thin_out
from shorthand import baskets

import ruleduck
from ruleduck.api.demo_shop import ERRANDS
from ruleduck.results import best

# These baskets have the size of the others, and make every letter rare.
OTHER_SALES = " 12*3000"


def items_of(rule):
    return frozenset(rule["antecedent"] + rule["consequent"])


def spelt(rules):
    return ["".join(sorted(items_of(rule))) for rule in rules if "1" not in items_of(rule)]


def pairs_among(flavours, count):
    return " ".join(f"{one}{other}*{count}" for one, other in combinations(flavours, 2))


def mined(shop, **options):
    return ruleduck.mine(baskets(shop), **{"min_count": 5, "min_confidence": 0, **options})


def reliable_rules(run):
    rules = list(run.rules.filter(significant=True))
    if run.settings.get("adjust_for_size") is False:
        return [
            row for row in rules if row["confidence_low"] > row["confidence"] - row["improvement"]
        ]
    return rules


def strength(row):
    evidence = round(math.log(row["adjusted_p_value"]), 6)
    extra = round(row["count"] - row["expected_count"], 6)
    return len(row["consequent"]) > 1, evidence, -extra, -row["confidence"]


def picked_by_hand(candidates, reliable, most):
    ties = defaultdict(dict)
    for row in reliable:
        for item, other in permutations(items_of(row), 2):
            ties[item][other] = max(ties[item].get(other, 0), row["adjusted_lift"])

    uses, in_families, picked = Counter(), set(), {}
    for row in sorted(candidates, key=strength):
        items = items_of(row)
        if items in picked or items & in_families or any(uses[item] == 2 for item in items):
            continue
        picked[items] = row
        uses.update(items)
        for one, another in combinations(items, 2):
            in_families |= ties[one].keys() & ties[another].keys()
        in_families |= {other for item in items for other, lift in ties[item].items() if lift >= 5}
    return list(picked.values())[:most]


def outline(rows):
    return [(items_of(row), strength(row)) for row in rows]


@pytest.mark.parametrize("seed", range(4))
def test_the_best_rules_are_picked_greedily(seed):
    items = [f"item {number}" for number in range(30)]
    shops = {store: random_baskets(seed * 10 + store, 1200, items) for store in (1, 2)}
    run = ruleduck.mine(
        as_lines(shops),
        by="store",
        min_count=20,
        min_confidence=0.2,
        max_size=3,
        adjust_for_size=seed != 0,
    )
    if seed == 3:
        thin_out(run)
    reliable, found = reliable_rules(run), list(run.best_rules)
    assert found == query(run, "FROM ruleduck.best_rules")
    for store in "12":
        candidates = [row for row in reliable if row["segment"] == store]
        rows = [row for row in found if row["segment"] == store]
        assert len(rows) > 1
        assert outline(rows) == outline(picked_by_hand(candidates, reliable, 20))
        assert [row["rank"] for row in rows] == list(range(1, len(rows) + 1))
    assert all({name: row[name] for name in reliable[0]} in reliable for row in found)
    assert outline(run.first_screen()) == outline(picked_by_hand(reliable, reliable, 10))

    unsure = [row for row in reliable if row["confidence"] <= 0.6 and row["segment"] == "2"]
    filtered = run.best_rules.filter(at_most={"confidence": 0.6}, segment="2")
    assert unsure
    assert outline(filtered) == outline(picked_by_hand(unsure, reliable, 20))


def test_a_family_of_flavours_takes_one_row():
    run = mined(f"{pairs_among('abcdef', 40)} ab*10 xy*12" + OTHER_SALES)
    assert sorted(spelt(run.first_screen())) == ["ab", "xy"]


def test_common_flavours_are_a_family_though_no_tie_is_strong():
    run = mined(f"{pairs_among('abcde', 300)} ab*50" + OTHER_SALES)
    assert len(run.rules.filter(at_least={"adjusted_lift": 5})) == 0
    assert spelt(run.first_screen()) == ["ab"]


def test_rare_flavours_are_a_family_though_few_of_them_meet():
    run = mined("ab*30 ac*10 bd*10 ce*10 df*10" + OTHER_SALES)
    assert spelt(run.first_screen()) == ["ab"]


def test_a_staple_joins_no_families():
    families = " ".join(f"{pair}*60 m{pair[0]}*150 m{pair[1]}*150" for pair in ("ab", "cd", "ef"))
    run = mined(families + OTHER_SALES)
    assert len(run.rules.filter(significant=True, consequent="m")) == 6
    shown = spelt(run.first_screen())
    assert all(set(family) & set("".join(shown)) for family in ("ab", "cd", "ef"))


def test_a_chain_is_not_one_family():
    run = mined("ab*90 bc*30 cd*20 de*80 ef*30 fg*20 gh*70" + OTHER_SALES)
    assert sorted(spelt(run.first_screen())) == ["ab", "de", "gh"]


def test_a_staple_gets_two_rows_and_a_pair_one_direction():
    run = mined("ma*400 mb*350 mc*300 md*250 xy*30 y3*10" + OTHER_SALES)
    rules = [row["rule"] for row in run.best_rules if "1" not in items_of(row)]
    assert rules == ["{a} => {m}", "{b} => {m}", "{x} => {y}"]
    assert (len(run.best_rules), len(list(run.best_rules.filter(limit=2)))) == (4, 2)


def test_an_item_that_is_asked_for_gets_all_its_rows():
    run = mined("ma*400 mb*350 mc*300 md*250" + OTHER_SALES)
    assert spelt(run.best_rules.filter(containing="m")) == ["am", "bm", "cm", "dm"]
    assert [(row["rank"], row["rule"]) for row in run.rules.filter(best=True, containing="d")] == [
        (1, "{d} => {m}")
    ]
    from_staple = run.best_rules.filter(antecedent="m")
    assert [row["consequent"] for row in from_staple] == [["a"], ["b"], ["c"], ["d"]]
    assert len(from_staple) == 4
    assert len(run.best_rules.filter(containing="no such item")) == 0


def test_a_flavour_that_is_asked_for_shows_its_family():
    run = mined(pairs_among("abcde", 40) + OTHER_SALES)
    assert sorted(spelt(run.best_rules.filter(containing="e"))) == ["ae", "be", "ce", "de"]


def test_the_best_are_chosen_among_the_rules_within_a_bound():
    run = mined("ma*400 mb*350 mc*300 md*250" + OTHER_SALES)
    assert spelt(run.best_rules.filter(at_most={"count": 300})) == ["cm", "dm"]
    assert spelt(run.best_rules.filter(at_most={"p_value": 0.05}, sort="count")) == ["am", "bm"]


def test_no_rule_stands_beside_its_mirror_image_in_another_segment():
    shops = {1: baskets("ab*40 a1*40" + OTHER_SALES), 2: baskets("ab*40 b1*40" + OTHER_SALES)}
    run = ruleduck.mine(as_lines(shops), by="store", min_count=5, min_confidence=0.9)
    mirror_images = run.best_rules.filter(containing=["a", "b"])
    assert [row["rule"] for row in mirror_images] == ["{b} => {a}", "{a} => {b}"]
    assert spelt(run.first_screen()).count("ab") == 1


def test_an_item_and_its_group_do_not_both_get_a_row():
    shop = baskets("ax*600 bx*300 ay*300 by*200" + OTHER_SALES)
    groups = {"a": "pasta", "b": "pasta", "x": "sauce", "y": "sauce", "1": "3", "2": "4"}
    products = pa.table({"item": list(groups), "aisle": list(groups.values())})
    run = ruleduck.mine(shop, products=products, hierarchy="aisle", min_count=5, max_size=2)
    assert len(run.rules.filter(significant=True, containing="a")) > 2
    shown = [items_of(rule) for rule in run.first_screen()]
    assert [items for items in shown if items.isdisjoint("1234")] == [{"pasta", "sauce"}]


def test_the_closest_rules_have_no_mirror_images():
    run = mined("ab*2 cd*2 ac bd", min_count=1)
    assert run.first_screen() == []
    closest = spelt(best.first_screen(run.location, run.run_id, 10, closest=True))
    assert (sorted(closest[:2]), sorted(closest[2:])) == (["ab", "cd"], ["ac", "bd"])


def test_each_errand_of_the_demo_takes_one_row(tmp_path):
    shown = [items_of(rule) for rule in ruleduck.demo(tmp_path / "demo.duckdb").first_screen()]
    # Coffee with croissants is too rare outside the station for the demo's confidence.
    errands = [set(items) for _, _, items in ERRANDS if "coffee" not in items]
    assert [sum(items <= errand for items in shown) for errand in errands] == [1] * len(shown)


def test_a_summary_gives_the_expected_count_beside_the_count():
    (row,) = mined("xy*30 y3*10 12*960").best_rules.filter(containing="x")
    assert row["summary"] == (
        "100% of the 30 baskets with x also have y, against 4.0% of all baskets. "
        "That is 30 baskets, where 1.2 would be expected."
    )


def test_a_rule_that_only_three_items_make_is_shown_in_words():
    run = mined("pqr*200 p12*200 q34*200 r56*200", min_confidence=0.9)
    (row,) = run.best_rules.filter(containing=["p", "q", "r"])
    left, right = " and ".join(row["antecedent"]), row["consequent"][0]
    assert row["summary"].startswith(
        f"100% of the 200 baskets with {left} also have {right}, against 50% of all baskets."
    )
