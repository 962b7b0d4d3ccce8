"""Itemsets and rules as the rows that a store keeps."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pyarrow as pa

from ruleduck.arrays import Flags, Ints, ranges, to_arrow, to_numpy

ITEMSET_SCHEMA = pa.schema(
    {
        "itemset_id": pa.int32(),
        "segment_id": pa.int32(),
        "item_ids": pa.large_list(pa.int32()),
        "count": pa.int64(),
        "is_closed": pa.bool_(),
        "is_maximal": pa.bool_(),
        "is_generator": pa.bool_(),
        "is_kept": pa.bool_(),
    }
)
RULE_SCHEMA = pa.schema(
    {
        "itemset_id": pa.int32(),
        "antecedent_id": pa.int32(),
        "consequent_id": pa.int32(),
        "best_general_confidence": pa.float64(),
    }
)
SIDES = ("antecedent_id", "consequent_id")


@dataclass(frozen=True)
class Patterns:
    """An itemset's id is its row, and its items are the ranks of their names, in order.

    An itemset that is not kept is there only because a rule may have it for a side.
    """

    itemsets: pa.Table
    rules: pa.Table
    evidence: pa.Table | None = None
    """For the itemsets of rules."""

    @classmethod
    def of(cls, itemsets: Iterable[pa.Table], rules: Iterable[pa.Table]) -> "Patterns":
        def joined(parts: Iterable[pa.Table], schema: pa.Schema) -> pa.Table:
            return pa.concat_tables([pa.Table.from_batches([], schema), *parts])

        return cls(joined(itemsets, ITEMSET_SCHEMA), joined(rules, RULE_SCHEMA))

    @property
    def n_kept(self) -> int:
        return sum(chunk.true_count for chunk in self.itemsets["is_kept"].chunks)

    def where(self, chosen: Flags) -> "Patterns":
        """With only some of the rules."""
        return self if chosen.all() else replace(self, rules=self.rules.filter(to_arrow(chosen)))

    def of_rules(self, column: str, part: str = "itemset_id") -> Ints:
        """A column of each rule's itemset, or of one of its sides."""
        return to_numpy(self.itemsets[column]).take(to_numpy(self.rules[part]))

    def items(self, itemsets: Ints) -> tuple[Ints, Ints]:
        """The items of some itemsets end to end, and how many each has."""
        starts, ranks = self._flat
        sizes = starts.take(itemsets + 1) - starts.take(itemsets)
        return ranks.take(ranges(starts.take(itemsets), sizes)), sizes

    def hold_only(self, allowed: Flags) -> Flags:
        """Which itemsets have no other items."""
        starts, ranks = self._flat
        return np.logical_and.reduceat(allowed.take(ranks), starts[:-1])

    def stored_itemsets(self, stored_ids: Ints) -> pa.Table:
        """Single items, and those that are kept or that a rule needs, in the store's item ids."""
        rows = self.itemsets
        if self.n_kept < len(rows):
            is_needed = to_numpy(rows["is_kept"].cast(pa.int8())).astype(bool)
            is_needed |= np.diff(self._flat[0]) == 1
            for side in SIDES:
                is_needed[to_numpy(self.rules[side])] = True
            rows = rows.filter(to_arrow(is_needed))
        lists = [
            pa.LargeListArray.from_arrays(
                chunk.offsets, to_arrow(stored_ids.astype(np.int32).take(to_numpy(chunk.values)))
            )
            for chunk in rows["item_ids"].chunks
        ]
        field = ITEMSET_SCHEMA.field("item_ids")
        return rows.set_column(2, field, pa.chunked_array(lists, field.type))

    @cached_property
    def _flat(self) -> tuple[Ints, Ints]:
        lists = self.itemsets["item_ids"].combine_chunks()
        return to_numpy(lists.offsets), to_numpy(lists.values)
