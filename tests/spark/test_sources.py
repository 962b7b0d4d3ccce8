"""The ways in and out of Spark."""

from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from deltalake import write_deltalake
from pyspark.errors import AnalysisException
from shorthand import HARDWARE, counts

import ruleduck

LINES = pa.Table.from_pylist(
    [{"invoice": key, "sku": item} for key, basket in enumerate(HARDWARE) for item in basket]
)
SMALL = {"min_count": 2, "min_confidence": 0.5, "max_size": 2}


@pytest.fixture
def expected():
    return counts(ruleduck.mine(LINES, **SMALL))


@pytest.fixture
def schema(spark):
    spark.sql("CREATE SCHEMA shop")
    yield "shop"
    spark.sql("DROP SCHEMA shop CASCADE")


def test_a_catalog_table(spark, schema, expected, cli):
    spark.createDataFrame(LINES).write.saveAsTable("shop.sales")
    run = ruleduck.mine(spark, table="shop.sales", **SMALL)
    assert counts(run) == expected
    assert "ruleduck_source" not in next(iter(run.levels))["sql"]  # It was not copied.
    outcome = cli("mine", "shop.sales", "--engine", "spark", "--min-count", 2, "--max-size", 2)
    assert outcome.code == 0, outcome.err
    stored = ruleduck.open_store("results.duckdb").run()
    assert (stored.source, counts(stored)) == ("catalog://shop.sales", expected)


@pytest.mark.parametrize("source", ["sales [1]", "sales [[]1]/*/*.parquet"])
def test_parquet_in_a_folder_or_by_pattern(spark, expected, source):
    days = [1 + invoice % 2 for invoice in LINES["invoice"].to_pylist()]
    pq.write_to_dataset(LINES.append_column("day", [days]), "sales [1]", ["day"])
    assert counts(ruleduck.mine(source, engine="spark", **SMALL)) == expected


def test_a_number_may_stand_for_no_value(spark):
    rows = spark.createDataFrame([(1, 7), (1, -1), (1, 0), (2, -1)], "invoice int, sku int")
    run = ruleduck.mine(rows, missing=["-1", "007", "NA", "0.4"], min_count=1)
    assert counts(run) == {"0": 1, "7": 1, "07": 1}


def test_a_delta_table_is_never_read_as_plain_parquet(spark, expected):
    write_deltalake("sales", pa.table({"invoice": [0], "sku": ["replaced"]}))
    write_deltalake("sales", LINES, mode="overwrite")
    assert counts(ruleduck.mine("sales", engine="spark", **SMALL)) == expected
    with pytest.raises(ruleduck.InputError, match="files of the Delta table"):
        ruleduck.mine(Path("sales").absolute().as_uri(), engine="spark")


def test_a_platform_may_refuse_settings_locations_and_parquet_tables(spark, expected, monkeypatch):
    """As Databricks' serverless compute and Unity Catalog are documented to."""
    frame = spark.createDataFrame(LINES)
    pq.write_to_dataset(LINES, "sales", ["sku"])

    def refusing(owner, name, is_refused):
        allowed = getattr(owner, name)

        def call(self, *arguments, **keywords):
            if is_refused(str([arguments, keywords])):
                raise AnalysisException("not on this platform")
            return allowed(self, *arguments, **keywords)

        patch.setattr(owner, name, call)

    with monkeypatch.context() as patch:
        refusing(type(spark.conf), "set", lambda _: True)
        refusing(type(spark.conf), "get", lambda call: "adaptive" in call or "warehouse" in call)
        refusing(type(spark), "sql", lambda call: " LOCATION " in call)
        refusing(type(frame.write), "saveAsTable", lambda call: "parquet" in call)
        assert counts(ruleduck.mine(frame, **SMALL)) == expected
        with pytest.raises(ruleduck.InputError, match="for a variable"):
            ruleduck.mine(frame, where="sku != '${x}'")
        with pytest.raises(ruleduck.InputError, match="shop=007"):
            ruleduck.mine("sales", engine="spark")
        with pytest.raises(ruleduck.InputError, match="see --scratch"):
            ruleduck.mine(frame, scratch="elsewhere")


def test_any_other_source_is_read_here_and_sent(spark, shop, same):
    options = {"store": ":memory:", "adjust_for_size": True, **SMALL}
    same(ruleduck.mine(shop, engine="spark", **options), ruleduck.mine(shop, **options))


