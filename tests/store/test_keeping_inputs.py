"""No output replaces an input, however it is written and whatever it is called."""

import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import duckdb
import pytest

import ruleduck
from ruleduck import InputError

SALES = "order_id,item\n1,tea\n1,bun\n2,tea\n2,bun\n3,tea\n3,jam\n"
MEMBERS = "age,left\n" + "20,yes\n60,no\n" * 20
MINING = {"min_count": 1, "min_confidence": 0.5}
KEPT = "is an input and will not be overwritten"
JOINS = "would be read as part of the input"


def written(name, text=SALES):
    path = Path(name).absolute()
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    return path


def assert_refused(write, path, words=KEPT):
    before = Path(path).read_bytes()
    with pytest.raises(InputError, match=words):
        write(path)
    assert Path(path).read_bytes() == before


WRITERS = {
    "rules": lambda run: run.rules.write,
    "filtered": lambda run: run.itemsets.filter(limit=1).select("count").write,
    "levels": lambda run: run.levels.write,
    "first rows": lambda run: run.levels.head(1).write,
    "baskets": lambda run: run.baskets(["tea"]).write,
    "offers": lambda run: run.recommend(["tea"]).write,
    "runs": lambda run: ruleduck.open_store(run.store).runs().write,
    "export": lambda run: lambda path: ruleduck.open_store(run.store).export(path, replace=True),
}


@pytest.mark.parametrize("store", [None, ":memory:"])
def test_python_never_writes_over_the_source(store):
    run = ruleduck.mine(written("o.csv"), store=store, **MINING)
    for writer in WRITERS.values():
        assert_refused(writer(run), "o.csv")
        written("other.csv", "old")
        writer(run)("other.csv")
        assert Path("other.csv").read_text() != "old"


def test_an_input_is_known_by_any_name_and_from_any_folder(monkeypatch):
    source = written("data/o [1].csv")
    ruleduck.mine("data/o [1].csv", **MINING)
    Path("soft.csv").symlink_to(source)
    Path("hard.csv").hardlink_to(source)
    Path("linked").symlink_to("data")
    Path("away").mkdir()
    monkeypatch.chdir("away")
    monkeypatch.setenv("HOME", str(source.parent))
    rules = ruleduck.open_store("../results.duckdb").run().rules
    for name in "../soft.csv", "../hard.csv", "../linked/o [1].csv", "../away/../data/o [1].csv":
        assert_refused(rules.write, name)
    with pytest.raises(InputError, match=KEPT):
        rules.write("~/o [1].csv")


@pytest.mark.parametrize("carry", [shutil.copytree, shutil.move])
def test_an_input_that_went_along_with_its_store_is_kept(carry):
    ruleduck.load(written("shop/in/day.csv"), store="shop/s.duckdb")
    ruleduck.mine(written("shop/o.csv"), store="shop/s.duckdb", **MINING)
    carry("shop", "elsewhere")
    for name in "elsewhere/o.csv", "elsewhere/in/day.csv":
        assert_refused(ruleduck.open_store("elsewhere/s.duckdb").run().rules.write, name)


def test_the_inputs_of_every_run_and_load_are_kept(cli):
    ruleduck.mine([written("a.csv"), written("b.csv")], job="listed", plain=True, **MINING)
    ruleduck.mine(str(written("days/1.csv").with_name("?.csv")), job="pattern", **MINING)
    written("products.csv", "item,group\ntea,drinks\nbun,food\njam,food\n")
    ruleduck.mine("a.csv", job="groups", products="products.csv", hierarchy="group", **MINING)
    written("wanted.csv", "item\ntea\nbun\n")
    ruleduck.mine("a.csv", job="where", where="item IN (FROM 'wanted.csv')", **MINING)
    ruleduck.load(written("my loads/day 1.csv"))
    ruleduck.learn(written("members.csv", MEMBERS), target="left", job="model")
    ruleduck.mine(written("page.html"), job="last", **MINING)
    ruleduck.mine("page.html", job="last", force=True, **MINING)
    commands = [
        ["rules", "--job", "last", "-o"],
        ["changes", "--job", "last", "--show", "items", "-o"],
        ["explain", "{bun} => {tea}", "--job", "last", "--format", "json", "-o"],
        ["model", "--sql", "-o"],
        ["export", "--job", "last", "--replace"],
    ]
    names = "b.csv", "days/1.csv", "products.csv", "wanted.csv", "my loads/day 1.csv", "members.csv"
    results = ruleduck.open_store("results.duckdb")
    for name in names:
        before = Path(name).read_text()
        for command, *options in commands:
            outcome = cli(command, "results.duckdb", *options, name)
            assert (outcome.code, KEPT in outcome.err) == (2, True), (command, name, outcome.err)
        assert_refused(results.changes(job="last").crossings.write, name)
        assert Path(name).read_text() == before
    assert_refused(results.run(job="listed").report, "page.html")


def test_the_data_of_a_prediction_and_carts_are_kept(cli):
    model = ruleduck.learn(written("members.csv", MEMBERS), target="left", job="model")
    new, carts = written("new.csv", "age\n20\n"), written("carts.csv")
    assert_refused(model.predict("new.csv").write, new)
    assert_refused(ruleduck.predict("results.duckdb", "new.csv").head(1).write, new)
    assert KEPT in cli("predict", "results.duckdb", "new.csv", "-o", new).err
    run = ruleduck.mine(written("o.csv"), **MINING)
    assert_refused(run.recommend(carts="carts.csv").write, carts)
    assert KEPT in cli("recommend", "results.duckdb", "--carts", carts, "-o", carts).err
    assert KEPT in cli("profile", carts, "--format", "json", "-o", carts).err
    assert_refused(run.baskets(["tea"], source=written("moved.csv")).write, "moved.csv")


