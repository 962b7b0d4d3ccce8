"""Files in S3, Google Cloud Storage or Azure, which pyarrow reaches with its own credentials.

Parquet is read where it is, a column at a time. Any other file is needed whole, so it is fetched.
"""

import glob
import re
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from fnmatch import fnmatchcase
from functools import reduce
from itertools import takewhile
from operator import and_
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.dataset as ds
from pyarrow.fs import FileSelector, FileSystem, FileType, LocalFileSystem, copy_files

from ruleduck.db.session import Session, blaming
from ruleduck.errors import InputError, quoted
from ruleduck.journal import Journal
from ruleduck.settings.source import SourceSettings
from ruleduck.sources import folders, places
from ruleduck.sources.columns import SOURCE_FILE
from ruleduck.sources.files import pipeline, where_and_query
from ruleduck.sources.files.partitions import Partitions, partitions_of
from ruleduck.sources.files.reader import Reader
from ruleduck.sources.lakes import datasets, delta
from ruleduck.sources.unread import Unread

# Most of a request's time is waiting.
REQUESTS_AT_ONCE = 16


class _Bucket:
    """A bucket or container. Its objects go by their URLs here, and by paths in pyarrow."""

    def __init__(self, url: str) -> None:
        scheme, _, rest = url.partition("://")
        bucket = rest.partition("/")[0]
        self._url = f"{scheme}://{bucket}"
        # Only the bucket is given, as an object's name may hold what a URL would have to escape.
        self.files, self._root = FileSystem.from_uri(_plain_scheme(self._url))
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


@contextmanager
def reading(
    url: str, settings: SourceSettings, workspace: Session, journal: Journal
) -> Iterator[Unread]:
    """The rows of an object, of a folder or a pattern of them, or of a Delta table."""
    url, name = url.rstrip("/"), quoted(url)
    with blaming(f"cannot read {name}"):
        bucket = _Bucket(url)
        is_delta = bucket.type_of(f"{url}/{folders.DELTA_LOG}") == FileType.Directory
        files = [] if is_delta else _files_at(url, bucket)
        is_parquet = not is_delta and bucket.is_parquet(files[0])
    if is_delta:
        yield delta.select(delta.at(_plain_scheme(url), name), name, settings, workspace)
    elif is_parquet:
        with blaming(f"cannot read {name}"):
            dataset, gaps = _parquet(files, bucket, settings, workspace)
        yield datasets.select(dataset, name, settings, workspace, gaps)
    else:
        with pipeline.reading(files, settings, workspace, journal, fetch=bucket.fetch) as rows:
            yield where_and_query.apply(rows, settings)


def _plain_scheme(url: str) -> str:
    """`s3a` and `s3n` are Hadoop's names for S3."""
    return re.sub("^s3[an]:", "s3:", url)


def _files_at(url: str, bucket: _Bucket) -> list[str]:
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


def _matching(pattern: str, bucket: _Bucket) -> list[str]:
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


def _parquet(
    files: Sequence[str], bucket: _Bucket, settings: SourceSettings, workspace: Session
) -> tuple[Any, dict[str, str]]:
    """The files that `--where` needs, as a dataset; and for each column, a file that lacks it."""
    parquet = ds.ParquetFileFormat()

    def fragment(file: str, constants: Mapping[str, Any]) -> Any:
        equalities = (_equal(name, value) for name, value in constants.items())
        known = reduce(and_, equalities, ds.scalar(True))
        size = bucket.sizes.get(file)
        return parquet.make_fragment(bucket.path(file), bucket.files, known, file_size=size)

    def schema_of(file: str) -> pa.Schema:
        with blaming(f"cannot read {quoted(file)}"):
            return fragment(file, {}).physical_schema

    partitions = partitions_of(files, settings)
    names_files = len(files) > 1 and pipeline.needs_source_file(partitions, settings)
    if partitions.may_choose(settings):
        files = partitions.chosen(schema_of(files[0]).names, False, settings, workspace)
    with ThreadPoolExecutor(REQUESTS_AT_ONCE) as pool:
        own_schemas = list(pool.map(schema_of, files))

    fragments, schemas = [], {}
    for file, own, of_folders in zip(
        files, own_schemas, _values(partitions, files, workspace), strict=True
    ):
        added = partitions.added_to(own.names, [file])
        if names_files:
            pipeline.refuse_own_source_file(own.names, quoted(file))
            added.append(SOURCE_FILE)
        fragments.append(fragment(file, {name: of_folders[name] for name in added}))
        schemas[file] = pa.schema([*own, *((name, of_folders[name].type) for name in added)])
    schema = pa.unify_schemas(list(schemas.values()), promote_options="permissive")
    gaps = {
        name: quoted(file)
        for file, each in schemas.items()
        for name in set(schema.names).difference(each.names)
    }
    return ds.FileSystemDataset(fragments, schema, parquet, bucket.files), gaps


def _values(
    partitions: Partitions, files: Sequence[str], workspace: Session
) -> list[dict[str, pa.Scalar]]:
    """For each file, its partitions' values and its own name, with their types."""
    rows = partitions.as_rows(files, list(partitions.types), False, workspace)
    table = workspace.run(f"FROM {rows.sql}")
    places_of_files = {file: place for place, file in enumerate(table[SOURCE_FILE].to_pylist())}
    return [
        {name: table[name][places_of_files[file]] for name in table.column_names} for file in files
    ]


def _equal(name: str, value: pa.Scalar) -> Any:
    return ds.field(name) == value if value.is_valid else ds.field(name).is_null()
