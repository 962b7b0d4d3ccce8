"""All that a search found, with its segments and items as rows."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from ruleduck.apriori import thresholds
from ruleduck.apriori.baskets import Baskets
from ruleduck.apriori.patterns import Patterns
from ruleduck.apriori.search import LevelReport
from ruleduck.arrays import arrow_table


@dataclass(frozen=True)
class Found:
    baskets: Baskets
    """With the thresholds that the result has."""
    patterns: Patterns
    reports: Sequence[LevelReport]

    @property
    def min_count(self) -> int | None:
        """The threshold, if the segments that were mined share one."""
        min_counts = set(self.baskets.segments.min_counts.tolist()) - {thresholds.NEVER}
        return min_counts.pop() if len(min_counts) == 1 else self.baskets.settings.min_count

    def segments(self) -> pa.Table:
        segments, items = self.baskets.segments, self.baskets.items
        is_frequent = items.counts >= segments.min_counts.take(items.segments)
        is_too_small = segments.min_counts == thresholds.NEVER
        asked = thresholds.min_counts(segments.n_baskets, self.baskets.settings.min_support or 0)
        return arrow_table(
            segment_id=np.arange(len(segments)),
            segment=segments.names,
            n_baskets=segments.n_baskets,
            min_count=np.where(is_too_small, asked, segments.min_counts),
            n_items=np.bincount(items.segments[is_frequent], minlength=len(segments))
            + items.n_passed_over,
            is_too_small=is_too_small,
        )

    def items(self, labels: pa.Table | None) -> pa.Table:
        """Each name by rank, with its label. A group of items has none but its name."""
        names = shown = self.baskets.items.distinct_names
        if labels is not None:
            import pyarrow.compute as pc

            shown = pc.coalesce(labels["label"].take(pc.index_in(names, labels["item"])), names)
        return arrow_table(place=np.arange(len(names)), item=names, label=shown)
