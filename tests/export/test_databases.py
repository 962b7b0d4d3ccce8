import json
import math
import signal
from pathlib import Path

import pytest
import sqlalchemy as sa
from nights import KILL, finish, query, start
from shorthand import baskets, saved

import ruleduck

# Runs a line of Python when the rules have been replaced, and the other tables not yet.
MIDWAY = (
    "import sqlalchemy as sa; sa.event.listen(sa.Engine, 'before_cursor_execute', lambda *event: "
    "event[2].startswith('DELETE FROM ruleduck_rule_items') and ({}) and None)"
)


@pytest.fixture(params=["sqlite", "postgres", "mariadb"])
def url(request):
    if request.param == "sqlite":
        return "sqlite:///mart.db"
    return request.getfixturevalue(request.param)("SELECT 1")


def execute(url, sql):
    with sa.create_engine(url, poolclass=sa.NullPool).begin() as connection:
        result = connection.execute(sa.text(sql))
        return sorted(map(tuple, result)) if result.returns_rows else None


def results(data, **options):
    ruleduck.mine(baskets(data), min_count=1, min_confidence=1, store="s.duckdb", **options)
    return ruleduck.open_store("s.duckdb")


def published(url):
    views = ("rules", "rule_items", "itemsets")
    return execute(url, " UNION ".join(f"SELECT job, run_id FROM ruleduck_{v}" for v in views))


def test_an_export_replaces_its_own_jobs_rows_and_keeps_the_views_on_them(url):
    results("é' é").export(url)
    ((items, conviction, flag),) = execute(
        url, "SELECT antecedent, conviction, is_redundant FROM ruleduck_rules"
    )
    infinity = None if url.startswith("mysql") else math.inf
    assert (json.loads(items), conviction, flag) == (["'"], infinity, True)
    execute(url, "CREATE VIEW theirs AS SELECT job, rule FROM ruleduck_rules")
    results("cd c", job="other").export(url, job="other")
    store = results("ab a")
    assert [store.export(url, job="default").status for _ in range(2)] == ["written", "unchanged"]
    assert execute(url, "SELECT * FROM theirs") == [
        ("default", "{b} => {a}"),
        ("other", "{d} => {c}"),
    ]
    execute(url, "DELETE FROM ruleduck_itemsets")
    assert store.export(url, job="default").status == "written"


@pytest.mark.parametrize("was_ours", [False, True])
def test_a_table_that_we_did_not_write_is_replaced_only_if_we_are_told(url, was_ours):
    store = results("ab a")
    if was_ours:
        store.export(url)
        execute(url, "DROP TABLE ruleduck_itemsets")
    execute(url, "CREATE TABLE ruleduck_itemsets AS SELECT 7 AS precious")
    with pytest.raises(ruleduck.InputError, match="--replace"):
        store.export(url)
    store.export(url, prefix='my "own" 100% ')
    assert execute(url, "SELECT * FROM ruleduck_itemsets") == [(7,)]
    store.export(url, replace=True)
    assert published(url) == [("default", 1)]


def test_awkward_text_arrives_as_it_is(url, monkeypatch):
    items = ["tab\there", "line\nbreak", "back\\slash", "\\N", "50%", "é"]
    ruleduck.mine([items], min_count=1, max_size=2, store="s.duckdb")
    store, expected = ruleduck.open_store("s.duckdb"), sorted((item,) for item in items)
    store.export(url)
    assert execute(url, "SELECT DISTINCT item FROM ruleduck_rule_items") == expected
    lists = execute(url, "SELECT items FROM ruleduck_itemsets WHERE size = 1")
    assert sorted(tuple(json.loads(each)) for (each,) in lists) == expected

    monkeypatch.setattr(sa.make_url(url).get_dialect(), "driver", "any other")
    store.export(url, prefix="slow_")
    assert execute(url, "SELECT * FROM slow_rules") == execute(url, "SELECT * FROM ruleduck_rules")


def test_rows_that_the_server_refuses_are_a_clear_error_and_change_nothing(postgres):
    url = postgres("SELECT 1")
    results("ab a").export(url)
    execute(url, "ALTER TABLE ruleduck_itemsets ADD CHECK (run_id = 1)")
    with pytest.raises(ruleduck.InputError, match="violates check constraint"):
        results("cd c").export(url)
    assert published(url) == [("default", 1)]


