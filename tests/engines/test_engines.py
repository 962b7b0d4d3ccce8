"""The DuckDB engine, and what can be known of Spark's without Java. See also tests/spark/."""

import errno
import json
import os
import subprocess
import sys
from types import SimpleNamespace

import pyarrow as pa
import pytest

import ruleduck
from ruleduck.db.workspace import open_workspace
from ruleduck.engines import Stream, spellings
from ruleduck.engines.duckdb import DuckDBEngine
from ruleduck.engines.spark import cluster, sessions
from ruleduck.errors import failure_of
from ruleduck.settings.mining import Settings
from ruleduck.sources.source import parse_source


def test_both_engines_have_every_spelling():
    assert set(spellings.SPARK) == set(spellings.DUCKDB)


@pytest.mark.parametrize(
    ("error", "opening"),
    [
        (MemoryError(), "out of memory"),
        (pa.ArrowMemoryError(), "out of memory"),
        (OSError(errno.ENOSPC, os.strerror(errno.ENOSPC)), "a disk is full"),
    ],
)
def test_a_lack_of_room_for_streamed_rows_is_reported_as_a_limit(error, opening):
    rows = pa.table({"code": [1]})

    def tables():
        yield rows
        raise error

    copied = Stream(rows.schema, tables)
    with (
        pytest.raises((MemoryError, ruleduck.LimitError)) as raised,
        open_workspace(Settings()) as workspace,
    ):
        DuckDBEngine(workspace).keep("copy", "apriori/lists/in_arrays/copy", copied=copied)
    message, exit_code = failure_of(raised.value)
    assert message.startswith(opening)
    assert "Traceback" not in message
    assert exit_code == 3


def test_mining_on_duckdb_does_not_import_spark():
    program = "import sys, ruleduck; ruleduck.mine([['a']]); sys.exit('pyspark' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", program], check=False).returncode == 0


def test_without_the_extra_asking_for_spark_gives_the_install_command(cli, shop, monkeypatch):
    monkeypatch.setattr(sessions, "find_spec", lambda _: None)
    outcome = cli("mine", shop, "--engine", "spark")
    assert outcome.code == 2
    assert 'pip install "ruleduck[spark]"' in outcome.err


@pytest.mark.parametrize(
    ("source", "options", "message"),
    [
        ("catalog://sales", {"engine": "duckdb"}, "only Spark can read"),
        ("catalog://sales", {"shape": "matrix"}, "a row for each item"),
        ("catalog://sales", {"item_separator": ";"}, "--item-separator does not apply"),
        ([["a"]], {"master": "local"}, "--master needs --engine spark"),
        ([["a"]], {"scratch": "tmp"}, "--scratch needs --engine spark"),
    ],
)
def test_refusals_come_before_spark_is_looked_for(source, options, message, monkeypatch):
    monkeypatch.setattr(sessions, "find_spec", lambda _: pytest.fail("it was looked for"))
    with pytest.raises(ruleduck.InputError, match=message):
        ruleduck.mine(source, **options)


def test_a_cluster_whose_warehouse_is_on_one_disk_needs_a_scratch_folder():
    conf = {"spark.master": "yarn", "spark.sql.warehouse.dir": "file:/home/me/spark-warehouse"}
    with pytest.raises(ruleduck.InputError, match="give --scratch"):
        cluster._usual_folder(SimpleNamespace(conf=conf), None)


def test_tokens_and_passwords_are_not_stored():
    settings = Settings(
        engine="spark", master="sc://spark.example/;token=secret", scratch="s3a://key:secret@b/tmp"
    )
    stored = json.loads(settings.to_json())
    assert (stored["master"], stored["scratch"]) == ("sc://spark.example/", "s3a://key@b/tmp")
    assert parse_source("s3a://key:secret@bucket/sales").address == "s3a://key@bucket/sales"
