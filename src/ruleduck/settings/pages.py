"""What `offers` and `substitutes` share. Each reads baskets, and stores a list for every item."""

from dataclasses import dataclass, replace
from typing import Any, Self

from ruleduck.settings.baskets import BasketSettings
from ruleduck.settings.mining import Settings
from ruleduck.settings.options import Options, option_names, same_option
from ruleduck.settings.storing import StoringSettings

MOST_SLOTS = 100


@dataclass(frozen=True, kw_only=True)
class PageSettings(StoringSettings, BasketSettings):
    """A subclass declares `customer`."""

    min_baskets: int | None = same_option(Settings, "min_baskets")
    max_staleness: str | int | None = same_option(Settings, "max_staleness")

    def __post_init__(self) -> None:
        super().__post_init__()
        self.allow_only_with("time", "max_staleness")

    def for_reading(self) -> Settings:
        """Return the settings by which `mine` would read the same lines."""
        return Settings(**_values_of(self, "min_baskets", "max_staleness"))

    def as_read_with(self, found: Settings) -> Self:
        """Return these settings, with the columns that reading the lines has found."""
        return replace(self, **_values_of(found))


def _values_of(options: Options, *more: str) -> dict[str, Any]:
    names = [*option_names(BasketSettings), "customer", *more]
    return {name: getattr(options, name) for name in names}
