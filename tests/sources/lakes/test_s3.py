"""Objects in S3, on a mock that listens on this machine's loopback."""

import os
import re
import subprocess
import sys
import time
import uuid
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from deltalake import DeltaTable, write_deltalake
from lake import BASKETS, BASKETS_OF_JUNE, JUNE, SALES, partitioned, spoil
from shorthand import read, saved

import ruleduck
from ruleduck.errors import InputError

KEY, SECRET = "dummy-key-id", "dummy-secret"


@pytest.fixture(scope="module")
def s3_mock(tmp_path_factory):
    """The server's log. While it runs, the environment leads every library to it alone."""
    log = tmp_path_factory.mktemp("s3") / "log"
    command = [sys.executable, "-m", "moto.server", "--host", "127.0.0.1", "--port", "0"]
    with pytest.MonkeyPatch.context() as patch, log.open("w") as output:
        for name in [name for name in os.environ if name.startswith("AWS_")]:
            patch.delenv(name)
        for name, value in {
            "AWS_ACCESS_KEY_ID": KEY,
            "AWS_SECRET_ACCESS_KEY": SECRET,
            "AWS_REGION": "us-east-1",
            "AWS_DEFAULT_REGION": "us-east-1",
            "AWS_EC2_METADATA_DISABLED": "true",
            "AWS_CONFIG_FILE": os.devnull,
            "AWS_SHARED_CREDENTIALS_FILE": os.devnull,
            "AWS_ALLOW_HTTP": "true",
            "no_proxy": "127.0.0.1",
            "NO_PROXY": "127.0.0.1",
        }.items():
            patch.setenv(name, value)
        with subprocess.Popen(command, stdout=output, stderr=output) as server:
            try:
                while not (address := re.search(r"http://127\.0\.0\.1:\d+", log.read_text())):
                    assert server.poll() is None, log.read_text()
                    time.sleep(0.1)
                patch.setenv("AWS_ENDPOINT_URL", address[0])
                yield log
            finally:
                server.terminate()


@pytest.fixture
def upload(s3_mock):
    """Puts the test's folder in a new bucket, and gives the bucket's URL."""
    import boto3

    def put_all():
        client = boto3.client("s3", endpoint_url=os.environ["AWS_ENDPOINT_URL"])
        bucket = f"shop-{uuid.uuid4().hex}"
        client.create_bucket(Bucket=bucket)
        for path in filter(Path.is_file, Path().rglob("*")):
            client.put_object(Bucket=bucket, Key=path.as_posix(), Body=path.read_bytes())
        client.close()
        return f"s3://{bucket}"

    return put_all


@pytest.mark.parametrize("suffix", ["parquet", "csv.gz"])
def test_a_folder_a_pattern_and_one_object(upload, suffix):
    partitioned("my lake", suffix)
    lake = f"{upload()}/my lake"
    assert read(lake) == read(f"{lake}/") == read(lake.replace("s3:", "s3a:")) == BASKETS
    assert read(lake, **JUNE) == BASKETS_OF_JUNE
    assert read(f"{lake}/day=2026-0[13]-*/*") == ["bun+tea", "egg", "jam", "tea"]
    assert read(f"{lake}/**/*.{suffix}", where="source_file LIKE '%06-02%'") == ["bun"]
    assert read(f"{lake}/day=2026-06-02/part-0.{suffix}") == ["bun"]


@pytest.mark.parametrize("suffix", ["parquet", "csv"])
def test_partitions_that_a_condition_rules_out_are_not_asked_for(upload, s3_mock, suffix):
    partitioned("lake", suffix)
    bucket = upload()
    assert read(f"{bucket}/lake", where="month(day) = 6 AND sku != 'ham'") == BASKETS_OF_JUNE
    pattern = rf"(?:GET|HEAD) /{bucket.removeprefix('s3://')}/lake/day.{{1,3}}(2026-\d\d-\d\d)"
    # The first file shows which columns there are.
    assert set(re.findall(pattern, s3_mock.read_text())) == {
        "2026-01-01",
        "2026-06-01",
        "2026-06-02",
    }


