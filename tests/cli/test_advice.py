"""A summary says what to do next, and the commands that it gives work as they are printed."""

import shlex
import shutil

import pytest
from shorthand import saved

import ruleduck

PRODUCTS = "item,category\n1,gin\n2,tonic\n3,tea\n"


@pytest.fixture(scope="module")
def demo_file(tmp_path_factory):
    return ruleduck.demo(tmp_path_factory.mktemp("demo") / "demo.duckdb").store


def sales(*baskets):
    rows = [f"{number},{item}\n" for number, basket in enumerate(baskets) for item in basket]
    return saved("sales.csv", "basket,item\n" + "".join(rows))


@pytest.mark.parametrize(
    "arguments", ["mine --min-support 0.01", "offers", "offers --by store", "substitutes"]
)
def test_the_next_steps_run_as_printed_in_a_store_with_several_jobs(cli, demo_file, arguments):
    shutil.copy(demo_file, "my shop.duckdb")
    said = cli(*arguments.split(), "my shop.duckdb", "--job", "second").err
    steps = said.partition("Next, try:\n")[2].splitlines()
    assert len(steps) >= 2
    for step in steps:
        outcome = cli(*shlex.split(step)[1:])
        assert outcome.code == 0, outcome.err
        assert outcome.out or "run 2" in outcome.err
        assert "has no rule" not in outcome.err


def test_bare_codes_are_told_how_to_get_names(cli):
    path = sales(*["12"] * 40, *["34"] * 40)
    assert "These items are codes" in cli("mine", path).err
    assert "are codes" not in cli("mine", path, "--products", saved("p.csv", PRODUCTS)).err


def test_when_no_rule_holds_the_categories_are_one_option_away(cli):
    path, products = sales("12", "12", "13", "23"), saved("p.csv", PRODUCTS)
    cli("mine", path, "--products", products, "--min-count", 2)
    said = cli("rules", "results.duckdb", "--best").err
    assert "The filters leave 2 rules" in said
    assert 'give --level "category"' in said
    cli("mine", path, "--products", products, "--min-count", 2, "--level", "category")
    assert "{gin} => {tonic}" in cli("rules", "results.duckdb").out
    assert "--level" not in cli("rules", "results.duckdb", "--best").err


def test_a_name_that_several_items_share_is_answered_with_the_best_sellers_first(cli):
    products = saved("p.csv", "item,name\n1,buns\n2,buns\n3,ham\n")
    cli("offers", sales(*["13"] * 10, *["23"] * 20), "--products", products)
    said = cli("recommend", "results.duckdb", "--item", "buns").err
    assert 'did you mean one of "buns (2)", "buns (1)"?' in said
