"""Separate and conquer: find the best rule, set aside the rows that it settles, and repeat."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ruleduck.arrays import Floats, Ints
from ruleduck.learning.beam import Step, beam_search
from ruleduck.learning.examples.coded import Examples, Histograms
from ruleduck.learning.examples.vocabulary import Body, Vocabulary
from ruleduck.learning.models.coded_prediction import first_rules
from ruleduck.learning.models.rule_objectives import Objective

# A search ends after this many conditions in a row that brought no better rule.
PATIENCE = 2


@dataclass(frozen=True)
class Learner:
    """The rows to learn from, the conditions to use, and the limits of the search."""

    examples: Examples
    vocabulary: Vocabulary
    width: int
    """How many rules the beam holds."""
    depth: int
    """The most conditions that a rule may have."""
    min_count: int
    max_rules: float
    """It is infinite if there is no limit."""
    price: float
    """What a nat of a rule's description weighs against a nat of fit. At 0, nothing is pruned."""
    rule_cost: float = 0
    """What any rule costs, besides its conditions."""

    def covered(self, body: Body, rows: Ints) -> Ints:
        return self.vocabulary.covered(body, self.examples.codes, rows)

    def cost(self, body: Body) -> float:
        return self.rule_cost + self.price * float(self.vocabulary.nats[list(body)].sum())

    def within_limit(self, bodies: list[Body]) -> list[Body]:
        """Return the first rules, up to `max_rules`."""
        return bodies[: int(min(self.max_rules, len(bodies)))]

    def find_rules(self, objective: Objective) -> list[Body]:
        """Find one rule after another, until none is worth its cost."""
        histograms = Histograms(self.examples.codes, self.examples.offsets, objective.tally)
        bodies: list[Body] = []
        is_left = np.ones(len(self.examples), bool)
        while len(bodies) < self.max_rules:
            rows = np.flatnonzero(is_left)
            body = self._grow(objective, histograms, rows)
            if body is None:
                break
            bodies.append(body)
            is_left[objective.settled(self.covered(body, rows))] = False
        return bodies

    def _grow(self, objective: Objective, histograms: Histograms, rows: Ints) -> Body | None:
        """Return the best rule for these rows, of those that are worth their cost."""
        vocabulary = self.vocabulary
        whole = objective.tally.total(rows)

        def costs(bodies: Sequence[Body]) -> Floats:
            so_far: Floats = np.array([[self.cost(body)] for body in bodies])
            return so_far + self.price * vocabulary.nats

        best = None
        best_score = -np.inf
        n_idle_steps = 0
        for step in beam_search(
            histograms,
            vocabulary,
            rows,
            lambda bodies, stats: objective.score(stats, whole[:, None, None], costs(bodies)),
            width=self.width,
            depth=self.depth,
            min_count=self.min_count,
        ):
            found = _best_above(best_score, step, objective, whole, costs(step.bodies))
            if found is None:
                n_idle_steps += 1
            else:
                parent, number = found
                best = (*step.bodies[parent], number)
                best_score = step.scores[parent, number]
                n_idle_steps = 0
            # While there is no rule at all, the search goes one step further.
            if n_idle_steps >= (PATIENCE if best else PATIENCE + 1):
                break
        return best


def _best_above(
    least_score: float, step: Step, objective: Objective, whole: Floats, costs: Floats
) -> tuple[int, int] | None:
    """Find a step's best worthwhile candidate, as its parent's place and its new condition."""
    scores = step.scores.reshape(-1)
    stats = step.stats.reshape(len(step.stats), -1)
    flat_costs = costs.reshape(-1)

    def worthwhile(places: Ints) -> Ints:
        places = places[scores[places] > least_score]
        return places[objective.is_worthwhile(stats[:, places], whole[:, None], flat_costs[places])]

    # The best is usually worthwhile, and then the others need no test.
    places = worthwhile(scores.argmax(0, keepdims=True))
    if not len(places):
        places = worthwhile(np.flatnonzero(scores > least_score))
    if not len(places):
        return None
    n_conditions = int(step.scores.shape[1])
    return divmod(int(places[scores[places].argmax()]), n_conditions)


def first_to_fire(bodies: Sequence[Body], vocabulary: Vocabulary, examples: Examples) -> Ints:
    """Return the place of the first of these rules that holds for each example."""
    return first_rules(vocabulary.covers(bodies, examples), len(examples))
