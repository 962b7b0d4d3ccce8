import gzip
import io
import json
import os
import subprocess
import sys
import unicodedata
from pathlib import Path

import duckdb
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import xlsxwriter
from shorthand import counts, read, saved

import ruleduck
from ruleduck.sources import cleaning
from ruleduck.sources.files import delimited, grids, text

CLEAN = "order_id,product,price\n1,Müsli,1.5\n1,007,2\n2,7,3\n2,Käse mit Brötchen,4\n3,Müsli,1\n"
BASKETS = ["007+Müsli", "7+Käse mit Brötchen", "Müsli"]
HEADER, BODY = CLEAN.split("\n", 1)
RECORDS = [dict(zip(HEADER.split(","), row.split(","), strict=True)) for row in BODY.splitlines()]
AS_SAVED = {
    "clean": CLEAN,
    "semicolons": CLEAN.replace(",", ";").replace("1.5", "1,5"),
    "tabs": CLEAN.replace(",", "\t"),
    "bars": CLEAN.replace(",", "|"),
    "declared separator": "sep=^\n" + CLEAN.replace(",", "^"),
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "mixed line ends": CLEAN.replace("\n", "\r\n", 3),
    "no last line end": CLEAN.rstrip(),
    "bom": CLEAN.encode("utf-8-sig"),
    "cp1252": CLEAN.encode("cp1252"),
    "utf-16": CLEAN.encode("utf-16"),
    "utf-16 with no mark": CLEAN.encode("utf-16-le"),
    "gzip": gzip.compress(CLEAN.encode("utf-16")),
    "decomposed": unicodedata.normalize("NFD", CLEAN),
    "no-break space": CLEAN.replace("mit ", "mit\xa0"),
    "header spelling": CLEAN.replace("order_id,product", " Order ID ,PRODUCT"),
    "padded cells": CLEAN.replace(",", " , "),
    "quoted cells": "".join(f'"{row}"\n'.replace(",", '",  "') for row in CLEAN.splitlines()),
    "title": "Sales, March\n\n" + CLEAN,
    "padded title": "Sales,,\nExported:,today,\n,,\n" + CLEAN,
    "blank rows": CLEAN.replace("2,7", "\n  \n,,\n2,7") + "\n\n",
    "trailing separators": CLEAN.replace("\n", ",\n"),
    "joined files": CLEAN.replace("3,Müsli", HEADER + "\n3,Müsli"),
    "units": CLEAN.replace("price\n", "price\n#,-,EUR\n"),
    "total": CLEAN + "Total,,11.5\n",
    "subtotals": CLEAN.replace("2,7", "1 Total,,3\n2,7") + "Total,,9\nGrand Total,,9\n",
    "line end in a cell": "Sales\n" + CLEAN.replace("1.5", '"1\n5"'),
    "json": json.dumps(RECORDS),
    "json lines": "\r\n".join(map(json.dumps, RECORDS)).encode("utf-8-sig"),
}


@pytest.mark.parametrize("form", AS_SAVED)
def test_a_file_gives_the_same_baskets_however_it_was_saved(form):
    assert read(saved("it's [new] $1.txt", AS_SAVED[form])) == BASKETS


@pytest.mark.parametrize("form", ["blank rows", "joined files", "total", "mixed line ends"])
def test_an_oddity_is_found_in_any_part_of_a_long_file(form, monkeypatch):
    monkeypatch.setattr(delimited, "CHUNK_BYTES", 25)
    monkeypatch.setattr(delimited, "CHUNKS_PER_STATEMENT", 2)
    assert read(saved("sales.csv", AS_SAVED[form])) == BASKETS


@pytest.mark.parametrize(
    ("content", "left_out"),
    [
        (CLEAN + "\n\n", {"blank": 2}),
        (AS_SAVED["blank rows"], {"blank": 5}),
        (AS_SAVED["padded title"], {"above_data": 3}),
        (AS_SAVED["joined files"], {"repeated_header": 1}),
        (AS_SAVED["units"], {"units": 1}),
        (AS_SAVED["total"], {"total": 1}),
        (CLEAN + "NULL,tea,1\n,tea,1\n3,,1\n", {"no_key": 2, "no_item": 1}),
    ],
)
def test_rows_that_are_not_mined_are_counted_and_reported(content, left_out):
    run = ruleduck.mine(saved("s.csv", content), min_count=1, min_confidence=1)
    assert {row["reason"]: row["n_rows"] for row in run.left_out} == left_out
    assert (run.n_baskets, len(run.notices)) == (3, 1 + len(left_out))


