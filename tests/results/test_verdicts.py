"""`explain` and the shifts of `changes` weigh the same evidence as a run's own test."""

from datetime import date
from itertools import compress

import numpy as np
import pyarrow.parquet as pq
import pytest
from planted import lines, plant, unrelated
from shorthand import baskets

import ruleduck

STORE = "shop.duckdb"


@pytest.fixture(scope="module")
def sales():
    shop = plant(unrelated(0, 6000, 30), ["i20", "i21", "i22"], 0.06, chance=0.9)
    customers = [None if number % 7 == 0 else number % 900 for number in range(len(shop))]
    for number, basket in enumerate(shop):
        if "i0" in basket:
            basket.discard("i1")
        if number < 60:
            basket |= {"quince", "lard"}
            customers[number] = 1
        elif number < 120:
            basket |= {"i28", "i29"}
            customers[number] = 2 + number % 4
    return lines(shop, customer=customers)


@pytest.fixture(scope="module")
def run(sales):
    return ruleduck.mine(sales, min_count=30, min_confidence=0.05, max_size=3)


@pytest.mark.parametrize(
    ("left", "right", "finding"),
    [
        (["i20"], "i21", "significant"),
        (["i20", "i21"], "i22", "significant"),
        (["i0"], "i1", "avoid"),
        (["quince"], "lard", "one customer"),
        (["i28"], "i29", "few customers"),
        (["i2"], "i3", "chance"),
    ],
)
def test_a_rule_is_judged_alike_whether_or_not_the_run_has_it(sales, run, left, right, finding):
    found = run.explain(antecedent=left, consequent=right, limit=0)
    assert (found.finding, found.is_stored) == (finding, finding != "avoid")

    without_rules = ruleduck.mine(sales, min_count=30, max_size=1)
    afresh = without_rules.explain(antecedent=left, consequent=right, limit=0)
    assert (afresh.finding, afresh.counted_from) == (finding, "source")
    assert afresh.measures == pytest.approx(found.measures, rel=1e-3)


def test_a_rule_that_the_run_lacks_has_the_test_of_its_mirror_image():
    shop = [["tea", "milk"]] * 40 + [["milk", "rice"], ["rice", "jam"], ["jam"]] * 100
    run = ruleduck.mine(iter(shop), min_count=5, min_confidence=0.9)
    found = run.explain(antecedent="milk", consequent="tea", limit=0)
    assert (found.is_stored, found.finding, found.notices) == (False, "significant", [])

    untested = run.explain(antecedent="milk", consequent="rice", limit=0)
    assert not untested.measures["is_significant"] and "is not tested" in untested.notices[0]


def test_unrelated_staples_do_not_avoid_each_other():
    random = np.random.default_rng(0)
    chances = {"milk": 0.3, "bread": 0.25} | {f"i{number}": 0.05 for number in range(40)}
    is_bought = random.random((60_000, len(chances))) < list(chances.values())
    shop = [set(compress(chances, row)) for row in is_bought]
    run = ruleduck.mine(lines(shop), min_count=1000, min_confidence=0.1, max_size=2)
    found = run.explain(antecedent="milk", consequent="bread", limit=0)
    assert found.measures["count"] < 0.95 * found.measures["expected_count"]
    assert found.finding == "no excess"


def test_the_command_gives_the_expected_count_and_the_customers_in_words(cli, sales):
    pq.write_table(sales, "sales.parquet")
    ruleduck.mine("sales.parquet", store=STORE, min_count=30, min_confidence=0.05, max_size=2)
    first, second, third, *_ = cli("explain", STORE, "{quince} => {lard}").out.splitlines()
    assert first == "{quince} => {lard}: one customer is behind this rule."
    assert second.startswith("They are together in 60 baskets, where chance would give ")
    assert third == "There is only one known customer among them, who bought 60 baskets."
    avoiding = cli("explain", STORE, "--antecedent", "i0", "--consequent", "i1").out
    assert avoiding.startswith("{i0} => {i1}: the sides avoid each other.")


