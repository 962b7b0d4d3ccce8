"""What can be known of the Spark engine without Java. The rest is in tests/spark/."""

import json
import subprocess
import sys
from types import SimpleNamespace

import pytest

import ruleduck
from ruleduck.engines import spellings
from ruleduck.engines.spark import cluster, sessions
from ruleduck.settings.mining import Settings
from ruleduck.sources.source import parse_source


def test_both_engines_have_every_spelling():
    assert set(spellings.SPARK) == set(spellings.DUCKDB)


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
