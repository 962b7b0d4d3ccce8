import itertools
import math
from datetime import date, timedelta

import numpy as np
import pyarrow as pa
import pytest

import ruleduck


def predictions(run, **columns):
    return run.predict(pa.table(columns)).to_arrow()["prediction"].to_pylist()


def mentioned(run):
    return set(run.model.columns())


@pytest.mark.parametrize("heuristic", ["minority", "entropy", "gini"])
def test_the_dolphins_start_with_the_purest_and_largest_rules(dolphins, heuristic):
    plain = {"categorical": "length", "conditions": "equal", "max_conditions": 1, "no_prune": True}
    run = ruleduck.learn(dolphins, target="dolphin", heuristic=heuristic, **plain)
    found = [(rule["description"], rule["prediction"], rule["count"]) for rule in run.rules]
    assert found[:2] == [("gills = yes", "no", 4), ("teeth = many", "yes", 3)]
    assert run.training.value == 1
    second = run.text(exclusive=True).splitlines()[1]
    assert second.startswith("if teeth = many and (gills != yes or missing) then dolphin = yes")


@pytest.mark.parametrize("heuristic", ["precision", "laplace", "m-estimate"])
def test_a_set_has_rules_for_each_class_and_counts_all_that_they_cover(dolphins, heuristic):
    plain = {"categorical": "length", "conditions": "equal", "no_prune": True}
    options = {"m": 1} if heuristic == "m-estimate" else {}
    run = ruleduck.learn(
        dolphins, target="dolphin", model="set", heuristic=heuristic, **plain, **options
    )
    found = {rule["description"]: rule["class_counts"] for rule in run.rules}
    assert found["gills = yes"] == [4, 0]
    assert {rule["prediction"] for rule in run.rules if not rule["is_default"]} == {"yes", "no"}
    assert run.training.value == 1


@pytest.mark.parametrize("model", ["list", "set"])
def test_every_number_gets_a_class(model):
    data = pa.table({"x": [1, 2, 3, 4] * 10, "y": ["no", "no", "yes", "yes"] * 10})
    found = predictions(ruleduck.learn(data, target="y", model=model), x=[-9, 2.0000001, 99, None])
    assert (found[0], found[2]) == ("no", "yes")
    assert set(found) == {"no", "yes"}


@pytest.mark.parametrize("model", ["list", "set"])
def test_with_nothing_to_go_by_the_default_says_the_commonest_class(model):
    run = ruleduck.learn(pa.table({"c": [1, 1, 1], "y": list("ABB")}), target="y", model=model)
    assert [(rule["is_default"], rule["prediction"]) for rule in run.rules] == [(True, "B")]
    assert predictions(run, c=[7]) == ["B"]


@pytest.mark.parametrize("model", ["list", "set"])
def test_one_class_gives_only_a_default_with_finite_probabilities(model):
    data = pa.table({"x": range(5), "y": ["no"] * 5})
    run = ruleduck.learn(data, target="y", model=model)
    assert run.n_rules == 1
    assert {row["probability_no"] for row in run.predict(data)} == {1}


@pytest.mark.parametrize("options", [{}, {"model": "set"}, {"task": "regression"}])
def test_noise_gives_a_short_model(options):
    draw = np.random.default_rng(0)
    columns = {f"x{place}": draw.normal(size=2000) for place in range(6)}
    columns |= {"town": draw.integers(300, size=2000).astype(str), "y": draw.integers(2, size=2000)}
    data = pa.table(columns)
    assert ruleduck.learn(data, target="y", **options).n_rules <= 5
    assert ruleduck.learn(data, target="y", no_prune=True, max_rules=20, **options).n_rules > 15


def test_without_pruning_a_list_fits_even_parity():
    bits = np.array(list(itertools.product([0, 1], repeat=3)))
    data = pa.table({"a": bits[:, 0], "b": bits[:, 1], "c": bits[:, 2], "y": bits.sum(axis=1) % 2})
    assert ruleduck.learn(data, target="y", no_prune=True).training.value == 1


def test_names_of_rows_are_never_learnt_from():
    names = [f"person {number}" for number in range(200)]
    data = pa.table({"customer_id": range(200), "name": names, "y": ["a"] * 100 + ["b"] * 100})
    run = ruleduck.learn(data, target="y")
    assert run.n_rules == 1
    assert '"customer_id", "name"' in run.notices[0]


@pytest.mark.parametrize("options", [{}, {"model": "set"}, {"sample": 2000}])
def test_a_risky_group_is_found_though_it_is_mostly_negative(options):
    draw = np.random.default_rng(1)
    plan, age = draw.integers(20, size=20_000), draw.normal(size=20_000)
    churned = draw.random(20_000) < np.where(plan == 7, 0.3, 0.01)
    data = pa.table({"plan": plan.astype(str), "age": age, "other": age[::-1], "churned": churned})
    run = ruleduck.learn(data, target="churned", **options)
    new = pa.table({"plan": ["7", "8"], "age": [0, 0], "other": [0, 0]})
    risky, safe = (row["probability_true"] for row in run.predict(new))
    assert risky > 0.2 and safe < 0.02
    assert run.n_rules <= (6 if "model" in options else 4)


def test_a_few_of_many_values_become_one_set():
    towns = np.random.default_rng(2).integers(400, size=8000)
    data = pa.table({"town": [f"t{each}" for each in towns], "y": np.isin(towns, [3, 77, 310])})
    rule, _ = ruleduck.learn(data, target="y").rules
    assert rule["description"].endswith(" in {t3, t310, t77}")


