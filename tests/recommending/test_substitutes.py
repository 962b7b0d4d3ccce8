"""Substitutes are bought by the same customers, on different trips."""

import csv
import random
from collections import Counter, defaultdict
from itertools import permutations
from pathlib import Path

import duckdb
import pyarrow as pa
import pytest
import sqlalchemy as sa
from shops import query
from shorthand import saved

import ruleduck
from ruleduck.api.demo_shop import SUBSTITUTES
from ruleduck.apriori.lists import reading
from ruleduck.recommending.pairs import counting
from ruleduck.recommending.substituting import pipeline

FAMILIES = (("cola", "lemonade", "water"), ("tea", "coffee"))
PLANTED = {pair for family in FAMILIES for pair in permutations(family, 2)}


def shop(seed=0, store="north"):
    """Some customers take turns with a family's items, and some buy gin with tonic.

    The owners of cats and those of dogs never meet, and one basket in ten has no customer.
    """
    chance = random.Random(seed)
    others = [f"item {number}" for number in range(30)]
    rows = []
    for customer in range(200):
        families = [family for family in FAMILIES if chance.random() < 0.2]
        drinks, pet_food = chance.random() < 0.2, chance.choice(["cat food", "dog food"])
        for trip in range(chance.randint(3, 12)):
            items = chance.sample(others, chance.randint(1, 4))
            items += [chance.choice(family) for family in families if chance.random() < 0.7]
            items += ["gin", "tonic"] * (drinks and chance.random() < 0.5)
            items += [pet_food] * (chance.random() < 0.4)
            items += [f"rarity {customer}"] * (chance.random() < 0.1)
            key = {"basket": f"{store} {customer} {trip}", "store": store}
            email = f"{customer}@example.org" if chance.random() < 0.9 else None
            rows += [key | {"item": item, "email": email} for item in items + items[:1]]
    return pa.Table.from_pylist(rows)


def pairs(rows):
    return {(row["item"], row["substitute"]) for row in rows}


def assert_figures_are_right(rows, lines):
    baskets = defaultdict(lambda: defaultdict(set))
    for line in lines.to_pylist():
        if line["email"]:
            baskets[line["email"]][line["basket"]].add(line["item"])
    customers = [list(each.values()) for each in baskets.values()]
    for row in rows:
        item, other = row["item"], row["substitute"]
        listed = [each for each in rows if each["item"] == item]
        found = Counter()
        for trips in customers:
            counts = Counter(each for trip in trips for each in trip)
            a, b = counts[item], counts[other]
            closeness = sum(len(trip) * (len(trip) - 1) for trip in trips) / counts.total() ** 2
            found["customers"] += a > 0
            found["shared_customers"] += a * b > 0
            found["together"] += sum({item, other} <= trip for trip in trips)
            found["expected_together"] += min(a * b * closeness, a, b)
            found["covered"] += a > 0 and any(counts[each["substitute"]] for each in listed)
        found["shared_share"] = found["shared_customers"] / found["customers"]
        found["covered_share"] = found.pop("covered") / found["customers"]
        assert {name: row[name] for name in found} == pytest.approx(found)
        assert row["rank"] == 1 + sum(each["score"] > row["score"] for each in listed)


@pytest.mark.parametrize("seed", range(4))
def test_only_planted_substitutes_are_found_however_the_work_is_cut_up(seed, monkeypatch):
    if seed % 2:
        monkeypatch.setattr(reading, "FEWEST_LINES_PER_BLOCK", 300)
        monkeypatch.setattr(reading, "SHARE_OF_MEMORY", 0)
        monkeypatch.setattr(counting, "PAIRS_PER_STRIPE", 200)
    monkeypatch.setattr(counting, "MOST_CELLS_PER_PAIR", [0, 0.2, 100, 100][seed])
    lines = shop(seed)
    run = ruleduck.substitutes(lines, customer="email")
    rows = list(run.substitutes)
    assert pairs(rows) == PLANTED
    assert_figures_are_right(rows, lines)
    assert query(run, "FROM ruleduck.substitutes ORDER BY item, rank") == rows
    assert any("with no customer" in notice for notice in run.notices)


def test_the_shared_customers_are_judged_as_the_miner_judges_a_pair():
    lines = shop()
    of_customers = lines.filter(lines["email"].is_valid())
    mined = ruleduck.mine(
        of_customers, basket="email", item="item", plain=True, max_size=2, min_count=5
    )
    expected = {
        (*rule["antecedent"], *rule["consequent"]): (rule["count"], rule["expected_count"])
        for rule in mined.rules
    }
    rows = list(ruleduck.substitutes(lines, customer="email").substitutes)
    assert len(rows) == len(PLANTED)
    for row in rows:
        figures = row["shared_customers"], row["expected_customers"]
        assert figures == pytest.approx(expected[row["item"], row["substitute"]], rel=1e-4)


def test_each_segment_has_its_own_customers_and_lists():
    stores = {"north": shop(0, "north"), "south": shop(1, "south")}
    lines = pa.concat_tables(stores.values())
    run = ruleduck.substitutes(lines, customer="email", by="store", top=1)
    for name, own_lines in stores.items():
        rows = [row for row in run.substitutes if row["segment"] == name]
        assert len(rows) == 5 and pairs(rows) <= PLANTED
        assert_figures_are_right(rows, own_lines)


