"""Adds to a run's rules what lies behind them, and each one's z."""

from dataclasses import replace

import numpy as np
import pyarrow as pa

from ruleduck.apriori.baskets import Baskets
from ruleduck.apriori.evidence import tracing
from ruleduck.apriori.evidence.g_test import z_of_customers
from ruleduck.apriori.evidence.judging import Judged, Subsets, judge
from ruleduck.apriori.rule_tables import RuleTables
from ruleduck.arrays import Ints, arrow_table, distinct, to_numpy
from ruleduck.engines import Engine
from ruleduck.errors import quoted
from ruleduck.journal import Journal

# Nobody asked for customers that were guessed, so they may not hold a run up for long. They get
# so many holdings, and one more for each line.
MOST_UNASKED_HOLDINGS = 3_000_000


def weigh(
    engine: Engine, baskets: Baskets, tables: RuleTables, subsets: Subsets, journal: Journal
) -> RuleTables:
    if not len(tables.rules):
        return tables
    settings = baskets.settings
    judged = None
    if settings.adjust_for_size:
        journal.starting("Testing rules")
        judged = judge(baskets, tables, subsets)
    if settings.has_evidence and tables.evidence is None:
        itemsets = _worth_tracing(baskets, tables, judged, journal)
        tables = tracing.traced(engine, baskets, tables, itemsets, journal)
    if judged is None:
        return tables
    return replace(tables, verdicts=_verdicts(judged, tables, bool(settings.customer)))


def _worth_tracing(
    baskets: Baskets, tables: RuleTables, judged: Judged | None, journal: Journal
) -> Ints:
    """Choose the itemsets of all the rules, or if that is too slow, those that the test needs."""
    settings = baskets.settings
    itemsets = tracing.wanted_itemsets(baskets, tables)
    is_unasked = baskets.has_guessed_customer and not settings.has_revenue
    most_holdings = MOST_UNASKED_HOLDINGS + baskets.census.n_lines
    if not is_unasked or tracing.n_holdings(tables, itemsets) <= most_holdings:
        return itemsets
    journal.notice(
        "Counted customers only for the rules that might be significant; to wait for those of "
        f"the others, give --customer {quoted(settings.customer)}."
    )
    return distinct(judged.itemset_ids[judged.is_beyond_luck]) if judged else itemsets[:0]


def _verdicts(judged: Judged, tables: RuleTables, has_customers: bool) -> pa.Table:
    """Return the rows of `stored_verdicts`. Customers cannot help a rule that has failed."""
    z = judged.z.copy()
    if has_customers and tables.evidence is not None:
        rules = np.flatnonzero(judged.is_beyond_luck)
        itemsets = judged.itemset_ids[rules]
        rows = np.searchsorted(to_numpy(tables.evidence["itemset_id"]), itemsets)
        counts = to_numpy(tables.itemsets["count"]).take(itemsets)
        z[rules] = z_of_customers(z[rules], counts, to_numpy(tables.evidence["repeats"]).take(rows))
    return arrow_table(
        itemset_id=judged.itemset_ids,
        consequent_id=judged.consequent_ids,
        expected_count=judged.expected_counts,
        z=z,
        z_of_baskets=judged.z,
    )
