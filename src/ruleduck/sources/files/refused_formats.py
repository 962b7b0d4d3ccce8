"""Recognises the formats that ruleduck does not read, so that none is taken for rows of text."""

import re
from collections.abc import Collection
from typing import NoReturn

from ruleduck.errors import InputError

SAVE = "save its table as CSV or Parquet"
UNPACK = "unpack it, or pack it as zip or gzip"
RESTORE = "restore it to a database, and give that database's URL"
SAVE_SHEET = "open it in a spreadsheet, and save it as .xlsx or CSV"

# A key of these tables is what to call a format, and what to do about it.
Format = tuple[str, str]

# Each of these has a pattern that its files start with.
BY_FIRST_BYTES: dict[Format, bytes] = {
    ("an SPSS file", SAVE): rb"\$FL[23]",
    ("a SAS file", SAVE): rb"\0{12}\xc2\xea\x81|HEADER RECORD\*{7}LIB",
    ("a Stata file", SAVE): rb"<stata_dta>|[\x66-\x73][\x01\x02]\x01[\0\x01]",
    ("an R data file (RDS or RData)", SAVE): (
        rb"RD[ABX][23]\n[ABX]\n|X\n\0\0\0[\x02\x03]|A\r?\n[23]\r?\n\d{6}\r?\n\d{6}\r?\n"
    ),
    ("a Python pickle", SAVE): rb"\x80[\x02-\x05]",
    ("a NumPy file", SAVE): rb"\x93NUMPY",
    ("a MATLAB file", SAVE): rb"MATLAB \d\.\d MAT-file",
    ("an HDF5 file", SAVE): rb"\x89HDF\r\n",
    ("a NetCDF file", SAVE): rb"CDF[\x01\x02\x05]",
    ("an Avro file", SAVE): rb"Obj\x01",
    ("an ORC file", SAVE): rb"(?s)ORC(?![A-Za-z]{2}).{0,16}[\0-\x08]",
    ("a Feather or Arrow IPC file", SAVE): rb"(?s)ARROW1\0\0|FEA1\0|\xff{4}..\0\0",
    ("an Access database", SAVE): rb"\0\x01\0\0Standard (Jet|ACE) DB",
    ("a PostgreSQL dump", RESTORE): rb"PGDMP\x01",
    ("a PDF document", SAVE): rb"%PDF-\d",
    ("an RTF document", SAVE): rb"\{\\rtf\d",
    ("an image", SAVE): rb"\x89PNG\r\n|\xff\xd8\xff|GIF8[79]a",
    ("a 7z archive", UNPACK): rb"7z\xbc\xaf\x27\x1c",
    ("a RAR archive", UNPACK): rb"Rar!\x1a\x07",
    ("a .Z archive", UNPACK): rb"\x1f\x9d",
}
# These are text, in any encoding. The first that fits is taken.
BY_FIRST_TEXT: dict[Format, str] = {
    ("an HTML page", SAVE_SHEET): (
        r"(?is)\s*(<\?xml[^>]*>\s*)?(<!--.*?-->\s*)?"
        r"<(!doctype html|html|head|body|meta|style|table|div)[\s>].*<"
        r"|MIME-Version: 1\.0\n"
    ),
    ("an XML file", SAVE): r"(?s)\s*<(\?xml\s|!DOCTYPE\s|!--|[\w:.-]+(\s[^<>]*)?>\s*<.*(</|/>))",
    ("an SQL dump", RESTORE): (
        r"(--\n)?-- (MySQL|MariaDB|PostgreSQL database|phpMyAdmin SQL) [Dd]ump"
        r"|PRAGMA foreign_keys|BEGIN TRANSACTION;|CREATE TABLE .*\(|INSERT INTO .*VALUES"
    ),
    ("a Matrix Market file", SAVE): r"%%MatrixMarket ",
    ("a LIBSVM file", SAVE): r"([-+]?[\d.,]+( \d+:[-+\d.e]+){2,} ?\n){2}",
    ("a Git LFS pointer", "fetch the file itself with: git lfs pull"): (
        r"version https://git-lfs\.\S+\noid "
    ),
}
# These have no sure signature, or share one with Excel's .xls.
BY_SUFFIX: dict[Format, tuple[str, ...]] = {
    ("a Word document", SAVE): (".doc",),
    ("a PowerPoint presentation", SAVE): (".ppt",),
    ("an SPSS file", SAVE): (".por",),
    ("a dBase file", SAVE): (".dbf",),
    ("an ORC file", SAVE): (".orc",),
    ("a Python pickle", SAVE): (".pkl", ".pickle"),
    ("a YAML file", SAVE): (".yaml", ".yml"),
    ("an SQL script", "to run a query, give its database and --query"): (".sql",),
    ("a SYLK or DIF sheet", SAVE_SHEET): (".slk", ".dif"),
}
# These are zip files, each with a member that only it has.
BY_MEMBER: dict[Format, str] = {
    ("a Word document", SAVE): r"word/document\d?\.xml",
    ("a PowerPoint presentation", SAVE): r"ppt/presentation\.xml",
    ("an Apple Numbers, Pages or Keynote document", SAVE): r"(.*/)?Index/Document\.iwa",
    ("a Power BI file", SAVE): r"Report/Layout",
    ("an OpenDocument text or presentation", SAVE): r"META-INF/manifest\.xml",
}


def check_file(start: bytes, suffix: str, owner: str) -> None:
    """Refuse a file whose first bytes or whose name show a format that is not read."""
    for (name, advice), pattern in BY_FIRST_BYTES.items():
        if re.match(pattern, start):
            refuse(owner, name, advice)
    for (name, advice), suffixes in BY_SUFFIX.items():
        if suffix in suffixes:
            refuse(owner, name, advice)


def check_text(start: str, owner: str) -> None:
    """Refuse text that starts as a format that is not read."""
    for (name, advice), pattern in BY_FIRST_TEXT.items():
        if re.match(pattern, start):
            refuse(owner, name, advice)


def check_members(members: Collection[str], owner: str) -> None:
    """Refuse a zip file that is a document, and no workbook or archive of data."""
    for (name, advice), pattern in BY_MEMBER.items():
        if any(re.fullmatch(pattern, member) for member in members):
            refuse(owner, name, advice)


def refuse(owner: str, format_name: str, advice: str) -> NoReturn:
    raise InputError(f"{owner} is {format_name}, which ruleduck does not read; {advice}")
