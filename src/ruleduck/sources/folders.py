"""Tells which files in a folder are its data, on this machine or in an object store.

The names here have forward slashes, and nothing here looks at a disk.
"""

import re
from collections.abc import Callable, Collection, Iterable, Sequence
from posixpath import basename, dirname, splitext

from ruleduck.errors import InputError, listed, quoted

DELTA_LOG = "_delta_log"
PARTITION = re.compile(r"(?P<name>[^=]+)=(?P<value>[^=]*)")
COMPRESSED_SUFFIX = re.compile(r"(?i)\.(gz|gzip|bz2|xz|zstd?|lz4)$")
# What operating systems and other programs leave beside someone's files.
LITTER = re.compile(r"(?i)(.*/)?(__MACOSX/.*|(\.|~\$)[^/]*|Thumbs\.db|desktop\.ini|_SUCCESS)")
DOCUMENT = re.compile(
    r"(?i)(.*/)?([^/]*read[ _-]?me[^/.]*|licen[cs]e|copying|notice|changelog|citation)(\.txt)?"
    r"|.*\.(md|rst|pdf|docx?|rtf|html?|png|jpe?g|names)"
)
# A store may be kept beside the sales, and Hadoop marks a folder on S3 with an empty object.
NOT_ROWS = re.compile(r"(?i).*(\.(duckdb|ddb|wal)|_\$folder\$)")
# A Delta table that maps its columns deals its files into folders such as this.
RANDOM_PREFIX = re.compile(r"[0-9A-Za-z]{2}")

GIVE_FOLDER = "give that folder as the source, and --where for a part of it"

Listing = Callable[[str], Collection[str]]
"""It gives the names that are in a folder, or none if the folder cannot be listed."""


def is_hidden(name: str) -> bool:
    """Whether it is a file or folder that Hive and Spark pass over, as one that is being written.

    >>> [name for name in ("_temporary", "_day=1", ".part-0.crc", "day=1") if is_hidden(name)]
    ['_temporary', '.part-0.crc']
    """
    return name.startswith(".") or (name.startswith("_") and not PARTITION.fullmatch(name))


def is_data(name: str) -> bool:
    """Whether a file's path within a folder leaves it a part of the folder's rows."""
    if any(map(is_hidden, name.split("/"))):
        return False
    return not any(kind.fullmatch(name) for kind in (LITTER, DOCUMENT, NOT_ROWS))


def check_one_format(folder: str, files: Sequence[str]) -> None:
    """A folder with no files, or with files of several formats, is not one table."""
    if not files:
        raise InputError(f"the folder {quoted(folder)} has no data files")
    suffixes = sorted({splitext(COMPRESSED_SUFFIX.sub("", name))[1].lower() for name in files})
    if len(suffixes) > 1:
        pattern = f"{folder.rstrip('/')}/**/*{suffixes[-1]}"
        raise InputError(
            f"the folder {quoted(folder)} has files of several kinds ({listed(suffixes)}); "
            f"give a pattern for those with the sales, such as {quoted(pattern)}"
        )


def refuse_files_of_tables(
    files: Iterable[str], names_in: Listing, delta_advice: str = GIVE_FOLDER
) -> None:
    """A table with a log keeps the files of rows that were deleted or replaced."""
    folders = {dirname(name) for name in files if name.endswith(".parquet")}
    for folder in sorted(set(map(_above_partitions, folders))):
        parent = dirname(folder)
        may_be_tables = [folder, parent] if RANDOM_PREFIX.fullmatch(basename(folder)) else [folder]
        for table in may_be_tables:
            if DELTA_LOG in names_in(table):
                raise InputError(
                    f"these are files of the Delta table {quoted(table)}, and may hold rows that "
                    f"were deleted; {delta_advice}"
                )
        if ".hoodie" in names_in(folder):
            raise _not_read("Hudi", folder)
        metadata = names_in(f"{parent}/metadata") if basename(folder) == "data" else ()
        if any(name.endswith(".metadata.json") for name in metadata):
            raise _not_read("Iceberg", parent)


def _above_partitions(folder: str) -> str:
    while PARTITION.fullmatch(basename(folder)):
        folder = dirname(folder)
    return folder


def _not_read(kind: str, table: str) -> InputError:
    return InputError(
        f"these are files of the {kind} table {quoted(table)}, and may hold rows that were "
        "deleted; read it with its own library and pass the Arrow data, or use Spark's catalog"
    )
