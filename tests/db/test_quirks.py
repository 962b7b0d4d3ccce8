"""DuckDB still does what `db/quirks.py` says. If a test here fails, DuckDB has changed."""

import signal
import subprocess
import sys
from pathlib import Path

import duckdb
import pytest

from ruleduck.db import quirks, templates
from ruleduck.db.session import Session, new_database, own_errors

RECOGNISERS = (
    quirks.is_ctrl_c,
    quirks.is_disk_full,
    quirks.is_encrypted,
    quirks.is_locked,
    quirks.is_read_only,
    quirks.is_second_database_written,
    quirks.is_type_mismatch,
    quirks.is_nested_too_deeply,
    quirks.unknown_column,
)


@pytest.fixture
def database(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with new_database() as connection:
        yield connection


def error_of(database, sql):
    with pytest.raises(duckdb.Error) as raised:
        database.execute(sql).fetchall()
    return raised.value


def recognised(error):
    """The functions that know the error, which must also know it from its reason alone."""
    knowing = [each for each in RECOGNISERS if each(error)]
    assert all(each(Exception(quirks.reason(error))) for each in knowing)
    return knowing


def test_a_reason_is_one_line_without_the_class_or_the_sql(database):
    error = error_of(database, "SELECT 'x'::INTEGER")
    assert "LINE 1" in str(error)
    assert quirks.reason(error) == "Could not convert string 'x' to INT32"
    assert recognised(error) == []


def test_ctrl_c_while_rows_are_registered_is_still_ctrl_c(database):
    class Interrupted:
        def __arrow_c_schema__(self):
            raise KeyboardInterrupt

        def __arrow_c_stream__(self, requested_schema=None):
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt) as raised, own_errors():
        Session(database).run("FROM given", tables={"given": Interrupted()})
    assert quirks.is_ctrl_c(raised.value.__cause__)


@pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's timers")
def test_ctrl_c_in_a_statement_of_the_main_thread_is_still_ctrl_c(database):
    def interrupted_statement():
        signal.setitimer(signal.ITIMER_VIRTUAL, 0.05)  # This clock runs only while we compute.
        database.execute("CREATE TABLE t AS SELECT max(hash(range)) FROM range(2_000_000_000)")

    usual_handler = signal.signal(signal.SIGVTALRM, signal.default_int_handler)
    try:
        with pytest.raises(KeyboardInterrupt) as raised, own_errors():
            interrupted_statement()
    finally:
        signal.signal(signal.SIGVTALRM, usual_handler)
    assert quirks.is_ctrl_c(raised.value.__cause__)


@pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's limit on a file's size")
def test_a_full_disk(database):
    import resource

    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (1000, limits[1]))
    try:
        error = error_of(database, "COPY (FROM range(10000)) TO 'numbers.csv'")
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert recognised(error) == [quirks.is_disk_full]


def test_an_encrypted_file(database):
    database.execute("SET force_mbedtls_unsafe = 'true'")  # It needs no extension.
    database.execute("ATTACH 'safe.duckdb' (ENCRYPTION_KEY 'sesame'); DETACH safe")
    assert recognised(error_of(database, "ATTACH 'safe.duckdb'")) == [quirks.is_encrypted]


def test_a_locked_file_and_its_holder(database):
    holding = "import duckdb; held = duckdb.connect('held.duckdb'); print(flush=True); input()"
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([sys.executable, "-c", holding], **pipes) as holder:
        holder.stdout.readline()
        error = error_of(database, "ATTACH 'held.duckdb'")
        holder.communicate("\n")
    assert quirks.is_locked(error)
    assert quirks.lock_holder(error).endswith(f"(PID {holder.pid})")


def test_a_write_to_a_read_only_database(database):
    database.execute("ATTACH 'shop.duckdb'; DETACH shop; ATTACH 'shop.duckdb' (READ_ONLY)")
    error = error_of(database, "CREATE TABLE shop.sales (n INTEGER)")
    assert recognised(error) == [quirks.is_read_only]


def test_a_transaction_writes_to_one_database(database):
    database.execute("ATTACH ':memory:' AS other; BEGIN; CREATE TABLE here (n INTEGER)")
    error = error_of(database, "CREATE TABLE other.there (n INTEGER)")
    assert recognised(error) == [quirks.is_second_database_written]


def test_text_compared_with_a_number(database):
    error = error_of(database, "FROM (SELECT '1' AS price) WHERE price > 0")
    assert recognised(error) == [quirks.is_type_mismatch]


def test_an_unknown_column(database):
    error = error_of(database, 'FROM (SELECT 1 AS country) WHERE country = "New Zealand"')
    assert quirks.unknown_column(error) == '"New Zealand"'


