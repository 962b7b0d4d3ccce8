"""The page and the notebook's summary take their verdicts from the run's one test."""

import pytest
from shorthand import baskets

import ruleduck

# The large baskets alone bring a and b together, with a lift above 10. x and y belong together.
SHOP = baskets("abcdefgh*60 acdefghi*20 bcdefghi*20 cdefghij*7 xy*30 x1*5 12*1200")


@pytest.mark.parametrize("adjust_for_size", [True, False])
def test_a_rule_has_the_runs_verdict_and_expected_count(read, rows_in, adjust_for_size):
    run = ruleduck.mine(SHOP, min_count=5, max_size=2, adjust_for_size=adjust_for_size)
    (rule,) = run.rules.filter(antecedent="a", consequent="b")
    assert rule["lift"] > 10
    rows = {row["left"][0] + row["right"][0]: row for row in rows_in(read(run.report())[1])}
    assert (rows["ab"]["is_finding"], rows["xy"]["is_finding"]) == (not adjust_for_size, True)
    assert rows["ab"]["expected_count"] == rule["expected_count"]


def test_a_pair_without_a_rule_has_no_verdict_in_the_matrix():
    run = ruleduck.mine(baskets("ab*30 a1*3 cd*30 ac*6 12*900"), min_count=5, min_confidence=0.8)
    matrix = run.plots.matrix()
    names = [each.split()[0] for each in matrix.layout.yaxis.ticktext]
    a, b, c = map(names.index, "abc")
    tips = matrix.data[0].hovertext
    assert "expected" in tips[a][b] and "may be chance" not in tips[a][b]
    assert "<br>6 baskets<br>" in tips[a][c]


def test_a_notebook_shows_the_closest_rule_once_with_its_expected_count():
    summary = ruleduck.mine(baskets("ab*2 cd*3"), min_count=1, containing="a")._repr_html_()
    assert "No rule is reliable" in summary
    assert (summary.count("<bdi>a</bdi>"), summary.count(">0.8</td>")) == (1, 1)
