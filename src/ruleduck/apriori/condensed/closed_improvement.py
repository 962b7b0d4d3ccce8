"""The best confidence of a rule's more general rules, without visiting its antecedent's subsets.

Subsets with the same closure have the same confidence, so it is enough to visit the closed
itemsets below the antecedent's closure that can be built with no item of the consequent.
"""

import numpy as np

from ruleduck.apriori.condensed.closures import Closures
from ruleduck.arrays import Floats, Ints, distinct_rows, ranges, runs_within

RULES_PER_GROUP = 1 << 17
# A consequent is taken to visit at least this share of the closed itemsets.
VISITED_SHARE = 1 / 64
UNREACHED = -1.0


class Lattice:
    """The closed itemsets from small to large, and the steps by which each is reached."""

    def __init__(self, closures: Closures, standing_for: Ints) -> None:
        self._closures = closures
        generators = np.flatnonzero(standing_for == np.arange(len(standing_for)))
        self._generators = generators[np.argsort(closures.closure_sizes[generators], kind="stable")]
        self._sizes = closures.closure_sizes[self._generators]
        numbers = np.full(len(standing_for) + 1, -1)
        numbers[self._generators] = np.arange(len(generators))
        self._closed_of = numbers[standing_for]

        sources, targets = numbers[closures.sources], self._closed_of[closures.targets]
        steps = np.flatnonzero(~closures.keeps_count & (sources >= 0) & (targets >= 0))
        steps = steps[np.argsort(targets[steps], kind="stable")]
        self._sources, self._items = sources[steps], closures.items[steps]
        self._starts = np.searchsorted(targets[steps], np.arange(len(generators) + 1))

    def best_general_confidence(self, antecedents: Ints, sizes: Ints, consequents: Ints) -> Floats:
        """Each rule comes as its antecedent's generator and size, and its consequent's items."""
        closures = self._closures
        own = (
            closures.counts[closures.walk(antecedents, consequents)] / closures.counts[antecedents]
        )
        # An antecedent that is no generator has a subset with its own confidence.
        best = np.where(closures.sizes[antecedents] == sizes, 0, own)
        is_open = best < 1
        if is_open.any():
            below = self._best_below(self._closed_of[antecedents[is_open]], consequents[is_open])
            best[is_open] = np.maximum(best[is_open], below)
        return best

    def _best_below(self, closed: Ints, consequents: Ints) -> Floats:
        distinct, numbers = distinct_rows(consequents)
        order, n_rules = np.argsort(numbers, kind="stable"), np.bincount(numbers)
        starts, best = np.cumsum([0, *n_rules]), np.empty(len(numbers))
        weights = np.maximum(n_rules, len(self._generators) * VISITED_SHARE)
        for run in runs_within(weights, RULES_PER_GROUP):
            rules = order[starts[run.start] : starts[run.stop]]
            asked = closed[rules] * len(distinct[run]) + numbers[rules] - run.start
            best[rules] = self._solve(asked, distinct[run])
        return best

    def _solve(self, asked: Ints, consequents: Ints) -> Floats:
        """A key is a closed itemset with a consequent. Gives the best confidence below each."""
        closures, width = self._closures, len(consequents)
        waves, waiting = [], np.unique(asked)
        while len(waiting):
            size = self._sizes[waiting[-1] // width]
            cut = np.searchsorted(waiting, np.searchsorted(self._sizes, size) * width)
            waves.append(waiting[cut:])
            waiting = np.union1d(waiting[:cut], self._steps_into(waves[-1], consequents)[1])

        keys = np.concatenate([asked[:0], *reversed(waves)])
        closed, places = np.divmod(keys, width)
        generators = self._generators[closed]
        unions = closures.walk(generators, consequents[places])
        own = closures.counts[unions] / closures.counts[generators]
        below = np.full(len(keys), UNREACHED)
        best, start = np.where(closures.sizes[generators] == 0, own, UNREACHED), 0
        for wave in reversed(waves):
            here = slice(start, start + len(wave))
            owners, earlier = self._steps_into(wave, consequents)
            np.maximum.at(below[here], owners, best[np.searchsorted(keys, earlier)])
            best[here] = np.where(below[here] < 0, best[here], np.maximum(below[here], own[here]))
            start += len(wave)
        return below.take(np.searchsorted(keys, asked))

    def _steps_into(self, keys: Ints, consequents: Ints) -> tuple[Ints, Ints]:
        """Each step that adds no item of the consequent: its key's place, and the key it leaves."""
        closed, places = np.divmod(keys, len(consequents))
        n_steps = self._starts[closed + 1] - self._starts[closed]
        steps, owners = ranges(self._starts[closed], n_steps), np.arange(len(keys)).repeat(n_steps)
        usable = (consequents[places[owners]] != self._items[steps, None]).all(axis=1)
        steps, owners = steps[usable], owners[usable]
        return owners, self._sources[steps] * len(consequents) + places[owners]
