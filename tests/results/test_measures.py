import math
from itertools import combinations, product

import numpy as np
import pandas as pd
import pytest
from mlxtend.frequent_patterns import apriori, association_rules
from scipy import stats
from shops import as_lines, query, random_baskets
from shorthand import baskets, rules

import ruleduck
from ruleduck.db.templates import render
from ruleduck.settings.filters import RULE_MEASURES


@pytest.fixture(scope="module")
def run():
    return ruleduck.mine(random_baskets(5, 200), min_count=4, min_confidence=0)


def measured(connection, tables):
    """The measures for tables of both, antecedent, consequent and all."""
    names = ("counts", "antecedent_counts", "consequent_counts", "basket_counts")
    values = dict(zip(names, np.transpose(tables).tolist(), strict=True))
    values |= {"size": 2, "n_items": 2, "n_segments": 1, "best": 0, "is_textbook": True}
    values |= dict.fromkeys(("expected_count", "z", "z_of_baskets", "revenue"))
    return connection.sql(render("results/measure"), params=values).to_arrow_table().to_pylist()


@pytest.mark.filterwarnings("ignore:invalid value:RuntimeWarning")
@pytest.mark.parametrize("seed", range(4))
def test_to_mlxtend_gives_mlxtends_own_frames(seed):
    shop = [[*basket, "z"] if seed % 2 else basket for basket in random_baskets(seed)]
    matrix = pd.DataFrame([{item: item in basket for item in "abcdefghz"} for basket in shop])
    frequent = apriori(matrix, min_support=4.5 / len(shop), use_colnames=True)
    theirs = frequent, association_rules(frequent, min_threshold=0)
    ours = ruleduck.mine(shop, min_count=5, min_confidence=0).to_mlxtend()

    def in_order(frame):
        keys = frame.select_dtypes(object).map(lambda items: "".join(sorted(items)))
        return frame.loc[keys.sort_values(list(keys)).index].reset_index(drop=True)

    for our, their in zip(ours, theirs, strict=True):
        assert len(our) > 20
        pd.testing.assert_frame_equal(in_order(our), in_order(their), atol=1e-12)


def test_to_mlxtend_takes_one_segment_and_an_empty_run():
    run = ruleduck.mine(
        as_lines({"x": baskets("pq*3"), "y": baskets("r")}), by="store", min_count=1
    )
    with pytest.raises(ruleduck.InputError, match="give --segment"):
        run.to_mlxtend()
    assert [len(frame) for frame in run.to_mlxtend("x") + run.to_mlxtend("y")] == [3, 2, 1, 0]


