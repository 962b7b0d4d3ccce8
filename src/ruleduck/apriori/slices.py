"""Cuts the lines into ranges of a key column, so that each basket falls in just one."""

import itertools
import math
from collections.abc import Iterator
from typing import Any

from ruleduck.engines import BYTES_PER_LINE, Engine
from ruleduck.sources.lines import Lines

# Lists cannot be spilled while they are collected, so lines are grouped a slice at a time.
LINES_PER_SLICE = 4_000_000
# Each slice rescans a source that is not stored in key order, so few are used if memory allows.
MOST_SLICES = 16
# Scans skip little by text, so text keys get larger slices.
TEXT_SLICES_JOINED = 8
TEXT_TYPES = ("varchar", "string")
SAMPLED_LINES_PER_SLICE = 60_000


def key_ranges(
    engine: Engine, lines: Lines, n_lines: int, key_type: str
) -> Iterator[tuple[str, dict[str, Any]]]:
    """Each is a column and its bounds. A source stored in key order skips what is outside."""
    size = LINES_PER_SLICE * (TEXT_SLICES_JOINED if key_type in TEXT_TYPES else 1)
    usual = math.ceil(n_lines / size)
    n_slices = max(min(usual, MOST_SLICES), math.ceil(n_lines * BYTES_PER_LINE / engine.memory))
    if n_slices <= 1:
        yield "", {}
        return
    column, cuts = _cuts(engine, lines, n_slices, n_lines)
    for low, high in itertools.pairwise([None, *cuts, None]):
        bounds = {"low": low, "high": high}
        yield column, {name: bound for name, bound in bounds.items() if bound is not None}


def _cuts(engine: Engine, lines: Lines, n_slices: int, n_lines: int) -> tuple[str, list[Any]]:
    """The key column that divides the lines best, and the values to cut it at."""
    (found,) = engine.fetch(
        "baskets/cuts",
        lines=lines,
        fractions=[part / n_slices for part in range(1, n_slices)],
        percentage=min(100, 100 * n_slices * SAMPLED_LINES_PER_SLICE / n_lines),
    ).to_pylist()
    cuts = {column: list(dict.fromkeys(values or ())) for column, values in found.items()}
    column = max(lines.basket_key, key=lambda name: len(cuts[name]))
    return column, cuts[column]
