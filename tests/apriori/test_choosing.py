"""Thresholds that were left out are as low as the budget of rules allows, and the run is exact."""

import math

import numpy as np
import oracle
import pytest
from shorthand import baskets, counts, random_baskets, rules
from steered import expected, in_segments, of_segment, stored

import ruleduck
from ruleduck.apriori import candidates, pairs
from ruleduck.apriori.steering import budget

THRESHOLDS = ("min_support", "min_count", "max_size", "min_confidence")
LONG_BASKET = list("mnopqrstuv")


def thresholds_of(run):
    return {name: run.settings[name] for name in THRESHOLDS if name in run.settings}


def segment_counts(run):
    return {row["segment"]: row["min_count"] for row in run.segments}


def cost_of(data, min_count, max_size=None):
    """The itemsets, together with all the rules that they could give."""
    return sum(2 ** len(items) - 1 for items in oracle.itemsets_of(data, min_count, max_size))


@pytest.fixture
def small_budget(monkeypatch):
    monkeypatch.setattr(budget, "CHOSEN_RULES", 400)


@pytest.mark.parametrize("most_rules", [400, 3000])
@pytest.mark.parametrize("seed", range(4))
def test_chosen_thresholds_are_the_lowest_that_fit_and_give_the_same_run_again(
    seed, most_rules, monkeypatch
):
    monkeypatch.setattr(budget, "CHOSEN_RULES", most_rules)
    data = random_baskets(seed, 100)
    run = ruleduck.mine(data)
    chosen = thresholds_of(run)
    size, confidence = chosen.get("max_size"), chosen["min_confidence"]
    assert stored(run) == stored(ruleduck.mine(data, **chosen))
    assert stored(run) == expected(data, run.min_count, max_size=size, min_confidence=confidence)
    assert f"--min-confidence is {confidence}" in " ".join(run.notices)

    assert cost_of(data, run.min_count, size) <= most_rules
    assert run.min_count == 5 or cost_of(data, run.min_count - 1, 3) > most_rules
    assert size is None or cost_of(data, run.min_count, size + 1) > most_rules


def test_a_repeated_long_basket_caps_the_size_and_spares_a_rarer_pair(monkeypatch):
    monkeypatch.setattr(budget, "CHOSEN_RULES", 5000)
    run = ruleduck.mine([LONG_BASKET] * 9 + baskets("ab*5 c*86"))
    assert thresholds_of(run) == {"min_count": 5, "max_size": 4, "min_confidence": 0.05}
    assert rules(run)["a>b"] == 1
    assert "so --max-size is 4" in " ".join(run.notices)


@pytest.mark.parametrize("options", [{"max_size": 9}, {"keep": "closed"}, {"consequent": "*"}])
def test_the_support_rises_instead_where_long_itemsets_are_asked_for(options, monkeypatch):
    monkeypatch.setattr(budget, "CHOSEN_RULES", 5000)
    run = ruleduck.mine([LONG_BASKET] * 9 + baskets("ab*20 c*71"), **options)
    assert (run.min_count, run.settings.get("max_size")) == (10, options.get("max_size"))


def test_no_size_is_chosen_for_a_support_that_was_given(small_budget):
    run = ruleduck.mine([LONG_BASKET] * 9, min_count=5)
    assert (run.n_itemsets, run.settings.get("max_size")) == (2**10 - 1, None)


def test_a_chosen_support_rises_above_baskets_whose_triples_are_too_many():
    run = ruleduck.mine([list(range(150))] * 6 + baskets("ab*20 c*74"))
    assert counts(run) == {"a": 20, "b": 20, "c": 74, "ab": 20}
    assert thresholds_of(run) == {"min_support": 0.061, "min_confidence": 0.05}


def test_a_chosen_confidence_rises_until_the_rules_fit(monkeypatch):
    monkeypatch.setattr(budget, "CHOSEN_RULES", 1)
    run = ruleduck.mine(baskets("ab*4 a*6 b"), min_count=2)
    assert (run.settings["min_confidence"], rules(run)) == (0.5, {"b>a": 0.8})


@pytest.mark.parametrize("seed", range(20))
def test_a_fair_share_is_the_largest_that_keeps_within_the_total(seed):
    demands = np.random.default_rng(seed).integers(0, 40, size=1 + seed % 7)
    fitting = [share for share in range(51) if np.minimum(demands, share).sum() <= 50]
    assert budget.fair_share(demands, 50) == max(fitting)


def test_segments_that_all_fit_share_one_count():
    lines = in_segments({"a": baskets("xy*900"), "b": baskets("xy*130"), "c": baskets("xy*9")})
    run = ruleduck.mine(lines, by="store")
    assert {row["segment"] for row in run.rules} == {"a", "b", "c"}
    assert run.settings["min_count"] == 5


def test_a_huge_segment_starts_at_the_lowest_share():
    lines = in_segments({"huge": baskets("ab*6 x*69994"), "small": baskets("ab*6")})
    run = ruleduck.mine(lines, by="store")
    assert segment_counts(run) == {"huge": 7, "small": 5}
    assert {row["segment"] for row in run.rules} == {"small"}


def test_an_explosive_segment_raises_no_other(small_budget):
    lines = in_segments({"bulk": [LONG_BASKET] * 7 + baskets("ab*8"), None: baskets("ab*5")})
    run = ruleduck.mine(lines, by="store")
    assert segment_counts(run) == {"bulk": 8, None: 5}
    assert (run.min_count, run.n_rules, thresholds_of(run)) == (None, 4, {"min_confidence": 0.05})
    assert "its own --min-count: 5 in 1 segment, and up to 8 in 1 other" in " ".join(run.notices)


@pytest.mark.parametrize("seed", range(4))
def test_each_segment_is_exact_at_its_own_count_however_it_was_batched(seed, monkeypatch):
    monkeypatch.setattr(budget, "CHOSEN_RULES", 600)
    sizes = {"a": 200, "b": 60, "c": 25, "d": 8}
    data = {name: random_baskets(seed + size, size) for name, size in sizes.items()}
    lines = in_segments(data)
    run = ruleduck.mine(lines, by="store")
    chosen, own_counts = thresholds_of(run), segment_counts(run)
    assert len(set(own_counts.values())) > 1
    for name, count in own_counts.items():
        assert of_segment(run, name) == expected(data[name], count, **chosen)
    size = chosen.get("max_size")
    assert sum(cost_of(data[name], count, size) for name, count in own_counts.items()) <= 600

    assert segment_counts(ruleduck.mine(lines, by="store", **chosen)) == own_counts
    monkeypatch.setattr(budget, "BUDGETS_HELD", 0)  # Every part is then thinned as it comes.
    monkeypatch.setattr(candidates, "CHUNK_CELLS", 8)
    monkeypatch.setattr(candidates, "CHUNKS_PER_BATCH", 1)
    monkeypatch.setattr(pairs.PairCounter, "cost", math.inf)
    in_small_batches = ruleduck.mine(lines, by="store")
    assert segment_counts(in_small_batches) == own_counts
    assert thresholds_of(in_small_batches) == chosen
