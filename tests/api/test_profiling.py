import json
from pathlib import Path

from shorthand import baskets, saved

import ruleduck

SALES = "order,item,qty\n1,p,1\n1,p,2\n1,q,1\n2,p,-1\n3,,1\n,q,1\n4,p,1\n"


def test_a_profile_counts_what_needs_a_decision(cli):
    found = json.loads(cli("profile", saved("s.csv", SALES), "--format", "json").out)
    assert {name: value for name, value in found.items() if name.startswith("n_")} == {
        "n_rows": 7,
        "n_rows_without_key": 1,
        "n_rows_without_item": 1,
        "n_repeats": 1,
        "n_negative_rows": 1,
        "n_baskets": 3,
        "n_empty_baskets": 1,
        "n_items": 2,
    }
    assert [tuple(row.values()) for row in found["sizes"]] == [("0", 1), ("1", 1), ("2", 1)]
    assert found["top_items"][0] == {"item": "p", "label": None, "count": 2, "support": 2 / 3}
    assert list(Path().iterdir()) == [Path("s.csv")]
    assert ruleduck.profile("s.csv", plain=True).n_baskets == 4


def test_each_support_keeps_what_mining_would():
    data = baskets("pqr*2 pq*8 ps*5 t*35 p*50")
    supports = ruleduck.profile(data).supports
    assert [row["min_count"] for row in supports] == [50, 20, 10, 5, 2]
    for row in supports:
        sizes = [each["size"] for each in ruleduck.mine(data, min_support=row["support"]).itemsets]
        assert (row["n_items"], row["n_pairs"]) == (sizes.count(1), sizes.count(2))


def test_a_source_with_no_rows_has_a_profile(cli):
    outcome = cli("profile", saved("s.csv", "order,item\n"))
    assert (outcome.code, outcome.out.splitlines()[2].split()) == (0, ["baskets", "0"])
