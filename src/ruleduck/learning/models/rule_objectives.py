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
TINY = 1e-9
# Below about this many rows of its class, a rule gains more by size than by lift.
AMPLE_COVER = 30


def entropy(counts: Floats) -> Floats:
    """The nats that it takes to name the class of every row."""

    def x_log_x(x: Floats) -> Floats:
        return x * np.log(np.maximum(x, TINY))

    total: Floats = x_log_x(counts.sum(axis=0)) - x_log_x(counts).sum(axis=0)
    return total


def split_gain(part: Floats, whole: Floats) -> Floats:
    """The nats saved by knowing which rows are in the part."""
    return entropy(whole) - entropy(part) - entropy(whole - part)


class Objective(ABC):
    tally: Tally

    @abstractmethod
    def score(self, stats: Floats, whole: Floats, cost: Floats) -> Floats:
        """Higher is better."""

    @abstractmethod
    def misfit(self, groups: Floats) -> Floats:
        """The nats that the target still takes. The axis after the stats has the groups of rows."""

    def is_worthwhile(self, stats: Floats, whole: Floats, cost: Floats) -> Flags:
        gain = self.misfit(whole[:, None]) - self.misfit(np.stack([stats, whole - stats], axis=1))
        return gain > GROWING * cost + TINY

    def settled(self, rows: Ints) -> Ints:
        """Those of the covered rows that later rules no longer see."""
        return rows


class _Classes(Objective):
    def misfit(self, groups: Floats) -> Floats:
        return np.asarray(entropy(groups).sum(axis=0))


class Purity(_Classes):
    """For a list of classes: the least impurity and cost for each covered row."""

    def __init__(
        self, examples: Examples, heuristic: str, barred: int | None = None, caution: float = 1
    ) -> None:
        """No rule is sought for the `barred` class, which leaves it to the default.

        `caution` multiplies the cost, and so favours large rules over pure ones.
        """
        self.tally = Tally(examples.labels, len(examples.classes), [examples.weights])
        self._heuristic, self._barred, self._caution = heuristic, barred, caution

    def score(self, stats: Floats, whole: Floats, cost: Floats) -> Floats:
        size, barred = stats.sum(axis=0), len(stats) if self._barred is None else self._barred
        leading = np.maximum(
            *(e.max(axis=0, initial=0) for e in (stats[:barred], stats[barred + 1 :]))
        )
        if self._heuristic == "minority":
            impurity = size - leading
        else:
            is_gini = self._heuristic == "gini"
            impurity = size - (stats**2).sum(axis=0) / size if is_gini else entropy(stats)
            impurity += (leading < stats.max(axis=0)) * size * len(stats)
        score: Floats = (
            TINY * size / whole.sum() - (impurity + self._caution * GROWING * cost) / size
        )
        return score

    def is_worthwhile(self, stats: Floats, whole: Floats, cost: Floats) -> Flags:
        found = super().is_worthwhile(stats, whole, cost)
        if self._barred is not None:
            found &= stats[self._barred] * whole.sum() < whole[self._barred] * stats.sum(axis=0)
        # Without pruning, any rule will do while classes are mixed: parity gains nothing at first.
        return np.asarray(found | ((cost == 0) & (whole.max() < whole.sum())))


class _OneClass(_Classes):
    """Stats are the rows of all other classes, and of this one, which alone a rule settles."""

    def __init__(self, examples: Examples, label: int) -> None:
        self.tally = Tally((examples.labels == label).astype(np.int8), 2, [examples.weights])

    def is_worthwhile(self, stats: Floats, whole: Floats, cost: Floats) -> Flags:
        is_richer: Flags = stats[1] * whole[0] > whole[1] * stats[0]
        return is_richer & super().is_worthwhile(stats, whole, cost)

    def settled(self, rows: Ints) -> Ints:
        return rows.compress(self.tally.labels[rows] == 1)


