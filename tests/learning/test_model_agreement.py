"""A model's counts, SQL, exclusive rules and predictions must all tell the same story."""

import random
from collections import Counter

import pyarrow as pa
import pytest

import ruleduck

SEEDS = range(4)


def holds(condition, row):
    """What a condition means, apart from its SQL."""
    value = row[condition.column]
    if value is None:
        return condition.or_missing
    if condition.operator in ("in", "not in"):
        return (str(value).lower() in condition.values) == (condition.operator == "in")
    return (value <= float(condition.values[0])) == (condition.operator == "<=")


def fires(rule, row):
    def all_hold(conditions):
        return all(holds(each, row) for each in conditions)

    return all_hold(rule.conditions) and not any(map(all_hold, rule.exceptions))


def evaluate(connection, sql, table):
    connection.register("data", table)
    return [value for (value,) in connection.execute(f"SELECT {sql} FROM data").fetchall()]


@pytest.fixture
def strangers(random_table):
    """With colours and numbers that no model has seen."""
    return random_table(99, 300, colours="abcxyz", most=14)


@pytest.mark.parametrize("seed", SEEDS)
def test_a_list(random_table, strangers, connection, seed):
    data = random_table(seed, 400).drop_columns("amount")
    run = ruleduck.learn(data, target="kind", no_prune=seed == 0, sample=150 if seed == 1 else 999)
    rules, stored = run.model.rules, list(run.rules)
    assert len(rules) > 3

    def first(row):
        return next(place for place, rule in enumerate(rules) if fires(rule, row))

    counts = Counter((first(row), row["kind"]) for row in data.to_pylist())
    for place, rule in enumerate(stored):
        assert rule["class_counts"] == [counts[place, kind] for kind in "pqr"]
        assert counts[place, rule["prediction"]] == max(rule["class_counts"])

    expected = [stored[first(row)] for row in strangers.to_pylist()]
    says = [rule["prediction"] for rule in expected]
    assert evaluate(connection, run.sql(), strangers) == says
    for row, rule in zip(run.predict(strangers), expected, strict=True):
        assert (row["prediction"], row["rule"]) == (rule["prediction"], rule["rule"])
        shares = [row[f"probability_{kind}"] for kind in "pqr"]
        assert sum(shares) == pytest.approx(1)
        assert row["probability"] == row[f"probability_{row['prediction']}"] == max(shares)

    exclusive = run.model.exclusive().rules
    for row in strangers.to_pylist():
        assert [place for place, rule in enumerate(exclusive) if fires(rule, row)] == [first(row)]
    _, *branches, _ = run.sql(exclusive=True).splitlines()
    random.Random(seed).shuffle(branches)
    assert evaluate(connection, f"CASE {' '.join(branches)} END", strangers) == says


@pytest.mark.parametrize("seed", SEEDS)
def test_a_set(random_table, strangers, connection, seed):
    data = random_table(seed, 400).drop_columns("amount")
    run = ruleduck.learn(data, target="kind", model="set", no_prune=seed == 0)
    *rules, default = run.model.rules
    assert len(rules) > 2
    for rule in rules:
        counts = Counter(row["kind"] for row in data.to_pylist() if fires(rule, row))
        assert rule.class_counts == tuple(counts[kind] for kind in "pqr")

    totals, says = Counter(data["kind"].to_pylist()), []
    for row, found in zip(strangers.to_pylist(), run.predict(strangers), strict=True):
        voters = [rule for rule in rules if fires(rule, row)] or [default]
        votes = {
            kind: sum(rule.class_counts[at] for rule in voters) for at, kind in enumerate("pqr")
        }
        says.append(max("pqr", key=lambda kind: (votes[kind], totals[kind])))
        assert found["prediction"] == says[-1]
        assert run.model.rules[found["rule_position"] - 1] in voters
        share = (votes["p"] + totals["p"] / 400) / (sum(votes.values()) + 1)
        assert found["probability_p"] == pytest.approx(share)
    assert evaluate(connection, run.sql(), strangers) == says
    right = sum(row["prediction"] == row["kind"] for row in run.predict(data))
    assert run.training.value == right / 400


@pytest.mark.parametrize("seed", SEEDS)
def test_a_regression(random_table, strangers, connection, seed):
    data = random_table(seed, 400).drop_columns("kind")
    run = ruleduck.learn(data, target="amount", no_trend=seed == 0)
    rows = list(run.predict(data))
    for rule in run.rules:
        own = [row for row in rows if row["rule_position"] == rule["position"]]
        assert len(own) == rule["count"]
        for column in ("amount", "prediction"):
            assert sum(row[column] for row in own) / len(own) == pytest.approx(rule["mean"])
    squares = sum((row["amount"] - row["prediction"]) ** 2 for row in rows)
    assert run.training.value == pytest.approx((squares / 400) ** 0.5)
    says = [row["prediction"] for row in run.predict(strangers)]
    assert None not in says
    for exclusive in (False, True):
        assert evaluate(connection, run.sql(exclusive=exclusive), strangers) == pytest.approx(says)


@pytest.mark.parametrize("options", [{"target": "kind"}, {"target": "amount"}, {}])
def test_the_order_of_rows_and_the_threads_change_nothing(random_table, options):
    data = random_table(7, 500)
    shuffled = data.take(random.Random(0).sample(range(500), 500))
    one = ruleduck.learn(data, threads=1, sample=300, **options)
    assert one.model == ruleduck.learn(shuffled, threads=2, sample=300, **options).model


@pytest.mark.parametrize("model", ["list", "set"])
def test_users_text_stays_text(connection, model):
    odd = ["it's", '"; DROP TABLE data; --', "{{ x }} $1 \\", "a\nb", ""]
    data = pa.table({'_the "best"\'s': odd * 20, "prediction": [1] * 100, "rule": odd * 20})
    run = ruleduck.learn(data, target="rule", model=model)
    assert evaluate(connection, run.sql(), data) == odd * 20
    assert [row["prediction"] for row in run.predict(data)] == odd * 20
    assert len(str(run).splitlines()) == run.n_rules
