"""A run of `offers` in a store, a job file and an export, beside runs of `mine`."""

import csv
import json
import zipfile
from pathlib import Path

import duckdb
import pytest
import sqlalchemy as sa
from shorthand import baskets, saved

import ruleduck
from ruleduck.store.retention import TABLES_OF_RUNS

CUSTOMER = "ann@example.org"
JOBS = """
source = "sales.csv"
store = "s.duckdb"
min_count = 2

[jobs.rules]
report = "rules.html"

[jobs.pages]
command = "offers"
customer = "email"
never-offer = ["r"]
keep_runs = 1
min_baskets = 10
export = ["offers.csv", "sqlite:///mart.db"]
"""


def sales(text="pqr*30 x*30"):
    rows = [f"{key},{item},{CUSTOMER}" for key, each in enumerate(baskets(text)) for item in each]
    return saved("sales.csv", "\n".join(["order,item,email", *rows]))


def exported(name="offers.csv"):
    with Path(name).open() as file:
        return [row["item"] + row["offer"] for row in csv.DictReader(file)]


def in_table(url):
    with sa.create_engine(url, poolclass=sa.NullPool).connect() as connection:
        rows = connection.execute(sa.text("SELECT item, offer FROM ruleduck_offers"))
        return sorted(map("".join, rows))


@pytest.fixture
def both(cli):
    """A store whose default job has mined twice, and then made offers with histories."""
    for command in ("mine", "mine", "offers"):
        outcome = cli(command, sales(), "--store", "s.duckdb", "--customer", "email")
        assert outcome.code == 0, outcome.err
    return ruleduck.open_store("s.duckdb")


def test_offers_displace_no_rules_and_rules_no_offers(both, cli):
    for command in ("rules", "itemsets", "changes"):
        assert cli(command, "s.duckdb").code == 0
    assert "from run 2, of `ruleduck mine`" in cli("report", "s.duckdb").err
    assert CUSTOMER not in Path("report.html").read_text()
    assert "offers" in cli("runs", "s.duckdb").out
    ruleduck.mine(sales(), store="s.duckdb")
    assert both.prune(1) == [1, 2]
    with duckdb.connect("s.duckdb") as store:
        for view, run_id in {"offers": 3, "rules": 4, "itemsets": 4}.items():
            assert store.sql(f"SELECT DISTINCT run_id FROM ruleduck.{view}").fetchall() == [
                (run_id,)
            ]


def test_a_pruned_run_leaves_no_history_behind(both):
    ruleduck.offers(sales(), store="s.duckdb", keep_runs=1)
    with duckdb.connect("s.duckdb") as store:
        with_runs = store.sql(
            "SELECT table_name FROM duckdb_columns() SEMI JOIN duckdb_tables() USING (table_oid) "
            "WHERE column_name = 'run_id'"
        )
        assert {name for (name,) in with_runs.fetchall()} == set(TABLES_OF_RUNS)
        assert store.sql("FROM ruleduck.stored_histories").fetchall() == []


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("rules s.duckdb", "`ruleduck recommend` shows its run of `ruleduck offers`"),
        ("changes s.duckdb", "no run of `ruleduck mine`"),
        ("export s.duckdb o.csv --view rules", "no run of `ruleduck mine`"),
        ("export s.duckdb o.csv --min-lift 2", "--min-lift chooses rules"),
        ("export s.duckdb o.pmml", "not offers"),
        ("export s.duckdb o.csv --segment north", "no segment"),
        ("recommend s.duckdb --customer ann", "with --customer"),
    ],
)
def test_a_store_of_offers_alone_says_what_it_cannot_give(cli, arguments, message):
    ruleduck.offers(sales(), store="s.duckdb")
    outcome = cli(*arguments.split())
    assert outcome.code == 2 and message in outcome.err


def test_an_export_is_of_rules_unless_offers_are_asked_for_and_names_no_customer(both):
    assert both.export("rules.csv").run_id == 2
    assert both.export("by_id.csv", run=3, limit=2).run_id == 3
    assert len(exported("by_id.csv")) == 2
    for name in ("offers.csv", "offers.xlsx", "sqlite:///mart.db"):
        assert both.export(name, view="offers").status == "written"
        assert both.export(name, view="offers").status == "unchanged"
    assert (
        sorted(exported()) == in_table("sqlite:///mart.db") == ["pq", "pr", "qp", "qr", "rp", "rq"]
    )
    with zipfile.ZipFile("offers.xlsx") as book:
        parts = b"".join(map(book.read, book.namelist()))
    assert b'name="offers"' in parts
    for content in (parts, Path("offers.csv").read_bytes(), Path("mart.db").read_bytes()):
        assert CUSTOMER.encode() not in content


@pytest.mark.parametrize("server", ["postgres", "mariadb"])
def test_offers_and_rules_of_one_job_share_a_server(both, request, server):
    url = request.getfixturevalue(server)("SELECT 1")
    both.export(url, view="offers")
    both.export(url)
    assert len(in_table(url)) == 6
    assert both.export(url, view="offers").status == "unchanged"


def test_a_job_publishes_offers_and_keeps_them_through_a_broken_feed(cli):
    sales()
    saved("jobs.toml", JOBS)
    assert cli("run", "jobs.toml", "--check").code == 0
    jobs = json.loads(cli("run", "jobs.toml", "--format", "json").out)["jobs"]
    assert [job["status"] for job in jobs] == ["succeeded", "succeeded"]
    assert sorted(exported()) == in_table("sqlite:///mart.db") == ["pq", "qp", "rp", "rq"]
    assert "history" in cli("recommend", "s.duckdb", "--customer", CUSTOMER).out

    sales("xy*9")
    outcome = cli("run", "jobs.toml", "pages")
    assert outcome.code == 1 and "--min-baskets is 10" in outcome.err
    assert len(exported()) == 4
    sales("xy*9 z*9")
    assert cli("run", "jobs.toml", "pages", "--force").code == 0
    assert exported() == in_table("sqlite:///mart.db") == ["xy", "yx"]


def test_a_source_with_no_baskets_replaces_no_offers(both):
    with pytest.raises(ruleduck.GuardError, match="earlier results stay"):
        ruleduck.offers(sales(), store="s.duckdb", where="false")
    assert both.run(kind="offers").run_id == 3


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ('export = {to = "o.csv", view = "offers"}', '`ruleduck mine` makes no view "offers"'),
    ],
)
def test_a_job_that_cannot_publish_is_refused_before_it_runs(keys, message):
    sales()
    (outcome,) = ruleduck.run_jobs(saved("jobs.toml", f'[jobs.a]\nsource = "sales.csv"\n{keys}'))
    assert message in outcome.error and not Path("results.duckdb").exists()
