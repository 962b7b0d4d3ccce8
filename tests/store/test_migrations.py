import gzip
import shutil
import subprocess
import sys
from importlib.resources import files
from pathlib import Path

import duckdb
import pytest
from shorthand import HARDWARE

import ruleduck
from ruleduck.db.session import Session
from ruleduck.store import migrate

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
    sample = Path(__file__).with_name("samples") / "0001.duckdb.gz"
    Path("old.duckdb").write_bytes(gzip.decompress(sample.read_bytes()))
    ruleduck.open_store("old.duckdb").runs().to_arrow()
    ruleduck.mine(HARDWARE, store="new.duckdb")
    with duckdb.connect("old.duckdb") as upgraded, duckdb.connect("new.duckdb") as new:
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
