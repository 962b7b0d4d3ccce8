"""Whatever a refusal offers must work when it is followed."""

import random
import re

import pyarrow as pa
import pytest

import ruleduck


def ways_out(error):
    """Each way as the keywords that it changes."""
    advice = re.search(r"It would fit with (.*);", str(error))
    ways = re.split(r";? or (?:with )?", advice[1]) if advice else []
    return [
        {name.replace("-", "_"): value for name, value in re.findall(r"--(\S+) (\S+)", way)}
        for way in ways
    ]


def refusal_of(data, **options):
    with pytest.raises(ruleduck.LimitError) as error:
        ruleduck.mine(data, **options)
    return error.value


def test_one_long_basket_is_offered_closed_itemsets_only_with_short_consequents():
    data = [list(range(28))]
    ways = ways_out(refusal_of(data, min_count=1))
    assert ways == [{"max_size": "6"}, {"keep": "closed", "max_consequent": "1"}]
    assert ruleduck.mine(data, min_count=1, **ways[1]).n_rules == 28


def test_a_few_long_baskets_can_be_left_out():
    data = [list(range(40))] * 2 + [["tea", "bun"]] * 50
    (way,) = (way for way in ways_out(refusal_of(data, min_count=2)) if "max_basket_size" in way)
    run = ruleduck.mine(data, min_count=2, **way)
    assert (run.n_baskets, run.n_rules) == (50, 2)


def test_a_support_is_offered_as_a_share_if_it_was_given_as_one():
    data = [list(range(40))] * 2 + [["tea", "bun"]] * 98
    assert {"min_support": "0.021"} in ways_out(refusal_of(data, min_support=0.01))


def shaped(shape, draw):
    if shape == "dense":
        return [draw.sample(range(13), 9) for _ in range(40)]
    if shape == "twins":
        return [list(range(14))] * 6 + [draw.sample(range(20), 3) for _ in range(60)]
    if shape == "nested":
        return [list(range(size)) for size in range(2, 15) for _ in range(3)]
    return [draw.sample(range(150), 12) for _ in range(50)]


OPTIONS = [
    {"min_count": 2},
    {"min_support": 0.02, "min_confidence": 0.2},
    {"min_count": 1, "keep": "closed", "min_confidence": 0},
    {"min_count": 1, "keep": "maximal", "min_confidence": 0},
    {"min_count": 1, "top": 5000},
    {"min_count": 1, "by": "shop", "consequent": "1*", "min_confidence": 0},
]


@pytest.mark.parametrize("options", OPTIONS, ids=str)
@pytest.mark.parametrize("shape", ["dense", "twins", "nested", "sparse"])
def test_every_way_out_of_a_refusal_works(shape, options):
    draw = random.Random(f"{shape}{options}")
    lines = pa.Table.from_pylist(
        [
            {"shop": key % 2, "basket": key, "item": str(item)}
            for key, basket in enumerate(shaped(shape, draw))
            for item in basket
        ]
    )
    limit = draw.choice([{"max_itemsets": 200}, {"max_rules": 150}])
    options = options | limit | {"basket": "basket", "item": "item"}
    ways = ways_out(refusal_of(lines, **options))
    assert ways
    for way in ways:
        assert ruleduck.mine(lines, **options | way).status == "succeeded"
