"""Tables with many classes or many columns."""

import numpy as np
import pyarrow as pa
import pyarrow.csv
import pytest

import ruleduck
from ruleduck.learning.examples import from_rows
from ruleduck.sources import plain_types


def grid(seed, n_rows=1500):
    """Each of 36 classes is one square."""
    x, z = np.random.default_rng(seed).integers(60, size=(2, n_rows))
    return pa.table({"x": x, "z": z, "y": [f"c{each}" for each in x // 10 * 6 + z // 10]})


@pytest.mark.parametrize("options", [{}, {"no_prune": True}, {"model": "set"}])
def test_many_classes_are_told_apart(options):
    run = ruleduck.learn(grid(0), target="y", **options)
    rows = list(run.predict(grid(1)))
    assert np.mean([row["prediction"] == row["y"] for row in rows]) > 0.93
    assert 36 <= run.n_rules <= 72
    assert all(row["probability"] == row[f"probability_{row['prediction']}"] for row in rows)


def test_a_list_of_many_classes_keeps_to_its_limits():
    run = ruleduck.learn(grid(0), target="y", max_rules=5, min_count=45)
    assert run.n_rules == 6
    assert min(rule.count for rule in run.model.rules) >= 45


@pytest.mark.parametrize("model", ["list", "set"])
@pytest.mark.parametrize("n_classes", [8, 40])
def test_many_classes_of_noise_give_only_a_default(model, n_classes):
    labels = np.random.default_rng(1).integers(n_classes, size=1500)
    noise = grid(0).set_column(2, "y", pa.array(labels.astype(str)))
    assert ruleduck.learn(noise, target="y", model=model).n_rules == 1


def test_too_many_classes_or_columns_are_refused():
    with pytest.raises(ruleduck.LimitError, match="1,001 classes"):
        ruleduck.learn(pa.table({"y": [f"c{n}" for n in range(1001)] * 2}), target="y")
    with pytest.raises(ruleduck.LimitError, match=r"10,001 columns.*--column"):
        ruleduck.learn(pa.table({f"x{n}": [1] for n in range(10_001)}))


def test_a_wide_file_gives_up_its_one_useful_column():
    cells = np.random.default_rng(0).integers(100, size=(300, 200))
    data = pa.table({f"x{n}": each for n, each in enumerate(cells)} | {"y": cells[277] > 30})
    pyarrow.csv.write_csv(data, "wide.csv", pyarrow.csv.WriteOptions(quoting_style="none"))
    run = ruleduck.learn("wide.csv", target="y")
    assert (list(run.model.columns()), run.training.value) == (["x277"], 1)


@pytest.mark.parametrize("target", ["kind", "amount"])
def test_the_plans_for_few_and_for_many_rows_agree(random_table, monkeypatch, target):
    # The columns are named like those that the SQL makes up.
    data = random_table(5, 400).rename_columns({"x": "place", "z": "_cut", "colour": "value"})
    data = data.drop_columns("kind" if target == "amount" else "amount")
    data = data.append_column("empty", pa.nulls(400, pa.float64()))
    few = ruleduck.learn(data, target=target).model
    monkeypatch.setattr(plain_types, "BATCH_CELLS", 1)
    monkeypatch.setattr(from_rows, "FEW_ROWS", 0)
    assert ruleduck.learn(data, target=target).model == few
    assert {"place", "_cut", "value"} <= set(few.columns())
