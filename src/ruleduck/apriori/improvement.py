"""For each rule, the best confidence among the rules that are more general than it.

A more general rule has the same consequent and a proper subset of the antecedent, the empty set
included. It need not have passed any threshold. The best of them is the best that is reached by
dropping one item, so it is worked out from short antecedents up to long ones.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import chain

import numpy as np

from ruleduck.apriori.level import Level
from ruleduck.apriori.rules import Rules
from ruleduck.apriori.workers import in_parallel
from ruleduck.arrays import Floats, Ints

# Longer consequents are taken in groups of about this many rules, to bound memory.
RULES_PER_GROUP = 1 << 18


def with_general_confidence(
    levels: Sequence[Level], batches: Sequence[Rules], threads: int | None
) -> Iterator[tuple[Rules, Floats]]:
    """The batches must share a consequent size, and be in order of size."""
    if batches[0].consequent_size == 1:
        return _for_every_item(levels, batches, threads)
    found = in_parallel(
        lambda group: [*_for_needed_rules(levels, group)], _groups(batches), threads
    )
    return chain.from_iterable(found)


def _for_every_item(
    levels: Sequence[Level], batches: Sequence[Rules], threads: int | None
) -> Iterator[tuple[Rules, Floats]]:
    """One-item consequents are few enough to work out for each position of each itemset."""
    asked = {(rules.size, int(rules.positions[0])): rules for rules in batches if len(rules)}
    best = [levels[1].counts / levels[0].counts.take(levels[1].prefixes)]
    for level in levels[2 : batches[-1].size + 1]:
        work = partial(_at_position, level, levels[level.size - 1], best, asked)
        found = list(in_parallel(work, range(level.size), threads))
        best = [row for row, _ in found]
        yield from (answer for _, answer in found if answer)


def _at_position(
    level: Level,
    below: Level,
    best_below: Sequence[Floats],
    asked: Mapping[tuple[int, int], Rules],
    position: int,
) -> tuple[Floats, tuple[Rules, Floats] | None]:
    """With the consequent at one position: the best of each rule and its more general ones."""
    best = np.zeros(len(level))
    for dropped, subsets in enumerate(level.subsets):
        if dropped != position:
            np.maximum(best, best_below[position - (dropped < position)].take(subsets), out=best)
    rules = asked.get((level.size, 1 << position))
    answer = (rules, best.take(rules.itemsets)) if rules else None
    np.maximum(best, level.counts / below.counts.take(level.subsets[position]), out=best)
    return best, answer


def _groups(batches: Sequence[Rules]) -> Iterator[dict[int, Rules]]:
    """Rules by size, in groups that keep those of one consequent together."""
    n_groups = sum(map(len, batches)) // RULES_PER_GROUP + 1
    by_size = {}
    for size in {rules.size for rules in batches}:
        rules = Rules.joined([each for each in batches if each.size == size])
        groups = rules.consequents % n_groups
        order = np.argsort(
            groups.astype(np.uint16) if n_groups < 1 << 16 else groups, kind="stable"
        )
        by_size[size] = rules, order, np.searchsorted(groups[order], np.arange(n_groups + 1))
    for group in range(n_groups):
        yield {
            size: rules[order[starts[group] : starts[group + 1]]]
            for size, (rules, order, starts) in by_size.items()
        }


@dataclass(frozen=True)
class _Layer:
    """The distinct rules of one size whose best confidence is needed."""

    confidences: Floats
    asked: Ints
    """Where each of the caller's rules is in this layer."""
    parents: Ints
    """Where the generalisations of the layer above are, a row for each dropped item."""
    opened: Ints
    """The rules whose generalisations are in the layer below."""


def _for_needed_rules(
    levels: Sequence[Level], asked: dict[int, Rules]
) -> Iterator[tuple[Rules, Floats]]:
    """Longer consequents are too many for that, so only generalisations of `asked` are visited."""
    layers: list[_Layer] = []
    generals = asked[max(asked)][:0]
    for size in range(generals.size, generals.consequent_size - 1, -1):
        wanted = asked.get(size, generals[:0])
        both = Rules.joined([wanted, generals])
        keys = both.consequents.astype(np.int64) << 32 | both.antecedents
        _, firsts, places = np.unique(keys, return_index=True, return_inverse=True)
        rules, antecedents = both[firsts], levels[both.antecedent_size]
        confidences = levels[size].counts[rules.itemsets] / antecedents.counts[rules.antecedents]

        # Nothing beats confidence 1. Such a rule matters further only if the caller asked about
        # it, and even then a non-generator antecedent has a subset that does as well.
        is_open = confidences < 1
        is_open[places[: len(wanted)]] |= antecedents.is_generator[wanted.antecedents]
        opened = np.flatnonzero(is_open) if rules.antecedent_size else firsts[:0]
        layers.append(_Layer(confidences, places[: len(wanted)], places[len(wanted) :], opened))
        generals = _generalise(levels, rules[opened])

    best, below = layers[-1].confidences, layers[-1]
    for dropped, layer in enumerate(reversed(layers[:-1]), 1):
        general = np.ones(len(layer.confidences))
        general[layer.opened] = best[below.parents].reshape(dropped, -1).max(axis=0)
        if len(layer.asked):
            yield asked[generals.consequent_size + dropped], general[layer.asked]
        best, below = np.maximum(general, layer.confidences), layer


def _generalise(levels: Sequence[Level], rules: Rules) -> Rules:
    """Drop the first item of every antecedent, then the second, and so on."""
    subsets, antecedent_subsets = levels[rules.size].subsets, levels[rules.antecedent_size].subsets
    parts = [Rules(rules.size - 1, rules.consequent_size, *[rules.itemsets[:0]] * 4)]
    remaining = ~rules.positions
    for antecedents in antecedent_subsets:
        bit = remaining & -remaining
        remaining ^= bit
        earlier = bit - 1
        parts.append(
            Rules(
                rules.size - 1,
                rules.consequent_size,
                subsets[np.bitwise_count(earlier), rules.itemsets],
                antecedents.take(rules.antecedents),
                rules.consequents,
                rules.positions & earlier | rules.positions >> 1 & ~earlier,
            )
        )
    return Rules.joined(parts)
