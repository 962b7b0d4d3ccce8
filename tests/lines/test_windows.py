from datetime import UTC, date, datetime, timedelta

import pyarrow as pa
import pytest
import xlsxwriter
from nights import sales
from shorthand import counts, read, saved

import ruleduck

MARCH_2_AND_3 = {"time": "sold", "window": "2d", "as_of": "2026-03-03"}
HEADER = "invoice,sku,sold\n"


def test_a_window_is_the_whole_days_that_end_with_its_date():
    moments = ["01 23:59:59.999", "02 00:00:00", "03 23:59:59.999", "04 00:00:00"]
    lines = (f"{n},{'abcd'[n]},2026-03-{moment}\n" for n, moment in enumerate(moments))
    path = saved("s.csv", HEADER + "".join(lines))
    assert read(path, **MARCH_2_AND_3) == ["b", "c"]
    assert read(path, time="sold", as_of="2026-03-03") == ["a", "b", "c"]


def test_a_basket_has_the_time_of_its_first_line_and_is_never_cut():
    lines = "1,a,2026-03-01\n1,b,2026-03-02\n2,c,2026-03-03\n"
    lines += "2,d,2026-03-04\n2,e,\n3,f,\n,g,2026-03-02\n"
    run = ruleduck.mine(saved("s.csv", HEADER + lines), **MARCH_2_AND_3, min_count=1, max_size=1)
    assert (counts(run), run.n_baskets, run.n_skipped_rows) == (dict.fromkeys("cde", 1), 1, 1)
    assert 'Left out 1 basket with no "sold".' in run.notices
    assert any("1 basket that began before" in notice for notice in run.notices)
    assert list(run.baskets("d")) == [{"invoice": 2, "items": ["c", "d", "e"]}]


@pytest.mark.parametrize(
    ("zone", "kept"), [(None, "bcd"), ("Europe/London", "bc"), ("America/New_York", "cde")]
)
def test_days_begin_in_the_stated_zone_even_when_the_clocks_change(connection, zone, kept):
    connection.execute(
        "SET TimeZone = 'Asia/Tokyo'; CREATE TABLE sales AS SELECT unnest(range(5)) AS invoice, "
        "unnest(['a', 'b', 'c', 'd', 'e']) AS sku, unnest(['2026-03-28 23:59:00Z', "
        "'2026-03-29 00:00:00Z', '2026-03-29 22:59:00Z', '2026-03-29 23:00:00Z', "
        "'2026-03-30 03:00:00Z']::TIMESTAMPTZ[]) AS sold"
    )
    options = {"time": "sold", "window": 1, "as_of": "2026-03-29", "time_zone": zone}
    assert "".join(counts(ruleduck.mine(connection, min_count=1, **options))) == kept
    assert connection.execute("SELECT day FROM ruleduck.days").fetchall() == [(date(2026, 3, 29),)]


@pytest.mark.parametrize(
    "days",
    [
        ("13/02/2026", "02/03/2026"),
        ("1 Mar 2026 9:00 PM", "2 Mar 2026 9:00 AM"),
        ("2026-03-02T00:30:00+01:00", "2026-03-01T23:30:00-01:00"),
        ("20260301", "20260302"),
        ("46082.99", "46083"),
        ("1772409599", "1772409600"),
        ("1772409599999", "1772409600000"),
    ],
)
def test_times_are_read_as_people_write_them(days):
    assert read(saved("s.csv", HEADER + "1,a,{}\n2,b,{}\n".format(*days)), **MARCH_2_AND_3) == ["b"]


@pytest.mark.parametrize("number_format", ["General", "dd/mm/yyyy hh:mm"])
def test_a_workbooks_dates_are_dates_with_or_without_a_format(number_format):
    with xlsxwriter.Workbook("book.xlsx") as book:
        sheet, style = book.add_worksheet(), book.add_format({"num_format": number_format})
        sheet.write_row(0, 0, ["invoice", "sku", "sold"])
        for line, (item, serial) in enumerate([("a", 46082.9), ("b", 46083), ("c", 46084.9)], 1):
            sheet.write_row(line, 0, [line, item])
            sheet.write_number(line, 2, serial, style)
    assert read("book.xlsx", **MARCH_2_AND_3) == ["b", "c"]


@pytest.mark.parametrize(
    "content",
    [
        'sold,items\n2026-03-01,"a,b"\n2026-03-02,"b,c"\n',
        "sold,a,b,c\n2026-03-01,1,1,0\n2026-03-02,0,1,1\n",
        "sold,item 1,item 2\n2026-03-01,a,b\n2026-03-02,b,c\n",
    ],
)
def test_every_shape_has_windows(content):
    assert read(
        saved("s.csv", content), item_separator="," if "items" in content else None, **MARCH_2_AND_3
    ) == ["b+c"]


def test_keys_are_told_apart_by_segment_and_by_a_date_in_the_key():
    path = saved("s.csv", "shop," + HEADER + "x,1,a,2026-03-01\n,1,b,2026-03-02\n")
    assert read(path, by="shop", **MARCH_2_AND_3) == ["b"]
    assert read(path, basket=["invoice", "sold"], item="sku", **MARCH_2_AND_3) == ["b"]


def test_the_window_ends_yesterday_and_fails_when_it_is_empty(caplog):
    before = datetime.now(UTC).date()
    run = ruleduck.mine(sales("ab", "ab"), time="sold")
    assert before <= run.as_of + timedelta(1) <= datetime.now(UTC).date()
    assert run.settings["time_zone"] == "UTC"
    with pytest.raises(ruleduck.GuardError, match=r"found no baskets from .* check --as-of"):
        ruleduck.mine(sales("ab", "ab"), time="sold", window="1d")
    assert "the data runs from 2026-03-01 to 2026-03-02" in caplog.text


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"as_of": date.today() + timedelta(2)}, "in the future"),
        ({"as_of": "31/03/2026"}, "such as 2026-03-31"),
        ({"window": "3m"}, "such as 90d"),
        ({"window": "0d"}, "from 1 to"),
        ({"time_zone": "Europe/Londn"}, 'did you mean "Europe/London"'),
        ({"time": None}, "--window needs --time"),
        ({"time": "invoice"}, "which is no date"),
        ({"time": "sku"}, "which is no date"),
    ],
)
def test_a_bad_window_is_refused(options, message):
    with pytest.raises(ruleduck.InputError, match=message):
        ruleduck.mine(sales("ab"), basket="invoice", item="sku", **MARCH_2_AND_3 | options)


@pytest.mark.parametrize(("cell", "message"), [("soon", '"soon"'), ("03/02/2026", "--date-order")])
def test_a_doubtful_date_is_never_dropped_or_guessed(cell, message):
    with pytest.raises(ruleduck.InputError, match=message):
        read(saved("s.csv", HEADER + f"1,a,02/03/2026\n2,b,{cell}\n"), **MARCH_2_AND_3)


@pytest.mark.parametrize("days", [("20260601", "0"), ("46174,5", "0")])
def test_numbered_days_may_have_a_word_for_none_and_a_decimal_comma(days):
    is_text = "," in days[0]
    source = pa.table(
        {"basket": [1, 2], "item": ["a", "b"], "day": days if is_text else list(map(int, days))}
    )
    assert (
        ruleduck.mine(source, time="day", missing="0", as_of="2026-06-01", window=1).n_baskets == 1
    )
