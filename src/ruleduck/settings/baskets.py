"""What makes a basket of the rows."""

import os
import re
from dataclasses import dataclass
from datetime import date, timedelta

from ruleduck.errors import InputError, quoted, suggestion
from ruleduck.settings.dates import UTC_NAME, day, days, days_in, today_in, zone_name
from ruleduck.settings.headings import BASKETS, COLUMNS, HIERARCHY, WINDOW
from ruleduck.settings.options import Names, flag_name, option, switch, text, texts, whole
from ruleduck.settings.signatures import SourceLike
from ruleduck.settings.source import SourceSettings, character

WIDE_SHAPES = ("columns", "matrix", "attributes")
# These options apply only to sources of these shapes.
SHAPES_OF_OPTION = {
    "item": ("lines", "lists"),
    "item_separator": ("lists", "baskets"),
    "item_columns": WIDE_SHAPES,
    "bins": ("attributes",),
    "label": ("lines",),
    "quantity": ("lines",),
}
# These options each name a column that says something about a single line.
LINE_ROLES = ("label", "quantity", "revenue", "price", "customer")
BINS = 4


def path_or_rows(value: object) -> object:
    """Parse a source. Unlike a file that is written, it may be a URL."""
    return text(os.fspath(value)) if isinstance(value, str | os.PathLike) else value


def day_of(column: str) -> str:
    """Write the part of `--basket` that stands for the day of a column's times."""
    return f"day({column})"


def dated_column(part: str) -> str | None:
    """Return the column in a part of `--basket` that `day_of` wrote, or None for any other part.

    >>> dated_column("day(sold_at)"), dated_column("day")
    ('sold_at', None)
    """
    match = re.fullmatch(r"day\((.+)\)", part)
    return match[1] if match else None


@dataclass(frozen=True, kw_only=True)
class BasketSettings(SourceSettings):
    """What makes a basket of the rows."""

    basket: Names = option(
        texts,
        "COLUMN",
        "The column that identifies a basket. Repeat it for a longer key, in which day(COLUMN) "
        "is the day of a time.",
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
    ignore_column: Names = option(
        texts, "COLUMN", "A column to pass over, as it holds no items. Repeatable.", COLUMNS, ()
    )
    bins: int | None = option(
        whole(2), "N", f"Ranges to cut a numeric attribute into.  [default: {BINS}]", COLUMNS
    )
    by: str | None = option(text, "COLUMN", "Mine each value of this column by itself.", COLUMNS)
    plain: bool = option(
        switch,
        "",
        "Guess no label, quantity or customer, and take the basket key as it is.",
        COLUMNS,
        False,
    )

    label: str | None = option(
        text, "COLUMN", "Show each item by this name, from the lines or --products.", BASKETS
    )
    quantity: str | None = option(
        text,
        "COLUMN",
        "The units on each line. Returns are netted, and an item stays if some are left.",
        BASKETS,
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
        texts,
        "COLUMN",
        "A column that groups the items. Repeat it for more levels, the broadest first.",
        HIERARCHY,
        (),
    )
    level: str | None = option(
        text,
        "COLUMN",
        "Mine the groups in this column, such as categories, in place of the items.",
        HIERARCHY,
    )
    products: SourceLike | None = option(
        path_or_rows,
        "TABLE",
        "A table or file with a row for each item: its name, categories and so on.",
        HIERARCHY,
    )
    product_key: str | None = option(
        text, "COLUMN", "The column of --products that holds the item.", HIERARCHY
    )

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
        self._check_shape()
        self._check_hierarchy()

    def _check_shape(self) -> None:
        for name, shapes in SHAPES_OF_OPTION.items():
            if getattr(self, name) and self.shape not in (None, *shapes):
                raise InputError(f"{flag_name(name)} does not apply to --shape {self.shape}")
        if self.item_columns and (self.item or self.item_separator):
            raise InputError("--item-columns excludes --item and --item-separator")
        if self.bins and self.shape is None:
            raise InputError("--bins needs --shape attributes")

    def _check_hierarchy(self) -> None:
        if self.level and not self.hierarchy:  # One level needs no others.
            object.__setattr__(self, "hierarchy", (self.level,))
        self.allow_only_with("products", "product_key")
        if self.level and self.level not in self.hierarchy:
            raise InputError(
                f"--level {quoted(self.level)} is not in --hierarchy; "
                + suggestion(self.level, self.hierarchy)
            )

    @property
    def basket_columns(self) -> list[str]:
        return [dated_column(part) or part for part in self.basket]

    def level_roles(self) -> list[str]:
        return [f"level_{depth}" for depth, _ in enumerate(self.hierarchy, 1)]

    def _settle_window(self) -> None:
        """Yesterday is looked up once, so that a run which passes midnight keeps its window."""
        self.allow_only_with("time", "window", "as_of")
        # The hour or weekday of a context, and a day in a basket's key, have a zone too.
        if not (self.context_columns or any(map(dated_column, self.basket))):
            self.allow_only_with("time", "time_zone")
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
        """Return the columns that go along with each line, by role."""
        # Only the settings of `mine` have a revenue, a price and a customer.
        columns = {role: name for role in LINE_ROLES if (name := getattr(self, role, None))}
        if self.products is None:  # Otherwise the levels are columns of the products.
            columns.update(zip(self.level_roles(), self.hierarchy, strict=True))
        return columns

    def line_option(self) -> str | None:
        """Name an option that was given and that needs a line for each item, if there is one."""
        first_role = next(iter(self.line_columns()), None)
        if first_role is None:
            return None
        return flag_name(first_role if first_role in LINE_ROLES else "hierarchy")

    @property
    def context_columns(self) -> tuple[str, ...]:
        """Only the settings of `mine` have a context. It is read by the columns that lead to it."""
        return tuple(getattr(self, "context", ()))

    def named_columns(self, with_context: bool = True) -> tuple[str, ...]:
        """A column of the context may have another use as well, so it can be left out."""
        key = (self.by, *self.basket_columns)
        context = self.context_columns if with_context else ()
        names = (*key, self.item, self.time, *self.line_columns().values(), *context)
        return tuple(dict.fromkeys(name for name in names if name))
