import gzip
import math
import shutil
import signal
import subprocess
import sys
from importlib.resources import files
from pathlib import Path

import duckdb
import pytest
from nights import query
from scipy import stats
from shorthand import HARDWARE

import ruleduck
from ruleduck.db.session import Session
from ruleduck.store import migrate

COUNTS = ("count", "antecedent_count", "consequent_count", "n_baskets")
NEXT_REVISION = """
import sqlalchemy as sa
from alembic import op

revision, down_revision = "9998", "{}"


def upgrade():
    op.add_column("runs", sa.Column("mood", sa.String), schema="ruleduck")
    {}
"""


@pytest.fixture
def release(tmp_path, monkeypatch):
    """Becomes a later ruleduck, whose revision ends with the given statement."""

    def add_revision(last_statement="pass"):
        folder = shutil.copytree(files("ruleduck.migrations"), tmp_path / "migrations")
        known = migrate.revisions()
        (folder / "versions/9998_mood.py").write_text(
            NEXT_REVISION.format(known[-1], last_statement)
        )
        monkeypatch.setattr(migrate, "files", lambda _: folder)
        monkeypatch.setattr(migrate, "revisions", lambda: [*known, "9998"])

    return add_revision


def tables_of(connection):
    """The definition of each table, with its keys and its compression, and the revision."""
    definitions = connection.execute(
        "SELECT sql FROM duckdb_tables() "
        "WHERE schema_name = 'ruleduck' AND table_name != 'alembic_version' ORDER BY table_name"
    ).fetchall()
    return definitions, connection.execute("FROM ruleduck.alembic_version").fetchall()


def views_of(connection):
    """The definition of each view and of each macro."""
    return connection.execute(
        "SELECT view_name, sql FROM duckdb_views() WHERE schema_name = 'ruleduck' UNION ALL "
        "SELECT function_name, macro_definition FROM duckdb_functions() "
        "WHERE schema_name = 'ruleduck' ORDER BY 1"
    ).fetchall()


def test_the_revisions_lead_to_the_tables_of_a_new_store(connection):
    connection.execute("CREATE SCHEMA ruleduck")
    migrate.upgrade(Session(connection), "memory")
    assert tables_of(connection) == tables_of(ruleduck.mine(HARDWARE).store)


def test_an_upgraded_store_of_the_first_release_has_the_schema_of_a_new_one():
    """This fails if the text of a released revision is changed."""
    old = released_store()
    ruleduck.open_store(old).runs().to_arrow()
    ruleduck.mine(HARDWARE, store="new.duckdb")
    with duckdb.connect(old) as upgraded, duckdb.connect("new.duckdb") as new:
        assert tables_of(upgraded) == tables_of(new)
        assert views_of(upgraded) == views_of(new)


def test_each_file_of_sql_has_its_revision():
    folder = files("ruleduck.sql") / "store" / "revisions"
    names = sorted(file.name for file in folder.iterdir())
    assert names == [f"{revision}.sql" for revision in migrate.revisions()]


def test_an_older_store_is_upgraded_when_it_is_read(shop, release):
    before = list(ruleduck.mine(shop, min_count=1).rules)
    release()
    assert list(ruleduck.open_store(shop).run().rules) == before
    with duckdb.connect(shop, read_only=True) as store:
        assert store.sql("SELECT mood FROM ruleduck.latest_runs").fetchall() == [(None,)]
        assert store.sql("FROM ruleduck.alembic_version").fetchall() == [("9998",)]


def test_an_upgrade_that_fails_changes_nothing(shop, release):
    ruleduck.mine(shop, min_count=1)
    release("1 / 0")
    with pytest.raises(ZeroDivisionError):
        ruleduck.open_store(shop).run()
    with duckdb.connect(shop, read_only=True) as store:
        assert "mood" not in store.sql("FROM ruleduck.runs").columns


def test_alembic_is_imported_only_for_an_upgrade():
    program = """
import sys, ruleduck
for _ in range(2):
    ruleduck.mine([["a", "b"]], min_count=1, store="s.duckdb", keep_runs=1)
print({"alembic", "sqlalchemy"} & set(sys.modules))
"""
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "set()\n"