def test_arrays_as_mllib_takes_them(spark, expected):
    frame = spark.createDataFrame(pa.table({"items": [*HARDWARE, [], None]}))
    run = ruleduck.mine(frame, **SMALL)
    assert (counts(run), run.n_baskets, run.n_empty_baskets) == (expected, len(HARDWARE) + 2, 2)


def test_text_is_compared_exactly_whatever_its_collation(spark):
    query = (
        "SELECT collate(b, 'UTF8_LCASE') AS basket, collate(i, 'UTF8_LCASE') AS item "
        "FROM VALUES ('x', 'a'), ('X', 'A'), ('X', 'a') AS t(b, i)"
    )
    assert counts(ruleduck.mine(spark, query=query, min_count=1)) == {"a": 2, "A": 1, "Aa": 1}


def test_the_callers_views_are_not_mistaken_for_ours(spark, expected):
    spark.range(3).createOrReplaceTempView("segments")
    assert counts(ruleduck.mine(spark.createDataFrame(LINES), **SMALL)) == expected
    assert spark.table("segments").count() == 3


@pytest.mark.parametrize(
    ("columns", "options", "message"),
    [
        ({"basket": [1], "item": [1.5]}, {}, 'column "item" of the data holds DOUBLE'),
        ({"basket": [1], "item": [1], "n": ["2"]}, {"quantity": "n"}, "must hold numbers"),
        ({"basket": [1, 2], "item": ["a,b", "b,c"]}, {}, "several items in a cell"),
        ({"tea": [1], "milk": [0]}, {}, "give --item"),
        ({"item": ["a"], "x": [1]}, {}, "give --basket"),
        ({"basket": [1], "item": [1]}, {"item": "itme"}, 'did you mean "item"'),
        ({"basket": [1], "item": [1]}, {"shape": "matrix"}, "Spark reads a row for each item"),
        ({"basket": [1], "item": [1]}, {"where": "nothing > 1"}, "cannot read --where: .*nothing"),
        ({"basket": [1], "item": [1]}, {"engine": "duckdb"}, "only Spark can read"),
        ({"basket": [1], "item": [1]}, {"master": "local[7]"}, "has a Spark session on"),
    ],
)
def test_what_cannot_be_done_is_refused(spark, columns, options, message):
    with pytest.raises(ruleduck.InputError, match=message):
        ruleduck.mine(spark.createDataFrame(pa.table(columns)), **options)


def test_a_query_only_reads(spark, schema):
    spark.createDataFrame(LINES).write.saveAsTable("shop.sales")
    for query in "DROP TABLE shop.sales", "INSERT INTO shop.sales VALUES (1, 'a')":
        with pytest.raises(ruleduck.InputError, match="one SELECT statement"):
            ruleduck.mine(spark, query=query)
    assert spark.table("shop.sales").count() == len(LINES)
    with pytest.raises(ruleduck.InputError, match=r'no table "shop\.sale"'):
        ruleduck.mine("catalog://shop.sale")


def test_scratch_tables_go_where_they_are_told(spark, expected, monkeypatch):
    from ruleduck.engines.spark.engine import SparkEngine

    folder, seen, fetch = Path("it's here").absolute(), set(), SparkEngine.fetch

    def watching(*arguments, **inputs):
        seen.update(path.name for path in folder.glob("*/*"))
        return fetch(*arguments, **inputs)

    monkeypatch.setattr(SparkEngine, "fetch", watching)
    run = ruleduck.mine(spark.createDataFrame(LINES), scratch=f"file:{folder}", **SMALL)
    assert counts(run) == expected
    assert "baskets" in seen
    assert not list(folder.iterdir())


