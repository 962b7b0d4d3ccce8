"""Tells what a source is, before anything is read from it."""

import glob
import json
import os
import re
from contextlib import suppress
from pathlib import Path
from typing import Any

from ruleduck.errors import InputError, quoted
from ruleduck.db.session import blaming, turn_at
from ruleduck.settings.resources import without_login

STANDARD_INPUT = "-"
SIGNATURES = {
    "duckdb": rb"(?s).{8}DUCK",
    "sqlite": rb"SQLite format 3\0",
    "parquet": rb"PAR1\x15",
    "workbook": rb"\xd0\xcf\x11\xe0",
    "zip": rb"PK\x03\x04|PK\x05\x06",  # Most workbooks are zip files too.
    "gzip": rb"\x1f\x8b",
    "bzip2": rb"BZh[1-9](1AY&SY|\x17rE8P)",
    "xz": rb"\xfd7zXZ\0",
    "zstd": rb"\x28\xb5\x2f\xfd",
    "lz4": rb"\x04\x22\x4d\x18",
    "tar": rb"(?s).{257}ustar(\0|  \0)",
}
SIGNATURE_BYTES = 512
SPARK_ADDRESS = re.compile(r"(catalog|file|hdfs|viewfs|s3[an]?|gs|abfss?|wasbs?|dbfs|oss|ofs)://")
FILE_NAME = re.compile(
    r"(?i)[/\\]|\.(csv|tsv|txt|gz|zip|arff|parquet|jsonl?|xlsx?|duckdb|db|sqlite)$"
)
# What `runs.source` holds where it is not a path.
OWN_DATABASE, PYTHON_DATA, PIPED_DATA = "this database", "Python data", "piped data"


def is_url(source: Any) -> bool:
    return isinstance(source, str) and bool(re.match(r"\s*[\w+:]{2,}://", source))


def is_on_spark(source: Any) -> bool:
    """Whether only Spark can read it: its session, a frame of its own, or an address of its own."""
    if isinstance(source, str):
        return bool(SPARK_ADDRESS.match(source))
    return any(kind.__module__.startswith("pyspark.sql.") for kind in type(source).__mro__)


def is_file_name(name: Any) -> bool:
    """Whether a name that could be a table's is a file's."""
    return isinstance(name, str) and bool(FILE_NAME.search(name))


def is_named(source: Any) -> bool:
    """Whether the source is a URL, a path, a pattern or several paths, and not Python data."""
    if isinstance(source, list | tuple):
        return bool(source) and all(isinstance(each, os.PathLike) for each in source)
    return isinstance(source, str | os.PathLike)


def files_of(source: Any) -> list[Path]:
    """The files that a source names, each once."""
    names = source if isinstance(source, list | tuple) else [source]
    paths = [path for name in names for path in _matching(os.fspath(name))]
    return list({os.path.realpath(path): path for path in paths}.values())


def _matching(name: str) -> list[Path]:
    path = Path(os.path.expanduser(name))  # noqa: PTH111 (Path raises for an unknown user)
    if name and os.path.isdir(path):  # noqa: PTH112 (Path raises on an overlong name)
        raise InputError(f"{quoted(name)} is a folder; give a pattern, as {quoted(path / '*.csv')}")
    if name == STANDARD_INPUT or (name and os.path.exists(path)):  # noqa: PTH110
        return [path]
    matches = map(Path, sorted(glob.glob(str(path), recursive=True)))  # noqa: PTH207
    # Excel keeps a lock file beside a workbook that is open.
    found = [each for each in matches if each.is_file() and not each.name.startswith("~$")]
    if not found:
        shown = re.sub(r"(?s)(?<=\w\w):.*@|(?i:password|pwd)=.*", "...", name)  # A mistyped URL.
        raise InputError(f"there is no file {quoted(shown)}")
    return found


def is_stream(path: Path) -> bool:
    """Whether it can be read only once."""
    return str(path) == STANDARD_INPUT or not path.is_file()


def kind_of(path: Path) -> str:
    """A key of `SIGNATURES`, or else "text" or "stream"."""
    if is_stream(path):
        return "stream"
    if path.suffix.lower() in (".duckdb", ".ddb"):
        return "duckdb"
    return kind_by_content(path)


def kind_by_content(path: Path) -> str:
    """A key of `SIGNATURES`, or else "text", whatever the file is called."""
    with blaming(f"cannot read {quoted(path)}"), turn_at(path):
        start = first_bytes(path)
    return next((kind for kind, sign in SIGNATURES.items() if re.match(sign, start)), "text")


def first_bytes(path: Path) -> bytes:
    # Closing a file drops every lock that this process has on it, so a database that is open
    # here is read through the descriptor that it has already.
    status = path.stat()
    for descriptor in Path("/dev/fd").glob("*"):
        with suppress(OSError):
            if os.path.samestat(os.fstat(int(descriptor.name)), status):
                return os.pread(int(descriptor.name), SIGNATURE_BYTES, 0)
    with path.open("rb") as file:
        return file.read(SIGNATURE_BYTES)


def database_file(source: Any, kind: str = "duckdb") -> Path | None:
    """The file, if the source is one database of this kind."""
    if not is_named(source) or is_url(source):
        return None
    first, *others = files_of(source)
    return first if not others and kind_of(first) == kind else None


def address_of(source: Any) -> str | None:
    """Text that opens a named source again from any folder, with no password in it."""
    if is_on_spark(source):
        return without_login(source)
    if is_url(source):
        from ruleduck.sources.databases.servers import Address

        return Address(source).public
    if any(map(is_stream, files_of(source))):
        return None
    if isinstance(source, list | tuple):
        return json.dumps([str(path.absolute()) for path in files_of(source)], ensure_ascii=False)
    path = Path(source).expanduser()
    return str(path.absolute() if path.exists() else glob.escape(str(Path.cwd())) / path)


def source_at(address: str) -> str | list[Path]:
    return list(map(Path, json.loads(address))) if address.startswith("[") else address
