"""Separate and conquer: find the best rule, set aside the rows that it settles, and repeat."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ruleduck.arrays import Floats, Ints
from ruleduck.learning.beam import beam_search
from ruleduck.learning.examples.coded import Examples, Histograms
from ruleduck.learning.examples.vocabulary import Body, Vocabulary
from ruleduck.learning.models.coded_prediction import first_rules
from ruleduck.learning.models.rule_objectives import Objective

# A search ends after this many conditions in a row that brought no better rule.
PATIENCE = 2


@dataclass(frozen=True)
class Learner:
    examples: Examples
    vocabulary: Vocabulary
    width: int
    depth: int
    min_count: int
    max_rules: float
    price: float
    """What a nat of a rule's description weighs against a nat of fit. At 0, nothing is pruned."""
    rule_cost: float = 0
    """What any rule costs, besides its conditions."""

    def covered(self, body: Body, rows: Ints) -> Ints:
        return self.vocabulary.covered(body, self.examples.codes, rows)

    def cost(self, body: Body) -> float:
        return self.rule_cost + self.price * float(self.vocabulary.nats[list(body)].sum())

    def cover(self, objective: Objective) -> list[Body]:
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
        """The best of the rules that are worth their cost."""
        vocabulary, whole = self.vocabulary, objective.tally.total(rows)[:, None, None]

        def costs(bodies: Sequence[Body]) -> Floats:
            so_far: Floats = np.array([[self.cost(body)] for body in bodies])
            return so_far + self.price * vocabulary.nats

        best, best_score, idle = None, -np.inf, 0
        for step in beam_search(
            histograms,
            vocabulary,
            rows,
            lambda bodies, stats: objective.score(stats, whole, costs(bodies)),
            width=self.width,
            depth=self.depth,
            min_count=self.min_count,
        ):
            idle += 1
            scores, prices = step.scores.reshape(-1), costs(step.bodies).reshape(-1)
            stats = step.stats.reshape(len(step.stats), -1)
            # The best is usually worthwhile, and then the others need no test.
            for places in scores.argmax(0, keepdims=True), np.flatnonzero(scores > best_score):
                places = places[scores[places] > best_score]
                places = places[
                    objective.is_worthwhile(stats[:, places], whole[:, 0], prices[places])
                ]
                if len(places):
                    place = int(places[scores[places].argmax()])
                    parent, number = divmod(place, len(vocabulary))
                    best, best_score, idle = (*step.bodies[parent], number), scores[place], 0
                    break
            if idle >= PATIENCE + (best is None):
                break
        return best


def first_to_fire(bodies: Sequence[Body], vocabulary: Vocabulary, examples: Examples) -> Ints:
    return first_rules(vocabulary.covers(bodies, examples), len(examples))
