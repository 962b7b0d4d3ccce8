"""Which rules or itemsets to read, and in what order."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, Literal, Self

from ruleduck.errors import InputError, suggestion
from ruleduck.settings.criteria import ItemsetCriteria, RuleCriteria
from ruleduck.settings.headings import FILTERS, OUTPUT, THRESHOLDS
from ruleduck.settings.options import (
    Names,
    Number,
    Options,
    choices,
    one_of,
    one_or_several,
    option,
    switch,
    text,
    texts,
    unicode,
    whole,
)

PValue = Literal["p_value", "adjusted_p_value"]
RuleMeasure = Literal[
    "lift", "confidence", "support", "count", "leverage", "conviction", "improvement",
    "antecedent_support", "consequent_support", "confidence_low", "confidence_high",
    "added_value", "certainty", "zhangs_metric", "jaccard", "cosine", "kulczynski", "imbalance",
    "odds_ratio", "phi", "chi_square", "expected_count", "adjusted_lift", PValue,
]  # fmt: skip
Revenue = Literal[
    "revenue", "antecedent_revenue", "consequent_revenue", "basket_revenue", "extra_revenue"
]
EvidenceMeasure = Literal[Revenue, "customers", "top_customer_share", "anonymous_share"]
Measure = Literal[RuleMeasure, EvidenceMeasure]
ItemsetMeasure = Literal["support", "count", "size"]

RULE_MEASURES = choices(RuleMeasure)
SORTABLE = choices(Measure)
# A run has each of these measures only if it was mined with one of these options.
EVIDENCE = {
    **dict.fromkeys(choices(Revenue), ("revenue", "price")),
    "customers": ("customer",),
    "top_customer_share": ("customer",),
    "anonymous_share": ("customer",),
}
N_BEST_RULES = 20


@dataclass(frozen=True)
class Bound:
    """One value of `--at-least` or `--at-most`."""

    measure: str
    value: float


Bounds = Mapping[Measure, Number] | str | Sequence[str | Bound]


def bounds(given: object) -> tuple[Bound, ...]:
    """Parse bounds from a mapping, or from one text or several.

    >>> bounds({"phi": -0.5}) == bounds("phi=-0.5") == (Bound("phi", -0.5),)
    True
    """
    if isinstance(given, Mapping):
        given = [f"{measure}={value}" for measure, value in given.items()]
    several = one_or_several(given)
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


class AnyOf(tuple[str, ...]):
    """The values that one call gave to `--antecedent-in` or `--consequent-in`."""


def any_of(given: object) -> tuple[AnyOf, ...]:
    """Parse values of which one will do. A second call of `filter` adds a second condition."""
    several = list(one_or_several(given))
    parsed = [each for each in several if isinstance(each, AnyOf)]
    return tuple(parsed) if len(parsed) == len(several) else (AnyOf(texts(several)),)


@dataclass(frozen=True, kw_only=True)
class Filter(ItemsetCriteria):
    """What rules and itemsets can both be filtered by."""

    noun: ClassVar[str]
    main_columns: ClassVar[tuple[str, ...]]

    segment: str | None = option(unicode, "NAME", "Only this segment of a --by run.", FILTERS)
    min_size: int | None = option(
        whole(1), "N", "The fewest items in an itemset or rule.", THRESHOLDS
    )
    limit: int | None = option(whole(0), "N", "The most rows to return.", OUTPUT)

    def narrowed(self, options: Mapping[str, Any]) -> Self:
        """Return this filter with more options, as a second call of `filter` asks for."""
        added = self.from_keywords(options)
        merged = vars(self).copy()
        for name in options:
            merged[name] = _combined(name, merged[name], getattr(added, name))
        return type(self)(**merged)

    def values(self) -> dict[str, Any]:
        """Return the values that the query binds. Switches, `sort` and `limit` shape it instead."""
        values: dict[str, Any] = {}
        for name, value in vars(self).items():
            if value is None or value == () or isinstance(value, bool) or name in ("sort", "limit"):
                continue
            if isinstance(value, tuple):
                values[name] = [each.value if isinstance(each, Bound) else each for each in value]
            else:
                values[name] = value
        return values


def _combined(name: str, old: Any, new: Any) -> Any:
    """Items add to those asked for already, the tighter threshold holds, and the rest replace.

    >>> _combined("containing", ("gin",), ("limes",)), _combined("min_lift", 3, 2)
    (('gin', 'limes'), 3)
    """
    if isinstance(old, tuple):
        return old + new
    given = [value for value in (old, new) if value is not None]
    if name.startswith("min_"):
        return max(given, default=None)
    if name.startswith("max_"):
        return min(given, default=None)
    return new


@dataclass(frozen=True, kw_only=True)
class RuleFilter(RuleCriteria, Filter):
    """Which rules to read, and in what order."""

    noun = "rule"
    main_columns = ("rule", "count", "expected_count", "confidence", "lift", "is_significant")

    antecedent: Names = option(
        texts, "ITEM", "Must have this item on the left. Repeatable.", FILTERS, ()
    )
    consequent: Names = option(
        texts, "ITEM", "Must have this item on the right. Repeatable.", FILTERS, ()
    )
    antecedent_in: Names = option(
        any_of,
        "CATEGORY",
        "Every item on the left must be in this category, or have this COLUMN=VALUE. "
        "Repeat it to allow several.",
        FILTERS,
        (),
    )
    consequent_in: Names = option(
        any_of,
        "CATEGORY",
        "As --antecedent-in, for the items on the right. Repeatable.",
        FILTERS,
        (),
    )
    across: str | None = option(
        text, "COLUMN", "The two sides must differ in this column of the products.", FILTERS
    )
    at_least: Bounds = option(
        bounds, "MEASURE=X", "The least value of any measure. Repeatable.", THRESHOLDS, ()
    )
    at_most: Bounds = option(
        bounds, "MEASURE=X", "The greatest value of any measure. Repeatable.", THRESHOLDS, ()
    )
    significant: bool = option(
        switch, "", "Only rules that hold: an adjusted p-value of 0.05 or less.", FILTERS, False
    )
    best: bool = option(
        switch,
        "",
        "Pick a varied few that hold, among the rules that the other filters leave.",
        FILTERS,
        False,
    )
    sort: Measure | None = option(
        one_of(Measure),
        "MEASURE",
        f"Highest first, or lowest for a p-value: {', '.join(SORTABLE)}.  "
        "[default: adjusted_p_value in a table, or else lift]",
        OUTPUT,
    )

    @property
    def measures(self) -> list[str]:
        """The measures that the rules are sorted or bounded by."""
        measures: list[str] = [self.sort] if self.sort else []
        measures += [bound.measure for bound in bounds(self.at_least) + bounds(self.at_most)]
        if self.significant:
            measures.append("adjusted_p_value")
        return measures


@dataclass(frozen=True, kw_only=True)
class ItemsetFilter(Filter):
    """Which itemsets to read, and in what order."""

    noun = "itemset"
    main_columns = ("labels", "count", "support")

    closed: bool = option(
        switch, "", "Only itemsets that no larger one matches in count.", FILTERS, False
    )
    maximal: bool = option(
        switch, "", "Only itemsets that are in no larger frequent one.", FILTERS, False
    )
    generators: bool = option(
        switch, "", "Only itemsets that no smaller one matches in count.", FILTERS, False
    )
    sort: ItemsetMeasure = option(
        one_of(ItemsetMeasure),
        "MEASURE",
        "Highest first: support, count, size.",
        OUTPUT,
        "support",
    )


@dataclass(frozen=True, kw_only=True)
class WhichRule(Options):
    """One rule to explain."""

    rule: str | None = option(text, "RULE", "Its text, or the start of its rule_id.", FILTERS)
    antecedent: Names = option(texts, "ITEM", "An item on the left. Repeatable.", FILTERS, ())
    consequent: Names = option(texts, "ITEM", "An item on the right. Repeatable.", FILTERS, ())
    segment: str | None = option(unicode, "NAME", "Only this segment of a --by run.", FILTERS)
    limit: int = option(whole(0), "N", "How many of its baskets to show.", OUTPUT, 5)

    def __post_init__(self) -> None:
        super().__post_init__()
        sides = (self.antecedent, self.consequent)
        is_named = self.rule is not None and not any(sides)
        is_spelt_out = self.rule is None and all(sides)
        if not (is_named or is_spelt_out):
            raise InputError("give either a rule, or both --antecedent and --consequent")