@pytest.mark.parametrize("code", ["01", "1e2", "+1", "1.0", "0xFFFFF", "1_1", "T", "1" * 20])
def test_a_late_code_stays_apart_from_the_number_that_it_looks_like(code, monkeypatch):
    monkeypatch.setattr(cleaning, "SAMPLED_ROWS", 2)
    path = saved("s.csv", f"order,item\n1,1\n1,2\n2,{code}\n{code},2\n")
    assert read(path) == sorted(["1+2", code, "2"])


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (CLEAN + "4,tea,1,5\n", "line 7 .* has 4 cells, and the header has 3"),
        (CLEAN + "4,te", "line 7 .* has 2 cells"),
        (CLEAN.replace("1.5", '"1\n5"') + "4\n", "line 8 .* has 1 cell"),
        (CLEAN.replace("2,7", '2,"7'), "line 4 .* quoted cell"),
        ('[{"items": ["a"]}\n{"items": ["b"]}]', "between line 1 and line 2"),
        ('{"items": ["a"]}\n{"items": [b]}\n', r"JSON \(line 2\)"),
        ('[{"items": ["a"]}, {"Items": ["b"]}]', "more than one case"),
        ("", "is empty"),
        (gzip.compress(CLEAN.encode())[:-20], "damaged gzip"),
        (b"\x89PNG\r\n\x1a\n" + bytes(range(256)), "is an image"),
        (bytes(range(256)) * 4, "not text"),
        (b"PK\x03\x04 and no more", "damaged zip"),
        ("order,item,item\n1,a,b\n", "several columns named|give --item"),
    ],
)
def test_a_malformed_file_is_refused_with_its_line(content, message):
    with pytest.raises(ruleduck.InputError, match=message):
        ruleduck.mine(saved("sales.txt", content))
    assert not Path("results.duckdb").exists()


def test_the_encoding_can_be_given():
    path = saved("s.csv", "order,item\n1,tea\n1,чай\n".encode("koi8-r"))
    assert read(path, encoding="koi8-r") == ["tea+чай"]
    with pytest.raises(ruleduck.InputError, match=r"line 3 .* not utf-8 .*--encoding"):
        read(path, encoding="utf-8")


@pytest.mark.parametrize(
    "word", ["é", "£5", "a’", "茶", "😀", "a+AGE-", "~{ab~}", "a\x1bb", "a\x1ab"]
)
def test_the_smallest_file_in_utf8_is_read_as_such(word):
    assert read(saved("s.csv", f"a,{word}"), shape="baskets") == ["+".join(sorted(["a", word]))]


@pytest.mark.parametrize("n_bytes_seen", range(-1, 6))
def test_utf8_is_read_as_such_wherever_its_first_odd_character_is(n_bytes_seen, monkeypatch):
    plain = "order,item\n" + "1,tea\n" * 1000 + "1,"
    monkeypatch.setattr(text, "ENCODING_BYTES", len(plain) + n_bytes_seen)
    assert read(saved("s.csv", plain + "😀\n2,thé\n")) == ["tea+😀", "thé"]


@pytest.mark.parametrize("encoding", ["utf-16", "utf-16-le", "utf-16-be", "cp1252"])
@pytest.mark.parametrize("n_bytes_seen", [26 * 2, 26 * 2 + 1])
def test_an_encoding_is_told_from_the_start_of_a_file(encoding, n_bytes_seen, monkeypatch):
    monkeypatch.setattr(text, "ENCODING_BYTES", n_bytes_seen)
    assert read(saved("s.csv", CLEAN.encode(encoding))) == BASKETS


@pytest.mark.parametrize(
    ("word", "encoding"),
    [
        ("crème brûlée", "cp1252"),
        ("Smørrebrød", "cp1252"),
        ("jalapeño", "cp1252"),
        ("żółty ser", "cp1250"),
        ("чай с молоком", "cp1251"),
        ("緑茶とおにぎり", "iso2022_jp"),
    ],
)
def test_one_word_among_many_plain_lines_shows_the_encoding(word, encoding):
    plain = "".join(f"1,PARTY BUNTING,{code * 7919}\n" for code in range(300))
    content = f"order,item,code\n{plain}2,{word},1\n"
    assert read(saved("s.csv", content.encode(encoding))) == ["PARTY BUNTING", word]


