"""Keeps the K best-supported rules of each segment."""

import numpy as np

from ruleduck.apriori.rule_tables import RuleTables
from ruleduck.arrays import Ints, owners_of, ranges, to_numpy


def kth_counts(tables: RuleTables, k: int, n_segments: int) -> Ints:
    """Return the count of each segment's K-th rule, or 0 if it has fewer."""
    segments = tables.of_rules("segment_id")
    counts = tables.of_rules("count")
    order = _order_by(segments, -counts)
    kth_rules = order[_places_within(segments[order]) == k - 1]
    by_segment = np.zeros(n_segments, np.int64)
    by_segment[segments[kth_rules]] = counts[kth_rules]
    return by_segment


def first_rules(tables: RuleTables, k: int, n_segments: int) -> RuleTables:
    """Keep K rules of each segment, by count.

    Ties go to the higher confidence, then the higher lift, then the sides' items in order.
    """
    # Only the rules that reach the K-th count are worth the full sort.
    least = kth_counts(tables, k, n_segments).take(tables.of_rules("segment_id"))
    tables = tables.where(tables.of_rules("count") >= least)

    segments = tables.of_rules("segment_id")
    order = _order_by(
        segments,
        -tables.of_rules("count"),
        tables.of_rules("count", "antecedent_id"),  # A rarer one means a higher confidence.
        tables.of_rules("count", "consequent_id"),  # A rarer one means a higher lift.
        _alphabetical_ranks(tables, to_numpy(tables.rules["antecedent_id"])),
        _alphabetical_ranks(tables, to_numpy(tables.rules["consequent_id"])),
    )
    is_chosen = np.zeros(len(order), bool)
    is_chosen[order] = _places_within(segments[order]) < k
    return tables.where(is_chosen)


def _order_by(*keys: Ints) -> Ints:
    """Sort as SQL's ORDER BY does. NumPy takes its keys the other way round."""
    return np.lexsort(keys[::-1])


def _places_within(groups: Ints) -> Ints:
    """Number the members of each group from 0. The groups must be in order.

    >>> _places_within(np.array([4, 4, 4, 7, 7])).tolist()
    [0, 1, 2, 0, 1]
    """
    return np.arange(len(groups)) - np.searchsorted(groups, groups)


def _alphabetical_ranks(tables: RuleTables, itemsets: Ints) -> Ints:
    """Rank itemsets by their items. One comes before those that begin with its items."""
    distinct, places = np.unique(itemsets, return_inverse=True)
    items, sizes = tables.items(distinct)
    # There is a row for each position, where -1 stands for no item, and a column for each itemset.
    padded = np.full((sizes.max(initial=1), len(distinct)), -1, np.int32)
    positions = ranges(np.zeros_like(sizes), sizes)
    padded[positions, owners_of(sizes)] = items
    ranks = np.argsort(_order_by(*padded))
    return ranks.take(places)
