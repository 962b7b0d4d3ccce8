"""The test of one rule that is asked about: as its run made it, or afresh from the source."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np

from ruleduck.apriori.evidence.g_test import z_of_customers
from ruleduck.apriori.evidence.questions import Questions
from ruleduck.apriori.evidence.sizes import SizeClasses, classify

Finding = Literal[
    "significant", "avoid", "never together", "one customer", "few customers", "redundant",
    "no excess", "chance",
]  # fmt: skip

# One customer is behind a rule if they bought more than this share of its baskets, and so many.
SHARE_OF_ONE_CUSTOMER = 0.5
FEWEST_OF_A_HABIT = 3


@dataclass(frozen=True)
class Verdict:
    """A row of `stored_verdicts`. Its fields are None for a rule that was not tested."""

    expected_count: float | None = None
    z: float | None = None
    z_of_baskets: float | None = None
    evidence: Mapping[str, float] = field(default_factory=dict)
    """The measures of its customers, if they have just been counted."""


def tested_afresh(
    antecedent: Sequence[str],
    consequent: Sequence[str],
    overlaps: Sequence[Mapping[str, Any]],
    context_items: Collection[str],
) -> Verdict:
    """Put a rule to the test that a run would, given the rows of `results/overlaps.sql`."""
    names = [*antecedent, *consequent]
    if not overlaps:
        return Verdict()
    holds = np.array([[name in row["items"] for name in names] for row in overlaps])
    n_baskets = np.array([row["count"] for row in overlaps])
    basket_sizes = np.array([row["size"] for row in overlaps])
    sizes, class_of_size = classify(basket_sizes)
    count = int(n_baskets[holds.all(axis=1)].sum())

    def by_class(items: np.ndarray) -> np.ndarray:
        holders = n_baskets * holds[:, items].all(axis=1)
        return np.bincount(class_of_size[basket_sizes], holders, minlength=len(sizes))

    question = _question(len(antecedent), len(consequent), count)
    itemsets = {int(numbers[0]): items[0] for numbers, items in question.itemsets()}
    table = np.zeros((max(itemsets) + 1, len(sizes)), np.float32)
    counts = np.zeros(len(table), np.int64)
    for number, items in itemsets.items():
        table[number] = of_itemset = by_class(items)
        counts[number] = of_itemset.sum()
    if not counts[list(itemsets)].all():  # There is nothing to compare with.
        return Verdict()

    items = np.arange(len(names))
    of_all = by_class(items[:0])[np.newaxis]
    of_items = np.array([by_class(items[[item]]) for item in items])
    is_context = np.array([name in context_items for name in names])
    classes = SizeClasses(sizes, of_all, np.zeros_like(items), of_items, is_context)
    (expected,), (z,) = question.answers(counts, classes, table.__getitem__)
    if not count or "customer" not in overlaps[0]:
        return Verdict(float(expected), float(z), float(z))
    whole = [row for row in overlaps if len(row["items"]) == len(names)]
    return _by_customers(float(expected), float(z), count, whole)


def _question(n_on_left: int, n_on_right: int, count: int) -> Questions:
    """Ask about a rule whose items, like the itemsets that it needs, are numbered in order."""
    size = n_on_left + n_on_right
    places = np.arange(size)[np.newaxis]
    return Questions(
        antecedents=places[:, :n_on_left],
        consequents=places[:, n_on_left:],
        counts=np.array([count]),
        rest_of_side_numbers=places,
        rest_of_rule_numbers=places + size,
        antecedent_numbers=np.array([2 * size]),
        consequent_numbers=np.array([2 * size + 1]),
    )


def _by_customers(
    expected: float, z: float, count: int, rows: Sequence[Mapping[str, Any]]
) -> Verdict:
    bought: Counter[object] = Counter()
    for row in rows:
        bought[row["customer"]] += row["count"]
    n_anonymous = bought.pop(None, 0)
    repeats = (n_anonymous + sum(n * n for n in bought.values())) / count
    evidence = {
        "customers": len(bought),
        "top_customer_share": max(bought.values(), default=0) / count,
        "anonymous_share": n_anonymous / count,
    }
    (lowered,) = z_of_customers(np.array([z]), np.array([count]), np.array([repeats]))
    return Verdict(expected, min(z, float(lowered)), z, evidence)


def finding(measures: Mapping[str, Any], passes_by_baskets: bool, falls_short: bool) -> Finding:
    """Say in a word what a rule's measures come to."""
    count, expected = measures["count"], measures["expected_count"]
    top_share = measures.get("top_customer_share") or 0
    if falls_short:
        return "avoid"
    if not count:
        return "never together"
    if measures["is_significant"] and not measures["is_redundant"]:
        return "significant"
    if top_share > SHARE_OF_ONE_CUSTOMER and round(top_share * count) >= FEWEST_OF_A_HABIT:
        return "one customer"
    if measures["is_redundant"] and measures["leverage"] > 0:
        return "redundant"
    if passes_by_baskets and "customers" in measures:
        return "few customers"
    if expected is not None and count <= expected:
        return "no excess"
    return "chance"
