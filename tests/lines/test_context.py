"""`--context` makes a basket's own columns causes of what is in it."""

from datetime import UTC, datetime, timedelta
from pathlib import Path

import duckdb
import numpy as np
import pyarrow as pa
import pyarrow.csv
import pyarrow.parquet as pq
import pytest
from planted import lines, plant, significant, unrelated

import ruleduck
from ruleduck import InputError

SUNDAY = datetime(2026, 3, 1, 23, 30)
SALES = pa.table(
    {
        "invoice": [1, 1, 2, 3, 3],
        "home_id": [7, 7, 8, 9, 9],
        "sold_at": [SUNDAY, SUNDAY + timedelta(hours=1), *[SUNDAY + timedelta(hours=10)] * 3],
        "sku": [11, 12, 11, 11, 13],
        "store": ["N", "N", "S", None, None],
    }
)
HOMES = pa.table({"home_id": [7, 8], "kids": ["3+", "0"]})
ALL = {"min_count": 1, "min_confidence": 0}


def counts_of_context(run):
    return {row["item"]: row["count"] for row in run.items if "=" in row["item"]}


@pytest.mark.parametrize(
    ("context", "counts"),
    [
        ("Store", {"store=N": 1, "store=S": 1}),
        ("weekday", {"weekday=Sunday": 1, "weekday=Monday": 2}),
        ("hour(sold_at)", {"hour=23": 1, "hour=09": 2}),
        (["month", "home_id"], {"month=March": 3, "home_id=7": 1, "home_id=8": 1, "home_id=9": 1}),
        ("homes.csv:kids", {"kids=3+": 1, "kids=0": 1}),
    ],
    ids=str,
)
@pytest.mark.parametrize("source", ["sales.parquet", "sales.csv"])
def test_a_context_is_an_item_on_the_left_alone(source, context, counts):
    pq.write_table(SALES, "sales.parquet")
    pyarrow.csv.write_csv(SALES, "sales.csv")
    pyarrow.csv.write_csv(HOMES, "homes.csv")
    run = ruleduck.mine(source, context=context, **ALL)
    assert counts_of_context(run) == counts
    assert (run.n_rows, run.n_baskets, run.n_empty_baskets) == (5, 3, 0)
    assert {item for rule in run.rules for item in rule["consequent"]} == {"11", "12", "13"}
    assert {item for rule in run.rules for item in rule["antecedent"]} > set(counts)
    assert [offer["item"] for offer in run.recommend(["12"], top=9)] == ["11", "13"]


def test_a_column_of_another_table_is_found_and_joined():
    with duckdb.connect("shop.duckdb") as connection:
        for name, rows in (("sales", SALES), ("homes", HOMES)):
            connection.from_arrow(rows).create(name)
        connection.execute("CREATE TABLE orders AS SELECT 1 AS invoice, 'web' AS channel")
    run = ruleduck.mine("shop.duckdb", context=["kids", "orders:channel"], **ALL)
    assert counts_of_context(run) == {"kids=3+": 1, "kids=0": 1, "channel=web": 1}
    assert [row["invoice"] for row in run.baskets("kids=0")] == [2]


@pytest.mark.parametrize("time", ["sold_at", None])
def test_a_weekday_and_an_hour_are_those_of_the_time_zone(time):
    zoned = SALES.set_column(2, "sold_at", pa.array([SUNDAY.replace(tzinfo=UTC)] * 5))
    pq.write_table(zoned, "sales.parquet")
    options = {"time": time, "time_zone": "Asia/Tokyo", "context": ["weekday", "hour"]}
    run = ruleduck.mine("sales.parquet", **options, **ALL)
    assert counts_of_context(run) == {"weekday=Monday": 3, "hour=08": 3}
    assert [row["invoice"] for row in run.baskets("hour=08")] == [1, 2, 3]