def test_how_deep_json_may_nest(database):
    for name, depth in ("deep", quirks.MOST_JSON_DEPTH - 1), ("deeper", quirks.MOST_JSON_DEPTH + 1):
        Path(f"{name}.json").write_text('{"a":' * depth + "1" + "}" * depth)
    assert database.execute("SELECT count(*) FROM 'deep.json'").fetchall() == [(1,)]
    assert recognised(error_of(database, "FROM 'deeper.json'")) == [quirks.is_nested_too_deeply]


@pytest.mark.parametrize("optimiser", quirks.Optimiser)
def test_an_optimiser_can_be_turned_off_and_on_again(database, optimiser):
    session = Session(database)
    before = session.value(quirks.DISABLED_OPTIMISERS)
    session.run(quirks.disabling(optimiser))
    assert session.value(quirks.DISABLED_OPTIMISERS) == optimiser
    session.run(quirks.disabling(before))
    assert session.value(quirks.DISABLED_OPTIMISERS) == before


def test_a_long_in_is_planned_as_a_join_unless_that_is_turned_off(database):
    plan = "EXPLAIN SELECT range IN (1, 4, 9, 16, 25, 36, 49, 64) FROM range(100)"
    assert "join" in str(database.execute(plan).fetchall()).lower()
    database.execute(quirks.disabling(quirks.Optimiser.IN_AS_JOIN))
    assert "join" not in str(database.execute(plan).fetchall()).lower()


def test_a_scratch_file_has_small_row_groups_and_is_never_written(database):
    database.execute(";".join(quirks.NEVER_WRITE))
    options = quirks.SCRATCH_FILE_OPTIONS.format(row_group_size=quirks.SMALL_ROW_GROUP)
    database.execute(f"ATTACH 'scratch.duckdb' ({options})")
    sizes = {path: path.stat().st_size for path in Path().iterdir()}
    database.execute("CREATE TABLE scratch.numbers AS SELECT hash(range) FROM range(200000)")
    groups = "SELECT count(DISTINCT row_group_id) FROM pragma_storage_info('scratch.numbers')"
    assert Session(database).value(groups) > 20
    assert {path: path.stat().st_size for path in Path().iterdir()} == sizes


def test_an_open_transaction_is_noticed_and_left_whole(database):
    session = Session(database)
    assert not session.is_in_transaction()
    database.execute("BEGIN; CREATE TABLE kept AS SELECT 7")
    assert session.is_in_transaction()
    database.commit()
    assert not session.is_in_transaction()
    assert session.value("FROM kept") == 7


def test_a_spoilt_transaction_commits_nothing(database):
    database.execute("BEGIN; CREATE TABLE half AS SELECT 7")
    quirks.spoil_transaction(database)
    database.commit()
    assert database.execute("SHOW TABLES").fetchall() == []


def test_a_limit_is_dropped_above_a_left_join_with_an_empty_side(database):
    """When the first count is 1, DuckDB is mended, and `keep_limit.sql` can go."""
    database.execute("CREATE TABLE rules AS SELECT 2 AS run, range AS rule FROM range(5)")
    database.execute("CREATE TABLE evidence AS SELECT 1 AS run, range AS rule FROM range(5)")
    joined = "FROM rules LEFT JOIN evidence USING (run, rule) {} WHERE rules.run = 2 LIMIT 1"
    assert len(database.execute(joined.format("")).fetchall()) == 5
    keep_limit = templates._environment.render_str(
        '{% from "store/macros/keep_limit.sql" import keep_limit %}{{ keep_limit() }}'
    )
    assert len(database.execute(joined.format(keep_limit)).fetchall()) == 1


def test_left_to_guess_duckdb_misreads_ordinary_files(database):
    """This is why `sql/sources/text.sql` spells out the dialect, and reads only text."""
    Path("codes.csv").write_text("order,item\n1,12E3\n2,14E2\n")
    assert database.execute("SELECT item FROM 'codes.csv'").fetchall() == [(12000.0,), (1400.0,)]
    Path("stray.csv").write_text("order,item\n1,tea\n2,milk\n3,salt,fine\n")
    assert len(database.execute("FROM 'stray.csv'").fetchall()) < 3


def test_duckdb_mixes_up_the_sides_of_a_view_that_joins_one_table_twice():
    """So the view `offers` does not. Once this fails, a page may hold its offers' ids."""
    with duckdb.connect() as connection:
        connection.execute("""
            CREATE TABLE items AS SELECT range AS id, 'item ' || range AS name FROM range(10);
            CREATE TABLE slots AS SELECT range % 10 AS own, range % 2 AS other FROM range(100);
            CREATE VIEW pages AS
            SELECT a.name AS item, b.name AS offer
            FROM slots JOIN items AS a ON a.id = own JOIN items AS b ON b.id = other
        """)
        most = "(SELECT max(n) FROM (SELECT count(*) AS n FROM pages GROUP BY {}))".format
        both = connection.sql(f"SELECT {most('item')}, {most('offer')}").fetchall()
    assert both != [(10, 50)]
