import json
import subprocess
import sys
from pathlib import Path

import duckdb
import pytest
from nights import query, statuses
from shorthand import saved

import ruleduck
from ruleduck.export.export_log import ExportLog

FOLDER = "etl [1]"
STORE = f"{FOLDER}/shop.duckdb"
NIGHTLY = """
store = "shop.duckdb"
min-count = 1

[jobs.nightly]
load = "day*.csv"
date_order = "dmy"
time = "sold"
window = "7d"
export = ["rules.csv", { to = "out/best.parquet", min_confidence = 1 }, "sqlite:///mart.db"]
"""
GOOD = '[jobs.good]\nsource = "day1.csv"\n'


@pytest.fixture
def run(cli):
    saved(
        f"{FOLDER}/day1.csv", "invoice,sku,sold\n1,a,01/03/2026\n1,b,01/03/2026\n2,a,01/03/2026\n"
    )
    Path(FOLDER, "out").mkdir()

    def run(content, *arguments):
        outcome = cli("run", saved(f"{FOLDER}/jobs.toml", content), "--format", "json", *arguments)
        outcome.jobs = json.loads(outcome.out)["jobs"] if outcome.out else None
        return outcome

    return run


def test_a_job_loads_new_files_mines_and_exports_beside_its_file(run):
    (first,) = run(NIGHTLY, "--as-of", "2026-03-01").jobs
    saved(f"{FOLDER}/day2.csv", "invoice,sku,sold\n3,b,02/03/2026\n")
    (second,) = run(NIGHTLY, "--as-of", "2026-03-02").jobs
    assert [(job["status"], job["n_baskets"]) for job in (first, second)] == [
        ("succeeded", 2),
        ("succeeded", 3),
    ]
    assert [each["status"] for each in second["loaded"]] == ["unchanged", "added"]
    assert query("SELECT run_id FROM read_csv('*/rules.csv')", STORE) == [(2,), (2,)]
    assert query("SELECT count(*) FROM '*/out/best.parquet'", STORE) == [(0,)]
    assert [path.name for path in Path().iterdir()] == [FOLDER]

    outcome = run(NIGHTLY, "--as-of", "2026-03-01", "--force")
    assert outcome.err.count("of the job's latest run, 2, and not of run 3") == 1
    (backfill,) = outcome.jobs
    assert backfill["run_id"] == 3
    assert [(each["run_id"], each["status"]) for each in backfill["exported"]] == [
        (2, "unchanged")
    ] * 3


def test_a_skipped_run_retries_the_export_that_failed(run):
    Path(FOLDER, "out").rmdir()
    failed = run(NIGHTLY, "--as-of", "2026-03-01")
    assert (failed.code, len(failed.jobs[0]["exported"])) == (2, 2)
    Path(FOLDER, "out").mkdir()
    (job,) = run(NIGHTLY, "--as-of", "2026-03-01").jobs
    assert [each["status"] for each in job["exported"]] == ["unchanged", "written", "unchanged"]
    assert statuses(STORE) == ["succeeded", "failed", "skipped"]


@pytest.mark.parametrize(
    ("keys", "code", "message", "is_recorded"),
    [
        ('source = "nowhere.csv"', 2, "no file", True),
        ('load = "nowhere.csv"', 2, "no file", True),
        ('source = "day1.csv"\nmin_baskets = 3', 1, "--min-baskets", True),
        ('source = "day1.csv"\nmin_count = 1\nmax_itemsets = 1', 3, "--max-itemsets", True),
        ('source = "day1.csv"\nmin_support = 5', 2, "between 0 and 1", False),
        ('source = "${RULEDUCK_UNSET}"', 2, "RULEDUCK_UNSET is not set", False),
        ("source = 7", 2, "it must be a file", False),
        ("", 2, "nothing to read", False),
    ],
)
def test_a_failing_job_does_not_stop_the_rest(run, keys, code, message, is_recorded):
    outcome = run(f"[jobs.bad]\n{keys}\n{GOOD}", "--as-of", "2026-03-01")
    assert (outcome.code, [job["status"] for job in outcome.jobs]) == (
        code,
        ["failed", "succeeded"],
    )
    assert message in outcome.jobs[0]["error"]
    assert "ruleduck: job bad failed" in outcome.err
    assert statuses(f"{FOLDER}/results.duckdb") == ["failed"] * is_recorded + ["succeeded"]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (GOOD + "min_suport = 0.1", 'did you mean "min_support"'),
        ("stor = 'x'\n" + GOOD, 'did you mean "store"'),
        (GOOD.replace("jobs", "job"), 'did you mean "jobs"'),
        (GOOD + "export = { to = 'x.csv', replase = true }", 'did you mean "replace"'),
        (GOOD + "load = { into = 'x' }", "source ="),
        (GOOD + "command = 'mien'", 'did you mean "mine"'),
        (GOOD + "min_count = 1\nmin-count = 2", "twice"),
        (GOOD + "window = 90d", "line 3"),
        ("", "[jobs.nightly]"),
        ("[weekly]\nsource = 'day1.csv'", "write [jobs.weekly]"),
        (GOOD + "max_len = 2", 'did you mean "max_size"'),
    ],
)
def test_a_file_that_makes_no_sense_runs_nothing(run, content, message):
    outcome = run(content)
    assert (outcome.code, outcome.jobs) == (2, None)
    assert message in outcome.err


