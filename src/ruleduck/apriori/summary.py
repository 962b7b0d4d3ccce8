"""Sums a run up for the store: its thresholds, segments, items and levels, beside its rules."""

import json
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from ruleduck.apriori import thresholds
from ruleduck.apriori.baskets import Baskets, Census
from ruleduck.apriori.level_log import LevelReport
from ruleduck.apriori.rule_tables import RuleTables
from ruleduck.arrays import arrow_table
from ruleduck.journal import Journal, LeftOut
from ruleduck.lines.pipeline import Lines


@dataclass(frozen=True)
class Summary:
    baskets: Baskets
    """They have the settings and thresholds that the run ended with."""
    tables: RuleTables
    reports: Sequence[LevelReport]

    @property
    def min_count(self) -> int | None:
        """The threshold, if the segments that were mined share one."""
        min_counts = set(self.baskets.segments.min_counts.tolist()) - {thresholds.NEVER}
        if len(min_counts) == 1:
            return int(min_counts.pop())
        return self.baskets.settings.min_count

    def items(self, labels: pa.Table | None) -> pa.Table:
        """Return each item's name by rank, with its label."""
        names = self.baskets.items.distinct_names
        return arrow_table(place=np.arange(len(names)), item=names, label=labelled(names, labels))


def segment_rows(baskets: Baskets) -> pa.Table:
    """Return a row for each segment. One that was too small shows the count that was asked."""
    segments = baskets.segments
    asked = thresholds.min_counts(segments.n_baskets, baskets.settings.min_support or 0)
    return arrow_table(
        segment_id=np.arange(len(segments)),
        segment=segments.names,
        n_baskets=segments.n_baskets,
        min_count=np.where(segments.is_too_small, asked, segments.min_counts),
        n_items=baskets.n_frequent_items,
        is_too_small=segments.is_too_small,
    )


def facts_of_source(census: Census, lines: Lines, journal: Journal) -> dict[str, object]:
    """Return the columns of `runs` that say what was read, and note any rows without a key."""
    n_removed_rows = sum(each.n_rows for each in journal.left_out if each.n_baskets)
    if census.n_lines_without_key:
        journal.left_out.append(LeftOut("no_key", census.n_lines_without_key))
    return {
        "guessed": json.dumps(lines.guesses, ensure_ascii=False),
        "item_type": lines.item_type,
        "n_rows": census.n_lines + n_removed_rows,
        "n_skipped_rows": census.n_lines_without_key,
        "n_baskets": census.n_baskets,
        "n_empty_baskets": census.n_empty_baskets,
    }


def labelled(names: pa.ChunkedArray, labels: pa.Table | None) -> pa.ChunkedArray:
    """Return the label of each item, or its name if it has none."""
    if labels is None:
        return names
    import pyarrow.compute as pc  # It is slow to import, and most runs do without it.

    return pc.coalesce(labels["label"].take(pc.index_in(names, labels["item"])), names)
