import sqlite3
from contextlib import closing
from datetime import UTC, date, datetime

import duckdb
import pandas as pd
import pyarrow as pa
import pytest
from shorthand import read, saved

import ruleduck
from ruleduck.db.workspace import open_workspace
from ruleduck.settings.mining import Settings
from ruleduck.settings.source import SourceSettings
from ruleduck.sources import plain_types
from ruleduck.sources.relation import Relation, keep


def loaded(cells, **options):
    rows = "".join(f"{place}\t{cell}\n" for place, cell in enumerate(cells))
    ruleduck.load(saved("s.tsv", "n\tvalue\n" + rows), header=True, **options)
    with duckdb.connect("results.duckdb") as connection:
        return connection.sql("SELECT value FROM sales ORDER BY n").to_arrow_table()[0].to_pylist()


DAYS = [date(2026, 2, 1), date(2026, 2, 13)]


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        (["1", "-20", ""], [1, -20, None]),
        (["1,234.5", "$2.39 ", "(3)", "4-", "−.5", "1e-05"], [1234.5, 2.39, -3, -4, -0.5, 1e-5]),
        (["1.234,5", "2,39 €", "1 000"], [1234.5, 2.39, 1000]),
        (["1.250", "0.125"], [1.25, 0.125]),
        (["7", "007"], ["7", "007"]),
        (["12E3", "5"], ["12E3", "5"]),
        (["12345678901234567890", "1"], ["12345678901234567890", "1"]),
        (["1.5", "1,5"], ["1.5", "1,5"]),
        (["2026-02-01", "2026/2/13"], DAYS),
        (["01/02/2026", "13/02/2026"], DAYS),
        (["2/1/26", "2/13/26"], DAYS),
        (["01.02.2026"], DAYS[:1]),
        (["1-Feb-26", "February 13, 2026"], DAYS),
        (["2/13/2026 1:05 PM"], [datetime(2026, 2, 13, 13, 5)]),
        (["2026-02-13T08:26:01.25"], [datetime(2026, 2, 13, 8, 26, 1, 250000)]),
        (["2026-02-13T08:00:00+01:00"], [datetime(2026, 2, 13, 7, tzinfo=UTC)]),
    ],
)
def test_a_column_is_read_in_the_one_way_that_fits_it(cells, values):
    assert loaded(cells) == values


@pytest.mark.parametrize(
    ("cell", "flag", "options", "value"),
    [
        ("01/02/2026", "--date-order", {"date_order": "mdy"}, date(2026, 1, 2)),
        ("01/02/03", "--date-order", {"date_order": "ymd"}, date(2001, 2, 3)),
        ("1.234", "--decimal", {"decimal": ","}, 1234),
        ("1,234", "--decimal", {"keep_text": "value"}, "1,234"),
    ],
)
def test_a_value_that_reads_two_ways_needs_an_option(cell, flag, options, value):
    with pytest.raises(ruleduck.InputError, match=f'"value".*"{cell}".*{flag}'):
        loaded([cell])
    assert loaded([cell], **options) == [value]


SALES = "invoice;sku;qty;day;due\n51;1.10;10;13.01.2026;1/2/26\n62;1.1;2,5;02.02.2026;1/2/26\n"


@pytest.mark.parametrize(
    "rows",
    [
        {"where": "qty > 3"},
        {"where": "day < '2026-02-01'"},
        {"where": "invoice LIKE '5%' AND qty > 0 AND sku != ''"},
        {"where": "invoice < 60"},
        {"where": "invoice = 51 -- and not by due"},
        {"where": "invoice NOT IN ('POST', '62')"},
        {"where": "left(Invoice, 1) = '5' AND invoice[2] = '1'"},
        {"where": "split_part(invoice, '1', 1) = '5'"},
        {"query": "FROM (PIVOT (FROM data WHERE qty > 3) ON day GROUP BY invoice, sku)"},
        {"query": "SELECT invoice, sku FROM data WHERE month(day) = 1"},
    ],
)
def test_sql_sees_numbers_and_dates_while_codes_stay_as_written(rows):
    assert read(saved("s.csv", SALES), **rows) == ["1.10"]


def test_digits_that_are_text_only_in_a_roundabout_way_need_keep_text():
    source, where = saved("s.csv", SALES), "coalesce(invoice, '') LIKE '5%'"
    with pytest.raises(ruleduck.InputError, match=r'"invoice" .* --keep-text'):
        read(source, where=where)
    assert read(source, where=where, keep_text="invoice") == ["1.10"]


def test_a_code_with_leading_zeros_is_not_the_number_but_an_hour_is():
    source = saved("s.csv", "order,sku,hour\n1,7,8\n1,12,10\n")
    assert read(source, where="sku != '007'") == ["12+7"]
    assert read(source, where="sku > '8'") == ["12"]
    assert read(source, where="hour >= '09'") == ["12"]


@pytest.mark.parametrize("kind", ["csv", "parquet", "duckdb", "sqlite", "frame"])
def test_a_number_that_stands_for_no_value_is_missing_in_every_kind_of_source(kind):
    frame = pd.DataFrame({"order": [1, 1, 1], "sku": [7, -1, 0]})
    source = frame if kind == "frame" else f"sales.{kind}"
    if kind == "sqlite":
        with closing(sqlite3.connect(source)) as connection:
            frame.to_sql("sales", connection, index=False)
    elif kind == "duckdb":
        with duckdb.connect(source) as connection:
            connection.from_df(frame).create("sales")
    elif kind != "frame":
        duckdb.from_df(frame).query("sales", f"COPY sales TO '{source}'")
    assert read(source, missing=["-1", "007", "NA", "0.4"]) == ["0+7"]


