"""A run's results as the two data frames that mlxtend makes."""

import re
from collections.abc import Callable, Iterable
from contextlib import suppress
from datetime import date, datetime
from decimal import Decimal
from functools import cache
from typing import TYPE_CHECKING
from uuid import UUID

from ruleduck.results.rows import Rows

if TYPE_CHECKING:
    import pandas

# The columns are in mlxtend's order. These first ones have other names there.
RENAMED = {
    "antecedent": "antecedents",
    "consequent": "consequents",
    "antecedent_support": "antecedent support",
    "consequent_support": "consequent support",
}
MEASURES = [
    "support",
    "confidence",
    "lift",
    "representativity",
    "leverage",
    "conviction",
    "zhangs_metric",
    "jaccard",
    "certainty",
    "kulczynski",
]
# A store keeps items as text. For each type that they may have had, this undoes that.
PARSERS: dict[str, Callable[[str], object]] = {
    r"U?(TINYINT|SMALLINT|INTEGER|BIGINT|HUGEINT)": int,
    r"FLOAT|DOUBLE": float,
    r"DECIMAL.*": Decimal,
    r"BOOLEAN": {"true": True, "false": False}.__getitem__,
    r"DATE": date.fromisoformat,
    r"TIMESTAMP.*": datetime.fromisoformat,
    r"UUID": UUID,
}

AsSet = Callable[[Iterable[str]], frozenset[object]]


def frames(
    itemsets: Rows[object], rules: Rows[object], item_type: str | None
) -> tuple["pandas.DataFrame", "pandas.DataFrame"]:
    """`item_type` is DuckDB's name for the type that the items had in the source."""
    parsers = [parse for name, parse in PARSERS.items() if re.fullmatch(name, item_type or "")]

    @cache
    def original(item: str) -> object:
        with suppress(ValueError, ArithmeticError, KeyError):  # A group of items has a name.
            return parsers[0](item)
        return item

    as_set: AsSet = (lambda items: frozenset(map(original, items))) if parsers else frozenset
    return _itemset_frame(itemsets, as_set), _rule_frame(rules, as_set)


def _itemset_frame(itemsets: Rows[object], as_set: AsSet) -> "pandas.DataFrame":
    frame = itemsets.select("support", "items").to_pandas()
    frame["itemsets"] = frame.pop("items").map(as_set)
    return frame


def _rule_frame(rules: Rows[object], as_set: AsSet) -> "pandas.DataFrame":
    our_measures = [name for name in MEASURES if name != "representativity"]
    frame = rules.select(*RENAMED, *our_measures).to_pandas()
    for side in ("antecedent", "consequent"):
        frame[side] = frame[side].map(as_set)
    # This is mlxtend's share of baskets with no missing value, and here that is all of them.
    frame["representativity"] = 1.0
    # Where these come to 0/0, mlxtend has 0.
    frame = frame.fillna({"zhangs_metric": 0.0, "certainty": 0.0})
    return frame[[*RENAMED, *MEASURES]].rename(columns=RENAMED)
