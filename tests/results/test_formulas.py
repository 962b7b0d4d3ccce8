"""No cell of a CSV file is one that a spreadsheet would run."""

from pathlib import Path

import duckdb
import pyarrow as pa

import ruleduck


def test_headers_and_categories_are_not_formulas():
    with duckdb.connect() as data:
        data.execute(
            """CREATE TABLE people AS SELECT range % 2 AS x, range % 2 = 0 AS y,
            '=1+1'::ENUM('=1+1') AS "=2+2" FROM range(40)"""
        )
        model = ruleduck.learn(data, target="y")
        with model.predicting(data, keep_column="=2+2") as rows:
            rows.write("scores.csv")
    header, first, *_ = Path("scores.csv").read_text().splitlines()
    assert (header.split(",")[0], first.split(",")[0]) == ("'=2+2", "'=1+1")


def test_text_in_a_csv_is_no_formula():
    lines = pa.table({"basket": ["=1+1", "-5"], "item": ["@p", "@p"]})
    ruleduck.mine(lines, min_count=1).baskets("@p").write("b.csv")
    assert Path("b.csv").read_text().splitlines()[1:] == ['-5,"[""@p""]"', '\'=1+1,"[""@p""]"']
