"""The sources that Spark reads by itself: its tables and frames, and Parquet."""

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple
from urllib.parse import unquote

import pyarrow as pa

from ruleduck.db.session import Session, blaming
from ruleduck.engines.spark.cluster import PARTITION_TYPES, SUBSTITUTION, Cluster
from ruleduck.engines.spark.sessions import running
from ruleduck.errors import InputError, StepError, listed, quoted
from ruleduck.journal import Journal
from ruleduck.lines import clues, lists, roles
from ruleduck.lines.clues import Clues, Guesses
from ruleduck.lines.keys import key_names
from ruleduck.lines.shapes import Shaped, type_of_items
from ruleduck.lines.spark_relation import SparkRelation, types_of
from ruleduck.privacy.passwords import without_password
from ruleduck.settings.baskets import dated_column
from ruleduck.settings.mining import Settings
from ruleduck.settings.options import flag_name
from ruleduck.settings.resources import CATALOG
from ruleduck.sources import folders, places
from ruleduck.sources.databases.duckdb_tables import choose_table
from ruleduck.sources.relation import NUMBER_TYPE, Relation, before_semicolon, scratch_name
from ruleduck.sources.source import (
    Lake,
    OnSpark,
    Paths,
    Source,
    SparkAddress,
    SparkObject,
    parse_source,
)

if TYPE_CHECKING:
    from pyspark.sql import Column, DataFrame, SparkSession

TABLE_NAME = re.compile(r"\w+(\.\w+){0,2}")
# Values of these types have the same text on both engines, so they can name items and segments.
NAMING_TYPE = re.compile(r"VARCHAR|(TINY|SMALL|BIG)INT|INTEGER|BOOLEAN|DATE|DECIMAL.*,0\)|VOID")
# Arrow's names for the types in a Parquet file that Spark cannot read.
UNREADABLE_TYPE = re.compile(r"timestamp\[ns|time\d\d\[")
AMOUNTS = ("quantity", "revenue", "price")
DELTA_ON_SPARK = "give its name in Spark's catalog, or its folder without --engine spark"
RESHAPE = "Spark reads a row for each item, or a column of arrays; make one with --query"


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
        return SparkAddress(_pattern_for(Path(name))) if is_parquet else source
    could_be_table = TABLE_NAME.fullmatch(name) and not places.is_file_name(name)
    if could_be_table and not os.path.exists(name):  # noqa: PTH110
        return SparkAddress(CATALOG + name)
    return source


def _pattern_for(path: Path) -> str:
    return "file://" + _escaped(path.absolute().as_posix())


def _escaped(name: str) -> str:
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


def check_settings(settings: Settings) -> None:
    """What can be refused without starting Spark."""
    if settings.shape not in (None, "lines", "lists"):
        raise InputError(f"--shape is {quoted(settings.shape)}, and {RESHAPE}")
    for name in ("item_columns", "item_separator"):
        if getattr(settings, name):
            raise InputError(f"{flag_name(name)} does not apply: {RESHAPE}")


class _Opened(NamedTuple):
    frame: "DataFrame"
    name: str
    """What messages call it."""
    is_stored: bool
    """Whether it is sure to give the same rows again."""


