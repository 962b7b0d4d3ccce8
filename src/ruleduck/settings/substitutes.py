"""What `substitutes` can be told."""

from dataclasses import dataclass

from ruleduck.settings.options import option, text, whole
from ruleduck.settings.pages import MOST_SLOTS, PageSettings

SUBSTITUTES = "Substitutes"


@dataclass(frozen=True, kw_only=True)
class SubstituteSettings(PageSettings):
    """Everything that `substitutes` can be told, apart from the source itself."""

    customer: str | None = option(
        text, "COLUMN", "Who bought each basket. No customer is stored.", SUBSTITUTES
    )
    top: int = option(whole(1, MOST_SLOTS), "N", "The most substitutes of an item.", SUBSTITUTES, 5)
    min_count: int | None = option(
        whole(1),
        "N",
        "Compare the items in so many baskets.  [default: 50, or less in under 50,000]",
        SUBSTITUTES,
    )