class Precision(_OneClass):
    """For one class of a set: its share of the covered rows, drawn towards a prior."""

    def __init__(self, examples: Examples, label: int, heuristic: str, m: float) -> None:
        super().__init__(examples, label)
        counts = examples.class_counts
        self._prior, self._m = {
            "precision": (0, 0),
            "laplace": (1 / len(counts), len(counts)),
            "m-estimate": (counts[label] / counts.sum(), m),
        }[heuristic]

    def score(self, stats: Floats, whole: Floats, cost: Floats) -> Floats:
        estimate = (stats[1] + self._m * self._prior - GROWING * cost) / (
            stats.sum(axis=0) + self._m
        )
        return np.where(stats[1] > 0, estimate + TINY * stats[1] / whole.sum(), -np.inf)


class Enrichment(_OneClass):
    """For one class of many: the log of its lift, less the cost, for each of its covered rows.

    A rare class needs several conditions before its share is large, but each multiplies its lift.
    """

    def score(self, stats: Floats, whole: Floats, cost: Floats) -> Floats:
        lift = stats[1] / stats.sum(axis=0) * (whole.sum() / whole[1])
        gain = stats[1] * np.log(lift) - GROWING * cost
        return np.where(stats[1] > 0, gain / (stats[1] + AMPLE_COVER), -np.inf)


class _Squares(Objective):
    """Stats are the size, the sum of squared lengths, and the sum along each dimension."""

    def __init__(self, examples: Examples, points: Sequence[Floats]) -> None:
        weights = examples.weights
        centred = [each - np.average(each, weights=weights) for each in points]
        squares = sum((each**2 for each in centred), np.zeros(len(weights)))
        self.tally = Tally(
            examples.labels, 1, [weights, *(weights * each for each in (squares, *centred))]
        )
        self._total = max(float(squares @ weights), 1e-200)

    @staticmethod
    def _squares(stats: Floats) -> Floats:
        error: Floats = stats[1] - (stats[2:] ** 2).sum(axis=0) / np.maximum(stats[0], TINY)
        return np.maximum(error, 0)


class Shift(_Squares):
    """For a list of numbers: the mean that is most surely far from that of the rows left."""

    def __init__(self, examples: Examples, numbers: Floats, resolution: float) -> None:
        """Errors below the `resolution` are taken for rounding."""
        super().__init__(examples, [numbers])
        self._least_variance = max(resolution**2, 1e-200)

    def score(self, stats: Floats, whole: Floats, cost: Floats) -> Floats:
        deviation = np.sqrt(self._squares(whole) / whole[0] + self._least_variance)
        shift = np.abs(stats[2] / stats[0] - whole[2] / whole[0]) / deviation
        score: Floats = shift - np.sqrt(2 * cost / stats[0]) + TINY * stats[0] / whole[0]
        return score

    def misfit(self, groups: Floats) -> Floats:
        size = groups[0].sum(axis=0)
        variance = self._squares(groups).sum(axis=0) / size + self._least_variance
        return np.asarray(size / 2 * np.log(variance))

    def is_worthwhile(self, stats: Floats, whole: Floats, cost: Floats) -> Flags:
        has_spread = self._squares(whole) > whole[0] * self._least_variance
        return np.asarray(super().is_worthwhile(stats, whole, cost) & has_spread)


class Compactness(_Squares):
    """For clusters: the least spread and cost for each covered row.

    Any cut of a continuous column is significant, so here fit and cost are shares of the variance.
    """

    def score(self, stats: Floats, whole: Floats, cost: Floats) -> Floats:
        score: Floats = -(self.misfit(stats[:, None]) + cost) / stats[0]
        return score

    def misfit(self, groups: Floats) -> Floats:
        return np.asarray(self._squares(groups).sum(axis=0) / self._total)

    def is_worthwhile(self, stats: Floats, whole: Floats, cost: Floats) -> Flags:
        return super().is_worthwhile(stats, whole, cost / GROWING)
