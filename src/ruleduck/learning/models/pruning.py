"""Drops the rules and conditions that cost more to describe than they add to the whole model."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from ruleduck.arrays import Floats, Ints
from ruleduck.learning.examples.coded import EVERY_ROW, Examples
from ruleduck.learning.examples.vocabulary import Body
from ruleduck.learning.models.rule_objectives import TINY, Objective, split_gain
from ruleduck.learning.models.separate_and_conquer import Learner, first_to_fire

# The rules of a set overlap, so each adds little by itself, and pays only this share of its cost.
SET_PRICE = 0.1
# While a list has more rules than --max-rules allows, its price is multiplied by this.
DEARER = 2
# Moving a cut weighs each class, rule and range. With dozens of classes, it stays where it is.
MOST_RECUT_CELLS = 300_000


def description_length(bodies: Sequence[Body], learner: Learner, objective: Objective) -> float:
    """Return the misfit of a list, plus the cost of its rules. Less is better."""
    fired = first_to_fire(bodies, learner.vocabulary, learner.examples)
    groups = objective.tally.by_group(EVERY_ROW, fired, len(bodies) + 1)
    return float(objective.misfit(groups)) + sum(map(learner.cost, bodies))


def draft_list(learner: Learner, objective: Objective) -> list[Body]:
    """Find a list, and prune it.

    The first few rules of a long list make a poor short one, so a limit raises the price.
    """
    if not learner.price:
        return learner.find_rules(objective)
    drafts = []
    unlimited = replace(learner, max_rules=math.inf)
    while True:
        bodies = prune_list(unlimited.find_rules(objective), unlimited, objective)
        drafts.append(learner.within_limit(bodies))
        if len(bodies) <= learner.max_rules:
            return min(drafts, key=lambda each: description_length(each, learner, objective))
        unlimited = replace(unlimited, price=unlimited.price * DEARER)


def prune_list(bodies: list[Body], learner: Learner, objective: Objective) -> list[Body]:
    """Shorten or drop each rule, until nothing changes: a shorter one takes rows from the rest."""
    if not learner.price:
        return bodies
    while True:
        shortened = _revise(bodies, learner, objective, _Slot.shortened)
        if shortened == bodies:
            return bodies
        bodies = shortened


def polish_list(bodies: list[Body], learner: Learner, objective: Objective) -> list[Body]:
    """Move each cut to where it best suits the whole list, and not just its own rule."""
    if not learner.price:
        return bodies
    return prune_list(_revise(bodies, learner, objective, _Slot.recut), learner, objective)


@dataclass(frozen=True)
class _Slot:
    """A place in a list, with the other rules held still."""

    learner: Learner
    objective: Objective
    reach: Ints
    """The rows that no earlier rule takes."""
    later: Ints
    """For each row, the rule that fires if this one does not."""
    without: Floats
    """The stats of each rule's rows, if the place stays empty."""

    def length(self, body: Body) -> float:
        """Return the misfit of the whole list with this rule in the place, plus its cost."""
        rows = self.learner.covered(body, self.reach)
        taken = self.objective.tally.by_group(rows, self.later[rows], self._n_rules)
        (misfit,) = self._misfits(taken[..., None])
        return float(misfit) + self.learner.cost(body)

    @property
    def _n_rules(self) -> int:
        return int(self.without.shape[1])

    def _misfits(self, taken: Floats) -> Floats:
        """Return the list's misfit with each of several candidates in the place.

        `taken` is what each takes from the later rules, as stats by rules by candidates.
        """
        left_to_others = self.without[..., None] - taken
        own = taken.sum(axis=1, keepdims=True)
        return self.objective.misfit(np.concatenate([left_to_others, own], axis=1))

    def shortened(self, body: Body) -> Body:
        """Drop conditions while that does no harm, and all of them if the rule does no good."""
        length = self.length(body)
        while len(body) > 1:
            new_length, shorter = min((self.length(each), each) for each in _one_short(body))
            if new_length > length:
                break
            length, body = new_length, shorter
        return body if length < self.objective.misfit(self.without) else ()

    def recut(self, body: Body) -> Body:
        """Move each of a rule's cuts in turn."""
        conditions = list(body)
        for place, number in enumerate(body):
            others = (*conditions[:place], *conditions[place + 1 :])
            conditions[place] = self._best_cut(number, others)
        return tuple(conditions)

    def _best_cut(self, number: int, others: Body) -> int:
        """Choose among the relatives of one condition, while the rule's others stay."""
        vocabulary, examples = self.learner.vocabulary, self.learner.examples
        column = vocabulary.column[number]
        n_codes = examples.columns[column].n_codes
        is_too_large = self.without.size * n_codes > MOST_RECUT_CELLS
        if is_too_large or not examples.columns[column].is_ordered:
            return number
        rows = self.learner.covered(others, self.reach)
        rule_and_code = self.later[rows] * n_codes + examples.codes[column][rows]
        stats = self.objective.tally.by_group(rows, rule_and_code, self._n_rules * n_codes)
        cuts = np.arange(len(vocabulary))[vocabulary.relatives(number)]
        masks = np.array([vocabulary.mask(each) for each in cuts], float)
        misfits = self._misfits(stats.reshape(-1, self._n_rules, n_codes) @ masks.T)
        # Of cuts that do equally well, the middle one leaves most room on both sides.
        best = cuts[misfits <= misfits.min() + TINY]
        return int(best[len(best) // 2])


def _revise(
    bodies: list[Body],
    learner: Learner,
    objective: Objective,
    change: Callable[[_Slot, Body], Body],
) -> list[Body]:
    """Change each rule, from the last. One that is left with no conditions is dropped."""
    everyone = learner.examples.rows
    first = first_to_fire(bodies, learner.vocabulary, learner.examples)
    later = np.full_like(first, len(bodies))  # After the last rule, there is only the default.
    kept = []
    for place in reversed(range(len(bodies))):
        groups = np.where(first < place, first, later)
        without = objective.tally.by_group(EVERY_ROW, groups, len(bodies) + 1)
        slot = _Slot(learner, objective, np.flatnonzero(first >= place), later, without)
        if body := change(slot, bodies[place]):
            kept.append(body)
            later[learner.covered(body, everyone)] = place
    return kept[::-1]


def _one_short(body: Body) -> list[Body]:
    """Return the rule without each of its conditions in turn."""
    return [body[:place] + body[place + 1 :] for place in range(len(body))]


def generalised(body: Body, learner: Learner, objective: Objective) -> Body:
    """Drop a rule's conditions that are not significant over all the rows, the weakest first."""

    def counts(body: Body) -> Floats:
        return objective.tally.total(learner.covered(body, learner.examples.rows))

    while body and learner.price:
        own = counts(body)
        surpluses = []
        for number, shorter in zip(body, _one_short(body), strict=True):
            gain = float(split_gain(own, counts(shorter)))
            surpluses.append((gain - learner.cost((number,)), shorter))
        least_surplus, without_weakest = min(surpluses)
        if least_surplus > 0:
            break
        body = without_weakest
    return body


@dataclass(frozen=True)
class _Votes:
    """The votes that each row gets from the rules of a set."""

    for_own_class: Floats
    for_any_class: Floats

    def changed(self, examples: Examples, rows: Ints, class_counts: Floats) -> "_Votes":
        """Add the votes of a rule that covers these rows. Negative counts take them away."""
        votes = _Votes(self.for_own_class.copy(), self.for_any_class.copy())
        votes.for_own_class[rows] += class_counts[examples.labels[rows]]
        votes.for_any_class[rows] += class_counts.sum()
        return votes

    def misfit(self, examples: Examples, priors: Floats) -> float:
        """Return the nats of naming each row's class, given the probability that it is voted."""
        labels, weights = examples.labels, examples.weights
        is_default = self.for_any_class < TINY**0.5
        default_counts = np.bincount(labels[is_default], weights[is_default], len(priors))
        own = np.where(is_default, default_counts[labels], self.for_own_class)
        total = np.where(is_default, default_counts.sum(), self.for_any_class)
        return float(-weights @ np.log((own + priors[labels]) / (total + 1)))


def prune_set(bodies: list[Body], learner: Learner) -> list[Body]:
    """Drop each rule without which the votes fit nearly as well, starting with the least pure."""
    if not learner.price:
        return bodies
    examples = learner.examples
    priors = examples.class_counts / examples.class_counts.sum()
    covers = [learner.covered(body, examples.rows) for body in bodies]
    tally = examples.class_tally
    counts = [tally.total(rows) for rows in covers]
    votes = _Votes(np.zeros(len(examples)), np.zeros(len(examples)))
    for rows, class_counts in zip(covers, counts, strict=True):
        votes = votes.changed(examples, rows, class_counts)
    misfit = votes.misfit(examples, priors)

    dropped = set()
    purities = [each.max() / each.sum() for each in counts]
    for place in np.argsort(purities, kind="stable"):
        # Its counts are estimates too, and could fit noise.
        cost = learner.price * math.log(counts[place].sum()) / 2
        cost += SET_PRICE * learner.cost(bodies[place])
        votes_without = votes.changed(examples, covers[place], -counts[place])
        misfit_without = votes_without.misfit(examples, priors)
        if misfit_without < misfit + cost:
            dropped.add(place)
            votes, misfit = votes_without, misfit_without
    return [body for place, body in enumerate(bodies) if place not in dropped]
