"""Lays out levels and rules as the rows that a store keeps."""

from collections.abc import Iterator, Sequence

import numpy as np
import pyarrow as pa

from ruleduck.apriori.baskets import Baskets
from ruleduck.apriori.improvement import with_general_confidence
from ruleduck.apriori.level import Level, closed_and_maximal
from ruleduck.apriori.rules import Rules
from ruleduck.apriori.workers import in_parallel
from ruleduck.arrays import Ints, arrow_table

RULE_SCHEMA = pa.schema(
    {
        "itemset_id": pa.int32(),
        "antecedent_id": pa.int32(),
        "consequent_id": pa.int32(),
        "best_general_confidence": pa.float64(),
    }
)
ITEMSET_SCHEMA = pa.schema(
    {
        "itemset_id": pa.int32(),
        "segment_id": pa.int32(),
        "item_ids": pa.large_list(pa.int32()),
        "count": pa.int64(),
        "is_closed": pa.bool_(),
        "is_maximal": pa.bool_(),
        "is_generator": pa.bool_(),
    }
)


class Tables:
    """Itemsets are numbered through all the levels, from 0."""

    def __init__(self, baskets: Baskets, levels: Sequence[Level]) -> None:
        self._baskets, self._levels = baskets, levels
        sizes = [0, *map(len, levels[1:])]
        self._first_ids = (np.cumsum(sizes) - sizes).astype(np.int32)
        self.n_itemsets = sum(sizes)

    def segments(self) -> pa.Table:
        segments = self._baskets.segments
        frequent = self._levels[1].prefixes if len(self._levels) > 1 else np.empty(0, int)
        return arrow_table(
            segment_id=np.arange(len(segments.names)),
            segment=segments.names,
            n_baskets=segments.n_baskets,
            min_count=segments.min_counts,
            n_items=np.bincount(frequent, minlength=len(segments.names)),
        )

    def items(self) -> pa.Table:
        items = self._baskets.items
        return arrow_table(place=np.arange(len(items)), item=items.names, label=items.names)

    def itemsets(self, stored_ids: Ints) -> pa.Table:
        ids_by_rank = np.zeros(len(stored_ids), np.int32)
        ids_by_rank[self._baskets.items.name_ranks] = stored_ids
        parts = in_parallel(
            lambda ranks: self._level_rows(ids_by_rank.take(np.sort(ranks))),
            self._name_ranks(),
            self._baskets.settings.threads,
        )
        return pa.concat_tables([pa.Table.from_batches([], ITEMSET_SCHEMA), *parts])

    def _name_ranks(self) -> Iterator[Ints]:
        """For each level, a row per itemset with the alphabetical ranks of its items."""
        ranks = np.empty((len(self._levels[0]), 0), np.int32)
        for level in self._levels[1:]:
            last = self._baskets.items.name_ranks.take(level.last_items)
            ranks = np.column_stack([ranks.take(level.prefixes, axis=0), last])
            yield ranks

    def _level_rows(self, item_ids: Ints) -> pa.Table:
        size = item_ids.shape[1]
        level = self._levels[size]
        is_closed, is_maximal = closed_and_maximal(*self._levels[size : size + 2])
        if size == self._baskets.settings.max_size:
            is_closed = is_maximal = pa.nulls(len(level), pa.bool_())
        return arrow_table(
            itemset_id=np.arange(len(level), dtype=np.int32) + self._first_ids[size],
            segment_id=self._baskets.items.segments.take(level.last_items),
            item_ids=item_ids,
            count=level.counts,
            is_closed=is_closed,
            is_maximal=is_maximal,
            is_generator=level.is_generator,
        )

    def rules(self, by_consequent_size: list[list[Rules]]) -> pa.Table:
        """This uses up its argument, so as to hold each rule only once."""
        threads, batches = self._baskets.settings.threads, []
        while by_consequent_size:
            found = by_consequent_size.pop(0)
            for rules, general in with_general_confidence(self._levels, found, threads):
                batches += arrow_table(
                    itemset_id=self._as_ids(rules.itemsets, rules.size),
                    antecedent_id=self._as_ids(rules.antecedents, rules.antecedent_size),
                    consequent_id=self._as_ids(rules.consequents, rules.consequent_size),
                    best_general_confidence=general,
                ).to_batches()
        return pa.Table.from_batches(batches, RULE_SCHEMA)

    def _as_ids(self, indexes: Ints, size: int) -> Ints:
        indexes += self._first_ids[size]
        return indexes