def test_a_time_zone_needs_something_to_act_on():
    times = [datetime(2026, 3, 1, hour, tzinfo=UTC) for hour in (14, 16)]
    sales = pa.table({"card": [1, 1], "sold_at": times, "item": ["tea", "jam"]})
    by_day = {"basket": ["card", "day(sold_at)"], **ALL}
    assert ruleduck.mine(sales, **by_day).n_baskets == 1
    assert ruleduck.mine(sales, time_zone="Asia/Tokyo", **by_day).n_baskets == 2
    with pytest.raises(InputError, match="--time-zone needs --time"):
        ruleduck.mine(sales, basket="card", time_zone="Asia/Tokyo", **ALL)


@pytest.mark.parametrize("side", ["homes.csv", "homes.parquet", "homes"])
def test_a_side_table_may_have_missing_words_and_fractions_for_keys(side):
    homes = pa.table({"home_id": [7.0, 8.0, None], "kids": ["3+", "NA", "1"]})
    Path("homes.csv").write_text("home_id,kids\n7.0,3+\n8.0,NA\n,1\n")
    pq.write_table(homes, "homes.parquet")
    with duckdb.connect("shop.duckdb") as connection:
        for name, rows in (("sales", SALES), ("homes", homes)):
            connection.from_arrow(rows).create(name)
    options = {"table": "sales", "context": f"{side}:kids", **ALL}
    as_written = ruleduck.mine("shop.duckdb", **options)
    assert counts_of_context(as_written) == {"kids=3+": 1, "kids=NA": 1}
    without = ruleduck.mine("shop.duckdb", missing="NA", **options)
    assert counts_of_context(without) == {"kids=3+": 1}


@pytest.mark.parametrize(
    ("times", "counts", "is_in_utc"),
    [
        (["2026-03-01T20:00:00-05:00"], {"weekday=Sunday": 1, "hour=20": 1}, False),
        (
            ["2026-03-01 20:00:00 +0000", "2026-05-31 20:00:00 +0100"],
            {"weekday=Sunday": 2, "hour=20": 2},
            False,
        ),
        (["2026-03-02T01:00:00Z"], {"weekday=Monday": 1, "hour=01": 1}, True),
    ],
    ids=["one offset", "summer time", "UTC"],
)
def test_an_hour_is_that_of_the_tills_clock_or_is_said_to_be_in_utc(times, counts, is_in_utc):
    rows = [f"{invoice},tea,{time}\n" for invoice, time in enumerate(times)]
    Path("sales.csv").write_text("invoice,item,sold_at\n" + "".join(rows))
    run = ruleduck.mine("sales.csv", context=["weekday", "hour"], **ALL)
    assert counts_of_context(run) == counts
    assert any("in UTC" in notice for notice in run.notices) == is_in_utc


@pytest.mark.parametrize(
    "rows",
    [
        {"items": [["a", "b"], ["a"]], "store": ["N", "S"]},
        {"a": [True, True], "b": [True, False], "store": ["N", "S"]},
    ],
    ids=["lists", "matrix"],
)
def test_other_shapes_have_a_context_too(rows):
    run = ruleduck.mine(pa.table(rows), context="store", **ALL)
    assert [row["item"] for row in run.items] == ["a", "b", "store=N", "store=S"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"context": "stoer"}, 'no column "stoer"; did you mean "store"'),
        ({"context": "sku", "item": "sku"}, "differs between the lines of 2 baskets"),
        ({"context": ["weekday", "weekday(sold_at)"]}, '"weekday" twice'),
        ({"context": "twice.csv:kids"}, 'it has several for one "home_id"'),
        ({"context": "apart.csv:kids"}, "they share no key"),
        ({"context": "postgresql://me:secret@host/db:kids"}, "^[^@]*not a URL$"),
        ({"context": "store", "engine": "spark"}, "does not run on Spark"),
    ],
)
def test_a_context_that_cannot_be_had_is_refused(options, message):
    Path("twice.csv").write_text("home_id,kids\n7,1\n7,2\n")
    Path("apart.csv").write_text("person,kids\n7,1\n")
    with pytest.raises(InputError, match=message):
        ruleduck.mine(SALES, **options, **ALL)


