import zipfile
from datetime import date, datetime, time
from pathlib import Path

import duckdb
import pandas as pd
import pytest
import xlsxwriter
import xlwt
from shorthand import read

import ruleduck

LINES = pd.DataFrame(
    {"shop": list("xxxy"), "order": [1, 1, 2, 3], "item": list("pqpr"), "units": [1, 2, 3, 4]}
)


def workbook(rows, merges=()):
    with xlsxwriter.Workbook("book.xlsx", {"default_date_format": "yyyy-mm-dd hh:mm"}) as book:
        sheet = book.add_worksheet()
        for cells in merges:
            sheet.merge_range(cells, "")
        for place, row in enumerate(rows):
            sheet.write_row(place, 0, row)
    return "book.xlsx"


@pytest.mark.parametrize(("name", "engine"), [("book.xlsx", "xlsxwriter"), ("book.ods", "odf")])
@pytest.mark.parametrize("margin", [0, 2])
def test_merged_keys_as_pandas_writes_them_give_whole_baskets(name, engine, margin):
    indexed = LINES.set_index(["shop", "order", "item"])
    indexed.to_excel(name, engine=engine, startrow=margin, startcol=margin)
    assert read(name) == ["p", "p+q", "r"]
    assert read(name, basket="shop", item="item") == ["p+q", "r"]


def test_merged_keys_are_read_in_the_old_format_whatever_the_file_is_called():
    book = xlwt.Workbook()
    sheet = book.add_sheet("sales")
    sheet.write(0, 0, "order")
    sheet.write_merge(1, 2, 0, 0, 1)
    for place, cell in enumerate(["item", "p", "q"]):
        sheet.write(place, 1, cell)
    book.save("book.xlsx")
    assert read("book.xlsx") == ["p+q"]


def test_a_header_of_two_rows_is_no_basket_and_merged_titles_and_totals_are_no_data():
    rows = [
        ["Sales in March"],
        [],
        ["order", "item", "amounts"],
        [None, None, "units", "price"],
        [1, "p", 1, 2.5],
        [1, "q", 2, 2.5],
        ["Total", None, 3, 5],
    ]
    path = workbook(rows, ["A1:D2", "A3:A4", "B3:B4", "C3:D3", "A7:B7"])
    assert read(path) == read(path, quantity="units") == ["p+q"]


def test_a_pivot_table_with_grouped_columns_is_a_matrix():
    pivot = LINES.pivot_table(index="order", columns="item", values=["units"])
    pivot.to_excel("book.xlsx", engine="xlsxwriter")
    assert read("book.xlsx") == ["p", "p+q", "r"]


def test_cells_keep_their_values():
    row = {
        "share": 0.1234567890123,
        "tiny": 1e-10,
        "third": 1 / 3,
        "barcode": 4006381333931,
        "day": date(2026, 2, 1),
        "at": datetime(2026, 2, 1, 8, 30, 15),
    }
    ruleduck.load(workbook([[*row, "paid"], [*row.values(), True]]), header="yes")
    with duckdb.connect("results.duckdb") as connection:
        (found,) = connection.sql("FROM sales").to_arrow_table().to_pylist()
    assert found.items() >= {**row, "paid": "true"}.items()


def test_numbers_and_times_are_items_as_a_spreadsheet_shows_them():
    with xlsxwriter.Workbook("book.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_column("A1", ["order", 1, 1, 1, 1])
        sheet.write_column("B1", ["item", 1e-10, 1e20, 0.7000000000000001])
        sheet.write("B5", time(8, 30), book.add_format({"num_format": "hh:mm"}))
    assert read("book.xlsx") == [f"0.0000000001+0.7+08:30:00+{10**20}"]


@pytest.mark.parametrize("mark", [None, ".", ","])
def test_a_number_cell_has_its_value_whatever_decimal_mark_is_given(mark):
    path = workbook([["order", "item", "kilos"], [1, "p", 1.255], [2, "q", 3]])
    assert read(path, where="kilos < 2", decimal=mark) == ["p"]


def test_text_that_only_looks_like_a_number_cell_is_still_asked_about():
    path = workbook([["order", "item", "kilos"], [1, "p", "1.255"], [2, "q", 3]])
    with pytest.raises(ruleduck.InputError, match="--decimal"):
        read(path, where="kilos < 2")


@pytest.mark.parametrize("error", ["#SPILL!", "#CALC!", "#BUSY!", "#NEW_KIND!", "#REF!"])
def test_an_error_is_a_blank_cell_and_is_named(error):
    with xlsxwriter.Workbook("plain.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_column("B1", ["order", 1, 1])
        sheet.write_column("C1", ["item", "p"])
        sheet.write_formula("C3", "=A1", None, "#REF!")
    with zipfile.ZipFile("plain.xlsx") as plain, zipfile.ZipFile("book.xlsx", "w") as book:
        for name in plain.namelist():
            book.writestr(name, plain.read(name).replace(b"#REF!", error.encode()))
    run = ruleduck.mine(Path("book.xlsx"), min_count=1)
    assert [row["items"] for row in run.itemsets] == [["p"]]
    assert any(f"{error} in C3" in notice for notice in run.notices)
