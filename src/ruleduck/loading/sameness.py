"""Tells whether receipts that two sets of rows both have are the same sales."""

from dataclasses import dataclass
from enum import Enum, auto
from fractions import Fraction

from ruleduck.loading.keys import Key

# So few receipts may agree, or differ, by chance.
FEW_RECEIPTS = 2
# An export may cut a basket at either of its ends.
MOST_CUT_RECEIPTS = 2


class Sales(Enum):
    SAME = auto()
    OTHER = auto()
    UNCLEAR = auto()


@dataclass(frozen=True, kw_only=True)
class Evidence:
    """What the old and the new rows have in common. They share at least one receipt."""

    n_shared: int
    """The receipts that both have, by their store, day and number."""
    n_alike: int
    """Those of them that have the same items."""
    n_alike_at_once: int
    """Those that have the same items and the same time."""
    n_same: int
    """Those that are equal in every column."""
    n_cut: int
    """Those of which one side has only a part."""
    n_new_only: int
    """The receipts that only the new rows have."""
    n_old_lines: int
    """The old lines of the shared receipts."""
    n_new_lines: int
    """The new lines of the shared receipts."""
    n_matched_lines: int
    """The old lines whose receipt has their item again."""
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
        """The most lines that could have been matched."""
        return min(self.n_old_lines, self.n_new_lines)

    @property
    def alike_share(self) -> Fraction:
        return Fraction(self.n_alike, self.n_shared)

    @property
    def matched_share(self) -> Fraction:
        return Fraction(self.n_matched_lines, self.n_fewer_lines)


def under_one_name(found: Evidence, key: Key) -> Sales:
    """A file's receipts are the same sales as before, unless most of them have other items."""
    has_match = found.n_matched_lines > 0
    n_changed_lines = found.n_fewer_lines - found.n_matched_lines
    are_most_lines_matched = found.matched_share >= Fraction(3, 4)
    if key.is_by_day:
        return _same_if(has_match and (n_changed_lines <= 1 or are_most_lines_matched))

    are_most_alike = found.alike_share >= Fraction(2, 3)
    only_touches = found.n_shared == 1 and found.n_new_only > 0
    if found.is_at_other_times:
        # Either the numbers began again, a basket went on, or the clock was corrected.
        return Sales.UNCLEAR if are_most_alike and not only_touches else Sales.OTHER
    if only_touches and n_changed_lines > 0:
        # A basket that was open when one export was made goes on in the next.
        return Sales.OTHER if found.is_seam and not has_match else Sales.UNCLEAR
    if key.is_dated:
        # A number seldom recurs on the same day, so less has to agree.
        is_half_alike = found.alike_share >= Fraction(1, 2)
        return _same_if(found.n_shared <= FEW_RECEIPTS or is_half_alike or are_most_lines_matched)
    is_one_corrected = found.n_shared - found.n_alike == 1 and has_match
    return _same_if(are_most_alike or is_one_corrected)


def under_two_names(found: Evidence, key: Key) -> Sales:
    """Tills share receipt numbers, and a few baskets by chance, but not most of their baskets."""
    n_agreeing = found.n_same
    if key.has_clock or found.n_same >= FEW_RECEIPTS:
        n_agreeing += min(found.n_cut, MOST_CUT_RECEIPTS)
    is_beyond_chance = key.is_dated or found.n_same > FEW_RECEIPTS
    if is_beyond_chance and Fraction(n_agreeing, found.n_shared) >= Fraction(3, 4):
        return Sales.SAME
    if not key.is_dated and found.n_shared == 1 and not found.is_seam:
        return Sales.OTHER
    if key.is_by_day and found.matched_share >= Fraction(4, 5):
        return Sales.UNCLEAR
    if Fraction(found.n_alike_at_once, found.n_shared) > Fraction(1, 3):
        return Sales.UNCLEAR
    return Sales.OTHER


def _same_if(is_same: bool) -> Sales:
    return Sales.SAME if is_same else Sales.UNCLEAR
