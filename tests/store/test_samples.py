"""Every release must read the stores of earlier ones whole. samples/make.py adds a store."""

import gzip
import json
from itertools import chain
from pathlib import Path

import duckdb
import pyarrow as pa
import pytest

import ruleduck
from ruleduck.db.session import Session
from ruleduck.store import migrate, views

SAMPLES = sorted(Path(__file__).with_name("samples").glob("*.duckdb.gz"))
STORE = "shop.duckdb"
# The first release had another test. test_migrations.py checks how its runs are judged now.
JUDGED_ANEW = ("adjusted_p_value", "is_significant", "adjusted_lift", "z")


@pytest.fixture(params=SAMPLES, ids=lambda path: path.name[:4])
def sample(request):
    return request.param


@pytest.fixture
def expected(sample):
    """Unpacks a sample, and gives the rows that each of its views should have today."""
    Path(STORE).write_bytes(gzip.decompress(sample.read_bytes()))
    dumped = sample.with_name(sample.name.replace("duckdb", "json"))
    rows = json.loads(gzip.decompress(dumped.read_bytes()))
    if sample == SAMPLES[0]:
        allow_for_the_changelog(rows)
    return rows


def allow_for_the_changelog(rows):
    """Make the first release's rows those of today, where the changelog says that they differ."""
    for row in chain.from_iterable(rows.values()):
        for name in JUDGED_ANEW:
            row.pop(name, None)
    del rows["best_rules"]  # They are chosen anew, too.
    # Between runs with other settings, `crossed` now gives way to the setting.
    for row in rows["rule_comparisons"]:
        if {row["run_id"], row["earlier_run_id"]} != {1, 2}:
            row["crossed"] = "other"
    # A rule that was too rare to count on the first night can now be seen to have risen.
    for row in (*rows["rule_changes"], *rows["rule_comparisons"]):
        if (row["rule"], row["run_id"], row["earlier_run_id"]) == ("{Gin} => {Lime}", 2, 1):
            row["shift"] = "rose"
    # A rule with a lift of 1 or less is no longer a reason, so its item is now only popular.
    _, fruit, _, melon = rows["recommend(['g'], job := 'groups')"]
    assert fruit["lift"] < 1
    fruit |= melon | {"rank": 2, "item": "fruit", "label": "fruit"}


def assert_same(found, wanted):
    """In any order, and with any columns that have been added since."""

    def rounded(rows):
        text = json.dumps([{name: row[name] for name in wanted[0]} for row in rows], default=str)
        return sorted(json.loads(text, parse_float=lambda each: f"{float(each):.9g}"), key=str)

    assert rounded(found) == rounded(wanted)


def test_there_is_a_sample_of_every_revision():
    assert [path.name[:4] for path in SAMPLES] == list(migrate.revisions())


def test_a_sample_has_rows_in_every_table(expected):
    with duckdb.connect(STORE) as store:
        assert store.sql("FROM duckdb_tables() WHERE estimated_size = 0").fetchall() == []


def test_todays_views_give_the_same_rows(expected):
    ruleduck.open_store(STORE).runs().to_arrow()
    with duckdb.connect(STORE) as store:
        views.replace_basic(Session(store), "ruleduck")
        views.replace_others(Session(store), "ruleduck")
        for name, rows in expected.items():
            assert_same(store.sql(f"FROM ruleduck.{name}").to_arrow_table().to_pylist(), rows)


def test_python_reads_every_mining_run(expected):
    results = ruleduck.open_store(STORE)
    assert_same(results.runs(), expected["runs"])
    for run in map(results.run, (1, 2, 4, 5)):
        for view, rows in {
            "rule_history": run.rules,
            "itemset_history": run.itemsets,
            "levels": run.levels,
            "segments": run.segments,
        }.items():
            assert_same(rows, [row for row in expected[view] if row["run_id"] == run.run_id])

    assert_same(results.run(2).recommend("Gin"), expected["recommend(['Gin'], job := 'nightly')"])
    by_store = [row for row in expected["rule_segments"] if row["job"] == "stores"]
    assert_same(results.run(job="stores").rule_segments, by_store)
    explained = results.run(1).explain("{Gin} => {Tonic}", limit=1)
    assert list(explained.table.values()) == [30, 2, 0, 40]
    assert explained.baskets[0]["labels"] == ["Gin", "Tonic"]

    changes = results.changes(job="nightly")
    assert_same(changes.crossings, expected["rule_changes"])
    recounted = {row["rule"]: (row["earlier_count"], row["count"]) for row in changes.shifts}
    fell = dict.fromkeys(["{Gin} => {Tonic}", "{Tonic} => {Gin}"], (30, 3))
    assert recounted == fell | {"{Gin} => {Lime}": (None, 29)}
    assert [(row["change"], row["label"]) for row in changes.items] == [("stopped", "Melón")]


def test_python_reads_and_applies_every_model(expected):
    results = ruleduck.open_store(STORE)
    people = pa.table({"age": [20, 50], "plan": ["basic", "plus"]})
    for job, predictions in {"leavers": ["yes", "no"], "spend": pytest.approx([40, 190])}.items():
        model = results.run(job=job, kind="learn")
        assert_same(model.rules, [row for row in expected["model_rules"] if row["job"] == job])
        assert [row["prediction"] for row in model.predict(people)] == predictions
    assert_same(results.run(kind="subgroups").subgroups, expected["subgroups"])


def test_a_job_carries_on_in_it(expected):
    results = ruleduck.open_store(STORE)
    settings = results.run(job="nightly").settings
    run = ruleduck.mine(STORE, **settings | {"window": "2d"})
    assert (run.run_id, run.n_baskets) == (len(expected["runs"]) + 1, 144)
    assert results.changes(job="nightly").earlier_run_id == 2
    assert results.prune(1, job="nightly") == [1, 2]
