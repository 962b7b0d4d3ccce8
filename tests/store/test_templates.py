"""A template gets what it needs as parameters, and each test of a rule stands in one place."""

import re
from importlib.resources import files
from pathlib import Path

import duckdb
import pytest

import ruleduck
from ruleduck.db import templates
from ruleduck.store import views

SQL = Path(str(files("ruleduck.sql")))
# Sugar is in half of the baskets: all of those with tea, and none of the others.
BASKETS = [["tea", "sugar"]] * 50 + [["milk"]] * 50


def test_no_template_includes_another():
    """An included template would see all of its caller's variables."""
    pages = list(Path(str(files("ruleduck.report"))).rglob("*.html"))
    statements = list(SQL.rglob("*.sql"))
    assert pages and statements
    texts = {path: path.read_text(encoding="utf-8") for path in pages + statements}
    assert [path for path, text in texts.items() if re.search(r"{%[-+]?\s*include\b", text)] == []


@pytest.mark.parametrize("name", sorted(path.name for path in SQL.glob("store/macros/*.sql")))
def test_a_macro_reads_only_its_parameters(name):
    text = (SQL / "store/macros" / name).read_text(encoding="utf-8")
    own_macros = re.findall(r"{% macro (\w+)", text)
    assert templates._environment.undeclared_variables_in_str(text) <= {*own_macros, "range"}


def test_each_file_among_the_views_is_made_in_a_store():
    names = {path.stem for path in SQL.glob("store/views/*.sql")}
    assert names == {*views.BASIC, *views.OTHERS, *views.OF_ITEMS, *views.MACROS}


@pytest.fixture
def nothing_is_significant():
    name = "store/macros/significance.sql"
    text = (SQL / name).read_text(encoding="utf-8")
    templates._environment.add_template(name, text.replace("error_rate = 0.05", "error_rate = -1"))
    yield
    templates._environment.remove_template(name)


def counts_of_significant_rules():
    """The number that each reader finds: Python's, the views and the report."""
    run = ruleduck.mine(BASKETS, min_count=5, store="shop.duckdb")
    counts = [len(run.rules.filter(significant=True)), len(run.best_rules)]
    counts.append(int(run.explain(antecedent="tea", consequent="sugar").measures["is_significant"]))
    counts.append(run.report("shop.html").read_text("utf-8").count("The findings to read first"))
    with duckdb.connect("shop.duckdb") as store:
        for rows in ("rules WHERE is_significant", "best_rules"):
            counts.append(len(store.sql(f"FROM ruleduck.{rows}").fetchall()))
    return counts


def test_every_reader_finds_a_strong_rule_significant():
    assert all(counts_of_significant_rules())


def test_one_edit_changes_significance_for_every_reader(nothing_is_significant):
    assert not any(counts_of_significant_rules())