def test_a_late_byte_that_is_not_utf8_is_refused_with_its_line(monkeypatch):
    monkeypatch.setattr(text, "ENCODING_BYTES", 100)
    content = "order,item,note\n" + "1,tea,\n" * 5000 + "1,jam,thé\n"
    with pytest.raises(ruleduck.InputError, match=r"line 5002 .* not utf-8 .*--encoding"):
        read(saved("s.csv", content.encode("cp1252")))


def test_a_control_character_may_be_the_separator():
    assert read(saved("s.txt", CLEAN.replace(",", "\x01")), separator="\x01") == BASKETS


@pytest.mark.parametrize(("separator", "line_end"), [(",", "\n"), ("\t", "\r\n"), ("|", "\n")])
@pytest.mark.parametrize(
    ("row", "reason"),
    [
        ("", "blank"),
        ('"",\xa0,\u3000', "blank"),
        ('\ufeff"order_id", product ,price', "repeated_header"),
        (",** TOTAL **,", "total"),
        ('"Nº7 Total",,3', "total"),
    ],
)
def test_a_lone_row_to_skip_is_found_in_a_regular_file(row, reason, line_end, separator):
    content = CLEAN.replace("2,7", row + "\n2,7").replace(",", separator).replace("\n", line_end)
    run = ruleduck.mine(saved("s.csv", content), min_count=3)
    assert [(each["reason"], each["n_rows"]) for each in run.left_out] == [(reason, 1)]


@pytest.mark.parametrize("form", ["clean", "tabs", "crlf", "bom", "no last line end"])
def test_a_regular_file_is_read_without_a_copy(form, monkeypatch):
    monkeypatch.delattr(grids, "of_rows")
    assert read(saved("s.csv", AS_SAVED[form])) == BASKETS


def test_mining_a_text_file_does_not_import_pandas():
    saved("s.csv", CLEAN)
    code = "import ruleduck, sys; ruleduck.mine('s.csv'); print('pandas' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "False\n"


def test_words_for_a_missing_value_can_be_given():
    path = saved("s.csv", "order,item\n1,NA\n1,NULL\n")
    assert (read(path), read(path, missing="NA")) == (["NA"], ["NULL"])
    assert read(saved("s.csv", "order,item\n1,0\n1,5\n"), missing="0") == ["5"]


def test_parquet_is_read_whatever_it_is_called():
    pq.write_table(pa.Table.from_pylist(RECORDS), "part [0]")
    assert read("part [0]") == BASKETS
    assert read("part [0]", query="FROM data WHERE order_id = '3'") == ["Müsli"]


def test_json_codes_stay_as_written():
    records = [{"order": 1, "item": item} for item in (7, "007", "01-02-2026", " tea ")]
    assert read(saved("s.json", json.dumps(records))) == ["007+01-02-2026+7+tea"]
    for code in ("01-02-2026", "2026-2-1", "12:30", "0A1B2C3D-0000-0000-0000-00000000000A"):
        assert read(saved("s.json", json.dumps([{"order": 1, "item": code}]))) == [code]


def workbook(**sheets):
    with xlsxwriter.Workbook("book.xlsx") as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for place, row in enumerate(rows):
                sheet.write_row(place, 1, row)
    return "book.xlsx"


def test_a_workbook_keeps_a_late_code_among_numbers():
    rows = [["Sales"], [], ["Invoice", "SKU"], *[[1, 85]] * 1500, ["C2", "007 "], [1, "85A"]]
    assert read(workbook(empty=[], march=rows)) == ["007", "85+85A"]


def test_a_sheet_is_chosen_by_name_or_by_its_columns():
    book = workbook(notes=[["Made by hand"]], sales=[["order", "item"], [1, "p"]])
    assert read(book, table="Sales") == read(book, item="item") == ["p"]
    with pytest.raises(ruleduck.InputError, match='give --table, one of "notes", "sales"'):
        read(book)


