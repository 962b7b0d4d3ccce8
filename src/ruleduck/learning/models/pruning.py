"""Drops the rules and conditions that cost more to describe than they add to the whole model."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from ruleduck.arrays import Floats, Ints
from ruleduck.learning.examples.coded import EVERY_ROW
from ruleduck.learning.examples.vocabulary import Body
from ruleduck.learning.models.rule_objectives import TINY, Objective, split_gain
from ruleduck.learning.models.separate_and_conquer import Learner, first_to_fire

# The rules of a set overlap, so each adds little by itself, and pays only this share of its cost.
SET_PRICE = 0.1
DEARER = 2
# Moving a cut weighs each class, rule and range. With dozens of classes, it stays where it is.
MOST_RECUT_CELLS = 300_000


def description_length(bodies: Sequence[Body], learner: Learner, objective: Objective) -> float:
    examples = learner.examples
    fired = first_to_fire(bodies, learner.vocabulary, examples)
    groups = objective.tally.by_group(EVERY_ROW, fired, len(bodies) + 1)
    return float(objective.misfit(groups)) + sum(map(learner.cost, bodies))


def pruned_list(learner: Learner, objective: Objective) -> list[Body]:
    """The first few rules of a long list make a poor short one, so a limit raises the price."""
    if not learner.price:
        return learner.cover(objective)
    drafts, dear = [], replace(learner, max_rules=math.inf)
    while True:
        bodies = prune_list(dear.cover(objective), dear, objective)
        drafts.append(bodies[: int(min(learner.max_rules, len(bodies)))])
        if len(bodies) <= learner.max_rules:
            return min(drafts, key=lambda each: description_length(each, learner, objective))
        dear = replace(dear, price=dear.price * DEARER)


def prune_list(bodies: list[Body], learner: Learner, objective: Objective) -> list[Body]:
    """A shorter rule takes rows from later ones, so this goes on until nothing changes."""
    while learner.price and (new := _revise(bodies, learner, objective, _Slot.shortened)) != bodies:
        bodies = new
    return bodies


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
        rows = self.learner.covered(body, self.reach)
        taken = self.objective.tally.by_group(rows, self.later[rows], self.without.shape[1])
        return float(self._misfit(taken[..., None])[0]) + self.learner.cost(body)

    def _misfit(self, taken: Floats) -> Floats:
        """For each of several rules, given what it takes from the later ones."""
        groups = [self.without[..., None] - taken, taken.sum(axis=1, keepdims=True)]
        return self.objective.misfit(np.concatenate(groups, axis=1))

    def shortened(self, body: Body) -> Body:
        least = self.length(body)
        while len(body) > 1:
            shorter = min((self.length(each), each) for each in _one_short(body))
            if shorter[0] > least:
                break
            least, body = shorter
        return body if least < self.objective.misfit(self.without) else ()

    def recut(self, body: Body) -> Body:
        vocabulary, examples = self.learner.vocabulary, self.learner.examples
        for place, number in enumerate(body):
            column = vocabulary.column[number]
            n_groups, n_codes = self.without.shape[1], examples.columns[column].n_codes
            is_too_large = self.without.size * n_codes > MOST_RECUT_CELLS
            if is_too_large or not examples.columns[column].is_ordered:
                continue
            rows = self.learner.covered(_one_short(body)[place], self.reach)
            keys = self.later[rows] * n_codes + examples.codes[column][rows]
            stats = self.objective.tally.by_group(rows, keys, n_groups * n_codes)
            cuts = np.arange(len(vocabulary))[vocabulary.relatives(number)]
            masks = np.array([vocabulary.mask(each) for each in cuts], float)
            misfits = self._misfit(stats.reshape(-1, n_groups, n_codes) @ masks.T)
            # Of cuts that do equally well, the middle one leaves most room on both sides.
            best = cuts[misfits <= misfits.min() + TINY]
            body = (*body[:place], int(best[len(best) // 2]), *body[place + 1 :])
        return body


def _revise(
    bodies: list[Body],
    learner: Learner,
    objective: Objective,
    change: Callable[[_Slot, Body], Body],
) -> list[Body]:
    """Change each rule, from the last. One that is left with no conditions is dropped."""
    everyone = learner.examples.rows
    first = first_to_fire(bodies, learner.vocabulary, learner.examples)
    later, kept = np.full_like(first, len(bodies)), []
    for place in reversed(range(len(bodies))):
        groups = np.where(first < place, first, later)
        without = objective.tally.by_group(EVERY_ROW, groups, len(bodies) + 1)
        slot = _Slot(learner, objective, np.flatnonzero(first >= place), later, without)
        if body := change(slot, bodies[place]):
            kept.append(body)
            later[learner.covered(body, everyone)] = place
    return kept[::-1]


def _one_short(body: Body) -> list[Body]:
    return [body[:place] + body[place + 1 :] for place in range(len(body))]


def generalised(body: Body, learner: Learner, objective: Objective) -> Body:
    """A rule of a set, without the conditions that are not significant over all the rows."""

    def counts(body: Body) -> Floats:
        return objective.tally.total(learner.covered(body, learner.examples.rows))

    while body and learner.price:
        own, surpluses = counts(body), []
        for number, shorter in zip(body, _one_short(body), strict=True):
            gain = float(split_gain(own, counts(shorter)))
            surpluses.append((gain - learner.cost((number,)), shorter))
        if min(surpluses)[0] > 0:
            break
        body = min(surpluses)[1]
    return body


def prune_set(bodies: list[Body], learner: Learner) -> list[Body]:
    """Least pure first, drop each rule without which the votes fit nearly as well."""
    examples = learner.examples
    if not learner.price:
        return bodies
    labels, weights, totals = examples.labels, examples.weights, examples.class_counts
    prior = totals / totals.sum()
    covers = [learner.covered(body, examples.rows) for body in bodies]
    counts = [np.bincount(labels[rows], weights[rows], len(prior)) for rows in covers]
    # Each row's votes: for its own class, and for all.
    own, every = np.zeros(len(examples)), np.zeros(len(examples))
    for rows, votes in zip(covers, counts, strict=True):
        own[rows] += votes[labels[rows]]
        every[rows] += votes.sum()

    def misfit(own: Floats, every: Floats) -> float:
        is_default = every < TINY**0.5
        default = np.bincount(labels[is_default], weights[is_default], len(prior))
        shares = np.where(is_default, default[labels], own) + prior[labels]
        return float(-weights @ np.log(shares / (np.where(is_default, default.sum(), every) + 1)))

    kept, least = set(range(len(bodies))), misfit(own, every)
    for place in np.argsort([each.max() / each.sum() for each in counts], kind="stable"):
        rows, fewer_own, fewer = covers[place], own.copy(), every.copy()
        fewer_own[rows] -= counts[place][labels[rows]]
        fewer[rows] -= counts[place].sum()
        # Its counts are estimates too, and could fit noise.
        cost = learner.price * math.log(counts[place].sum()) / 2
        cost += SET_PRICE * learner.cost(bodies[place])
        if (without := misfit(fewer_own, fewer)) < least + cost:
            kept.remove(place)
            own, every, least = fewer_own, fewer, without
    return [bodies[place] for place in sorted(kept)]
