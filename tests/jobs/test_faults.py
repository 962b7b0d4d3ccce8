"""Each fault happens to a real process, at a chosen statement."""

import signal
import sys
import tempfile
from pathlib import Path

import pyarrow.csv
import pytest
from nights import FILL_DISK, KILL, TERMINATE, finish, leftovers, query, sales, start, statuses
from shorthand import saved

import ruleduck
from ruleduck.db.scratch import scratch_folder

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's signals and limits")

JOBS = """
[jobs.nightly]
store = "shop.duckdb"
load = "day*.csv"
time = "sold"
window = "1d"
min_count = 2
keep_runs = 1
export = "rules.csv"
"""
RULES = {1: ["{a} => {b}", "{b} => {a}"], 2: ["{c} => {d}", "{d} => {c}"]}
SECOND_NIGHT = ("run", "jobs.toml", "--as-of", "2026-03-02")
PAUSE = "print(flush=True); input()"
# The system refuses any more memory than the process has now.
EXHAUST_MEMORY = (
    "size = int(open('/proc/self/statm').read().split()[0]) * resource.getpagesize();"
    "resource.setrlimit(resource.RLIMIT_AS, (size + 50_000_000,) * 2)"
)


@pytest.fixture(autouse=True)
def inbox(in_empty_folder, monkeypatch):
    Path("tmp").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(Path("tmp").absolute()))
    saved("jobs.toml", JOBS)
    pyarrow.csv.write_csv(sales("ab*3"), "day1.csv")


@pytest.fixture
def first_night(inbox):
    assert night(1) == "succeeded"
    query("CREATE TABLE theirs AS SELECT 7", read_only=False)
    pyarrow.csv.write_csv(sales("ab*3", "cd*3").slice(6), "day2.csv")


def night(day):
    (outcome,) = ruleduck.run_jobs("jobs.toml", as_of=f"2026-03-0{day}")
    return outcome.error or outcome.status


def shown():
    """The nights whose rules the views and the export have."""
    places = "ruleduck.rules", "read_csv('rules.csv')"
    found = ([rule for (rule,) in query(f"SELECT rule FROM {each} ORDER BY 1")] for each in places)
    return [next(day for day in RULES if RULES[day] == rules) for rules in found]


def assert_recovers():
    assert query("FROM theirs") == [(7,)]
    assert query("SELECT count(*) FROM sales") in ([(6,)], [(12,)])
    assert night(2) in ("succeeded", "skipped")
    assert (shown(), leftovers(), query("SELECT count(*) FROM sales")) == ([2, 2], [], [(12,)])


@pytest.mark.parametrize(
    ("at", "nth", "left"),
    [
        ("commit", 1, [1, 1]),
        ("apriori/baskets/items", 1, [1, 1]),
        ("write stored_rules", 1, [1, 1]),
        ("prune stored_rules", 1, [1, 1]),
        ("commit", 3, [2, 1]),
    ],
    ids=["loading", "mining", "writing", "pruning", "exporting"],
)
def test_kill_9(first_night, at, nth, left):
    assert finish(start(*SECOND_NIGHT, at=at, nth=nth, fault=KILL))[0] == -signal.SIGKILL
    # Results are written after the workspace has gone, so a kill then has no scratch to leave.
    assert bool(leftovers()) != at.endswith("stored_rules")
    assert shown() == left
    assert_recovers()


def test_kill_9_after_an_export_is_recorded_and_before_it_is_in_place(first_night):
    fault = f"os.fsync = lambda _: {KILL}"
    assert finish(start(*SECOND_NIGHT, fault=fault))[0] == -signal.SIGKILL
    assert shown() == [2, 1]
    assert_recovers()


@pytest.mark.parametrize("fault", [KILL, TERMINATE, FILL_DISK], ids=["kill", "term", "disk"])
def test_a_first_write_that_is_cut_short_leaves_no_file(fault):
    code, _ = finish(start("load", "day1.csv", "--store", "shop.duckdb", at="commit", fault=fault))
    assert code != 0
    assert list(Path().glob("shop*")) == []
    assert (night(1), leftovers()) == ("succeeded", [])


@pytest.mark.parametrize("at", ["apriori/baskets/items", "write stored_rules"])
def test_sigterm(first_night, at):
    with start(*SECOND_NIGHT, at=at, fault=PAUSE) as process:
        process.stdout.readline()
        process.terminate()
        assert process.wait() == 130
    assert query("SELECT error FROM ruleduck.runs WHERE status = 'failed'") == [("interrupted",)]
    assert (shown(), leftovers()) == ([1, 1], [])
    assert_recovers()


@pytest.mark.parametrize(
    ("at", "left"),
    [("history/item_counts", [1, 1]), ("write segments", [1, 1]), ("export COPY", [2, 1])],
)
def test_a_full_disk(first_night, at, left):
    code, errors = finish(start(*SECOND_NIGHT, at=at, fault=FILL_DISK))
    assert code != 0
    assert "File too large" in errors
    assert "Traceback" not in errors
    assert (shown(), leftovers()) == (left, [])
    assert_recovers()


def test_running_out_of_memory(first_night):
    hungry = "SELECT 1 AS invoice, len(list(range))::TEXT AS sku FROM range(100_000_000)"
    arguments = "mine", "shop.duckdb", "--job", "nightly", "--query", hungry, "--threads", 1
    code, errors = finish(start(*arguments, "--memory-limit", "100MB"))
    assert (code, "--memory-limit" in errors) == (3, True)
    assert statuses() == ["succeeded", "failed"]
    code, errors = finish(start(*arguments, at="sources CREATE", fault=EXHAUST_MEMORY))
    assert (code, "Traceback" in errors) == (3, False), errors
    assert (shown(), leftovers()) == ([1, 1], [])
    assert_recovers()


def test_no_lock_is_held_while_mining_and_a_held_one_is_waited_for(first_night, cli):
    with start(*SECOND_NIGHT, at="apriori/pairs/count", fault=PAUSE) as miner:
        assert miner.stdout.readline() == "\n"
        with start("prune", "shop.duckdb", "--keep-runs", 9, at="commit", fault=PAUSE) as holder:
            assert holder.stdout.readline() == "\n"
            refused = cli(*SECOND_NIGHT, "--lock-timeout", 0.1)
            assert (refused.code, f"PID {holder.pid}" in refused.err) == (4, True)
            print(file=miner.stdin, flush=True)
            with pytest.raises(Exception, match="timed out"):
                miner.wait(0.5)
            holder.communicate("\n")
        miner.communicate()
    assert (miner.returncode, shown()) == (0, [2, 2])


def test_runs_that_start_together_all_land_even_in_a_new_store():
    arguments = "mine", "day1.csv", "--store", "shop.duckdb"
    processes = [start(*arguments, at="apriori/baskets/item_counts", fault=PAUSE) for _ in range(3)]
    for process in processes:
        process.stdout.readline()
    for process in processes:
        print(file=process.stdin, flush=True)
    assert [finish(process)[0] for process in processes] == [0] * 3
    assert statuses() == ["succeeded"] * 3


def test_only_abandoned_scratch_folders_are_removed():
    Path("tmp/.ruleduck-scratch-link").symlink_to(saved("theirs/file", "x").parent.absolute())
    with scratch_folder() as first, scratch_folder():
        assert first.exists()
    assert Path("theirs/file").exists()
