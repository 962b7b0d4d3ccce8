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
        "Compare only the items that are in at least this many baskets.  "
        "[default: 50, or fewer if there are under 50,000 baskets]",
        SUBSTITUTES,
    )
