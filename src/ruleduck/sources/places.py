"""Tells what a name stands for: a URL, or which files, and what kind each of them is."""

import glob
import os
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from urllib.parse import unquote

from ruleduck.db.session import blaming, turn_at
from ruleduck.errors import InputError, quoted
from ruleduck.privacy.passwords import without_password
from ruleduck.sources import folders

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
OBJECT_STORE = re.compile(r"(s3[an]?|gs|abfss?)://")
FILE_URL = re.compile(
    r"""
    file:
    (?: //(?:localhost)?(?=/) | (?=//) )  # Any other host stays, as the server of a share.
    (?: /(?=[A-Za-z]:/) )?                # No slash comes before a drive's letter.
    (?P<path> .* )
    """,
    re.DOTALL | re.VERBOSE,
)
FILE_NAME = re.compile(
    r"(?i)[/\\]|\.(csv|tsv|txt|gz|zip|arff|parquet|jsonl?|xlsx?|duckdb|db|sqlite)$"
)


def is_url(name: str) -> bool:
    return bool(re.match(r"\s*[\w+:]{2,}://", name))


def is_spark_url(name: str) -> bool:
    """Whether it is a URL that Spark can read."""
    return bool(SPARK_ADDRESS.match(name))


def path_in_url(name: str) -> str | None:
    """The path that a `file:` URL stands for, or None if the name is no such URL.

    >>> path_in_url("file:///in/may%20sales.csv"), path_in_url("file:///C:/in/may.csv")
    ('/in/may sales.csv', 'C:/in/may.csv')
    >>> path_in_url("file://server/share/may.csv"), path_in_url("file:may.csv")
    ('//server/share/may.csv', None)
    """
    url = FILE_URL.match(name)
    return unquote(url["path"]) if url else None


def is_file_name(name: object) -> bool:
    """Whether a name that could be a table's is a file's."""
    return isinstance(name, str) and bool(FILE_NAME.search(name))


def file_before_column(name: object) -> str | None:
    """The file in a `--context` that is written as FILE:COLUMN, if it is.

    >>> file_before_column("in/homes.csv:size"), file_before_column("homes:size")
    ('in/homes.csv', None)
    """
    file = str(name).rpartition(":")[0]
    return file if is_file_name(file) else None


def files_of(names: Iterable[str]) -> list[Path]:
    """The files that some paths, folders or patterns stand for, each once.

    A Delta table is not its files, so it stays a folder.
    """
    paths = [path for name in names for path in _matching(name)]
    _refuse_files_of_tables(paths)
    return list({os.path.realpath(path): path for path in paths}.values())


def is_delta_table(path: Path) -> bool:
    return os.path.isdir(path / folders.DELTA_LOG)  # noqa: PTH112 (Path raises on an overlong name)


def _refuse_files_of_tables(paths: Iterable[Path]) -> None:
    def names_in(folder: str) -> list[str]:
        with suppress(OSError):
            return [each.name for each in Path(folder).iterdir()]
        return []

    folders.refuse_files_of_tables((path.absolute().as_posix() for path in paths), names_in)


def _in_folder(folder: Path) -> list[Path]:
    with blaming(f"cannot read {quoted(folder)}"):
        paths = list(_data_files(folder, above=frozenset()))
    _refuse_files_of_tables(paths)
    folders.check_one_format(str(folder), [path.name for path in paths])
    return paths


def _data_files(folder: Path, above: frozenset[Path]) -> Iterator[Path]:
    """The files at any depth that have rows, in order. A link to a folder `above` is a loop."""
    real_folder = folder.resolve()
    if real_folder in above:
        return
    for path in sorted(folder.iterdir()):
        if path.is_dir():
            if not folders.is_hidden(path.name):
                yield from _data_files(path, above | {real_folder})
        elif folders.is_data(path.name) and path.stat().st_size:
            yield path


def _matching(name: str) -> list[Path]:
    path = Path(os.path.expanduser(name))  # noqa: PTH111 (Path raises for an unknown user)
    if name and os.path.isdir(path):  # noqa: PTH112 (Path raises on an overlong name)
        return [path] if is_delta_table(path) else _in_folder(path)
    if name == STANDARD_INPUT or (name and os.path.exists(path)):  # noqa: PTH110
        return [path]
    matches = map(Path, sorted(glob.glob(str(path), recursive=True)))  # noqa: PTH207
    # Excel keeps a lock file beside a workbook that is open.
    found = [each for each in matches if each.is_file() and not each.name.startswith("~$")]
    if not found:
        shown = without_password(name)  # A mistyped URL.
        raise InputError(f"there is no file {quoted(shown)}")
    return found


def is_stream(path: Path) -> bool:
    """Whether a path can be read only once, as standard input or a pipe can."""
    return str(path) == STANDARD_INPUT or not (path.is_file() or path.is_dir())


def kind_of(path: Path) -> str:
    """A key of `SIGNATURES`, or else "text", "stream" or "delta"."""
    if is_stream(path):
        return "stream"
    if path.is_dir():
        return "delta"
    if path.suffix.lower() in (".duckdb", ".ddb"):
        return "duckdb"
    return kind_by_content(path)


def kind_by_content(path: Path) -> str:
    """A key of `SIGNATURES`, or else "text", whatever the file is called."""
    with blaming(f"cannot read {quoted(path)}"), turn_at(path):
        start = first_bytes(path)
    for kind, signature in SIGNATURES.items():
        if re.match(signature, start):
            return kind
    return "text"


def first_bytes(path: Path) -> bytes:
    """As much of a file as `SIGNATURES` look at."""
    # Closing a file drops every lock that this process has on it, so a database that is open
    # here is read through the descriptor that it has already.
    status = path.stat()
    for descriptor in Path("/dev/fd").glob("*"):
        with suppress(OSError):
            if os.path.samestat(os.fstat(int(descriptor.name)), status):
                return os.pread(int(descriptor.name), SIGNATURE_BYTES, 0)
    with path.open("rb") as file:
        return file.read(SIGNATURE_BYTES)
