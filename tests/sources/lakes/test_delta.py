"""A Delta table gives the rows that it has now, and never those of its old files."""

import sys
from pathlib import Path

import pytest
from deltalake import DeltaTable, write_deltalake
from lake import BASKETS, BASKETS_OF_JUNE, JUNE, SALES, spoil
from shorthand import read, saved

import ruleduck
from ruleduck.errors import InputError

WITHOUT_TEA = ["bun", "bun", "egg+ham", "jam", "jam"]
FEATURES = {
    "plain": {},
    "deletion vectors": {"delta.enableDeletionVectors": "true"},
    "mapped columns": {"delta.columnMapping.mode": "name"},
}


@pytest.fixture
def table():
    write_deltalake("sales", SALES, partition_by=["day"])
    return DeltaTable("sales")


@pytest.mark.parametrize("feature", FEATURES)
def test_deleted_rows_are_not_mined(feature):
    write_deltalake("sales", SALES, partition_by=["day"], configuration=FEATURES[feature])
    DeltaTable("sales").delete("sku = 'tea'")
    assert read("sales") == read(DeltaTable("sales")) == WITHOUT_TEA
    assert read("sales", where="day = '2026-06-02'") == ["bun"]
    assert read(DeltaTable("sales", version=0)) == BASKETS
    with pytest.raises(InputError, match="files of the Delta table"):
        read("sales/**/*.parquet")


@pytest.mark.parametrize("source", ["sales/*/*.parquet", "sales/day=2026-01-01", "."])
def test_its_files_are_refused_with_advice_that_works(table, source):
    with pytest.raises(InputError, match="files of the Delta table") as refusal:
        read(source)
    assert read(str(refusal.value).split('"')[1]) == BASKETS


def test_only_the_partitions_that_are_needed_are_read(table):
    (january,) = Path("sales/day=2026-01-01").iterdir()
    january.unlink()
    assert read("sales", where="month(day) = 6 AND sku != 'ham'") == BASKETS_OF_JUNE
    assert read("sales", **JUNE) == BASKETS_OF_JUNE
    assert read("sales", where="day > '2027-01-01'") == []
    with pytest.raises(InputError, match="cannot read"):
        read("sales")


def test_a_window_compares_keys_as_numbers():
    keys = [key + 94 for key in SALES["order_id"].to_pylist()]  # June's are 99 and 100.
    write_deltalake("sales", SALES.set_column(0, "order_id", [keys]), partition_by=["day"])
    assert read("sales", **JUNE) == BASKETS_OF_JUNE


def test_only_the_columns_that_are_needed_are_read():
    write_deltalake("sales", SALES.append_column("note", SALES["sku"]))
    (file,) = Path("sales").glob("*.parquet")
    spoil(file, "note")
    assert read("sales", where="shop = 'south'") == ["bun", "jam", "tea"]


def test_names_and_values_stay_text_in_the_scan():
    rows = SALES.rename_columns(['Order "No"', "Item Name", "day", "The shop"])
    rows = rows.set_column(3, "The shop", [["o'neil"] * 2 + [None] * 7])
    write_deltalake("sales", rows, partition_by=["The shop"])
    columns = {"basket": 'Order "No"', "item": "Item Name"}
    assert read("sales", where="\"The shop\" = 'o''neil'", **columns) == ["bun+tea"]
    assert read("sales", where='"The shop" IS NULL', **columns, **JUNE) == BASKETS_OF_JUNE


@pytest.mark.parametrize(
    "sql",
    [
        {"query": "FROM data WHERE day = (SELECT max(day) FROM data)"},
        {"where": "day = (SELECT max(day) FROM data)"},
        {"where": "day > '2026-06-01' AND sku IN (SELECT sku FROM data WHERE order_id = 1)"},
    ],
)
def test_sql_may_read_the_table_twice(table, sql):
    assert read("sales", **sql) == ["bun"]


def test_missing_words_apply(table):
    assert read("sales", missing="egg", where="order_id = 4") == ["ham"]


def test_it_is_loaded_profiled_and_read_again(table, cli):
    assert [each.n_rows for each in ruleduck.load("sales")] == [len(SALES)]
    assert [each.status for each in ruleduck.load("sales")] == ["unchanged"]
    assert ruleduck.profile(table).n_baskets == 6
    assert cli("mine", "sales", "--min-count", 1).code == 0
    assert "tea" in cli("baskets", "results.duckdb", "--item", "jam").out


def test_a_damaged_log_is_an_input_error(table):
    saved("sales/_delta_log/00000000000000000000.json", "{")
    with pytest.raises(InputError, match='cannot read "sales"'):
        read("sales")


def test_the_extra_is_named_if_it_is_missing(table, monkeypatch):
    monkeypatch.setitem(sys.modules, "deltalake", None)
    with pytest.raises(InputError, match=r"ruleduck\[delta\]"):
        read("sales")
