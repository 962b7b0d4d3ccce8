"""A rule is significant if neither the sizes of its baskets nor a few customers explain it."""

import math
from collections import Counter
from itertools import combinations

import numpy as np
import pyarrow as pa
import pytest
from planted import lines, plant, significant, unrelated
from scipy import optimize, stats
from shops import query

import ruleduck
from ruleduck.api import demo_shop
from ruleduck.apriori.evidence import weighing
from ruleduck.apriori.lists import reading

PAIRS = {"min_count": 5, "min_confidence": 0, "max_size": 2}
TRIPLES = {"min_count": 25, "min_confidence": 0.1, "max_size": 3}


class ByHand:
    """The test as the manual describes it, one basket at a time."""

    def __init__(self, baskets, sizes=None, customers=None):
        ends = [*range(16), 17, 19, 21, 24, 27, 31, 35, 40]
        sizes = sizes or map(len, baskets)
        self.classes = np.array([next(end for end in ends if end >= size) for size in sizes])
        self.baskets, self.customers = baskets, customers

    def holders(self, items):
        return np.array([items <= basket for basket in self.baskets])

    def absence(self, item):
        count = self.holders({item}).sum()
        rate = optimize.brentq(lambda rate: (1 - np.exp(-rate * self.classes)).sum() - count, 0, 9)
        return lambda size: math.exp(-rate * size)

    def expected(self, rest, item, others):
        among, ours, theirs = map(self.holders, (rest, rest | {item}, rest | others))
        absence, of_others = self.absence(item), [self.absence(each) for each in others]
        by_size = 0
        for size in set(self.classes[among]):
            here = self.classes == size
            if (free := size - len(rest | others)) > 0:
                rivalry = absence(size) * sum(each(size) for each in of_others)
                both = ours[here].sum() * theirs[here].sum() / among[here].sum()
                by_size += both * free / (free + rivalry)
        return max(by_size, ours.sum() * theirs.sum() / among.sum()), ours.sum(), theirs.sum()

    def test(self, left, right):
        whole = self.holders(left | right)
        count, found = whole.sum(), []
        for own, other in ((left, right), (right, left)):
            for item in own:
                expected, x, y = self.expected(own - {item}, item, other)
                table = [[count, x - count], [y - count, x * y / expected - x - y + count]]
                g = stats.chi2_contingency(table, correction=False, lambda_=0).statistic
                found.append((expected, math.copysign(math.sqrt(g), count - expected)))
        repeats = 1
        if self.customers:
            bought = Counter(self.customers[number] for number in np.flatnonzero(whole))
            repeats = (bought.pop(None, 0) + sum(n * n for n in bought.values())) / count
        return max(found)[0], min(z for _, z in found) / math.sqrt(repeats)


def planted_shop(seed):
    shop = plant(unrelated(seed, 2500, 25, 3), ["i20", "i21", "i22"], 0.12, seed, chance=0.9)
    return plant(shop, ["i3", "i15"], 0.08, seed + 1)


def check_by_hand(run, hand, **filters):
    """Check every significant rule, and some pairs that are not."""
    (segment,) = (row for row in run.segments if row["segment"] == filters.get("segment", ""))
    n_segments = len(run.segments)
    found = list(run.rules.filter(significant=True, **filters))
    assert {len(rule["antecedent"] + rule["consequent"]) for rule in found} >= {2, 3}
    for rule in found + list(run.rules.filter(max_size=2, sort="count", limit=4, **filters)):
        expected, z = hand.test(set(rule["antecedent"]), set(rule["consequent"]))
        size = len(rule["antecedent"] + rule["consequent"])
        n_rules = math.comb(segment["n_items"], size) * (2 ** (size - 1) - 1)
        log_p = stats.norm.logsf(z) + math.log(n_rules * size * (size - 1) * n_segments)
        assert rule["expected_count"] == pytest.approx(expected, rel=1e-4)
        assert rule["adjusted_lift"] == pytest.approx(rule["count"] / expected, rel=1e-4)
        found_log_p = math.log(rule["adjusted_p_value"])
        assert found_log_p == pytest.approx(min(log_p, 0), rel=1e-3, abs=0.01)


