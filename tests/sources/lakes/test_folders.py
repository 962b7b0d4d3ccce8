"""A folder of Parquet or CSV is one source, and only what a run needs of it is read."""

import sys
from datetime import date
from pathlib import Path

import duckdb
import pyarrow as pa
import pyarrow.dataset as ds
import pyarrow.parquet as pq
import pytest
from lake import BASKETS, BASKETS_OF_JUNE, JUNE, SALES, partitioned, spoil
from shorthand import read, saved

import ruleduck
from ruleduck.errors import InputError

FORMATS = ["parquet", "csv", "csv.gz"]


def write(name, **columns):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    pq.write_table(pa.table(columns), name)


@pytest.mark.parametrize("suffix", FORMATS)
def test_a_partitioned_folder_is_a_source(suffix):
    lake = partitioned("lake", suffix)
    assert read(lake) == BASKETS
    assert read(lake, **JUNE) == BASKETS_OF_JUNE
    assert read(lake, query="FROM data WHERE month(day) = 1") == ["bun+tea", "jam"]


@pytest.mark.parametrize(
    "options",
    [{}, {"job": "j"}, {"exclude": "tea"}, {"by": "day"}, {"max_basket_size": 1}, {"item": "day"}],
    ids=str,
)
def test_a_table_that_is_scanned_in_place_gives_what_a_copy_does(options):
    rows = SALES.drop_columns("shop")
    options = {"min_count": 1, "store": ":memory:", **options}
    run = ruleduck.mine(partitioned("lake", rows=rows), **options)
    assert list(run.itemsets) == list(ruleduck.mine(rows, **options).itemsets)
    assert "part-0" not in str(list(run.levels))


def test_a_damaged_file_that_is_scanned_in_place_is_the_inputs_fault():
    partitioned("lake", rows=SALES.drop_columns("shop"))
    spoil("lake/day=2026-03-01/part-0.parquet", "sku")
    with pytest.raises(InputError, match="cannot read the 4 files"):
        ruleduck.mine("lake")


def test_what_is_not_data_in_a_folder_is_passed_over():
    lake = partitioned("lake")
    for name in ("_temporary/0/part-9.parquet", ".staging/part-9.parquet"):
        write(lake / name, order_id=[9], sku=["unfinished"])
    saved("lake/README.md", "# Sales")
    saved("lake/day=2026-01-01/.part-0.parquet.crc", "crc")
    saved("lake/day=2026-01-01/empty.parquet", "")
    (lake / "loop").symlink_to(lake.absolute())
    ruleduck.mine(lake, store="lake/results.duckdb")
    assert read(lake) == BASKETS


@pytest.mark.parametrize("suffix", ["parquet", "csv"])
@pytest.mark.parametrize(
    ("where", "expected"),
    [
        ("day = '2026-06-02'", ["bun"]),
        ("month(day) = 6 AND sku != 'ham'", ["bun", "jam+tea"]),
        (
            "day BETWEEN '2026-06-02' AND '2026-07-01' AND (day > '2026-06-01' OR sku = 'x')",
            ["bun"],
        ),
        ("day > '2027-01-01'", []),
    ],
)
def test_partitions_that_a_condition_rules_out_are_not_opened(suffix, where, expected):
    lake = partitioned("lake", suffix)
    saved(f"lake/day=2026-03-01/part-0.{suffix}", b"PAR1\x15\0damaged")
    assert read(lake, where=where) == expected
    with pytest.raises(InputError, match="2026-03-01"):
        read(lake)


@pytest.mark.parametrize(
    "where",
    [
        "day = '2026-06-02' OR sku = 'egg'",
        "NOT (day < '2026-06-02' AND sku != 'egg')",
        "day = (SELECT max(day) FROM data) OR sku = 'egg'",
        "day IN (SELECT day FROM data WHERE sku IN ('egg', 'bun')) AND order_id IN (4, 6)",
    ],
)
def test_a_condition_that_partitions_do_not_decide_keeps_its_rows(where):
    assert read(partitioned("lake"), where=where) == ["bun", "egg"]


def test_a_subquery_sees_the_partitions_that_the_condition_leaves_out():
    where = "day = '2026-06-01' AND sku IN (SELECT sku FROM data WHERE day = '2026-03-01')"
    assert read(partitioned("lake"), where=where) == ["tea"]


def test_a_random_condition_is_tried_on_each_row_once():
    for shop in range(40):
        write(
            f"lake/shop={shop}/0.parquet", order_id=range(shop * 50, shop * 50 + 50), sku=["a"] * 50
        )
    assert 850 < len(read("lake", where="shop * 0 + random() < 0.5")) < 1150


def test_partitions_of_text_are_compared_as_the_dates_that_they_spell():
    saved("day=25-01-2026/0.csv", "order,item\n1,old\n")
    saved("day=15-03-2026/0.csv", "order,item\n2,new\n")
    assert read(".", where="day >= '2026-02-01'") == ["new"]


def test_a_condition_is_about_a_files_own_column_where_it_has_one():
    write("lake/day=2026-01-01/0.parquet", order=[1], item=["p"], day=[date(2026, 5, 5)])
    write("lake/day=2026-01-02/0.parquet", order=[2], item=["q"], day=[date(2026, 6, 6)])
    assert read("lake", where="day = '2026-06-06'") == ["q"]


def test_a_window_reads_no_rows_of_partitions_that_its_baskets_do_not_reach():
    lake = partitioned("lake")
    spoil("lake/day=2026-01-01/part-0.parquet")
    assert read(lake, **JUNE) == BASKETS_OF_JUNE
    with pytest.raises(InputError, match="cannot read"):
        read(lake)


