from datetime import date
from pathlib import Path

import duckdb
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from shorthand import read

import ruleduck


def parquet(name, **columns):
    path = Path(name).absolute()
    path.parent.mkdir(parents=True, exist_ok=True)
    pq.write_table(pa.table(columns), path)
    return path


@pytest.mark.parametrize("column", ["item", "Item", "product"])
def test_a_folder_never_replaces_a_files_items(column):
    path = parquet("item=zzz/sales.parquet", order=[1, 1], **{column: ["p", "q"]})
    assert read(path) == read(path, item=column) == ["p+q"]


def test_a_files_own_days_win_over_those_of_its_folders():
    for number in (1, 2):
        own = [date(2026, 1, number)]
        parquet(
            f"lake/day=2026-06-0{number}/0.parquet",
            order=[number],
            item=["pq"[number - 1]],
            day=own,
        )
    assert read("lake/*/*.parquet", time="day", window="1d", as_of="2026-01-02") == ["q"]


def test_a_folder_gives_a_column_that_the_file_lacks():
    first = parquet("lake/shop=a%20b/day=2026-06-01/0.parquet", order=[1], item=["p"])
    parquet("lake/shop=c/day=2026-06-02/0.parquet", order=[2], item=["q"])
    window = {"time": "day", "window": "1d", "as_of": "2026-06-01"}
    assert read("lake/*/day=*/*.parquet", **window) == read(first, **window) == ["p"]
    assert read("lake/**/*.parquet", where="shop = 'a b' AND year(day) = 2026") == ["p"]


def test_an_unrelated_folder_adds_no_item_and_no_key():
    path = parquet("job=etl/order=5/people.parquet", size=["s", "m"], hue=["red", "red"])
    assert read(path, shape="attributes") == ["hue=red+size=m", "hue=red+size=s"]


def test_one_partition_is_loaded_with_its_own_folders_only():
    ruleduck.load(parquet("job=etl/lake/day=2026-06-01/0.parquet", order=[1], item=["p"]))
    with duckdb.connect("results.duckdb") as connection:
        (row,) = connection.sql("FROM sales").to_arrow_table().to_pylist()
    assert (row["day"], "job" in row) == (date(2026, 6, 1), False)
