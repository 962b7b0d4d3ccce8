"""What makes a rule good, for each kind of model.

`stats` are those of a rule's rows, and `whole` those of all rows that are left. A rule's `cost` is
the length of its description in nats, which is about the gain that chance alone would offer a
search among so many rules.
"""

from abc import ABC, abstractmethod
from collections.abc import Sequence

import numpy as np

from ruleduck.arrays import Flags, Floats, Ints
from ruleduck.learning.examples.coded import Examples, Tally

# Rules are grown at this share of their cost. Pruning, which sees the whole model, is stricter.
GROWING = 2 / 3
# This is less than any real difference. Times a rule's size, it gives a tie to the larger rule.
TINY = 1e-9
# A variance is never taken for 0, since it is divided by, and its logarithm taken.
LEAST_VARIANCE = 1e-200
# Below about this many rows of its class, a rule gains more by size than by lift.
AMPLE_COVER = 30

# The places in `stats`, where one class is set against the rest.
OTHERS = 0
OWN = 1
# The places in `stats`, where rows are points. There is a sum for each dimension.
SIZE = 0
SQUARES = 1
FIRST_SUM = 2


def entropy(counts: Floats) -> Floats:
    """Return the nats that it takes to name the class of every row.

    Eight rows of two even classes take eight bits:

    >>> print(round(entropy(np.array([4.0, 4])) / np.log(2), 6))
    8.0
    """

    def x_log_x(x: Floats) -> Floats:
        return x * np.log(np.maximum(x, TINY))

    total: Floats = x_log_x(counts.sum(axis=0)) - x_log_x(counts).sum(axis=0)
    return total


def split_gain(part: Floats, whole: Floats) -> Floats:
    """Return the nats saved by knowing which rows are in the part."""
    return entropy(whole) - entropy(part) - entropy(whole - part)


class Objective(ABC):
    """Judges rules by the sums that its tally gathers. Further axes hold further rules."""

    tally: Tally

    @abstractmethod
    def score(self, stats: Floats, whole: Floats, cost: Floats) -> Floats:
        """Return what the search ranks a rule by. Higher is better."""

    @abstractmethod
    def misfit(self, groups: Floats) -> Floats:
        """Return the nats that the target still takes, given stats by groups of rows."""

    def is_worthwhile(self, stats: Floats, whole: Floats, cost: Floats) -> Flags:
        """Say whether setting a rule's rows apart from the rest saves more than the rule costs."""
        together = self.misfit(whole[:, None])
        apart = self.misfit(np.stack([stats, whole - stats], axis=1))
        gain = together - apart
        return gain > GROWING * cost + TINY

    def settled(self, rows: Ints) -> Ints:
        """Return those of the covered rows that later rules no longer see."""
        return rows


class _Classes(Objective):
    def misfit(self, groups: Floats) -> Floats:
        return np.asarray(entropy(groups).sum(axis=0))


class Purity(_Classes):
    """A list of classes prefers the rule with the least impurity and cost for each covered row."""

    def __init__(
        self, examples: Examples, heuristic: str, barred: int | None = None, caution: float = 1
    ) -> None:
        """No rule is sought for the `barred` class, which leaves it to the default.

        `caution` multiplies the cost, and so favours large rules over pure ones.
        """
        self.tally = examples.class_tally
        self._heuristic = heuristic
        self._barred = barred
        self._caution = caution

    def score(self, stats: Floats, whole: Floats, cost: Floats) -> Floats:
        size = stats.sum(axis=0)
        loss = self._impurity(stats, size) + self._caution * GROWING * cost
        score: Floats = TINY * size / whole.sum() - loss / size
        return score

    def _impurity(self, stats: Floats, size: Floats) -> Floats:
        leading = self._leading_count(stats)
        if self._heuristic == "minority":
            return size - leading
        is_gini = self._heuristic == "gini"
        impurity = size - (stats**2).sum(axis=0) / size if is_gini else entropy(stats)
        # These measures do not care which class leads, so a rule for the barred one is made
        # worse than any impurity could make it.
        is_for_barred = leading < stats.max(axis=0)
        return np.asarray(impurity + np.where(is_for_barred, size * len(stats), 0))

    def _leading_count(self, stats: Floats) -> Floats:
        """Return the count of the commonest class that is not barred."""
        if self._barred is None:
            return np.asarray(stats.max(axis=0, initial=0))
        # Slices spare a copy of the stats, which are many.
        before, after = stats[: self._barred], stats[self._barred + 1 :]
        return np.asarray(np.maximum(before.max(axis=0, initial=0), after.max(axis=0, initial=0)))

    def is_worthwhile(self, stats: Floats, whole: Floats, cost: Floats) -> Flags:
        pays = super().is_worthwhile(stats, whole, cost)
        if self._barred is not None:  # The barred class must be rarer here than in the whole.
            pays &= stats[self._barred] * whole.sum() < whole[self._barred] * stats.sum(axis=0)
        # Without pruning, any rule will do while classes are mixed: parity gains nothing at first.
        is_mixed = whole.max() < whole.sum()
        return np.asarray(pays | ((cost == 0) & is_mixed))


