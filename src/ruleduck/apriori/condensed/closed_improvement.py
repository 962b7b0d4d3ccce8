"""Does what `improvement` does, for a rule whose antecedent has too many subsets to list.

Subsets with the same closure have the same confidence, so it is enough to visit the closed
itemsets below the antecedent's closure that can be built with no item of the consequent.
"""

from typing import NamedTuple

import numpy as np

from ruleduck.apriori.condensed.closures import Closures
from ruleduck.arrays import Floats, Ints, distinct_rows, owners_of, ranges, runs_within

RULES_PER_GROUP = 1 << 17
# A consequent is taken to visit at least this share of the closed itemsets.
VISITED_SHARE = 1 / 64
# This stands for the confidence of an itemset that cannot be built without the consequent.
UNREACHED = -1.0


class _StepsBack(NamedTuple):
    """The steps that lead into some visits."""

    owners: Ints
    """For each step, the place among those visits of the one that it leads into."""
    earlier: Ints
    """For each step, the visit that it comes from."""


class Lattice:
    """The closed itemsets, numbered from small to large, and the steps by which each is reached.

    A *visit* is a closed itemset as the antecedent for one of a group of consequents. It is written
    as one number: the closed itemset times the number of consequents, plus the consequent's place.
    """

    def __init__(self, closures: Closures, representatives: Ints) -> None:
        """`representatives` has, for each generator, the one that stands for its closure, or -1."""
        self._closures = closures
        generators = np.flatnonzero(representatives == np.arange(len(representatives)))
        by_size = np.argsort(closures.closure_sizes[generators], kind="stable")
        self._generator_of_closed = generators[by_size]
        self._size_of_closed = closures.closure_sizes[self._generator_of_closed]
        n_closed = len(generators)

        # There is one cell to spare at the end, so that looking up -1 gives -1.
        closed_of_representative = np.full(len(representatives) + 1, -1)
        closed_of_representative[self._generator_of_closed] = np.arange(n_closed)
        self._closed_of_generator = closed_of_representative[representatives]

        # These are the steps from one closed itemset to a larger one, in order of the larger.
        sources = closed_of_representative[closures.steps.sources]
        targets = self._closed_of_generator[closures.steps.targets]
        steps = np.flatnonzero(~closures.keeps_count & (sources >= 0) & (targets >= 0))
        steps = steps[np.argsort(targets[steps], kind="stable")]
        self._step_sources = sources[steps]
        self._step_items = closures.steps.items[steps]
        self._first_step_into = np.searchsorted(targets[steps], np.arange(n_closed + 1))

    def best_general_confidence(
        self, antecedents: Ints, antecedent_sizes: Ints, consequents: Ints
    ) -> Floats:
        """Each rule comes as its antecedent's generator and size, and a row of consequent items."""
        own_confidences = self._confidences(antecedents, consequents)
        # An antecedent that is no generator has a subset with its own confidence.
        is_generator = self._closures.sizes[antecedents] == antecedent_sizes
        best = np.where(is_generator, 0, own_confidences)
        is_open = best < 1
        if is_open.any():
            closed = self._closed_of_generator[antecedents[is_open]]
            below = self._best_below(closed, consequents[is_open])
            best[is_open] = np.maximum(best[is_open], below)
        return best

    def _confidences(self, generators: Ints, consequents: Ints) -> Floats:
        counts = self._closures.counts
        return counts[self._closures.walk(generators, consequents)] / counts[generators]

    def _best_below(self, closed: Ints, consequents: Ints) -> Floats:
        """Work through the rules a few consequents at a time, to bound memory."""
        distinct, consequent_of_rule = distinct_rows(consequents)
        by_consequent = np.argsort(consequent_of_rule, kind="stable")
        n_rules = np.bincount(consequent_of_rule)
        first_rule = np.cumsum([0, *n_rules])
        weights = np.maximum(n_rules, len(self._generator_of_closed) * VISITED_SHARE)

        best = np.empty(len(closed))
        for run in runs_within(weights, RULES_PER_GROUP):
            group = distinct[run]
            rules = by_consequent[first_rule[run.start] : first_rule[run.stop]]
            visits = closed[rules] * len(group) + (consequent_of_rule[rules] - run.start)
            best[rules] = self._best_below_visits(visits, group)
        return best

    def _best_below_visits(self, asked: Ints, consequents: Ints) -> Floats:
        """Pass the best confidence up from the smallest closed itemsets to those asked about."""
        waves = self._waves_below(asked, consequents)
        visits = np.concatenate(waves)
        closed, places = np.divmod(visits, len(consequents))
        generators = self._generator_of_closed[closed]
        own_confidences = self._confidences(generators, consequents[places])

        # `best` includes a visit's own confidence, and `best_below` does not. At first, only the
        # closure of the empty antecedent has been reached.
        best_below = np.full(len(visits), UNREACHED)
        best = np.where(self._closures.sizes[generators] == 0, own_confidences, UNREACHED)
        start = 0
        for wave in waves:
            here = slice(start, start + len(wave))
            steps = self._steps_into(wave, consequents)
            from_earlier = best[np.searchsorted(visits, steps.earlier)]
            np.maximum.at(best_below[here], steps.owners, from_earlier)
            is_reached = best_below[here] != UNREACHED
            with_own = np.maximum(best_below[here], own_confidences[here])
            best[here] = np.where(is_reached, with_own, best[here])
            start = here.stop
        return best_below.take(np.searchsorted(visits, asked))

    def _waves_below(self, asked: Ints, consequents: Ints) -> list[Ints]:
        """List the visits from which the asked ones are reached, in order: a wave for each size."""
        n_consequents = len(consequents)
        waves = []
        waiting = np.unique(asked)
        while len(waiting):
            largest_size = self._size_of_closed[waiting[-1] // n_consequents]
            first_closed = np.searchsorted(self._size_of_closed, largest_size)
            cut = np.searchsorted(waiting, first_closed * n_consequents)
            smaller, wave = waiting[:cut], waiting[cut:]
            waves.append(wave)
            waiting = np.union1d(smaller, self._steps_into(wave, consequents).earlier)
        return waves[::-1]

    def _steps_into(self, visits: Ints, consequents: Ints) -> _StepsBack:
        """Find the steps into some visits, except those that add an item of the consequent."""
        closed, places = np.divmod(visits, len(consequents))
        n_steps = self._first_step_into[closed + 1] - self._first_step_into[closed]
        steps = ranges(self._first_step_into[closed], n_steps)
        owners = owners_of(n_steps)

        added_items = self._step_items[steps, np.newaxis]
        is_usable = (consequents[places[owners]] != added_items).all(axis=1)
        steps, owners = steps[is_usable], owners[is_usable]
        earlier = self._step_sources[steps] * len(consequents) + places[owners]
        return _StepsBack(owners, earlier)
