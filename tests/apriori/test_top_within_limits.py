"""`--top` is refused only if the result at the count of its last rule is past a limit."""

import random

import oracle
import pytest
from steered import expected, first, in_segments, of_segment, stored

import ruleduck
from ruleduck.apriori.steering import descent


def sparse(seed, n_baskets=120):
    draw = random.Random(seed)
    return [draw.sample("abcdefghijklmnopqrstuvwxyz", 7) for _ in range(n_baskets)]


def count_of_last(rules):
    return min(facts[0] for facts in rules.values())


@pytest.mark.parametrize("has_budget", [False, True])
@pytest.mark.parametrize("options", [{}, {"keep": "closed", "min_count": 1}, {"consequent": "a"}])
def test_the_answer_is_found_with_no_room_to_spare(options, has_budget, monkeypatch):
    if has_budget:
        monkeypatch.setattr(descent, "FEWEST_TOP_RULES", 1)
        monkeypatch.setattr(descent, "TOP_RULES_PER_WANTED", 4)
    data, steering = sparse(1), {k: v for k, v in options.items() if k != "min_count"}
    wanted = first(expected(data, 2, min_confidence=1, **steering)[1], 6)
    room = len(oracle.itemsets_of(data, count_of_last(wanted)))
    run = ruleduck.mine(data, top=6, min_confidence=1, max_itemsets=room, **options)
    assert (stored(run)[1], run.min_count) == (wanted, count_of_last(wanted))


def test_rules_below_the_answer_do_not_count_against_the_limit():
    data = sparse(2)
    wanted = first(oracle.rules_of(data, 3, 0.25), 5)
    room = len(oracle.rules_of(data, count_of_last(wanted), 0.25))
    assert stored(ruleduck.mine(data, top=5, max_rules=room))[1] == wanted
    with pytest.raises(ruleduck.LimitError):
        ruleduck.mine(data, top=5, max_rules=room - 1)


def test_each_segment_goes_only_as_low_as_it_must():
    data = {"north": sparse(3), "south": sparse(4, 40)}
    wanted = {name: first(oracle.rules_of(each, 2, 1), 4) for name, each in data.items()}
    room = sum(len(oracle.itemsets_of(data[name], count_of_last(wanted[name]))) for name in data)
    options = {"by": "store", "top": 4, "min_confidence": 1, "min_count": 1, "max_itemsets": room}
    run = ruleduck.mine(in_segments(data), **options)
    assert {name: of_segment(run, name)[1] for name in data} == wanted


def test_with_too_few_rules_in_reach_the_lowest_count_that_fits_is_offered():
    data = sparse(5)
    room = len(oracle.itemsets_of(data, 3))
    with pytest.raises(ruleduck.LimitError, match="--min-count 3;"):
        ruleduck.mine(data, top=10**4, min_confidence=1, max_itemsets=room)
