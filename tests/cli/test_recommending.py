import json
import os
import sys

from shorthand import saved

from ruleduck.cli.tables import print_table


def test_the_first_screen_shows_reliable_rules_in_words(cli):
    outcome = cli("mine", saved("b.txt", "gin,tonic\n" * 30 + "tonic\n" * 10 + "tea\n" * 60))
    assert outcome.out.splitlines() == [
        "baskets with  also have  confidence  base rate  lift  count",
        "gin           tonic          100.0%     40.00%  2.50     30",
    ]
    assert "100% of the 30 baskets with gin also have tonic, against 40% of all" in outcome.err
    assert cli("rules", "results.duckdb", "--best").out.count("=>") == 1


def test_a_table_shows_the_measures_that_were_asked_for(cli, shop):
    cli("mine", shop, "--min-count", 3)
    lines = cli("rules", shop, "--sort", "p_value", "--at-least", "phi=0.5").out.splitlines()
    assert [line.split()[-2:] for line in lines[:2]] == [["p_value", "phi"], ["0.18", "0.600"]]


def test_explain_prints_the_table_and_strict_json(cli, shop):
    cli("mine", shop, "--min-count", 3)
    lines = cli("explain", shop, "{hammer} => {nails}").out.splitlines()
    assert lines[0].endswith("this could be chance.")
    assert ["".join(line.split()[-3:]) for line in lines[3:6]] == ["303", "235", "538"]
    found = json.loads(cli("explain", shop, "{hammer} => {nails}", "--format", "json").out)
    assert (found["measures"]["conviction"], len(found["baskets"])) == ("Infinity", 3)


def test_recommend_for_a_cart_and_for_a_file_of_them(cli, shop):
    cli("mine", shop, "--min-count", 3)
    outcome = cli("recommend", shop, "--item", "hammer", "--item", "pain", "--top", 2)
    assert outcome.out.splitlines() == [
        "rank  item   reason   rule                 confidence  lift",
        "   1  nails  rule     {hammer} => {nails}      100.0%  1.60",
        "   2  paint  popular",
    ]
    assert 'did you mean "paint"' in outcome.err
    carts = saved("carts.csv", "cart,thing\n1,hammer\n2,nails\n")
    options = ["--carts", carts, "--item", "thing", "--basket", "cart", "--top", 1]
    rows = json.loads(cli("recommend", shop, *options, "--format", "json").out)
    assert [(row["cart"], row["item"]) for row in rows] == [(1, "nails"), (2, "hammer")]
    assert "Showing 4 of 7" in cli("recommend", shop, "--carts", shop, "--top", 1).err
    assert cli("recommend", shop).code == 2


def test_evaluate_prints_the_hit_rate_beside_the_baseline(cli):
    path = saved("b.txt", "gin,tonic\n" * 50 + "tea\n" * 200)
    lines = cli("evaluate", path, "--top", 1).out.splitlines()
    assert [line.split()[-1] for line in lines] == ["1", "100.0%", "100.0%", "0.0%"]
    assert json.loads(cli("evaluate", path, "--format", "json").out)["n_held_out"] == 50


def test_on_a_terminal_several_columns_wrap(capsys, monkeypatch):
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    monkeypatch.setitem(os.environ, "COLUMNS", "60")
    print_table([{"a": "left " * 20, "b": "right " * 20, "count": 1}], ["a", "b", "count"])
    lines = capsys.readouterr().out.splitlines()[1:]
    assert max(map(len, lines)) <= 60
    assert ("".join(lines).count("left"), "".join(lines).count("right")) == (20, 20)
