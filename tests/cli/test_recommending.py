import json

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
    assert [line.split()[-1] for line in lines] == ["1", "100.0%", "100.0%", "0.0%"]
    assert json.loads(cli("evaluate", path, "--format", "json").out)["n_held_out"] == 50
