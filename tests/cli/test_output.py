import json
import os
import sys
from pathlib import Path

import pytest
from shorthand import saved

import ruleduck
from ruleduck.cli.cells import cell
from ruleduck.cli.tables import print_table


def test_no_rules_says_which_run_was_read_and_which_has_some(cli, shop):
    cli("mine", shop, "--min-count", 3)
    assert "Run 1 has 2 rules before the filters" in cli("rules", shop, "--min-lift", 9).err
    assert "`ruleduck export` writes xlsx" in cli("rules", shop, "-o", "r.xlsx").err
    assert 'did you mean "hammer"' in cli("rules", shop, "--containing", "hamer").err
    cli("mine", shop, "--min-count", 8)
    said = cli("rules", shop).err
    assert said.startswith("No rules to show. Run 2, of ")
    assert said.endswith("found none. --run 1 has 2.\n")


def test_a_result_of_several_parts_is_written_as_json(cli, shop):
    assert cli("profile", shop, "-o", "p.json", "-q").err == ""
    assert json.loads(Path("p.json").read_text())["n_baskets"] == 8


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("rules shop.duckdb -o r.csv --format table", "is for the screen"),
        ("profile shop.duckdb -o p.csv", "written as JSON"),
        ("profile shop.duckdb -o shop.duckdb --format json", "will not be overwritten"),
        ("profile shop.duckdb -o nowhere/p.json", "cannot write"),
    ],
)
def test_what_cannot_be_written_is_refused(cli, shop, arguments, message):
    outcome = cli(*arguments.split())
    assert (outcome.code, message in outcome.err) == (2, True), outcome.err
    assert [path.name for path in shop.parent.iterdir()] == ["shop.duckdb"]
    assert ruleduck.profile(shop).n_baskets == 8


def test_a_long_list_says_how_much_it_leaves_out():
    assert cell("items", list("x" * 320)) == "{" + "x, " * 12 + "and 308 more}"


def test_a_model_and_its_predictions_are_shown_with_their_evidence(cli):
    rows = (f"{n},1,1,1,1,1,1,1,{'big' if n > 20 else 'small'}\n" for n in range(40))
    table = saved("t.csv", "confidence,a,b,c,d,e,f,g,size\n" + "".join(rows))
    cli("learn", table, "--target", "size", "--cross-validate", 2)
    assert "Accuracy on unseen rows" in cli("model", "results.duckdb").out
    cli("model", "results.duckdb", "--sql", "-o", "m.sql")
    assert Path("m.sql").read_text() == cli("model", "results.duckdb", "--sql").out

    outcome = cli("predict", "results.duckdb", table, "--limit", 40)
    assert outcome.out.splitlines()[-1].split()[0] == "39"
    assert "Not shown: 3 more columns" in outcome.err
    assert "Rule 1: if confidence" in outcome.err


def test_changes_explain_their_marks_and_how_to_test_shifts(cli):
    days = [
        f"{day}-{n},{item},2026-03-{day:02}\n"
        for day in range(1, 12)
        for n in range(9)
        for item in "abc"
    ]
    sales = saved("s.csv", "invoice,sku,day\n" + "".join(days))
    nightly = "mine", sales, "--time", "day", "--window", "5d", "--min-count", 5, "--as-of"
    cli(*nightly, "2026-03-10")
    cli(*nightly, "2026-03-11", "--exclude", "c")
    outcome = cli("changes", "results.duckdb")
    assert "Run the job once with --as-of 2026-03-06" in outcome.out
    assert "A line stands for n_rules rules" in outcome.err
    assert "--exclude was not set, and is now {c}." in outcome.out
    assert "? is not known: in that run, these items were too rare" in outcome.err
    assert cli("changes", "results.duckdb", "--against", "2026-03-10").out == outcome.out
    cli(*nightly, "2026-03-06", "--exclude", "c")
    assert "Not tested" not in cli("changes", "results.duckdb").out


def test_explain_shows_revenue_and_baskets_by_name(cli):
    sales = saved("s.csv", "invoice,sku,name,paid\n1,a,Gin,1200\n1,b,Tonic,2.5\n")
    cli("mine", sales, "--label", "name", "--revenue", "paid", "--min-count", 1)
    shown = " ".join(cli("explain", "results.duckdb", "{Gin} => {Tonic}").out.split())
    assert "revenue 1,202.50" in shown
    assert shown.endswith("invoice labels 1 {Gin, Tonic}")


