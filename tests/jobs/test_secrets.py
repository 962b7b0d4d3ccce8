"""The value of a job's variable is used, and is neither stored nor shown."""

import json
import logging
import re
import sqlite3
import traceback
import zipfile
from contextlib import closing
from pathlib import Path

import duckdb
import pytest

import ruleduck
from ruleduck.privacy import variables

TOKEN = "swordfish-4f9a7c21e8"
SALES = [(1, "tea"), (1, "bun"), (2, "tea"), (2, "bun"), (3, "tea"), (3, "jam")]
OUTPUTS = """
store = "s.duckdb"
min_count = "${COUNT}"
report = "page.html"
export = ["rules.xlsx", "rules.pmml", "rules.csv", "sqlite:///mart.db"]
"""


@pytest.fixture(autouse=True)
def shop(monkeypatch, caplog):
    caplog.set_level(logging.DEBUG, "ruleduck")
    monkeypatch.setenv("TOKEN", TOKEN)
    monkeypatch.setenv("COUNT", "1")
    Path("private").mkdir()
    Path("private/o.csv").write_text("order_id,item\n" + "".join(f"{b},{i}\n" for b, i in SALES))
    Path("private/groups.csv").write_text("item,aisle\ntea,drinks\nbun,food\njam,food\n")
    with closing(sqlite3.connect("shop.db")) as database, database:
        database.execute("CREATE TABLE sales (order_id, item)")
        database.executemany("INSERT INTO sales VALUES (?, ?)", SALES)
    with duckdb.connect("shop.duckdb") as database:
        database.read_csv("private/o.csv").create("sales")


def run_job(keys, outputs='store = "s.duckdb"\nmin_count = 1'):
    Path("jobs.toml").write_text(f"{outputs}\n[jobs.a]\n{keys}\n")
    (outcome,) = ruleduck.run_jobs("jobs.toml")
    return outcome


def stored():
    with duckdb.connect("s.duckdb", read_only=True) as store:
        tables = store.sql("SELECT schema_name, table_name FROM duckdb_tables()").fetchall()
        return str([store.sql(f"FROM {schema}.{name}").fetchall() for schema, name in tables])


def published():
    with zipfile.ZipFile("rules.xlsx") as book:
        parts = [book.read(name) for name in book.namelist()]
    parts += [
        Path(name).read_bytes() for name in ("page.html", "rules.pmml", "rules.csv", "mart.db")
    ]
    return b"".join(parts).decode(errors="replace")


def latest():
    return ruleduck.open_store("s.duckdb").run()


@pytest.mark.parametrize(
    "keys",
    [
        """source = "shop.duckdb"\nwhere = "item != '${TOKEN}'" """,
        """source = "shop.duckdb"\nquery = "FROM sales WHERE item != 'x${TOKEN}y'" """,
        """source = "private/*o.csv"\nexclude = ["${TOKEN}"]\nmissing = "${TOKEN}" """,
        """load = { source = "shop.db", where = "item != '${TOKEN}'" }""",
        """load = { source = "shop.db", query = "SELECT * FROM sales WHERE '${TOKEN}' > ''" }""",
    ],
)
def test_only_the_name_is_kept_or_shown(keys, caplog):
    outcomes = [run_job(keys, OUTPUTS), run_job(keys, OUTPUTS)]
    assert [each.status for each in outcomes] == ["succeeded", "skipped"], outcomes
    assert (latest().n_baskets, latest().settings["min_count"]) == (3, 1)
    assert "${TOKEN}" in stored()
    for text in stored(), published(), caplog.text, str(outcomes):
        assert "swordfish" not in text


@pytest.mark.parametrize(
    "keys",
    [
        """source = "shop.duckdb"\nwhere = "order_id = '${TOKEN}'" """,
        """source = "shop.duckdb"\nwhere = "${TOKEN} = 1" """,
        """source = "shop.duckdb"\nquery = "FROM read_csv('${TOKEN}.csv')" """,
        """source = "shop.db"\nquery = "SELECT * FROM [${TOKEN}]" """,
        """source = "shop.db"\ntable = "${TOKEN}" """,
        """source = "shop.db"\nitem = "${TOKEN}" """,
        """source = "shop.db"\nmin_lift = "${TOKEN}" """,
        """load = { source = "shop.db", where = "'a' '${TOKEN}'" }""",
        """source = "nosuch://${TOKEN}@host/db?auth=${TOKEN}" """,
        """source = "shop.db"\nexport = "nosuch://host/db?auth=${TOKEN}" """,
    ],
)
def test_an_error_names_the_variable(keys, caplog):
    ruleduck.mine("shop.db", store="s.duckdb")
    outcome = run_job(keys)
    assert (outcome.status, "${TOKEN}" in outcome.error) == ("failed", True), outcome.error
    assert not re.search("swordfish|7c21e8", outcome.error + stored() + caplog.text)


@pytest.mark.parametrize(
    ("value", "message", "shown"),
    [
        ("1", "run 1 has no column '1'", "run 1 has no column '${TOKEN}'"),
        ("north", "northern is not NORTH", "northern is not ${TOKEN}"),
        ("TOKEN", "${TOKEN} or TOKEN", "${TOKEN} or ${TOKEN}"),
        ('a"b\ncd', 'no "a\\"b\\ncd" in a"b cd', 'no "${TOKEN}" in ${TOKEN}'),
        ("k" * 30 + "z" * 90, f"near '{'k' * 30}zz' at line 1", "near '${TOKEN}' at line 1"),
        ("", "nothing '' to hide", "nothing '' to hide"),
    ],
)
def test_a_value_is_found_as_messages_spell_it(monkeypatch, value, message, shown):
    monkeypatch.setenv("TOKEN", value)
    assert variables.Secrets(["x = '${TOKEN}'"]).concealed(message) == shown


