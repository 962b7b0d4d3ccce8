"""A source is parsed once, is read only when asked, and leaves no scratch table behind."""

from pathlib import Path

import duckdb
import pytest

import ruleduck
from ruleduck.db.session import Session
from ruleduck.db.workspace import open_workspace
from ruleduck.errors import InputError
from ruleduck.journal import Journal
from ruleduck.lines.pipeline import open_lines
from ruleduck.settings.mining import Settings
from ruleduck.sources import relation
from ruleduck.sources.source import (
    Lake,
    OpenDatabase,
    Paths,
    PythonData,
    Server,
    SparkAddress,
    parse_source,
    source_at,
)


@pytest.mark.parametrize(
    ("given", "kind"),
    [
        ("sales.csv", Paths),
        (Path("sales.duckdb"), Paths),
        ([Path("may.csv"), Path("june.csv")], Paths),
        ("-", Paths),
        ("sqlite:///shop.db", Server),
        ("catalog://sales", SparkAddress),
        ("file:///in/sales.parquet", Paths),
        ("s3://shop/sales", Lake),
        ([["milk"]], PythonData),
        (["may.csv"], PythonData),
        ([], PythonData),
    ],
)
def test_each_kind_of_source_is_told_apart(given, kind):
    assert type(parse_source(given)) is kind


def test_a_connection_has_tables_and_no_address():
    with duckdb.connect() as connection:
        source = parse_source(connection)
    assert isinstance(source, OpenDatabase)
    assert (source.has_tables, source.address) == (True, None)


def test_a_wrapper_stands_for_its_connection(connection):
    class Wrapper:
        def __getattr__(self, name):
            return getattr(connection, name)

    run = ruleduck.mine(Wrapper(), query="SELECT 1 AS basket, 'tea' AS item", min_count=1)
    assert run.store is connection
    assert ruleduck.open_store(Wrapper()).run() == run


def test_a_file_need_not_exist_until_it_is_asked_about(tmp_path):
    path = tmp_path / "sales.csv"
    source = parse_source(path)
    with pytest.raises(InputError, match="there is no file"):
        _ = source.address
    path.write_text("order,item\n")
    assert source.address == str(path)


def test_an_address_opens_the_same_files_again(tmp_path):
    paths = [tmp_path / "may.csv", tmp_path / "june.csv"]
    for path in paths:
        path.write_text("order,item\n")
    assert source_at(parse_source(paths).address).files == paths


def test_pipes_and_iterators_are_read_only_once():
    sources = map(parse_source, ["-", iter([["milk"]]), [["milk"]]])
    assert [source.can_be_read_again for source in sources] == [False, False, True]


def test_a_source_does_not_print_its_password():
    assert "secret" not in repr(parse_source("postgresql://ann:secret@db.example/shop"))


def test_the_lines_keep_only_the_scratch_tables_that_they_read(tmp_path):
    path = tmp_path / "sales.csv"
    path.write_text("order,item\n1,milk\n1,bag\n2,tea\n")
    settings = Settings(exclude="bag")
    n_tables = "SELECT count(*) FROM duckdb_tables()"
    with open_workspace(settings) as workspace:
        with open_lines(parse_source(path), settings, workspace, Journal()) as lines:
            # The rows as they were read, and as they were judged; but not the catalog of items.
            assert workspace.value(n_tables) == 2
            assert workspace.value(f"SELECT count(item) FROM {lines.sql}") == 2
            assert lines.as_read.count() == 3
        assert workspace.value(n_tables) == 0


def test_planning_for_many_columns_leaves_the_setting_as_it_was(connection):
    connection.execute("SET disabled_optimizers = 'in_clause'")
    with relation.planning(Session(connection), relation.MANY_COLUMNS):
        pass
    assert connection.sql("SELECT current_setting('disabled_optimizers')").fetchall() == [
        ("in_clause",)
    ]


@pytest.mark.parametrize("url", ["s3a://ann:hunter/2@shop/lake", "wasbs://shop/lake?sig=hunter2"])
def test_an_address_for_spark_is_refused_with_a_secret_and_kept_without(url):
    source = SparkAddress(url)
    with pytest.raises(InputError, match="Spark's configuration") as refusal:
        source.check()
    assert "hunter" not in source.description + str(refusal.value)
    SparkAddress(source.address).check()
