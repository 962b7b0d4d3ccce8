import gzip
import json
import zipfile

import pytest
import xlsxwriter
from shorthand import read, saved

import ruleduck
from ruleduck.sources import relation
from ruleduck.sources.files import swelling


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ('[{"item": ' + "[" * 5000 + "]" * 5000 + "}]", "128 levels"),
        ("order,item\n1," + "a" * 2_000_000, "line 2 .* 2 MB"),
        ("order,item\n" + "1,a\n" * 2000 + "1," + "a" * 2_000_000, "line 2002 .* 2 MB"),
        (",".join(f"c{n}" for n in range(51)) + "\n" + "0," * 50 + "1\n", "51 columns"),
        (json.dumps([{f"c{n}": 1} for n in range(51)]), "51 columns"),
        (gzip.compress(b"a" * 3_000_000), "900 times"),
    ],
    ids=["depth", "line", "late line", "columns", "keys", "gzip"],
)
def test_a_file_past_a_limit_is_refused(content, message, monkeypatch):
    monkeypatch.setattr(relation, "MOST_COLUMNS", 50)
    monkeypatch.setattr(swelling, "HARMLESS_BYTES", 2_000_000)
    with pytest.raises(ruleduck.LimitError, match=message):
        read(saved("s.txt", content))


def test_a_long_cell_is_read_in_a_file_that_needs_tidying():
    assert read(saved("s.csv", "Sales\n\norder,item,note\n1,p," + "a" * 200_000)) == ["p"]


def test_a_workbook_that_swells_is_refused(monkeypatch):
    monkeypatch.setattr(swelling, "HARMLESS_BYTES", 1000)
    with zipfile.ZipFile("book.xlsx", "w", zipfile.ZIP_DEFLATED) as book:
        book.writestr("xl/sharedStrings.xml", " " * 3_000_000)
    with pytest.raises(ruleduck.LimitError, match="900 times"):
        read("book.xlsx")


def test_a_far_cell_is_refused_unless_it_is_empty():
    def workbook(far):
        with xlsxwriter.Workbook("book.xlsx") as book:
            sheet = book.add_worksheet()
            sheet.write_column("A1", ["order", 1])
            sheet.write_column("B1", ["item", "p"])
            sheet.write("XFD1048576", far, book.add_format({"bold": True}))
        return "book.xlsx"

    assert read(workbook(None)) == ["p"]
    with pytest.raises(ruleduck.LimitError, match='column "XFD" and row 1,048,576'):
        read(workbook("oops"))


def test_the_sparsest_one_hot_file_is_unpacked(monkeypatch):
    monkeypatch.setattr(swelling, "HARMLESS_BYTES", 0)
    rows = ("0," * at + "1," + "0," * (14_999 - at) + "1\n" for at in range(0, 15_000, 97))
    content = "".join(rows).encode()
    packed = saved("s.csv.gz", gzip.compress(content))
    assert len(content) > 700 * packed.stat().st_size
    copy = swelling.unpack(gzip.open(packed), packed.with_suffix(""), packed.stat().st_size, "it")  # noqa: SIM115
    assert copy.read_bytes() == content
