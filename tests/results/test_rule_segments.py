import pytest
from scipy import stats
from shops import as_lines, holding, random_baskets, thin_out
from shorthand import baskets

import ruleduck


def interval(hits, trials):
    return stats.binomtest(hits, trials).proportion_ci(method="wilson")


@pytest.mark.parametrize("seed", range(3))
def test_every_rule_is_counted_and_judged_in_every_segment(seed):
    stores = ("x", "y", None)
    shops = {store: random_baskets(seed * 3 + at, 80, "abcde") for at, store in enumerate(stores)}
    run = ruleduck.mine(as_lines(shops), by="store", min_count=12, min_confidence=0.7)
    stored = {(row["rule"], row["segment"]) for row in run.rules}
    rows = list(run.rule_segments)
    assert len(rows) == 3 * len({rule for rule, _ in stored})
    assert {(row["rule"], row["segment"]) for row in rows if row["is_found"]} == stored
    for row in rows:
        both = {s: holding(shops[s], row["antecedent"] + row["consequent"]) for s in stores}
        left = {store: holding(shops[store], row["antecedent"]) for store in stores}
        here = row["segment"]
        assert row["count"] == (both[here] if both[here] >= 12 else None)
        assert (row["verdict"] == "rare") == (left[here] < 12)
        others = [store for store in stores if store != here and left[store] >= 12]
        assert (row["verdict"] == "only here") == (left[here] >= 12 and not others)
        if left[here] >= 12 and others:
            hits, trials = sum(map(both.get, others)), sum(map(left.get, others))
            own, other = interval(both[here], left[here]), interval(hits, trials)
            true = "stronger" if own.low > other.high else "unclear"
            true = "weaker" if own.high < other.low else true
            if all(both[store] >= 12 for store in (here, *others)):
                assert (row["verdict"], row["confidence_elsewhere"]) == (true, hits / trials)
            assert row["verdict"] in (true, "unclear")


def test_a_rule_is_weaker_where_it_was_not_found_unless_the_run_may_have_dropped_it():
    shops = {"x": baskets("pq*80 p*20"), "y": baskets("pq p*99 q*10"), "z": baskets("r*50")}
    run = ruleduck.mine(as_lines(shops), by="store", min_count=5, min_confidence=0.5)

    def verdicts():
        return [row["verdict"] for row in run.rule_segments if row["rule"] == "{p} => {q}"]

    assert verdicts() == ["stronger", "weaker", "rare"]
    run.store.execute("""UPDATE ruleduck.runs SET settings = '{"by": "store", "keep": "closed"}'""")
    assert verdicts() == [None, None, None]


def test_counts_that_a_partial_run_has_are_true():
    shops = {store: random_baskets(store) for store in (1, 2)}
    run = ruleduck.mine(as_lines(shops), by="store", min_count=4)
    thin_out(run)
    known = [row for row in run.rule_segments if row["count"] is not None]
    assert len(known) >= len(run.rules) > 0
    for row in known:
        items = row["antecedent"] + row["consequent"]
        assert row["count"] == holding(shops[int(row["segment"])], items)


def test_a_run_without_segments_says_so():
    with pytest.raises(ruleduck.InputError, match="mine with --by"):
        list(ruleduck.mine(baskets("pq*3")).rule_segments)


def test_a_large_catalogue_is_not_copied_for_each_rule():
    pairs = [[f"left item number {n}", f"right item number {n}"] for n in range(4000)]
    run = ruleduck.mine(as_lines({"x": pairs}), by="store", min_count=1)
    run.store.execute("SET memory_limit = '300MB'")
    for view in ("rule_segments", "rules"):
        assert len(run.store.sql(f"FROM ruleduck.{view}").to_arrow_table()) == 8000
