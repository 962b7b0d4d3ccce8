import hashlib
import math
import random
from collections import Counter
from datetime import date, timedelta
from pathlib import Path

import pyarrow as pa
import pytest
from oracle import rules_of
from shops import as_lines, random_baskets
from shorthand import baskets, saved

import ruleduck


def md5(*parts):
    return hashlib.md5(":".join(map(str, parts)).encode()).hexdigest()


@pytest.mark.parametrize("seed", range(6))
def test_hit_rates_are_those_of_brute_force(seed):
    shop, chance, is_timed = random_baskets(seed, 103), random.Random(seed), seed % 2
    days = [date(2026, 1, 1) + timedelta(chance.randrange(30)) for _ in shop]
    lines = [
        {"basket": key, "item": item, **({"day": days[key]} if is_timed else {})}
        for key, basket in enumerate(shop)
        for item in basket or [None]
    ]
    chance.shuffle(lines)
    found = ruleduck.evaluate(
        pa.Table.from_pylist(lines), min_count=4, min_confidence=0.5, top=2, holdout=0.3, seed=seed
    )

    keys = sorted(range(103), key=lambda key: (days[key], key) if is_timed else md5(seed, key))
    n_training = 103 - math.ceil(103 * 0.3)
    training = [shop[key] for key in keys[:n_training]]
    rules, counts = rules_of(training, 4, 0.5), Counter(item for each in training for item in each)
    popular = sorted(counts, key=lambda item: (-counts[item], item))
    tested, hits, popular_hits = [key for key in keys[n_training:] if len(shop[key]) > 1], 0, 0
    for key in tested:
        hidden = min(shop[key], key=lambda item: md5(md5(seed, key), item))
        cart = set(shop[key]) - {hidden}
        ranked = sorted(
            (-both / of_left, -both, len(left), right[0])
            for (left, right), (both, of_left, *_) in rules.items()
            if set(left) <= cart and len(right) == 1
        )
        offered = [each[-1] for each in ranked] + [item for item in popular if counts[item] >= 4]
        hits += hidden in [item for item in dict.fromkeys(offered) if item not in cart][:2]
        popular_hits += hidden in [item for item in popular if item not in cart][:2]

    assert (found.n_training, found.run.n_baskets) == (n_training, n_training)
    assert (found.n_tested, found.n_hits, found.n_popular_hits) == (len(tested), hits, popular_hits)
    assert found.hit_rate == hits / len(tested)
    assert found.held_out_from == (days[keys[n_training]] if is_timed else None)


def test_the_last_baskets_of_a_file_teach_nothing_and_nothing_is_stored():
    rows = [f"{key},{item},25/0{9 - key}/2026" for key in range(1, 6) for item in "pq"]
    path = saved("s.csv", "\n".join(["order,item,when", *rows, "0,x,25/09/2026", "0,y,25/09/2026"]))
    found = ruleduck.evaluate(path, time="when", holdout=0.1, min_count=1)
    assert (found.split, found.held_out_from) == ("time", date(2026, 9, 25))
    assert (found.n_tested, found.hit_rate, found.coverage) == (1, 0, 0)
    assert list(Path().iterdir()) == [path]


def test_each_segment_is_tested_with_its_own_rules_and_popular_items():
    shops = {"x": baskets("pq*30"), "y": baskets("pr*30"), None: baskets("ps*30")}
    found = ruleduck.evaluate(as_lines(shops), by="store", top=1, min_count=2)
    assert (found.n_tested, found.hit_rate, found.popular_hit_rate) == (18, 1, 1)


@pytest.mark.parametrize(
    ("shop", "options", "message"),
    [
        ("p*9", {}, "nothing to test"),
        ("pq", {}, "nothing to test"),
        ("pq*9", {"holdout": 1}, "below 1"),
        ("pq*9", {"split": "time"}, "needs --time"),
        ("pq*9", {"time": "store"}, "date"),
        ("pq*9", {"store": "kept.duckdb"}, "stores nothing"),
    ],
)
def test_a_trial_that_cannot_be_made_is_refused(shop, options, message):
    with pytest.raises(ruleduck.InputError, match=message):
        ruleduck.evaluate(as_lines({"x": baskets(shop)}), **options)


def test_open_thresholds_are_compared_with_pairs():
    data = [["gin", "tonic", "lime"], ["tea", "milk"]] * 50
    assert ruleduck.evaluate(data, min_count=2).n_pair_hits is None
    found = ruleduck.evaluate(data, top=1)
    assert found.n_pair_hits == ruleduck.evaluate(data, top=1, max_size=2).n_hits == 20


def test_the_search_is_steered_by_labels_and_customers():
    rows = [(key, item, name, key % 3) for key in range(50) for item, name in enumerate("xy")]
    lines = pa.table(list(zip(*rows, strict=True)), names=["basket", "item", "name", "who"])
    options = {"item": "item", "label": "name", "consequent": "y", "customer": "who"}
    assert ruleduck.evaluate(lines, min_customers=3, **options).n_rules == 1
    assert ruleduck.evaluate(lines, min_customers=4, **options).n_rules == 0


def test_items_may_have_their_names_and_categories_from_the_products():
    products = saved("products.csv", "item,name,category\n1,gin,spirits\n2,tonic,mixers\n")
    lines = as_lines({"": baskets("12*50")})
    found = ruleduck.evaluate(lines, products=products, consequent="tonic")
    assert [rule["rule"] for rule in found.run.rules] == ["{gin} => {tonic}"]
    found = ruleduck.evaluate(lines, products=products, level="category", consequent="mixers")
    assert [rule["rule"] for rule in found.run.rules] == ["{spirits} => {mixers}"]


def test_offers_are_compared_by_their_hits_their_breadth_and_what_is_new_to_a_customer():
    # In the end Ann and Bob buy as they always have, and Cy buys as Ann does.
    visits = [("ann", "pq"), ("bob", "rs"), ("cy", "x"), ("dee", "xy")] * 9
    visits += [("ann", "pq"), ("ann", "pq"), ("bob", "rs"), ("cy", "pq")]
    rows = [
        {"basket": key, "item": item, "customer": who, "day": date(2026, 1, 1) + timedelta(key)}
        for key, (who, basket) in enumerate(visits)
        for item in basket
    ]
    lines = pa.Table.from_pylist(rows)
    found = ruleduck.evaluate(lines, top=1, holdout=0.1, min_support=0.1)
    offers, rules, popular = found.scores
    assert (offers.method, rules.method, popular.method) == ("offers", "rules", "most popular")
    assert (found.offers_hit_rate, offers.n_hits, offers.new_hit_share) == (1, 4, 0.25)
    assert offers.catalogue_share == rules.catalogue_share > popular.catalogue_share == 1 / 6
    assert (popular.n_hits, popular.new_hit_share) == (0, None)
    assert "customer" not in found.offer_run.settings

    found = ruleduck.evaluate(
        lines, top=9, holdout=0.1, customer="customer", never_offer=list("pq")
    )
    assert found.scores[0].method == "offers with history"
    assert {score.n_hits for score in found.scores} == {1}
