"""A run's results as the two data frames that mlxtend makes."""

from typing import TYPE_CHECKING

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


def frames(
    itemsets: Rows[object], rules: Rows[object]
) -> tuple["pandas.DataFrame", "pandas.DataFrame"]:
    return _itemset_frame(itemsets), _rule_frame(rules)


def _itemset_frame(itemsets: Rows[object]) -> "pandas.DataFrame":
    frame = itemsets.select("support", "items").to_pandas()
    frame["itemsets"] = frame.pop("items").map(frozenset)
    return frame


def _rule_frame(rules: Rows[object]) -> "pandas.DataFrame":
    our_measures = [name for name in MEASURES if name != "representativity"]
    frame = rules.select(*RENAMED, *our_measures).to_pandas()
    for side in ("antecedent", "consequent"):
        frame[side] = frame[side].map(frozenset)
    # This is mlxtend's share of baskets with no missing value, and here that is all of them.
    frame["representativity"] = 1.0
    # Where these come to 0/0, mlxtend has 0.
    frame = frame.fillna({"zhangs_metric": 0.0, "certainty": 0.0})
    return frame[[*RENAMED, *MEASURES]].rename(columns=RENAMED)