class SparkReader:
    """Reads a source on the cluster, and leaves its lines there."""

    def __init__(self, source: Source, cluster: Cluster) -> None:
        self._source = source
        self._cluster = cluster
        self._spark = cluster.spark

    def products(self, settings: Settings) -> pa.Table | None:
        """The rows of `--products`, if they are on Spark."""
        given = settings.products
        if isinstance(given, str) and not places.is_file_name(given):  # It names a table.
            given = CATALOG + given
        products = parse_source(given)
        if url := url_of(products):
            products = SparkAddress(url)
        if not isinstance(products, OnSpark):
            return None
        opened = SparkReader(products, self._cluster)._open(Settings())
        with _reading(opened.name):
            return self._cluster.interruptibly(opened.frame.toArrow)

    def columns(self, settings: Settings) -> list[str]:
        return list(self._open(settings).frame.columns)

    def to_lines(
        self, asked: Settings, workspace: Session, journal: Journal, kept: Guesses
    ) -> Shaped:
        """As `shapes.to_lines` does for the workspace."""
        if SUBSTITUTION in self._cluster.refused and "${" in f"{asked.query}{asked.where}":
            raise InputError(
                "this Spark would take ${...} in --query or --where for a variable; "
                "choose the rows in a DataFrame, and give that"
            )
        frame, name, is_stored = self._open(asked)
        whole = frame
        if asked.where is not None:
            with _reading("--where"):
                frame = _checked(frame.alias("data").where(asked.where))
            is_stored = False
        types = types_of(frame)
        rows = SparkRelation(workspace, name, "", table=asked.table, cluster=self._cluster)
        _, settings = roles.find_roles(asked, rows, types, kept)
        kept = roles.still_kept(kept, settings)
        has_lists = _has_lists(settings, types, name)
        roles.announce(asked, settings, rows, journal)
        spare = clues.of_baskets(types, settings)
        if not has_lists:
            spare |= clues.of_lines(types, settings, kept)
        with _reading(name):
            if self._is_address_of_files() and not settings.query:
                self._refuse_gaps(whole, settings)
            lines = _lines(frame, settings, spare, types, name)
            # A query may be slow, or give other rows each time; and so may the numbers of rows.
            if is_stored and settings.basket:
                rows = replace(rows, sql=self._cluster.view(lines), is_in_place=True)
            else:
                rows = replace(rows, sql=self._cluster.write(scratch_name(), lines))
            self._cluster.expect(rows.count())
        item_type = type_of_items(types[str(settings.item)])
        if has_lists:
            settings = replace(settings, shape="lists")
            return Shaped(rows, settings, Clues(spare), lists.LIST, item_type)
        if types[str(settings.item)] == "VARCHAR" and settings.shape is None:
            _refuse_delimited(rows, settings)
        return Shaped(rows, settings, Clues(spare, kept), item_type=item_type)

    def _is_address_of_files(self) -> bool:
        source = self._source
        return isinstance(source, SparkAddress) and not source.is_catalog

    def _refuse_gaps(self, frame: "DataFrame", settings: Settings) -> None:
        """Spark reads a column that some files lack as NULL, which would change the counts."""
        from pyspark.sql import functions as f

        if len(frame.inputFiles()) < 2:
            return
        names = [*settings.basket_columns, str(settings.item)]
        counts = frame.groupBy(f.input_file_name()).agg(*(f.count(_named(n)) for n in names))
        for file, *filled in self._cluster.interruptibly(counts.collect):
            if 0 in filled:
                name = names[filled.index(0)]
                raise InputError(
                    f"{quoted(without_password(file))} has no column {quoted(name)}, "
                    "or no value in it; give the files the same columns, or use --query"
                )

    def _open(self, settings: Settings) -> _Opened:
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

    def _query(self, query: str, data: "DataFrame | None") -> _Opened:
        prefix = "" if data is None else f"WITH data AS (TABLE {self._cluster.view(data)}) "
        # Spark would run a command at once, and within brackets it is a syntax error.
        sql = f"{prefix}SELECT * FROM (\n{before_semicolon(query)}\n)"
        with _reading("--query, which must be one SELECT statement"):
            return _Opened(_checked(self._spark.sql(sql)), "the query", is_stored=False)

    def _frame(self) -> _Opened:
        """The caller's DataFrame, or the rows of Parquet files."""
        source = self._source
        if isinstance(source, SparkObject):
            if source.value.isStreaming:
                raise InputError("the data is a stream, and only rows that end can be mined")
            return _Opened(source.value, "the data", is_stored=False)
        if isinstance(source, SparkAddress):
            source.check()
            paths = [source.url]
            name = quoted(source.address)
        else:
            assert isinstance(source, Paths)
            files = source.files
            paths = list(map(_pattern_for, files))
            name = f"the {len(files):,} files" if len(files) > 1 else quoted(files[0])
        with _reading(name):
            return _Opened(self._parquet(paths), name, is_stored=True)

    def _parquet(self, paths: list[str]) -> "DataFrame":
        """Spark lets a folder such as `day=…` replace the files' own column of that name."""
        frame = _checked(self._spark.read.parquet(*paths))
        folders.refuse_files_of_tables(frame.inputFiles(), self._logs_in, DELTA_ON_SPARK)
        named = re.findall(r"/([^/=]+)=[^/]*(?=/)", "".join(frame.inputFiles()[:1]))
        if not named:
            return frame
        own = _checked(self._spark.read.option("recursiveFileLookup", True).parquet(*paths))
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
                path = f"{_escaped(unquote(folder))}/{log}"
                _checked(self._spark.read.format("binaryFile").load(path))
                found.append(log)
        return found

    def _table(self, table: str | None) -> _Opened:
        catalog = self._spark.catalog
        with _reading("Spark's catalog"):
            if table is None or not catalog.tableExists(table):
                table = choose_table([each.name for each in catalog.listTables()], table)
            is_view = catalog.getTable(table).tableType in ("VIEW", "TEMPORARY")
            frame = self._spark.table(table)
            return _Opened(frame, f"table {quoted(table)}", is_stored=not is_view)