def test_a_new_value_is_mined_and_named_by_changes(monkeypatch):
    keys = """source = "shop.duckdb"\nwhere = "item != '${TOKEN}'" """
    first = run_job(keys, 'store = "s.duckdb"')
    results, pinned = ruleduck.open_store("s.duckdb"), latest().min_count
    ruleduck.run_jobs("jobs.toml", force=True)
    assert results.changes().health["settings"] == {}
    monkeypatch.setenv("TOKEN", "marlin")
    second = run_job(keys, 'store = "s.duckdb"')
    assert (first.status, second.status, latest().min_count) == ("succeeded", "succeeded", pinned)
    assert any(notice.startswith("Keeping") for notice in second.notices)
    changed = results.changes().health["settings"]
    assert list(changed) == ["where"]
    assert "marlin" not in str(changed)


@pytest.mark.parametrize(
    ("setting", "text"), [("exclude", "${ITEM}"), ("where", "item != '${ITEM}'")]
)
def test_an_item_that_a_new_value_keeps_out_has_not_stopped_selling(monkeypatch, setting, text):
    for item in "cake", "bun":
        monkeypatch.setenv("ITEM", item)
        run_job(f'source = "shop.duckdb"\n{setting} = "{text}"')
    changes = ruleduck.open_store("s.duckdb").changes()
    assert list(changes.items) == []
    assert [(row["item"], row["setting"]) for row in changes.affected] == [("bun", setting)]


def test_the_source_is_read_again_with_the_environments_value(cli, monkeypatch, caplog):
    monkeypatch.setenv("LEFT_OUT", "3")
    run_job("""source = "shop.duckdb"\nwhere = "order_id != '${LEFT_OUT}' AND '$${X}' != ''" """)
    assert len(latest().baskets(["tea"])) == 2
    assert "another value" not in caplog.text

    monkeypatch.setenv("LEFT_OUT", TOKEN)
    with pytest.raises(ruleduck.RuleduckError, match="LEFT_OUT") as failure:
        list(latest().baskets(["tea"]))
    assert "swordfish" not in "".join(traceback.format_exception(failure.value))
    assert "--where has another value than in run 1" in caplog.text

    monkeypatch.delenv("LEFT_OUT")
    outcome = cli("baskets", "s.duckdb", "--item", "tea")
    assert (outcome.code, "variable LEFT_OUT is not set" in outcome.err) == (2, True)
    assert "variable LEFT_OUT is not set" in cli("explain", "s.duckdb", "{bun} => {tea}").err
    assert [row["item"] for row in latest().recommend(["bun"], top=1)] == ["tea"]


def test_text_that_only_looks_like_a_variable_is_read_again_as_it_is():
    ruleduck.mine("shop.duckdb", store="s.duckdb", where="'${TOKEN}' LIKE '$%'")
    assert len(latest().baskets(["tea"])) == 3


def test_a_value_that_earlier_runs_kept_is_concealed_by_the_next():
    run_job(f"""source = "shop.duckdb"\nwhere = "item != '{TOKEN}'" """)
    assert TOKEN in stored()
    assert run_job("""source = "shop.duckdb"\nwhere = "item != '${TOKEN}'" """).status == "skipped"
    assert TOKEN not in stored()


def loaded():
    with duckdb.connect("s.duckdb", read_only=True) as store:
        return sorted(store.sql("SELECT order_id, item FROM sales").fetchall())


def test_a_load_that_was_named_with_the_value_is_not_doubled():
    ruleduck.load(Path("shop.db").absolute(), store="s.duckdb", where=f"item != '{TOKEN}'")
    with closing(sqlite3.connect("shop.db")) as database, database:
        database.execute("INSERT INTO sales VALUES (4, 'tea')")
    run_job("""load = { source = "shop.db", where = "item != '${TOKEN}'" }""")
    assert loaded() == sorted([*SALES, (4, "tea")])
    assert TOKEN not in stored()


def test_loads_with_other_values_keep_each_others_rows(monkeypatch):
    for order in "1", "2", "3", "2":
        monkeypatch.setenv("ORDER", order)
        run_job("""load = { source = "shop.db", where = "order_id = ${ORDER}" }""")
    assert loaded() == sorted(SALES)


def test_a_new_token_does_not_load_the_same_rows_again(monkeypatch):
    for token in TOKEN, "marlin":
        monkeypatch.setenv("TOKEN", token)
        run_job("""load = { source = "shop.db", where = "item != '${TOKEN}'" }""")
    assert loaded() == sorted(SALES)


def test_a_whole_url_in_a_variable_is_kept_by_its_name(postgres, monkeypatch, caplog):
    url = postgres("CREATE TABLE sales AS SELECT 1 AS order_id, 'tea' AS item")
    monkeypatch.setenv("WAREHOUSE", url)
    outcome = run_job('source = "${WAREHOUSE}"\ntable = "sales"\nexport = "${WAREHOUSE}"')
    assert (latest().source, outcome.exported[0].target) == ("${WAREHOUSE}", "${WAREHOUSE}")
    assert "postgresql" not in stored() + caplog.text
    assert len(latest().baskets(["tea"])) == 1


def test_nothing_that_is_published_names_a_folder():
    keys = """source = "private/o*.csv"\nproducts = "private/groups.csv"\nhierarchy = "aisle" """
    where = f"""where = "item != '{Path("private/o.csv").absolute()}'" """
    assert run_job(f"{keys}\n{where}", OUTPUTS).status == "succeeded"
    assert Path.cwd().name not in published()
    assert json.dumps({"products": "groups.csv"})[1:-1] in published()
