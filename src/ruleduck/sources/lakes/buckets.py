"""Lists and fetches the objects of a bucket. pyarrow finds the credentials by itself."""

import glob
import re
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from fnmatch import fnmatchcase
from itertools import takewhile
from pathlib import Path
from typing import Any

from pyarrow.fs import FileSelector, FileSystem, FileType, LocalFileSystem, copy_files

from ruleduck.db.session import blaming
from ruleduck.errors import InputError, quoted
from ruleduck.sources import folders, places
from ruleduck.sources.files.reader import Reader

# Most of a request's time is waiting.
REQUESTS_AT_ONCE = 16


class Bucket:
    """A bucket or container. Its objects go by their URLs here, and by paths in pyarrow."""

    def __init__(self, url: str) -> None:
        scheme, _, rest = url.partition("://")
        bucket = rest.partition("/")[0]
        self._url = f"{scheme}://{bucket}"
        # Only the bucket is given, as an object's name may hold what a URL would have to escape.
        self.files, self._root = FileSystem.from_uri(plain_scheme(self._url))
        self.sizes: dict[str, int] = {}

    def path(self, url: str) -> str:
        return str(self._root + url.removeprefix(self._url))

    def type_of(self, url: str) -> Any:
        return self.files.get_file_info(self.path(url)).type

    def names_in(self, folder: str) -> list[str]:
        with suppress(OSError):  # One may be allowed to read an object, and not to list its folder.
            listing = self.files.get_file_info(FileSelector(self.path(folder)))
            return [each.base_name for each in listing]
        return []

    def files_under(self, folder: str) -> list[str]:
        """The objects that have anything in them, in order, by their paths within the folder."""
        path = self.path(folder)
        listing = self.files.get_file_info(FileSelector(path, recursive=True, allow_not_found=True))
        sizes = {each.path[len(path) + 1 :]: each.size for each in listing if each.size}
        self.sizes |= {f"{folder}/{name}": size for name, size in sizes.items()}
        return sorted(sizes)

    def is_parquet(self, url: str) -> bool:
        if url.endswith(".parquet"):
            return True
        with self.files.open_input_file(self.path(url)) as file:
            return bool(re.match(places.SIGNATURES["parquet"], file.read(places.SIGNATURE_BYTES)))

    def fetch(self, urls: Sequence[str], reader: Reader) -> list[Path]:
        """Copy some objects to this machine."""

        def copy(url: str, target: Path) -> Path:
            with blaming(f"cannot read {quoted(url)}"):
                systems = {"source_filesystem": self.files, "destination_filesystem": here}
                copy_files(self.path(url), str(target), **systems)
            return target

        here = LocalFileSystem()
        with ThreadPoolExecutor(REQUESTS_AT_ONCE) as pool:
            return list(pool.map(copy, urls, [reader.new_path() for _ in urls]))


def plain_scheme(url: str) -> str:
    """`s3a` and `s3n` are Hadoop's names for S3."""
    return re.sub("^s3[an]:", "s3:", url)


def files_at(url: str, bucket: Bucket) -> list[str]:
    """The objects that an address stands for: itself, or those of a folder or a pattern."""
    found = bucket.type_of(url)
    if found == FileType.File:
        files = [url]
    elif found == FileType.Directory:
        files = [f"{url}/{name}" for name in bucket.files_under(url) if folders.is_data(name)]
    else:
        files = _matching(url, bucket)
    folders.refuse_files_of_tables(files, bucket.names_in)
    if found == FileType.Directory:
        folders.check_one_format(url, files)
    return files


def _matching(pattern: str, bucket: Bucket) -> list[str]:
    parts = pattern.split("/")
    fixed = list(takewhile(lambda part: glob.escape(part) == part, parts))
    folder, wanted = "/".join(fixed), parts[len(fixed) :]
    names = bucket.files_under(folder) if wanted else []
    files = [f"{folder}/{name}" for name in names if _matches(name.split("/"), wanted)]
    if not files:
        raise InputError(f"there is no file or folder {quoted(pattern)}")
    return files


def _matches(parts: Sequence[str], wanted: Sequence[str]) -> bool:
    """Whether the parts of a path match those of a pattern, as they would on this machine.

    >>> _matches(["a", "b", "c.csv"], ["**", "*.csv"]), _matches(["a", "c.csv"], ["*.csv"])
    (True, False)
    """
    if not parts or not wanted:
        return not parts and list(wanted) in ([], ["**"])
    if parts[0].startswith(".") and not wanted[0].startswith("."):
        return False
    if wanted[0] == "**":
        return _matches(parts, wanted[1:]) or _matches(parts[1:], wanted)
    return fnmatchcase(parts[0], wanted[0]) and _matches(parts[1:], wanted[1:])