@pytest.mark.parametrize(
    "options", [{}, {"keep": "closed"}, {"keep": "generators"}, {"containing": "i20"}], ids=str
)
def test_the_test_is_the_one_that_the_manual_describes(options, monkeypatch):
    monkeypatch.setattr(reading, "FEWEST_LINES_PER_BLOCK", 2000)
    shop = planted_shop(1)
    for number in range(0, len(shop), 3):
        shop[number] |= {f"rare {number}"}  # It is not mined, but makes its basket larger.
    check_by_hand(ruleduck.mine(lines(shop), **TRIPLES, **options), ByHand(shop))


def test_the_rules_of_closed_itemsets_are_tested_from_the_generators_alone():
    shop = planted_shop(2)
    twins = {f"twin {number}" for number in range(12)}
    for basket in shop[:60]:
        basket |= twins
    options = {"min_count": 60, "min_confidence": 0.1, "max_consequent": 1}
    run = ruleduck.mine(lines(shop), keep="closed", max_itemsets=3000, **options)
    check_by_hand(run, ByHand(shop), containing="i20")


def test_each_segment_is_tested_by_itself_and_by_its_customers():
    north, south = planted_shop(3), unrelated(4, 1500, 25, 6)
    customers = [None if n % 5 == 0 else n % 300 for n in range(len(north) + len(south))]
    stores = ["north"] * len(north) + ["south"] * len(south)
    sales = lines(north + south, store=stores, customer=customers)
    run = ruleduck.mine(sales, by="store", **TRIPLES)
    check_by_hand(run, ByHand(north, customers=customers), segment="north")
    assert significant(run, segment="south") == set()


def test_the_groups_of_a_hierarchy_add_nothing_to_a_baskets_size():
    shop = planted_shop(5)
    aisles = {f"i{number}": f"aisle {number % 12}" for number in range(25)}
    products = pa.table({"item": list(aisles), "aisle": list(aisles.values())})
    options = {"products": products, "hierarchy": "aisle", "containing": "i20"}
    run = ruleduck.mine(lines(shop), **options, **TRIPLES | {"min_count": 150})
    with_aisles = [basket | {aisles[item] for item in basket} for basket in shop]
    check_by_hand(run, ByHand(with_aisles, sizes=list(map(len, shop))))


@pytest.mark.parametrize("seed", range(3))
def test_items_that_meet_only_in_large_baskets_are_not_significant(seed):
    sales, options = lines(unrelated(seed)), TRIPLES | {"max_size": 4, "min_count": 40}
    run = ruleduck.mine(sales, **options)
    assert significant(run) == set() and list(run.best_rules) == []
    pairs = run.rules.filter(max_size=2).to_pandas()
    assert pairs["lift"].median() > 1.3
    assert pairs["adjusted_lift"].median() == pytest.approx(1, abs=0.03)

    textbook = ruleduck.mine(sales, adjust_for_size=False, **options)
    assert len(significant(textbook)) > 1000
    for rule in textbook.rules.filter(limit=5):
        assert rule["adjusted_lift"] == pytest.approx(rule["lift"])


@pytest.mark.parametrize(("n_items", "typical_size"), [(5, 2), (8, 6), (14, 10)])
def test_nor_are_items_that_most_baskets_have(n_items, typical_size):
    shop = unrelated(0, 60_000, n_items, typical_size)
    assert significant(ruleduck.mine(lines(shop), **TRIPLES)) == set()


def test_planted_patterns_are_found_and_not_padded():
    shop = unrelated(0, 12_000, 60)
    plant(shop, ["i30", "i40", "i50"], 0.03, seed=1, chance=0.9)
    plant(shop, ["i35", "i45"], 0.03, seed=2)
    for basket in shop:  # This item is bought only for two others together.
        if {"i8", "i9"} <= basket:
            basket.add("i55")
    found = significant(ruleduck.mine(lines(shop), **TRIPLES))
    assert {each for each in found if len(each) > 2} == {
        frozenset(["i30", "i40", "i50"]),
        frozenset(["i8", "i9", "i55"]),
    }
    assert frozenset(["i35", "i45"]) in found


def test_a_pair_of_the_largest_baskets_does_not_lead_to_everything_else_in_them():
    shop = unrelated(0, 12_000, 60)
    for basket in sorted(shop, key=len)[-1200::2]:
        basket |= {"i10", "i11"}
    assert significant(ruleduck.mine(lines(shop), **TRIPLES)) == {frozenset(["i10", "i11"])}


def test_a_pair_is_significant_even_if_it_is_all_that_baskets_of_its_size_hold():
    shop = [["bread", "butter"]] * 50 + [["milk"]] * 50
    assert significant(ruleduck.mine(shop, **PAIRS)) == {frozenset(["bread", "butter"])}