def test_a_window_with_no_sales_says_what_days_there_are(caplog):
    assert read(partitioned("lake"), **JUNE | {"as_of": "2026-12-31"}) == []
    assert "from 2026-01-01 to 2026-06-02" in caplog.text


def test_columns_that_are_not_needed_are_not_read():
    lake = partitioned("lake", rows=SALES.append_column("note", SALES["sku"]))
    for path in lake.rglob("*.parquet"):
        spoil(path, "note")
    assert read(lake) == BASKETS


def test_partition_values_have_one_type_and_may_be_missing():
    for number, shop in enumerate(["007", "7", "__HIVE_DEFAULT_PARTITION__"]):
        write(f"lake/shop={shop}/0.parquet", order=[number], item=[f"i{number}"])
    assert read("lake", where="shop = '007'") == ["i0"]
    assert read("lake", where="shop IS NULL") == ["i2"]


def test_a_partition_of_a_day_that_never_was_leaves_the_column_text():
    partitioned("lake")
    Path("lake/day=2026-03-01").rename("lake/day=0000-00-00")
    assert read("lake", where="day = '0000-00-00'") == ["egg", "tea"]


def test_files_whose_columns_changed_over_time_are_matched_by_name():
    write("lake/n=1/0.parquet", order=[1], item=[17])
    write("lake/n=2/0.parquet", item=["007"], order=[2], colour=["red"])
    write("lake/n=3/0.parquet", order=[3], item=[18])
    assert read("lake") == ["007", "17", "18"]
    with pytest.raises(InputError, match='has no column "colour"'):
        read("lake", item="colour")


def test_a_column_named_like_duckdbs_own_does_not_shift_the_partitions():
    for number in (1, 2):
        write(f"lake/n={number}/0.parquet", order=[number], item=["p"], file_index=[1])
    assert read("lake", item="n") == ["1", "2"]


def test_receipts_that_recur_in_files_of_one_partition_are_asked_about():
    for day in ("2026-01-01", "2026-01-02"):
        for till in ("front", "back"):
            receipts = [f"{day}/{number}" for number in range(5)]
            write(f"lake/day={day}/{till}.parquet", receipt=receipts, item=[till] * 5)
    with pytest.raises(InputError, match="in several files"):
        read("lake")
    assert len(read("lake", basket=["receipt", "source_file"])) == 20


def test_a_folder_of_several_formats_or_of_none_is_refused():
    Path("lake").mkdir()
    with pytest.raises(InputError, match="has no data files"):
        read("lake")
    write("lake/sales.parquet", order=[1], item=["p"])
    saved("lake/products.csv", "item,name\np,pear\n")
    with pytest.raises(InputError, match=r'several kinds .* "lake/\*\*/\*.parquet"'):
        read("lake")
    assert read("lake/**/*.parquet") == ["p"]


@pytest.mark.parametrize(
    ("kind", "sign"), [("Iceberg", "metadata/v1.metadata.json"), ("Hudi", "data/.hoodie/x")]
)
def test_the_files_of_a_table_with_a_log_are_refused(kind, sign):
    partitioned("table/data")
    saved(f"table/{sign}", "{}")
    for source in ("table", "table/data/*/*.parquet"):
        with pytest.raises(InputError, match=f"files of the {kind} table"):
            read(source)


def test_a_folder_is_loaded_file_by_file_with_its_partitions():
    loaded = ruleduck.load(partitioned("lake", "csv"))
    assert [each.status for each in ruleduck.load("lake")] == ["unchanged"] * len(loaded)
    with duckdb.connect("results.duckdb") as connection:
        days = connection.sql("SELECT DISTINCT day FROM sales ORDER BY day").fetchall()
    assert [day for (day,) in days] == SALES["day"].unique().to_pylist()


def test_a_run_reads_its_folder_again_and_no_output_goes_into_it(cli):
    partitioned("lake")
    assert cli("mine", "lake", "--min-count", 1).code == 0
    assert "tea" in cli("baskets", "results.duckdb", "--item", "jam").out
    assert "would be read as part of" in cli("rules", "results.duckdb", "-o", "lake/r.csv").err


def test_a_file_url_is_a_path_and_starts_no_spark(monkeypatch):
    monkeypatch.setitem(sys.modules, "pyspark", None)
    lake = partitioned("my lake").absolute()
    pq.write_table(SALES, "sales.parquet")
    for path in (lake, Path("sales.parquet").absolute()):
        run = ruleduck.mine(path.as_uri())
        assert (run.n_baskets, run.source, run.settings["engine"]) == (6, str(path), "duckdb")


def test_an_address_that_only_spark_reads_does_not_start_it():
    with pytest.raises(InputError, match="give --engine spark"):
        ruleduck.mine("dbfs:///sales")


def test_a_dataset_is_a_source():
    folders = ds.partitioning(pa.schema([("day", pa.date32())]), flavor="hive")
    dataset = ds.dataset(partitioned("lake"), partitioning=folders)
    assert read(dataset) == read(ds.dataset(SALES)) == BASKETS
    assert read(dataset.filter(ds.field("shop") == "south")) == ["bun", "jam", "tea"]
    assert read(dataset, query="FROM data WHERE sku = 'egg'") == ["egg"]
    with pytest.raises(InputError, match="is an input"):
        ruleduck.mine(dataset).rules.write(dataset.files[0])
    spoil("lake/day=2026-01-01/part-0.parquet")
    assert read(dataset, **JUNE) == BASKETS_OF_JUNE
    assert read(dataset, where="day >= '2026-06-02'") == ["bun"]
    with pytest.raises(InputError, match="cannot read the dataset"):
        read(dataset)
