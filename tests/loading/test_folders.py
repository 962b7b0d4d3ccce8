"""A folder with a store and its files can be copied or moved, also one of the first release."""

import gzip
import runpy
import shutil
import sqlite3
from contextlib import chdir, closing
from pathlib import Path

import pytest
from sales_files import STORE, assert_holds, export, load, query
from shorthand import saved

import ruleduck

SAMPLES = Path(__file__).parents[1] / "store/samples"
JOB = f'[jobs.nightly]\nstore = "{STORE}"\nload = "in/*.csv"\nmin_count = 1\n'


def night(folder):
    (outcome,) = ruleduck.run_jobs(f"{folder}/jobs.toml")
    assert outcome.error is None
    return [each.status for each in outcome.loaded]


@pytest.mark.parametrize("relocate", [shutil.copytree, shutil.move])
@pytest.mark.parametrize("changes_at_once", [False, True])
def test_a_job_carries_on_in_another_folder(relocate, changes_at_once):
    saved("old/jobs.toml", JOB), export("1/1:ab", "old/in/export.csv")
    night("old")
    relocate("old", "new")
    if not changes_at_once:
        assert night("new") == ["unchanged"]
    export("1/1:ax", "new/in/export.csv")
    assert night("new") == ["replaced"]
    assert_holds("1/1:ax", store=f"new/{STORE}")
    assert query("SELECT DISTINCT source_file FROM sales", f"new/{STORE}") == [
        (str(Path("new/in/export.csv").resolve()),)
    ]


def test_links_and_the_working_folder_make_no_difference(store):
    load(export("1/1:ab", "in/export.csv"))
    Path("link").symlink_to("in")
    Path("in/latest.csv").symlink_to("export.csv")
    assert load("link/*.csv") == [("unchanged", 0, 0, 0)]
    with chdir("in"):
        assert load("latest.csv", store=f"../{STORE}") == [("unchanged", 0, 0, 0)]
    assert_holds("1/1:ab")


def test_a_store_that_moves_alone_knows_its_files(store):
    load(export("1/1:ab", "in/export.csv"))
    Path("db").mkdir()
    moved = Path(STORE).rename(f"db/{STORE}")
    assert load(export("1/1:ax", "in/export.csv"), store=moved) == [("replaced", 0, 2, 0)]


@pytest.fixture
def released():
    """The folder `old`, with sales.csv and a store into which the first release has loaded it."""
    saved(f"old/{STORE}", gzip.decompress((SAMPLES / "0001.duckdb.gz").read_bytes()))
    with chdir("old"):
        runpy.run_path(str(SAMPLES / "make.py"))["write_sources"]()
        for table in ("sales", "ruleduck.loads"):  # The sample has been rid of its folder.
            query(f"UPDATE {table} SET source_file = '{Path('sales.csv').resolve()}'")
        return query("SELECT count(*) FROM sales")[0][0]


@pytest.mark.parametrize("relocate", [None, shutil.copytree, shutil.move])
@pytest.mark.parametrize("changes_at_once", [False, True])
def test_a_store_of_the_first_release_carries_on(released, relocate, changes_at_once):
    with chdir(relocate("old", "new") if relocate else "old"):
        if not changes_at_once:
            assert load("sales.csv", basket="invoice", time="day") == [("unchanged", 0, 0, 0)]
        rows = Path("sales.csv").read_text("utf-8").splitlines()
        rolled = [row for row in rows if "2026-03-01" not in row]
        saved("sales.csv", "\n".join([*rolled, "900,2026-03-03,north,1,g,Gin,drinks,20"]))
        assert load("sales.csv") == [("replaced", 1, len(rolled) - 1, len(rows) - len(rolled))]
        assert query("SELECT count(*), count(DISTINCT source_file) FROM sales") == [
            (released + 1, 1)
        ]


def test_keys_that_were_loaded_with_their_padding_are_not_loaded_again():
    with closing(sqlite3.connect("till.db", isolation_level=None)) as till:
        till.execute("CREATE TABLE sales AS SELECT 'A1   ' AS receipt, 'tea  ' AS item")
        ruleduck.load("till.db", store=STORE)
        till.execute("UPDATE sales SET receipt = 'A1', item = 'tea'")
        ruleduck.load("till.db", store=STORE)
    assert query("SELECT receipt, item FROM sales") == [("A1", "tea")]
