"""Drops the rules and conditions that cost more to describe than they add to the whole model."""

from collections.abc import Sequence

import numpy as np

from ruleduck.arrays import Floats
from ruleduck.learning.covering import Learner, first_to_fire
from ruleduck.learning.objectives import TINY, Objective
from ruleduck.learning.vocabulary import Body

# The rules of a set overlap, so each adds little by itself, and pays only this share of its cost.
SET_PRICE = 0.1


def description_length(bodies: Sequence[Body], learner: Learner, objective: Objective) -> float:
    examples = learner.examples
    fired = first_to_fire(bodies, learner.vocabulary, examples)
    groups = objective.tally.by_group(examples.rows, fired, len(bodies) + 1)
    return float(objective.misfit(groups)) + sum(map(learner.cost, bodies))


def prune_list(bodies: list[Body], learner: Learner, objective: Objective) -> list[Body]:
    """A shorter rule takes rows from later ones, so this goes on until nothing changes."""
    while learner.price and (shorter := _prune_from_last(bodies, learner, objective)) != bodies:
        bodies = shorter
    return bodies


def _prune_from_last(bodies: list[Body], learner: Learner, objective: Objective) -> list[Body]:
    tally, everyone, n_groups = objective.tally, learner.examples.rows, len(bodies) + 1
    first = first_to_fire(bodies, learner.vocabulary, learner.examples)
    later = np.full_like(first, len(bodies))  # The rule that fires if this one does not.
    kept = []
    for place, body in reversed(list(enumerate(bodies))):
        reach = np.flatnonzero(first >= place)
        without = tally.by_group(everyone, np.where(first < place, first, later), n_groups)

        def length(body: Body) -> float:
            rows = learner.covered(body, reach)  # noqa: B023
            taken = tally.by_group(rows, later[rows], n_groups)  # noqa: B023
            groups = np.column_stack([without - taken, taken.sum(axis=1)])  # noqa: B023
            return float(objective.misfit(groups)) + learner.cost(body)

        least = length(body)
        while len(body) > 1:
            shorter = min((length(each), each) for each in _one_short(body))
            if shorter[0] > least:
                break
            least, body = shorter
        if least < objective.misfit(without):
            kept.append(body)
            later[learner.covered(body, everyone)] = place
    return kept[::-1]


def _one_short(body: Body) -> list[Body]:
    return [body[:place] + body[place + 1 :] for place in range(len(body))]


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
        if (without := misfit(fewer_own, fewer)) < least + SET_PRICE * learner.cost(bodies[place]):
            kept.remove(place)
            own, every, least = fewer_own, fewer, without
    return [bodies[place] for place in sorted(kept)]
