import numpy as np
import pyarrow as pa
import pytest

import ruleduck

QUESTIONS = [
    *({"target": "left", "quality": name} for name in ("wracc", "qg", "lift", "chi-square")),
    *({"target": "spend", "direction": way} for way in ("high", "low", "both")),
]


@pytest.fixture(scope="module")
def members():
    """Once the older members' rows have faded, the young look as if they left most often."""
    draw = np.random.default_rng(3)
    age, plan = draw.integers(4, size=900), draw.choice(list("abc"), 900)
    left = draw.random(900) < 0.15 + 0.2 * age
    spend = 3.0 * age + (plan == "a") + draw.normal(size=900)
    return pa.table({"age": age, "plan": plan, "left": left, "spend": spend})


@pytest.mark.parametrize("question", QUESTIONS, ids=str)
@pytest.mark.parametrize("search", [{"search": "exact"}, {"beam": 3, "known": "plan = 'a'"}])
def test_each_stands_out_at_full_weight_and_ranks_follow_scores(members, question, search):
    is_class = question["target"] == "left"
    options = question | search | ({"positive": True} if is_class else {})
    run = ruleduck.subgroups(members, column=["age", "plan"], diverse=True, top=12, **options)
    rows, overall = list(run.subgroups), members[question["target"]].to_numpy().mean()

    assert len(rows) > 1
    assert all(row["quality"] > 0 for row in rows)
    if question.get("direction") == "low":
        assert all(row["mean"] < overall for row in rows)
    elif question.get("direction") != "both":
        assert all(row["mean"] > overall for row in rows)
    scores = [row["score"] for row in rows]
    assert scores == sorted(scores, reverse=True)


@pytest.mark.parametrize("diverse", [False, True])
def test_a_group_with_the_overall_mean_is_no_subgroup(diverse):
    amounts = [0.1, 0.2, 0.3, 0.7, 1.1]
    data = pa.table({"shop": list("aaaaabbbbbccccc") * 7, "spend": amounts * 21})
    for direction in "high", "low", "both":
        run = ruleduck.subgroups(data, target="spend", direction=direction, diverse=diverse)
        assert list(run.subgroups) == []
