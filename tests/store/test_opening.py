"""Opening a database downloads nothing, shows no password, and fails in ruleduck's own words."""

import errno
import os
import resource
import sqlite3
import tempfile
from contextlib import closing, contextmanager
from pathlib import Path, PureWindowsPath

import duckdb
import pytest

import ruleduck
from ruleduck import InputError, LimitError
from ruleduck.settings import options

BASKETS = [["tea", "bun"], ["tea"]]
INSTALLS = "SELECT current_setting('autoinstall_known_extensions')"


@pytest.fixture
def sales():
    Path("o.csv").write_text("order_id,item\n1,tea\n1,bun\n2,tea\n")
    return "o.csv"


def test_no_connection_of_ours_installs_an_extension(sales, monkeypatch):
    settings, connect = [], duckdb.connect

    def watched(*arguments, **options):
        connection = connect(*arguments, **options)
        settings.append(connection.execute(INSTALLS).fetchall()[0][0])
        return connection

    monkeypatch.setattr(duckdb, "connect", watched)
    for store in "s.duckdb", "s.duckdb", ":memory:":
        run = ruleduck.mine(sales, store=store, min_count=1)
        run.recommend(["tea"]).write("offers.csv")
        assert "tea" in repr(run.rules)
    ruleduck.open_store("s.duckdb").export("sqlite:///mart.db")
    ruleduck.load(sales, store="s.duckdb")
    assert set(settings) == {False}


@pytest.mark.parametrize("read_only", [True, False])
def test_a_callers_connection_is_shared_and_keeps_its_settings(shop, read_only):
    ruleduck.mine(shop, min_count=1)
    with duckdb.connect(shop, read_only=read_only) as own:
        assert len(ruleduck.open_store(shop).runs()) == 1
        assert ruleduck.mine(shop, store=":memory:").n_baskets
        assert ruleduck.mine(own).n_baskets
        assert own.execute(INSTALLS).fetchall() == [(True,)]


@pytest.mark.parametrize("name", ["shop.db", "shop.duckdb"])
def test_a_sqlite_file_is_no_store(cli, sales, name):
    with closing(sqlite3.connect(name)) as database:
        database.execute("CREATE TABLE sales (item)")
    for command in ["rules"], ["demo"], ["mine", sales, "--store"], ["load", sales, "--store"]:
        outcome = cli(*command, name)
        assert (outcome.code, "is a SQLite database, and not" in outcome.err) == (2, True)


URL = "postgresql://etl:hunter2@warehouse/sales.csv"


@pytest.mark.parametrize(
    "url", [URL, Path(URL), PureWindowsPath(URL), f"jdbc:{URL}", "host=db password=hunter2"]
)
def test_a_url_in_place_of_a_file_is_refused_unseen(cli, sales, url):
    run = ruleduck.mine(sales, min_count=1)
    calls = [
        lambda: ruleduck.mine(sales, store=url),
        lambda: ruleduck.load(sales, store=url),
        lambda: ruleduck.open_store(url),
        lambda: ruleduck.demo(url),
        lambda: ruleduck.run_jobs(url),
        lambda: run.rules.write(url),
        lambda: run.report(url),
    ]
    for call in calls:
        with pytest.raises(InputError, match="not a URL") as refusal:
            call()
        assert "hunter2" not in str(refusal.value)
    for command in ["demo"], ["rules"], ["run"], ["rules", "results.duckdb", "-o"]:
        outcome = cli(*command, url)
        assert (outcome.code, "hunter2" in outcome.err) == (2, False)
    for key in "store", "report":
        Path("jobs.toml").write_text(f"[jobs.a]\nsource = 'o.csv'\n{key} = '{url}'")
        (outcome,) = ruleduck.run_jobs("jobs.toml")
        assert (outcome.exit_code, "hunter2" in outcome.error) == (2, False)


@pytest.mark.parametrize("name", [r"C:\shop\s.duckdb", "C://shop/s.duckdb", r"\\host\s.duckdb"])
def test_a_windows_path_is_no_url(name):
    assert options.path(name) == name


def test_an_encrypted_database_is_named_as_such():
    with duckdb.connect(config={"autoinstall_known_extensions": False}) as own:
        own.execute("SET force_mbedtls_unsafe = true")  # The other cipher is an extension.
        own.execute("ATTACH 'shop.duckdb' (ENCRYPTION_KEY 'key')")
        own.execute("CREATE TABLE shop.sales AS SELECT 1 AS order_id, 'tea' AS item")
    for store in None, ":memory:":
        with pytest.raises(InputError, match=r'shop\.duckdb", as it is encrypted'):
            ruleduck.mine("shop.duckdb", store=store)
    with duckdb.connect(config={"autoinstall_known_extensions": False}) as own:
        own.execute("SET force_mbedtls_unsafe = true")
        own.execute("ATTACH 'shop.duckdb' (ENCRYPTION_KEY 'key'); USE shop")
        assert ruleduck.mine(own).n_baskets == 1


@pytest.mark.parametrize("name", ["missing", "o.csv"])
def test_an_unusable_temporary_folder_is_named(sales, monkeypatch, name):
    run = ruleduck.mine(sales, min_count=1)
    monkeypatch.setattr(tempfile, "tempdir", str(Path(name).absolute()))
    export = ruleduck.open_store(run.store).export
    for call in lambda: ruleduck.mine(BASKETS), lambda: export("rules.csv"):
        with pytest.raises(InputError, match=f"temporary folder.*{name}.*set TMPDIR"):
            call()


@contextmanager
def full_disk():
    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (0, before[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)


def test_a_full_disk_is_a_limit(sales):
    run = ruleduck.mine(sales, min_count=1)
    results = ruleduck.open_store(run.store)
    calls = [
        lambda: ruleduck.mine(BASKETS),
        lambda: ruleduck.profile(sales),
        lambda: ruleduck.learn(sales, target="item", store=":memory:"),
        lambda: ruleduck.load(sales),
        lambda: ruleduck.demo(),
        lambda: run.rules.write("rules.csv"),
        lambda: run.report(),
        lambda: results.export("rules.xlsx"),
        lambda: results.export("sqlite:///mart.db"),
    ]
    for call in calls:
        with pytest.raises(LimitError, match=r"a disk is full.*TMPDIR"), full_disk():
            call()
    assert sorted(path.name for path in Path().iterdir() if path.stat().st_size) == [
        "o.csv",
        "results.duckdb",
    ]


def test_no_room_for_a_scratch_folder_is_a_limit(monkeypatch):
    def refuse(**_):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    monkeypatch.setattr(tempfile, "mkdtemp", refuse)
    with pytest.raises(LimitError, match="a disk is full"):
        ruleduck.mine(BASKETS)


def test_the_temporary_folders_name_is_no_column(sales, monkeypatch):
    Path("job=etl/item=zzz").mkdir(parents=True)
    monkeypatch.setattr(tempfile, "tempdir", str(Path("job=etl/item=zzz").absolute()))
    run = ruleduck.mine(sales, job="nightly", min_count=1, min_confidence=1)
    ruleduck.open_store(run.store).export("sqlite:///mart.db")
    with closing(sqlite3.connect("mart.db")) as mart:
        assert mart.execute("SELECT job FROM ruleduck_rules").fetchall() == [("nightly",)]
        items = mart.execute("SELECT job, item FROM ruleduck_rule_items ORDER BY item").fetchall()
    assert items == [("nightly", "bun"), ("nightly", "tea")]
