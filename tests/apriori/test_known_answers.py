import math

import pytest
from shorthand import HARDWARE, baskets, counts, rules

import ruleduck


def test_four_baskets_give_seven_rules_all_redundant():
    run = ruleduck.mine(baskets("KADB DACEB CABE BAD"), min_support=0.6, min_confidence=0.8)
    assert counts(run) == {"A": 4, "B": 4, "D": 3, "AB": 4, "AD": 3, "BD": 3, "ABD": 3}
    assert rules(run) == dict.fromkeys(["A>B", "B>A", "D>A", "D>B", "D>AB", "AD>B", "BD>A"], 1)
    assert all(rules(run, "is_redundant").values())


def test_an_itemset_of_four_has_fourteen_rules():
    run = ruleduck.mine(baskets("ABCD"), min_count=1, min_confidence=0)
    assert len(run.rules.filter(min_size=4)) == 14


def test_the_hardware_shop():
    run = ruleduck.mine(HARDWARE, min_count=3, min_confidence=0)
    maximal = sorted(row["items"] for row in run.itemsets.filter(maximal=True))
    assert maximal == [["hammer", "nails"], ["paint"], ["screws"]]
    assert rules(run) == {"hammer>nails": 1, "nails>hammer": 3 / 5}
    assert [row["basket"] for row in run.baskets(["hammer", "nails"])] == [1, 2, 3]


def test_measures_follow_their_formulas():
    run = ruleduck.mine(HARDWARE, min_count=3, min_confidence=0)
    certain, likely = sorted(run.rules, key=lambda row: row["rule"])
    assert likely["rule"] == "{nails} => {hammer}"
    expected = {
        "support": 3 / 8,
        "lift": (3 / 5) / (3 / 8),
        "leverage": 3 / 8 - 5 / 8 * 3 / 8,
        "conviction": (1 - 3 / 8) / (1 - 3 / 5),
        "improvement": 3 / 5 - 3 / 8,
    }
    assert {name: likely[name] for name in expected} == pytest.approx(expected)
    assert certain["conviction"] == math.inf


@pytest.mark.parametrize("support", [0.07, "0.07", "7e-2"])
def test_seven_of_a_hundred_meets_a_support_of_007(support):
    run = ruleduck.mine(baskets("xy*7 z*93"), min_support=support)
    assert counts(run) == {"x": 7, "y": 7, "xy": 7, "z": 93}


def test_a_threshold_just_above_is_not_met():
    data, hair = baskets("xy*7 z*93"), "0" * 30 + "1"
    assert counts(ruleduck.mine(data, min_support="0.07" + hair)) == {"z": 93}
    run = ruleduck.mine(baskets("xy*4 x z"), min_count=1, min_confidence="0.8" + hair)
    assert rules(run) == {"y>x": 1}


def test_four_of_five_meets_a_confidence_of_08():
    run = ruleduck.mine(baskets("xy*4 x z"), min_count=1, min_confidence=0.8, min_lift=1.2)
    assert rules(run) == {"x>y": 0.8, "y>x": 1}
    assert len(run.rules.filter(min_confidence=0.8, min_lift=1.2)) == 2


def test_an_item_in_every_basket_is_an_itemset_but_no_generator():
    run = ruleduck.mine(baskets("xy*2 y"), min_count=1)
    flags = {"".join(row["items"]): row["is_generator"] for row in run.itemsets}
    assert flags == {"x": True, "y": False, "xy": False}


def test_there_is_no_hidden_size_cap():
    run = ruleduck.mine(baskets("abcdefghijk*2"), min_count=2)
    assert (run.n_itemsets, run.n_rules) == (2**11 - 1, 3**11 - 2**12 + 1)


def test_no_rules_is_no_error():
    run = ruleduck.mine(baskets("pqr pq pr qr"), min_count=1, min_confidence=0.9)
    assert (run.n_itemsets, run.n_rules, len(run.rules.to_arrow())) == (7, 0, 0)


def test_an_empty_result_names_the_best_support():
    run = ruleduck.mine(baskets("aaa b c"), min_support=0.9)
    assert (list(run.itemsets), list(run.rules)) == ([], [])
    assert "The best support is 1/3" in " ".join(run.notices)
    assert "--min-count 1 would keep it" in " ".join(run.notices)


@pytest.mark.parametrize("data", [[], [[]], [[None]]])
def test_no_items_at_all_is_no_error(data):
    run = ruleduck.mine(data)
    assert (run.n_baskets, run.n_itemsets) == (len(data), 0)
    assert "nothing to mine" in " ".join(run.notices)


def test_a_ring_of_20000_items_needs_no_list_of_all_pairs():
    run = ruleduck.mine([[i, (i + 1) % 20_000] for i in range(20_000)] * 2, min_count=2)
    assert [row["frequent"] for row in run.levels] == [20_000, 20_000]


def test_a_repeated_line_counts_once():
    run = ruleduck.mine(baskets("pqq p"), min_count=1, min_confidence=0)
    assert rules(run) == {"p>q": 1 / 2, "q>p": 1}


def test_null_items_keep_their_basket_and_null_keys_are_reported(connection):
    lines = "VALUES (1, 'p'), (1, NULL), (2, 'p'), (2, 'q'), (3, NULL), (NULL, 'q')"
    run = ruleduck.mine(connection, query=lines, basket="col0", item="col1", min_count=1)
    assert counts(run) == {"p": 2, "q": 1, "pq": 1}
    assert (run.n_rows, run.n_skipped_rows, run.n_baskets, run.n_empty_baskets) == (6, 1, 3, 1)
    assert "Skipped 1 row with no basket key." in run.notices


def test_a_rule_is_redundant_when_a_more_general_one_does_as_well():
    run = ruleduck.mine(baskets("aby*2 ab ay*2 a z"), min_count=1, min_confidence=0)
    redundant = rules(run, "is_redundant")
    assert (redundant["ab>y"], redundant["a>y"], redundant["b>y"]) == (True, False, False)


def test_thresholds_that_are_left_out_are_chosen_said_and_stored():
    run = ruleduck.mine(HARDWARE)
    for name in ("min_count", "min_confidence"):
        said = f"--{name.replace('_', '-')} is {run.settings[name]}."
        assert any(said in notice for notice in run.notices)


def test_a_chosen_support_never_makes_one_basket_frequent(connection):
    lines = "SELECT range > 0 AS store, range AS basket, 'p' AS item FROM range(601)"
    run = ruleduck.mine(connection, query=lines, by="store")
    assert [(row["segment"], row["count"]) for row in run.itemsets] == [("true", 600)]


def test_items_that_have_the_same_hash_stay_apart(connection):
    one, other = 1, 2**64
    connection.execute("CREATE TABLE sales (basket INTEGER, item DECIMAL(38, 0))")
    lines = [(1, one), (1, other), (2, one), (3, one), (3, other), (4, None)]
    connection.executemany("INSERT INTO sales VALUES (?, ?)", lines)
    assert connection.sql("SELECT count(DISTINCT hash(item)) FROM sales").fetchall() == [(2,)]

    run = ruleduck.mine(connection, min_count=1, min_confidence=0)
    found = {tuple(row["items"]): row["count"] for row in run.itemsets}
    assert found == {(f"{one}",): 3, (f"{other}",): 2, (f"{one}", f"{other}"): 2}
    assert run.n_baskets == 4
