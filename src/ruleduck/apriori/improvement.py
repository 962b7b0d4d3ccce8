"""Finds, for each rule, the best confidence among the rules that are more general than it.

A more general rule has the same consequent and a proper subset of the antecedent, the empty set
included. It need not have passed any threshold. A rule's *improvement* is its lead over them.

>>> from ruleduck.apriori import little_shop
>>> _, levels = little_shop.searched()
>>> batches, _ = little_shop.rule_maker().by_consequent_size()
>>> best_general = {}
>>> for rules, confidences in with_general_confidence(levels, batches, threads=1):
...     best_general |= zip(little_shop.written(rules), confidences.round(2).tolist())

Five of the little shop's six baskets have bread. So butter says something about bread, and tea
says less than knowing nothing:

>>> best_general["{butter} => {bread} 4/4"], best_general["{tea} => {bread} 2/3"]
(0.83, 0.83)

Jam adds nothing to {butter} => {bread}, which is certain already. It does add to
{bread} => {butter}:

>>> best_general["{jam, butter} => {bread} 2/2"], best_general["{jam, bread} => {butter} 2/2"]
(1.0, 0.8)

Every more general rule is reached by dropping one item at a time. So the best confidence is worked
out from short antecedents up to long ones, and each rule looks only one item down.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np

from ruleduck.apriori.level import Level
from ruleduck.apriori.rules import Rules
from ruleduck.apriori.workers import in_parallel
from ruleduck.arrays import Floats, Ints, paired

# Longer consequents are taken in groups of about this many rules, to bound memory.
RULES_PER_GROUP = 1 << 18


class Compared(NamedTuple):
    rules: Rules
    best_general_confidence: Floats


def with_general_confidence(
    levels: Sequence[Level], batches: Sequence[Rules], threads: int | None
) -> Iterator[Compared]:
    """Compare batches of rules that share a consequent size, and are in order of size."""
    if batches[0].consequent_size == 1:
        yield from _compare_single_consequents(levels, batches, threads)
    else:
        for compared in in_parallel(partial(_compare_group, levels), _groups(batches), threads):
            yield from compared


# Consequents of one item are few enough to be worked out for each position of each itemset.


class _AtPosition(NamedTuple):
    best: Floats
    """For each itemset, the best confidence of its rule and of the more general ones."""
    compared: Compared | None
    """Those of the rules that were asked about, if any were."""


def _compare_single_consequents(
    levels: Sequence[Level], batches: Sequence[Rules], threads: int | None
) -> Iterator[Compared]:
    # Each of these batches has its consequents at one position.
    asked = {(rules.size, int(rules.consequent_bits[0])): rules for rules in batches if len(rules)}

    # With an empty antecedent, the confidence is the item's own support.
    roots, singles = levels[0], levels[1]
    best_by_position = [singles.counts / roots.counts.take(singles.prefixes)]
    for size in range(2, batches[-1].size + 1):
        work = partial(_at_position, levels[size], levels[size - 1], best_by_position, asked)
        results = list(in_parallel(work, range(size), threads))
        best_by_position = [result.best for result in results]
        for result in results:
            if result.compared is not None:
                yield result.compared


def _at_position(
    level: Level,
    below: Level,
    best_below: Sequence[Floats],
    asked: Mapping[tuple[int, int], Rules],
    position: int,
) -> _AtPosition:
    """Work out the rules of a level whose consequent is the item at one position."""
    best = np.zeros(len(level))
    for dropped, subsets in enumerate(level.subsets):
        if dropped != position:
            position_below = position - 1 if dropped < position else position
            np.maximum(best, best_below[position_below].take(subsets), out=best)

    # So far `best` is that of the more general rules alone, which is what was asked.
    rules = asked.get((level.size, 1 << position))
    compared = None if rules is None else Compared(rules, best.take(rules.itemsets))

    own_confidences = level.counts / below.counts.take(level.subsets[position])
    np.maximum(best, own_confidences, out=best)
    return _AtPosition(best, compared)


# Longer consequents are too many for that, so only the rules that matter are visited.


def _groups(batches: Sequence[Rules]) -> Iterator[dict[int, Rules]]:
    """Split rules into groups, each by size. The rules of one consequent stay together."""
    n_groups = sum(len(rules) for rules in batches) // RULES_PER_GROUP + 1
    by_size = []
    for size in {rules.size for rules in batches}:
        rules = Rules.from_parts([each for each in batches if each.size == size])
        groups = rules.consequents % n_groups
        # NumPy sorts 16-bit numbers in linear time.
        keys = groups.astype(np.uint16) if n_groups < 1 << 16 else groups
        order = np.argsort(keys, kind="stable")
        group_starts = np.searchsorted(groups[order], np.arange(1, n_groups))
        by_size.append((rules, np.split(order, group_starts)))
    for group in range(n_groups):
        yield {rules.size: rules[in_group[group]] for rules, in_group in by_size}


@dataclass(frozen=True)
class _Layer:
    """The distinct rules of one size whose best confidence is needed."""

    antecedent_size: int
    confidences: Floats
    asked: Rules
    """The caller's rules of this size."""
    places_of_asked: Ints
    places_of_generalised: Ints
    """Where each rule is that `_generalise` made of the layer above."""
    opened: Ints
    """The rules whose generalisations are in the layer below."""