def test_the_statistics_are_scipys(run):
    assert run.n_rules > 50
    for row in list(run.rules)[:: run.n_rules // 50]:
        a, x, y, n = row["count"], row["antecedent_count"], row["consequent_count"], 200
        table = [[a, x - a], [y - a, n - x - y + a]]
        left = np.repeat([1, 1, 0, 0], np.ravel(table))
        right = np.repeat([1, 0, 1, 0], np.ravel(table))
        fisher = stats.fisher_exact(table, alternative="greater")
        low, high = stats.binomtest(a, x).proportion_ci(method="wilson")
        expected = {
            "odds_ratio": fisher.statistic,
            "chi_square": stats.chi2_contingency(table, correction=False).statistic,
            "phi": np.corrcoef(left, right)[0, 1],
            "cosine": left @ right / np.linalg.norm(left) / np.linalg.norm(right),
            "added_value": right[left == 1].mean() - right.mean(),
            "imbalance": abs(left.sum() - right.sum()) / (left | right).sum(),
            "confidence_low": low,
            "confidence_high": high,
        }
        assert {name: row[name] for name in expected} == pytest.approx(expected, abs=1e-9)
        assert row["p_value"] == pytest.approx(fisher.pvalue, rel=1e-4, abs=0)


def test_fishers_p_holds_from_ten_baskets_to_a_hundred_million(connection):
    random = np.random.RandomState(0)
    n = (10 ** random.uniform(1, 8, 3000)).astype(np.int64)
    x, y = (n ** random.uniform(0.3, 1, (2, len(n))) * random.random((2, len(n)))).astype(np.int64)
    x, y = (np.where(random.random(len(n)) < 0.2, n - side, side) for side in (x, y))
    mean = x * y / n
    spread = (np.sqrt(mean * (1 - x / n) * (1 - y / n)) + 0.5) * random.choice([0.5, 3, 8], len(n))
    a = np.clip(random.normal(mean, spread), np.maximum(0, x + y - n), np.minimum(x, y))
    a = a.astype(np.int64)
    found = [row["p_value"] for row in measured(connection, np.transpose([a, x, y, n]))]
    np.testing.assert_allclose(found, stats.hypergeom.sf(a - 1, n, x, y), rtol=1e-4, atol=1e-290)


def test_every_small_table_has_an_exact_p_and_no_nan(connection):
    cells = [each for each in product(range(5), repeat=4) if sum(each)]
    tables = [(a, a + b, a + c, a + b + c + d) for a, b, c, d in cells]
    for (a, x, y, n), row in zip(tables, measured(connection, tables), strict=True):
        ways = sum(math.comb(x, k) * math.comb(n - x, y - k) for k in range(a, y + 1))
        assert row["p_value"] == pytest.approx(ways / math.comb(n, y), rel=1e-9)
        assert not any(math.isnan(row[name] or 0) for name in RULE_MEASURES)


def test_zero_over_zero_is_null_and_more_over_zero_is_infinite():
    run = ruleduck.mine(baskets("pqz*2 qz z"), min_count=1, min_confidence=0)
    for name in ("phi", "chi_square", "odds_ratio", "certainty"):
        assert rules(run, name)["p>z"] is None
    assert rules(run, "zhangs_metric")["z>p"] is None
    assert rules(run, "odds_ratio")["p>q"] == rules(run, "conviction")["p>q"] == math.inf


def test_the_correction_counts_every_rule_that_could_have_been_found():
    shops = {"x": random_baskets(2, 300), "y": random_baskets(3, 300, "abcde"), "z": baskets("p")}
    run = ruleduck.mine(
        as_lines(shops), by="store", min_count=10, min_confidence=0.6, adjust_for_size=False
    )
    for row in run.rules:
        size = len(row["antecedent"] + row["consequent"])
        itemsets = combinations({"x": "abcdefgh", "y": "abcde"}[row["segment"]], size)
        n_tests = len(list(itemsets)) * (2**size - 2) / 2
        expected = min(1, row["p_value"] * n_tests * size * (size - 1) * 2)
        assert row["adjusted_p_value"] == pytest.approx(expected, rel=1e-9, abs=0)
        assert row["is_significant"] == (expected <= 0.05)
    assert {row["is_significant"] for row in run.rules} == {True, False}


def test_noise_has_rules_that_pass_the_plain_test_but_none_that_is_significant():
    bought = np.random.RandomState(0).random((500, 20)) < 0.3
    run = ruleduck.mine([np.flatnonzero(row).tolist() for row in bought], min_count=5)
    assert len(run.rules.filter(at_most={"p_value": 0.05})) > 100
    assert len(run.rules.filter(significant=True)) == len(run.best_rules) == 0


@pytest.mark.parametrize("measure", RULE_MEASURES)
def test_every_measure_sorts_and_filters(run, measure):
    values = [row["value"] for row in query(run, f"SELECT {measure} AS value FROM ruleduck.rules")]
    values.sort(reverse=not measure.endswith("p_value"))
    ends = values[5], values[20]
    bounds = {"at_least": {measure: min(ends)}, "at_most": f"{measure}={max(ends)!r}"}
    found = run.rules.filter(sort=measure, limit=1000, **bounds).to_arrow()[measure].to_pylist()
    assert found == [value for value in values if min(ends) <= value <= max(ends)]


@pytest.mark.parametrize(
    ("bound", "message"),
    [("phy=1", 'did you mean "phi"'), ("phi", "such as phi=0.3"), ({"phi": math.nan}, "a number")],
)
def test_a_bad_bound_is_refused(run, bound, message):
    with pytest.raises(ruleduck.InputError, match=message):
        run.rules.filter(at_least=bound)
