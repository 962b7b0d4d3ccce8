"""What `recommend` and `evaluate` can be told."""

from dataclasses import dataclass, fields
from decimal import Decimal
from typing import Literal

from ruleduck.errors import InputError
from ruleduck.settings.headings import FILTERS
from ruleduck.settings.mining import Settings
from ruleduck.settings.options import (
    Number,
    Options,
    flag_name,
    one_of,
    option,
    share,
    unicode,
    whole,
)

# The headings of `--help` that only these commands have.
OFFERS = "Offers"
TRIAL = "Trial"

Split = Literal["time", "random"]
MOST_OFFERS = 1_000_000
# `evaluate` has no use for these options of `mine`.
UNUSED_BY_TRIALS = (
    *("store", "job", "engine", "force", "keep_runs", "min_baskets", "max_staleness"),
    *("revenue", "price", "adjust_for_size"),
)


@dataclass(frozen=True, kw_only=True)
class _Offers(Options):
    top: int = option(whole(1, MOST_OFFERS), "N", "How many items to offer for a cart.", OFFERS, 5)


@dataclass(frozen=True, kw_only=True)
class Offering(_Offers):
    """What `recommend` can be told, apart from the carts and how to read them."""

    segment: str | None = option(unicode, "NAME", "Only this segment of a --by run.", FILTERS)


@dataclass(frozen=True, kw_only=True)
class Trial(_Offers):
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
    seed: int = option(whole(0), "N", "Another number hides other items.", TRIAL, 0)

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
        if self.hierarchy and not self.level:
            raise InputError("evaluate needs --level, as an item's groups would give it away")
