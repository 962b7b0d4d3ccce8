"""Chooses the supports at which the search for the top rules is tried, from high to low."""

import numpy as np

from ruleduck.apriori.baskets import Baskets
from ruleduck.apriori.steering.budget import Budget, Ladder
from ruleduck.arrays import Flags, Ints

# No try goes below this fraction of a support that gave too few rules.
STEP = 3
# A careful try aims at this many times the itemsets of the one before.
AIMED_GROWTH = 4
# Each count this low has far more itemsets than the one above, so none is skipped.
LOW_COUNT = 5

# The first try's budget allows so many rules for each that is wanted, and no fewer in all.
TOP_RULES_PER_WANTED = 20
FEWEST_TOP_RULES = 100_000
# A budget that held a try back is this many times larger for the next.
BUDGET_GROWTH = 8


class Descent:
    """Closes in on the count of each segment's last wanted rule, which is called the answer.

    Every array here has a value for each segment. A try with a budget can aim far down, since the
    budget raises its support as needed. A *careful* try has none, and goes down by a short stride.
    """

    def __init__(self, baskets: Baskets, n_wanted: int) -> None:
        settings, n_segments = baskets.settings, len(baskets.segments)
        self._baskets = baskets
        self._best_item_counts = np.zeros(n_segments, np.int64)
        np.maximum.at(self._best_item_counts, baskets.items.segments, baskets.items.counts)

        self.lowest: Ints = np.maximum(baskets.segments.min_counts, settings.min_customers or 0)
        """No try may go below these."""
        self.floors: Ints = np.maximum(self._best_item_counts // STEP, self.lowest)
        """The next try is at these."""
        self._ceilings: Ints = np.maximum(self._best_item_counts, self.lowest)
        """The answer is at or below these."""
        self._refused: Ints = np.zeros(n_segments, np.int64)
        """A try at these gave too much. They are 0 if none has."""
        self._is_settled = np.zeros(n_segments, bool)

        self._most_rules = max(TOP_RULES_PER_WANTED * n_wanted * n_segments, FEWEST_TOP_RULES)
        self._was_raised = False
        """Whether a budget has ever held a try back."""
        self._is_careful = False
        self._strides = np.ones(n_segments, np.int64)
        self._n_itemsets_before = 0

    def budget(self) -> Budget | None:
        """Return the budget of the next try, or None if it is to have none."""
        if self._is_careful or not self._is_budget_within_limits:
            return None
        return Budget(self._baskets, self._most_rules, Ladder.of_counts(self._baskets, self.floors))

    def is_done(self, searched_at: Ints, reached: Ints) -> Flags:
        """Say which segments had enough rules in a try, or can go no lower.

        `reached` is the count of a segment's last wanted rule, or 0 if it had too few.
        """
        is_done: Flags = (reached > 0) | (searched_at == self.lowest)
        return is_done

    def after_too_few(self, searched_at: Ints, reached: Ints, n_itemsets: int) -> None:
        """Lower the floors of the segments that are not done."""
        is_settled = self._is_settled | self.is_done(searched_at, reached)
        if (is_settled != self._is_settled).any():
            self._refused[:] = 0  # A settled segment takes less room, which the others may use.
        self._is_settled = is_settled

        just_below = np.maximum(searched_at - 1, self.lowest)
        self._ceilings = np.minimum(self._ceilings, np.where(reached > 0, reached, just_below))

        is_raised = searched_at > self.floors
        if is_raised.any():
            self._was_raised = True
            self._most_rules *= BUDGET_GROWTH
        are_low = bool((self._ceilings[~is_settled] <= LOW_COUNT).all())
        self._is_careful = not self._is_budget_within_limits or (self._was_raised and are_low)

        if self._is_careful:
            floors = searched_at - self._next_strides(searched_at, n_itemsets)
        else:
            floors = np.where(is_raised, self.floors, self.floors // STEP)
        floors = np.where(self._refused > 0, np.maximum(floors, self._halfway()), floors)
        self.floors = np.where(is_settled, self._ceilings, floors.clip(self.lowest, self._ceilings))

    @property
    def may_go_back_up(self) -> bool:
        """Whether the answer may be above the floors. If not, a refusal there is final."""
        return bool((self.floors < self._ceilings).any())

    def after_refusal(self) -> None:
        """Raise the floors halfway to the ceilings."""
        self._refused = self.floors.copy()
        self.floors = self._halfway()

    @property
    def _is_budget_within_limits(self) -> bool:
        settings = self._baskets.settings
        return self._most_rules < min(settings.max_itemsets, settings.max_rules)

    def _next_strides(self, searched_at: Ints, n_itemsets: int) -> Ints:
        """Double the strides while the itemsets grow slowly, and halve them if they grow fast."""
        if self._n_itemsets_before:
            growth = n_itemsets / self._n_itemsets_before
            if growth <= AIMED_GROWTH / 2:
                self._strides *= 2
            elif growth > AIMED_GROWTH:
                self._strides //= 2
        self._n_itemsets_before = n_itemsets
        self._strides = np.maximum(np.minimum(self._strides, searched_at // STEP), 1)
        return self._strides

    def _halfway(self) -> Ints:
        gaps: Ints = np.maximum(self._ceilings - self._refused, 0)
        return self._ceilings - gaps // 2