class _OneClass(_Classes):
    """Sets one class against the rest. A rule settles only the rows of that class."""

    def __init__(self, examples: Examples, label: int) -> None:
        self.tally = Tally((examples.labels == label).astype(np.int8), 2, [examples.weights])

    def is_worthwhile(self, stats: Floats, whole: Floats, cost: Floats) -> Flags:
        is_richer: Flags = stats[OWN] * whole[OTHERS] > whole[OWN] * stats[OTHERS]
        return is_richer & super().is_worthwhile(stats, whole, cost)

    def settled(self, rows: Ints) -> Ints:
        return rows.compress(self.tally.labels[rows] == OWN)


class Precision(_OneClass):
    """A set prefers the rule with the largest share of one class, drawn towards a prior.

    Every heuristic adds `m` imaginary rows, of which the `prior` share is of that class.
    """

    def __init__(self, examples: Examples, label: int, heuristic: str, m: float) -> None:
        super().__init__(examples, label)
        counts = examples.class_counts
        self._prior, self._m = {
            "precision": (0, 0),
            "laplace": (1 / len(counts), len(counts)),
            "m-estimate": (counts[label] / counts.sum(), m),
        }[heuristic]

    def score(self, stats: Floats, whole: Floats, cost: Floats) -> Floats:
        own = stats[OWN]
        credited = own + self._m * self._prior - GROWING * cost
        estimate = credited / (stats.sum(axis=0) + self._m)
        return np.where(own > 0, estimate + TINY * own / whole.sum(), -np.inf)


class Enrichment(_OneClass):
    """One class of many prefers the log of its lift, less the cost, for each of its covered rows.

    A rare class needs several conditions before its share is large, but each multiplies its lift.
    """

    def score(self, stats: Floats, whole: Floats, cost: Floats) -> Floats:
        own = stats[OWN]
        lift = own / stats.sum(axis=0) * (whole.sum() / whole[OWN])
        gain = own * np.log(lift) - GROWING * cost
        return np.where(own > 0, gain / (own + AMPLE_COVER), -np.inf)


class _Squares(Objective):
    """Judges rows as points, by their squared distances from the mean of their group."""

    def __init__(self, examples: Examples, points: Sequence[Floats]) -> None:
        weights = examples.weights
        centred = [each - np.average(each, weights=weights) for each in points]
        squares = sum((each**2 for each in centred), np.zeros(len(weights)))
        self.tally = Tally(
            examples.labels, 1, [weights, *(weights * each for each in (squares, *centred))]
        )
        self._total = max(float(squares @ weights), LEAST_VARIANCE)

    @staticmethod
    def _squares(stats: Floats) -> Floats:
        """Return the sum of the squared distances of a group's rows from their own mean."""
        explained = (stats[FIRST_SUM:] ** 2).sum(axis=0) / np.maximum(stats[SIZE], TINY)
        error: Floats = stats[SQUARES] - explained
        return np.maximum(error, 0)


class Shift(_Squares):
    """A list of numbers prefers the mean that is most surely far from that of the rows left."""

    def __init__(self, examples: Examples, numbers: Floats, resolution: float) -> None:
        """Errors below the `resolution` are taken for rounding."""
        super().__init__(examples, [numbers])
        self._least_variance = max(resolution**2, LEAST_VARIANCE)

    def score(self, stats: Floats, whole: Floats, cost: Floats) -> Floats:
        size = stats[SIZE]
        deviation = np.sqrt(self._squares(whole) / whole[SIZE] + self._least_variance)
        shift = np.abs(stats[FIRST_SUM] / size - whole[FIRST_SUM] / whole[SIZE]) / deviation
        shift_by_luck = np.sqrt(2 * cost / size)
        score: Floats = shift - shift_by_luck + TINY * size / whole[SIZE]
        return score

    def misfit(self, groups: Floats) -> Floats:
        size = groups[SIZE].sum(axis=0)
        variance = self._squares(groups).sum(axis=0) / size + self._least_variance
        return np.asarray(size / 2 * np.log(variance))

    def is_worthwhile(self, stats: Floats, whole: Floats, cost: Floats) -> Flags:
        has_spread = self._squares(whole) > whole[SIZE] * self._least_variance
        return np.asarray(super().is_worthwhile(stats, whole, cost) & has_spread)


class Compactness(_Squares):
    """Clusters prefer the rule with the least spread and cost for each covered row.

    Any cut of a continuous column is significant, so here fit and cost are shares of the variance.
    """

    def score(self, stats: Floats, whole: Floats, cost: Floats) -> Floats:
        score: Floats = -(self.misfit(stats[:, None]) + cost) / stats[SIZE]
        return score

    def misfit(self, groups: Floats) -> Floats:
        return np.asarray(self._squares(groups).sum(axis=0) / self._total)

    def is_worthwhile(self, stats: Floats, whole: Floats, cost: Floats) -> Flags:
        """A cluster pays its whole cost even while it is grown."""
        return super().is_worthwhile(stats, whole, cost / GROWING)
