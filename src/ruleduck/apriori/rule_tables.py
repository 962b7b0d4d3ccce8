"""Holds itemsets and rules as Arrow tables, with the rows that a store keeps."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from ruleduck.arrays import Flags, Ints, owners_of, paired, ranges, to_arrow, to_numpy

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


class ItemLists(NamedTuple):
    """The items of several itemsets, end to end, and how many each itemset has."""

    ranks: Ints
    sizes: Ints


@dataclass(frozen=True)
class RuleTables:
    """An itemset's id is its row, and its items are the ranks of their names, in order.

    An itemset that is not kept is there only because a rule may have it for a side.
    """

    itemsets: pa.Table
    rules: pa.Table
    evidence: pa.Table | None = None
    """It has a row for each itemset that was traced to its baskets."""
    verdicts: pa.Table | None = None
    """It has a row for each rule that was tested."""
    side_revenues: pa.Table | None = None
    """It has a row for each rule, if there is revenue."""
    differences: pa.Table | None = None
    """It has a row for each item or rule that is stronger in its segment than elsewhere."""

    @classmethod
    def from_parts(cls, itemsets: Iterable[pa.Table], rules: Iterable[pa.Table]) -> "RuleTables":
        return cls(_stacked(itemsets, ITEMSET_SCHEMA), _stacked(rules, RULE_SCHEMA))

    @property
    def n_kept(self) -> int:
        return sum(chunk.true_count for chunk in self.itemsets["is_kept"].chunks)

    @property
    def sizes(self) -> Ints:
        """The number of items in each itemset."""
        return np.diff(to_numpy(self._item_lists.offsets)).astype(np.int32)

    def where(self, is_chosen: Flags) -> "RuleTables":
        """Keep only some of the rules."""
        if is_chosen.all():
            return self
        return replace(self, rules=self.rules.filter(to_arrow(is_chosen)))

    def with_customers(self, fewest: int) -> "RuleTables":
        """Keep the rules that enough customers stand behind. The evidence must be there."""
        assert self.evidence is not None
        has_enough = to_numpy(self.evidence["customers"]) >= fewest
        itemsets = to_numpy(self.evidence["itemset_id"])[has_enough]
        return self.where(np.isin(to_numpy(self.rules["itemset_id"]), itemsets))

    def of_rules(self, column: str, part: str = "itemset_id") -> Ints:
        """Look up a column of each rule's itemset, or of the side whose id is in `part`."""
        return to_numpy(self.itemsets[column]).take(to_numpy(self.rules[part]))

    def items(self, itemsets: Ints) -> ItemLists:
        offsets = to_numpy(self._item_lists.offsets)
        starts = offsets.take(itemsets)
        sizes = offsets.take(itemsets + 1) - starts
        return ItemLists(to_numpy(self._item_lists.values).take(ranges(starts, sizes)), sizes)

    def codes(self, itemsets: Ints, coder: Callable[[Ints, Ints], Ints]) -> tuple[Ints, Ints]:
        """Return the itemsets' item codes end to end, each rarest first, and their sizes."""
        ranks, sizes = self.items(itemsets)
        codes = coder(self._segments.take(itemsets).repeat(sizes), ranks)
        # One sort orders the codes within every itemset, and the cast drops the itemset's number.
        return np.sort(paired(owners_of(sizes), codes)).astype(np.int32), sizes

    def hold_only(self, is_allowed: Flags) -> Flags:
        """Say which itemsets have none but the allowed items."""
        starts = to_numpy(self._item_lists.offsets)[:-1]
        return np.logical_and.reduceat(is_allowed.take(to_numpy(self._item_lists.values)), starts)

    def stored_itemsets(self, stored_ids: Ints) -> pa.Table:
        """Return the itemsets that a store needs, with the id that it has for each item's rank."""
        rows = self.itemsets
        if self.n_kept < len(rows):
            rows = rows.filter(to_arrow(self._is_stored()))
        lists = []
        for chunk in rows["item_ids"].chunks:
            ids = stored_ids.astype(np.int32).take(to_numpy(chunk.values))
            lists.append(pa.LargeListArray.from_arrays(chunk.offsets, to_arrow(ids)))
        field = ITEMSET_SCHEMA.field("item_ids")
        position = ITEMSET_SCHEMA.get_field_index("item_ids")
        return rows.set_column(position, field, pa.chunked_array(lists, field.type))

    def _is_stored(self) -> Flags:
        """A store has the itemsets that are kept, the single items, and the sides of rules."""
        is_stored = to_numpy(self.itemsets["is_kept"].cast(pa.int8())).astype(bool)
        is_stored |= self.sizes == 1
        is_stored[to_numpy(self.rules["antecedent_id"])] = True
        is_stored[to_numpy(self.rules["consequent_id"])] = True
        return is_stored

    @cached_property
    def _segments(self) -> Ints:
        return to_numpy(self.itemsets["segment_id"])

    @cached_property
    def _item_lists(self) -> pa.LargeListArray:
        return self.itemsets["item_ids"].combine_chunks()


def _stacked(parts: Iterable[pa.Table], schema: pa.Schema) -> pa.Table:
    empty = pa.Table.from_batches([], schema)  # There may be no parts.
    return pa.concat_tables([empty, *parts])