def test_the_demos_errands_are_found_and_nothing_else():
    run = ruleduck.mine(ruleduck.demo().store, **TRIPLES | {"max_size": 4})
    found = significant(run)
    errands = [frozenset(items) for _, _, items in demo_shop.ERRANDS]
    errands.append(frozenset(demo_shop.NEW_HABIT))
    for errand in errands:
        assert {errand, *map(frozenset, combinations(errand, 2))} <= found
    assert all(any(each <= errand for errand in errands) for each in significant(run, max_size=3))


def attributes(seed, n_rows):
    """Column b follows a, and d follows c a little. The others are unrelated."""
    random = np.random.default_rng(seed)
    columns = {name: random.choice(3, n_rows, p=[0.8, 0.15, 0.05]) for name in "abcdef"}
    for follower, leader, share in (("b", "a", 0.3), ("d", "c", 0.04)):
        copied = random.random(n_rows) < share
        columns[follower] = np.where(copied, columns[leader], columns[follower])
    return [{f"{name}={columns[name][row]}" for name in columns} for row in range(n_rows)]


def test_rows_of_attributes_lose_no_power_and_gain_no_false_findings():
    sales = lines(attributes(0, 20_000))
    run = ruleduck.mine(sales, **PAIRS)
    assert significant(run) >= significant(ruleduck.mine(sales, adjust_for_size=False, **PAIRS))
    assert {frozenset(item[0] for item in pair) for pair in significant(run)} == {
        frozenset("ab"),
        frozenset("cd"),
    }
    pairs = run.rules.to_pandas()
    assert list(pairs["adjusted_lift"]) == pytest.approx(list(pairs["lift"]))


def with_habit(n_households):
    """Sixty baskets have two items of their own, and so many households bought those."""
    shop = unrelated(0, 20_000, 12)
    customers = [f"no. {number % 5000}" for number in range(len(shop))]
    for number in range(60):
        shop[number] |= {"quince", "lard"}
        customers[number] = f"household {number % n_households}"
    return lines(shop, customer=customers)


@pytest.mark.parametrize(("n_households", "holds"), [(1, False), (2, False), (30, True)])
def test_the_habit_of_a_household_or_two_is_not_significant(n_households, holds):
    sales = with_habit(n_households)
    assert bool(significant(ruleduck.mine(sales, **PAIRS))) == holds
    unaware = ruleduck.mine(sales, basket="basket", item="item", plain=True, **PAIRS)
    assert significant(unaware) == {frozenset(["quince", "lard"])}


def test_guessed_customers_are_counted_for_the_test_when_all_rules_would_take_long(monkeypatch):
    monkeypatch.setattr(weighing, "MOST_UNASKED_HOLDINGS", -50_000)
    run = ruleduck.mine(with_habit(1), **PAIRS)
    assert significant(run) == set()
    assert query(run, "SELECT DISTINCT customers FROM ruleduck.rules ORDER BY 1") == [
        {"customers": 1},
        {"customers": None},
    ]
    assert '--customer "customer" counts them for every rule' in " ".join(run.notices)


@pytest.mark.parametrize(
    ("crowd", "n_baskets"), [("Guest", 900), ("walk-in customer", 900), ("it's \\0", 3000)]
)
def test_a_name_for_all_who_gave_none_is_not_one_customer(crowd, n_baskets):
    shop = plant(unrelated(0, n_baskets, 12), ["quince", "lard"], 0.1)
    customers = [crowd if number % 2 else f"no. {number}" for number in range(n_baskets)]
    sales = lines(shop, customer=customers)
    run = ruleduck.mine(sales, **PAIRS)
    (rule, _) = run.rules.filter(significant=True)
    assert rule["anonymous_share"] == pytest.approx(0.5, abs=0.15)
    assert "for anybody who gave no name" in " ".join(run.notices)

    named = {name: name for name in sales.column_names}
    as_given = ruleduck.mine(sales, **named, plain=True, **PAIRS)
    assert {rule["anonymous_share"] for rule in as_given.rules} == {0}


def test_the_negative_is_a_flag_and_a_setting_of_jobs(cli, shop):
    for flags, stored in (
        [[], True],
        [["--adjust-for-size"], True],
        [["--no-adjust-for-size"], False],
    ):
        assert cli("mine", shop, *flags).code == 0
        assert ruleduck.open_store(shop).run().settings["adjust_for_size"] is stored
