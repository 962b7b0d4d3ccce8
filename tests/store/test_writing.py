import hashlib
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import duckdb
import pytest
from shorthand import HARDWARE, baskets, counts

import ruleduck
from ruleduck.store import retention, writer


def query(path, sql):
    with duckdb.connect(path, read_only=True) as connection:
        return connection.execute(sql).fetchall()


def test_only_result_tables_enter_the_file(shop):
    ruleduck.mine(shop)
    tables = query(shop, "SELECT schema_name || '.' || table_name FROM duckdb_tables()")
    names = (*retention.TABLES_OF_RUNS, "alembic_version", "exports", "stored_items")
    names += ("loads", "load_spellings")
    assert {name for (name,) in tables} == {"main.sales", *(f"ruleduck.{each}" for each in names)}


def test_pruning_knows_every_table_with_rows_of_a_run(shop):
    ruleduck.mine(shop)
    tables = query(
        shop,
        "SELECT table_name FROM duckdb_columns() SEMI JOIN duckdb_tables() USING (table_oid) "
        "WHERE column_name = 'run_id'",
    )
    assert {name for (name,) in tables} == set(retention.TABLES_OF_RUNS)


def test_views_show_each_jobs_latest_run_and_histories_show_all(shop):
    ruleduck.mine(shop, min_count=3, job="nightly")
    ruleduck.mine(shop, min_count=2)
    ruleduck.mine(shop, min_count=1)
    for view in ("latest_runs", "itemsets", "rules", "rule_items"):
        found = query(shop, f"SELECT DISTINCT job, run_id FROM ruleduck.{view} ORDER BY run_id")
        assert found == [("nightly", 1), ("default", 3)]
    for view in ("runs", "levels", "itemset_history", "rule_history"):
        assert query(shop, f"SELECT count(DISTINCT run_id) FROM ruleduck.{view}") == [(3,)]


def test_rule_id_is_the_documented_hash_and_joins_rule_items(shop):
    ruleduck.mine([["é", "nails", "ab"]], min_count=1, store=shop)
    rule_id = hashlib.md5("2:ab2:é>5:nails".encode()).hexdigest()
    assert query(
        shop,
        "SELECT rule, side, item FROM ruleduck.rules JOIN ruleduck.rule_items "
        f"USING (run_id, segment, rule_id) WHERE rule_id = '{rule_id}' ORDER BY ALL",
    ) == [
        ("{ab, é} => {nails}", "antecedent", "ab"),
        ("{ab, é} => {nails}", "antecedent", "é"),
        ("{ab, é} => {nails}", "consequent", "nails"),
    ]


def test_runs_with_different_items_share_a_store():
    runs = [ruleduck.mine(baskets(data), min_count=1, store="s.duckdb") for data in ("mz", "am")]
    assert [counts(run) for run in runs] == [{"m": 1, "z": 1, "mz": 1}, {"a": 1, "m": 1, "am": 1}]


def test_each_level_keeps_its_sql(shop):
    levels = list(ruleduck.mine(shop, min_count=1).levels)
    assert [row["frequent"] for row in levels] == [4, 6, 4, 1]
    assert all("GROUP BY" in row["sql"] for row in levels[:3])


@pytest.mark.parametrize("name", ["ruleduck", "memory", "main", 'it\'s 100% "mine"'])
def test_the_file_may_have_any_name(shop, name):
    path = shop.rename(shop.with_name(f"{name}.duckdb"))
    with duckdb.connect(path) as connection:
        connection.execute("CREATE TABLE main.runs (a INTEGER); CREATE TABLE main.segments (a INT)")
    assert len(ruleduck.mine(path, table="sales", min_count=3, min_confidence=0).rules) == 2


@pytest.mark.parametrize("earlier_runs", [0, 1])
def test_a_write_that_is_cut_short_leaves_nothing(shop, monkeypatch, earlier_runs):
    for _ in range(earlier_runs):
        ruleduck.mine(shop, min_count=3)
    tables = "SELECT table_name, estimated_size FROM duckdb_tables() ORDER BY ALL"
    before = query(shop, tables)

    def interrupt():
        raise KeyboardInterrupt

    monkeypatch.setattr(writer, "now", interrupt)  # The last thing that a write asks for.
    with pytest.raises(KeyboardInterrupt):
        ruleduck.mine(shop, min_count=1)
    assert query(shop, tables) == before


def test_a_newer_store_is_refused_untouched(shop):
    ruleduck.mine(shop)
    with duckdb.connect(shop) as connection:
        connection.execute("UPDATE ruleduck.alembic_version SET version_num = '9999'")
    before = shop.read_bytes()
    for use in (ruleduck.mine, lambda path: ruleduck.open_store(path).run()):
        with pytest.raises(ruleduck.InputError, match="newer ruleduck"):
            use(shop)
    assert shop.read_bytes() == before


