"""The settings of a run: how to read a source, what a basket is, and what to mine."""

import json
import os
import re
from dataclasses import dataclass
from datetime import date, timedelta
from decimal import Decimal
from typing import Any

from ruleduck.dates import UTC_NAME, day, days, days_in, today_in, zone_name
from ruleduck.errors import InputError, quoted, suggestion
from ruleduck.options import (
    Names,
    Number,
    Options,
    flag_name,
    number,
    one_of,
    option,
    path,
    share,
    switch,
    text,
    texts,
    whole,
)

ROWS, COLUMNS, BASKETS, FILES = "Rows", "Columns", "Baskets", "Text files and workbooks"
THRESHOLDS, RESULTS, RESOURCES = "Thresholds", "Results", "Resources"
HIERARCHY, EVIDENCE, STEERING = "Hierarchy", "Revenue and customers", "Which rules"
KEPT = ("all", "closed", "maximal", "generators")
WINDOW, NIGHTLY = "Window", "Unattended runs"
SHAPES = ("lines", "lists", "baskets", "columns", "matrix", "attributes")
WIDE_SHAPES = ("columns", "matrix", "attributes")
SHAPES_OF_OPTION = {
    "item": ("lines", "lists"),
    "item_separator": ("lists", "baskets"),
    "item_columns": WIDE_SHAPES,
    "bins": ("attributes",),
    "label": ("lines",),
    "quantity": ("lines",),
}
LINE_ROLES = ("label", "quantity", "revenue", "price", "customer")
NAMED_SEPARATORS = {"tab": "\t", "\\t": "\t", "space": " "}
DEFAULT_STORE = "results.duckdb"
DEFAULT_JOB = "default"
# The settings that have no say in what a run finds.
INCIDENTAL = (
    *("store", "job", "engine", "master", "scratch", "memory_limit", "threads", "lock_timeout"),
    *("force", "min_baskets", "max_staleness", "keep_runs"),
)
ENGINES = ("duckdb", "spark")
CATALOG = "catalog://"
MASTER_HELP = "Where Spark runs, such as yarn or sc://host.  [default: this machine]"
BINS = 4
LOCK_TIMEOUT = 30
MOST_THREADS = 1024
LEAST_MEMORY = 100 * 10**6


def in_bytes(size: str) -> int:
    """
    >>> in_bytes("2GB"), in_bytes("1.5 MiB")
    (2000000000, 1572864)
    """
    match = re.fullmatch(r"(\d{1,6}(?:\.\d+)?) *([KMGT])(I?)B?", size.strip().upper())
    if not match:
        raise ValueError("it must be a size with a unit, such as 2GB or 512MiB")
    amount, prefix, binary = match.groups()
    return int(Decimal(amount) * (1024 if binary else 1000) ** ("KMGT".index(prefix) + 1))


def memory_size(value: object) -> str:
    if in_bytes(str(value)) < LEAST_MEMORY:
        raise ValueError(f"it must be {LEAST_MEMORY // 10**6}MB or more")
    return str(value)


def public_master(master: str) -> str:
    """
    >>> public_master("sc://spark.example:443/;token=secret")
    'sc://spark.example:443/'
    """
    return without_login(master.partition(";")[0])


def without_login(address: str) -> str:
    """A name before the @ stays, as Azure's containers are written so."""
    return re.sub(r"(://[^/:@]*):.*@", r"\1@", address)


def encoding_name(value: object) -> str:
    try:
        "".encode(text(value))
    except LookupError:
        raise ValueError("it must name an encoding, such as utf-8, cp1252 or utf-16") from None
    return str(value)


def character(value: object) -> str:
    found = NAMED_SEPARATORS.get(str(value), value)
    if not isinstance(found, str) or len(found) != 1 or found in '"\r\n\0' or not found.isascii():
        raise ValueError("it must be one ASCII character, or the word tab or space")
    return found


def path_or_rows(value: object) -> object:
    return path(value) if isinstance(value, str | os.PathLike) else value


def yes_or_no(value: object) -> str:
    return str(one_of("yes", "no")(("no", "yes")[value] if isinstance(value, bool) else value))


