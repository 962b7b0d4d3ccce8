import math
import os
from dataclasses import dataclass
from pathlib import Path

import duckdb
import pytest
from server import mariadb, postgres  # noqa: F401
from shorthand import HARDWARE

from ruleduck.apriori import baskets, layouts, lists, pairs
from ruleduck.cli.main import main

# They need Java and several minutes, so they run only when asked for, as by .ci/spark.
collect_ignore = [] if os.environ.get("RULEDUCK_TEST_SPARK") else ["spark"]
# It needs an environment of its own, which .ci/dbt makes.
collect_ignore += [] if os.environ.get("RULEDUCK_TEST_DBT") else ["dbt"]

# No library may ask a cloud for credentials.
os.environ["AWS_EC2_METADATA_DISABLED"] = "true"

# With the worked examples in `src`, these are the tier that `pytest -m quick` runs.
QUICK = [
    "api/test_reference.py",
    "apriori/test_known_answers.py",
    "cli/test_help.py",
    "cli/test_options.py",
    "db/test_quirks.py",
    "engines/test_engines.py",
    "jobs/test_shared_files.py",
    "learning/test_inputs.py",
    "lines/test_shop_exports.py",
    "loading/test_corrections.py",
    "privacy/test_passwords.py",
    "report/test_disclosure.py",
    "results/test_measures.py",
    "settings/test_settings.py",
    "sources/files/test_archives.py",
    "sources/test_source.py",
    "store/test_migrations.py",
    "test_packaging.py",
]


def pytest_collection_modifyitems(items):
    quick = {(Path(__file__).parent / name).resolve(strict=True) for name in QUICK}
    for item in items:
        if isinstance(item, pytest.DoctestItem) or item.path.resolve() in quick:
            item.add_marker(pytest.mark.quick)


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(autouse=True)
def no_real_bucket(request, monkeypatch):
    """Without the mock, pyarrow would take an address to the cloud itself."""

    def refuse(url, *_):
        pytest.fail(f"a test opens {url} without the fixture s3_mock")

    if "s3_mock" not in request.fixturenames:
        monkeypatch.setattr("ruleduck.sources.lakes.object_stores.reading", refuse)


@pytest.fixture
def shop(tmp_path):
    """The hardware shop, as the table `sales` in shop.duckdb."""
    lines = [(number, item) for number, basket in enumerate(HARDWARE, 1) for item in basket]
    with duckdb.connect(tmp_path / "shop.duckdb") as connection:
        connection.execute("CREATE TABLE sales (invoice INTEGER, sku VARCHAR)")
        connection.executemany("INSERT INTO sales VALUES (?, ?)", lines)
    return tmp_path / "shop.duckdb"


@pytest.fixture
def connection():
    with duckdb.connect() as connection:
        yield connection


PLANS = ["plain", "pairs then plain", "screened, projected", "hashed, projected", "changing late"]


@pytest.fixture(params=PLANS)
def plan(request, monkeypatch):
    """Forces each way of counting, and names the steps that must then run."""
    plan = request.param
    is_dense = plan in ("plain", "changing late")
    monkeypatch.setattr(pairs.PairCounter, "cost", math.inf if is_dense else 0)
    first_projected = 2 if "projected" in plan else 4 if plan == "changing late" else math.inf
    monkeypatch.setattr(
        layouts, "_projecting_pays", lambda _, __, levels, *___: levels[-1].size >= first_projected
    )
    monkeypatch.setattr(pairs, "HASH_COST_PER_PAIR", -1e9 if "projected" in plan else 1e9)
    monkeypatch.setattr(pairs, "SCREEN_COST_PER_PAIR", -1e12 if "screened" in plan else 1e9)
    for name, value in ("SIGNATURE_BITS", 2), ("CHANCE_FILL", 1e9):
        monkeypatch.setattr(pairs, name, value)
    # Few enough that pairs have both common and rare partners.
    monkeypatch.setattr(lists, "MASK_BITS", 2)
    monkeypatch.setattr(baskets, "MOST_MASKS", 2)
    return {
        "item_covers" if is_dense else "pairs/count",
        "pair_covers" if "projected" in plan else "item_covers",
    }


@dataclass
class Outcome:
    code: int
    out: str
    err: str


@pytest.fixture
def cli(capsys):
    """Runs the command line in this process."""

    def run(*arguments):
        with pytest.raises(SystemExit) as stop:
            main([str(argument) for argument in arguments])
        return Outcome(stop.value.code, *capsys.readouterr())

    return run