@pytest.mark.parametrize("store", ["notes.txt", "results.csv", "missing/results.duckdb", "."])
def test_a_store_that_cannot_hold_results_is_refused(shop, store):
    notes = shop.with_name("notes.txt")
    notes.write_text("keep me")
    with pytest.raises(ruleduck.InputError):
        ruleduck.mine(shop, store=store)
    assert notes.read_text() == "keep me"


def test_new_stores_use_a_format_that_older_clients_open():
    ruleduck.mine(HARDWARE, store="s.duckdb")
    version = "SELECT tags['storage_version'] FROM duckdb_databases() WHERE database_name = 's'"
    assert query("s.duckdb", version) == [("v1.2.0+",)]


@pytest.mark.parametrize(("ending", "tables_left"), [("commit", True), ("rollback", False)])
def test_a_callers_transaction_stays_theirs(connection, ending, tables_left):
    connection.begin()
    connection.execute("CREATE TABLE sales AS SELECT 1 AS basket, unnest(['p', 'q']) AS item")
    with pytest.raises(ruleduck.InputError):
        ruleduck.mine(connection, where="no_such_column")
    assert len(ruleduck.mine(connection, min_count=1).rules) == 2
    getattr(connection, ending)()
    assert bool(connection.execute("FROM duckdb_tables()").fetchall()) == tables_left
    assert (
        connection.execute("FROM duckdb_views() WHERE temporary AND NOT internal").fetchall() == []
    )


def test_a_read_only_connection_is_mined_into_memory(shop):
    with duckdb.connect(shop, read_only=True) as connection:
        assert len(ruleduck.mine(connection, min_count=3).itemsets) == 5


def test_threads_can_write_to_one_store():
    with ThreadPoolExecutor(4) as pool:
        runs = list(pool.map(lambda _: ruleduck.mine(HARDWARE, store="s.duckdb"), range(8)))
    assert sorted(run.run_id for run in runs) == list(range(1, 9))


def test_a_run_holds_no_lock_and_reports_one_that_is_held(shop):
    run = ruleduck.mine(shop)
    hold = "import duckdb; held = duckdb.connect('shop.duckdb'); print(flush=True); input()"
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", hold], **pipes) as holder:
        assert holder.stdout.readline().isspace()
        with pytest.raises(ruleduck.LockedError, match=f"PID {holder.pid}"):
            ruleduck.mine(shop, lock_timeout=0.1)
        holder.communicate(b"\n")
    assert len(run.itemsets) == run.n_itemsets


def test_half_a_write_cannot_be_committed_with_a_callers_transaction(connection, monkeypatch):
    connection.execute("CREATE TABLE sales AS SELECT 1 AS basket, unnest(['p', 'q']) AS item")
    connection.begin()
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr(writer, "now", lambda: 1 / 0)
        ruleduck.mine(connection, min_count=1)
    connection.commit()
    assert len(ruleduck.mine(connection, min_count=1).rules) == 2


@pytest.mark.parametrize(
    "setting", ["default_collation = 'nocase'", "default_order = 'desc'", "integer_division = true"]
)
def test_a_clients_settings_do_not_change_results(connection, setting):
    data = baskets("aAb*2 aA a")
    connection.execute("CREATE TABLE sales (basket INTEGER, item VARCHAR)")
    connection.executemany("INSERT INTO sales SELECT ?, unnest(?)", list(enumerate(data)))
    connection.execute(f"SET {setting}")
    for _ in range(2):
        run, expected = (ruleduck.mine(source, min_count=1) for source in (connection, data))
        for found, wanted in (run.rules, expected.rules), (run.itemsets, expected.itemsets):
            found, wanted = (each.filter(containing="A").to_arrow() for each in (found, wanted))
            assert found.drop("run_id") == wanted.drop("run_id")


@pytest.mark.parametrize("theirs", ["TABLE ruleduck.runs", "VIEW ruleduck.rules"])
def test_a_users_own_schema_of_that_name_is_left_alone(shop, theirs):
    with duckdb.connect(shop) as connection:
        connection.execute(f"CREATE SCHEMA ruleduck; CREATE {theirs} AS SELECT 7")
    with pytest.raises(ruleduck.InputError, match="which ruleduck did not make"):
        ruleduck.mine(shop)
    assert query(shop, f"FROM {theirs.split()[1]}") == [(7,)]


def test_a_store_in_memory_has_every_view_once_it_is_handed_out():
    run = ruleduck.mine([["a", "b"]], min_count=1)
    assert len(list(run.rules)) == 2
    assert run.store.sql("SELECT count(*) FROM ruleduck.rule_items").fetchall() == [(4,)]


def test_a_slow_read_at_a_prompt_would_print_no_progress_bar():
    program = """
import ruleduck
for store in (None, "s.duckdb"):
    with ruleduck.mine([["a"]], min_count=1, store=store).location.reading(False) as opened:
        print(opened.session.value("SELECT current_setting('enable_progress_bar')"))
"""
    shown = subprocess.check_output([sys.executable, "-c", program], text=True)
    assert shown.split() == ["False", "False"]
