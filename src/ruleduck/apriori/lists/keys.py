"""Gives each basket's key, and each customer, a number that keeps it apart from all others.

An integer column is its own number, less its lowest value. Any other is looked up in a table of
its distinct values, which costs a pass over the lines.
"""

from collections.abc import Sequence
from dataclasses import dataclass

from ruleduck.engines import Engine
from ruleduck.lines.pipeline import Lines

LARGEST_NUMBER = 2**63 - 1


@dataclass(frozen=True)
class KeyNumbers:
    """The macros in `sql/apriori/lists/in_arrays/keys.sql` spell out what this describes."""

    columns: Sequence[str]
    table: str | None
    """The scratch table to look the columns up in. Without one, they are counted from `low`."""
    low: int = 0
    span: int = 0
    """How far apart the numbers of one value are, from one segment to the next."""


def number_keys(engine: Engine, lines: Lines, n_segments: int, item_bits: int) -> KeyNumbers:
    """Number the baskets, a segment at a time, so that an item's bits still fit beside each."""
    if len(lines.basket_key) == 1 and (ends := _ends(engine, lines, lines.basket_key[0])):
        low, high = ends
        span = high - low + 1
        if (span * n_segments) << item_bits <= LARGEST_NUMBER:
            return KeyNumbers(lines.key, None, low, span)
    return _looked_up(engine, lines, "keys", lines.key, ["segment"] if lines.segmented else [])


def number_customers(engine: Engine, lines: Lines) -> KeyNumbers:
    """Number the customers in order, so that a basket's lowest number is its first customer."""
    if (ends := _ends(engine, lines, "customer")) and ends[1] - ends[0] < LARGEST_NUMBER:
        return KeyNumbers(["customer"], None, ends[0])
    return _looked_up(engine, lines, "customers", ["customer"], ["customer"])


def _ends(engine: Engine, lines: Lines, column: str) -> tuple[int, int] | None:
    """Return the least and the greatest value of a column, if it holds integers that fit."""
    if "INT" not in lines.as_read.columns()[column]:
        return None
    found = engine.fetch("apriori/lists/in_arrays/ends", lines=lines.as_read.sql, column=column)
    low, high = found["low"][0].as_py() or 0, found["high"][0].as_py() or 0
    return (low, high) if max(-low, high) <= LARGEST_NUMBER else None


def _looked_up(
    engine: Engine, lines: Lines, table: str, columns: Sequence[str], order: Sequence[str]
) -> KeyNumbers:
    engine.keep(
        table, "apriori/lists/in_arrays/distinct", lines=lines, columns=columns, order=order
    )
    return KeyNumbers(columns, table)
