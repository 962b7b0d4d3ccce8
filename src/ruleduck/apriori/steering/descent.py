"""Chooses the supports at which the search for the top rules is tried, from high to low."""

import numpy as np

from ruleduck.arrays import Ints

# No try goes below this fraction of a support that gave too few rules.
STEP = 3
# A careful try aims at this many times the itemsets of the one before.
AIMED_GROWTH = 4
# Each count this low has far more itemsets than the one above, so none is skipped.
LOW_COUNT = 5


class Descent:
    """Every array has a count for each segment.

    The answer is at or below `ceilings`. So a refusal there is final, and any other is not.
    """

    def __init__(self, best: Ints, least: Ints) -> None:
        """`best` is the count of the commonest item, and `least` the lowest that is allowed."""
        self._least = least
        self.ceilings = np.maximum(best, least)
        self.floors = np.maximum(best // STEP, least)
        """Where to try next."""
        self.is_careful = False
        """Whether the tries now go down in short steps, with no budget."""
        self._was_raised = False
        self._is_settled = np.zeros(len(least), bool)
        self._refused = np.zeros(len(least), np.int64)
        self._strides = np.ones(len(least), np.int64)
        self._n_itemsets = 0

    def after_too_few(
        self, searched_at: Ints, reached: Ints, n_itemsets: int, has_budget: bool
    ) -> None:
        """`reached` is the count of a segment's last wanted rule, or 0 if it has too few.

        If the next try `has_budget`, which raises its support as needed, it can go far down.
        """
        is_settled = self._is_settled | (reached > 0) | (searched_at == self._least)
        if (is_settled != self._is_settled).any():
            self._refused[:] = 0  # A settled segment takes less room, which the others may use.
        self._is_settled = is_settled
        ceilings = np.where(reached > 0, reached, np.maximum(searched_at - 1, self._least))
        self.ceilings = np.minimum(self.ceilings, ceilings)

        is_raised = searched_at > self.floors
        self._was_raised |= bool(is_raised.any())
        is_low = (self.ceilings[~is_settled] <= LOW_COUNT).all()
        self.is_careful = not has_budget or bool(self._was_raised and is_low)
        if self.is_careful:
            floors = searched_at - self._next_strides(searched_at, n_itemsets)
        else:
            floors = np.where(is_raised, self.floors, self.floors // STEP)
        floors = np.where(self._refused > 0, np.maximum(floors, self._halfway()), floors)
        self.floors = np.where(is_settled, self.ceilings, floors.clip(self._least, self.ceilings))

    def after_refusal(self) -> bool:
        """Go back up, unless the answer cannot be any higher."""
        if (self.floors >= self.ceilings).all():
            return False
        self._refused = self.floors.copy()
        self.floors = self._halfway()
        return True

    def _next_strides(self, searched_at: Ints, n_itemsets: int) -> Ints:
        growth = n_itemsets / self._n_itemsets if self._n_itemsets else AIMED_GROWTH
        if growth <= AIMED_GROWTH / 2:
            self._strides *= 2
        elif growth > AIMED_GROWTH:
            self._strides //= 2
        self._strides = np.maximum(np.minimum(self._strides, searched_at // STEP), 1)
        self._n_itemsets = n_itemsets
        return self._strides

    def _halfway(self) -> Ints:
        gaps: Ints = np.maximum(self.ceilings - self._refused, 0)
        return self.ceilings - gaps // 2
