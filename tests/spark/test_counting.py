"""Every way of counting gives the rows on Spark that it gives on DuckDB, and by brute force."""

import math
import random

import oracle
import pyarrow as pa
import pytest
from planted import lines, plant, unrelated
from shorthand import random_baskets

from ruleduck.apriori import covers, layouts
from ruleduck.apriori.lists import on_cluster
from ruleduck.apriori.steering import budget


def lines_of(data, **more):
    return [
        {"basket": key, "item": item, **more}
        for key, basket in enumerate(data)
        for item in basket or [None]
    ]


def statements(run):
    return "".join(row["sql"] for row in run.levels)


@pytest.mark.parametrize(
    "plan", ["plain", "pairs then plain", "screened, projected", "hashed, projected"], indirect=True
)
def test_every_plan_is_exact(on_both, plan, monkeypatch):
    monkeypatch.setattr(on_cluster, "BASKETS_PER_TASK", 200)
    data = random_baskets(3, 1100)
    run = on_both(lines_of(data), min_count=90, min_confidence=0.7, max_size=4)
    assert oracle.stored_itemsets(run.itemsets) == oracle.itemsets_of(data, 90, 4)
    assert all(f"/{step}\n" in statements(run) for step in plan)


@pytest.mark.parametrize("plan", ["plain", "hashed, projected"], indirect=True)
def test_segments_with_many_statements_a_level(on_both, plan, monkeypatch):
    monkeypatch.setattr(covers, "CANDIDATES_PER_STATEMENT", 100)
    sizes = {"north": 130, "North": 25, "": 64, None: 31}
    rows = [row for name, n in sizes.items() for row in lines_of(random_baskets(n, n), store=name)]
    run = on_both(rows, by="store", min_support=0.2, min_confidence=0.8, max_size=4)
    assert {row["segment"] for row in run.rules} == set(sizes)


def test_each_segment_is_given_the_same_count_on_both(on_both, monkeypatch):
    monkeypatch.setattr(budget, "CHOSEN_RULES", 600)
    sizes = {"north": 130, "south": 25, None: 8}
    rows = [row for name, n in sizes.items() for row in lines_of(random_baskets(n, n), store=name)]
    run = on_both(rows, by="store")
    assert len({row["min_count"] for row in run.segments}) > 1


def test_the_same_segments_differ(on_both):
    shop = plant(unrelated(0, 600, 12), ["kayak", "paddle"], 0.2) + unrelated(1, 600, 12)
    products = pa.table({"item": ["kayak", "paddle"], "name": ["Kayak", "Paddle"]})
    sales = lines(shop, store=["north"] * 600 + ["south"] * 600)
    run = on_both(sales, by="store", products=products, label="name", min_count=30, max_size=2)
    assert {row["label"] for row in run.segment_differences} == {"Kayak", "Paddle"}


def test_a_huge_basket_is_shared_out(on_both, monkeypatch):
    monkeypatch.setattr(on_cluster, "HEADS_PER_TASK", 7)
    monkeypatch.setattr(layouts, "plain_cost", lambda *_, **__: math.inf)
    generator, items = random.Random(0), [f"item {number}" for number in range(150)]
    patterns = [generator.sample(items, 5) for _ in range(60)]
    data = [generator.sample(generator.choice(patterns), 4) for _ in range(600)]
    run = on_both(lines_of([*data, items, items[:7], items[:8], items[:14]]), min_count=5)
    assert statements(run).count("REPARTITION(64, rowid, start)") == 2
    assert max(row["size"] for row in run.itemsets) > 3


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"top": 15},
        {"keep": "closed", "min_count": 20},
        {"consequent": "b", "containing": ["c*"], "min_count": 4},
        {"antecedent": ["a", "d"], "consequent": "j", "min_support": "0.07", "min_lift": 1},
        {"min_count": 1000},
    ],
    ids=str,
)
def test_steering(on_both, options):
    run = on_both(lines_of(random_baskets(1, 100)), max_size=3, **options)
    is_empty = options.get("min_count") == 1000
    assert bool(run.n_rules) != is_empty


def test_no_rows(on_both):
    assert on_both(lines_of([["a"]]), where="basket < 0", min_count=1).n_baskets == 0