def test_a_file_behind_a_view_or_a_relation_is_kept(connection):
    written("o.csv")
    with duckdb.connect("lake.duckdb") as lake:
        lake.execute("CREATE VIEW sales AS FROM read_csv('o.csv')")
    assert_refused(ruleduck.mine("lake.duckdb", **MINING).rules.write, "o.csv")
    assert_refused(ruleduck.mine(connection.read_csv("o.csv"), **MINING).rules.write, "o.csv")


def test_a_model_writes_its_predictions_after_its_connection_is_closed():
    with duckdb.connect() as connection:
        connection.read_csv(str(written("members.csv", MEMBERS))).create("members")
        model = ruleduck.learn(connection, target="left")
    model.predict("members.csv").write("scores.csv")
    assert len(Path("scores.csv").read_text().splitlines()) == 41


@pytest.mark.parametrize("pattern", ["in/*.csv", "in/**/*.csv", "i?/**"])
def test_no_output_joins_a_pattern_that_was_mined(pattern):
    written("in/1.csv")
    run = ruleduck.mine(pattern, **MINING)
    with pytest.raises(InputError, match=JOINS):
        run.rules.write("in/rules.csv")
    run.rules.write("rules.csv")
    assert [path.name for path in Path("in").iterdir()] == ["1.csv"]


def test_a_pattern_that_failed_does_not_close_its_folder():
    run = ruleduck.mine(written("o.csv"), **MINING)
    with pytest.raises(InputError):
        ruleduck.mine("*.csv", item="missing")
    run.rules.write("rules.csv")
    assert Path("rules.csv").exists()


@pytest.mark.parametrize("check", [True, False])
@pytest.mark.parametrize(
    ("keys", "words"),
    [
        ('load = "in/*.csv"\nexport = "in/rules.csv"', JOINS),
        ('source = "in/*"\nreport = "in/page.html"', JOINS),
        ('source = "in/1.csv"\nexport = "later/rules.csv"', JOINS),
        ('source = "in/1.csv"\nexport = { to = "in/1.csv", replace = true }', KEPT),
        (
            'source = "in/1.csv"\nexport = { to = "jobs.toml", format = "csv", replace = true }',
            KEPT,
        ),
    ],
)
def test_a_job_writes_over_and_into_no_input_of_its_file(keys, words, check):
    written("shop/in/1.csv")
    Path("shop/later").mkdir()
    text = f'min_count = 1\n[jobs.a]\n{keys}\n[jobs.b]\nload = "later/*.csv"\n'
    file = written("shop/jobs.toml", text)
    (outcome,) = ruleduck.run_jobs(file, job="a", check=check)
    assert (outcome.exit_code, words in outcome.error) == (2, True), outcome.error
    assert [path.read_text() for path in Path("shop").glob("*/*")] == [SALES]
    assert file.read_text() == text


def test_a_store_is_only_ever_a_duckdb_file(cli):
    source = written("o.txt")
    Path("link.duckdb").symlink_to(written("o.csv"))
    for store in source, "link.duckdb":
        for command in ["mine", source, "--store"], ["load", source, "--store"], ["demo"], ["runs"]:
            assert "is not a DuckDB database" in cli(*command, store).err
    assert source.read_text() == Path("o.csv").read_text() == SALES


def test_a_store_and_its_log_are_never_written_over():
    rules = ruleduck.mine(written("o.csv"), **MINING).rules
    Path("alias.csv").hardlink_to("results.duckdb")
    for name in "results.duckdb", "results.duckdb.wal", "alias.csv":
        with pytest.raises(InputError, match="is a DuckDB database, its log"):
            rules.write(name, "csv")


READERS = {
    "mined": lambda: ruleduck.mine("shop.db", **MINING),
    "by URL": lambda: ruleduck.mine("sqlite:///shop.db", table="SHOP_RULES", **MINING),
    "queried": lambda: ruleduck.mine("shop.db", query='SELECT * FROM "shop_rules"', **MINING),
    "learnt": lambda: ruleduck.learn("shop.db", target="item"),
    "loaded": lambda: ruleduck.load("shop.db"),
}


@pytest.mark.parametrize("read", READERS.values(), ids=READERS)
def test_an_export_never_replaces_a_table_that_was_read(read):
    rows = [(1, "tea"), (1, "bun"), (2, "tea")]
    with closing(sqlite3.connect("shop.db")) as shop, shop:
        shop.execute("CREATE TABLE shop_rules (order_id, item)")
        shop.executemany("INSERT INTO shop_rules VALUES (?, ?)", rows)
    read()
    ruleduck.mine(written("o.csv"), **MINING)
    results = ruleduck.open_store("results.duckdb")
    with pytest.raises(InputError, match=f'table "shop_rules" {KEPT}'):
        results.export("sqlite:///./shop.db", prefix="shop_", replace=True)
    assert results.export("sqlite:///shop.db").status == "written"
    assert results.export("sqlite:///mart.db", prefix="shop_").status == "written"
    with closing(sqlite3.connect("shop.db")) as shop:
        assert shop.execute("SELECT * FROM shop_rules").fetchall() == rows
