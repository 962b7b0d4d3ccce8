"""What to mine, and where to keep it."""

from dataclasses import dataclass
from typing import Literal

from ruleduck.errors import InputError
from ruleduck.settings.baskets import BasketSettings
from ruleduck.settings.criteria import RuleCriteria
from ruleduck.settings.dates import days
from ruleduck.settings.headings import EVIDENCE, FILTERS, NIGHTLY, RESOURCES, THRESHOLDS
from ruleduck.settings.options import (
    SERVER_ADDRESS,
    Names,
    choices,
    flag_name,
    one_of,
    option,
    switch,
    text,
    texts,
    whole,
)
from ruleduck.settings.resources import MASTER_HELP
from ruleduck.settings.storing import StoringSettings

Kept = Literal["all", "closed", "maximal", "generators"]
EngineName = Literal["duckdb", "spark"]

# The settings that have no say in what a run finds.
INCIDENTAL = (
    *("store", "job", "engine", "master", "scratch", "memory_limit", "threads", "lock_timeout"),
    *("force", "min_baskets", "max_staleness", "keep_runs"),
)


def _contexts(value: object) -> tuple[str, ...]:
    """A URL is refused without being quoted, as it may hold a password."""
    if any(SERVER_ADDRESS.search(each) for each in texts(value)):
        raise InputError("--context takes a table of the source or a file, and not a URL")
    return tuple(map(text, texts(value)))


@dataclass(frozen=True, kw_only=True)
class Settings(RuleCriteria, StoringSettings, BasketSettings):
    """Everything that `mine` can be told, apart from the source itself."""

    max_consequent: int | None = option(
        whole(1), "N", "The most items on a rule's right-hand side.", THRESHOLDS
    )
    top: int | None = option(whole(1), "N", "Keep the N rules with the most support.", THRESHOLDS)

    antecedent: Names = option(
        texts, "ITEM", "Allow only such items on the left; * is any text. Repeatable.", FILTERS, ()
    )
    consequent: Names = option(
        texts, "ITEM", "Allow only such items on the right. Repeatable.", FILTERS, ()
    )
    keep: Kept | None = option(
        one_of(Kept), "KIND", f"The itemsets to keep: {', '.join(choices(Kept))}.", FILTERS
    )

    context: Names = option(
        _contexts,
        "COLUMN",
        "Something of a whole basket that may be a cause, such as its store, a column of the "
        "customers' table, TABLE:COLUMN, or weekday, hour or month. Repeatable.",
        EVIDENCE,
        (),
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
        switch,
        "",
        "Test rules against what basket sizes and regular customers explain, as is the default; "
        "or use the textbook test.",
        EVIDENCE,
        True,
    )

    max_itemsets: int = option(
        whole(1), "N", "Refuse a result with more itemsets.", RESOURCES, 20_000_000
    )
    max_rules: int = option(
        whole(1), "N", "Refuse a result with more rules.", RESOURCES, 100_000_000
    )

    engine: EngineName = option(
        one_of(EngineName),
        "NAME",
        f"What runs the SQL: {' or '.join(choices(EngineName))}.",
        RESOURCES,
        "duckdb",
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
        """The size of the largest itemsets that the search must count, if there is a limit."""
        if self.max_size and self.keep in ("closed", "maximal"):
            # Whether an itemset is closed or maximal shows only in those with one more item.
            return self.max_size + 1
        return self.max_size

    @property
    def has_revenue(self) -> bool:
        return bool(self.revenue or self.price)

    @property
    def has_evidence(self) -> bool:
        """Whether rules are to be traced to their baskets."""
        return self.has_revenue or bool(self.customer)