def test_a_killed_export_leaves_the_one_before(url):
    results("ab a").export(url)
    store = results("cd c")
    process = start("export", "s.duckdb", url, fault=MIDWAY.format(KILL))
    assert finish(process)[0] == -signal.SIGKILL
    assert published(url) == [("default", 1)]
    store.export(url)
    assert published(url) == [("default", 2)]


def test_readers_see_the_old_rows_meanwhile_and_two_exports_do_not_double_them(postgres):
    url = postgres("SELECT 1")
    results("ab a").export(url)
    results("cd c")
    first = start("export", "s.duckdb", url, fault=MIDWAY.format("print(flush=True), input()"))
    assert first.stdout.readline() == "\n"
    assert published(url) == [("default", 1)]
    assert query("SELECT 1", "s.duckdb", read_only=False) == [(1,)]
    second = start("export", "s.duckdb", url)
    waiting = "SELECT count(*) FROM pg_locks WHERE NOT granted"
    while second.poll() is None and execute(url, waiting) == [(0,)]:
        pass
    print(file=first.stdin, flush=True)
    assert (finish(first)[0], finish(second)[0]) == (0, 0)
    assert execute(url, "SELECT rule FROM ruleduck_rules") == [("{d} => {c}",)]


def test_a_password_comes_from_the_environment_and_is_never_shown_or_kept(
    postgres, cli, monkeypatch
):
    url = sa.make_url(postgres("CREATE SCHEMA marts"))
    target = url.render_as_string().replace("***", "${PASSWORD}")
    saved("s.csv", "invoice,sku\n1,a\n1,b\n")
    saved(
        "jobs.toml",
        "[jobs.j]\nsource = 's.csv'\nmin_count = 1\n"
        f"export = {{ to = '{target}', schema = 'marts' }}",
    )
    for password, status in ("wr@ng/secret", "failed"), (url.password, "skipped"):
        monkeypatch.setenv("PASSWORD", password)
        outcome = cli("run", "jobs.toml", "--format", "json")
        assert json.loads(outcome.out)["jobs"][0]["status"] == status
        assert ("authentication failed" in outcome.err) == (status == "failed")
        assert password[-6:] not in outcome.out + outcome.err + str(
            query("FROM ruleduck.runs", "results.duckdb")
        )
        assert password.encode() not in Path("results.duckdb").read_bytes()
    assert execute(url, "SELECT count(*) FROM marts.ruleduck_rules") == [(2,)]


def test_a_job_of_the_same_name_in_another_store_is_not_replaced(url):
    for store, data in ("one.duckdb", "ab"), ("other.duckdb", "cd"):
        ruleduck.mine(baskets(data), min_count=1, store=store)
    ruleduck.open_store("one.duckdb").export(url)
    with pytest.raises(ruleduck.InputError, match="from another store"):
        ruleduck.open_store("other.duckdb").export(url)
    assert execute(url, "SELECT DISTINCT item FROM ruleduck_rule_items") == [("a",), ("b",)]
    ruleduck.open_store("other.duckdb").export(url, replace=True)
    assert execute(url, "SELECT DISTINCT item FROM ruleduck_rule_items") == [("c",), ("d",)]


def test_a_table_of_an_earlier_release_gains_columns_and_keeps_its_rows_and_views(url):
    results("pq*2", job="north").export(url, job="north")
    columns = results("pq*2", job="south").run(job="south").rules.columns
    later = columns[columns.index("expected_count") :]
    for column in later:
        execute(url, f"ALTER TABLE ruleduck_rules DROP COLUMN {column}")
    without = f"replace(column_names, ',{','.join(later)}', '')"
    execute(url, f"UPDATE ruleduck_exports SET column_names = {without}")
    execute(url, "CREATE VIEW lifts AS SELECT job, lift FROM ruleduck_rules")

    filled = "SELECT job, count(expected_count) FROM ruleduck_rules GROUP BY job"
    results("pq*3", job="south").export(url, job="south")
    assert execute(url, filled) == [("north", 0), ("south", 2)]
    results("pq*4", job="north").export(url, job="north")
    assert execute(url, filled) == [("north", 2), ("south", 2)]
    assert len(execute(url, "SELECT * FROM lifts")) == 4

    execute(url, "ALTER TABLE ruleduck_rules ADD precious INTEGER")
    with pytest.raises(ruleduck.InputError, match="--replace"):
        results("pq*5", job="north").export(url, job="north")
