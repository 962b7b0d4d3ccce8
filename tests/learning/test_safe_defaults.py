from datetime import date, timedelta

import pyarrow as pa
import pytest

import ruleduck

JOB = {"store": "s.duckdb", "job": "nightly"}


@pytest.mark.parametrize(
    "written", [str, "{}.5".format, "{}%".format, lambda n: str(date(2026, 1, 1) + timedelta(n))]
)
def test_amounts_that_a_table_holds_as_text_have_an_order(written):
    data = pa.table(
        {"x": [written(n) for n in range(0, 200, 2)], "y": ["low"] * 50 + ["high"] * 50}
    )
    run = ruleduck.learn(data, target="y")
    unseen = pa.table({"x": [written(7), written(151)]})
    assert [row["prediction"] for row in run.predict(unseen)] == ["low", "high"]
    assert ruleduck.learn(data, target="y", keep_text="x").n_rules == 1


def test_a_target_of_numbers_held_as_text_is_a_number():
    data = pa.table({"x": range(60), "y": [f"{n}.25" for n in range(60)]})
    assert ruleduck.learn(data, target="y").settings["task"] == "regression"


def test_a_stray_word_among_such_numbers_is_named_and_the_advice_works():
    data = pa.table({"x": [*map(str, range(59)), "unknown"], "y": ["low"] * 30 + ["high"] * 30})
    with pytest.raises(ruleduck.InputError, match=r'"unknown".*--missing'):
        ruleduck.learn(data, target="y")
    assert ruleduck.learn(data, target="y", missing="unknown").n_rules == 2


@pytest.mark.parametrize("name", ["customer_no", "InvoiceNo", "order"])
def test_a_serial_number_does_not_give_a_sorted_target_away(name):
    data = pa.table({name: range(500, 600), "y": ["stayed"] * 50 + ["left"] * 50})
    assert ruleduck.learn(data, target="y").n_rules == 1
    assert ruleduck.learn(data, target="y", column=name).n_rules == 2


def night(*outcomes):
    return pa.table({"x": range(len(outcomes) * 10), "y": sorted(outcomes * 10)})


@pytest.mark.parametrize(
    ("call", "kind"), [(ruleduck.learn, "learn"), (ruleduck.subgroups, "subgroups")]
)
def test_a_constant_target_does_not_replace_a_jobs_result(call, kind):
    call(night("no", "yes"), target="y", **JOB)
    with pytest.raises(ruleduck.GuardError, match="same in every row"):
        call(night("yes", "yes"), target="y", **JOB)
    assert ruleduck.open_store("s.duckdb").run(kind=kind).run_id == 1


def test_a_forgotten_target_does_not_replace_a_jobs_model():
    ruleduck.learn(night("no", "yes"), target="y", **JOB)
    with pytest.raises(ruleduck.InputError, match="--task clustering"):
        ruleduck.learn(night("no", "yes"), **JOB)
    assert (
        ruleduck.learn(night("no", "yes"), task="clustering", **JOB).settings["task"]
        == "clustering"
    )


def test_a_job_keeps_its_class_of_interest_and_its_task():
    for data in night("no", "no", "yes"), *[night("no", "yes", "yes")] * 2:
        assert ruleduck.subgroups(data, target="y", **JOB).settings["positive"] == "yes"
    for data in night(*range(12)), night(*range(4)):
        assert ruleduck.learn(data, target="y", **JOB).settings["task"] == "regression"
