"""Lays out levels and rules as the rows that a store keeps."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa

from ruleduck.apriori.baskets import Baskets
from ruleduck.apriori.improvement import with_general_confidence
from ruleduck.apriori.level import Level, closed_and_maximal
from ruleduck.apriori.rules import Rules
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

    def items(self) -> pa.Table:
        items = self._baskets.items
        return arrow_table(place=np.arange(len(items)), item=items.names, label=items.names)

    def itemsets(self, stored_ids: Ints) -> pa.Table:
        items, levels = self._baskets.items, self._levels
        ids_by_rank = np.zeros(len(items), np.int32)
        ids_by_rank[items.name_ranks] = stored_ids
        ranks = np.empty((len(levels[0]), 0), np.int32)
        batches = []
        for size, level in enumerate(levels[1:], 1):
            ranks = np.column_stack(
                [ranks.take(level.prefixes, axis=0), items.name_ranks.take(level.last_items)]
            )
            ranks.sort(axis=1)
            is_closed, is_maximal = closed_and_maximal(level, *levels[size + 1 : size + 2])
            if size == self._baskets.settings.max_size:
                is_closed = is_maximal = pa.nulls(len(level), pa.bool_())
            batches += arrow_table(
                itemset_id=np.arange(len(level), dtype=np.int32) + self._first_ids[size],
                segment_id=items.segments.take(level.last_items),
                item_ids=ids_by_rank.take(ranks),
                count=level.counts,
                is_closed=is_closed,
                is_maximal=is_maximal,
                is_generator=level.is_generator,
            ).to_batches()
        return pa.Table.from_batches(batches, ITEMSET_SCHEMA)

    def rules(self, by_consequent_size: list[list[Rules]]) -> pa.Table:
        """This empties its argument as it goes, to hold each rule only once."""
        first_ids, batches = self._first_ids, []
        while by_consequent_size:
            for rules, general in with_general_confidence(self._levels, by_consequent_size.pop(0)):
                batches += arrow_table(
                    itemset_id=rules.itemsets + first_ids[rules.size],
                    antecedent_id=rules.antecedents + first_ids[rules.antecedent_size],
                    consequent_id=rules.consequents + first_ids[rules.consequent_size],
                    best_general_confidence=general,
                ).to_batches()
        return pa.Table.from_batches(batches, RULE_SCHEMA)
