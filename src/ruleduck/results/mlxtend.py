"""A run's results as the two data frames that mlxtend makes."""

from typing import TYPE_CHECKING

from ruleduck.results.rows import Rows

if TYPE_CHECKING:
    import pandas

MEASURES = [
    *("support", "confidence", "lift", "representativity", "leverage", "conviction"),
    *("zhangs_metric", "jaccard", "certainty", "kulczynski"),
]
NAMES = {
    "antecedent": "antecedents",
    "consequent": "consequents",
    "antecedent_support": "antecedent support",
    "consequent_support": "consequent support",
}


def frames(
    itemsets: Rows[object], rules: Rows[object]
) -> tuple["pandas.DataFrame", "pandas.DataFrame"]:
    sets = itemsets.select("support", "items").to_pandas()
    sets["itemsets"] = sets.pop("items").map(frozenset)
    found = rules.select(*NAMES, *set(MEASURES) - {"representativity"}).to_pandas()
    for side in ("antecedent", "consequent"):
        found[side] = found[side].map(frozenset)
    # mlxtend's share of baskets with no missing value, and its answer to 0/0.
    found["representativity"] = 1.0
    found = found.fillna({"zhangs_metric": 0.0, "certainty": 0.0})
    return sets, found[[*NAMES, *MEASURES]].rename(columns=NAMES)
