"""Refuses a file with no header whose rows may be baskets, and may as well be something else."""

import re
from collections.abc import Sequence
from itertools import chain, pairwise

from ruleduck.errors import InputError
from ruleduck.sources.files.cells import Row, reach

CODE = re.compile(r"[0-9]{1,40}")
# So many rows could not count up by ones, or be in order, by chance.
FEWEST_COUNTED_ROWS = 4
FEWEST_SORTED_ROWS = 8


def refuse_doubtful_baskets(rows: Sequence[Row], owner: str) -> None:
    if set(chain.from_iterable(rows)) == {"0", "1"}:
        raise InputError(f"{owner} has only 0 and 1, and no header; give --shape matrix or baskets")
    if _starts_with_keys(rows):
        advice = "--basket column1 if it is"
        if len(set(map(reach, rows))) == 1 and reach(rows[0]) > 2:
            advice += " (with --item, such as column2, if only one column holds items)"
        advice += ", or --shape baskets if every cell is an item"
        if _may_be_header(rows):
            advice += ", or --header yes if the first row names the columns"
        raise InputError(
            f"{owner} has no header, and its first column may be basket keys; give {advice}"
        )


def _may_be_header(rows: Sequence[Row]) -> bool:
    """Whether the first row spans the others, and starts with a word."""
    return len(rows[0]) >= max(map(reach, rows)) and not any(map(str.isdigit, rows[0][0]))


def _starts_with_keys(rows: Sequence[Row]) -> bool:
    """Whether the first column looks like basket keys or row numbers, and not like items."""
    firsts = [row[0] for row in rows]
    rest = {cell for row in rows for cell in row[1:] if cell}
    if not rest or len(rows) < 3:
        return False
    if all(map(CODE.fullmatch, firsts)) and _counts_rows(list(map(int, firsts))):
        return True
    if all(map(CODE.fullmatch, [*firsts, *rest])):
        return _numbers_start_with_keys([[int(cell) for cell in row if cell] for row in rows])
    if not rest.isdisjoint(firsts):  # An item may come anywhere in a row, and a key only first.
        return False
    if len(rows) >= 10 and min(map(reach, rows)) > 1:
        return True
    n_with_digits = sum(any(map(str.isdigit, first)) for first in firsts)
    return 2 * n_with_digits > len(rows)


def _counts_rows(numbers: Sequence[int]) -> bool:
    """Whether they run in order for longer than the first items of baskets would by chance.

    >>> _counts_rows([1, 2, 3, 4]), _counts_rows([1, 2, 5, 7]), _counts_rows(range(90, 0, -7))
    (True, False, True)
    """
    steps = {later - earlier for earlier, later in pairwise(numbers)}
    if steps == {1}:
        return len(numbers) >= FEWEST_COUNTED_ROWS
    return len(numbers) >= FEWEST_SORTED_ROWS and (min(steps) > 0 or max(steps) < 0)


def _numbers_start_with_keys(rows: Sequence[Sequence[int]]) -> bool:
    """Where items are numbers too, a key shows by how it repeats, or by how it does not."""
    firsts = [row[0] for row in rows]
    rest = [cell for row in rows for cell in row[1:]]
    n_keys = len(set(firsts))
    widths = {len(row) for row in rows}
    if widths == {2} and n_keys < len(rows) * 0.9:  # Each row is a key and one of its items.
        return True
    if len(rows) < FEWEST_SORTED_ROWS:
        return False
    if n_keys == len(rows):  # Each row is a key, which never comes again, and items, which do.
        return set(rest).isdisjoint(firsts) and 2 * len(set(rest)) < len(rest)
    # Lines of an order, an item and a quantity come in order of their key. So do sorted baskets,
    # but then each of them is sorted too.
    is_in_order = firsts == sorted(firsts) and n_keys >= FEWEST_COUNTED_ROWS
    return len(widths) == 1 and is_in_order and any(row != sorted(row) for row in rows)