def test_daily_files_are_matched_by_column_name():
    saved("days/1.csv", "order,item\n1,p\n1,q\n")
    saved("days/2.csv", "ITEM;Order;note\np;2;x\nr;1;y\n")
    run = ruleduck.mine("days/*.csv", min_count=1)
    assert counts(run)["pqr"] == 1
    assert any("1 basket with lines in several files" in notice for notice in run.notices)
    assert read("days/*.csv", basket=["source_file", "order"]) == ["p", "p+q", "r"]
    saved("days/3.csv", "order,sku\n3,p\n")
    with pytest.raises(ruleduck.InputError, match=r'3.csv" has no column "item"'):
        read("days/*.csv", item="item")


@pytest.mark.parametrize("names", [["1.csv"], ["1.csv", "2.csv", "1.csv"], ["?.csv"]])
def test_the_baskets_of_files_can_be_listed_from_another_folder(cli, names, monkeypatch):
    saved("1.csv", "p,q\nq\n"), saved("2.csv", "r\nr,s\n")
    assert cli("mine", *names).code == 0
    Path("other").mkdir()
    monkeypatch.chdir("other")
    outcome = cli("baskets", "../results.duckdb", "--item", "q", "--format", "json")
    assert json.loads(outcome.out) == [{"row": 1, "items": ["p", "q"]}, {"row": 2, "items": ["q"]}]


def test_standard_input_is_a_source(cli, monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(AS_SAVED["gzip"])))
    assert "from 3 baskets" in cli("mine", "-").err
    assert "give --source" in cli("baskets", "results.duckdb", "--item", "7").err
    again = cli("baskets", "results.duckdb", "--item", "7", "--source", saved("s.csv", CLEAN))
    assert "Käse" in again.out


@pytest.mark.skipif(os.name != "posix", reason="POSIX locks")
def test_looking_at_a_database_that_is_open_here_leaves_it_locked():
    with duckdb.connect("shop.db") as connection:
        connection.execute("CREATE TABLE sales AS SELECT 1 AS basket, 'p' AS item; CHECKPOINT")
        assert read("shop.db") == ["p"]
        code = "import duckdb; duckdb.connect('shop.db')"
        assert b"lock" in subprocess.run([sys.executable, "-c", code], capture_output=True).stderr


def test_json_integers_too_long_for_a_float_stay_distinct(tmp_path):
    codes = [str(10**23 + last) for last in (1, 2)]
    (tmp_path / "a.jsonl").write_text("".join(f'{{"order": 1, "item": {c}}}\n' for c in codes))
    (pair,) = ruleduck.mine("a.jsonl", min_count=1).itemsets.filter(min_size=2)
    assert pair["items"] == codes


@pytest.mark.parametrize(
    "last_cell", ["tea ", " tea", "tea\t", "tea\0", "tea\xa0", '"tea\n"', "tea"]
)
@pytest.mark.parametrize("source", ["b.csv", "?.csv"])
def test_one_untidy_cell_at_the_very_end_is_still_trimmed(tmp_path, source, last_cell):
    (tmp_path / "a.csv").write_text("order,item\nA1,tea\n")
    rows = f"order,item\nB1,tea\nB1,NULL\nB2,green tea\nB3,{last_cell}"
    (tmp_path / "b.csv").write_bytes(rows.encode())
    run = ruleduck.mine(source, min_count=1, encoding="utf-8")
    assert [row["items"] for row in run.itemsets] == [["tea"], ["green tea"]]


def test_a_line_that_is_all_there_is_again_and_again_is_no_header():
    assert read(saved("twice.csv", "tea,milk,jam\n" * 2)) == ["jam+milk+tea"] * 2


@pytest.mark.parametrize(
    "content",
    [
        "sex,age\nM,(unknown)\nF,30\nF,41\n",
        "item1,item2\nM,L\n38,40\n36,42\n",
        "pack,size\nkg,m\nkg,32\noz,34\n",
    ],
)
def test_a_first_row_that_only_looks_like_units_is_kept(content):
    assert len(read(saved("s.csv", content), shape="columns", header="yes")) == 3


def test_a_numbered_key_is_no_second_spelling_of_another():
    record = '{"items": ["tea"], "Address": "home", "address_1": "work"}'
    Path("sales.json").write_text(f"[{record}, {record}]")
    assert ruleduck.mine("sales.json", min_count=1).n_baskets == 2
    Path("sales.json").write_text(f'[{record}, {{"items": ["jam"], "address": "inn"}}]')
    with pytest.raises(ruleduck.InputError, match="more than one case"):
        ruleduck.mine("sales.json", min_count=1)
