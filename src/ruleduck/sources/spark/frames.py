"""Opens a source as a Spark DataFrame, whose rows stay on the cluster."""

import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING, NamedTuple
from urllib.parse import unquote

from ruleduck.db.session import blaming
from ruleduck.engines.spark.cluster import PARTITION_TYPES, Cluster
from ruleduck.engines.spark.sessions import running
from ruleduck.errors import InputError, StepError, quoted
from ruleduck.settings.resources import CATALOG
from ruleduck.settings.source import SourceSettings
from ruleduck.sources import folders
from ruleduck.sources.databases.duckdb_tables import choose_table
from ruleduck.sources.relation import before_semicolon
from ruleduck.sources.source import (
    Paths,
    Source,
    SparkAddress,
    SparkObject,
)
from ruleduck.sources.spark.addresses import escaped, pattern_for

if TYPE_CHECKING:
    from pyspark.sql import DataFrame

DELTA_ON_SPARK = "give its name in Spark's catalog, or its folder without --engine spark"


class Opened(NamedTuple):
    frame: "DataFrame"
    name: str
    """What messages call it."""
    is_stored: bool
    """Whether it is sure to give the same rows again."""


class FrameOpener:
    def __init__(self, source: Source, cluster: Cluster) -> None:
        self._source = source
        self._cluster = cluster
        self._spark = cluster.spark

    def open(self, settings: SourceSettings) -> Opened:
        """The rows that `--table` and `--query` select."""
        source = self._source
        table = settings.table
        is_session = isinstance(source, SparkObject) and source.value is self._spark
        is_catalog = isinstance(source, SparkAddress) and source.is_catalog
        if isinstance(source, SparkAddress) and is_catalog:
            named = source.url.removeprefix(CATALOG)
            if named and table:
                raise InputError(f"{quoted(source.url)} is a table already; leave --table out")
            table = named or table

        if not (is_session or is_catalog):
            if table is not None:
                raise InputError("--table needs Spark's catalog; this source is one table already")
            whole = self._frame()
        elif settings.query and not table:
            return self._query(settings.query, data=None)
        else:
            whole = self._table(table)
        return whole if settings.query is None else self._query(settings.query, whole.frame)

    def _query(self, query: str, data: "DataFrame | None") -> Opened:
        prefix = "" if data is None else f"WITH data AS (TABLE {self._cluster.view(data)}) "
        # Spark would run a command at once, and within brackets it is a syntax error.
        sql = f"{prefix}SELECT * FROM (\n{before_semicolon(query)}\n)"
        with reading("--query, which must be one SELECT statement"):
            return Opened(checked(self._spark.sql(sql)), "the query", is_stored=False)

    def _frame(self) -> Opened:
        """The caller's DataFrame, or the rows of Parquet files."""
        source = self._source
        if isinstance(source, SparkObject):
            if source.value.isStreaming:
                raise InputError("the data is a stream, and only rows that end can be mined")
            return Opened(source.value, "the data", is_stored=False)
        if isinstance(source, SparkAddress):
            source.check()
            paths = [source.url]
            name = quoted(source.address)
        else:
            assert isinstance(source, Paths)
            files = source.files
            paths = list(map(pattern_for, files))
            name = f"the {len(files):,} files" if len(files) > 1 else quoted(files[0])
        with reading(name):
            return Opened(self._parquet(paths), name, is_stored=True)

    def _parquet(self, paths: list[str]) -> "DataFrame":
        """Spark lets a folder such as `day=…` replace the files' own column of that name."""
        frame = checked(self._spark.read.parquet(*paths))
        folders.refuse_files_of_tables(frame.inputFiles(), self._logs_in, DELTA_ON_SPARK)
        named = re.findall(r"/([^/=]+)=[^/]*(?=/)", "".join(frame.inputFiles()[:1]))
        if not named:
            return frame
        own = checked(self._spark.read.option("recursiveFileLookup", True).parquet(*paths))
        is_replaced = set(map(str.lower, named)) & set(map(str.lower, own.columns))
        if is_replaced:
            return own
        if PARTITION_TYPES in self._cluster.refused and len(frame.columns) > len(own.columns):
            raise InputError(
                "this Spark would read a partition such as shop=007 as the number 7; "
                "give the folder as a table, or as a DataFrame with the right types"
            )
        return frame

    def _logs_in(self, folder: str) -> list[str]:
        """The logs that would make a folder a table. Spark Connect cannot list a folder."""
        found = []
        for log in (folders.DELTA_LOG, ".hoodie"):
            with suppress(StepError), running("sources"):  # There is none, or none to be seen.
                path = f"{escaped(unquote(folder))}/{log}"
                checked(self._spark.read.format("binaryFile").load(path))
                found.append(log)
        return found

    def _table(self, table: str | None) -> Opened:
        catalog = self._spark.catalog
        with reading("Spark's catalog"):
            if table is None or not catalog.tableExists(table):
                table = choose_table([each.name for each in catalog.listTables()], table)
            is_view = catalog.getTable(table).tableType in ("VIEW", "TEMPORARY")
            frame = self._spark.table(table)
            return Opened(frame, f"table {quoted(table)}", is_stored=not is_view)


@contextmanager
def reading(name: str) -> Iterator[None]:
    with blaming(f"cannot read {name}"), running("sources"):
        yield


def checked(frame: "DataFrame") -> "DataFrame":
    """Spark Connect finds a fault in a frame only when it is asked about it."""
    _ = frame.schema
    return frame
