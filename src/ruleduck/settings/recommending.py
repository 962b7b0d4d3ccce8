"""What `offers`, `recommend` and `evaluate` can be told."""

from dataclasses import dataclass, fields
from decimal import Decimal
from typing import Literal

from ruleduck.errors import InputError
from ruleduck.settings.dates import days
from ruleduck.settings.headings import FILTERS
from ruleduck.settings.mining import Settings
from ruleduck.settings.options import (
    Names,
    Number,
    Options,
    flag_name,
    one_of,
    option,
    share,
    switch,
    text,
    texts,
    unicode,
    whole,
)
from ruleduck.settings.pages import MOST_SLOTS, PageSettings

# The headings of `--help` that only these commands have.
OFFERS = "Offers"
TRIAL = "Trial"

Split = Literal["time", "random"]
MOST_OFFERS = 1_000_000
# `evaluate` has no use for these options of `mine`.
UNUSED_BY_TRIALS = (
    *("store", "job", "force", "keep_runs", "min_baskets", "max_staleness"),
    *("engine", "master", "scratch", "revenue", "price", "adjust_for_size"),
)


@dataclass(frozen=True, kw_only=True)
class _Blocking(Options):
    never_offer: Names = option(
        texts,
        "ITEM",
        "Never offer this item, label or category; * is any text. Repeatable.",
        OFFERS,
        (),
    )


@dataclass(frozen=True, kw_only=True)
class _Ageing(Options):
    half_life: str | int = option(
        days(1), "DAYS", "A basket that is this much older counts half as much.", OFFERS, "90d"
    )


@dataclass(frozen=True, kw_only=True)
class OfferSettings(_Ageing, _Blocking, PageSettings):
    """Everything that `offers` can be told, apart from the source itself."""

    customer: str | None = option(
        text,
        "COLUMN",
        "Who bought each basket. This stores what each customer buys, for `recommend --customer`.",
        OFFERS,
    )
    top: int = option(whole(1, MOST_SLOTS), "N", "The most offers on an item's page.", OFFERS, 5)
    no_filler: bool = option(
        switch,
        "",
        "Leave a page empty, and do not guess, where the evidence is weak.",
        OFFERS,
        False,
    )
    min_count: int | None = option(
        whole(1),
        "N",
        "An item in fewer baskets is rare, and has no rules.  "
        "[default: 5, or fewer if there are under 50 baskets]",
        OFFERS,
    )


@dataclass(frozen=True, kw_only=True)
class Ranking(_Blocking):
    """What a cart's list of offers may hold."""

    top: int = option(whole(1, MOST_OFFERS), "N", "How many items to offer for a cart.", OFFERS, 5)
    no_filler: bool = option(
        switch, "", "Do not fill up the list with popular items.", OFFERS, False
    )


@dataclass(frozen=True, kw_only=True)
class Offering(Ranking):
    """What `recommend` can be told, apart from the carts and how to read them."""

    customer: str | int | None = option(
        unicode,
        "ID",
        "Use this customer's history; with no cart, offer their next basket. With --carts, the "
        "column that holds the customers.",
        OFFERS,
    )
    segment: str | None = option(unicode, "NAME", "Only this segment of a --by run.", FILTERS)


@dataclass(frozen=True, kw_only=True)
class Trial(_Ageing, Ranking):
    """Which baskets `evaluate` holds out, and which of their items it hides."""

    holdout: Number = option(
        share, "SHARE", "The share of baskets to test on.", TRIAL, Decimal("0.2")
    )
    split: Split | None = option(
        one_of(Split),
        "time|random",
        "Hold out the last baskets, or any.  [default: time, if there is one]",
        TRIAL,
    )
    seed: int = option(
        whole(0), "N", "Give another number to hide other items of the baskets.", TRIAL, 0
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.holdout in (0, 1):
            raise InputError(f"--holdout is {self.holdout}; it must be above 0 and below 1")


@dataclass(frozen=True, kw_only=True)
class EvaluationSettings(Trial, Settings):
    """Everything that `evaluate` can be told, apart from the source itself.

    Its `top` is that of `recommend`, and not that of `mine`.
    """

    def __post_init__(self) -> None:
        super().__post_init__()
        for each in fields(self):
            if each.name in UNUSED_BY_TRIALS and getattr(self, each.name) != each.default:
                raise InputError(f"evaluate stores nothing, so it takes no {flag_name(each.name)}")
        if self.context:
            raise InputError("evaluate takes no --context, as offers do not use one")
        if self.hierarchy and not self.level:
            raise InputError("evaluate needs --level, as an item's groups would give it away")
