"""How interesting a subgroup is. Each quality states a bound on that of any part of a subgroup."""

import math
from abc import ABC, abstractmethod
from collections.abc import Sequence

import numpy as np

from ruleduck.arrays import Flags, Floats
from ruleduck.learning.examples.coded import Examples, Tally

# Sums that are taken in another order differ by less than this share.
ROUNDING = 1e-9


class Quality(ABC):
    """Its stats start with the number of rows that are low in the target, and that are high."""

    tally: Tally

    def __init__(self, examples: Examples, target: Floats, measures: Sequence[Floats]) -> None:
        weights = examples.weights
        self.n_rows, self.mean = float(weights.sum()), float(np.average(target, weights=weights))
        self._has_known = examples.strata is not None
        measures = [weights, *measures]
        if examples.strata is not None:
            excess = weights * (target - self.mean)
            expected = np.bincount(examples.strata, excess) / np.bincount(examples.strata, weights)
            measures += [excess, weights * expected[examples.strata]]
        self.tally = Tally((target > self.mean).astype(np.int8), 2, measures)

    @abstractmethod
    def value(self, stats: Floats) -> Floats: ...

    @abstractmethod
    def bound(self, stats: Floats) -> Floats: ...

    @abstractmethod
    def stands_out(self, stats: Floats) -> Flags:
        """Whether the rows, at their full weight, differ from the whole in the way sought."""

    @abstractmethod
    def p_value(self, stats: Floats) -> float:
        """The chance that as many rows, drawn at random, are as unusual."""

    def unexpectedness(self, stats: Floats) -> Floats | float:
        """The share of the difference from the whole that the known conditions do not explain."""
        if not self._has_known:
            return 1
        excess, expected = stats[-4] + stats[-3], stats[-2] + stats[-1]
        share = 1 - expected / np.where(excess == 0, 1, excess)
        return np.where(excess == 0, 0, share.clip(0, 1).round(9))


class ClassQuality(Quality):
    """It rises with the true positives, and falls with the false."""

    def __init__(
        self, examples: Examples, target: Floats, fading: Floats | None, g: float, min_count: int
    ) -> None:
        """`fading` is the weight that each row has left, if it is a positive."""
        super().__init__(examples, target, [] if fading is None else [examples.weights * fading])
        self._tp, self._g, self._min_count = 1 if fading is None else 3, g, min_count
        totals = self.tally.total(examples.rows)
        self._negatives, self._positives = float(totals[0]), float(totals[self._tp])
        # Each quality is scaled by the true totals, so that scores compare however rows have faded.
        self._all_positives = float(totals[1])

    @abstractmethod
    def of(self, tp: Floats, fp: Floats | float) -> Floats: ...

    def value(self, stats: Floats) -> Floats:
        return self.of(stats[self._tp], stats[0])

    def bound(self, stats: Floats) -> Floats:
        """At best, a part keeps all the positives, and just enough negatives to be large enough."""
        return self.of(stats[self._tp], np.maximum(self._min_count - stats[1], 0))

    def stands_out(self, stats: Floats) -> Flags:
        return np.asarray(stats[1] * self._negatives > stats[0] * self._all_positives)

    def _excess(self, tp: Floats, fp: Floats | float) -> Floats:
        """Exact in whole numbers, so that equal subgroups tie."""
        return tp * self._negatives - fp * self._positives

    def p_value(self, stats: Floats) -> float:
        """Fisher's exact test, one-sided."""
        fp, tp, positives, negatives = stats[0], stats[1], self._positives, self._negatives
        first = _log_choose(positives, tp) + _log_choose(negatives, fp)
        first -= _log_choose(positives + negatives, tp + fp)
        more = np.arange(min(positives - tp, fp))
        ratios = (
            (positives - tp - more) * (fp - more) / (tp + more + 1) / (negatives - fp + more + 1)
        )
        return float(np.exp(first + np.cumsum(np.log(np.append(1, ratios)))).sum())


def _log_choose(n: float, k: float) -> float:
    return math.lgamma(n + 1) - math.lgamma(k + 1) - math.lgamma(n - k + 1)


class WeightedRelativeAccuracy(ClassQuality):
    def of(self, tp: Floats, fp: Floats | float) -> Floats:
        return self._excess(tp, fp) / self.n_rows**2


class Generalisation(ClassQuality):
    def of(self, tp: Floats, fp: Floats | float) -> Floats:
        return tp / (fp + self._g)


class Lift(ClassQuality):
    def of(self, tp: Floats, fp: Floats | float) -> Floats:
        return tp / (tp + fp) * (self.n_rows / self._all_positives)


class ChiSquare(ClassQuality):
    """Negative where the positives are too few."""

    def of(self, tp: Floats, fp: Floats | float) -> Floats:
        everyone, excess = self._positives + self._negatives, self._excess(tp, fp)
        spread = np.maximum((tp + fp) * (everyone - tp - fp), 1e-9)
        value: Floats = excess * np.abs(excess) / spread
        return value * (self.n_rows / self._all_positives / self._negatives)


CLASS_QUALITIES: dict[str, type[ClassQuality]] = {
    "wracc": WeightedRelativeAccuracy,
    "qg": Generalisation,
    "lift": Lift,
    "chi-square": ChiSquare,
}


class MeanShift(Quality):
    """The square root of the size, times the distance of the mean from the overall mean."""

    def __init__(
        self, examples: Examples, target: Floats, fading: Floats | None, direction: str
    ) -> None:
        weights = examples.weights
        shifts = target - np.average(target, weights=weights)
        faded = shifts if fading is None else shifts * fading
        measures = [weights * faded, weights * faded**2]
        if fading is not None:
            measures.append(weights * shifts)
        super().__init__(examples, target, measures)
        self._true_sums = (2, 3) if fading is None else (6, 7)
        self._direction, self._variance = direction, float(np.average(shifts**2, weights=weights))

    def value(self, stats: Floats) -> Floats:
        shift: Floats = (stats[2] + stats[3]) / np.sqrt(stats[0] + stats[1])
        return {"high": shift, "low": -shift, "both": np.abs(shift)}[self._direction]

    def stands_out(self, stats: Floats) -> Flags:
        """The true mean must be off the same way as the faded one, and by more than rounding."""
        below, above = (stats[place] for place in self._true_sums)
        way = np.sign(stats[2] + stats[3])
        noise = ROUNDING * math.sqrt(self._variance) * (stats[0] + stats[1])
        return np.asarray(way * (above + below) > noise)

    def bound(self, stats: Floats) -> Floats:
        """By Cauchy and Schwarz, on the rows that lie on one side of the mean."""
        squares = {"high": stats[5], "low": stats[4], "both": np.maximum(stats[4], stats[5])}
        return np.asarray(np.sqrt(np.maximum(squares[self._direction], 0)))

    def p_value(self, stats: Floats) -> float:
        """A z-test, with the subgroup's own variance if larger, so one outlier proves nothing."""
        size = stats[0] + stats[1]
        shift, squares = (stats[2] + stats[3]) / size, (stats[4] + stats[5]) / size
        own = (squares - shift**2) * size / (size - 1) if size > 1 else math.inf
        variance = max(own, self._variance) / size * (self.n_rows - size) / (self.n_rows - 1)
        tail = math.erfc(abs(shift) / math.sqrt(2 * variance))
        return tail if self._direction == "both" else tail / 2