def test_check_finds_what_it_can_and_writes_nothing(run):
    more = '[jobs.second]\nsource = "shop.duckdb"\nmin_support = 0.5\n'
    assert [job["status"] for job in run(NIGHTLY + more, "--check").jobs] == ["valid", "valid"]
    for keys in ("export = 'x.doc'", "export = 'no/x.csv'", "load = 'no.csv'", "window = '1d'"):
        assert run(GOOD + keys, "--check").code == 2
    assert sorted(path.name for path in Path(FOLDER).iterdir()) == ["day1.csv", "jobs.toml", "out"]


def test_check_reads_the_columns_or_says_that_it_could_not(run):
    for keys in ("label = 'skus'", "command = 'learn'\ntarget = 'skus'"):
        assert 'did you mean "sku"' in run(GOOD + keys, "--check").jobs[0]["error"]
    assert run(GOOD, "--check").jobs[0]["status"] == "valid"
    assert "Did not check the columns" in run(NIGHTLY, "--check").jobs[0]["notices"][0]
    assert not list(Path().rglob("*.duckdb"))


def test_what_is_no_job_file_is_named_as_such(cli):
    Path("shop.duckdb").write_bytes(b"\xb6\xff")
    assert "give the job file first" in cli("run", "nightly", "jobs.toml").err
    assert "a job file is TOML" in cli("run", "shop.duckdb").err


def test_jobs_are_chosen_by_name_and_variables_come_from_the_environment(run, monkeypatch):
    monkeypatch.setenv("DAY", "day1")
    content = "\ufeff" + GOOD + '[jobs.other]\nsource = ["${DAY}.csv"]\nwhere = "sku != \'$${X}\'"'
    assert [job["job"] for job in run(content, "other").jobs] == ["other"]
    assert 'did you mean "other"' in run(content, "--job", "othr").err
    assert (
        ruleduck.open_store(f"{FOLDER}/results.duckdb").run().settings["where"] == "sku != '${X}'"
    )


def test_a_job_can_learn_and_keep_only_its_last_runs():
    saved("rows.csv", "x,big\n" + "1,no\n4,yes\n" * 20)
    file = saved(
        "jobs.toml",
        'source = "rows.csv"\ntarget = "big"\nkeep-runs = 1\n'
        '[jobs.list]\ncommand = "learn"\n[jobs.groups]\ncommand = "subgroups"\n'
        '[jobs.broken]\ncommand = "learn"\ntarget = "size"\n',
    )
    for _ in range(2):
        outcomes = ruleduck.run_jobs(file)
    assert [each.status for each in outcomes] == ["succeeded", "succeeded", "failed"]
    with duckdb.connect("results.duckdb") as store:
        assert store.sql("SELECT run_id FROM ruleduck.stored_models").fetchall() == [(4,)]
        assert store.sql("SELECT status FROM ruleduck.runs WHERE run_id = 6").fetchall() == [
            ("failed",)
        ]
    with pytest.raises(ruleduck.InputError, match="run 4 is of `ruleduck learn`"):
        ruleduck.open_store("results.duckdb").run(4)


def test_two_jobs_cannot_share_an_exported_file():
    saved("sales.csv", "basket,item\n1,a\n1,b\n")
    common = 'source = "sales.csv"\nmin-count = 1\nexport = "rules.csv"\n'
    outcomes = ruleduck.run_jobs(saved("jobs.toml", common + "[jobs.a]\n[jobs.b]\n"))
    assert [each.status for each in outcomes] == ["succeeded", "failed"]
    (alone,) = ruleduck.run_jobs("jobs.toml", job="b")
    assert 'is the export of job "a"' in alone.error


@pytest.mark.parametrize("target", ["rules.csv", "sqlite:///mart.db"])
def test_an_export_gives_way_to_a_run_that_landed_while_it_was_drafted(target, monkeypatch):
    saved("sales.csv", "basket,item\n1,a\n1,b\n")
    file = saved("jobs.toml", f'[jobs.a]\nsource = "sales.csv"\nexport = "{target}"\n')
    add = ExportLog.add

    def overtaken(*arguments):
        monkeypatch.setattr(ExportLog, "add", add)
        (later,) = ruleduck.run_jobs(file, force=True)
        assert [each.run_id for each in later.exported] == [2]
        add(*arguments)

    monkeypatch.setattr(ExportLog, "add", overtaken)
    (slow,) = ruleduck.run_jobs(file)
    assert (slow.status, slow.exported) == ("succeeded", [])
    assert ruleduck.run_jobs(file)[0].exported[0].status == "unchanged"


@pytest.mark.parametrize(
    "setting",
    [
        'hierarchy = "aisle"\nproducts = "absent.csv"',
        'export = "sqlite:///absent/mart.db"',
        'export = "nosuchkind:///mart"',
    ],
)
def test_a_check_finds_what_is_missing(setting):
    saved("sales.csv", "basket,item\n1,a\n")
    file = saved("jobs.toml", f'[jobs.a]\nsource = "sales.csv"\n{setting}\n')
    assert ruleduck.run_jobs(file, check=True)[0].status == "failed"


def test_a_failure_before_anything_is_read_is_recorded_in_a_new_store():
    file = saved("jobs.toml", 'store = "shop.duckdb"\n[jobs.a]\nsource = "absent.csv"\n')
    command = [sys.executable, "-m", "ruleduck", "run", file]
    assert "Traceback" not in subprocess.run(command, capture_output=True, text=True).stderr
    assert query("SELECT status FROM ruleduck.runs") == [("failed",)]
