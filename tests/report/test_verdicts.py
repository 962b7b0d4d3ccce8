"""The page and the notebook's summary take their verdicts from the run's one test."""

import pytest
from shorthand import baskets

import ruleduck

# The large baskets alone bring a and b together, with a lift above 10. x and y belong together.
SHOP = baskets("abcdefgh*60 acdefghi*20 bcdefghi*20 cdefghij*7 xy*30 x1*5 12*1200")


def rules_and_pairs(data):
    """Return each rule's verdict, and each pair's expected count and verdict, by their letters."""
    items = data["items"]
    rules = {items[left[0]] + items[right[0]]: rest[1] for left, right, *rest in data["rules"]}
    pairs = {
        items[int(item)] + items[other[0]]: (other[2], other[-1])
        for item, companions in data["companions"].items()
        for other in companions["others"]
    }
    return rules, pairs


@pytest.mark.parametrize("adjust_for_size", [True, False])
def test_rules_and_pairs_have_the_runs_verdict_and_expected_count(read, adjust_for_size):
    run = ruleduck.mine(SHOP, min_count=5, max_size=2, adjust_for_size=adjust_for_size)
    (rule,) = run.rules.filter(antecedent="a", consequent="b")
    assert rule["lift"] > 10
    rules, pairs = rules_and_pairs(read(run.report())[1])
    assert (rules["ab"], rules["xy"]) == (not adjust_for_size, True)
    assert pairs["ab"] == (pytest.approx(rule["expected_count"], rel=1e-5), not adjust_for_size)


def test_a_pair_without_a_rule_has_no_verdict(read):
    run = ruleduck.mine(SHOP, min_count=5, max_size=2, min_confidence=0.9)
    rules, pairs = rules_and_pairs(read(run.report())[1])
    assert "xy" not in rules
    assert pairs["xy"] == pairs["yx"]
    assert (pairs["xy"][1], pairs["ab"]) == (True, (None, None))


def test_a_notebook_shows_the_closest_rule_once_with_its_expected_count():
    summary = ruleduck.mine(baskets("ab*2 cd*3"), min_count=1, containing="a")._repr_html_()
    assert "No rule is reliable" in summary
    assert (summary.count("<bdi>a</bdi>"), summary.count(">0.8</td>")) == (1, 1)
