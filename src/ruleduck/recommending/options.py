"""What `recommend` and `evaluate` can be told."""

from dataclasses import dataclass
from decimal import Decimal

from ruleduck.errors import InputError
from ruleduck.options import Number, Options, one_of, option, share, text, unicode, whole
from ruleduck.settings import COLUMNS, Settings

OFFERS, TRIAL = "Offers", "Trial"
MOST_OFFERS = 1_000_000


def n_offers(value: object) -> int:
    parsed: int = whole(1)(value)
    if parsed > MOST_OFFERS:
        raise ValueError(f"it must be {MOST_OFFERS:,} or less")
    return parsed


@dataclass(frozen=True, kw_only=True)
class Offering(Options):
    top: int = option(n_offers, "N", "How many items to offer for a cart.", OFFERS, 5)
    segment: str | None = option(unicode, "NAME", "Use this segment of a --by run.", OFFERS)


@dataclass(frozen=True, kw_only=True)
class Trial(Options):
    at: int = option(n_offers, "N", "How many offers may hold the hidden item.", TRIAL, 5)
    holdout: Number = option(
        share, "SHARE", "The share of baskets to test on.", TRIAL, Decimal("0.2")
    )
    split: str | None = option(
        one_of("time", "random"),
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
class TimedSettings(Settings):
    time: str | None = option(text, "COLUMN", "The date or time of each line.", COLUMNS)

    def line_columns(self) -> dict[str, str]:
        return super().line_columns() | ({"time": self.time} if self.time else {})


@dataclass(frozen=True, kw_only=True)
class EvaluationSettings(Trial, TimedSettings):
    """Everything that `evaluate` can be told, apart from the source itself."""

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.store is not None:
            raise InputError("evaluate stores nothing, so it takes no --store")
