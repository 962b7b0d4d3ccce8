"""The settings of a mining run."""

import dataclasses
import json
import os
import re
from dataclasses import dataclass
from decimal import Decimal

from ruleduck.errors import InputError
from ruleduck.options import (
    Names,
    Number,
    Options,
    number,
    one_of,
    option,
    path,
    share,
    text,
    texts,
    whole,
)

ROWS, THRESHOLDS, RESULTS, RESOURCES = "Rows", "Thresholds", "Results", "Resources"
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


@dataclass(frozen=True, kw_only=True)
class Settings(Options):
    """Everything that `mine` can be told, apart from the source itself."""

    table: str | None = option(
        text, "NAME", "The table or view to mine. Not needed if there is only one.", ROWS
    )
    query: str | None = option(
        text, "SQL", "A SELECT statement to mine, in place of a table.", ROWS
    )
    where: str | None = option(text, "SQL", "Mine only the rows that meet this condition.", ROWS)
    basket: Names = option(
        texts,
        "COLUMN",
        "The column that identifies a basket. Repeat it for a longer key.",
        ROWS,
        (),
    )
    item: str | None = option(text, "COLUMN", "The column that holds the item.", ROWS)
    by: str | None = option(text, "COLUMN", "Mine each value of this column by itself.", ROWS)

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

    store: str | os.PathLike[str] | None = option(
        path, "FILE", "The DuckDB file for results. By default, the source database.", RESULTS
    )
    job: str = option(text, "NAME", "The name that groups runs.", RESULTS, "default")
    max_itemsets: int = option(
        whole(1), "N", "Refuse a result with more itemsets.", RESULTS, 20_000_000
    )
    max_rules: int = option(whole(1), "N", "Refuse a result with more rules.", RESULTS, 100_000_000)

    memory_limit: str | None = option(
        memory_size, "SIZE", "The memory that counting may use, such as 2GB.", RESOURCES
    )
    threads: int | None = option(whole(1), "N", "How many threads count.", RESOURCES)
    engine: str = option(one_of("duckdb"), "NAME", "What runs the SQL.", RESOURCES, "duckdb")
    lock_timeout: Number = option(
        number, "SECONDS", "How long to wait for a locked DuckDB file.", RESOURCES, LOCK_TIMEOUT
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        self.allow_one_of("table", "query")
        self.allow_one_of("min_support", "min_count")
        if self.min_support == 0:
            raise InputError("--min-support must be above 0; --min-count 1 keeps every itemset")
        if (self.threads or 0) > MOST_THREADS:
            raise InputError(f"--threads is {self.threads}; it must be {MOST_THREADS} or less")

    def to_json(self) -> str:
        """The settings that are in force, as `runs.settings` keeps them."""
        values = dataclasses.asdict(self).items()
        in_force = {name: value for name, value in values if value is not None and value != ()}
        return json.dumps(in_force, default=_as_written, ensure_ascii=False)


def _as_written(value: Decimal) -> float | str:
    """A JSON number, unless that would lose digits."""
    return float(value) if Decimal(str(float(value))) == value else str(value)
