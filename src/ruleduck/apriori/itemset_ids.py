"""Numbers the itemsets through all the levels, from 0, and lays them out with their rules."""

from collections.abc import Callable, Iterator, Sequence
from functools import cached_property

import numpy as np
import pyarrow as pa

from ruleduck.apriori.baskets import Baskets
from ruleduck.apriori.improvement import with_general_confidence
from ruleduck.apriori.level import Level, SupersetFlags, members
from ruleduck.apriori.rule_tables import RuleTables
from ruleduck.apriori.rules import RuleMaker
from ruleduck.apriori.steering.constraints import Constraints
from ruleduck.apriori.workers import in_parallel
from ruleduck.arrays import Flags, Ints, arrow_table, starts_of
from ruleduck.settings.mining import Settings


class NumberedLevels:
    """The itemsets are laid out once. Their rules can then be derived at several confidences."""

    def __init__(
        self,
        baskets: Baskets,
        constraints: Constraints,
        levels: Sequence[Level],
        flags_of_level: Callable[[int], SupersetFlags],
    ) -> None:
        """`flags_of_level` says which itemsets of a size are closed, and which are maximal."""
        self._baskets = baskets
        self._constraints = constraints
        self._levels = levels
        self._flags_of_level = flags_of_level
        lengths = np.array([0] + [len(level) for level in levels[1:]])  # Level 0 has no ids.
        self._first_id_of_size = starts_of(lengths).astype(np.int32)

        self._is_kept_by_size: dict[int, Flags] = {}
        ranks = members(levels, baskets.items.name_ranks)
        self._itemsets = list(in_parallel(self._lay_out_level, ranks, baskets.settings.threads))

    def rule_tables(self, settings: Settings) -> RuleTables:
        return RuleTables.from_parts(self._itemsets, self._lay_out_rules(settings))

    # The methods of `evidence.judging.Subsets`. Numbers run as ids do, but start at level 0.

    @cached_property
    def counts(self) -> Ints:
        return np.concatenate([level.counts for level in self._levels])

    def numbers(self, ids: Ints, codes: Ints) -> Ints:
        return ids + len(self._levels[0])

    def numbers_without(self, ids: Ints, codes: Ints, dropped: Ints) -> Ints:
        size = codes.shape[1]
        positions = sum((items < dropped).view(np.int8) for items in codes.T)
        subsets: Ints = self._levels[size].subsets[positions, ids - self._first_id_of_size[size]]
        if size == 1:
            return subsets
        return self.numbers(subsets + self._first_id_of_size[size - 1], codes)

    def _lay_out_level(self, ranks: Ints) -> pa.Table:
        """`ranks` has a row for each itemset of a level, with the ranks of its items' names."""
        size = ranks.shape[1]
        level = self._levels[size]
        flags = self._flags_of_level(size)
        is_kept = self._is_kept(level, flags, ranks)
        self._is_kept_by_size[size] = is_kept

        is_closed, is_maximal = flags
        if size == self._baskets.settings.searched_size:  # No superset was counted.
            is_closed = is_maximal = pa.nulls(len(level), pa.bool_())
        return arrow_table(
            itemset_id=np.arange(len(level), dtype=np.int32) + self._first_id_of_size[size],
            segment_id=self._baskets.items.segments.take(level.last_items),
            item_ids=np.sort(ranks),
            count=level.counts,
            is_closed=is_closed,
            is_maximal=is_maximal,
            is_generator=level.is_generator,
            is_kept=is_kept,
        )

    def _is_kept(self, level: Level, flags: SupersetFlags, ranks: Ints) -> Flags:
        """Say which itemsets of a level the user asked for."""
        settings = self._baskets.settings
        is_small_enough = settings.max_size is None or level.size <= settings.max_size
        is_kept = np.full(len(level), is_small_enough)
        if settings.keep == "closed":
            is_kept &= flags.is_closed
        elif settings.keep == "maximal":
            is_kept &= flags.is_maximal
        elif settings.keep == "generators":
            is_kept &= level.is_generator
        if self._constraints.narrow_the_result:
            is_kept &= self._constraints.admit(ranks)
        return is_kept

    def _lay_out_rules(self, settings: Settings) -> Iterator[pa.Table]:
        on_right = self._constraints.on_right.take(self._baskets.items.name_ranks)
        maker = RuleMaker(self._baskets, self._levels, settings, self._is_kept_by_size, on_right)
        by_consequent_size = maker.by_consequent_size()
        while by_consequent_size:  # The list is used up, so that no rule is held twice.
            batches = by_consequent_size.pop(0)
            for rules, general in with_general_confidence(self._levels, batches, settings.threads):
                yield arrow_table(
                    itemset_id=self._turn_into_ids(rules.itemsets, rules.size),
                    antecedent_id=self._turn_into_ids(rules.antecedents, rules.antecedent_size),
                    consequent_id=self._turn_into_ids(rules.consequents, rules.consequent_size),
                    best_general_confidence=general,
                )

    def _turn_into_ids(self, indexes: Ints, size: int) -> Ints:
        """The array is changed in place, since the rules are the largest thing that a run holds."""
        indexes += self._first_id_of_size[size]
        return indexes
