"""Adds to a run's rules what lies behind them, and each one's z."""

from dataclasses import replace

import numpy as np

from ruleduck.apriori.baskets import Baskets
from ruleduck.apriori.evidence import tracing
from ruleduck.apriori.evidence.differences import find_differences
from ruleduck.apriori.evidence.g_test import z_of_customers
from ruleduck.apriori.evidence.judging import Subsets, judge
from ruleduck.apriori.evidence.revenues import split_by_side
from ruleduck.apriori.rule_tables import RuleTables
from ruleduck.arrays import Floats, Ints, arrow_table, distinct, to_arrow, to_numpy
from ruleduck.engines import Engine
from ruleduck.errors import quoted
from ruleduck.journal import Journal

# Nobody asked for customers that were guessed, so they may not hold a run up for long. They get
# so many holdings, and one more for each line.
MOST_UNASKED_HOLDINGS = 3_000_000


def weigh(
    engine: Engine, baskets: Baskets, tables: RuleTables, subsets: Subsets, journal: Journal
) -> RuleTables:
    settings = baskets.settings
    judged = differences = None
    if settings.adjust_for_size and len(tables.rules):
        journal.starting("Testing rules")
        judged = judge(baskets, tables, subsets)
    if baskets.pooled_lists is not None and len(tables.itemsets):
        differences = find_differences(baskets, tables, judged)

    # Customers cannot help what has failed, so the tests need only those of these itemsets.
    hopeful = [np.empty(0, np.int32)]
    hopeful += [judged.itemset_ids[judged.is_beyond_luck]] if judged else []
    hopeful += [differences.itemset_id] if differences else []
    if settings.has_evidence and tables.evidence is None:
        tables = _traced(engine, baskets, tables, np.concatenate(hopeful), journal)
    if settings.has_revenue and tables.evidence is not None:
        tables = split_by_side(baskets, tables)

    def by_customers(itemsets: Ints, z: Floats) -> Floats:
        if not (settings.customer and len(itemsets)):
            return z
        assert tables.evidence is not None
        rows = np.searchsorted(to_numpy(tables.evidence["itemset_id"]), itemsets)
        repeats = to_numpy(tables.evidence["repeats"].take(to_arrow(rows)))
        return z_of_customers(z, to_numpy(tables.itemsets["count"]).take(itemsets), repeats)

    if judged:
        z, rules = judged.z.copy(), np.flatnonzero(judged.is_beyond_luck)
        z[rules] = by_customers(judged.itemset_ids[rules], z[rules])
        verdicts = arrow_table(
            itemset_id=judged.itemset_ids,
            consequent_id=judged.consequent_ids,
            expected_count=judged.expected_counts,
            z=z,
            z_of_baskets=judged.z,
        )
        tables = replace(tables, verdicts=verdicts)
    if differences:
        differences = replace(differences, z=by_customers(differences.itemset_id, differences.z))
        tables = replace(tables, differences=differences.to_arrow())
    return tables


def _traced(
    engine: Engine, baskets: Baskets, tables: RuleTables, hopeful: Ints, journal: Journal
) -> RuleTables:
    """Trace all the rules, but count only the `hopeful` ones' customers if more would be slow."""
    itemsets = tracing.wanted_itemsets(baskets, tables)
    most_holdings = MOST_UNASKED_HOLDINGS + baskets.census.n_lines
    if not baskets.has_guessed_customer or tracing.n_holdings(tables, itemsets) <= most_holdings:
        return tracing.traced(engine, baskets, tables, itemsets, journal)
    journal.notice(
        "To save time, customers were counted only for the rules that might hold. "
        f"--customer {quoted(baskets.settings.customer)} counts them for every rule."
    )
    with_customers = distinct(hopeful).astype(np.int32)
    if not baskets.settings.has_revenue:
        itemsets = with_customers
    return tracing.traced(engine, baskets, tables, itemsets, journal, with_customers)
