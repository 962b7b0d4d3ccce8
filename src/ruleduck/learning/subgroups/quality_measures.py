"""How unusual a subgroup is: the choices of `--quality`.

Each quality also states a *bound*, which no part of a subgroup can exceed. The exact search does
not refine a subgroup whose bound is too low for the ranking.

Qualities are computed from `stats`, the sums over a subgroup's rows (see `Tally`). Further axes
hold further subgroups, so that thousands are judged at once. The example below has 100 rows, of
which 20 are positives, and a subgroup with 10 true and 5 false positives:

>>> examples = Examples([], np.empty((0, 2)), weights=np.array([80.0, 20]), labels=np.arange(2))
>>> for name, kind in CLASS_QUALITIES.items():
...     quality = kind(examples, target=np.array([0.0, 1]), fading=None, g=1, min_count=1)
...     print(f"{name}: {quality.of(tp=np.array(10), fp=5):.2f}")
wracc: 0.07
qg: 1.67
lift: 3.33
chi-square: 24.02
"""

import math
from abc import ABC, abstractmethod
from dataclasses import dataclass

import numpy as np

from ruleduck.arrays import Flags, Floats
from ruleduck.learning.examples.coded import Examples, Tally

# Sums that are taken in another order differ by less than this share.
ROUNDING = 1e-9


@dataclass(frozen=True)
class Sum:
    """Reads one of the sums in `stats`, which is kept apart for low rows and high rows.

    A row is *high* if its target is above the mean. For a class, those are the positives.

    >>> stats = np.array([5, 10])
    >>> print(ROWS.low(stats), ROWS.high(stats), ROWS.total(stats))
    5 10 15
    """

    place: int

    def low(self, stats: Floats) -> Floats:
        low: Floats = stats[2 * self.place]
        return low

    def high(self, stats: Floats) -> Floats:
        high: Floats = stats[2 * self.place + 1]
        return high

    def total(self, stats: Floats) -> Floats:
        return self.low(stats) + self.high(stats)


ROWS = Sum(0)
"""The number of rows, which is the first sum of every quality."""


class Quality(ABC):
    """A measure of subgroups, with the tally that gathers the sums that it needs."""

    def __init__(self, examples: Examples, target: Floats) -> None:
        weights = examples.weights
        self.n_rows = float(weights.sum())
        self.mean = float(np.average(target, weights=weights))
        self._measures = [weights]
        is_high = (target > self.mean).astype(np.int8)
        self.tally = Tally(is_high, n_labels=2, measures=self._measures)

        self._has_known = examples.strata is not None
        if examples.strata is not None:
            # The known conditions lead one to expect of each row the mean excess of its stratum.
            excess = weights * (target - self.mean)
            expected = np.bincount(examples.strata, excess) / np.bincount(examples.strata, weights)
            self._excess = self._summed(excess)
            self._expected_excess = self._summed(weights * expected[examples.strata])

    def _summed(self, measure: Floats) -> Sum:
        """Have the tally sum one more number of each row, and return the way to read that sum."""
        self._measures.append(measure)
        return Sum(len(self._measures) - 1)

    @abstractmethod
    def value(self, stats: Floats) -> Floats:
        """Return the subgroup's quality. Higher is more unusual."""

    @abstractmethod
    def bound(self, stats: Floats) -> Floats:
        """Return a quality that no part of the subgroup can exceed."""

    @abstractmethod
    def stands_out(self, stats: Floats) -> Flags:
        """Say whether the rows, at their full weight, differ from the whole in the way sought."""

    @abstractmethod
    def p_value(self, stats: Floats) -> float:
        """Return the chance that as many rows, drawn at random, are as unusual."""

    def unexpectedness(self, stats: Floats) -> Floats | float:
        """Return the share of the difference from the whole that `--known` does not explain."""
        if not self._has_known:
            return 1
        excess = self._excess.total(stats)
        explained = self._expected_excess.total(stats) / np.where(excess == 0, 1, excess)
        # Rounding lets a subgroup that is wholly explained come out as exactly 0.
        unexplained = (1 - explained).clip(0, 1).round(9)
        return np.where(excess == 0, 0, unexplained)


class ClassQuality(Quality):
    """A quality that rises with the true positives (tp), and falls with the false ones (fp)."""

    def __init__(
        self, examples: Examples, target: Floats, fading: Floats | None, g: float, min_count: int
    ) -> None:
        """With `--diverse`, `fading` is the weight that each row has left. Only positives fade."""
        super().__init__(examples, target)
        self._g = g
        self._min_count = min_count
        self._faded_rows = ROWS if fading is None else self._summed(examples.weights * fading)
        totals = self.tally.total(examples.rows)
        self._negatives = float(ROWS.low(totals))
        self._faded_positives = float(self._faded_rows.high(totals))
        # Each quality is scaled by the true totals, so that scores compare however rows have faded.
        self._positives = float(ROWS.high(totals))

    @abstractmethod
    def of(self, tp: Floats, fp: Floats | float) -> Floats:
        """Return the quality of a subgroup with these counts."""

    def value(self, stats: Floats) -> Floats:
        return self.of(tp=self._faded_rows.high(stats), fp=ROWS.low(stats))

    def bound(self, stats: Floats) -> Floats:
        """At best, a part keeps all the positives, and just enough negatives to be large enough."""
        fewest_negatives = np.maximum(self._min_count - ROWS.high(stats), 0)
        return self.of(tp=self._faded_rows.high(stats), fp=fewest_negatives)

    def stands_out(self, stats: Floats) -> Flags:
        """The subgroup must hold a larger share of the positives than of the negatives."""
        return np.asarray(ROWS.high(stats) * self._negatives > ROWS.low(stats) * self._positives)

    def _surplus(self, tp: Floats, fp: Floats | float) -> Floats:
        """Return the positives beyond those that chance would give, times the number of rows.

        This form stays in whole numbers, so that equal subgroups tie exactly.
        """
        return tp * self._negatives - fp * self._faded_positives

    def p_value(self, stats: Floats) -> float:
        """Fisher's exact test, one-sided: the chance of drawing this many positives, or more."""
        tp, fp = float(ROWS.high(stats)), float(ROWS.low(stats))
        positives, negatives = self._faded_positives, self._negatives
        log_of_exactly_tp = _log_choose(positives, tp) + _log_choose(negatives, fp)
        log_of_exactly_tp -= _log_choose(positives + negatives, tp + fp)
        # Each further term swaps a negative for a positive, and is a multiple of the one before.
        swaps = np.arange(min(positives - tp, fp))
        ways_to_swap = (positives - tp - swaps) * (fp - swaps)
        ratios = ways_to_swap / (tp + swaps + 1) / (negatives - fp + swaps + 1)
        log_terms = log_of_exactly_tp + np.cumsum(np.log(np.append(1, ratios)))
        return float(np.exp(log_terms).sum())


