import random
import re

import pytest
from shorthand import baskets

import ruleduck
from ruleduck.apriori.steering.limits import LONGEST_BASKET

LONG = [list(range(40))] * 2


def suggestions(error):
    advice = re.search(r"It would fit with (.*?);", str(error.value))[1]
    return [{name.replace("-", "_"): int(n)} for name, n in re.findall(r"--(\S+) (\d+)", advice)]


@pytest.mark.parametrize("others", [[], [[i] for i in range(40)]])
def test_two_long_baskets_are_refused_by_name_before_their_subsets_are_made(others, caplog):
    caplog.set_level("INFO", "ruleduck")
    with pytest.raises(ruleduck.LimitError, match=r'"0" \(40 items\), "1" \(40 items\)'):
        ruleduck.mine(LONG + others, min_count=2)
    assert "Level 1" in caplog.text
    assert "Level 4" not in caplog.text


def test_a_basket_with_too_many_frequent_items_is_refused_by_name():
    data = [*([i] for i in range(LONGEST_BASKET + 1)), range(LONGEST_BASKET + 1), [0, 0]]
    with pytest.raises(ruleduck.LimitError, match='"10001" has 10,001 frequent items'):
        ruleduck.mine(data, min_count=2)
    assert ruleduck.mine(data, min_count=3).n_itemsets == 1
    assert ruleduck.mine(data, min_count=2, max_basket_size=100).n_itemsets == 1


def test_long_baskets_fit_under_a_size_cap():
    assert ruleduck.mine(LONG, min_count=2, max_size=2).n_itemsets == 40 + 40 * 39 // 2


@pytest.mark.parametrize("limit", [{"max_itemsets": 300, "max_rules": 500}, {"max_rules": 3000}])
def test_the_settings_that_a_refusal_suggests_do_fit(limit):
    generator = random.Random(1)
    data = [generator.sample(range(12), 7) for _ in range(60)]
    settings = {"min_count": 2, "min_confidence": 0.1, **limit}
    with pytest.raises(ruleduck.LimitError) as error:
        ruleduck.mine(data, **settings)
    assert suggestions(error)
    for change in suggestions(error):
        assert ruleduck.mine(data, **settings | change).n_itemsets > 0


def test_a_result_of_exactly_the_limit_is_allowed():
    data, settings = baskets("abcd*2"), {"min_count": 1, "max_itemsets": 15, "max_rules": 50}
    assert ruleduck.mine(data, **settings).n_rules == 50
    for name in ("max_itemsets", "max_rules"):
        with pytest.raises(ruleduck.LimitError, match="--" + name.replace("_", "-")):
            ruleduck.mine(data, **settings | {name: settings[name] - 1})


def test_a_refused_run_leaves_no_store(tmp_path):
    with pytest.raises(ruleduck.LimitError):
        ruleduck.mine(LONG, min_count=2, store="results.duckdb")
    assert list(tmp_path.iterdir()) == []


def test_a_suggested_size_is_the_largest_that_is_sure_to_fit_both_limits():
    with pytest.raises(ruleduck.LimitError) as error:
        ruleduck.mine(LONG, min_count=2)
    assert suggestions(error) == [{"max_size": 5}]
