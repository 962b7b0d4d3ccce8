"""A run with `--by` finds where its segments differ, and nothing where they only differ in size."""

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from planted import lines, plant, unrelated

import ruleduck

N = 4000


def shops(north=lambda baskets: baskets, customers=None):
    """The three shops have baskets of very different sizes."""
    baskets = north(unrelated(0, N, 30, 7)) + unrelated(1, N, 30, 2) + unrelated(2, N, 30, 4)
    plant(baskets, ["salt", "pepper"], 0.05, seed=5)
    shop = ["north"] * N + ["south"] * N + ["west"] * N
    return lines(
        baskets, shop=shop, customer=customers or [number % 2500 for number in range(3 * N)]
    )


def differences(sales, **options):
    run = ruleduck.mine(sales, by="shop", min_count=40, max_size=2, **options)
    return {
        (row["segment"], row["antecedent"], row["item"]): row for row in run.segment_differences
    }


def test_shops_that_differ_only_in_the_size_of_their_baskets_do_not_differ():
    sales = shops()
    assert [key for key in differences(sales) if key[2] not in ("salt", "pepper")] == []


@pytest.mark.parametrize(
    "options", [{}, {"keep": "closed"}, {"customer": "customer", "min_customers": 2}]
)
def test_an_item_and_a_pair_of_one_shop_are_found_with_exact_counts(options):
    def north(baskets):
        return plant(plant(baskets, ["kayak"], 0.05, seed=3), ["i28", "i29"], 0.15, seed=4)

    sales = shops(north)
    rare = lines([["kayak"]] * 3, shop=["south"] * 3, customer=[1, 2, 3])
    found = differences(pa.concat_tables([sales, rare]), **options)
    kayak, pair = found["north", None, "kayak"], found["north", "i28", "i29"]
    assert kayak["is_significant"] and pair["is_significant"]
    # The south's three are too few to be frequent there, and still count.
    assert kayak["share_elsewhere"] == 3 / (2 * N + 3)

    def holders(item):
        rows = sales.to_pylist()
        return {row["basket"] for row in rows if row["item"] == item and row["shop"] != "north"}

    assert pair["share_elsewhere"] == len(holders("i28") & holders("i29")) / len(holders("i28"))


def test_one_customers_habit_is_no_difference():
    def north(baskets):
        return [basket | {"quince"} for basket in baskets[:200]] + baskets[200:]

    sales = shops(north, customers=[0] * 200 + list(range(200, 3 * N)))
    quince = differences(sales)["north", None, "quince"]
    assert (quince["is_significant"], quince["customers"]) == (False, 1)


def test_the_first_screen_shows_the_differences_and_no_staples(cli, tmp_path):
    store = ruleduck.demo(tmp_path / "demo.duckdb").store
    rows = [line.split("  ") for line in cli("mine", store, "--by", "store").out.splitlines()]
    shown = {(row[0], cell.strip()) for row in rows for cell in row[1:] if cell.strip().islower()}
    assert {("Harbour", "charcoal"), ("Station", "croissants")} <= shown
    assert [each for each in shown if each[1] in ("milk", "nappies", "gin")] == []
    pq.write_table(lines(unrelated(0), shop=["a", "b"] * 2000), "same.parquet")
    assert "No shop differs" in cli("mine", "same.parquet", "--by", "shop").err


def test_a_context_that_follows_the_shop_is_not_something_that_it_sells():
    sales = shops(lambda baskets: plant(baskets, ["kilt"], 0.1))
    regions = ["hills" if shop == "north" else "coast" for shop in sales["shop"].to_pylist()]
    found = differences(sales.append_column("region", pa.array(regions)), context="region")
    assert {item for _, _, item in found} == {"kilt"}
