"""Splits what a rule's items earned between its two sides.

Tracing gives what each item of an itemset earned in the baskets that hold all of it. Every rule of
that itemset then only adds some of those up.
"""

from dataclasses import replace

import numpy as np

from ruleduck.apriori.baskets import Baskets
from ruleduck.apriori.lists import MONEY_UNITS
from ruleduck.apriori.rule_tables import RuleTables
from ruleduck.arrays import arrow_table, owners_of, paired, starts_of, to_numpy

# The evidence has a column with such a name for each place in an itemset, rarest item first.
OF_PLACE = "earned_"


def split_by_side(baskets: Baskets, tables: RuleTables) -> RuleTables:
    """Turn the evidence's columns for each place into a row of `side_revenues` for each rule."""
    evidence = tables.evidence
    assert evidence is not None
    columns = [name for name in evidence.column_names if name.startswith(OF_PLACE)]
    if not len(tables.rules):
        return replace(tables, evidence=evidence.drop_columns(columns))
    # These are whole numbers of the smallest unit, so that sums are exact.
    earned = np.column_stack([to_numpy(evidence[name]) for name in columns])
    traced = to_numpy(evidence["itemset_id"])
    coder = baskets.items.coder()
    codes, sizes = tables.codes(traced, coder)
    members = paired(owners_of(sizes), codes)

    rows = np.searchsorted(traced, to_numpy(tables.rules["itemset_id"]))
    on_right, n_on_right = tables.codes(to_numpy(tables.rules["consequent_id"]), coder)
    row_of_each = rows.repeat(n_on_right)
    places = np.searchsorted(members, paired(row_of_each, on_right))
    places -= starts_of(sizes).take(row_of_each)
    of_consequents = np.add.reduceat(earned[row_of_each, places], starts_of(n_on_right))
    of_antecedents = earned.sum(axis=1).take(rows) - of_consequents
    side_revenues = arrow_table(
        itemset_id=tables.rules["itemset_id"],
        consequent_id=tables.rules["consequent_id"],
        antecedent_revenue=of_antecedents / MONEY_UNITS,
        consequent_revenue=of_consequents / MONEY_UNITS,
    )
    return replace(tables, evidence=evidence.drop_columns(columns), side_revenues=side_revenues)