@dataclass(frozen=True, kw_only=True)
class SourceSettings(Options):
    """How to read a source as rows and columns."""

    table: str | None = option(
        text, "NAME", "The table, view or sheet to read. Not needed if there is only one.", ROWS
    )
    query: str | None = option(
        text, "SQL", "A SELECT statement to read, in place of a table.", ROWS
    )
    where: str | None = option(text, "SQL", "Read only the rows that meet this condition.", ROWS)
    shape: str | None = option(
        one_of(*SHAPES), "NAME", f"How rows hold items: {', '.join(SHAPES)}.", COLUMNS
    )

    encoding: str | None = option(encoding_name, "NAME", "The encoding, such as cp1252.", FILES)
    separator: str | None = option(
        character, "CHAR", "What stands between cells: a character, tab or space.", FILES
    )
    header: str | bool | None = option(yes_or_no, "yes|no", "Whether there is a header.", FILES)
    skip: int | None = option(whole(0), "N", "How many rows to pass over at the top.", FILES)
    missing: Names = option(
        texts, "TEXT", "What a missing value looks like, such as NA. Repeatable.", FILES, ()
    )
    decimal: str | None = option(one_of(".", ","), "MARK", "The decimal mark: . or ,", FILES)
    date_order: str | None = option(
        one_of("dmy", "mdy", "ymd"), "ORDER", "How to read 01/02/03: dmy, mdy or ymd.", FILES
    )
    keep_text: Names = option(
        texts, "COLUMN", "Never read this column as numbers or dates. Repeatable.", FILES, ()
    )

    memory_limit: str | None = option(
        memory_size, "SIZE", "The memory that DuckDB may use, such as 2GB.", RESOURCES
    )
    threads: int | None = option(whole(1), "N", "How many threads DuckDB may use.", RESOURCES)
    lock_timeout: Number = option(
        number, "SECONDS", "How long to wait for a locked DuckDB file.", RESOURCES, LOCK_TIMEOUT
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        self.allow_one_of("table", "query")
        if (self.threads or 0) > MOST_THREADS:
            raise InputError(f"--threads is {self.threads}; it must be {MOST_THREADS} or less")

    def named_columns(self) -> tuple[str, ...]:
        """The columns that the user expects the source to have."""
        return ()

    def to_json(self) -> str:
        """The settings that are in force, as `runs.settings` keeps them."""
        in_force = {
            name: value
            for name, value in vars(self).items()
            if value is not None and value is not False and not (type(value) is tuple and not value)
        }
        for name in {"master", "scratch"} & set(in_force):
            in_force[name] = public_master(in_force[name])
        return json.dumps(in_force, default=_as_written, ensure_ascii=False)


@dataclass(frozen=True, kw_only=True)
class LoadSettings(SourceSettings):
    """Everything that `load` can be told, apart from the source itself."""

    store: str | os.PathLike[str] = option(
        path, "FILE", "The DuckDB file to load into.", RESULTS, DEFAULT_STORE
    )
    into: str = option(text, "NAME", "The table to load into.", RESULTS, "sales")


@dataclass(frozen=True, kw_only=True)
class BasketSettings(SourceSettings):
    """What makes a basket of the rows."""

    basket: Names = option(
        texts,
        "COLUMN",
        "The column that identifies a basket. Repeat it for a longer key.",
        COLUMNS,
        (),
    )
    item: str | None = option(text, "COLUMN", "The column that holds the item or items.", COLUMNS)
    item_separator: str | None = option(
        character, "CHAR", "What stands between the items in one cell.", COLUMNS
    )
    item_columns: Names = option(
        texts, "FIRST..LAST", "A column of items, or a range of them. Repeatable.", COLUMNS, ()
    )
    ignore_column: Names = option(texts, "COLUMN", "Holds no items. Repeatable.", COLUMNS, ())
    bins: int | None = option(
        whole(2), "N", f"Ranges to cut a numeric attribute into.  [default: {BINS}]", COLUMNS
    )
    by: str | None = option(text, "COLUMN", "Mine each value of this column by itself.", COLUMNS)

    label: str | None = option(text, "COLUMN", "Show each item by its commonest name.", BASKETS)
    quantity: str | None = option(
        text, "COLUMN", "Net returns, and keep items that come to more than zero.", BASKETS
    )
    include: Names = option(texts, "ITEM", "Keep only such items. Repeatable.", BASKETS, ())
    exclude: Names = option(
        texts, "ITEM", "Leave out this item or label; * is any text. Repeatable.", BASKETS, ()
    )
    ignore_case: bool = option(switch, "", "Merge items that differ only by case.", BASKETS, False)
    max_basket_size: int | None = option(
        whole(1), "N", "Leave out baskets with more items.", BASKETS
    )

    hierarchy: Names = option(
        texts, "COLUMN", "A level of groups, the broadest first. Repeatable.", HIERARCHY, ()
    )
    level: str | None = option(
        text, "COLUMN", "Mine this level alone, and not all levels with the items.", HIERARCHY
    )
    products: Any = option(
        path_or_rows, "TABLE", "The table or file that has the levels, by item.", HIERARCHY
    )
    product_key: str | None = option(text, "COLUMN", "Its column of items.", HIERARCHY)

    time: str | None = option(
        text, "COLUMN", "The date or time of each line. A basket has its earliest.", WINDOW
    )
    window: str | int | None = option(
        days(1), "DAYS", "Keep the baskets of this many whole days, such as 90d or 4w.", WINDOW
    )
    as_of: date | str | None = option(
        day, "DATE", "The last day to keep.  [default: yesterday]", WINDOW
    )
    time_zone: str | None = option(
        zone_name, "NAME", f"Where days begin and end.  [default: {UTC_NAME}]", WINDOW
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        self._settle_window()
        for name, shapes in SHAPES_OF_OPTION.items():
            if getattr(self, name) and self.shape not in (None, *shapes):
                raise InputError(f"{flag_name(name)} does not apply to --shape {self.shape}")
        if self.item_columns and (self.item or self.item_separator):
            raise InputError("--item-columns excludes --item and --item-separator")
        if self.bins and self.shape is None:
            raise InputError("--bins needs --shape attributes")
        self.allow_only_with("hierarchy", "level", "products")
        self.allow_only_with("products", "product_key")
        if self.level and self.level not in self.hierarchy:
            raise InputError(
                f"--level {quoted(self.level)} is not in --hierarchy; "
                + suggestion(self.level, self.hierarchy)
            )

    def level_roles(self) -> list[str]:
        return [f"level_{depth}" for depth, _ in enumerate(self.hierarchy, 1)]

    def _settle_window(self) -> None:
        """Yesterday is looked up once, so that a run which passes midnight keeps its window."""
        self.allow_only_with("time", "window", "as_of", "time_zone")
        if self.time is None:
            return
        object.__setattr__(self, "time_zone", self.time_zone or UTC_NAME)
        today = today_in(str(self.time_zone))
        object.__setattr__(self, "as_of", self.as_of or today - timedelta(1))
        if day(self.as_of) > today:
            raise InputError(
                f"--as-of is {self.as_of}, which is in the future: "
                f"it is {today} in {self.time_zone}"
            )

    @property
    def window_start(self) -> date | None:
        """The first day to keep, if there is one."""
        return day(self.as_of) - timedelta(days_in(self.window) - 1) if self.window else None

    def line_columns(self) -> dict[str, str]:
        """The columns that go along with each line, by role."""
        levels = zip(self.level_roles(), self.hierarchy, strict=True)
        named = {role: name for role in LINE_ROLES if (name := vars(self).get(role))}
        return named | dict(levels if self.products is None else ())

    def line_option(self) -> str | None:
        """An option that was given, and that needs a line for each item."""
        roles = (role if role in LINE_ROLES else "hierarchy" for role in self.line_columns())
        return next(map(flag_name, roles), None)

    def named_columns(self) -> tuple[str, ...]:
        names = (self.by, *self.basket, self.item, self.time, *self.line_columns().values())
        return tuple(dict.fromkeys(filter(None, names)))


@dataclass(frozen=True, kw_only=True)
class Settings(BasketSettings):
    """Everything that `mine` can be told, apart from the source itself."""

    min_support: Number | None = option(
        share, "SHARE", "The least share of baskets that must hold an itemset.", THRESHOLDS
    )
    min_count: int | None = option(
        whole(1), "N", "The least number of baskets, in place of --min-support.", THRESHOLDS
    )
    min_confidence: Number | None = option(
        share, "SHARE", "The least confidence of a rule.", THRESHOLDS
    )
    min_lift: Number | None = option(number, "NUMBER", "The least lift of a rule.", THRESHOLDS)
    max_size: int | None = option(
        whole(1), "N", "The most items in an itemset or rule.", THRESHOLDS
    )
    max_consequent: int | None = option(
        whole(1), "N", "The most items on a rule's right-hand side.", THRESHOLDS
    )
    top: int | None = option(whole(1), "K", "Keep the K rules with the most support.", THRESHOLDS)

    antecedent: Names = option(
        texts, "ITEM", "Allow only such items on the left; * is any text. Repeatable.", STEERING, ()
    )
    consequent: Names = option(
        texts, "ITEM", "Allow only such items on the right. Repeatable.", STEERING, ()
    )
    containing: Names = option(texts, "ITEM", "Must hold such an item. Repeatable.", STEERING, ())
    keep: str | None = option(
        one_of(*KEPT), "KIND", f"The itemsets to keep: {', '.join(KEPT)}.", STEERING
    )
    drop_redundant: bool = option(
        switch, "", "Leave out rules that a more general rule matches or beats.", STEERING, False
    )

    revenue: str | None = option(text, "COLUMN", "What each line earned.", EVIDENCE)
    price: str | None = option(
        text, "COLUMN", "In place of --revenue: what each unit of --quantity earned.", EVIDENCE
    )
    customer: str | None = option(text, "COLUMN", "Who bought each basket.", EVIDENCE)
    min_customers: int | None = option(
        whole(1), "N", "The fewest known customers behind a rule.", EVIDENCE
    )
    adjust_for_size: bool = option(
        switch, "", "Give pairs a lift that allows for the size of their baskets.", EVIDENCE, False
    )

    store: str | os.PathLike[str] | None = option(
        path, "FILE", f"The DuckDB file for results: the source, or else {DEFAULT_STORE}.", RESULTS
    )
    job: str = option(text, "NAME", "The name that groups runs.", RESULTS, DEFAULT_JOB)
    max_itemsets: int = option(
        whole(1), "N", "Refuse a result with more itemsets.", RESULTS, 20_000_000
    )
    max_rules: int = option(whole(1), "N", "Refuse a result with more rules.", RESULTS, 100_000_000)

    engine: str = option(
        one_of(*ENGINES), "NAME", f"What runs the SQL: {' or '.join(ENGINES)}.", RESOURCES, "duckdb"
    )
    master: str | None = option(text, "URL", MASTER_HELP, RESOURCES)
    scratch: str | None = option(
        text, "URL", "A folder for Spark's scratch tables, which all its machines reach.", RESOURCES
    )

    force: bool = option(switch, "", "Mine even if nothing has changed.", NIGHTLY, False)
    min_baskets: int | None = option(whole(1), "N", "Fail if there are fewer baskets.", NIGHTLY)
    max_staleness: str | int | None = option(
        days(0), "DAYS", "Fail if the newest basket is longer before --as-of, such as 2d.", NIGHTLY
    )
    keep_runs: int | None = option(
        whole(1), "N", "Delete the job's older runs, and keep this many.", NIGHTLY
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        self.allow_only_with("time", "max_staleness")
        self.allow_one_of("min_support", "min_count")
        self.allow_one_of("revenue", "price")
        if self.keep == "all":
            object.__setattr__(self, "keep", None)
        self.allow_only_with("customer", "min_customers")
        if self.min_support == 0:
            raise InputError("--min-support must be above 0; --min-count 1 keeps every itemset")
        for name in ("master", "scratch"):
            if getattr(self, name) and self.engine != "spark":
                raise InputError(f"{flag_name(name)} needs --engine spark")

    @property
    def has_support(self) -> bool:
        return self.min_support is not None or self.min_count is not None

    @property
    def condenses(self) -> bool:
        return self.keep is not None

    @property
    def searched_size(self) -> int | None:
        """Whether an itemset is closed or maximal shows only in those with one more item."""
        return self.max_size and self.max_size + (self.keep in ("closed", "maximal"))

    @property
    def has_revenue(self) -> bool:
        return bool(self.revenue or self.price)

    @property
    def has_evidence(self) -> bool:
        return self.has_revenue or bool(self.customer) or self.adjust_for_size


def _as_written(value: object) -> float | str:
    """A decimal is a JSON number, unless that would lose digits."""
    if isinstance(value, date):
        return value.isoformat()
    if not isinstance(value, Decimal):
        return "Python data"
    return float(value) if Decimal(str(float(value))) == value else str(value)
