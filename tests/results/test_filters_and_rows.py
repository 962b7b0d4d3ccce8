import csv
import json
import os
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet
import pytest
from shorthand import HARDWARE, baskets

import ruleduck
from ruleduck.apriori.steering import limits
from ruleduck.results import names
from ruleduck.results.patterns import Patterns
from ruleduck.results.rows import Rows


@pytest.fixture(scope="module")
def run():
    return ruleduck.mine(HARDWARE, min_count=1, min_confidence=0)


def both_sides(row):
    return row["antecedent"] + row["consequent"]


@pytest.mark.parametrize(
    ("options", "wanted"),
    [
        ({"containing": "paint"}, lambda row: "paint" in both_sides(row)),
        ({"containing": ["paint", "nails"]}, lambda row: {"paint", "nails"} <= {*both_sides(row)}),
        ({"antecedent": "paint"}, lambda row: "paint" in row["antecedent"]),
        ({"consequent": "paint"}, lambda row: "paint" in row["consequent"]),
        ({"min_count": 2}, lambda row: row["count"] >= 2),
        ({"min_support": 0.25}, lambda row: row["count"] >= 2),
        ({"min_confidence": 0.6}, lambda row: row["confidence"] >= 0.6),
        ({"min_lift": 1.6}, lambda row: row["lift"] >= 1.6),
        ({"min_size": 3, "max_size": 3}, lambda row: len(both_sides(row)) == 3),
        ({"drop_redundant": True}, lambda row: row["improvement"] > 0),
    ],
)
def test_filters_keep_the_matching_rules_in_order(run, options, wanted):
    expected = list(filter(wanted, run.rules))
    assert 0 < len(expected) < run.n_rules
    assert list(run.rules.filter(**options)) == expected
    assert len(run.rules.filter(**options)) == len(expected)
    assert list(run.rules.filter(**options, limit=3)) == expected[:3]


@pytest.mark.parametrize("measure", ["lift", "confidence", "count", "conviction"])
def test_rules_sort_highest_first(run, measure):
    values = [row[measure] for row in run.rules.filter(sort=measure)]
    assert values == sorted(values, reverse=True)


def test_results_convert_to_frames(run):
    expected = run.rules.to_arrow()["rule"].to_pylist()
    assert list(run.rules.to_pandas()["rule"]) == list(run.rules.to_polars()["rule"]) == expected


def test_exports_hold_every_row_and_read_back(run):
    for name in ("r.csv", "r.json", "r.jsonl", "r.parquet"):
        run.rules.write(name)
    expected = [(row["antecedent"], row["lift"]) for row in run.rules]

    def strictly(text):
        return json.loads(text, parse_constant=pytest.fail)

    for rows in (
        strictly(Path("r.json").read_text()),
        map(strictly, Path("r.jsonl").read_text().splitlines()),
        pyarrow.parquet.read_table("r.parquet").to_pylist(),
    ):
        assert [(row["antecedent"], row["lift"]) for row in rows] == expected
    rows = csv.DictReader(Path("r.csv").read_text().splitlines())
    assert [(json.loads(row["antecedent"]), float(row["lift"])) for row in rows] == expected


def test_a_store_with_several_jobs_asks_which(shop):
    first, second = (ruleduck.mine(shop, job=job) for job in ("nightly", "weekly"))
    results = ruleduck.open_store(shop)
    with pytest.raises(ruleduck.InputError, match='give --job, one of "nightly", "weekly"'):
        results.run()
    assert (results.run(job="nightly"), results.run(2)) == (first, second)
    assert [row["job"] for row in results.runs()] == ["weekly", "nightly"]


def test_baskets_are_found_after_the_file_has_moved(shop):
    ruleduck.mine(shop, where="invoice != 3")
    run = ruleduck.open_store(shop.rename("moved.duckdb")).run()
    assert [row["invoice"] for row in run.baskets(["hammer", "nails"])] == [2, 4]


def test_an_export_never_replaces_a_database(shop):
    run = ruleduck.mine(shop.rename("own.dat"))
    ruleduck.mine(HARDWARE, store="other.dat")
    for name in ("own.dat", "other.dat"):
        with pytest.raises(ruleduck.InputError, match="is a DuckDB database"):
            run.rules.write(name, "csv")
        assert ruleduck.open_store(name).run().n_baskets == 8


@pytest.mark.skipif(sys.platform == "win32", reason="needs links and named pipes")
def test_an_export_follows_a_link_and_writes_into_a_pipe(run):
    Path("link.csv").symlink_to("real.csv")
    run.rules.write("link.csv")
    assert Path("real.csv").read_text().startswith("job,")
    os.mkfifo("pipe")
    with ThreadPoolExecutor() as pool:
        piped = pool.submit(Path("pipe").read_text)
        run.rules.write("pipe", "csv")
    assert piped.result() == Path("real.csv").read_text()


def test_filters_add_up(run):
    chained = run.rules.filter(containing="paint", min_count=2).filter(
        containing="nails", min_count=1
    )
    assert list(chained) == list(run.rules.filter(containing=["paint", "nails"], min_count=2))


def test_baskets_from_a_spent_iterator_are_an_error_not_an_empty_list():
    with pytest.raises(ruleduck.InputError, match="cannot be read again"):
        list(ruleduck.mine(iter(HARDWARE)).baskets("nails"))