@contextmanager
def _reading(name: str) -> Iterator[None]:
    with blaming(f"cannot read {name}"), running("sources"):
        yield


def _checked(frame: "DataFrame") -> "DataFrame":
    """Spark Connect finds a fault in a frame only when it is asked about it."""
    _ = frame.schema
    return frame


def _has_lists(settings: Settings, types: dict[str, str], owner: str) -> bool:
    if settings.item is None:
        raise InputError(
            f"cannot tell which column of {owner} is the item; give --item, one of "
            f"{listed(types)}. {RESHAPE}"
        )
    has_lists = types[settings.item].endswith("[]") and settings.shape != "lines"
    if has_lists:
        lists.refuse_line_options(settings)
    if not has_lists and settings.shape == "lists":
        raise InputError(f"column {quoted(settings.item)} holds no arrays, and {RESHAPE}")
    if not has_lists and not settings.basket:
        raise InputError(roles.which_basket(settings, types, owner))
    return has_lists


def _named(name: str) -> "Column":
    from pyspark.sql import functions as f

    return f.col("`" + name.replace("`", "``") + "`")


def _lines(
    frame: "DataFrame", settings: Settings, spare: dict[str, str], types: dict[str, str], owner: str
) -> "DataFrame":
    """A row for each item, with the columns named by role. `spare` are the clues."""
    from pyspark.sql import functions as f

    def by_role(role: str, name: str, column: "Column", type_name: str) -> "Column":
        is_name = role in ("item", "segment", "label") or role.startswith("level_")
        if (is_name and not NAMING_TYPE.fullmatch(type_name)) or (
            role in AMOUNTS and not NUMBER_TYPE.fullmatch(type_name)
        ):
            raise InputError(
                f"column {quoted(name)} of {owner} holds {type_name}, and on Spark it must hold "
                f"{'text, integers or dates' if is_name else 'numbers'}; cast it in --query"
            )
        if type_name in ("FLOAT", "DOUBLE"):  # NaN is how data frames spell a missing number.
            column = f.when(~f.isnan(column), column)
        if type_name in ("VARCHAR", "VOID") or (is_name and role not in ("item", "segment")):
            column = column.cast("string")  # This drops any collation.
        if type_name == "VARCHAR" and settings.missing:
            column = f.when(~column.isin(*settings.missing), column)
        return column.alias(role)

    item = str(settings.item)
    names = {
        **{column: dated_column(part) or part for column, part in key_names(settings).items()},
        "moment": settings.time,
        **settings.line_columns(),
        **{clues.column_of(role): name for role, name in spare.items()},
    }
    columns = []
    for role, name in names.items():
        if role == "basket_1" and not settings.basket:  # Each row is a basket.
            columns.append(f.monotonically_increasing_id().alias(role))
        elif name:
            columns.append(by_role(role, name, _named(name), types[name]))
    rows = frame.select(*columns, _named(item).alias("item"))
    item_type = types[item]
    others = rows.columns[:-1]
    if item_type.endswith("[]") and settings.shape != "lines":
        rows = rows.select(*others, f.explode_outer("item").alias("item"))
        item_type = item_type.removesuffix("[]")
    return rows.select(*others, by_role("item", item, f.col("item"), item_type))


def _refuse_delimited(lines: Relation, settings: Settings) -> None:
    """Text that DuckDB would split into several items must not pass for one."""
    names = {**key_names(settings), "item": str(settings.item)}
    sample = lines.bring(f"SELECT {', '.join(names)} FROM {lines.sql} LIMIT {lists.SAMPLED_CELLS}")
    rows = Relation(lines.session, lines.name, sample)
    rows = rows.select({dated_column(name) or name: column for column, name in names.items()})
    if lists.find_split(rows, settings, {}) is not None:
        raise InputError(
            f"column {quoted(settings.item)} seems to hold several items in a cell, and {RESHAPE}; "
            "or give --shape lines if each is one item"
        )