def test_shuffled_items_have_no_substitutes():
    lines = shop()
    items = lines["item"].to_pylist()
    random.Random(0).shuffle(items)
    run = ruleduck.substitutes(lines.set_column(2, "item", [items]), customer="email")
    assert not run.substitutes


def test_items_go_by_label_or_by_level_and_groups_are_no_substitutes():
    lines = shop()
    names = lines["item"].to_pylist()
    kinds = [{"cola": "fizzy", "lemonade": "fizzy"}.get(name, f"{name} kind") for name in names]
    lines = lines.append_column("kind", [kinds]).append_column(
        "loud", [list(map(str.upper, names))]
    )
    rows = ruleduck.substitutes(lines, customer="email", hierarchy="kind", label="loud").substitutes
    assert pairs(rows) == PLANTED
    assert ("TEA", "COFFEE") in {(row["label"], row["substitute_label"]) for row in rows}
    run = ruleduck.substitutes(lines, customer="email", hierarchy="kind", level="kind")
    assert ("fizzy", "water kind") in pairs(run.substitutes)


def test_the_demo_has_its_planted_substitutes_and_no_others():
    run = ruleduck.substitutes(ruleduck.demo().store)
    assert pairs(run.substitutes) == {
        pair for _, family in SUBSTITUTES for pair in permutations(family, 2)
    }
    assert run.settings["customer"] == "customer"


@pytest.mark.parametrize(
    ("source", "options", "message"),
    [
        ([["tea", "milk"]], {}, "no column of customers was found; give --customer"),
        (
            pa.table({"basket": [1], "item": ["tea"], "who": pa.nulls(1, pa.string())}),
            {"customer": "who"},
            'no basket has both an item and a customer in "who"',
        ),
        ("catalog://shop.sales", {}, "substitutes does not run on Spark"),
    ],
)
def test_what_cannot_be_answered_is_refused_and_leaves_no_store(source, options, message):
    with pytest.raises(ruleduck.InputError, match=message):
        ruleduck.substitutes(source, store="s.duckdb", **options)
    assert not Path("s.duckdb").exists()


def test_with_no_frequent_item_the_command_says_that_it_found_none(cli):
    path = saved("sales.csv", "order,item,who\n1,tea,ann\n2,jam,ann\n")
    outcome = cli("substitutes", path, "--customer", "who")
    assert outcome.code == 0 and "No two items share" in outcome.err


def test_a_customer_of_too_many_items_is_refused_and_not_named(monkeypatch):
    monkeypatch.setattr(pipeline, "LONGEST_BASKET", 10)
    with pytest.raises(ruleduck.LimitError, match="raise --min-count from 5") as refusal:
        ruleduck.substitutes(shop(), customer="email")
    assert "@" not in str(refusal.value)


JOBS = """
[jobs.range]
command = "substitutes"
source = "sales.parquet"
store = "s.duckdb"
customer = "email"
keep_runs = 1
export = ["found.csv", "found.xlsx", "sqlite:///mart.db"]
"""


def test_a_job_publishes_substitutes_beside_its_rules_and_stores_no_customer(cli):
    duckdb.from_arrow(shop()).to_parquet("sales.parquet")
    ruleduck.mine("sales.parquet", store="s.duckdb", job="range", max_size=2)
    saved("jobs.toml", JOBS)
    for arguments in (["--check"], [], []):
        outcome = cli("run", "jobs.toml", *arguments)
        assert outcome.code == 0, outcome.err
    with Path("found.csv").open() as file:
        assert pairs(csv.DictReader(file)) == PLANTED
    with sa.create_engine("sqlite:///mart.db", poolclass=sa.NullPool).connect() as connection:
        rows = connection.execute(sa.text("SELECT * FROM ruleduck_substitutes")).mappings()
        assert pairs(rows) == PLANTED

    store = ruleduck.open_store("s.duckdb")
    assert store.export("again.csv", view="substitutes", limit=1).run_id == 3
    assert store.export("rules.csv").run_id == store.run(kind=None).run_id == 1
    assert "of `ruleduck substitutes`" in cli("report", "s.duckdb", "--run", "3").err
    with duckdb.connect("s.duckdb") as connection:
        run_ids = connection.sql("SELECT DISTINCT run_id FROM ruleduck.substitute_history")
        assert run_ids.fetchall() == [(3,)]
        connection.execute("EXPORT DATABASE 'dump'")
    assert not any("@example.org" in path.read_text() for path in Path("dump").iterdir())


@pytest.mark.parametrize("server", ["postgres", "mariadb"])
def test_substitutes_are_published_to_a_server(request, server):
    url = request.getfixturevalue(server)("SELECT 1")
    ruleduck.substitutes(shop(), customer="email", store="s.duckdb")
    ruleduck.open_store("s.duckdb").export(url)
    with sa.create_engine(url, poolclass=sa.NullPool).connect() as connection:
        rows = connection.execute(sa.text("SELECT * FROM ruleduck_substitutes")).mappings()
        assert pairs(rows) == PLANTED
