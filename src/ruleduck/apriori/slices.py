"""Cuts the lines into slices that are grouped one at a time, with each basket in just one.

Grouping is fastest when a basket's lines lie together and a slice can be read by itself. A table
that is stored in key order is cut where it is. Otherwise its lines are coded and sorted first.
"""

import itertools
import math
from collections.abc import Iterator, Sequence
from typing import Any

from ruleduck.engines import BYTES_PER_LINE, Engine
from ruleduck.lines.pipeline import Lines

# Lists cannot be spilled while they are collected.
LINES_PER_SLICE = 4_000_000
# Up to so many slices, one pass over baskets that lie together is faster than sorting.
SLICES_IN_ONE_PASS = 8
# Scans skip little by text.
TEXT_TYPES = ("varchar", "string")
SAMPLED_LINES_PER_SLICE = 60_000
# The share of neighbouring lines that are of different baskets, where baskets lie together.
MOST_CHANGES = 0.6

Slice = dict[str, Any]
ALL_LINES: Slice = {"column": "", "values": {}}


def line_slices(engine: Engine, lines: Lines, n_lines: int, key_type: str) -> Iterator[Slice]:
    """Yield, for each slice, the inputs that `apriori/baskets/baskets` needs for it."""
    n_for_memory = math.ceil(n_lines * BYTES_PER_LINE / engine.memory)
    n_slices = max(math.ceil(n_lines / LINES_PER_SLICE), n_for_memory)
    if n_slices <= 1 or engine.is_distributed:
        yield ALL_LINES
        return
    orders = engine.fetch(
        "apriori/baskets/order",
        lines=lines,
        fractions=[part / n_slices for part in range(1, n_slices)],
        percentage=min(100, 100 * n_slices * SAMPLED_LINES_PER_SLICE / n_lines),
    ).to_pylist()[0]
    changes = orders.pop("changes") or 0
    cuts = {name: list(dict.fromkeys(found or ())) for name, found in orders.items()}
    column = max(cuts, key=lambda name: len(cuts[name]))
    is_in_key_order = key_type not in TEXT_TYPES and 2 * len(cuts[column]) >= n_slices
    if is_in_key_order:
        yield from _between(cuts[column], column)
    elif changes <= MOST_CHANGES and n_for_memory == 1 and n_slices <= SLICES_IN_ONE_PASS:
        yield ALL_LINES
    else:
        inputs = {"lines": lines, "n_slices": n_slices, "on_disk": n_for_memory > 1}
        engine.keep("sorted_lines", "apriori/baskets/sorted_lines", **inputs)
        yield from _between(range(1, n_slices), "slice")
        engine.drop("sorted_lines")


def _between(cuts: Sequence[Any], column: str) -> Iterator[Slice]:
    """Yield the slices of a column between its cuts. The first and the last are open-ended."""
    for low, high in itertools.pairwise([None, *cuts, None]):
        bounds = {name: at for name, at in (("low", low), ("high", high)) if at is not None}
        yield {"column": column, "values": bounds}
