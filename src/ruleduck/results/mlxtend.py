"""A run's results as the two data frames that mlxtend makes."""

from typing import TYPE_CHECKING

from ruleduck.results.rows import Rows

if TYPE_CHECKING:
    import pandas

RULE_COLUMNS = [
    *("antecedents", "consequents", "antecedent support", "consequent support", "support"),
    *("confidence", "lift", "representativity", "leverage", "conviction", "zhangs_metric"),
    *("jaccard", "certainty", "kulczynski"),
]


def frames(itemsets: Rows, rules: Rows) -> tuple["pandas.DataFrame", "pandas.DataFrame"]:
    sets, found = itemsets.to_pandas(), rules.to_pandas()
    sets["itemsets"] = sets["items"].map(frozenset)
    for side in ("antecedent", "consequent"):
        found[f"{side}s"] = found[side].map(frozenset)
        found[f"{side} support"] = found[f"{side}_support"]
    # mlxtend's share of baskets with no missing value, and its answer to 0/0.
    found["representativity"] = 1.0
    found = found.fillna({"zhangs_metric": 0.0, "certainty": 0.0})
    return sets[["support", "itemsets"]], found[RULE_COLUMNS]
