import math
import random

import oracle
import pyarrow as pa
import pytest
from shorthand import baskets, random_baskets, rules
from steered import FLAG_OF, expected, first, in_segments, of_segment, stored

import ruleduck
from ruleduck.apriori import layouts, pairs
from ruleduck.apriori.condensed import closures
from ruleduck.apriori.steering import descent, limits


@pytest.fixture(params=["all itemsets", "generators"])
def route(request, monkeypatch):
    if request.param == "generators":
        monkeypatch.setattr(limits, "MANY_ITEMSETS", -1)
        monkeypatch.setattr(limits, "GENERATOR_SHARE", -1)
    return request.param


def random_options(generator):
    def some(most):
        return generator.sample("abcdefghij", generator.choice([0, generator.randint(1, most)]))

    return {
        "min_confidence": generator.choice([0, 0.5, 0.8, 1]),
        "min_lift": generator.choice([0, 0, 1.1]),
        "max_size": generator.choice([None, None, None, 1, 2, 4]),
        "max_consequent": generator.choice([None, 1, 2]),
        "antecedent": some(7),
        "consequent": some(4),
        "containing": some(2) * (generator.random() < 0.5),
        "drop_redundant": generator.random() < 0.3,
    }


@pytest.mark.parametrize("seed", range(25))
def test_constraints_change_no_count_and_no_flag(seed):
    generator = random.Random(seed)
    data, options = random_baskets(seed, 40), random_options(generator)
    assert stored(ruleduck.mine(data, min_count=3, **options)) == expected(data, 3, **options)


@pytest.mark.parametrize("keep", FLAG_OF)
@pytest.mark.parametrize("seed", range(10))
def test_kept_itemsets_and_their_rules_are_exact(route, keep, seed, monkeypatch):
    generator = random.Random(f"{keep}{seed}")
    data = random_baskets(seed, generator.choice([6, 25, 60]))
    options = random_options(generator) if seed % 2 else {"min_confidence": 0.3}
    if seed % 3 == 0:
        monkeypatch.setattr(closures, "MOST_TABLE_CELLS", 0)
        monkeypatch.setattr(pairs.PairCounter, "cost", 0)
        monkeypatch.setattr(layouts, "plain_cost", lambda *_, **__: math.inf)
    run = ruleduck.mine(data, min_count=2, keep=keep, **options)
    assert stored(run) == expected(data, 2, keep, **options)


def test_each_segment_is_steered_by_itself(route):
    data = {"north": random_baskets(1, 40), "south": random_baskets(2, 15)}
    options = {"min_confidence": 0.6, "keep": "closed", "containing": ["b"]}
    run = ruleduck.mine(in_segments(data), by="store", min_count=2, **options)
    for name, each in data.items():
        assert of_segment(run, name) == expected(each, 2, **options)


def test_a_constraint_does_not_change_counts():
    run = ruleduck.mine(baskets("ae*2 a*2 b"), min_count=1, min_confidence=0, consequent="e")
    assert rules(run) == {"a>e": 0.5}


@pytest.mark.parametrize("option", ["containing", "consequent", "antecedent"])
def test_a_constraint_saves_counting(option):
    generator = random.Random(0)
    data = [generator.sample(range(16), 8) for _ in range(300)]
    data += [[*basket, "rare"] for basket in data[:40]]

    def candidates(**options):
        run = ruleduck.mine(data, min_count=10, min_confidence=0.9, **options)
        return sum(level["candidates"] for level in run.levels)

    assert candidates(**{option: "rare"}) < candidates() / 4


def test_a_constraint_takes_labels_and_wildcards_and_names_a_slip():
    lines = pa.table({"basket": [1, 1, 1], "item": [1, 2, 3], "name": ["ale", "rye", "rum"]})
    options = {"item": "item", "label": "name", "min_count": 1, "max_size": 2}
    assert set(rules(ruleduck.mine(lines, antecedent="ale", consequent="r*", **options))) == {
        "1>2",
        "1>3",
    }
    with pytest.raises(ruleduck.InputError, match='no item matches --containing "4"'):
        ruleduck.mine(lines, containing="4", **options)


