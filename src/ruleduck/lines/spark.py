"""Brings a source that stays on a Spark cluster to lines."""

import re
from dataclasses import replace
from typing import TYPE_CHECKING

import pyarrow as pa

from ruleduck.db.session import Session
from ruleduck.engines.spark.cluster import SUBSTITUTION, Cluster
from ruleduck.errors import InputError, listed, quoted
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
from ruleduck.sources import places
from ruleduck.sources.relation import NUMBER_TYPE, Relation, scratch_name, stand_ins_for_none
from ruleduck.sources.source import (
    OnSpark,
    Source,
    SparkAddress,
    parse_source,
)
from ruleduck.sources.spark.addresses import url_of
from ruleduck.sources.spark.frames import FrameOpener, checked, reading

if TYPE_CHECKING:
    from pyspark.sql import Column, DataFrame

# Values of these types have the same text on both engines, so they can name items and segments.
NAMING_TYPE = re.compile(r"VARCHAR|(TINY|SMALL|BIG)INT|INTEGER|BOOLEAN|DATE|DECIMAL.*,0\)|VOID")
AMOUNTS = ("quantity", "revenue", "price")
RESHAPE = "Spark reads a row for each item, or a column of arrays; make one with --query"


def check_settings(settings: Settings) -> None:
    """What can be refused without starting Spark."""
    if settings.shape not in (None, "lines", "lists"):
        raise InputError(f"--shape is {quoted(settings.shape)}, and {RESHAPE}")
    for name in ("item_columns", "item_separator"):
        if getattr(settings, name):
            raise InputError(f"{flag_name(name)} does not apply: {RESHAPE}")


class SparkReader:
    """Reads a source on the cluster, and leaves its lines there."""

    def __init__(self, source: Source, cluster: Cluster) -> None:
        self._source = source
        self._cluster = cluster
        self._opener = FrameOpener(source, cluster)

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
        opened = FrameOpener(products, self._cluster).open(Settings())
        with reading(opened.name):
            return self._cluster.interruptibly(opened.frame.toArrow)

    def columns(self, settings: Settings) -> list[str]:
        return list(self._opener.open(settings).frame.columns)

    def to_lines(
        self, asked: Settings, workspace: Session, journal: Journal, kept: Guesses
    ) -> Shaped:
        """As `shapes.to_lines` does for the workspace."""
        if SUBSTITUTION in self._cluster.refused and "${" in f"{asked.query}{asked.where}":
            raise InputError(
                "this Spark would take ${...} in --query or --where for a variable; "
                "choose the rows in a DataFrame, and give that"
            )
        frame, name, is_stored = self._opener.open(asked)
        whole = frame
        if asked.where is not None:
            with reading("--where"):
                frame = checked(frame.alias("data").where(asked.where))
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
        with reading(name):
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
        if stand_ins := stand_ins_for_none(settings.missing, type_name):
            if type_name == "VARCHAR":
                is_missing = column.cast("string").isin(*stand_ins)
            else:
                is_missing = column.isin(*map(f.expr, stand_ins))
            column = f.when(~is_missing, column)
        if type_name in ("VARCHAR", "VOID") or (is_name and role not in ("item", "segment")):
            column = column.cast("string")  # This drops any collation.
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
