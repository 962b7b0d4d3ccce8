"""A key that may stand for several baskets stops the run, and either piece of advice works."""

from datetime import datetime, timedelta

import pyarrow as pa
import pytest
from shorthand import advice, read, saved

import ruleduck

START = datetime(2026, 3, 1, 9)


def receipts(n_days=7, stores="A", n_receipts=20, when=lambda moment, line: moment.date()):
    """Each store numbers its receipts from 1 each day."""
    return [
        {
            "receipt": number,
            "item": item,
            "date": when(START + timedelta(days=day, minutes=20 * number), line),
            "store": store,
        }
        for day in range(n_days)
        for store in stores
        for number in range(1, n_receipts + 1)
        for line, item in enumerate(["tea", f"bun{day}"])
    ]


def as_csv(rows, name="s.csv"):
    cells = [rows[0], *(row.values() for row in rows)]
    return saved(name, "".join(",".join(map(str, row)) + "\n" for row in cells))


def both_readings(source, **options):
    """The number of baskets after following each piece of advice, which must say so itself."""
    with pytest.raises(ruleduck.InputError, match="two readings") as stop:
        read(source, **options)
    found = [len(read(source, **options | offer)) for offer in advice(stop.value)]
    assert all(f"({number:,} baskets)" in str(stop.value) for number in found)
    return found


TIMES = {
    "dates": lambda moment, line: moment.date(),
    "a time for each receipt": lambda moment, line: moment,
    "a time for each line": lambda moment, line: moment + timedelta(seconds=line),
    "day first or month first": lambda moment, line: f"{moment:%d/%m/%Y %H:%M}:0{line}",
    "seconds": lambda moment, line: int((moment - datetime(1970, 1, 1)).total_seconds()) + line,
    "weekdays": lambda moment, line: f"{moment:%a}",
}


@pytest.mark.parametrize("make", [as_csv, pa.Table.from_pylist])
@pytest.mark.parametrize("kind", TIMES)
def test_numbers_that_start_again_each_day(kind, make):
    assert both_readings(make(receipts(when=TIMES[kind]))) == [140, 20]


@pytest.mark.parametrize("kind", ["dates", "a time for each line"])
def test_the_same_with_a_named_key_and_time(kind):
    source = as_csv(receipts(when=TIMES[kind]))
    assert both_readings(source, basket="receipt", item="item", time="date") == [140, 20]


def test_a_window_does_not_hide_them():
    with pytest.raises(ruleduck.InputError) as stop:
        read(as_csv(receipts()), time="date", window=2, as_of="2026-03-07")
    longer_key = advice(stop.value)[0]
    assert len(read("s.csv", time="date", window=2, as_of="2026-03-07", **longer_key)) == 40


@pytest.mark.parametrize(("n_days", "n_baskets"), [(1, 60), (2, 120)])
def test_numbers_that_each_store_uses(n_days, n_baskets):
    assert both_readings(as_csv(receipts(n_days, "ABC"))) == [n_baskets, 20]


def test_stores_that_are_mined_apart_may_share_numbers():
    assert len(read(as_csv(receipts(1, "ABC")), by="store")) == 60


@pytest.mark.parametrize("n_receipts", [2, 20])
def test_numbers_that_each_daily_file_uses(n_receipts):
    for day in range(3):
        as_csv(receipts(1, n_receipts=n_receipts), f"days/{day}.csv")
    assert both_readings("days/*.csv") == [3 * n_receipts, n_receipts]


def test_numbers_that_each_customer_uses():
    rows = [{"order": n, "item": i, "customer": c} for c in "abc" for n in range(5) for i in "pq"]
    assert both_readings(pa.Table.from_pylist(rows)) == [15, 5]


def test_lists_and_matrices_are_judged_too():
    rows = [{"order": n, "date": f"2026-03-0{day}"} for day in (1, 2, 3) for n in range(2, 7)]
    for items in {"items": ["p", "q"]}, {"p": True, "q": False}:
        assert both_readings(pa.Table.from_pylist([row | items for row in rows])) == [15, 5]


def test_a_counter_that_is_reset_late_is_found():
    rows = [{"receipt": n, "item": "p", "date": "2026-03-01"} for n in range(9000)]
    rows += [{"receipt": n, "item": "q", "date": "2026-03-09"} for n in range(20)]
    assert both_readings(as_csv(rows)) == [9020, 9000]


def test_taking_the_key_as_it_is_still_nets_returns():
    rows = [row | {"qty": 1} for row in receipts()]
    assert both_readings(as_csv([*rows, rows[0] | {"receipt": 99, "qty": -1}])) == [140, 20]


@pytest.mark.parametrize("name", ["customer_id", "Member_number", "household", "user", "store"])
def test_a_customer_or_store_that_is_named_as_the_basket_is_meant_to_recur(name):
    rows = [{name: row["receipt"], "item": row["item"], "date": row["date"]} for row in receipts()]
    assert len(read(as_csv(rows), basket=name)) == 20


def test_baskets_that_go_on_past_midnight_are_whole():
    def around_midnight(moment, line):
        return moment.replace(hour=23, minute=59) + timedelta(minutes=2 * line)

    assert read(as_csv(receipts(1, when=around_midnight))) == ["bun0+tea"] * 20


def test_a_return_on_a_later_day_belongs_to_its_order():
    sold = [row | {"qty": 1} for row in receipts(1)]
    returned = [row | {"qty": -1, "date": "2026-03-20"} for row in sold if row["item"] == "tea"]
    assert read(as_csv(sold + returned)) == ["bun0"] * 20


def test_a_few_slips_are_reported_and_do_not_stop_the_run():
    rows = receipts(1)
    rows[0]["date"], rows[2]["store"] = "2026-04-01", "B"
    run = ruleduck.mine(as_csv(rows))
    assert run.n_baskets == 20
    assert (
        "Found 1 basket with lines on separate days, among 20, and kept each whole." in run.notices
    )


def test_a_shelf_is_no_store():
    rows = [row | {"location": f"shelf of {row['item']}"} for row in receipts(1)]
    assert len(read(as_csv(rows))) == 20


def test_the_parts_of_one_table_may_share_keys(connection):
    connection.register("sales", pa.Table.from_pylist(receipts(1)))
    for number, item in enumerate(["tea", "bun0"]):
        connection.sql(f"FROM sales WHERE item = '{item}'").write_parquet(f"part-0{number}.parquet")
    assert len(read("*.parquet")) == 20