def test_results_go_back_as_tables(spark, schema):
    jobs = "it's {a}", "b"
    for job in jobs:
        ruleduck.mine(LINES, store="s.duckdb", job=job, **SMALL)
    results = ruleduck.open_store("s.duckdb")

    def exported(job, **options):
        return results.export("catalog://shop", job=job, **options).status

    def held(job):
        rows = spark.table("shop.ruleduck_rules").toArrow().to_pylist()
        return sorted((row for row in rows if row["job"] == job), key=lambda row: row["rule_id"])

    assert [exported(job) for job in (*jobs, jobs[0])] == ["written", "written", "unchanged"]
    assert exported("b", view="rules", min_lift=1000) == "written"
    rules = sorted(results.run(job=jobs[0]).rules, key=lambda row: row["rule_id"])
    assert (held(jobs[0]), held("b")) == (rules, [])
    assert spark.table("shop.ruleduck_itemsets").count() == 2 * results.run(job="b").n_itemsets
    assert exported("b", view="items") == "written"
    assert spark.table("shop.ruleduck_items").count() == len(results.run(job="b").items)

    ruleduck.mine(LINES, store="other.duckdb", job="b", **SMALL)
    with pytest.raises(ruleduck.InputError, match="from another store"):
        ruleduck.open_store("other.duckdb").export("catalog://shop")

    spark.range(3).write.saveAsTable("shop.itemsets")
    with pytest.raises(ruleduck.InputError, match="is not as ruleduck wrote it"):
        exported("b", prefix="")
    assert not spark.catalog.tableExists("shop.rules")
    assert exported("b", prefix="", view="itemsets", replace=True) == "written"


def test_files_whose_columns_differ_are_never_read_as_nulls(spark, expected):
    Path("days").mkdir()
    pq.write_table(LINES[:6], "days/a.parquet")
    pq.write_table(LINES[6:].rename_columns(["Invoice", "item"]), "days/b.parquet")
    for source in ("days", "days/*.parquet"):
        with pytest.raises(ruleduck.InputError, match="has no column"):
            ruleduck.mine(source, engine="spark", basket="invoice", item="sku", **SMALL)


def test_a_file_that_spark_cannot_read_is_sent(spark, expected):
    pq.write_table(LINES.append_column("at", pa.array(range(16), pa.timestamp("ns"))), "a.parquet")
    assert counts(ruleduck.mine("a.parquet", engine="spark", **SMALL)) == expected


def test_text_stays_text_in_folder_names_and_conditions(spark):
    lines = pa.table({"shop": ["007", "7", "7"], "invoice": [1, 1, 2], "sku": ["a", "a", "${x}"]})
    pq.write_to_dataset(lines, "lake", ["shop"])
    options = {"by": "shop", "where": "sku <> '${x}'", "min_count": 1, "scratch": "work"}
    run = ruleduck.mine("lake", engine="spark", **options)
    assert [(row["segment"], row["n_baskets"]) for row in run.segments] == [("007", 1), ("7", 1)]


def test_decimals_name_items_only_if_they_are_whole(on_both):
    def lines(scale):
        return pa.table({"invoice": [1, 1], "sku": pa.array([0, 12], pa.decimal128(20, scale))})

    assert on_both(lines(0), min_count=1).n_rules == 2
    with pytest.raises(ruleduck.InputError, match="cast it in --query"):
        on_both(lines(2), min_count=1)


def test_a_segment_of_no_type_is_one_null_segment(on_both):
    run = on_both(LINES.append_column("shop", pa.nulls(16)), by="shop", min_count=2, max_size=1)
    assert [row["segment"] for row in run.segments] == [None]


def test_a_folder_does_not_replace_the_files_own_column(spark):
    Path("lake/item=zzz").mkdir(parents=True)
    pq.write_table(pa.table({"basket": [1, 1], "item": ["p", "q"]}), "lake/item=zzz/a.parquet")
    run = ruleduck.mine("lake", engine="spark", min_count=1, max_size=1)
    assert [row["items"] for row in run.itemsets] == [["p"], ["q"]]


def test_a_table_of_an_earlier_release_gains_columns_and_keeps_its_rows(spark, schema, monkeypatch):
    def export(job):
        ruleduck.mine(LINES, store="s.duckdb", job=job, **SMALL)
        ruleduck.open_store("s.duckdb").export("catalog://shop", job=job, view="rules")

    def earlier_schema(path, read_schema=pq.read_schema):
        whole = read_schema(path)
        return pa.schema(list(whole)[: whole.names.index("expected_count")])

    with monkeypatch.context() as patch:
        patch.setattr(pq, "read_schema", earlier_schema)
        export("north")
    export("south")
    rows = spark.table("shop.ruleduck_rules").collect()
    assert {(row.job, row.expected_count is None) for row in rows} == {
        ("north", True),
        ("south", False),
    }
