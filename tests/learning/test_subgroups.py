import math
from itertools import combinations

import numpy as np
import pyarrow as pa
import pytest
from scipy.stats import chi2_contingency, fisher_exact

import ruleduck
from ruleduck.learning.subgroups import discovery, exact


def descriptions(data, **options):
    return [each["description"] for each in ruleduck.subgroups(data, **options).subgroups]


def conditions_of(data):
    """(column, side, cover) of every =, !=, cut and test for missing."""
    for name in ("x", "z", "colour", "flag"):
        cells = data[name].to_pylist()
        values, filled = sorted(set(cells) - {None}), np.array([c is not None for c in cells])
        yield from ((name, 0, filled), (name, 0, ~filled))
        for value in values[:-1] if name in "xz" else values:
            meets = np.array(
                [c is not None and (c <= value if name in "xz" else c == value) for c in cells]
            )
            yield from (
                (name, int(name in "xz"), meets),
                (name, -int(name in "xz"), filled & ~meets),
            )


def brute_force(data, value, depth, top, min_count=1, cost=0, require=()):
    conditions, scores, best = list(conditions_of(data)), {}, {}
    floor = max(value(np.ones(len(data), bool)), 0)
    for size in range(1, depth + 1):
        for body in combinations(range(len(conditions)), size):
            chosen = [conditions[each] for each in body]
            if any(a[0] == b[0] and a[1] * b[1] >= 0 for a, b in combinations(chosen, 2)):
                continue
            cover = np.logical_and.reduce([each[2] for each in chosen])
            if cover.sum() < min_count or not set(require) <= {each[0] for each in chosen}:
                continue
            scores[body] = score = value(cover) - cost * size
            parents = (
                scores.get(part, 0) for n in range(1, size) for part in combinations(body, n)
            )
            if score > max([floor, *parents]) + 1e-9:
                best[cover.tobytes()] = max(score, best.get(cover.tobytes(), 0))
    return sorted(best.values(), reverse=True)[:top]


def quality_of(data, name):
    y, amounts = np.array(data["kind"].to_pylist()) == "p", data["amount"].to_numpy()

    def value(cover):
        n, tp, share = cover.sum(), y[cover].sum(), y.mean()
        excess, shift = tp - n * share, (amounts[cover].mean() - amounts.mean()) * n**0.5
        spread = share * (1 - share) * n * (1 - n / len(y))
        return {
            "wracc": excess / len(y),
            "qg": tp / (n - tp + 2.5),
            "lift": tp / n / share,
            "chi-square": spread and excess * abs(excess) / spread,
            "high": shift,
            "low": -shift,
            "both": abs(shift),
        }[name]

    return value


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("name", ["wracc", "qg", "lift", "chi-square", "high", "low", "both"])
def test_exact_search_equals_brute_force(random_table, monkeypatch, seed, name):
    data = random_table(seed, 70, colours="abc", most=3)
    depth, top, min_count = [(3, 25, 1), (4, 5, 4), (3, 8, 2), (2, 300, 1)][seed]
    cost, require = (0.002, ["flag"]) if seed == 2 else (0, [])
    if seed == 1:
        monkeypatch.setattr(exact, "LARGEST_CUBE", 0)
        monkeypatch.setattr(exact, "BATCH", 2)
    if name in ("high", "low", "both"):
        options = {"target": "amount", "direction": name}
    else:
        options = {
            "target": "kind",
            "positive": "p",
            "quality": name,
            "g": 2.5 if name == "qg" else None,
        }
    run = ruleduck.subgroups(
        data,
        column="x..flag",
        max_conditions=depth,
        top=top,
        min_count=min_count,
        condition_cost=cost,
        require=require,
        search="exact",
        **options,
    )
    expected = brute_force(data, quality_of(data, name), depth, top, min_count, cost, require)
    assert expected
    assert [each["score"] for each in run.subgroups] == pytest.approx(expected)


def test_a_wider_beam_finds_what_a_narrow_one_misses():
    rows = [(1, 1, 1, 1)] * 2 + [(0, 1, 1, 1)] * 2 + [(0, 1, 0, 0)] * 4 + [(0, 0, 1, 0)] * 4
    data = pa.table(dict(zip("abcy", zip(*rows, strict=True), strict=True)))
    for beam, best in (
        (1, ("a = 1", 2)),
        (3, ("b = 1 and c = 1", 4)),
        (None, ("b = 1 and c = 1", 4)),
    ):
        options = {"positive": 1, "quality": "qg", "g": 1, "conditions": "equal", "top": 1}
        (found,) = ruleduck.subgroups(data, target="y", beam=beam, **options).subgroups
        assert (found["description"], found["quality"]) == best


