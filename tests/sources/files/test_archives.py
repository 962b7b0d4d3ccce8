import bz2
import gzip
import io
import lzma
import pickle
import tarfile
import zipfile

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from shorthand import read, saved

import ruleduck
from ruleduck.sources.files import swelling

SALES = b"order,item\n1,p\n1,q\n"
FRAME = pd.DataFrame({"order": [1, 1], "item": ["p", "q"]})


def zipped(members):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, member in members.items():
            archive.writestr(name, member)
    return content.getvalue()


def tarred(members):
    content = io.BytesIO()
    with tarfile.open(fileobj=content, mode="w") as archive:
        for name, member in members.items():
            entry = tarfile.TarInfo(name)
            entry.size = len(member)
            archive.addfile(entry, io.BytesIO(member))
    return content.getvalue()


def written(write, **options):
    content = io.BytesIO()
    write(content, **options)
    return content.getvalue()


LITTER = {"a/": "", "__MACOSX/a/._s.csv": "x", "a/.DS_Store": "x", "README.txt": "x", "a.pdf": "x"}
PACKED = {
    "zip": zipped({"s.csv": SALES}),
    "zip with litter": zipped({**LITTER, "a/s.csv": SALES}),
    "zipped workbook": zipped(
        {"s.xlsx": written(FRAME.to_excel, index=False, engine="xlsxwriter")}
    ),
    "zipped parquet": zipped({"s.parquet": FRAME.to_parquet()}),
    "zipped gzip": zipped({"s.csv.gz": gzip.compress(SALES)}),
    "bzip2": bz2.compress(SALES),
    "xz": lzma.compress(SALES),
    "zstd": pa.compress(SALES, "zstd", asbytes=True),
    "lz4": pa.compress(SALES, "lz4", asbytes=True),
    "tar.gz": gzip.compress(tarred({"./._s.csv": b"x", "./s.csv": SALES})),
}


@pytest.mark.parametrize("form", PACKED)
def test_a_packed_file_is_read_as_what_it_holds(form):
    assert read(saved("packed", PACKED[form])) == ["p+q"]


@pytest.mark.parametrize("form", ["zip", "bzip2", "xz", "zstd", "lz4", "tar.gz"])
def test_a_packed_file_that_was_cut_short_is_refused(form):
    with pytest.raises(ruleduck.InputError, match="damaged"):
        read(saved("packed", PACKED[form][:-12]))


def test_the_inner_name_tells_the_format():
    assert read(saved("s.zip", zipped({"s.dat": "p q\nq\n"}))) == ["p+q", "q"]


def test_table_names_a_sheet_of_the_only_file():
    assert read(saved("s.zip", PACKED["zipped workbook"]), table="Sheet1") == ["p+q"]


def test_one_of_several_files_is_chosen_with_table(cli):
    path = saved("s.zip", zipped({"a/orders.csv": SALES, "a/more.csv": SALES + b"2,r\n"}))
    with pytest.raises(ruleduck.InputError, match=r'give --table, one of "a/orders\.csv", "a/more'):
        read(path)
    with pytest.raises(ruleduck.InputError, match=r'did you mean "a/orders\.csv"'):
        read(path, table="order.csv")
    assert read(path, table="a/orders.csv") == read(path, table="orders") == ["p+q"]
    assert cli("mine", path, "--table", "more.csv").code == 0
    assert "{r}" in cli("baskets", "results.duckdb", "--item", "r").out


def test_an_encrypted_zip_is_refused_as_such():
    content = bytearray(PACKED["zip"])
    content[content.index(b"PK\x01\x02") + 8] |= 1
    with pytest.raises(ruleduck.InputError, match="is encrypted"):
        read(saved("s.zip", bytes(content)))


@pytest.mark.parametrize("pack", [bz2.compress, lambda inner: zipped({"a": gzip.compress(inner)})])
def test_swelling_is_measured_across_all_layers(pack, monkeypatch):
    monkeypatch.setattr(swelling, "HARMLESS_BYTES", 1000)
    with pytest.raises(ruleduck.LimitError, match="900 times"):
        read(saved("packed", pack(b"a" * 3_000_000)))


def test_endless_layers_are_refused():
    content = SALES
    for _ in range(5):
        content = gzip.compress(content)
    with pytest.raises(ruleduck.LimitError, match="packed more than 4 times"):
        read(saved("packed", content))


UNREAD = {
    "SPSS": b"$FL2@(#) SPSS DATA FILE",
    "SAS": b"HEADER RECORD*******LIBRARY HEADER RECORD!!!!!!!",
    "Stata": written(FRAME.to_stata),
    "R data": gzip.compress(b"X\n\0\0\0\x03\0\x04\x03\x01"),
    "pickle": pickle.dumps(FRAME),
    "NumPy": written(np.savez, a=np.zeros(2)),
    "HDF5": b"\x89HDF\r\n\x1a\n",
    "Avro": b"Obj\x01\x04\x14avro.codec",
    "ORC": FRAME.to_orc(),
    "Feather": written(FRAME.to_feather),
    "Access": b"\0\x01\0\0Standard ACE DB\0",
    "PDF": b"%PDF-1.7\n1 0 obj\n",
    "7z": b"7z\xbc\xaf\x27\x1c\0\x04",
    "RAR": b"Rar!\x1a\x07\x01\0",
    "Word": zipped({"[Content_Types].xml": "", "word/document.xml": ""}),
    "Numbers": zipped({"Index/Document.iwa": "", "preview.jpg": ""}),
    "XML": '<?xml version="1.0"?>\n<orders/>'.encode("utf-16"),
    "an XML": "<orders>\n  <order>p,q</order>\n</orders>",
    "HTML": "<table border=1>\n<tr><td>p</td></tr>\n</table>",
    "SQL dump": "--\n-- PostgreSQL database dump\n--\n",
    "Matrix Market": "%%MatrixMarket matrix coordinate pattern general\n2 2 1\n1 1\n",
    "LIBSVM": "1 1:1 4:1\n-1 2:1 3:0.5\n",
}


@pytest.mark.parametrize("name", UNREAD)
def test_a_format_that_is_not_read_is_refused_by_its_name(name):
    with pytest.raises(ruleduck.InputError, match=f"is .*{name}.*, which ruleduck does not read"):
        read(saved("sales.xls", UNREAD[name]), shape="baskets")


@pytest.mark.parametrize("first", ["ORCHID", "ORC", "<none>", "BZh9", "X", "A", "Obj"])
def test_an_item_that_starts_as_a_format_does_is_an_item(first):
    assert read(saved("s.csv", f"{first},p\np\n"), shape="baskets") == [f"{first}+p", "p"]
