"""What to mine, and where to keep it."""

import os
from dataclasses import dataclass

from ruleduck.errors import InputError
from ruleduck.options import (
    Names,
    Number,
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
from ruleduck.settings.baskets import BasketSettings
from ruleduck.settings.dates import days
from ruleduck.settings.headings import (
    EVIDENCE,
    NIGHTLY,
    RESOURCES,
    RESULTS,
    STEERING,
    THRESHOLDS,
)
from ruleduck.settings.resources import (
    DEFAULT_JOB,
    DEFAULT_STORE,
    ENGINES,
    MASTER_HELP,
)

KEPT = ("all", "closed", "maximal", "generators")
# The settings that have no say in what a run finds.
INCIDENTAL = (
    *("store", "job", "engine", "master", "scratch", "memory_limit", "threads", "lock_timeout"),
    *("force", "min_baskets", "max_staleness", "keep_runs"),
)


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