@pytest.mark.parametrize("others", [[], [["other"]], [[item] for item in range(3)]])
def test_closed_itemsets_finish_where_all_would_not(others):
    data = [list(range(40))] * 2 + others
    run = ruleduck.mine(data, min_count=2, keep="closed", max_consequent=1)
    assert [row["size"] for row in run.itemsets if row["count"] == 2] == [40]
    assert run.n_rules == 40
    assert {(row["count"], row["confidence"], row["is_redundant"]) for row in run.rules} == {
        (2, 1, True)
    }
    assert ruleduck.mine(data, min_count=2, keep="maximal", max_consequent=1).n_itemsets == 1


def test_the_rules_of_a_long_closed_itemset_are_refused_with_a_way_out():
    with pytest.raises(ruleduck.LimitError, match="--max-consequent 1"):
        ruleduck.mine([list(range(40))] * 2, min_count=2, keep="closed")


@pytest.mark.parametrize("seed", range(16))
def test_top_is_exactly_the_best_supported_rules(seed, monkeypatch):
    monkeypatch.setattr(descent, "FEWEST_TOP_RULES", 1)
    monkeypatch.setattr(descent, "TOP_RULES_PER_WANTED", 2)
    generator = random.Random(seed)
    data, options = random_baskets(seed, 30), random_options(generator)
    options["keep"] = generator.choice(["all", "all", "closed", "generators"])
    k, floor = generator.choice([1, 7, 60, 10**5]), generator.choice([None, None, 4])
    run = ruleduck.mine(data, top=k, min_count=floor, **options)
    assert stored(run)[1] == first(expected(data, floor or 1, **options)[1], k)
    assert stored(run)[0] == expected(data, run.min_count, **options)[0]


def test_top_is_for_each_segment():
    data = {"north": random_baskets(1, 80), "south": random_baskets(2, 15), "west": baskets("ab")}
    run = ruleduck.mine(in_segments(data), by="store", top=25, min_confidence=0.8)
    for name, each in data.items():
        assert of_segment(run, name)[1] == first(oracle.rules_of(each, 5, 0.8), 25)


def test_top_never_goes_down_to_long_baskets_that_it_does_not_need():
    run = ruleduck.mine([list(range(60))] * 2 + baskets("ab*3"), top=2)
    assert (rules(run, "count"), run.min_count) == ({"a>b": 3, "b>a": 3}, 3)


def test_a_segment_is_too_small_where_its_support_means_under_five_baskets():
    lines = in_segments({"large": baskets("ab*41"), "small": baskets("ab*40")})
    run = ruleduck.mine(lines, by="store", min_support=0.1)
    assert {row["segment"] for row in run.itemsets} == {"large"}
    listed = [(row["segment"], row["min_count"], row["is_too_small"]) for row in run.segments]
    assert listed == [("large", 5, False), ("small", 4, True)]
    assert 'fewer than 5 baskets: "small"' in " ".join(run.notices)
    assert ruleduck.mine(lines, by="store", min_count=1).n_itemsets == 6


def test_an_antecedent_bounds_the_size_of_the_search():
    data = [list(range(60))] * 2 + [[0]]
    run = ruleduck.mine(data, min_count=2, antecedent="0", max_consequent=1, min_confidence=0.5)
    assert run.n_rules == 59
    assert [row["items"] for row in run.itemsets if row["is_closed"]] == [["0"]]


def test_top_with_closed_itemsets_finishes_where_all_would_not():
    run = ruleduck.mine([list(range(40))] * 2, keep="closed", max_consequent=1, top=5)
    assert (run.n_itemsets, run.n_rules, run.min_count) == (1, 5, 2)


def test_top_does_not_search_below_the_customers_that_it_needs():
    lines = [{"basket": key, "item": item, "who": key} for key in (1, 2) for item in range(60)]
    assert (
        ruleduck.mine(pa.Table.from_pylist(lines), top=3, customer="who", min_customers=3).n_rules
        == 0
    )


@pytest.mark.parametrize("options", [{"consequent": "g"}, {"keep": "maximal"}, {"keep": "closed"}])
def test_steering_changes_neither_what_is_popular_nor_the_number_of_items(route, options):
    lines = in_segments({"north": baskets("gt*3 ma*2 mb*2 mc*2 b*3"), "south": baskets("ab*4")})
    run = ruleduck.mine(lines, by="store", min_count=2, min_confidence=1, **options)
    assert [row["n_items"] for row in run.segments] == [6, 2]
    assert [row["item"] for row in run.recommend("z", segment="north", top=2)] == ["m", "b"]