def test_only_the_columns_and_days_in_use_are_decoded(upload):
    lake = partitioned("lake", rows=SALES.append_column("note", SALES["sku"]))
    for path in lake.rglob("*.parquet"):
        spoil(path, "note")
    spoil("lake/day=2026-01-01/part-0.parquet")
    assert read(f"{upload()}/lake", **JUNE) == BASKETS_OF_JUNE


def test_files_may_differ_in_their_columns_and_keep_their_own(upload):
    for shop, rows in {
        "a": pa.table({"order": pa.array([1], pa.int32()), "item": ["p"], "shop": ["x"]}),
        "b": pa.table({"item": ["q"], "order": [2], "shop": ["y"], "colour": ["red"]}),
    }.items():
        Path(f"shop={shop}").mkdir()
        pq.write_table(rows, f"shop={shop}/000000_0")
    bucket = upload()
    assert read(bucket) == ["p", "q"]
    assert read(bucket, where="shop = 'y'") == ["q"]
    with pytest.raises(InputError, match='has no column "colour"'):
        read(bucket, item="colour")


def test_a_delta_table(upload):
    write_deltalake("sales", SALES, partition_by=["day"])
    DeltaTable("sales").delete("order_id > 1")
    table = f"{upload()}/sales"
    assert read(table) == ["bun+tea"]
    with pytest.raises(InputError, match="files of the Delta table"):
        read(f"{table}/*/*.parquet")


def test_a_job_mines_a_lake_and_stores_no_credentials(upload, cli):
    partitioned("lake")
    saved("products.csv", "sku,aisle\ntea,drinks\nbun,bakery\n")
    bucket = upload()
    settings = f'products = "{bucket}/products.csv"\nhierarchy = ["aisle"]\nmin_count = 1'
    saved("jobs.toml", f'[jobs.lake]\nsource = "{bucket}/lake"\n{settings}\n')
    for arguments in (["--check"], []):
        outcome = cli("run", "jobs.toml", *arguments)
        assert outcome.code == 0, outcome.err
    run = ruleduck.open_store("results.duckdb").run(job="lake")
    assert (run.source, run.n_baskets) == (f"{bucket}/lake", 6)
    assert len(run.baskets(["bun", "tea"])) == 1
    assert b"dummy" not in Path("results.duckdb").read_bytes()


@pytest.mark.parametrize("is_partitioned", [True, False])
@pytest.mark.parametrize("suffix", ["parquet", "csv"])
def test_a_lake_is_loaded_once(upload, suffix, is_partitioned):
    for number, path in enumerate(sorted(partitioned("lake", suffix).glob("day=*/*"))):
        if not is_partitioned:
            path.rename(f"lake/{number}.{suffix}")
    lake = f"{upload()}/lake"
    assert [each.n_rows for each in ruleduck.load(lake)] == [len(SALES)]
    assert [each.status for each in ruleduck.load(lake)] == ["unchanged"]


@pytest.mark.parametrize("url", ["s3://ann:hunter2@shop/lake", "s3://shop/lake?sig=hunter2"])
def test_a_secret_in_the_url_is_refused_and_not_kept(s3_mock, cli, url):
    ruleduck.mine([["tea"]], store="results.duckdb")
    outcome = cli("mine", url, "--job", "lake")
    assert (outcome.code, "AWS_ACCESS_KEY_ID" in outcome.err) == (2, True)
    assert b"hunter2" not in outcome.err.encode() + Path("results.duckdb").read_bytes()


def test_a_missing_object_or_bucket_is_named(upload):
    for url in (f"{upload()}/sales.parquet", "s3://no-such-bucket/sales/*.csv"):
        with pytest.raises(InputError, match=re.escape(url)):
            read(url)
