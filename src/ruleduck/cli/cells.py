"""Writes a value for a table, as suits its column."""

import re
from datetime import datetime
from typing import Any

from ruleduck.escapes import printable

Row = dict[str, Any]
ITEMS_IN_A_CELL = 12
# The columns whose whole numbers are amounts, and so get commas, which an id or a year must not.
COUNT_COLUMN = re.compile("count$|earlier_count$|customers$|n_")
SUPPORTS = ("support", "antecedent_support", "consequent_support")
SEGMENT_SHARES = ("share", "share_elsewhere")
FORMATS = {
    **dict.fromkeys(SUPPORTS, "{:.2%}"),
    **dict.fromkeys(("confidence", "confidence_low", "confidence_high", "hit_rate"), "{:.1%}"),
    **dict.fromkeys(("improvement", "added_value"), "{:+.1%}"),
    **dict.fromkeys(("lift", "conviction", "odds_ratio", "chi_square"), "{:,.2f}"),
    **dict.fromkeys(("certainty", "zhangs_metric", "jaccard", "cosine"), "{:.3f}"),
    **dict.fromkeys(("kulczynski", "imbalance", "phi"), "{:.3f}"),
    **dict.fromkeys(("p_value", "adjusted_p_value"), "{:.2g}"),
    **dict.fromkeys(("top_customer_share", "anonymous_share"), "{:.1%}"),
    **dict.fromkeys(("catalogue_share", "new_hit_share", *SEGMENT_SHARES), "{:.1%}"),
    **dict.fromkeys(("shared_share", "covered_share"), "{:.1%}"),
    "adjusted_lift": "{:,.2f}",
    "leverage": "{:.4f}",
}
# Significant digits of numbers that may have any scale.
DIGITS = {"mean": 5, "quality": 5, "score": 5, "probability": 6, "prediction": 6}


def cell(column: str, value: Any) -> str:
    """Write a value as suits its column.

    >>> cell("support", 0.000012), cell("count", 1200), cell("items", ["a", "b"])
    ('0.0012%', '1,200', '{a, b}')
    >>> cell("share_elsewhere", 0.0002), cell("share_elsewhere", 0.0)
    ('0.02%', '0.0%')
    """
    if value is None:
        return ""
    if isinstance(value, list):
        shown = [printable(str(item)) for item in value[:ITEMS_IN_A_CELL]]
        if len(value) > len(shown):
            shown.append(f"and {len(value) - len(shown):,} more")
        return "{" + ", ".join(shown) + "}"
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, datetime):
        return value.isoformat(" ", "seconds")
    if not isinstance(value, int | float):
        return printable(str(value))
    if column.endswith("p_value") and value < 1e-300:
        return "<1e-300"
    if value < 0.001 and (column in SUPPORTS or (column in SEGMENT_SHARES and value)):
        return f"{value * 100:.2g}%"
    if column == "expected_count":
        return f"{value:,.0f}" if value >= 10 else f"{value:.2g}"
    if column.endswith("revenue"):
        return f"{value:,.2f}"
    if column in DIGITS and isinstance(value, float):
        return str(float(f"{value:.{DIGITS[column]}g}"))
    if column in FORMATS:
        return FORMATS[column].format(value)
    return f"{value:,}" if COUNT_COLUMN.match(column) else str(value)
