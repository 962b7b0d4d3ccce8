"""Tells whether receipts that two sets of rows both have are the same sales."""

from dataclasses import dataclass
from enum import Enum, auto

from ruleduck.loading.keys import Key

FEW_RECEIPTS = 2


class Sales(Enum):
    SAME = auto()
    OTHER = auto()
    UNCLEAR = auto()


@dataclass(frozen=True, kw_only=True)
class Evidence:
    """What the old and the new rows have in common. Lines are those of the shared receipts."""

    n_shared: int
    """Receipts with the same store, day and number."""
    n_alike: int
    """Those of them that have the same items."""
    n_alike_at_once: int
    """Those that also have the same time."""
    n_same: int
    """Those that are equal in every column."""
    n_cut: int
    """Those of which one side has only a part."""
    n_new_only: int
    n_old_lines: int
    n_new_lines: int
    n_matched_lines: int
    n_latest_lines: int
    """The lines of the old source's last content that are on the days of the new rows."""
    is_at_other_times: bool
    """Whether one side ends before the other begins."""
    is_seam: bool
    """Whether the only shared receipt ends one side and begins the other."""
    has_changed_end: bool
    """Whether the last receipt of the new rows is changed, and has not grown."""

    @property
    def n_fewer_lines(self) -> int:
        return min(self.n_old_lines, self.n_new_lines)


def under_one_name(found: Evidence, key: Key) -> Sales:
    """A file's receipts are the same sales as before, unless most of them have other items."""
    n_shared, n_matched = found.n_shared, found.n_matched_lines
    is_mostly_alike = 3 * found.n_alike >= 2 * n_shared
    touches = n_shared == 1 and found.n_new_only > 0
    if key.is_by_day:
        n_changed = found.n_fewer_lines - n_matched
        is_same = n_matched > 0 and n_changed <= max(1, found.n_fewer_lines / 4)
    elif found.is_at_other_times:
        # Either the numbers began again, a basket went on, or the clock was corrected.
        return Sales.UNCLEAR if is_mostly_alike and not touches else Sales.OTHER
    elif touches and n_matched < found.n_fewer_lines:
        return Sales.OTHER if found.is_seam and not n_matched else Sales.UNCLEAR
    elif key.is_dated:
        is_same = (
            n_shared <= FEW_RECEIPTS
            or 2 * found.n_alike >= n_shared
            or 4 * n_matched >= 3 * found.n_fewer_lines
        )
    else:
        is_same = is_mostly_alike or (n_shared - found.n_alike == 1 and n_matched > 0)
    return Sales.SAME if is_same else Sales.UNCLEAR


def under_two_names(found: Evidence, key: Key) -> Sales:
    """Tills share receipt numbers, and a few baskets by chance, but not most of their baskets."""
    n_agreeing = found.n_same
    if key.has_clock or found.n_same >= FEW_RECEIPTS:
        n_agreeing += min(found.n_cut, 2)  # An export cuts a basket at either end.
    has_enough = key.is_dated or found.n_same > FEW_RECEIPTS
    if has_enough and 4 * n_agreeing >= 3 * found.n_shared:
        return Sales.SAME
    if not key.is_dated and found.n_shared == 1 and not found.is_seam:
        return Sales.OTHER
    if key.is_by_day and found.n_matched_lines >= 0.8 * found.n_fewer_lines:
        return Sales.UNCLEAR
    return Sales.UNCLEAR if 3 * found.n_alike_at_once > found.n_shared else Sales.OTHER
