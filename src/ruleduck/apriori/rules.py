"""Derives rules from the frequent itemsets, by array look-up.

A rule splits an itemset into an antecedent and a consequent. Its *confidence* is the itemset's
count over the antecedent's, and the little shop asks for 0.6. Each item of each itemset is first
tried as the consequent:

>>> from ruleduck.apriori import little_shop
>>> of_one_item, of_two_items = little_shop.rule_maker().by_consequent_size()
>>> for batch in of_one_item:
...     print(*little_shop.written(batch), sep="\\n")
{tea} => {jam} 2/3
{bread} => {butter} 4/5
{jam} => {tea} 2/3
{jam} => {butter} 2/3
{jam} => {bread} 2/3
{tea} => {bread} 2/3
{butter} => {bread} 4/4
{jam, bread} => {butter} 2/2
{jam, butter} => {bread} 2/2

Moving an item from the antecedent to the consequent can only lower the confidence, so consequents
grow only from rules that passed. {butter, bread} => {jam} has failed with 2/4, and therefore
{bread} => {jam, butter} is not even tried. One rule is left:

>>> [little_shop.written(batch) for batch in of_two_items]
[['{jam} => {butter, bread} 2/3']]
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from ruleduck.apriori import thresholds
from ruleduck.apriori.baskets import Baskets
from ruleduck.apriori.level import Index, Level
from ruleduck.apriori.steering.limits import too_many_rules
from ruleduck.apriori.workers import in_parallel
from ruleduck.arrays import Flags, Ints, concatenated_fields, owners_of, ranges
from ruleduck.settings.mining import Settings

RULES_PER_BATCH = 1 << 18


@dataclass(frozen=True)
class Rules:
    """Rules of one shape. The itemset and both of its sides are indexes into their levels."""

    size: int
    """The number of items on both sides together."""
    consequent_size: int
    itemsets: Ints
    antecedents: Ints
    consequents: Ints
    consequent_bits: Ints
    """Bit p is set if the itemset's item at position p is in the consequent."""

    @classmethod
    def none(cls, size: int, consequent_size: int) -> "Rules":
        empty = np.empty(0, np.int32)
        return cls(size, consequent_size, empty, empty, empty, empty)

    @classmethod
    def from_parts(cls, parts: Sequence["Rules"]) -> "Rules":
        return cls(parts[0].size, parts[0].consequent_size, **concatenated_fields(parts))

    def __len__(self) -> int:
        return len(self.itemsets)

    def __getitem__(self, chosen: Flags | Ints | slice) -> "Rules":
        return Rules(
            size=self.size,
            consequent_size=self.consequent_size,
            itemsets=self.itemsets[chosen],
            antecedents=self.antecedents[chosen],
            consequents=self.consequents[chosen],
            consequent_bits=self.consequent_bits[chosen],
        )

    @property
    def antecedent_size(self) -> int:
        return self.size - self.consequent_size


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
        self._baskets = baskets
        self._levels = levels
        self._settings = settings
        self._is_kept = is_kept
        self._on_right = on_right
        self._needed_counts_by_size: dict[int, Ints] = {}
        self._index_by_size: dict[int, Index] = {}

    def by_consequent_size(self) -> list[list[Rules]]:
        """Return all the rules that meet the thresholds, as batches for each size of consequent."""
        longest = self._levels[-1].size - 1
        if self._settings.max_consequent:
            longest = min(longest, self._settings.max_consequent)

        confident: list[list[Rules]] = []
        n_rules = 0
        for consequent_size in range(1, longest + 1):
            batches = self._grow(confident[-1]) if confident else self._with_single_consequents()
            passed = []
            for batch in batches:
                n_rules += len(batch)
                if n_rules > self._settings.max_rules:
                    raise too_many_rules(self._settings, self._levels, consequent_size - 1)
                if len(batch):
                    passed.append(batch)
            if not passed:
                break
            confident.append(passed)

        # Lift can rise as a consequent grows, so it is tested only once the growing is over.
        return [
            [self._with_enough_lift(self._that_may_improve(batch)) for batch in batches]
            for batches in confident
        ]

    def _with_single_consequents(self) -> Iterator[Rules]:
        """Yield a batch for each size of itemset and each position of the consequent in it."""
        singles = self._levels[1]
        single_of_item = np.zeros(len(self._baskets.items), np.int32)
        single_of_item[singles.last_items] = np.arange(len(singles))

        # This has a row for each position, with each itemset's item there as an index of level 1.
        singles_at = single_of_item.take(singles.last_items)[np.newaxis]
        for level in self._levels[2:]:
            of_prefixes = singles_at.take(level.prefixes, axis=1)
            singles_at = np.vstack([of_prefixes, single_of_item.take(level.last_items)])
            if self._is_kept[level.size].any():
                needed_counts = self._needed_counts(level.size - 1)
                work = partial(_with_consequent_at, level, singles_at, needed_counts)
                for rules in in_parallel(work, range(level.size), self._settings.threads):
                    yield self._asked_for(rules)

    def _grow(self, batches: Iterable[Rules]) -> Iterator[Rules]:
        """Yield the confident rules whose consequent has one more item than in these."""
        for rules in batches:
            if rules.antecedent_size > 1:
                for start in range(0, len(rules), RULES_PER_BATCH):
                    grown = self._move_one_item(rules[start : start + RULES_PER_BATCH])
                    yield self._asked_for(grown)

    def _move_one_item(self, rules: Rules) -> Rules:
        """Only an item after the whole consequent moves there, so that each rule arises once."""
        _, first_movable = np.frexp(rules.consequent_bits)  # The exponent is the bit length.
        n_movable = rules.size - first_movable
        # Each move is a rule, and the position in its itemset of the item that moves.
        parents = owners_of(n_movable)
        positions = ranges(first_movable, n_movable)

        # The consequent's items all come earlier, so this is the position in the antecedent.
        in_antecedent = positions - rules.consequent_size
        subsets = self._levels[rules.antecedent_size].subsets
        antecedents = subsets[in_antecedent, rules.antecedents.take(parents)]
        counts = self._levels[rules.size].counts.take(rules.itemsets).take(parents)
        needed_counts = self._needed_counts(rules.antecedent_size - 1).take(antecedents)
        passed = np.flatnonzero(counts >= needed_counts)

        before = rules[parents.take(passed)]
        positions = positions.take(passed)
        moved_items = self._items_at(rules.size, before.itemsets, positions)
        consequent_size = rules.consequent_size + 1
        return Rules(
            size=rules.size,
            consequent_size=consequent_size,
            itemsets=before.itemsets,
            antecedents=antecedents.take(passed),
            consequents=self._index(consequent_size).find(before.consequents, moved_items),
            consequent_bits=before.consequent_bits | (1 << positions).astype(np.int32),
        )

    def _items_at(self, size: int, itemsets: Ints, positions: Ints) -> Ints:
        """Find an item of each itemset, by going down its prefixes to the one that ends there."""
        items = np.empty(len(itemsets), np.int32)
        earliest = int(positions.min(initial=size))
        for position in reversed(range(earliest, size)):
            level = self._levels[position + 1]
            ends_here = positions == position
            items[ends_here] = level.last_items.take(itemsets[ends_here])
            itemsets = level.prefixes.take(itemsets)
        return items

    def _asked_for(self, rules: Rules) -> Rules:
        is_kept = self._is_kept[rules.size]
        if not is_kept.all():
            rules = rules[is_kept.take(rules.itemsets)]
        if self._on_right.all():
            return rules
        # The consequent's other items were tested when they moved there.
        newest_items = self._levels[rules.consequent_size].last_items.take(rules.consequents)
        return rules[self._on_right.take(newest_items)]

    def _that_may_improve(self, rules: Rules) -> Rules:
        """An antecedent that is no generator has a subset that does just as well."""
        if not self._settings.drop_redundant:
            return rules
        return rules[self._levels[rules.antecedent_size].is_generator.take(rules.antecedents)]

    def _with_enough_lift(self, rules: Rules) -> Rules:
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

    def _needed_counts(self, size: int) -> Ints:
        """For each antecedent of a size, return the count that makes a rule from it confident."""
        if size not in self._needed_counts_by_size:
            assert self._settings.min_confidence is not None
            self._needed_counts_by_size[size] = thresholds.least_reaching(
                self._settings.min_confidence, self._levels[size].counts
            )
        return self._needed_counts_by_size[size]

    def _index(self, size: int) -> Index:
        if size not in self._index_by_size:
            self._index_by_size[size] = Index(
                self._levels[size], len(self._levels[size - 1]), len(self._baskets.items)
            )
        return self._index_by_size[size]


def _with_consequent_at(
    level: Level, singles_at: Ints, needed_counts: Ints, position: int
) -> Rules:
    """Return the confident rules whose consequent is the item at one position of the itemset."""
    antecedents = level.subsets[position]
    passed = np.flatnonzero(level.counts >= needed_counts.take(antecedents))
    return Rules(
        size=level.size,
        consequent_size=1,
        itemsets=passed.astype(np.int32),
        antecedents=antecedents.take(passed),
        consequents=singles_at[position].take(passed),
        consequent_bits=np.broadcast_to(np.int32(1 << position), len(passed)),
    )