def shifts(before, after, customers=None, **options):
    days = [date(2026, 3, 1)] * len(before) + [date(2026, 3, 2)] * len(after)
    sales = lines(before + after, sold=days, customer=customers or np.arange(len(days)))
    options |= {"min_count": 20, "min_confidence": 0.05, "max_size": 2, "store": STORE}
    job = f"adjusts {options.get('adjust_for_size')}"
    for day in sorted(set(days)):
        ruleduck.mine(sales, time="sold", window="1d", as_of=day, job=job, **options)
    found = ruleduck.open_store(STORE).changes(job=job).shifts
    return {row["rule"]: row["shift"] for row in found}


def test_larger_baskets_are_no_shift_but_a_pair_that_parts_is_one():
    before = plant(unrelated(0, 8000, 25, 3), ["gin", "tonic"], 0.02)
    after = plant(plant(unrelated(1, 8000, 25, 5), ["gin", "tonic"], 0.01), ["gin"], 0.01, seed=1)
    assert shifts(before, after) == {"{gin} => {tonic}": "fell"}
    assert len(shifts(before, after, adjust_for_size=False)) > 100


def test_a_consequent_that_sells_more_everywhere_is_no_shift():
    before, after = unrelated(0, 4000, 25), plant(unrelated(1, 4000, 25), ["i9"], 0.3)
    assert "{i0} => {i9}" in shifts(before, after, adjust_for_size=False)
    assert [rule for rule in shifts(before, after) if rule.endswith("{i9}")] == []


@pytest.mark.parametrize("seed", range(2))
def test_a_consequent_that_sells_many_times_more_is_no_shift(seed):
    before = plant(unrelated(seed, 5000, 40), ["ice"], 0.02, seed=7)
    after = plant(unrelated(seed + 5, 5000, 40), ["ice"], 0.3, seed=8)
    assert [rule for rule in shifts(before, after) if rule.endswith("{ice}")] == []


def test_a_rule_that_was_too_rare_to_count_can_still_rise():
    before = plant(plant(unrelated(0, 4000, 25), ["gin"], 0.05), ["tonic"], 0.02, seed=1)
    after = plant(plant(unrelated(1, 4000, 25), ["gin", "tonic"], 0.05), ["tonic"], 0.02, seed=1)
    assert shifts(before, after) == {"{gin} => {tonic}": "rose", "{tonic} => {gin}": "rose"}
    assert {row["earlier_count"] for row in ruleduck.open_store(STORE).changes().shifts} == {None}


@pytest.mark.parametrize("habit", [{"i20", "i21"}, {"i20"}], ids=len)
def test_a_new_habit_of_one_household_is_no_shift(habit):
    before, after = (plant(unrelated(n, 2000, 25), ["i20", "i21"], 0.03) for n in (0, 1))
    after += [set(habit) for _ in range(400)]
    assert "{i20} => {i21}" in shifts(before, after, adjust_for_size=False)
    assert shifts(before, after, customers=[*range(4000), *[-1] * 400]) == {}


def test_changes_tells_a_shift_from_a_consequent_that_sells_more(cli):
    before = plant(unrelated(0, 6000, 25), ["gin", "tonic"], 0.03)
    after = plant(plant(unrelated(1, 6000, 25), ["i9"], 0.3), ["gin"], 0.015, seed=1)
    assert shifts(before, plant(after, ["gin", "tonic"], 0.015, 2)) == {"{gin} => {tonic}": "fell"}
    followers = list(ruleduck.open_store(STORE).changes().followers)
    assert {row["consequent"][0] for row in followers} == {"i9"}
    assert all(
        row["consequent_support"] > 2 * row["earlier_consequent_support"] for row in followers
    )
    _, part = cli("changes", STORE).out.split("their right side sells more or less\n")
    assert part.splitlines()[1].split()[2::8] == ["{i9}"] and f" {len(followers)}\n" in part


def test_sides_that_avoid_each_other_come_last_however_common_they_are():
    run = ruleduck.mine(
        baskets("ab*300 ax*600 by*600 cd*9 c*300 d*5"), min_count=9, max_size=2, min_confidence=0
    )
    surest = list(run.rules.filter(sort="adjusted_p_value"))
    assert {*surest[-1]["antecedent"], *surest[-1]["consequent"]} == {"a", "b"}
    assert list(run.rules.filter(sort="adjusted_p_value", limit=len(surest))) == surest
