import json
import re

from shorthand import saved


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
    assert [re.split("  +", line) for line in lines] == [
        ["method", "hits", "hit rate at 1", "catalogue offered"],
        ["offers", "9", "100.0%", "66.7%"],
        ["rules", "9", "100.0%", "66.7%"],
        ["rules of --max-size 2", "9", "100.0%", "66.7%"],
        ["most popular", "0", "0.0%", "33.3%"],
    ]
    assert json.loads(cli("evaluate", path, "--format", "json").out)["n_held_out"] == 50


def test_offers_shows_the_best_sellers_pages_and_recommend_then_uses_them(cli):
    path = saved("b.txt", "gin,tonic\n" * 10 + "tea,bun\n" * 20 + "tea\n")
    outcome = cli("offers", path, "--shape", "baskets")
    assert outcome.out.splitlines()[:3] == ["item   goes with", "tea    bun", "bun    tea"]
    assert "offers for 4 items and 4 rules for carts from 31 baskets" in outcome.err
    outcome = cli("recommend", "results.duckdb", "--item", "gin", "--no-filler")
    assert outcome.out.splitlines()[1:] == [
        "   1  tonic  rule    {gin} => {tonic}      100.0%  3.10"
    ]
