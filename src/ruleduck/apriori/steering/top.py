"""Keeps the K best-supported rules of each segment."""

import numpy as np

from ruleduck.apriori.patterns import SIDES, Patterns
from ruleduck.arrays import Ints, ranges, to_numpy


def kth_counts(patterns: Patterns, k: int, n_segments: int) -> Ints:
    """The count of each segment's K-th rule, or 0 if it has fewer."""
    segments, counts = patterns.of_rules("segment_id"), patterns.of_rules("count")
    order = np.lexsort((-counts, segments))
    kth = order[_places_within(segments[order]) == k - 1]
    found = np.zeros(n_segments, np.int64)
    found[segments[kth]] = counts[kth]
    return found


def first_rules(patterns: Patterns, k: int, n_segments: int) -> Patterns:
    """Ties go to the higher confidence, then the higher lift, then the sides' items in order."""
    least = kth_counts(patterns, k, n_segments).take(patterns.of_rules("segment_id"))
    patterns = patterns.where(patterns.of_rules("count") >= least)
    segments = patterns.of_rules("segment_id")
    keys = [segments, -patterns.of_rules("count")]
    keys += [patterns.of_rules("count", side) for side in SIDES]
    keys += [_alphabetical(patterns, to_numpy(patterns.rules[side])) for side in SIDES]
    order = np.lexsort(keys[::-1])
    is_chosen = np.zeros(len(order), bool)
    is_chosen[order] = _places_within(segments[order]) < k
    return patterns.where(is_chosen)


def _places_within(groups: Ints) -> Ints:
    return np.arange(len(groups)) - np.searchsorted(groups, groups)


def _alphabetical(patterns: Patterns, itemsets: Ints) -> Ints:
    """A rank for each itemset. One comes before those that begin with its items."""
    distinct, places = np.unique(itemsets, return_inverse=True)
    items, sizes = patterns.items(distinct)
    padded = np.full((sizes.max(initial=1), len(distinct)), -1, np.int32)
    padded[ranges(sizes * 0, sizes), np.arange(len(distinct)).repeat(sizes)] = items
    return np.argsort(np.lexsort(padded[::-1])).take(places)