def released_store():
    sample = Path(__file__).with_name("samples") / "0001.duckdb.gz"
    Path("shop.duckdb").write_bytes(gzip.decompress(sample.read_bytes()))
    return "shop.duckdb"


def test_the_first_releases_rules_are_judged_as_if_all_baskets_had_one_size():
    run = ruleduck.open_store(released_store()).run(job="groups")
    (segment,) = run.segments
    pairs = list(run.rules.filter(max_size=2))
    assert {rule["is_significant"] for rule in pairs} == {True, False}
    for rule in pairs:
        a, x, y, n = (rule[name] for name in COUNTS)
        table = [[a, x - a], [y - a, n - x - y + a]]
        g = stats.chi2_contingency(table, correction=False, lambda_=0).statistic
        p = stats.norm.sf(math.sqrt(g)) * 2 * math.comb(segment["n_items"], 2)
        assert rule["expected_count"] == pytest.approx(x * y / n)
        assert rule["is_significant"] == (rule["lift"] > 1 and p <= 0.05)
        if rule["is_significant"]:
            assert rule["adjusted_p_value"] == pytest.approx(p, rel=0.005, abs=0)


def test_a_longer_rule_of_the_first_release_must_beat_its_simpler_rules():
    # The sample has only pairs. These two certain rules have a weak rival and a strong one.
    store = released_store()
    with duckdb.connect(store) as connection:
        connection.execute(
            """
            INSERT INTO ruleduck.stored_itemsets
            SELECT 1, id, 0, items, count, true, true, true, true
            FROM (VALUES (100, [1, 2], 30), (101, [1, 2, 3], 30), (102, [3], 32))
                AS added(id, items, count);
            INSERT INTO ruleduck.stored_rules VALUES (1, 101, 100, 102, 0.5), (1, 101, 100, 0, 0.98)
            """
        )
    rules = ruleduck.open_store(store).run(1).rules.filter(min_size=3)
    found = {(round(rule["expected_count"], 1), rule["is_significant"]) for rule in rules}
    assert found == {(15, True), (29.4, False)}


def test_the_lifts_that_the_first_release_adjusted_are_kept():
    adjusted = "SELECT segment, rule_id, adjusted_lift FROM ruleduck.rules WHERE job = 'stores'"
    store = released_store()
    before = {row for row in query(adjusted) if row[-1] is not None}
    ruleduck.open_store(store).runs().to_arrow()
    assert before and before <= set(query(adjusted))


# Runs the command line, and kills it once the tables are upgraded, or after some statement.
KILLED_UPGRADE = """
import os, signal, sys
from ruleduck.cli.main import main
from ruleduck.db.session import Session
from ruleduck.store import migrate

def upgrade_and_die(session, catalog):
    upgrade(session, catalog)
    if sys.argv[1] == "tables":
        os.kill(os.getpid(), signal.SIGKILL)

def run_and_die(self, sql, *values, **options):
    result = run(self, sql, *values, **options)
    if sys.argv[1] in sql:
        os.kill(os.getpid(), signal.SIGKILL)
    return result

upgrade, migrate.upgrade = migrate.upgrade, upgrade_and_die
run, Session.run = Session.run, run_and_die
main(["runs", "shop.duckdb"])
"""


@pytest.mark.parametrize("after", ["tables", "rule_history", "COMMIT"])
def test_a_store_whose_upgrade_is_killed_is_whole_in_one_format_or_the_other(after):
    rules = "SELECT run_id, segment, rule_id, count, lift FROM ruleduck.rule_history ORDER BY ALL"
    store = released_store()
    before = query(rules)
    killed = subprocess.run([sys.executable, "-c", KILLED_UPGRADE, after], check=False)
    assert killed.returncode == -signal.SIGKILL

    revision = migrate.latest_revision() if after == "COMMIT" else "0001"
    assert query("FROM ruleduck.alembic_version", read_only=False) == [(revision,)]
    assert query(rules) == before
    assert len(ruleduck.open_store(store).run(job="groups").best_rules) > 0
    assert query(rules) == before
