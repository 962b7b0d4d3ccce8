"""The lists in a scratch table on Spark, with a row for each basket."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pyarrow as pa

from ruleduck.apriori.covers import BASE
from ruleduck.apriori.lists import MONEY_UNITS, Projection, mask_places
from ruleduck.arrays import Flags, Ints, arrow_table, to_numpy
from ruleduck.engines import Engine, Subquery
from ruleduck.lines.pipeline import Lines
from ruleduck.settings.mining import Settings

# The pairs of a basket with more items are counted by several tasks.
HEADS_PER_TASK = 500
# The baskets of a commoner head get their positions from several tasks.
BASKETS_PER_TASK = 1_000_000
SIGNATURE_BITS = 64


class LinesOnCluster:
    def __init__(self, engine: Engine, lines: Lines, settings: Settings) -> None:
        self._engine = engine
        self._lines = lines
        self._settings = settings
        census = engine.fetch("apriori/lists/on_cluster/census", lines=lines)
        self.n_baskets: Ints = to_numpy(census["n_baskets"])
        self.n_empty_baskets = int(to_numpy(census["n_empty_baskets"]).sum())

    def coded(self, codes: Ints, places: Ints, n_masks: int) -> "ClusterLists":
        numbers = np.flatnonzero(codes >= 0).astype(np.int32)
        masks, places_in_mask = mask_places(places)
        bits = {
            f"bit_{mask}": (masks == mask).astype(np.int64) << places_in_mask
            for mask in range(n_masks)
        }
        coded = arrow_table(number=numbers, code=codes[numbers], **bits)
        if self._settings.has_evidence:
            inputs = {"lines": self._lines, "settings": self._settings, "money_units": MONEY_UNITS}
            self._engine.keep(
                "evidence_baskets", "apriori/lists/on_cluster/evidence_baskets", **inputs
            )
            inputs["coded"] = coded
            self._engine.keep("evidence_lines", "apriori/lists/on_cluster/evidence_lines", **inputs)
        with_sizes = self._settings.adjust_for_size
        return self._lists("baskets", coded=coded, n_masks=n_masks, with_sizes=with_sizes)

    def whole(self) -> "ClusterLists":
        return self._lists("whole_baskets", n_masks=0, with_sizes=False)

    def pooled(self, codes: Ints) -> "ClusterLists":
        numbers = np.flatnonzero(codes >= 0).astype(np.int32)
        coded = arrow_table(number=numbers, code=codes[numbers], bit_0=np.zeros(len(numbers), int))
        return self._lists("pooled_baskets", coded=coded, n_masks=1, with_sizes=True)

    def _lists(self, table: str, **inputs: Any) -> "ClusterLists":
        inputs |= {"lines": self._lines, "collects_lists": True, "with_row_ids": True}
        self._engine.keep(table, "apriori/lists/on_cluster/baskets", **inputs)
        return ClusterLists(self._engine, table, self._lines.key)

    def n_shared_baskets(self) -> int:
        (shared,) = self._engine.fetch("apriori/lists/on_cluster/shared").to_pylist()
        return int(shared["n_baskets"])


@dataclass(frozen=True)
class ClusterLists:
    engine: Engine
    table: str
    key: Sequence[str]

    @cached_property
    def most_items(self) -> int:
        found = self.engine.fetch("apriori/lists/on_cluster/most_items", table=self.table)
        return found["size"][0].as_py() or 0

    def lines(self, with_pairs: bool) -> Subquery:
        return Subquery("apriori/lists/on_cluster/lines", {"table": self.table})

    def tails(self, heads: pa.Table) -> Subquery:
        return Subquery("apriori/lists/on_cluster/tails", self._by_head(heads))

    def keep_item_covers(self, wanted: pa.Table, width: int) -> None:
        self.engine.keep(
            BASE,
            "apriori/lists/on_cluster/item_covers",
            table=self.table,
            wanted=wanted,
            segmented="segment" in self.key,
            width=width,
        )

    def keep_pair_covers(self, pairs: Projection, width: int) -> None:
        masks, places = pairs.masks, pairs.bit_places
        heads, first_pairs = np.unique(pairs.heads, return_index=True)
        is_rare = pairs.is_rare

        def bits_by_head(is_chosen: Flags, bit_places: Ints) -> Ints:
            return np.bitwise_or.reduceat(is_chosen.astype(np.int64) << bit_places, first_pairs)

        by_head = arrow_table(
            head=heads,
            n_tasks=np.maximum.reduceat(pairs.head_counts, first_pairs) // BASKETS_PER_TASK + 1,
            signature=bits_by_head(is_rare, pairs.partners % SIGNATURE_BITS),
            last_rare=np.maximum.reduceat(np.where(is_rare, pairs.partners, 0), first_pairs),
            **{
                f"partners_{mask}": bits_by_head(masks == mask, places)
                for mask in range(pairs.n_masks)
            },
        )
        wanted = arrow_table(
            itemset=pairs.itemsets,
            head=pairs.heads,
            partner=pairs.partners,
            mask=masks,
            partner_bit=1 << places,
        )
        shape = {"n_masks": pairs.n_masks, "has_rare": bool(is_rare.any())}
        self.engine.keep(
            "projected", "apriori/lists/on_cluster/project", **self._by_head(by_head), **shape
        )
        self.engine.keep(
            BASE, "apriori/lists/on_cluster/pair_covers", pairs=wanted, width=width, **shape
        )
        self.engine.drop("projected")

    def longest(self, most: int, among: Ints | None = None) -> list[dict[str, Any]]:
        inputs: dict[str, Any] = {"key": self.key, "most": most, "is_narrowed": among is not None}
        if among is not None:
            inputs["among"] = arrow_table(item=among)
        found = self.engine.fetch("apriori/lists/on_cluster/longest", table=self.table, **inputs)
        return list(found.to_pylist())

    def count_by_size(self) -> pa.Table:
        return self.engine.fetch("apriori/lists/on_cluster/by_size", table=self.table)

    def count_items_by_class(self, codes: Ints, class_of_size: Ints) -> Ints:
        return self.count_itemsets_by_class([codes[:, np.newaxis]], class_of_size)

    def count_itemsets_by_class(self, itemsets: Sequence[Ints], class_of_size: Ints) -> Ints:
        size = max(codes.shape[1] for codes in itemsets)
        # In order, so that the baskets to look through are those of the rarest item.
        padded = [
            np.pad(np.sort(codes), [(0, 0), (0, size - codes.shape[1])], "edge")
            for codes in itemsets
        ]
        rows = np.concatenate(padded).astype(np.int32)
        columns = {f"item_{place}": codes for place, codes in enumerate(rows.T)}
        sizes = np.arange(len(class_of_size), dtype=np.int32)
        found = self.engine.fetch(
            "apriori/lists/on_cluster/by_class",
            table=self.table,
            size=size,
            itemsets=arrow_table(itemset=np.arange(len(rows)), **columns),
            classes=arrow_table(whole_size=sizes, size_class=class_of_size),
        )
        counts = np.zeros((len(rows), class_of_size[-1] + 1), np.int64)
        cells = to_numpy(found["itemset"]), to_numpy(found["size_class"])
        counts[cells] = to_numpy(found["n_baskets"])
        return counts

    def keep_evidence(self, codes: Ints) -> None:
        """They were made with the lists, while the lines were at hand."""

    def drop_evidence(self) -> None:
        """They stay, since a search for the top rules may need them again."""

    def _by_head(self, heads: pa.Table) -> dict[str, Any]:
        """Return the inputs of a step that takes each basket once for each of these heads."""
        codes = to_numpy(heads["head"])
        return {
            "table": self.table,
            "heads": heads,
            "first": int(codes[0]),
            "last": int(codes[-1]),
            "heads_per_task": HEADS_PER_TASK if self.most_items > HEADS_PER_TASK else None,
        }
