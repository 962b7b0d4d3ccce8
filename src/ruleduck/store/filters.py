"""Which rules or itemsets to read, and in what order."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, ClassVar, Self

from ruleduck.options import (
    Names,
    Number,
    Options,
    number,
    one_of,
    option,
    share,
    switch,
    texts,
    unicode,
    whole,
)

FILTERS, ORDER = "Filters", "Order"
RULE_MEASURES = ("lift", "confidence", "support", "count", "leverage", "conviction", "improvement")


@dataclass(frozen=True, kw_only=True)
class Filter(Options):
    """What rules and itemsets can both be filtered by."""

    step: ClassVar[str]

    containing: Names = option(texts, "ITEM", "Must hold this item. Repeatable.", FILTERS, ())
    segment: str | None = option(unicode, "NAME", "Only this segment of a --by run.", FILTERS)
    min_support: Number | None = option(share, "SHARE", "The least support.", FILTERS)
    min_count: int | None = option(whole(0), "N", "The least number of baskets.", FILTERS)
    min_size: int | None = option(whole(1), "N", "The fewest items.", FILTERS)
    max_size: int | None = option(whole(1), "N", "The most items.", FILTERS)
    limit: int | None = option(whole(0), "N", "The most rows to return.", ORDER)

    def narrowed(self, options: Mapping[str, Any]) -> Self:
        """Items add to those asked for already, and of two bounds the tighter holds."""
        given = self.from_keywords(options)
        merged = vars(self).copy()
        for name in options:
            old, new = merged[name], getattr(given, name)
            if isinstance(old, tuple):
                new = old + new
            elif name.startswith(("min_", "max_")) and old is not None:
                new = old if new is None else (max if name.startswith("min_") else min)(old, new)
            merged[name] = new
        return type(self)(**merged)

    def values(self) -> dict[str, Any]:
        """The filters that are set, as values to bind."""
        return {
            name: list(value) if isinstance(value, tuple) else value
            for name, value in vars(self).items()
            if value is not None
            and value != ()
            and not isinstance(value, bool)
            and name not in ("sort", "limit")
        }


@dataclass(frozen=True, kw_only=True)
class RuleFilter(Filter):
    step = "read/rules"

    antecedent: Names = option(texts, "ITEM", "Must have this item on the left.", FILTERS, ())
    consequent: Names = option(texts, "ITEM", "Must have this item on the right.", FILTERS, ())
    min_confidence: Number | None = option(share, "SHARE", "The least confidence.", FILTERS)
    min_lift: Number | None = option(number, "NUMBER", "The least lift.", FILTERS)
    drop_redundant: bool = option(
        switch, "", "Leave out rules that a more general rule matches or beats.", FILTERS, False
    )
    sort: str = option(
        one_of(*RULE_MEASURES),
        "MEASURE",
        f"Highest first: {', '.join(RULE_MEASURES)}.",
        ORDER,
        "lift",
    )


@dataclass(frozen=True, kw_only=True)
class ItemsetFilter(Filter):
    step = "read/itemsets"

    closed: bool = option(switch, "", "Only closed itemsets.", FILTERS, False)
    maximal: bool = option(switch, "", "Only maximal itemsets.", FILTERS, False)
    generators: bool = option(switch, "", "Only generators.", FILTERS, False)
    sort: str = option(
        one_of("support", "count", "size"),
        "MEASURE",
        "Highest first: support, count, size.",
        ORDER,
        "support",
    )
