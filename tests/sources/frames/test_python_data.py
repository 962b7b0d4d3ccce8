import subprocess
import sys
from datetime import date, datetime

import duckdb
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from shorthand import counts, read

import ruleduck
from ruleduck.sources.frames import pandas_frames

COLUMNS = {"order_id": [1, 1, 2], "product": ["p", "q", "p"], "price": [1.0, 2.0, 1.0]}


@pytest.mark.parametrize(
    "make",
    [
        lambda: [["p", "q"], ["p"]],
        lambda: ({"p", "q"}, ("p", None, float("nan"))),
        lambda: (iter(basket) for basket in ("pq", "p")),
        lambda: np.array([["p", "q"], ["p", "p"]]),
        lambda: pa.table(COLUMNS),
        lambda: pa.table(COLUMNS).to_reader(),
        lambda: pd.DataFrame(COLUMNS),
        lambda: pd.DataFrame(COLUMNS).astype({"product": "category"}),
        lambda: pl.DataFrame(COLUMNS),
        lambda: pl.LazyFrame(COLUMNS),
        lambda: duckdb.connect().from_arrow(pa.table(COLUMNS)),
    ],
)
def test_python_data_is_mined_into_memory_in_silence(make, tmp_path, capfd):
    assert counts(ruleduck.mine(make(), min_count=1)) == {"p": 2, "q": 1, "pq": 1}
    assert list(tmp_path.iterdir()) == []
    assert capfd.readouterr() == ("", "")


def test_python_data_can_be_filtered_and_queried():
    frame = pd.DataFrame(COLUMNS)
    assert counts(ruleduck.mine(frame, where="price < 2", min_count=1)) == {"p": 2}
    assert counts(ruleduck.mine(frame, query="FROM data WHERE price > 1", min_count=1)) == {"q": 1}


@pytest.mark.parametrize(
    "data", [None, 7, ["milk", "bread"], {"a": [1]}, [["\ud800"]], np.eye(3, dtype=bool)]
)
def test_other_values_are_refused(data):
    with pytest.raises(ruleduck.InputError):
        ruleduck.mine(data)


def test_a_frames_values_keep_their_spelling():
    items = [1] * 5000
    items[2501], items[2503] = 1.5, "007"
    frame = pd.DataFrame({"basket": 1, "item": items, "month": pd.Period("2026-01")})
    assert read(frame) == ["007+1+1.5"]
    assert read(pd.DataFrame({"basket": 1, "item": [7, None]})) == ["7"]


def test_dictionaries_are_rows():
    rows = [{"order": 1, "item": 7}, {"order": 1, "item": "007", "note": "x"}, {"order": 2}]
    assert read(rows) == ["", "007+7"]


def test_codes_that_a_blank_made_floats_are_still_those_codes():
    assert read([[7, 8.0, float("nan")], [7.0, 2.5]]) == ["2.5+7", "7+8"]
    assert read([[7, None], [10**30]]) == [str(10**30), "7"]


def test_a_query_may_pivot():
    query = "PIVOT (SELECT order_id, product FROM data) ON product"
    assert read(pa.table(COLUMNS), query=query) == ["p", "p+q"]
    with pytest.raises(ruleduck.InputError):
        read(pa.table(COLUMNS), query=f"CREATE TABLE made AS {query}")


def test_a_value_in_double_quotes_gets_a_hint():
    with pytest.raises(ruleduck.InputError, match="single quotes"):
        read(pa.table(COLUMNS), where='product = "p"')


def test_a_frame_is_read_whole_though_its_columns_are_found_from_its_start(monkeypatch):
    monkeypatch.setattr(pandas_frames, "SAMPLED_ROWS", 1)
    assert read(pd.DataFrame(COLUMNS)) == ["p", "p+q"]
    assert read(pd.DataFrame({"items": ["é", ["p", "q"]]})) == ["p+q", "é"]


def test_lists_keep_every_kind_of_text():
    assert read([["é", "a\0b"], [], ["茶", None, np.str_("x")]]) == ["", "a\0b+é", "x+茶"]
    assert read([[3, 10], [3]]) == ["10+3", "3"]


def test_mining_lists_does_not_import_pandas():
    code = "import ruleduck, sys; ruleduck.mine([['a', 'b'], []]); print('pandas' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "False\n"


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        ([date(2026, 1, 1), 5], "2026-01-01+5"),
        ([date(2026, 1, 1), datetime(2026, 1, 1, 5)], "2026-01-01+2026-01-01 05:00:00"),
        ([1.5, True], "1.5+true"),
        ([["a", 1], "bc", None], "1+a+bc"),
    ],
)
def test_dictionaries_keep_values_of_several_types_as_they_are(cells, expected):
    assert read([{"order": 1, "item": cell} for cell in cells]) == [expected]


@pytest.mark.parametrize("late", [["a", "b"], [{"sku": "a"}, {"sku": "b"}]])
def test_a_column_that_starts_blank_has_the_type_of_its_later_cells(late, monkeypatch):
    monkeypatch.setattr(pandas_frames, "SAMPLED_ROWS", 2)
    source = pd.DataFrame({"order": [1, 2, 3], "bought": [None, None, late], "note": "rush"})
    assert read(source) == ["", "", "a+b"]
