from datetime import UTC, datetime

import duckdb
import pytest
from shorthand import read, saved

import ruleduck

MOMENT = datetime(2026, 3, 13, 14, 15, tzinfo=UTC)
SPELLINGS = [
    "2026-03-13 10:15:00 -0400",
    "2026-03-13 10:15:00-04",
    "2026-03-13 10:15 -04:00",
    "2026-03-13T19:45:00.0000000+05:30",
    "2026-03-13T14:15:00,000Z",
    "2026-03-13 14:15:00 UTC",
    "2026-03-13 16:15:00 GMT+2",
    "2026-03-13 19:45:00 UTC+5:30",
    "2026-03-13 19:45:00 +0530",
    "2026-03-13 10:15:00 EDT",
    "2026-03-13 15:15:00 BST",
    "2026-03-13 10:15:00 America/New_York",
    "2026-03-13T10:15:00-04:00[America/New_York]",
    "2026-03-13 10:15:00 -0400 EDT",
    "2026/03/13 7:15 AM PDT",
    "20260313T141500Z",
]
OTHER_ORDERS = [
    ["13.03.2026 15:15 +01:00", "13/03/2026 15:15:00 CET"],
    ["3/13/2026 10:15:00 AM -04:00"],
    [
        "Fri, 13 Mar 2026 10:15:00 -0400",
        "Fri Mar 13 2026 10:15:00 GMT-0400 (Eastern Daylight Time)",
        "Fri Mar 13 10:15:00 EDT 2026",
        "13/Mar/2026:10:15:00 -0400",
        "Mar 13, 2026 7:15:00 AM PDT",
    ],
]


def sales(times):
    rows = "".join(f"{order}\titem{order}\t{time}\n" for order, time in enumerate(times, 1))
    return saved("sales.tsv", "order\tproduct\ttime\n" + rows)


def loaded(times, **options):
    ruleduck.load(sales(times), **options)
    with duckdb.connect("results.duckdb") as connection:
        return connection.sql("SELECT time FROM sales").to_arrow_table()["time"].to_pylist()


@pytest.mark.parametrize("times", [SPELLINGS, SPELLINGS[:1], SPELLINGS[10:11], *OTHER_ORDERS])
def test_every_usual_spelling_of_a_zone_gives_the_same_moment(times):
    assert loaded(times) == [MOMENT] * len(times)


def test_a_zone_that_does_not_exist_leaves_the_column_text():
    times = ["2026-03-13 10:15:00 Mars/Olympus", "2026-03-13 10:15:00 XYZ", SPELLINGS[0]]
    assert loaded(times) == times


def test_a_zoned_date_that_reads_two_ways_is_asked_about():
    with pytest.raises(ruleduck.InputError, match="--date-order"):
        loaded(["01/02/2026 10:15 +0000"])
    assert loaded(["01/02/2026 10:15 +0000"], date_order="mdy")[0].month == 1


def test_days_are_right_on_both_sides_of_a_change_of_clocks():
    path = sales(
        ["2026-03-07 23:30:00 -0500", "2026-03-08 23:30:00 -0400", "2026-03-09 00:30:00 -0400"]
    )
    window = {"time": "time", "window": "1d", "as_of": "2026-03-08"}
    assert read(path, **window, time_zone="America/New_York") == ["item2"]
    assert read(path, **window) == ["item1"]
    assert read(path, where="time > '2026-03-09 04:00:00+00'") == ["item3"]
    assert read(path, where="time LIKE '2026-03-07%'") == ["item1"]


def test_an_abbreviation_of_several_zones_is_settled_by_the_time_zone():
    path = sales(["2026-01-07 23:30:00 CST", "2026-01-08 00:30:00 CST"])
    window = {"time": "time", "window": "1d", "as_of": "2026-01-07"}
    with pytest.raises(ruleduck.InputError, match="CST stands for several zones; give --time-zone"):
        read(path, **window)
    assert read(path, **window, time_zone="America/Chicago") == ["item1"]
    assert read(path, **window, time_zone="Asia/Shanghai") == ["item1"]


def test_a_learner_cuts_and_predicts_by_times_with_offsets():
    rows = "".join(f"2026-03-{day:02} 10:15:00 -0400,{'ab'[day > 15]}\n" for day in range(1, 31))
    run = ruleduck.learn(saved("visits.csv", "time,kind\n" + rows), target="kind")
    new = saved("new.csv", "time,n\n2026-03-02 09:00:00 -0500,1\n2026-03-29 09:00:00 +0100,2\n")
    assert [row["prediction"] for row in run.predict(new)] == ["a", "b"]
