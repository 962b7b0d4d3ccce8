import json
import signal
import subprocess
import sys
import time

import duckdb
import pytest

import ruleduck

COMMAND = [sys.executable, "-m", "ruleduck"]


def test_mine_prints_rules_on_stdout_and_progress_on_stderr(cli, shop):
    outcome = cli("mine", shop, "--min-count", 3, "--min-confidence", 0.5)
    assert outcome.code == 0
    assert outcome.out.splitlines() == [
        "baskets with  also have  confidence  base rate  lift  count  expected",
        "hammer        nails          100.0%     62.50%  1.60      3       2.5",
    ]
    assert "No rule is reliable" in outcome.err
    assert 'Using --basket "invoice" --item "sku"' in outcome.err
    assert "Level 2: 1 frequent of 6 candidates" in outcome.err
    assert "\x1b" not in outcome.err


def test_a_table_says_when_it_shows_only_some_rows(cli, shop):
    assert cli("mine", shop, "--min-count", 1, "--min-confidence", 0, "--quiet").err == ""
    outcome = cli("rules", shop)
    assert (len(outcome.out.splitlines()), outcome.err[:22]) == (21, "Showing 20 of 50 rules")
    assert len(cli("rules", shop, "--format", "csv").out.splitlines()) == 51


def test_the_reading_commands(cli, shop):
    cli("mine", shop, "--min-count", 3)

    def column(name, *arguments):
        return [row[name] for row in json.loads(cli(*arguments, "--format", "json").out)]

    assert column("items", "itemsets", shop, "--maximal", "--min-size", 2) == [["hammer", "nails"]]
    assert column("invoice", "baskets", shop, "--item", "hammer", "--item", "nails") == [2, 3, 4]
    assert column("n_itemsets", "runs", shop) == [5]
    assert column("rule", "rules", shop, "--containing", "glue") == []


def test_item_names_cannot_steer_the_terminal(cli, shop):
    cli("mine", shop, "--query", "SELECT 1 AS basket, chr(27) || '[2J' AS item", "--min-count", 1)
    assert r"{\x1b[2J}" in cli("itemsets", shop).out


@pytest.mark.parametrize(
    ("arguments", "code"),
    [
        ("mine nowhere.duckdb", 2),
        ("mine shop.duckdb --min-support 2", 2),
        ("mine shop.duckdb --no-such-option", 2),
        ("mine shop.duckdb --where nonsense", 2),
        ("mine shop.duckdb --min-count 1 --max-itemsets 5", 3),
        ("rules nowhere.duckdb", 2),
        ("rules shop.duckdb --sort price", 2),
        ("rules shop.duckdb --job nightly", 2),
        ("rules shop.duckdb --run 7", 2),
        (f"rules shop.duckdb --run {10**44}", 2),
        ("rules shop.duckdb --output shop.duckdb --format csv", 2),
        ("rules shop.duckdb --output nowhere/rules.csv", 2),
        ("baskets shop.duckdb", 2),
        ("demo shop.duckdb", 2),
    ],
)
def test_a_failure_ends_in_one_line_and_an_exit_code(cli, shop, arguments, code):
    cli("mine", shop)
    outcome = cli(*arguments.split())
    assert (outcome.code, outcome.out) == (code, "")
    assert outcome.err.splitlines()[-1].startswith("ruleduck: ")
    assert ruleduck.open_store(shop).run().run_id == 1
    assert [path.name for path in shop.parent.iterdir()] == ["shop.duckdb"]


def test_the_demo_finds_what_was_planted_and_can_run_again(cli):
    for _ in range(2):
        outcome = cli("demo")
        assert "synthetic" in outcome.err
        assert "baby wipes nappies" in " ".join(outcome.out.split())


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals")
@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_ctrl_c_stops_a_query_that_would_run_for_hours(shop, tmp_path, monkeypatch, stop):
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    endless = "SELECT range AS basket, 1 AS item FROM range(1e15::BIGINT) WHERE hash(range) = 1"
    arguments = [*COMMAND, "mine", shop, "--query", endless]
    with subprocess.Popen(arguments, stderr=subprocess.PIPE, text=True) as process:
        try:
            while process.poll() is None and not list(tmp_path.glob("*/scratch.duckdb")):
                time.sleep(0.05)
            with pytest.raises(subprocess.TimeoutExpired):
                process.wait(1)
            process.send_signal(stop)
            assert process.wait(60) == 130
        finally:
            process.kill()
        assert process.stderr.read().strip() == "ruleduck: interrupted"
    assert list(tmp_path.iterdir()) == [shop]
    with duckdb.connect(shop) as connection:
        assert connection.execute("SELECT table_name FROM duckdb_tables()").fetchall() == [
            ("sales",)
        ]
