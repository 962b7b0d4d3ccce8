"""How to read a source as rows and columns."""

import json
import os
from dataclasses import dataclass, fields
from datetime import date
from decimal import Decimal
from typing import Literal

from ruleduck.errors import InputError
from ruleduck.privacy.passwords import without_password
from ruleduck.settings.headings import COLUMNS, FILES, RESOURCES, RESULTS, ROWS
from ruleduck.settings.options import (
    Names,
    Number,
    Options,
    is_given,
    number,
    one_of,
    option,
    path,
    text,
    texts,
    whole,
)
from ruleduck.settings.resources import DEFAULT_STORE, LOCK_TIMEOUT, MOST_THREADS, memory_size

Shape = Literal["lines", "lists", "baskets", "columns", "matrix", "attributes"]
YesOrNo = Literal["yes", "no"]
DecimalMark = Literal[".", ","]
DateOrder = Literal["dmy", "mdy", "ymd"]
Overlap = Literal["keep", "replace", "file"]

NAMED_SEPARATORS = {"tab": "\t", "\\t": "\t", "space": " "}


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


def yes_or_no(value: object) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    return str(one_of(YesOrNo)(value))


@dataclass(frozen=True, kw_only=True)
class SourceSettings(Options):
    """How to read a source as rows and columns."""

    table: str | None = option(
        text, "NAME", "The table, view or sheet to read. Not needed if it is obvious.", ROWS
    )
    query: str | None = option(
        text, "SQL", "A SELECT statement to read, in place of a table.", ROWS
    )
    where: str | None = option(text, "SQL", "Read only the rows that meet this condition.", ROWS)
    shape: Shape | None = option(
        one_of(Shape),
        "NAME",
        "How rows hold items: lines (a row for each item), lists (all in one cell), baskets (a "
        "basket a line, no header), columns (an item a cell), matrix (a column for each item) or "
        "attributes (column=value).",
        COLUMNS,
    )

    encoding: str | None = option(encoding_name, "NAME", "The encoding, such as cp1252.", FILES)
    separator: str | None = option(
        character, "CHAR", "What stands between cells: a character, tab or space.", FILES
    )
    header: YesOrNo | bool | None = option(yes_or_no, "yes|no", "Whether there is a header.", FILES)
    skip: int | None = option(whole(0), "N", "How many rows to pass over at the top.", FILES)
    missing: Names = option(
        texts, "TEXT", "What a missing value looks like, such as NA. Repeatable.", FILES, ()
    )
    decimal: DecimalMark | None = option(
        one_of(DecimalMark), "MARK", "The decimal mark: . or ,", FILES
    )
    date_order: DateOrder | None = option(
        one_of(DateOrder), "ORDER", "How to read 01/02/03: dmy, mdy or ymd.", FILES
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
        """Return the columns that the user expects the source to have."""
        return ()

    def to_json(self) -> str:
        """Write the settings that are in force as `runs.settings` keeps them."""
        in_force = {name: value for name, value in vars(self).items() if is_given(value)}
        # A switch that is on by default is kept whichever way it is set.
        in_force |= {
            each.name: getattr(self, each.name) for each in fields(self) if each.default is True
        }
        for name in {"master", "scratch"} & set(in_force):
            in_force[name] = without_password(in_force[name])
        return json.dumps(in_force, default=_as_written, ensure_ascii=False)


@dataclass(frozen=True, kw_only=True)
class LoadSettings(SourceSettings):
    """Everything that `load` can be told, apart from the source itself."""

    store: str | os.PathLike[str] = option(
        path, "FILE", "The DuckDB file to load into.", RESULTS, DEFAULT_STORE
    )
    into: str = option(text, "NAME", "The table to load into.", RESULTS, "sales")
    basket: Names = option(
        texts, "COLUMN", "Identifies a basket, if its name is unusual. Repeatable.", COLUMNS, ()
    )
    time: str | None = option(
        text, "COLUMN", "The date or time of each line, if its name is unusual.", COLUMNS
    )
    overlap: Overlap | None = option(
        one_of(Overlap),
        "WHAT",
        "Where it cannot be told whether a file restates loaded rows: keep them, or replace them. "
        "With file, each file replaces all that was loaded under its name, and nothing else.",
        RESULTS,
    )


def _as_written(value: object) -> float | str:
    """Stand in for what JSON lacks. A decimal is a number, unless that would lose digits."""
    if isinstance(value, date):
        return value.isoformat()
    if not isinstance(value, Decimal):
        return "Python data"
    return float(value) if Decimal(str(float(value))) == value else str(value)
