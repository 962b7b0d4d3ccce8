"""Results behave in a notebook as a data frame's user expects."""

import io
import sys
from datetime import date
from decimal import Decimal

import duckdb
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from mlxtend.frequent_patterns import apriori, association_rules
from mlxtend.preprocessing import TransactionEncoder
from shorthand import HARDWARE, baskets, saved

import ruleduck

EVERYTHING = {"min_count": 1, "min_confidence": 0}


@pytest.fixture(scope="module")
def run():
    return ruleduck.mine(HARDWARE, **EVERYTHING)


@pytest.mark.parametrize("kind", ["rules", "levels"])
def test_rows_are_indexed_and_sliced_as_a_list_is(run, kind):
    rows = getattr(run, kind)
    listed = list(rows)
    for part in np.s_[:2, 1:3, :0, 2:, -2:, :-1, -3:3, ::2, ::-1, 3:0:-1, 900:999]:
        assert list(rows[part]) == listed[part]
    for place in (0, np.int64(2), -1, -2):
        assert rows[place] == listed[place]
    for place in (len(listed), -len(listed) - 1):
        with pytest.raises(IndexError):
            rows[place]


def test_a_column_is_had_by_its_name(run):
    assert run.rules["lift"] == [rule["lift"] for rule in run.rules]
    assert run.rules[1:3][["rule", "count"]].columns == ["rule", "count"]
    assert run.rules.columns == run.rules.to_arrow().column_names
    with pytest.raises(KeyError, match=r'no column "lfit".*"lift"'):
        run.rules["lfit"]
    with pytest.raises(TypeError, match="use filter"):
        run.rules[[True, False]]


def test_rows_show_as_a_table_in_which_items_stay_text():
    rules = ruleduck.mine([["<b>tea</b>", "bun & jam"]], **EVERYTHING).rules
    for rows in (rules, rules[:1]):
        page = rows._repr_html_()
        assert page.count("<tr>") == 1 + len(rows)
        assert "&lt;b&gt;tea&lt;/b&gt;" in page
        assert "<b>" not in page
        assert "<th>lift</th>" in page
        assert "kulczynski" not in page


def test_a_long_table_shows_its_first_rows_and_its_length(run):
    page = run.rules._repr_html_()
    assert (page.count("<tr>"), f"{len(run.rules)} rules" in page) == (11, True)
    assert "0 rules" in run.rules.filter(min_lift=99)._repr_html_()


def test_other_libraries_take_rows_as_they_are(run):
    rules = run.rules
    counts = rules["count"]
    assert pa.table(rules)["count"].to_pylist() == counts
    assert pl.DataFrame(rules)["count"].to_list() == counts
    assert pd.DataFrame(rules)["count"].tolist() == counts
    joined = "SELECT sum(count) FROM rules JOIN (SELECT rule FROM rules) USING (rule)"
    assert duckdb.sql(joined).fetchall() == [(sum(counts),)]


def test_the_connection_that_is_the_store_is_told_how_to_take_its_rows(connection):
    connection.execute("CREATE TABLE sales AS FROM (VALUES (1, 'a'), (1, 'b')) t(basket, item)")
    rules = ruleduck.mine(connection, **EVERYTHING).rules
    with pytest.raises(duckdb.Error, match=r"give it rows\.to_arrow\(\)"):
        connection.register("found", rules)
    connection.register("found", rules.to_arrow())
    assert connection.sql("SELECT count(*) FROM found").fetchall() == [(2,)]


@pytest.mark.parametrize("encoding", ["cp1252", "ascii", "cp437"])
def test_rows_print_in_any_encoding(monkeypatch, encoding):
    rules = ruleduck.mine([["牛乳", "tea"]], **EVERYTHING).rules
    output = io.TextIOWrapper(io.BytesIO(), encoding, write_through=True)
    monkeypatch.setattr(sys, "stdout", output)
    print(rules)
    assert rb"{\u725b\u4e73} => {tea}" in output.buffer.getvalue()


def one_hot(lists):
    encoder = TransactionEncoder()
    return pd.DataFrame(encoder.fit_transform(lists), columns=encoder.columns_)


def typed_itemsets(run):
    itemsets, rules = run.to_mlxtend()
    assert set(rules["antecedents"]) == set(rules["consequents"]) <= set(itemsets["itemsets"])
    return {(type(item), item) for items in itemsets["itemsets"] for item in items}


SHAPES = {
    "baskets": lambda pair: [pair, []],
    "lines": lambda pair: pd.DataFrame({"order": [1, 1], "item": pair}),
    "lists": lambda pair: pa.table({"items": [pair]}),
    "one-hot": lambda pair: one_hot([pair, pair[:1]]),
}


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize(
    "pair", [[7, -30], ["7", "30"], [1.5, 2.0], [date(2026, 1, 2), date(2026, 3, 4)]], ids=str
)
def test_items_come_back_in_their_own_type(shape, pair):
    run = ruleduck.mine(SHAPES[shape](pair), **EVERYTHING)
    assert typed_itemsets(run) == {(type(item), item) for item in pair}


def test_the_type_is_kept_with_the_run():
    prices = [Decimal("1.10"), Decimal("2.50")]
    ruleduck.mine(pa.table({"order": [1, 1], "item": prices}), store="s.duckdb", **EVERYTHING)
    run = ruleduck.open_store("s.duckdb").run()
    assert typed_itemsets(run) == {(Decimal, price) for price in prices}


def test_codes_in_a_text_file_and_mixed_items_stay_text():
    for source in (saved("sales.csv", "order,item\n1,7\n1,30\n"), [[7, "30"]]):
        assert typed_itemsets(ruleduck.mine(source, **EVERYTHING)) == {(str, "7"), (str, "30")}


def test_a_lift_alone_gives_the_rules_that_mlxtend_has():
    lists = baskets("a*60 ab*2 cd*3 c*40 e*9")
    theirs = association_rules(
        apriori(one_hot(lists), min_support=0.01, use_colnames=True), metric="lift", min_threshold=1
    )
    assert theirs["confidence"].min() < 0.05
    expected = set(zip(theirs["antecedents"], theirs["consequents"], strict=True))
    for options in ({"min_support": 0.01}, {"min_count": 2, "top": 10}):
        run = ruleduck.mine(lists, min_lift=1, **options)
        _, ours = run.to_mlxtend()
        assert set(zip(ours["antecedents"], ours["consequents"], strict=True)) == expected
        assert not any("confidence" in notice for notice in run.notices)


def test_a_job_that_gains_a_lift_drops_the_confidence_that_was_chosen():
    def n_rules(**options):
        return ruleduck.mine(
            baskets("a*200 ab*5 c*50"), store="s.duckdb", job="j", **options
        ).n_rules

    assert [n_rules(), n_rules(min_lift=1), n_rules()] == [1, 2, 1]
    assert ruleduck.mine(baskets("a*200 ab*5 c*50"), min_lift=1).n_rules == 2
