"""Opening a store, and choosing one of its runs."""

from datetime import date

import pyarrow as pa
import pytest
from nights import sales
from shorthand import baskets

import ruleduck

ROWS = pa.table({"x": [1, 4] * 20, "big": ["no", "yes"] * 20})


def test_a_run_of_each_kind_is_opened_as_it_was_returned():
    model = ruleduck.learn(ROWS, target="big", store="s.duckdb")
    results = ruleduck.Results("s.duckdb")
    with pytest.raises(ruleduck.InputError, match="`ruleduck model` shows its run"):
        results.run()
    mined = ruleduck.mine(baskets("ab*9 c*9"), store="s.duckdb")
    groups = ruleduck.subgroups(ROWS, target="big", store="s.duckdb")
    opened = [results.run(kind=kind) for kind in ("learn", "mine", "subgroups", None)]
    assert opened == [model, mined, groups, groups]
    assert (str(results.run(1, kind=None)), len(set(opened))) == (str(model), 3)
    assert next(iter(ruleduck.recommend("s.duckdb", ["a"], run=2, top=1)))["item"] == "b"
    assert len(ruleduck.predict("s.duckdb", ROWS, run=1)) == 40
    with pytest.raises(ruleduck.InputError, match='kind is "model"; choose from "mine"'):
        results.run(kind="model")


def test_a_run_is_chosen_by_its_date():
    for day in (1, 3, 2, 1):
        options = {"time": "sold", "as_of": date(2026, 3, day), "force": True, "job": "j"}
        ruleduck.mine(sales("ab", "ab", "ab"), store="s.duckdb", **options)
    results = ruleduck.open_store("s.duckdb")
    assert [results.run(each).run_id for each in (date(2026, 3, 2), "2026-03-01", "1")] == [3, 4, 1]
    assert results.changes(against="2026-03-01").earlier_run_id == 4
    assert results.export("rules.csv", run="2026-03-02").run_id == 3
    with pytest.raises(ruleduck.InputError, match='no run as of 2026-03-09; it has "2026-03-03"'):
        results.run("2026-03-09")
    with pytest.raises(ruleduck.InputError, match="a run's id, or a date"):
        results.run("last")


def test_what_is_no_store_is_refused():
    with pytest.raises(ruleduck.InputError, match="name or a connection, not Table"):
        ruleduck.open_store(ROWS)
    with pytest.raises(ruleduck.InputError, match="--lock-timeout"):
        ruleduck.open_store("s.duckdb", lock_timeout=-1)


def test_a_run_keeps_the_products_that_it_was_given_as_python_data():
    products = pa.table({"item": ["a", "b", "c"], "aisle": ["left", "left", "right"]})
    options = {"hierarchy": "aisle", "level": "aisle", "min_count": 1, "store": "s.duckdb"}
    run = ruleduck.mine(baskets("ab ac c"), products=products, **options)
    assert len(run.baskets("left")) == 2
    with pytest.raises(ruleduck.InputError, match="had its products as"):
        list(ruleduck.open_store("s.duckdb").run().baskets("left", source=baskets("ab")))