@pytest.mark.parametrize(
    "arguments",
    [
        "rules results.duckdb -o s.csv",
        "runs results.duckdb -o link.csv",
        "baskets results.duckdb --item a -o s.csv",
        "recommend results.duckdb --carts t.csv -o t.csv",
        "profile t.* -o t.csv --format json",
        "evaluate s.csv t.csv -o t.csv --format json",
        "subgroups t.csv --target sku -o ./t.csv",
    ],
)
def test_an_input_is_not_overwritten(cli, arguments):
    text = "invoice,sku\n1,a\n1,b\n2,a\n2,b\n"
    files = saved("s.csv", text), saved("t.csv", text)
    Path("link.csv").symlink_to("s.csv")
    cli("mine", "s.csv", "--min-count", 1)
    outcome = cli(*arguments.split())
    assert (outcome.code, "is an input" in outcome.err) == (2, True), outcome.err
    assert [Path(each).read_text() for each in files] == [text, text]


def test_an_earlier_output_is_replaced_though_the_source_has_gone(cli):
    cli("mine", saved("s.csv", "invoice,sku\n1,a\n1,b\n"), "--min-count", 1)
    Path("s.csv").unlink()
    assert cli("rules", "results.duckdb", "-o", saved("r.csv", "old")).code == 0
    assert "{a} => {b}" in Path("r.csv").read_text()


def test_the_first_screen_shows_reliable_rules_in_words(cli):
    outcome = cli("mine", saved("b.txt", "gin,tonic\n" * 30 + "tonic\n" * 10 + "tea\n" * 60))
    assert outcome.out.splitlines() == [
        "baskets with  also have  confidence  base rate  lift  count  expected",
        "gin           tonic          100.0%     40.00%  2.50     30        24",
    ]
    assert "100% of the 30 baskets with gin also have tonic, against 40% of all" in outcome.err
    assert cli("rules", "results.duckdb", "--best").out.count("=>") == 1


def test_a_table_leads_with_what_holds_and_a_file_with_the_highest_lift(cli):
    staples = "tea,milk\ntea,jam\njam,milk\n" * 320
    shop = "gin,tonic\n" * 30 + "tonic,tea\n" * 10 + staples + "caviar,soap\n"
    cli("mine", saved("b.txt", shop), "--min-count", 1, "--min-confidence", 0.9)
    assert [line.split() for line in cli("rules", "results.duckdb").out.splitlines()[:2]] == [
        ["rule", "count", "expected", "support", "confidence", "lift", "holds"],
        ["{gin}", "=>", "{tonic}", "30", "1.2", "3.00%", "100.0%", "25.02", "yes"],
    ]
    for options in (["--sort", "lift"], ["--format", "csv"]):
        assert "caviar" in cli("rules", "results.duckdb", *options).out.splitlines()[1]


def test_a_table_shows_the_measures_that_were_asked_for(cli, shop):
    cli("mine", shop, "--min-count", 3)
    lines = cli("rules", shop, "--sort", "p_value", "--at-least", "phi=0.5").out.splitlines()
    assert [line.split()[-2:] for line in lines[:2]] == [["p_value", "phi"], ["0.18", "0.600"]]


def test_explain_prints_the_table_and_strict_json(cli, shop):
    cli("mine", shop, "--min-count", 3)
    lines = cli("explain", shop, "{hammer} => {nails}").out.splitlines()
    assert lines[0].endswith("this could be chance.")
    assert ["".join(line.split()[-3:]) for line in lines[4:7]] == ["303", "235", "538"]
    found = json.loads(cli("explain", shop, "{hammer} => {nails}", "--format", "json").out)
    assert (found["measures"]["conviction"], len(found["baskets"])) == ("Infinity", 3)


def test_on_a_terminal_several_columns_wrap(capsys, monkeypatch):
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    monkeypatch.setitem(os.environ, "COLUMNS", "60")
    print_table([{"a": "left " * 20, "b": "right " * 20, "count": 1}], ["a", "b", "count"])
    lines = capsys.readouterr().out.splitlines()[1:]
    assert max(map(len, lines)) <= 60
    assert ("".join(lines).count("left"), "".join(lines).count("right")) == (20, 20)