@pytest.mark.parametrize(
    ("name", "content"), [("sales.db", b"SQLite format 3\0"), ("shop.duckdb.wal", b"rows")]
)
def test_an_export_never_replaces_a_sqlite_file_or_a_log(run, name, content):
    Path(name).write_bytes(content)
    with pytest.raises(ruleduck.InputError, match="will not be overwritten"):
        run.rules.write(name, "csv")
    assert Path(name).read_bytes() == content


def test_a_filter_takes_a_wildcard_unless_an_item_has_that_name():
    run = ruleduck.mine([["gin", "g_n", "a*", "ale"]], min_count=1, max_size=1)
    for pattern, items in {"g*": ["g_n", "gin"], "g_*": ["g_n"], "a*": ["a*"]}.items():
        assert sorted(row["items"][0] for row in run.itemsets.filter(containing=pattern)) == items


def test_evidence_that_was_not_gathered_is_not_taken_for_none():
    with pytest.raises(ruleduck.InputError, match="no customers; mine with --customer"):
        list(ruleduck.mine([["a", "b"]], min_count=1).rules.filter(at_least="customers=2"))


def test_items_go_by_label_and_in_any_case_that_the_run_ignored():
    lines = pa.table({"basket": [1, 1, 2], "sku": ["Ab", "C", "C"], "name": ["Gin [x]", "T", "T"]})
    run = ruleduck.mine(lines, item="sku", label="name", ignore_case=True, min_count=1)
    for name in ("aB", "gin [X]"):
        assert len(run.itemsets.filter(containing=name)) == 2
        assert [row["labels"] for row in run.baskets([name, "c"])] == [["Gin [x]", "T"]]
    assert len(run.rules.filter(antecedent="* [x*")) == 1


@pytest.mark.parametrize("steering", [{"keep": "closed"}, {"keep": "maximal"}, {"top": 2}])
@pytest.mark.parametrize("by_generators", [False, True])
def test_a_filter_finds_items_that_are_not_kept_alone(monkeypatch, steering, by_generators):
    if by_generators:
        monkeypatch.setattr(limits, "MANY_ITEMSETS", -1)
        monkeypatch.setattr(limits, "GENERATOR_SHARE", -1)
    run = ruleduck.mine(baskets("abcz*2 abz dz"), min_count=1, **steering)
    itemsets = list(run.itemsets)
    for item in "abcdz":
        holders = [row for row in itemsets if item in row["items"]]
        assert list(run.itemsets.filter(containing=item)) == holders


@pytest.mark.parametrize(
    ("options", "notice"),
    [
        ({"containing": "nail"}, 'Run 1 has nothing with "nail"; did you mean "nails"?'),
        ({"min_count": 1}, "stricter --min-count"),
        ({"min_support": 0.125}, "stricter --min-support"),
        ({"min_confidence": 0.4, "max_size": 4}, "stricter --min-confidence and --max-size"),
        ({"containing": "nail*", "min_support": 0.13, "min_confidence": 0.5, "max_size": 3}, ""),
    ],
)
def test_a_filter_says_what_the_run_cannot_have(options, notice):
    run = ruleduck.mine(HARDWARE, min_count=2, min_confidence=0.5, max_size=3)
    notices = run.rules.filter(**options).notices
    assert [notice in each for each in notices] == [True] * bool(notice)


def test_a_large_catalogue_is_searched_only_for_names_that_hold_the_word(monkeypatch):
    monkeypatch.setattr(names, "MOST_NAMES_COMPARED", 2)
    itemsets = ruleduck.mine(HARDWARE, min_count=1).itemsets
    assert itemsets.filter(containing="ham").notices[0].endswith('did you mean "hammer"?')
    assert itemsets.filter(containing="hamer").notices[0].endswith("lists its items")


def test_rows_show_their_first_few(run):
    rules = list(run.rules)
    assert list(run.rules.head(3)) == list(run.rules.filter(limit=3).head(9)) == rules[:3]
    assert list(run.levels.head(2)) == list(run.levels)[:2]
    heading, *drawn = repr(run.rules).splitlines()
    assert heading == f"<{len(rules)} rules of run 1>"
    assert [any(line.startswith(f"{row['rule']} ") for line in drawn) for row in rules[9:11]] == [
        True,
        False,
    ]
    assert repr(run.recommend("nails", top=1)).startswith("<1 row>\n")


def test_columns_can_be_chosen(run):
    expected = [{"lift": row["lift"], "rule": row["rule"]} for row in run.rules]
    assert list(run.rules.select("lift", "rule")) == expected
    with pytest.raises(ruleduck.InputError, match='"lfit" not found'):
        run.rules.select("lfit").to_arrow()


def test_listing_rows_does_not_count_them_first(run, monkeypatch):
    for kind in (Rows, Patterns):
        monkeypatch.setattr(kind, "_count", pytest.fail)
    assert (len(list(run.rules)), len(list(run.levels))) == (run.n_rules, 4)


def test_a_missing_library_comes_with_its_fix(run, monkeypatch):
    monkeypatch.setitem(sys.modules, "polars", None)
    with pytest.raises(ruleduck.InputError, match=r'pip install "ruleduck\[polars\]"'):
        run.rules.to_polars()
