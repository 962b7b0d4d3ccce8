import pickle
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import duckdb
import numpy as np
import pandas as pd
import polars as pl
import pytest
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import GridSearchCV
from sklearn.utils.estimator_checks import check_estimator

from ruleduck import InputError
from ruleduck.sklearn import RuleListClassifier, RuleListRegressor, RuleSetClassifier


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.SkipTestWarning")
@pytest.mark.parametrize("kind", [RuleListClassifier, RuleSetClassifier, RuleListRegressor])
def test_scikit_learns_checks(kind):
    results = check_estimator(kind(beam=2, bins=8))
    assert sum(each["status"] == "passed" for each in results) > 40


@pytest.mark.parametrize(
    "convert",
    [
        lambda frame: frame,
        lambda frame: frame.astype({"plan": "category", "age": "Int64"}),
        lambda frame: pl.from_pandas(frame),
        lambda frame: frame.to_numpy(),
        lambda frame: frame.to_numpy().tolist(),
    ],
)
def test_text_and_missing_values_need_no_encoding(convert):
    frame = pd.DataFrame({"plan": ["a", "b", None, "b"] * 30, "age": [np.nan, *range(119)]})
    y = np.where((frame.plan == "b") & (frame.age > 50), 10, 9)
    fitted = pickle.loads(pickle.dumps(RuleListClassifier().fit(convert(frame), y)))
    assert fitted.predict(convert(frame)).tolist() == y.tolist()
    assert (
        fitted.classes_[fitted.predict_proba(convert(frame)).argmax(axis=1)].tolist() == y.tolist()
    )
    assert len(fitted.rules_) == 2
    assert "= b" in fitted.rules_[0]


@pytest.mark.parametrize("kind", [RuleListClassifier, RuleSetClassifier])
@pytest.mark.parametrize("classes", [(9, 10), (False, True), (0.0, 1.0), ("no", "yes")])
def test_the_sql_gives_classes_of_the_type_that_was_given(kind, classes):
    frame, y = pd.DataFrame({"x": range(40)}), np.repeat(classes, 20)
    fitted = kind().fit(frame, y)
    found = duckdb.sql(f"SELECT {fitted.model_.sql()} FROM frame").fetchall()
    assert [row[0] for row in found] == fitted.predict(frame).tolist() == y.tolist()


def test_no_column_is_left_out_unnoticed():
    frame = pd.DataFrame({"id": range(40), "source_file": np.repeat(["a", "b"], 20)})
    fitted = RuleListClassifier(no_prune=np.False_).fit(frame, frame.id > 19)
    assert "source_file" in fitted.rules_[0]
    assert fitted.notices_[0].startswith('Left out "id"')


@pytest.mark.parametrize("kind", [RuleListClassifier, RuleSetClassifier, RuleListRegressor])
@pytest.mark.parametrize("seed", range(3))
def test_predictions_are_those_of_the_exported_sql(random_table, kind, seed):
    def features(table):
        frame = table.drop_columns(["kind", "amount"]).to_pandas()
        numbers = frame.assign(z=(frame.z * 0.4).astype("float32" if seed else float))
        return numbers.astype({"colour": "category"}) if seed else numbers

    data, strangers = random_table(seed, 400), features(random_table(9, 300, "abcxyz", most=14))
    y = data["amount" if kind is RuleListRegressor else "kind"].to_numpy()
    fitted = kind(no_prune=seed == 0, categorical="z" if seed == 2 else None).fit(features(data), y)
    exported = duckdb.sql(f"SELECT {fitted.model_.sql()} FROM strangers").fetchall()
    assert fitted.predict(strangers).tolist() == pytest.approx([row[0] for row in exported])


def test_probabilities_are_in_the_order_of_the_classes():
    y = np.array([10, 9, 100, 2] * 10, str)
    X = np.arange(40)[:, None] % 4
    for fitted in RuleListClassifier().fit(X, y), RuleSetClassifier().fit(X, y):
        expected = np.where(y[:, None] == fitted.classes_, 10.25, 0.25) / 11
        assert fitted.predict_proba(X) == pytest.approx(expected)


def test_threads_get_the_predictions_for_their_own_rows():
    fitted = RuleListClassifier().fit([[0], [1]] * 20, [0, 1] * 20)
    batches = list(np.random.default_rng(0).integers(2, size=(40, 50, 1)))
    with ThreadPoolExecutor(8) as pool:
        assert np.array_equal(list(pool.map(fitted.predict, batches)), np.squeeze(batches))


@pytest.mark.skipif(sys.platform != "linux", reason="forks")
def test_a_forked_child_predicts_and_exits():
    script = """if True:
        import os, signal, sys
        from ruleduck.sklearn import RuleListClassifier
        fitted = RuleListClassifier().fit([[0], [1]] * 20, [0, 7] * 20)
        fitted.predict([[0]])
        if not os.fork():
            signal.alarm(30)
            sys.exit(int(fitted.predict([[1]])[0]))
        print(os.waitstatus_to_exitcode(os.wait()[1]), *fitted.predict([[0]]))
    """
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "7 0\n"


def test_a_grid_search_sets_the_parameters():
    X = np.arange(60)[:, None] % 3
    search = GridSearchCV(RuleListClassifier(), {"max_rules": np.array([1, 2])}, cv=2)
    assert search.fit(X, X[:, 0]).cv_results_["mean_test_score"] == pytest.approx([2 / 3, 1])


def test_a_fit_that_fails_leaves_no_model():
    X = [[1], [2]] * 20
    fitted = RuleListClassifier().fit(X, ["a", "b"] * 20)
    with pytest.raises(InputError, match="beam"):
        fitted.set_params(beam=0).fit(X, ["x", "z"] * 20)
    with pytest.raises(NotFittedError):
        fitted.predict(X)


def test_a_column_of_another_type_is_read_as_in_training():
    fitted = RuleListClassifier().fit([[1], [2], [3], [4]] * 10, [9, 9, 10, 10] * 10)
    assert fitted.predict([["1"], ["4"]]).tolist() == [9, 10]
    assert fitted.predict_proba([["1"], ["4"]]).argmax(axis=1).tolist() == [0, 1]
