"""Derives rules from the frequent itemsets, by array look-up.

Moving an item from a rule's antecedent to its consequent can only lower its confidence. So
consequents start as one item, and grow only from rules that passed.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, partial

import numpy as np

from ruleduck.apriori import thresholds
from ruleduck.apriori.baskets import Baskets
from ruleduck.apriori.level import Index, Level
from ruleduck.apriori.steering.limits import too_many_rules
from ruleduck.apriori.workers import in_parallel
from ruleduck.arrays import Flags, Ints, concatenated_fields, ranges
from ruleduck.settings.mining import Settings

RULES_PER_BATCH = 1 << 18


@dataclass(frozen=True)
class Rules:
    """Rules of one shape. The itemset and both of its sides are indexes into their levels."""

    size: int
    consequent_size: int
    itemsets: Ints
    antecedents: Ints
    consequents: Ints
    positions: Ints
    """A bit for each position of the itemset that is in the consequent."""

    def __len__(self) -> int:
        return len(self.itemsets)

    def __getitem__(self, chosen: Flags | Ints | slice) -> "Rules":
        arrays = self.itemsets, self.antecedents, self.consequents, self.positions
        return Rules(self.size, self.consequent_size, *(array[chosen] for array in arrays))

    @property
    def antecedent_size(self) -> int:
        return self.size - self.consequent_size

    @classmethod
    def joined(cls, parts: Sequence["Rules"]) -> "Rules":
        return cls(parts[0].size, parts[0].consequent_size, **concatenated_fields(parts))


class RuleMaker:
    def __init__(
        self,
        baskets: Baskets,
        levels: Sequence[Level],
        settings: Settings,
        is_kept: Mapping[int, Flags],
        on_right: Flags,
    ) -> None:
        """Rules come from the kept itemsets of each size, with only some items `on_right`."""
        self._baskets, self._levels, self._settings = baskets, levels, settings
        self._is_kept, self._on_right = is_kept, on_right
        self._needed_count = cache(self._needed_count_at)
        self._index = cache(self._index_at)

    def by_consequent_size(self) -> list[list[Rules]]:
        """All rules that meet the thresholds: batches for each size of consequent."""
        longest = min(len(self._levels) - 2, self._settings.max_consequent or len(self._levels))
        found: list[list[Rules]] = []
        n_rules = 0
        batches = self._single_consequents()
        while len(found) < longest:
            passed = []
            for batch in batches:
                n_rules += len(batch)
                if n_rules > self._settings.max_rules:
                    raise too_many_rules(self._settings, self._levels, len(found))
                if len(batch):
                    passed.append(batch)
            if not passed:
                break
            found.append(passed)
            batches = (grown for batch in passed for grown in self._grow(batch))
        # Lift can rise as a consequent grows, so it must not stop the growth.
        return [[self._with_lift(self._may_improve(each)) for each in passed] for passed in found]

    def _single_consequents(self) -> Iterator[Rules]:
        singles = self._levels[1]
        single_of = np.zeros(len(self._baskets.items), np.int32)
        single_of[singles.last_items] = np.arange(len(singles))
        members = single_of.take(singles.last_items)[None]
        for level in self._levels[2:]:
            last = single_of.take(level.last_items)
            members = np.vstack([members.take(level.prefixes, axis=1), last])
            if self._is_kept[level.size].any():
                needed = self._needed_count(level.size - 1)
                work = partial(_with_consequent_at, level, members, needed)
                for rules in in_parallel(work, range(level.size), self._settings.threads):
                    yield self._asked_for(rules)

    def _asked_for(self, rules: Rules) -> Rules:
        if not (is_kept := self._is_kept[rules.size]).all():
            rules = rules[is_kept.take(rules.itemsets)]
        if self._on_right.all():
            return rules
        last_items = self._levels[rules.consequent_size].last_items
        return rules[self._on_right.take(last_items.take(rules.consequents))]

    def _grow(self, rules: Rules) -> Iterator[Rules]:
        """Move one more item to the consequent: a later one, so that each rule arises once."""
        if rules.antecedent_size == 1:
            return
        for start in range(0, len(rules), RULES_PER_BATCH):
            yield self._asked_for(self._grow_batch(rules[start : start + RULES_PER_BATCH]))

    def _grow_batch(self, rules: Rules) -> Rules:
        level, size = self._levels[rules.size], rules.consequent_size
        first_free = np.frexp(rules.positions)[1]
        choices = rules.size - first_free
        parents, moved = np.repeat(np.arange(len(rules)), choices), ranges(first_free, choices)
        # Every position that has left the antecedent is before the one that moves now.
        subsets = self._levels[rules.antecedent_size].subsets
        antecedents = subsets[moved - size, rules.antecedents.take(parents)]
        needed = self._needed_count(rules.antecedent_size - 1).take(antecedents)
        passed = np.flatnonzero(level.counts.take(rules.itemsets).take(parents) >= needed)

        grown, moved = rules[parents.take(passed)], moved.take(passed)
        items = self._items_at(rules.size, grown.itemsets, moved)
        return Rules(
            rules.size,
            size + 1,
            grown.itemsets,
            antecedents.take(passed),
            self._index(size + 1).find(grown.consequents, items),
            grown.positions | (1 << moved).astype(np.int32),
        )

    def _items_at(self, size: int, itemsets: Ints, positions: Ints) -> Ints:
        items = np.empty(len(itemsets), np.int32)
        for level in self._levels[size : int(positions.min(initial=size)) : -1]:
            here = positions == level.size - 1
            items[here] = level.last_items.take(itemsets[here])
            itemsets = level.prefixes.take(itemsets)
        return items

    def _may_improve(self, rules: Rules) -> Rules:
        """An antecedent that is no generator has a subset that does just as well."""
        if not self._settings.drop_redundant:
            return rules
        return rules[self._levels[rules.antecedent_size].is_generator.take(rules.antecedents)]

    def _with_lift(self, rules: Rules) -> Rules:
        if self._settings.min_lift is None:
            return rules
        levels, baskets = self._levels, self._baskets
        segments = baskets.items.segments[levels[rules.size].last_items[rules.itemsets]]
        has_lift = thresholds.reaches_lift(
            self._settings.min_lift,
            both=levels[rules.size].counts[rules.itemsets],
            antecedent=levels[rules.antecedent_size].counts[rules.antecedents],
            consequent=levels[rules.consequent_size].counts[rules.consequents],
            n_baskets=baskets.segments.n_baskets[segments],
        )
        return rules[has_lift]

    def _needed_count_at(self, size: int) -> Ints:
        """For each antecedent of a size, the count at which a rule from it is confident enough."""
        assert self._settings.min_confidence is not None
        return thresholds.least_reaching(self._settings.min_confidence, self._levels[size].counts)

    def _index_at(self, size: int) -> Index:
        return Index(self._levels[size], len(self._levels[size - 1]), len(self._baskets.items))


def _with_consequent_at(level: Level, members: Ints, needed: Ints, position: int) -> Rules:
    """The confident rules whose consequent is the item at one position of the itemset."""
    antecedents = level.subsets[position]
    passed = np.flatnonzero(level.counts >= needed.take(antecedents))
    return Rules(
        level.size,
        1,
        passed.astype(np.int32),
        antecedents.take(passed),
        members[position].take(passed),
        np.broadcast_to(np.int32(1 << position), len(passed)),
    )