def test_missing_values_and_dates_make_conditions():
    days = [date(2026, 1, 1) + timedelta(number) for number in range(90)]
    note = [None if number % 3 == 0 else "x" for number in range(90)]
    late = [each is None and day > date(2026, 2, 10) for each, day in zip(note, days, strict=True)]
    run = ruleduck.learn(pa.table({"day": days, "note": note, "late": late}), target="late")
    assert run.training.value == 1
    assert predictions(run, day=[date(2030, 1, 1)] * 2, note=[None, "x"]) == [True, False]


def test_regression_finds_steps_without_a_trend():
    x = np.arange(300) % 100
    run = ruleduck.learn(
        pa.table({"x": x, "y": np.where(x > 60, 10.5, np.where(x > 20, 2.5, -4))}), target="y"
    )
    assert (run.n_rules, run.model.trend) == (3, ())
    assert predictions(run, x=[0, 30, 1000]) == pytest.approx([-4, 2.5, 10.5])


def test_regression_finds_a_trend_and_never_extrapolates_it():
    draw = np.random.default_rng(3)
    x, shop = draw.uniform(0, 10, 500), draw.choice(list("abc"), 500)
    data = pa.table(
        {"x": x, "shop": shop, "y": 2 * x + 7 * (shop == "b") + draw.normal(0, 0.1, 500)}
    )
    run = ruleduck.learn(data, target="y", cross_validate=3)
    assert run.n_rules <= 3
    found = predictions(run, x=[5, 5, 1e9, None], shop=["a", "b", "a", "a"])
    assert found == pytest.approx([10, 17, 20, 2 * x.mean()], abs=0.1)
    assert run.cross_validation.value < 0.15
    assert run.cross_validation.baseline == pytest.approx(data["y"].to_numpy().std(), rel=0.02)
    assert not ruleduck.learn(data, target="y", no_trend=True).model.trend


def test_clusters_are_the_planted_groups():
    draw = np.random.default_rng(4)
    group = draw.integers(3, size=600)
    points = np.array([[0, 0], [10, 0], [0, 10]])[group] + draw.normal(size=(600, 2))
    run = ruleduck.learn(pa.table({"x": points[:, 0], "y": points[:, 1]}))
    found = predictions(run, x=points[:, 0], y=points[:, 1])
    assert run.n_rules == len(set(zip(found, group, strict=True))) == 3


def test_cross_validation_is_not_fooled_by_a_model_that_memorises():
    draw = np.random.default_rng(5)
    data = pa.table({"x": draw.normal(size=120), "y": draw.permutation([0] * 72 + [1] * 48)})
    run = ruleduck.learn(data, target="y", no_prune=True, cross_validate=4)
    assert run.training.value == 1
    assert run.cross_validation.value < 0.7
    assert run.cross_validation.baseline == 0.6


@pytest.mark.parametrize("model", ["list", "set"])
def test_limits_on_the_model_hold(random_table, model):
    limits = {"max_rules": 3, "min_count": 25, "max_conditions": 2}
    data = random_table(0, 600).drop_columns("amount")
    *rules, _ = ruleduck.learn(data, target="kind", model=model, **limits).model.rules
    assert len(rules) in (2, 3)
    assert all(rule.count >= 25 and len(rule.conditions) <= 2 for rule in rules)


def test_extreme_numbers_are_cut_where_they_differ():
    values = [-math.inf, -1e308, 5e-324, 0.1, 0.1 + 2**-55, 2.0**60, math.inf, math.nan]
    data = pa.table({"x": values * 4, "y": list("aababaac") * 4})
    run = ruleduck.learn(data, target="y", no_prune=True)
    assert predictions(run, x=values) == list("aababaac")


@pytest.mark.parametrize("model", ["list", "set"])
@pytest.mark.parametrize("seed", range(3))
def test_noise_gives_only_a_default(model, seed):
    draw = np.random.default_rng(seed)
    columns = {f"x{n}": draw.normal(size=2000) for n in range(6)}
    columns |= {f"c{n}": draw.choice(list("abcdefgh"), 2000) for n in range(4)}
    data = pa.table(columns | {"y": draw.choice(["p", "q"], 2000)})
    run = ruleduck.learn(data, target="y", model=model, store=":memory:")
    assert run.n_rules == 1
    assert "better than chance" in run.notices[0]


def test_a_set_of_fractional_classes_names_the_rule_that_won():
    data = pa.table({"x": range(90), "y": [0.5] * 20 + [1.25] * 50 + [2.0] * 20})
    run = ruleduck.learn(data, target="y", model="set", no_prune=True, store=":memory:")
    found = run.predict(data).to_arrow()
    assert found["prediction"] == data["y"]
    assert all(row["rule"].endswith(f"y = {row['y']}") for row in found.to_pylist())


def test_the_printed_trend_gives_the_predictions_far_from_zero():
    data = pa.table({"x": [1.7e9 + n for n in range(100)], "y": [n / 3 for n in range(100)]})
    trend, rule = str(ruleduck.learn(data, target="y", store=":memory:")).splitlines()
    slope, constant = float(trend.split()[2]), -float(rule.split()[4])
    assert slope * (1.7e9 + 30) + constant == pytest.approx(10, abs=0.01)
