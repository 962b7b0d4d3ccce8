"""Decides whether Spark reads a source by itself, and by what address."""

import os
import re
from pathlib import Path
from typing import TYPE_CHECKING

from ruleduck.db.session import blaming
from ruleduck.settings.resources import CATALOG
from ruleduck.sources import places
from ruleduck.sources.source import (
    Lake,
    OnSpark,
    Paths,
    Source,
    SparkAddress,
    SparkObject,
)

if TYPE_CHECKING:
    from pyspark.sql import SparkSession

TABLE_NAME = re.compile(r"\w+(\.\w+){0,2}")
# Arrow's names for the types in a Parquet file that Spark cannot read.
UNREADABLE_TYPE = re.compile(r"timestamp\[ns|time\d\d\[")


def url_of(source: Source) -> str | None:
    """The URL of files that was given, which either engine may read."""
    return source.url if isinstance(source, Lake | Paths) else None


def expanded(source: Source) -> Source:
    """A URL, a folder of Parquet or a bare table name, as the address that Spark is to read."""
    if url := url_of(source):
        return SparkAddress(url)
    if not isinstance(source, Paths) or source.is_list:
        return source
    name = os.path.expanduser(source.names[0])  # noqa: PTH111 (Path raises for an unknown user)
    if os.path.isdir(name):  # noqa: PTH112 (Path raises on an overlong name)
        is_parquet = places.kind_of(source.files[0]) == "parquet"
        return SparkAddress(pattern_for(Path(name))) if is_parquet else source
    could_be_table = TABLE_NAME.fullmatch(name) and not places.is_file_name(name)
    if could_be_table and not os.path.exists(name):  # noqa: PTH110
        return SparkAddress(CATALOG + name)
    return source


def pattern_for(path: Path) -> str:
    """The address of this one path. Spark takes every address for a pattern."""
    return "file://" + escaped(path.absolute().as_posix())


def escaped(name: str) -> str:
    return re.sub(r"[\\*?\[\]{}]", r"\\\g<0>", name)


def session_of(source: Source) -> "SparkSession | None":
    """The caller's own session, if the source is one or belongs to one."""
    if not isinstance(source, SparkObject):
        return None
    session: SparkSession = getattr(source.value, "sparkSession", source.value)
    return session


def is_read_by_spark(source: Source) -> bool:
    """Whether Spark reads it by itself. Any other is read on this machine, and its lines sent."""
    if not isinstance(source, Paths):
        return isinstance(source, OnSpark)
    paths = source.files
    # Spark passes over files whose names start with these characters.
    if any(places.kind_of(path) != "parquet" or path.name[0] in "_." for path in paths):
        return False
    import pyarrow.parquet as pq

    # Spark takes the columns of one file for those of all.
    with blaming("cannot read the Parquet files"):
        first, *others = map(pq.read_schema, paths)
    return all(map(first.equals, others)) and not any(
        UNREADABLE_TYPE.search(str(each)) for each in first.types
    )