def _log_choose(n: float, k: float) -> float:
    return math.lgamma(n + 1) - math.lgamma(k + 1) - math.lgamma(n - k + 1)


class WeightedRelativeAccuracy(ClassQuality):
    """The subgroup's share of the rows, times the amount by which its rate exceeds the whole's.

    Size and rate count alike, so it finds large subgroups.
    """

    def of(self, tp: Floats, fp: Floats | float) -> Floats:
        return self._surplus(tp, fp) / self.n_rows**2


class Generalisation(ClassQuality):
    """The quotient tp / (fp + g). A larger g forgives more false positives, and favours size."""

    def of(self, tp: Floats, fp: Floats | float) -> Floats:
        return tp / (fp + self._g)


class Lift(ClassQuality):
    """The subgroup's rate of positives, divided by the whole's. It takes no account of size."""

    def of(self, tp: Floats, fp: Floats | float) -> Floats:
        return tp / (tp + fp) * (self.n_rows / self._positives)


class ChiSquare(ClassQuality):
    """Pearson's statistic for subgroup against class, made negative where positives are too few."""

    def of(self, tp: Floats, fp: Floats | float) -> Floats:
        everyone = self._faded_positives + self._negatives
        surplus = self._surplus(tp, fp)
        inside_times_outside = np.maximum((tp + fp) * (everyone - tp - fp), 1e-9)
        value: Floats = surplus * np.abs(surplus) / inside_times_outside
        return value * (self.n_rows / self._positives / self._negatives)


CLASS_QUALITIES: dict[str, type[ClassQuality]] = {
    "wracc": WeightedRelativeAccuracy,
    "qg": Generalisation,
    "lift": Lift,
    "chi-square": ChiSquare,
}


class MeanShift(Quality):
    """The square root of the size, times the distance of the mean from the overall mean.

    The error of a mean shrinks with that root, so this ranks subgroups as a z-test would.
    A row's *shift* is its target less the overall mean.
    """

    def __init__(
        self, examples: Examples, target: Floats, fading: Floats | None, direction: str
    ) -> None:
        """With `--diverse`, `fading` is the share of its shift that each row has left."""
        super().__init__(examples, target)
        weights = examples.weights
        shifts = target - self.mean
        faded = shifts if fading is None else shifts * fading
        self._shifts = self._summed(weights * faded)
        self._squares = self._summed(weights * faded**2)
        self._true_shifts = self._shifts if fading is None else self._summed(weights * shifts)
        self._direction = direction
        self._variance = float(np.average(shifts**2, weights=weights))

    def value(self, stats: Floats) -> Floats:
        shift: Floats = self._shifts.total(stats) / np.sqrt(ROWS.total(stats))
        if self._direction == "high":
            return shift
        if self._direction == "low":
            return -shift
        return np.abs(shift)

    def stands_out(self, stats: Floats) -> Flags:
        """The true mean must be off the same way as the faded one, and by more than rounding."""
        way = np.sign(self._shifts.total(stats))
        noise = ROUNDING * math.sqrt(self._variance) * ROWS.total(stats)
        return np.asarray(way * self._true_shifts.total(stats) > noise)

    def bound(self, stats: Floats) -> Floats:
        """The best part has only rows from one side of the mean.

        By Cauchy and Schwarz, the sum of n shifts, divided by the root of n, is at most the root
        of the sum of their squares.
        """
        if self._direction == "high":
            squares = self._squares.high(stats)
        elif self._direction == "low":
            squares = self._squares.low(stats)
        else:
            squares = np.maximum(self._squares.low(stats), self._squares.high(stats))
        return np.asarray(np.sqrt(np.maximum(squares, 0)))

    def p_value(self, stats: Floats) -> float:
        """A z-test, with the subgroup's own variance if larger, so one outlier proves nothing."""
        size = float(ROWS.total(stats))
        mean_shift = float(self._shifts.total(stats)) / size
        mean_square = float(self._squares.total(stats)) / size
        own_variance = (mean_square - mean_shift**2) * size / (size - 1) if size > 1 else math.inf
        variance = max(own_variance, self._variance)
        # The rows are drawn without replacement, so a large subgroup's mean varies less.
        variance_of_mean = variance / size * (self.n_rows - size) / (self.n_rows - 1)
        both_tails = math.erfc(abs(mean_shift) / math.sqrt(2 * variance_of_mean))
        return both_tails if self._direction == "both" else both_tails / 2
