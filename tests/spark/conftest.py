"""One Spark for all of these tests. RULEDUCK_TEST_SPARK is its master, or `connect`."""

import json
import os
import socket
import subprocess
import sys
import tempfile
from pathlib import Path

import pyarrow as pa
import pyspark
import pytest
from pyspark.sql import SparkSession

import ruleduck
from ruleduck.db.scratch import PREFIX
from ruleduck.engines.spark.cluster import SCHEMA_PREFIX
from ruleduck.engines.spark.sessions import QUIET, UNREACHABLE, frame_of

MASTER = os.environ["RULEDUCK_TEST_SPARK"]
# On tiny data, Java would spend most of its time optimising.
QUICK_START = "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC"
SERVER = """
import json, sys, pyspark
config = pyspark.SparkConf().setAll(list(json.loads(sys.argv[1]).items()))
with pyspark.SparkContext("local[2]", "tests", conf=config):
    print("ready", flush=True)
    sys.stdin.read()
"""
os.environ["SPARK_LOCAL_IP"] = "127.0.0.1"
os.environ.setdefault("SPARK_HOME", pyspark.__path__[0])


def pytest_collection_modifyitems(items):
    for item in items:
        if "spark" in item.fixturenames:  # PySpark's own, about pandas and its sockets.
            item.add_marker(pytest.mark.filterwarnings("ignore::ResourceWarning"))
            item.add_marker(pytest.mark.filterwarnings("ignore:::pyspark"))


@pytest.fixture(scope="session")
def session(tmp_path_factory):
    config = {
        **QUIET,
        **UNREACHABLE,
        "spark.driver.memory": "2g",
        "spark.driver.extraJavaOptions": QUICK_START,
        "spark.executor.extraJavaOptions": QUICK_START,
        "spark.sql.warehouse.dir": str(tmp_path_factory.mktemp("warehouse")),
        "spark.sql.shuffle.partitions": "3",
        # Nothing may depend on it.
        "spark.sql.session.timeZone": "America/Los_Angeles",
    }
    if MASTER == "connect":
        with socket.socket() as free:
            free.bind(("127.0.0.1", 0))
            port = free.getsockname()[1]
        config |= {
            "spark.plugins": "org.apache.spark.sql.connect.SparkConnectPlugin",
            "spark.connect.grpc.binding.address": "127.0.0.1",
            "spark.connect.grpc.binding.port": str(port),
        }
        command = [sys.executable, "-c", SERVER, json.dumps(config)]
        with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as server:
            assert b"ready\n" in server.stdout
            spark = SparkSession.builder.remote(f"sc://127.0.0.1:{port}").getOrCreate()
            yield spark
            spark.stop()
    else:
        spark = SparkSession.builder.master(MASTER).config(map=config).getOrCreate()
        yield spark
        spark.stop()


@pytest.fixture
def spark(session, tmp_path_factory, monkeypatch):
    """Whatever a test does, the session must be left as it was found."""
    temporary = tmp_path_factory.mktemp("temporary")
    monkeypatch.setattr(tempfile, "tempdir", str(temporary))
    before = session.conf.getAll
    yield session
    assert session.conf.getAll == before
    assert not session.getTags()
    assert not session.sql(f"SHOW SCHEMAS LIKE '{SCHEMA_PREFIX}*'").collect()
    assert not session.sql(f"SHOW TABLES LIKE '{SCHEMA_PREFIX}*'").collect()
    warehouse = Path(session.conf.get("spark.sql.warehouse.dir").removeprefix("file:"))
    assert not [*temporary.glob(f"{PREFIX}*"), *warehouse.glob(f"{SCHEMA_PREFIX}*")]


def everything(run):
    """All that a run found and said, without what names the run or the engine."""

    def rows(found):
        return [{k: v for k, v in row.items() if k != "run_id"} for row in found]

    return {
        "counts": (run.n_rows, run.n_skipped_rows, run.n_baskets, run.n_empty_baskets),
        "levels": [(row["size"], row["frequent"]) for row in run.levels],
        "settings": {k: v for k, v in run.settings.items() if k not in ("engine", "store")},
        "notices": run.notices,
        "items": rows(run.items),
        "differences": rows(run.segment_differences) if "by" in run.settings else None,
        **{
            name: rows(getattr(run, name)) for name in ("itemsets", "rules", "segments", "left_out")
        },
    }


@pytest.fixture
def same():
    def check(on_spark, on_duckdb):
        assert (on_spark.settings["engine"], on_duckdb.settings["engine"]) == ("spark", "duckdb")
        found, expected = everything(on_spark), everything(on_duckdb)
        for name in expected:
            assert found[name] == expected[name], name

    return check


@pytest.fixture
def on_both(spark, same):
    """Mines the same rows on both engines, and gives Spark's run once it is known to agree."""

    def mine(rows, **options):
        table = pa.Table.from_pylist(rows) if isinstance(rows, list) else rows
        run = ruleduck.mine(frame_of(spark, table), **options)
        same(run, ruleduck.mine(table, **options))
        return run

    return mine
