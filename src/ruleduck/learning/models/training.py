"""From examples to a model: find the rules in a sample, and count them on every row."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ruleduck.arrays import Floats, Ints
from ruleduck.learning.examples.coded import Examples, Tally
from ruleduck.learning.examples.vocabulary import RULE_STYLE, Body, Vocabulary
from ruleduck.learning.models.cluster_space import coordinates
from ruleduck.learning.models.coded_prediction import labels_of, values_of
from ruleduck.learning.models.model import Model, Rule
from ruleduck.learning.models.separate_and_conquer import Learner
from ruleduck.learning.models.strategies import (
    PRICE,
    beats_chance,
    checked,
    class_by_class,
    class_list,
    class_set,
    clusters,
    number_list,
    sample_of,
)
from ruleduck.learning.models.trend import Term, trend_of
from ruleduck.settings.learning import HEURISTICS, LearnSettings, M

CLUSTERED_ROWS = 20_000
RANKED_CLASSES = 8
# Up to this many classes, the search for each rule of a list weighs them all.
MANY_CLASSES = 12


@dataclass(frozen=True)
class Fit:
    """A model, and its rules in terms of the codes."""

    model: Model
    bodies: Sequence[Body]
    vocabulary: Vocabulary

    def predict(self, examples: Examples) -> Floats | Ints:
        """Each row's label or number."""
        model, covers = self.model, self.vocabulary.covers(self.bodies, examples)
        if model.classes:
            return labels_of(model, covers, len(examples))
        return values_of(model, covers, len(examples)) + trend_of(model.trend, examples)


def sample_size(examples: Examples, settings: LearnSettings) -> int:
    is_clustering = examples.numbers is None and not examples.classes
    return min(settings.sample, CLUSTERED_ROWS) if is_clustering else settings.sample


def fit(examples: Examples, settings: LearnSettings, target: tuple[str, str] | None) -> Fit:
    """`target` is the name and the kind of the target's column."""
    sample, noise = sample_of(examples, sample_size(examples, settings))
    counts = examples.class_counts
    price = 0 if settings.no_prune else PRICE * noise
    min_count = settings.min_count or (1 if settings.no_prune else 2)

    def learner_for(targets: Sequence[Floats]) -> Learner:
        vocabulary = Vocabulary(sample, settings, targets, RULE_STYLE)
        most = math.inf if settings.max_rules is None else settings.max_rules
        width, depth = settings.beam, settings.max_conditions
        return Learner(sample, vocabulary, width, depth, min_count, most, price)

    terms: list[Term] = []
    if examples.classes:
        task, ranked = "classification", np.argsort(-counts, kind="stable")[:RANKED_CLASSES]
        learner = learner_for([1.0 * (sample.labels == label) for label in ranked])
        heuristic = settings.heuristic or HEURISTICS[settings.model][0]
        if settings.model == "set":
            bodies = class_set(learner, heuristic, float(M if settings.m is None else settings.m))
        elif len(examples.classes) > MANY_CLASSES:
            bodies = class_by_class(learner, heuristic)
        else:
            bodies = class_list(learner, heuristic)
            if sample is not examples:
                bodies = checked(bodies, learner, examples)
        if price and not beats_chance(bodies, learner):
            bodies = []
    elif sample.numbers is not None:
        task, learner = "regression", learner_for([sample.numbers])
        bodies, terms = number_list(learner, sample.numbers, with_trend=not settings.no_trend)
    else:
        points = coordinates(sample)
        task, learner = "clustering", learner_for(points[-2:])
        bodies = clusters(learner, points)

    bodies, rules = _counted(bodies, replace(learner, examples=examples), settings.model, terms)
    name, kind = target or (None, None)
    totals = tuple(map(round, counts)) if examples.classes else ()
    classes = tuple(examples.classes)
    model = Model(settings.model, task, name, kind, classes, totals, tuple(rules), tuple(terms))
    return Fit(model, bodies, learner.vocabulary)


def _counted(
    drafted: Sequence[Body], learner: Learner, form: str, terms: Sequence[Term]
) -> tuple[list[Body], list[Rule]]:
    """The rules that cover enough of all the rows, and the default, with their counts."""
    examples = learner.examples
    tally = Tally(examples.labels, max(len(examples.classes), 1), [examples.weights])
    trend = trend_of(terms, examples)
    bodies, rules, is_left, everyone = [], [], np.ones(len(examples), bool), examples.rows
    for body in (*drafted, ()):
        is_alone = form == "set" and body
        rows = learner.covered(body, everyone if is_alone else np.flatnonzero(is_left))
        counts = tuple(map(round, tally.total(rows)))
        if body and sum(counts) < learner.min_count:
            continue
        rule = Rule(learner.vocabulary.conditions(body), sum(counts))
        if examples.classes:
            first = tuple(map(round, tally.total(rows[is_left[rows]]))) if is_alone else counts
            rule = replace(rule, class_counts=counts, first_counts=first)
        elif examples.numbers is not None:
            rule = _with_numbers(rule, examples, rows if len(rows) else everyone, trend)
        is_left[rows] = False
        bodies.append(body)
        rules.append(rule)
    return bodies[:-1], rules


def _with_numbers(rule: Rule, examples: Examples, rows: Ints, trend: Floats) -> Rule:
    assert examples.numbers is not None
    numbers, weights = examples.numbers[rows], examples.weights[rows]
    rest = numbers - trend[rows]
    mean, value = (float(np.average(each, weights=weights)) for each in (numbers, rest))
    error = math.sqrt(np.average((rest - value) ** 2, weights=weights))
    return replace(rule, mean=mean, value=value, rmse=error)
