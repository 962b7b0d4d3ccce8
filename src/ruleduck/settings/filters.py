"""Which rules or itemsets to read, and in what order."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, Literal, Self

from ruleduck.errors import InputError, suggestion
from ruleduck.settings.headings import FILTERS, OUTPUT, THRESHOLDS
from ruleduck.settings.options import (
    Names,
    Number,
    Options,
    choices,
    one_of,
    option,
    switch,
    text,
    texts,
    unicode,
    whole,
)
from ruleduck.settings.patterns import ItemsetCriteria, RuleCriteria

PValue = Literal["p_value", "adjusted_p_value"]
RuleMeasure = Literal[
    "lift", "confidence", "support", "count", "leverage", "conviction", "improvement",
    "antecedent_support", "consequent_support", "confidence_low", "confidence_high",
    "added_value", "certainty", "zhangs_metric", "jaccard", "cosine", "kulczynski", "imbalance",
    "odds_ratio", "phi", "chi_square", PValue,
]  # fmt: skip
EvidenceMeasure = Literal[
    "revenue", "customers", "top_customer_share", "anonymous_share", "adjusted_lift"
]
Measure = Literal[RuleMeasure, EvidenceMeasure]
ItemsetMeasure = Literal["support", "count", "size"]

P_VALUES = choices(PValue)
RULE_MEASURES = choices(RuleMeasure)
SORTABLE = choices(Measure)
# A run has each of these measures only if it was mined with one of these options.
EVIDENCE = {
    "revenue": ("revenue", "price"),
    "customers": ("customer",),
    "top_customer_share": ("customer",),
    "anonymous_share": ("customer",),
    "adjusted_lift": ("adjust_for_size",),
}
N_BEST_RULES = 20


@dataclass(frozen=True)
class Bound:
    measure: str
    value: float


Bounds = Mapping[Measure, Number] | str | Sequence[str | Bound]


def bounds(given: object) -> tuple[Bound, ...]:
    """
    >>> bounds({"phi": -0.5}) == bounds("phi=-0.5") == (Bound("phi", -0.5),)
    True
    """
    if isinstance(given, Mapping):
        given = [f"{measure}={value}" for measure, value in given.items()]
    several = given if isinstance(given, Iterable) and not isinstance(given, str) else [given]
    return tuple(each if isinstance(each, Bound) else _bound(str(each)) for each in several)


def _bound(written: str) -> Bound:
    measure, _, amount = (part.strip() for part in written.partition("="))
    try:
        value = float(amount)
    except ValueError:
        value = math.nan
    if math.isnan(value):
        raise ValueError("it must be a measure and a number, such as phi=0.3")
    if measure not in SORTABLE:
        raise ValueError(f"that is no measure; {suggestion(measure, SORTABLE)}")
    return Bound(measure, value)


@dataclass(frozen=True, kw_only=True)
class Filter(ItemsetCriteria):
    """What rules and itemsets can both be filtered by."""

    noun: ClassVar[str]
    main_columns: ClassVar[tuple[str, ...]]

    segment: str | None = option(unicode, "NAME", "Only this segment of a --by run.", FILTERS)
    min_size: int | None = option(whole(1), "N", "The fewest items.", THRESHOLDS)
    limit: int | None = option(whole(0), "N", "The most rows to return.", OUTPUT)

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
            name: [each.value if isinstance(each, Bound) else each for each in value]
            if isinstance(value, tuple)
            else value
            for name, value in vars(self).items()
            if value is not None
            and value != ()
            and not isinstance(value, bool)
            and name not in ("sort", "limit")
        }


@dataclass(frozen=True, kw_only=True)
class RuleFilter(RuleCriteria, Filter):
    noun, main_columns = "rule", ("rule", "count", "confidence", "lift")

    antecedent: Names = option(
        texts, "ITEM", "Must have this item on the left. Repeatable.", FILTERS, ()
    )
    consequent: Names = option(
        texts, "ITEM", "Must have this item on the right. Repeatable.", FILTERS, ()
    )
    at_least: Bounds = option(
        bounds, "MEASURE=X", "The least value of any measure. Repeatable.", THRESHOLDS, ()
    )
    at_most: Bounds = option(bounds, "MEASURE=X", "The greatest value. Repeatable.", THRESHOLDS, ())
    significant: bool = option(
        switch, "", "Only rules whose adjusted p-value is 0.05 or less.", FILTERS, False
    )
    best: bool = option(switch, "", "Only the rules to read first, in order.", FILTERS, False)
    sort: Measure | None = option(
        one_of(Measure),
        "MEASURE",
        f"Highest first, or lowest for a p-value: {', '.join(SORTABLE)}.  [default: lift]",
        OUTPUT,
    )

    @property
    def measures(self) -> list[str]:
        """Those that are sorted or bounded by."""
        bounded = [each.measure for each in bounds(self.at_least) + bounds(self.at_most)]
        return [*filter(None, [self.sort]), *bounded, *["adjusted_p_value"] * self.significant]

    @property
    def needs_test(self) -> bool:
        return not set(self.measures).isdisjoint(P_VALUES)


@dataclass(frozen=True, kw_only=True)
class ItemsetFilter(Filter):
    noun, main_columns = "itemset", ("labels", "count", "support")

    closed: bool = option(switch, "", "Only closed itemsets.", FILTERS, False)
    maximal: bool = option(switch, "", "Only maximal itemsets.", FILTERS, False)
    generators: bool = option(switch, "", "Only generators.", FILTERS, False)
    sort: ItemsetMeasure = option(
        one_of(ItemsetMeasure),
        "MEASURE",
        "Highest first: support, count, size.",
        OUTPUT,
        "support",
    )


@dataclass(frozen=True, kw_only=True)
class RuleChoice(Options):
    """One rule to explain."""

    rule: str | None = option(text, "RULE", "Its text, or the start of its rule_id.", FILTERS)
    antecedent: Names = option(texts, "ITEM", "An item on the left. Repeatable.", FILTERS, ())
    consequent: Names = option(texts, "ITEM", "An item on the right. Repeatable.", FILTERS, ())
    segment: str | None = option(unicode, "NAME", "Only this segment of a --by run.", FILTERS)
    limit: int = option(whole(0), "N", "How many of its baskets to show.", OUTPUT, 5)

    def __post_init__(self) -> None:
        super().__post_init__()
        if {bool(self.antecedent), bool(self.consequent)} != {self.rule is None}:
            raise InputError("give either a rule, or both --antecedent and --consequent")