def test_a_job_finds_its_file_from_any_folder_and_never_writes_over_it(cli):
    Path("shop").mkdir()
    pq.write_table(SALES, "shop/sales.parquet")
    pyarrow.csv.write_csv(HOMES, "shop/homes.csv")
    job = '[jobs.a]\nsource = "sales.parquet"\ncontext = "homes.csv:kids"\nmin_count = 1\n'
    Path("shop/jobs.toml").write_text(job)
    assert cli("run", "shop/jobs.toml").code == 0
    assert "kids=0" in cli("baskets", "shop/results.duckdb", "--item", "kids=0").out
    assert "is an input" in cli("rules", "shop/results.duckdb", "-o", "shop/homes.csv").err


def test_changes_puts_a_new_context_down_to_the_setting():
    for context in ((), "store"):
        ruleduck.mine(SALES, context=context, store="shop.duckdb", job="nightly", **ALL)
    changes = ruleduck.open_store("shop.duckdb").changes()
    assert {row["setting"] for row in changes.crossings} == {"context"}
    assert list(changes.items) == []


def shop_of_households(seed):
    """Families buy more of everything, and more cereal still. Three of them live on quinces."""
    random = np.random.default_rng(seed)
    shop = unrelated(seed, 6000, 30, 3) + plant(unrelated(seed + 1, 3000, 30, 7), ["cereal"], 0.25)
    plant(shop, ["cereal"], 0.05, seed=2)
    homes = np.concatenate([random.integers(600, size=6000), 600 + random.integers(300, size=3000)])
    for basket, home in zip(shop, homes, strict=True):
        basket |= {"quince"} if home in (600, 601, 602) else set()
    return lines(shop, customer=homes, kind=np.where(homes < 600, "single", "family"))


def test_a_context_is_judged_by_sizes_and_by_its_households(cli):
    sales = shop_of_households(0)
    run = ruleduck.mine(sales, context="kind", min_count=10, max_size=2)
    assert significant(run) == {frozenset({"kind=family", "cereal"})}
    textbook = ruleduck.mine(sales, context="kind", min_count=10, max_size=2, adjust_for_size=False)
    assert significant(textbook) > {frozenset({"kind=family", item}) for item in ("quince", "i0")}

    stored = run.explain(antecedent="kind=family", consequent="cereal", limit=0)
    afresh = ruleduck.mine(sales, context="kind", min_count=10, max_size=1)
    found = afresh.explain(antecedent="kind=family", consequent="cereal", limit=0)
    assert found.measures == pytest.approx(stored.measures, rel=1e-3)

    pq.write_table(sales, "sales.parquet")
    outcome = cli("mine", "sales.parquet", "--context", "kind", "--max-size", 2)
    assert outcome.out.splitlines()[1].split()[:2] == ["kind=family", "cereal"]
    assert "What goes with kind:" in outcome.err


def test_a_context_takes_no_place_in_a_basket():
    shop = [["tea"], ["jam"], ["tea"], ["tea", "jam"]] * 300
    run = ruleduck.mine(lines(shop, day=["a"] * 600 + ["b"] * 600), context="day", **ALL)
    for rule in run.rules.filter(antecedent="day=a", max_size=2):
        assert rule["expected_count"] == pytest.approx(rule["count"])
    plain = ruleduck.mine(shop, **ALL).rules
    (pair,) = run.rules.filter(antecedent="tea", max_size=2)
    assert pair["expected_count"] == next(iter(plain))["expected_count"]


def test_each_tables_own_id_is_no_link_between_them(connection):
    connection.execute(
        """CREATE TABLE orders AS FROM (VALUES (1, 2, ['tea']), (2, 2, ['jam']), (3, 1, ['tea']))
            AS rows(id, customer_id, items);
        CREATE TABLE customers AS FROM (VALUES (1, 'young'), (2, 'old'), (3, 'young')) t(id, age);
        CREATE TABLE payments AS FROM (VALUES (1, 3, 'cash')) AS t(id, order_id, method);
        CREATE TABLE people AS SELECT id, age AS cohort FROM customers"""
    )
    run = ruleduck.mine(connection, table="orders", context=["age", "method"], **ALL)
    assert counts_of_context(run) == {"age=old": 2, "age=young": 1, "method=cash": 1}
    assert [row["row"] for row in run.baskets("method=cash")] == [3]
    with pytest.raises(InputError, match="join them with --query"):
        ruleduck.mine(connection, table="orders", context="cohort", **ALL)
