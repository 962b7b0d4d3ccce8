"""Lays out levels, and the rules that follow from them, as patterns."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial

import numpy as np
import pyarrow as pa

from ruleduck.apriori.baskets import Baskets
from ruleduck.apriori.steering.constraints import Constraints
from ruleduck.apriori.improvement import with_general_confidence
from ruleduck.apriori.level import Level, closed_and_maximal, members
from ruleduck.apriori.patterns import Patterns
from ruleduck.apriori.rules import RuleMaker
from ruleduck.apriori.workers import in_parallel
from ruleduck.arrays import Flags, Ints, arrow_table
from ruleduck.settings.mining import Settings

FLAG_OF_KEPT = {"closed": "is_closed", "maximal": "is_maximal", "generators": "is_generator"}


class Tables:
    """Itemsets are numbered through all the levels, from 0."""

    def __init__(
        self,
        baskets: Baskets,
        constraints: Constraints,
        levels: Sequence[Level],
        flags_at: Callable[[int], tuple[Flags, Flags]] | None = None,
    ) -> None:
        """`flags_at` says which itemsets of a size are closed and maximal, if `levels` cannot."""
        self._baskets, self._constraints, self._levels = baskets, constraints, levels
        self._flags_at = flags_at or (lambda size: closed_and_maximal(*levels[size : size + 2]))
        sizes = [0, *map(len, levels[1:])]
        self._first_ids = (np.cumsum(sizes) - sizes).astype(np.int32)
        self._is_kept: dict[int, Flags] = {}
        ranks = members(levels, baskets.items.name_ranks)
        self._itemsets = list(in_parallel(self._level_rows, ranks, baskets.settings.threads))

    def patterns(self, settings: Settings) -> Patterns:
        return Patterns.of(self._itemsets, self._rules(settings))

    def _level_rows(self, ranks: Ints) -> pa.Table:
        settings, size = self._baskets.settings, ranks.shape[1]
        level = self._levels[size]
        is_closed, is_maximal = self._flags_at(size)
        flags = {"is_closed": is_closed, "is_maximal": is_maximal}
        flags["is_generator"] = level.is_generator
        is_kept = np.full(len(level), size <= (settings.max_size or size))
        if settings.keep in FLAG_OF_KEPT:
            is_kept &= flags[FLAG_OF_KEPT[settings.keep]]
        if self._constraints.narrow_the_result:
            is_kept &= self._constraints.admit(ranks)
        self._is_kept[size] = is_kept
        if size == settings.searched_size:
            flags["is_closed"] = flags["is_maximal"] = pa.nulls(len(level), pa.bool_())
        return arrow_table(
            itemset_id=np.arange(len(level), dtype=np.int32) + self._first_ids[size],
            segment_id=self._baskets.items.segments.take(level.last_items),
            item_ids=np.sort(ranks),
            count=level.counts,
            **flags,
            is_kept=is_kept,
        )

    def _rules(self, settings: Settings) -> Iterator[pa.Table]:
        on_right = self._constraints.on_right.take(self._baskets.items.name_ranks)
        maker = RuleMaker(self._baskets, self._levels, settings, self._is_kept, on_right)
        by_consequent_size = maker.by_consequent_size()
        find_general = partial(with_general_confidence, self._levels, threads=settings.threads)
        while by_consequent_size:  # Used up, so as to hold each rule only once.
            for rules, general in find_general(by_consequent_size.pop(0)):
                yield arrow_table(
                    itemset_id=self._as_ids(rules.itemsets, rules.size),
                    antecedent_id=self._as_ids(rules.antecedents, rules.antecedent_size),
                    consequent_id=self._as_ids(rules.consequents, rules.consequent_size),
                    best_general_confidence=general,
                )

    def _as_ids(self, indexes: Ints, size: int) -> Ints:
        indexes += self._first_ids[size]
        return indexes