def _compare_group(levels: Sequence[Level], asked: Mapping[int, Rules]) -> list[Compared]:
    """Go down to the empty antecedent to see which rules matter, and then back up through them."""
    below, *layers = reversed(_layers_downwards(levels, asked))
    best_below = below.confidences
    compared = []
    for layer in layers:
        # There is a row for each item that was dropped, and a column for each opened rule.
        of_generalised = best_below[below.places_of_generalised].reshape(layer.antecedent_size, -1)
        general = np.ones(len(layer.confidences))
        general[layer.opened] = of_generalised.max(axis=0)
        if len(layer.asked):
            compared.append(Compared(layer.asked, general[layer.places_of_asked]))
        best_below = np.maximum(general, layer.confidences)
        below = layer
    return compared


def _layers_downwards(levels: Sequence[Level], asked: Mapping[int, Rules]) -> list[_Layer]:
    largest_size = max(asked)
    consequent_size = asked[largest_size].consequent_size
    generalised = Rules.none(largest_size, consequent_size)
    layers = []
    for size in reversed(range(consequent_size, largest_size + 1)):
        asked_here = asked.get(size, Rules.none(size, consequent_size))
        with_repeats = Rules.from_parts([asked_here, generalised])
        keys = paired(with_repeats.consequents, with_repeats.antecedents)
        _, firsts, places = np.unique(keys, return_index=True, return_inverse=True)
        rules = with_repeats[firsts]
        places_of_asked, places_of_generalised = np.split(places, [len(asked_here)])

        antecedents = levels[rules.antecedent_size]
        confidences = levels[size].counts[rules.itemsets] / antecedents.counts[rules.antecedents]

        # Nothing beats confidence 1. Such a rule matters further only if the caller asked about
        # it, and even then an antecedent that is no generator has a subset that does as well.
        is_open = confidences < 1
        is_open[places_of_asked] |= antecedents.is_generator[asked_here.antecedents]
        if rules.antecedent_size == 0:
            is_open[:] = False
        layer = _Layer(
            antecedent_size=rules.antecedent_size,
            confidences=confidences,
            asked=asked_here,
            places_of_asked=places_of_asked,
            places_of_generalised=places_of_generalised,
            opened=np.flatnonzero(is_open),
        )
        layers.append(layer)
        generalised = _generalise(levels, rules[layer.opened])
    return layers


def _generalise(levels: Sequence[Level], rules: Rules) -> Rules:
    """Drop the first item of every antecedent, then the second, and so on."""
    itemset_subsets = levels[rules.size].subsets
    parts = [Rules.none(rules.size - 1, rules.consequent_size)]
    bits_to_drop = ~rules.consequent_bits
    for antecedent_subsets in levels[rules.antecedent_size].subsets:
        dropped_bit = bits_to_drop & -bits_to_drop  # This is the lowest bit that is set.
        bits_to_drop ^= dropped_bit
        earlier_bits = dropped_bit - 1
        dropped_position = np.bitwise_count(earlier_bits)
        # The consequent's items after the dropped one each move down by a position.
        staying = rules.consequent_bits & earlier_bits
        moved_down = (rules.consequent_bits >> 1) & ~earlier_bits
        parts.append(
            Rules(
                size=rules.size - 1,
                consequent_size=rules.consequent_size,
                itemsets=itemset_subsets[dropped_position, rules.itemsets],
                antecedents=antecedent_subsets.take(rules.antecedents),
                consequents=rules.consequents,
                consequent_bits=staying | moved_down,
            )
        )
    return Rules.from_parts(parts)
