"""Knows which itemsets and rules the user asked for, and what need not be counted to find them.

Items are known here by the rank of their name, which is the same in every segment.
"""

from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import chain

import numpy as np

from ruleduck.apriori.baskets import Baskets
from ruleduck.apriori.level import Level
from ruleduck.arrays import Flags, Ints


class Constraints:
    def __init__(self, baskets: Baskets) -> None:
        self._names = baskets.items.distinct_names
        self._rank_of_code = baskets.items.name_ranks

        self.on_left = self._allowed_on("antecedent", baskets)
        """The items that an antecedent may hold."""
        self.on_right = self._allowed_on("consequent", baskets) & ~baskets.is_context
        """The items that a consequent may hold."""
        self.allowed = self.on_left | self.on_right
        self._needed_groups = [self._flags(group) for group in baskets.needed_groups]
        """A wanted itemset holds an item of each."""
        self._most_on_right = baskets.settings.max_consequent or len(self._names)
        self._related_pairs = self._items_with_ancestors(baskets)

        self.searched_size = self._largest_useful_size(baskets)
        """The size at which the search stops, if there is one."""

    @property
    def narrow_the_result(self) -> bool:
        return bool(self._needed_groups)

    def admit(self, ranks: Ints) -> Flags:
        """Say which itemsets are asked for, given a row of items for each."""
        is_wanted: Flags = np.logical_and.reduce(self.allowed.take(ranks), axis=1)
        n_only_on_right = (~self.on_left).take(ranks).sum(axis=1)
        is_wanted &= n_only_on_right <= self._most_on_right
        for group in self._needed_groups:
            is_wanted &= group.take(ranks).any(axis=1)
        return is_wanted

    def without_barred_pairs(self, pairs: Level, singles: Level) -> Level:
        """Drop the pairs of an item and its ancestor, and of two items that no rule may hold.

        No larger itemset can then hold such a pair, since a subset of it is missing. An item that
        no rule may hold still pairs with the others, as it decides if they are closed or maximal.
        """
        if self.allowed.all() and not len(self._related_pairs):
            return pairs
        ranks = self._rank_of_code.take(singles.last_items).take(pairs.subsets)
        has_allowed_item = self.allowed.take(ranks).any(axis=0)
        is_related = np.isin(self._pair_keys(ranks), self._related_pairs)
        return pairs[has_allowed_item & ~is_related]

    def without_dead_ends(self, levels: Sequence[Level], above: Level) -> Level:
        """Drop itemsets that cannot grow to hold a needed item, as one of their subsets cannot."""
        if above.size == 1:
            return above
        for group in self._needed_groups:
            holds_below = self._holders(group, levels)
            ends_in_one = group.take(self._rank_of_code).take(above.last_items)
            holds_above = holds_below.take(above.prefixes) | ends_in_one
            # An itemset below has a future if it holds a needed item, or a superset here does.
            has_future = holds_below
            has_future[above.subsets[:, holds_above]] = True
            above = above[np.logical_and.reduce(has_future.take(above.subsets))]
        return above

    def needed_of_parents(self, levels: Sequence[Level]) -> list[Flags]:
        """Return flags of the last level, each of which one parent of a candidate must have.

        There are some only for the largest candidates, which cannot gain a needed item later.
        """
        if len(levels) != self.searched_size:
            return []
        return [self._holders(group, levels) for group in self._needed_groups]

    def _holders(self, group: Flags, levels: Sequence[Level]) -> Flags:
        """Say which itemsets of the last level hold an item of a group."""
        is_in_group = group.take(self._rank_of_code)
        holds = np.zeros(len(levels[0]), bool)
        for level in levels[1:]:
            holds = holds.take(level.prefixes) | is_in_group.take(level.last_items)
        return holds

    def _allowed_on(self, side: str, baskets: Baskets) -> Flags:
        if side in baskets.wanted:
            return self._flags(chain.from_iterable(baskets.wanted[side]))
        return np.ones(len(self._names), bool)

    def _largest_useful_size(self, baskets: Baskets) -> int | None:
        asked = baskets.settings.searched_size
        if "antecedent" not in baskets.wanted:
            return asked
        longest_consequent = min(self._most_on_right, int(self.on_right.sum()))
        # Only an itemset with one more item shows whether the largest are closed or maximal.
        largest = int(self.on_left.sum()) + longest_consequent + 1
        return largest if asked is None else min(largest, asked)

    def _items_with_ancestors(self, baskets: Baskets) -> Ints:
        """Return the key of each pair of an item and a group that it is in."""
        rows = baskets.ancestors.to_pylist() if baskets.ancestors else []
        pairs = [
            (self._rank_of_name[row["item"]], self._rank_of_name[row["ancestor"]])
            for row in rows
            if row["item"] in self._rank_of_name and row["ancestor"] in self._rank_of_name
        ]
        return self._pair_keys(np.array(pairs, np.int64).reshape(-1, 2).T)

    def _pair_keys(self, ranks: Ints) -> Ints:
        """Turn each column of two ranks into one number, whichever of them comes first."""
        keys: Ints = ranks.min(axis=0).astype(np.int64) * len(self._names) + ranks.max(axis=0)
        return keys

    def _flags(self, names: Iterable[str]) -> Flags:
        """Flag some items. Those that are too rare to have a rank are passed over."""
        flags = np.zeros(len(self._names), bool)
        flags[[self._rank_of_name[name] for name in names if name in self._rank_of_name]] = True
        return flags

    @cached_property
    def _rank_of_name(self) -> dict[str, int]:
        return {name: rank for rank, name in enumerate(self._names.to_pylist())}
