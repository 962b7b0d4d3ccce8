"""A named job keeps the thresholds that were chosen for it, so that its nights compare."""

import duckdb
import pytest
from shorthand import HARDWARE, baskets
from steered import in_segments

import ruleduck
from ruleduck.apriori.steering import budget

JOB = {"store": "s.duckdb", "job": "nightly"}
# The itemsets of up to three of these items cost 985, and all of them 58,025.
LONG_BASKET = list("mnopqrstuv")


@pytest.fixture(autouse=True)
def small_budget(monkeypatch):
    monkeypatch.setattr(budget, "CHOSEN_RULES", 1000)


def basket_of(n_items):
    return [f"x{number}" for number in range(n_items)]


def by_store(**stores):
    return ruleduck.mine(in_segments(stores), by="Store", **JOB)  # The column is "store".


def segment_counts(run):
    return {row["segment"]: row["min_count"] for row in run.segments}


def causes_of_changes():
    with duckdb.connect("s.duckdb") as connection:
        sql = "SELECT DISTINCT segment, change, crossed, setting FROM ruleduck.rule_changes"
        return set(connection.execute(sql).fetchall())


def test_a_chosen_threshold_is_pinned_and_a_given_one_is_not():
    def thresholds(data, **options):
        run = ruleduck.mine(data, store="s.duckdb", **{"job": "nightly"} | options)
        return run.settings.get("min_count"), run.settings.get("min_support")

    many = baskets("ab*2000 c*1000")
    small, large = thresholds(HARDWARE), thresholds(many, job="default")
    assert small != large
    assert thresholds(many) == thresholds([[]]) == thresholds(many * 2) == small
    assert thresholds(many, min_support=0.5) == (None, 0.5)
    thresholds([[]])
    assert thresholds(many) == large


def test_a_pinned_support_rises_when_the_data_outgrows_it():
    assert ruleduck.mine(HARDWARE, **JOB).settings["min_count"] == 2
    grown = [basket_of(30)] * 6 + baskets("ab*20 c*74")
    run = ruleduck.mine(grown, **JOB)
    assert (run.settings["min_support"], run.n_rules) == (0.061, 2)
    assert "would now give too many rules" in " ".join(run.notices)
    assert ruleduck.mine(HARDWARE, **JOB).settings["min_support"] == 0.061


def test_a_pin_does_not_outlive_the_question_it_was_chosen_for():
    data = baskets("ab*90 cd*9 ef")
    ruleduck.mine(data, **JOB)
    assert ruleduck.mine(data, top=6, **JOB).n_rules == 6
    assert ruleduck.mine(data, **JOB).settings["min_confidence"] == 0.05


def test_a_chosen_size_is_kept_until_a_support_is_given():
    assert ruleduck.mine([LONG_BASKET] * 9, **JOB).settings["max_size"] == 3
    run = ruleduck.mine(baskets("abcd*9"), **JOB)
    assert (run.settings["max_size"], run.n_itemsets) == (3, 14)
    assert "Keeping --min-count 2 --max-size 3 --min-confidence 0.05" in " ".join(run.notices)
    assert ruleduck.mine(baskets("abcd*9"), **JOB).status == "skipped"
    assert ruleduck.mine(baskets("abcd*9"), min_count=2, **JOB).n_itemsets == 15


def test_each_segment_keeps_its_own_count():
    first = by_store(bulk=[basket_of(20)] * 7 + baskets("ab*8"), small=baskets("ab*5"))
    assert segment_counts(first) == {"bulk": 8, "small": 5}
    for n_baskets in (4, 7, 8):  # The first of these nights finds nothing.
        pairs = baskets(f"ab*{n_baskets}")
        run = by_store(bulk=pairs, small=pairs, new=pairs)
        assert segment_counts(run) == {"bulk": 8, "small": 5, "new": 5}
        assert "each segment's own --min-count, as chosen earlier" in " ".join(run.notices)
    assert run.n_rules == 6


def test_counts_are_not_kept_for_the_segments_of_another_column():
    by_store(bulk=[basket_of(20)] * 7, small=baskets("ab*5"))
    lines = in_segments({"bulk": baskets("ab*5")}).rename_columns({"store": "region"})
    assert segment_counts(ruleduck.mine(lines, by="region", **JOB)) == {"bulk": 5}


@pytest.mark.parametrize("n_items", [2, 20], ids=["one count", "a count each"])
def test_a_segment_that_outgrows_its_count_rises_alone_and_changes_blames_that(n_items):
    steady = [basket_of(n_items)] * 6
    by_store(grows=baskets("ab*6"), falls=baskets("ab*6"), steady=steady)
    grown = [basket_of(30)] * 7 + baskets("ab*6")
    run = by_store(grows=grown, falls=baskets("ab*4"), steady=steady)
    assert (segment_counts(run)["grows"], segment_counts(run)["falls"]) == (8, 5)
    assert "min_count" not in run.settings
    assert "would now give too many rules" in " ".join(run.notices)
    assert causes_of_changes() == {
        ("grows", "dropped", "support", "min_count"),
        ("falls", "dropped", "support", None),
    }


def test_a_job_that_the_first_release_pinned_to_a_share_keeps_it_for_all_segments():
    stores = {"large": baskets("ab*200"), "small": baskets("ab*20")}
    ruleduck.mine(in_segments(stores), by="store", min_support=0.1, **JOB)
    with duckdb.connect("s.duckdb") as connection:
        connection.execute("UPDATE ruleduck.runs SET chosen = ['min_support', 'min_confidence']")
    for n_baskets in (300, 400):
        run = by_store(**stores | {"large": baskets(f"ab*{n_baskets}")})
        assert run.settings["min_support"] == 0.1
        assert [row["is_too_small"] for row in run.segments] == [False, True]
