"""What `export` can be told."""

from dataclasses import dataclass
from typing import Any, Literal

from ruleduck.settings.filters import ItemsetFilter, RuleFilter
from ruleduck.settings.formats import EXPORT_FORMATS, ExportFormat
from ruleduck.settings.headings import OUTPUT, RESOURCES
from ruleduck.settings.options import choices, one_of, option, option_names, switch, text, unicode
from ruleduck.settings.resources import MASTER_HELP

TARGET = "Target"
View = Literal[
    "rules", "rule_items", "itemsets", "items", "segment_differences", "offers", "substitutes"
]
VIEWS = choices(View)
PATTERN_VIEWS = ("rules", "rule_items", "itemsets")
"""The views that the filters of rules apply to."""
ITEM_VIEWS = ("items", "segment_differences")
VIEWS_OF_KIND = {
    "mine": (*PATTERN_VIEWS, *ITEM_VIEWS),
    "offers": ("offers",),
    "substitutes": ("substitutes",),
}
# The other filters are about rules.
FILTERS_OF_ANY_VIEW = ("segment", "limit")
PREFIX = "ruleduck_"


@dataclass(frozen=True, kw_only=True)
class ExportSettings(RuleFilter):
    """The filters choose the rules. Those that itemsets have too choose the itemsets."""

    format: ExportFormat | None = option(
        one_of(ExportFormat),
        "NAME",
        f"If a file's name does not say: {', '.join(EXPORT_FORMATS)}.",
        OUTPUT,
    )
    view: View | None = option(
        one_of(View), "NAME", f"Only this one of {', '.join(VIEWS)}.", TARGET
    )
    schema: str | None = option(text, "NAME", "The database's schema for the tables.", TARGET)
    prefix: str | None = option(
        unicode, "TEXT", f"What the tables' names start with.  [default: {PREFIX}]", TARGET
    )
    master: str | None = option(text, "URL", MASTER_HELP, RESOURCES)
    replace: bool = option(
        switch, "", "Replace a file or table that ruleduck did not write.", TARGET, False
    )

    def filters(self, view: str) -> dict[str, Any]:
        """Return the filters that choose the rows of one view."""
        names = option_names(RuleFilter)
        if view not in PATTERN_VIEWS:
            names = list(FILTERS_OF_ANY_VIEW)
        if view == "itemsets":
            # Itemsets have a `sort` too, but by other measures.
            shared = set(option_names(ItemsetFilter)) - {"sort"}
            names = [name for name in names if name in shared]
        return {name: getattr(self, name) for name in names}