def test_padding_is_taken_out_of_plain_baskets_and_the_first_of_them_stays():
    assert read([[7, 8, 0], [9, 0, 0]], missing="0") == ["7+8", "9"]


def test_a_fraction_that_stands_for_no_value_is_missing_among_floats():
    weights = pa.array([1.5, -99.9, -1.0], pa.float32())
    ruleduck.load(pa.table({"n": [1, 2, 3], "weight": weights}), missing=["-99.9", "-1"])
    with duckdb.connect("results.duckdb") as connection:
        loaded_weights = connection.sql("SELECT weight FROM sales ORDER BY n").fetchall()
    assert loaded_weights == [(1.5,), (None,), (None,)]


def test_a_condition_works_on_a_day_with_no_sales():
    assert read(saved("s.csv", "order,item,qty\n"), where="qty > 0", quantity="qty") == []


@pytest.mark.parametrize("options", [{"quantity": "qty"}, {"where": "qty > 0"}])
def test_a_word_among_numbers_is_named(options):
    with pytest.raises(ruleduck.InputError, match=r'"qty" .* holds "two"'):
        read(saved("s.csv", "order,item,qty\n1,p,1\n1,q,two\n"), **options)


@pytest.mark.parametrize("stray", ["n/a", "00/00/0000", "25. Mai 2025"])
def test_dates_are_never_compared_as_text(stray):
    source = saved("s.csv", f"order,item,day\n1,a,25/01/2026\n2,b,02/03/2026\n3,c,{stray}\n")
    with pytest.raises(ruleduck.InputError, match=f'"{stray}", which is no date'):
        read(source, where="day >= '2026-02-01'")
    assert read(source, where="day >= '2026-02-01'", missing=stray) == ["b"]


def test_loading_does_not_merge_two_spellings_of_a_number_unasked():
    with pytest.raises(ruleduck.InputError, match=r'both "1\.1", "1\.10"'):
        loaded(["1.10", "1.1"])
    assert loaded(["1.10", "1.1"], decimal=".") == [1.1, 1.1]
    assert loaded(["1.10", "1.1"], keep_text="value") == ["1.10", "1.1"]


def test_missing_words_apply_to_databases_and_frames():
    rows = [("1", "a", "1"), ("1", "b", ""), ("", "c", "1")]
    with closing(sqlite3.connect("s.sqlite")) as database, database:
        database.execute("CREATE TABLE sales (basket, item, qty)")
        database.executemany("INSERT INTO sales VALUES (?, ?, ?)", rows)
    for source in ("s.sqlite", pd.DataFrame(rows, columns=["basket", "item", "qty"])):
        assert read(source, quantity="qty", missing="") == ["a"]


def test_a_column_of_day_numbers_is_named_when_compared_with_a_date():
    with pytest.raises(ruleduck.InputError, match=r'"day" .* holds "46037", which is no date'):
        read(saved("s.csv", "order,item,day\n1,a,46037\n"), where="day >= '2026-01-01'")


@pytest.mark.parametrize("name", ["zip", "homePostcode", "parent_sku", "apiKey"])
def test_an_id_is_one_to_mining_and_to_learning(name):
    rows = "".join(f"{number}.10,{number < 3}\n" for number in range(1, 7))
    path = saved("s.csv", f"{name},y\n" + rows * 20)
    assert f"{name}=1.10" in read(path, shape="attributes", ignore_column="y")
    assert ruleduck.learn(path, target="y").model.columns() == {name: "text"}


@pytest.mark.parametrize("word", ["?", "-", "NA", "n/a", "None", "NONE", "Null", "nan"])
def test_a_word_for_no_value_is_one_to_a_matrix_and_to_a_learner(word):
    path = saved("s.csv", "tea,jam\n" + f"1,1\n2,1\n3,0\n4,0\n{word},1\n" * 20)
    assert set(read(path, shape="matrix", item_columns="tea..jam")) == {"jam+tea", "tea", "jam"}
    assert ruleduck.learn(path, target="jam").model.columns() == {"tea": "number"}


@pytest.mark.parametrize("few_rows", [0, 1000])
def test_a_type_is_that_of_all_the_rows_and_not_of_the_first(few_rows, monkeypatch):
    monkeypatch.setattr(plain_types, "FEW_ROWS", few_rows)
    monkeypatch.setattr(plain_types, "SAMPLED_ROWS", 2)
    columns = {
        "whole": (["1", "2", "3"], "BIGINT"),
        "late fraction": (["1", "2", "2.5"], "DOUBLE"),
        "late word": (["1", "2", "three"], "VARCHAR"),
        "late zeros": (["1", "2", "007"], None),
        "late value": ([None, None, "3"], "BIGINT"),
        "in doubt": (["1.234", "2.345", "3.456"], None),
        "settled late": (["1.234", "2.345", "3.4"], "DOUBLE"),
        "days": (["1/2/2026", "2/2/2026", "13/2/2026"], None),
    }
    table = pa.table({name: cells for name, (cells, _) in columns.items()})
    settings = SourceSettings()
    with open_workspace(Settings()) as workspace:
        rows = Relation(workspace, "rows", keep(workspace, "FROM given", tables={"given": table}))
        found = plain_types.find(rows, columns, settings)
    assert found == {name: expected for name, (_, expected) in columns.items()}
