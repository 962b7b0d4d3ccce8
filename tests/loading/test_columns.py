"""Files that are loaded one at a time give what they would give together, or the load stops."""

from datetime import date, datetime
from decimal import Decimal

import pyarrow as pa
import pytest
from sales_files import everything, load, query
from shorthand import saved

import ruleduck

pytestmark = pytest.mark.usefixtures("store")


def file(number, cell):
    return saved(f"{number}.tsv", f"order\titem\tsize\n{number}\ttea\t{cell}\n")


def sizes():
    return [size for (size,) in query('SELECT size FROM sales ORDER BY "order"')]


@pytest.mark.parametrize(
    ("cells", "together"),
    [
        (["7", "007"], ["7", "007"]),
        (["007", "7"], ["007", "7"]),
        (["2", "2.5"], [2, 2.5]),
        (["2.5", "2"], [2.5, 2]),
        (["1,5", "1,234"], [1.5, 1.234]),
        (["9007199254740993", "0.5"], ["9007199254740993", "0.5"]),
        (["13/02/2026", "01/03/2026"], [date(2026, 2, 13), date(2026, 3, 1)]),
        (["02/13/2026", "03/01/2026"], [date(2026, 2, 13), date(2026, 3, 1)]),
        (["2026-02-13", "2026-02-13 10:00"], [datetime(2026, 2, 13), datetime(2026, 2, 13, 10)]),
    ],
)
def test_a_later_file_is_read_along_with_the_earlier(cells, together):
    for number, cell in enumerate(cells):
        load(file(number, cell))
    assert sizes() == together


@pytest.mark.parametrize(
    ("cells", "advice", "followed"),
    [
        (["1.10", "1.1"], {"keep_text": "size"}, ["1.10", "1.1"]),
        (["1.1", "1.10"], {"keep_text": "size"}, ["1.1", "1.10"]),
        (["1.10", "1.1"], {"decimal": "."}, [1.1, 1.1]),
        (["2", "2.0"], {"keep_text": "size"}, ["2", "2.0"]),
        (["2", "0.5", "2.0"], {"keep_text": "size"}, ["2", "0.5", "2.0"]),
        (["1.5", "1,5"], {"decimal": ","}, [1.5, 1.5]),
        (["0.5", "9007199254740993"], {"keep_text": "size"}, ["0.5", "9007199254740993"]),
        (["13/02/2026", "02/14/2026"], {"date_order": "mdy"}, [date(2026, 2, d) for d in (13, 14)]),
    ],
)
def test_a_file_that_contradicts_the_earlier_stops_until_it_is_explained(cells, advice, followed):
    *earlier, last = (file(number, cell) for number, cell in enumerate(cells))
    for each in earlier:
        load(each)
    before = everything()
    with pytest.raises(ruleduck.InputError, match="--" + next(iter(advice)).replace("_", "-")):
        load(last)
    assert everything() == before
    load(last, **advice)
    assert sizes() == followed


@pytest.mark.parametrize("values", [[2**53 + 1, 0.5], [0.5, 2**53 + 1]])
def test_a_large_integer_is_never_rounded(values):
    first, second = (pa.table({"order": [n], "size": [each]}) for n, each in enumerate(values))
    load(first)
    with pytest.raises(ruleduck.InputError, match='column "size" is'):
        load(second)
    assert sizes() == values[:1]


def test_whole_numbers_fit_beside_narrow_decimals():
    for number, size in enumerate([123456, Decimal("0.25")]):
        load(pa.table({"order": [number], "size": [size]}))
    assert sizes() == [123456, Decimal("0.25")]


def test_rows_that_are_kept_keep_their_column_text():
    for day, size in [(1, "007"), (2, "8")]:
        load(saved("a.csv", f"date,order,size\n2026-01-0{day},{day},{size}\n"))
    assert sizes() == ["007", "8"]


@pytest.mark.parametrize("names", ["unit_price,UnitPrice", "unit price,UnitPrice"])
def test_two_columns_that_are_spelled_like_one_of_the_table_are_both_kept(names):
    load(saved("1.csv", "order,item,Unit Price\n1,tea,5\n"))
    load(saved("2.csv", f"order,item,{names}\n2,tea,6,7\n"))
    (row,) = query('SELECT * EXCLUDE ("order", item, source_file) FROM sales WHERE "order" = \'2\'')
    assert [value for value in row if value] == [6, 7]
