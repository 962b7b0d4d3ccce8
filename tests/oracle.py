"""A brute-force miner in exact arithmetic, written straight from the definitions."""

import math
from collections import Counter
from fractions import Fraction
from itertools import combinations


def subsets(items, sizes):
    return (subset for size in sizes for subset in combinations(items, size))


def proper_subsets(items):
    return subsets(items, range(len(items)))


def counts_of(baskets):
    counts = Counter()
    for basket, repeats in Counter(tuple(sorted(set(basket))) for basket in baskets).items():
        for subset in subsets(basket, range(len(basket) + 1)):
            counts[subset] += repeats
    return counts


def itemsets_of(baskets, min_count, max_size=None):
    """For each frequent itemset: its count, and whether it is closed, maximal and a generator."""
    counts = counts_of(baskets)
    items = {item for basket in baskets for item in basket}
    found = {}
    for itemset, count in counts.items():
        if itemset and count >= min_count and len(itemset) <= (max_size or math.inf):
            larger = [counts[tuple(sorted((*itemset, item)))] for item in items - set(itemset)]
            is_known = len(itemset) != max_size
            found[itemset] = (
                count,
                all(other < count for other in larger) if is_known else None,
                all(other < min_count for other in larger) if is_known else None,
                all(counts[subset] > count for subset in proper_subsets(itemset)),
            )
    return found


def rules_of(baskets, min_count, min_confidence, min_lift=0, max_size=None, max_consequent=None):
    """For each rule: its three counts, its improvement, and whether it is redundant."""
    counts = counts_of(baskets)
    found = {}
    for itemset in itemsets_of(baskets, min_count, max_size):
        for right in subsets(itemset, range(1, min(len(itemset), (max_consequent or 99) + 1))):

            def confidence(left, right=right):
                return Fraction(counts[tuple(sorted(left + right))], counts[left])

            left = tuple(item for item in itemset if item not in right)
            if confidence(left) < Fraction(str(min_confidence)):
                continue
            if confidence(left) / confidence(()) < Fraction(str(min_lift)):
                continue
            best = max(map(confidence, proper_subsets(left)))
            found[left, right] = (
                counts[itemset],
                counts[left],
                counts[right],
                float(confidence(left)) - float(best),
                confidence(left) <= best,
            )
    return found


def stored_itemsets(rows):
    rows = list(rows)
    columns = ("count", "is_closed", "is_maximal", "is_generator")
    found = {tuple(row["items"]): tuple(row[name] for name in columns) for row in rows}
    assert len(found) == len(rows), "an itemset is stored twice"
    return found


def stored_rules(rows):
    rows = list(rows)
    columns = ("count", "antecedent_count", "consequent_count", "improvement", "is_redundant")
    found = {
        (tuple(row["antecedent"]), tuple(row["consequent"])): tuple(row[name] for name in columns)
        for row in rows
    }
    assert len(found) == len(rows), "a rule is stored twice"
    return found