@pytest.mark.parametrize("options", [{}, {"beam": 4}, {"diverse": True}])
def test_counts_and_tests_are_those_of_the_described_rows(random_table, connection, options):
    data = random_table(1, 400).drop_columns("amount")
    connection.register("data", data)
    run = ruleduck.subgroups(data, target="kind", positive="p", quality="chi-square", **options)
    (n_tests,) = run.store.execute(
        "SELECT n_descriptions FROM ruleduck.subgroup_searches"
    ).fetchall()[0]
    assert run.n_rules == 10
    for each in run.subgroups:
        counting = "SELECT count_if(kind = 'p'), count_if(kind != 'p') FROM data WHERE "
        (tp, fp), (p, n) = (
            connection.execute(counting + sql).fetchall()[0] for sql in (each["sql"], "true")
        )
        assert (each["tp"], each["fp"]) == (tp, fp)
        table = [[tp, fp], [p - tp, n - fp]]
        assert each["quality"] == pytest.approx(chi2_contingency(table, correction=False)[0])
        raw = fisher_exact(table, alternative="greater")[1]
        assert each["p_value"] == pytest.approx(min(1, raw * n_tests), rel=1e-6, abs=0)


@pytest.mark.parametrize("target", ["class", "amount"])
def test_noise_is_not_significant(target):
    draw = np.random.default_rng(0)
    columns = {f"x{place}": draw.normal(size=1000) for place in range(4)}
    y = draw.integers(2, size=1000) if target == "class" else draw.lognormal(0, 1.5, 1000)
    run = ruleduck.subgroups(pa.table(columns | {"y": y}), target="y")
    assert min(each["p_value"] for each in run.subgroups) > 0.05
    assert "None of these subgroups is significant" in run.notices[-1]


@pytest.fixture
def two_causes():
    draw = np.random.default_rng(0)
    age, plan = draw.integers(20, 70, 4000), draw.choice(list("abcdefgh"), 4000)
    churned = draw.random(4000) < 0.05 + 0.7 * ((age > 55) | (plan == "c"))
    return pa.table({"age": age, "plan": plan, "shoe": draw.integers(9, size=4000), "y": churned})


def test_weighted_covering_reaches_the_second_cause(two_causes):
    assert all("age" in each for each in descriptions(two_causes, target="y", top=2))
    first, second = descriptions(two_causes, target="y", top=2, diverse=True)
    assert "age" in first and "plan = c" in second


def test_what_is_known_is_not_found_again(two_causes):
    run = ruleduck.subgroups(two_causes, target="y", known="age > 55", max_conditions=1)
    best = next(iter(run.subgroups))
    assert best["description"] == "plan = c"
    assert best["unexpectedness"] > 0.9
    assert not any("age" in each["description"] and each["score"] > 0.01 for each in run.subgroups)


@pytest.mark.parametrize("search", ["exact", "beam"])
def test_a_template_and_a_cost_shape_the_descriptions(two_causes, search):
    options = {"target": "y", "search": search}
    found = descriptions(two_causes, require="shoe", ignore_column="age", **options)
    assert len(found) == 10
    assert all("shoe" in each and "age" not in each for each in found)
    assert not any(
        " and " in each for each in descriptions(two_causes, condition_cost=0.04, **options)
    )


def test_a_search_that_would_be_slow_says_that_it_used_a_beam(two_causes, monkeypatch):
    monkeypatch.setattr(discovery, "MOST_WORK", 1)
    monkeypatch.setattr(discovery, "MOST_PASSES", 0)
    run = ruleduck.subgroups(two_causes, target="y", positive=True)
    assert (run.settings["search"], run.n_rules) == ("beam", 10)
    assert "--search exact insists" in run.notices[0]
    assert ruleduck.subgroups(two_causes, target="y", search="exact").settings["search"] == "exact"


def test_mean_shift_finds_low_means_too():
    data = pa.table({"shop": list("abcd") * 25, "y": [0.5, 10, 10.5, 11] * 25})
    best = next(iter(ruleduck.subgroups(data, target="y").subgroups))
    assert (best["description"], best["mean"], best["tp"]) == ("shop = a", 0.5, None)
    assert best["quality"] == pytest.approx(math.sqrt(25) * 7.5)


def test_a_constant_target_or_no_column_gives_an_empty_result():
    assert descriptions(pa.table({"x": range(9), "y": ["no"] * 9}), target="y") == []
    assert descriptions(pa.table({"y": ["no", "yes"] * 4}), target="y") == []
