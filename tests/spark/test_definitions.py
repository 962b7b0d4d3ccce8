"""What a basket is, and what a job tracks, is the same on both engines."""

import random
from datetime import UTC, datetime, timedelta

import pyarrow as pa
import pytest
from planted import lines, plant, significant, unrelated

import ruleduck

PRODUCTS = {
    "tea": ("drinks", "hot"),
    "Tea": ("drinks", "hot"),
    "it's \\ ${cola}": ("drinks", "cold"),
    "bun": ("food", "baked > fresh"),
    "pâté": ("food", None),
    "food": ("food", "baked > fresh"),
    "bag": (None, None),
}
COLUMNS = {"basket": ["till", "no. `1`"], "item": "sku"}
THRESHOLDS = {"min_count": 6, "min_confidence": 0.2, "max_size": 3}
START = datetime(2026, 3, 26, tzinfo=UTC)


def sales(seed=0):
    generator, rows = random.Random(seed), []
    for number in range(240):
        moment = START + timedelta(minutes=37 * number)
        customer = generator.choice([None, None, *range(30)])
        for place in range(generator.randint(1, 5)):
            sku = generator.choice([*PRODUCTS, None])
            at = moment + timedelta(minutes=40 * place) if number % 50 else None
            rows.append(
                {
                    "till": number % 2,
                    "no. `1`": None if number % 60 == 7 else f"r{number // 2}",
                    "shop": generator.choice(["x", None]) if number < 3 else "xy"[number % 3 > 0],
                    "sku": sku,
                    "name": sku and generator.choice([f" {sku}! ", f"{sku}!", None]),
                    "units": generator.choice([1, 1, 2, 0.5, -1, float("nan")]),
                    "each": generator.randrange(1, 999) / 100,
                    "who": customer,
                    "aisle": PRODUCTS.get(sku, [None])[0],
                    "shelf": PRODUCTS.get(sku, [None])[-1],
                    "zoned": at,
                    "local": at and at.replace(tzinfo=None),
                    "day": at and at.date(),
                    "written": at and at.strftime("%d/%m/%Y %H:%M"),
                }
            )
    return pa.Table.from_pylist(rows)


WINDOW = {"window": "3d", "as_of": "2026-03-29"}
CASES = {
    "definition": {
        "label": "name",
        "quantity": "units",
        "ignore_case": True,
        "exclude": "ba*",
        "max_basket_size": 3,
        "by": "shop",
    },
    "include": {"include": ["it's*", "tea", "bun"], "missing": "bun", "where": "till = 1"},
    "all levels": {"hierarchy": ["aisle", "shelf"], "label": "name", "containing": "drinks"},
    "revenue of groups": {"hierarchy": "aisle", "revenue": "each"},
    "one level": {"hierarchy": ["aisle", "shelf"], "level": "shelf"},
    "zoned window": {"time": "zoned", "time_zone": "Europe/London", **WINDOW},
    "local window": {"time": "local", "by": "shop", **WINDOW},
    "window of days": {"time": "day", **WINDOW},
    "window of text": {"time": "written", **WINDOW},
    "evidence": {
        "price": "each",
        "quantity": "units",
        "customer": "who",
        "min_customers": 2,
        "by": "shop",
    },
    "query": {"query": "SELECT * FROM data WHERE sku != 'bun';", "revenue": "each"},
}


@pytest.mark.parametrize("case", CASES)
def test_the_same_rows(on_both, case):
    assert on_both(sales(), **COLUMNS, **THRESHOLDS, **CASES[case]).n_rules


def test_the_same_columns_are_guessed(on_both):
    rows = [
        {"order": key, "sku": sku, "name": f"no. {sku}", "qty": qty, "customer": key % 3}
        for key, sku, qty in [(1, 7, 1), (1, 8, None), (2, 7, 2), (2, 8, 1), (3, 7, -1)]
    ]
    run = on_both(rows, min_count=1)
    assert run.n_baskets == 2
    assert [run.guessed[role] for role in ("label", "quantity", "customer")] == [
        "name",
        "qty",
        "customer",
    ]


@pytest.mark.parametrize("spell", [lambda moment: moment, str])
def test_keys_that_recur_stop_a_run_until_the_day_is_added(spark, on_both, spell):
    rows = [
        {"receipt": key, "sku": sku, "date": spell(START + timedelta(day, minutes=key + sku))}
        for day in range(3)
        for key in range(5)
        for sku in (1, 2)
    ]
    with pytest.raises(ruleduck.InputError, match=r'--basket "day\(date\)" \(15 baskets'):
        ruleduck.mine(spark.createDataFrame(pa.Table.from_pylist(rows)))
    assert on_both(rows, basket=["receipt", "day(date)"]).n_baskets == 15


def test_an_empty_window_says_which_days_there_are(on_both, caplog):
    with pytest.raises(ruleduck.GuardError, match="found no baskets"):
        on_both(sales(), **COLUMNS, time="local", window="1d", as_of="2026-01-01")
    assert "the data runs from 2026-03-26" in caplog.text


def test_products_in_a_table(spark, same):
    products = pa.Table.from_pylist(
        [{"sku": sku, "group": each[0]} for sku, each in list(PRODUCTS.items())[1:]]
    )
    spark.createDataFrame(products).createOrReplaceTempView("products")
    options = {**COLUMNS, **THRESHOLDS, "hierarchy": "group"}
    frame = spark.createDataFrame(sales())
    run = ruleduck.mine(frame, products="products", **options)
    run.settings["products"] = "Python data"
    same(run, ruleduck.mine(sales(), products=products, **options))


def test_a_named_job_skips_recounts_and_guards(spark):
    options = {**COLUMNS, "by": "shop", "job": "nightly", "min_count": 9, "max_size": 3}
    found = {}
    for engine, source in ("spark", spark.createDataFrame), ("duckdb", pa.table):
        store = f"{engine}.duckdb"
        nights = sales(1), sales(1)[::-1], sales(2)
        runs = [ruleduck.mine(source(each), store=store, **options) for each in nights]
        assert [run.status for run in runs] == ["succeeded", "skipped", "succeeded"]
        changes = ruleduck.open_store(store).changes(job="nightly")
        found[engine] = list(changes.crossings), list(changes.items)
        with pytest.raises(ruleduck.GuardError):
            ruleduck.mine(source(nights[0]), store=store, min_baskets=1000, **options)
    assert found["spark"] == found["duckdb"]
    assert any(row["change"] == "dropped" and row["count"] for row in found["spark"][0])


def test_the_same_rules_are_significant(on_both):
    shop = plant(unrelated(0, 2500, 25, 3), ["i20", "i21", "i22"], 0.12, chance=0.9)
    shop += [{f"rare {number}"} for number in range(50)]
    customers = [
        "Guest" if number % 4 == 0 else f"no. {number % 700}" for number in range(len(shop))
    ]
    sales = lines(shop, customer=customers)
    run = on_both(sales, min_count=100, min_confidence=0.3, max_size=3)
    assert frozenset(["i20", "i21", "i22"]) in significant(run)
