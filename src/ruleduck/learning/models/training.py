"""From examples to a model: find the rules in a sample, and count them on every row."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ruleduck.arrays import Floats, Ints
from ruleduck.learning.examples.coded import Examples
from ruleduck.learning.examples.vocabulary import RULE_STYLE, Body, Vocabulary
from ruleduck.learning.models.cluster_space import coordinates
from ruleduck.learning.models.coded_prediction import labels_of, values_of
from ruleduck.learning.models.model import Model, Rule
from ruleduck.learning.models.sampling import Sample, sample_of
from ruleduck.learning.models.separate_and_conquer import Learner
from ruleduck.learning.models.strategies import (
    PRICE,
    beats_chance,
    class_list,
    class_set,
    cluster_list,
    many_class_list,
    number_list,
    pruned_on_more_rows,
)
from ruleduck.learning.models.trend import Term, trend_of
from ruleduck.settings.learning import HEURISTICS, LearnSettings, M

CLUSTERED_ROWS = 20_000
# The vocabulary's conditions are made to suit this many of the commonest classes, or this many of
# the leading dimensions of the clusters' space.
RANKED_CLASSES = 8
RANKED_DIMENSIONS = 2
# Up to this many classes, the search for each rule of a list weighs them all.
MANY_CLASSES = 12


@dataclass(frozen=True)
class Fit:
    """A model, and its rules in terms of the codes."""

    model: Model
    bodies: Sequence[Body]
    vocabulary: Vocabulary

    def predict(self, examples: Examples) -> Floats | Ints:
        """Return each example's predicted label or number."""
        model, covers = self.model, self.vocabulary.covers(self.bodies, examples)
        if model.classes:
            return labels_of(model, covers, len(examples))
        return values_of(model, covers, len(examples)) + trend_of(model.trend, examples)


def sample_size(examples: Examples, settings: LearnSettings) -> int:
    is_clustering = examples.numbers is None and not examples.classes
    return min(settings.sample, CLUSTERED_ROWS) if is_clustering else settings.sample


def fit(examples: Examples, settings: LearnSettings, target: tuple[str, str] | None) -> Fit:
    """Learn a model. `target` is the name and the kind of the target's column."""
    sample = sample_of(examples, sample_size(examples, settings))
    numbers = sample.examples.numbers
    terms: list[Term] = []
    if examples.classes:
        task = "classification"
        commonest = np.argsort(-examples.class_counts, kind="stable")[:RANKED_CLASSES]
        memberships = [(sample.examples.labels == label).astype(float) for label in commonest]
        learner = _learner(sample, settings, memberships)
        bodies = _class_rules(learner, settings, examples)
    elif numbers is not None:
        task = "regression"
        learner = _learner(sample, settings, [numbers])
        bodies, terms = number_list(learner, numbers, with_trend=not settings.no_trend)
    else:
        task = "clustering"
        points = coordinates(sample.examples)
        learner = _learner(sample, settings, points[-RANKED_DIMENSIONS:])
        bodies = cluster_list(learner, points)

    bodies, rules = _counted(bodies, replace(learner, examples=examples), settings.model, terms)
    name, kind = target or (None, None)
    model = Model(
        form=settings.model,
        task=task,
        target=name,
        target_kind=kind,
        classes=tuple(examples.classes),
        class_counts=tuple(map(round, examples.class_counts)) if examples.classes else (),
        rules=tuple(rules),
        trend=tuple(terms),
    )
    return Fit(model, bodies, learner.vocabulary)


def _learner(sample: Sample, settings: LearnSettings, targets: Sequence[Floats]) -> Learner:
    return Learner(
        examples=sample.examples,
        vocabulary=Vocabulary(sample.examples, settings, targets, RULE_STYLE),
        width=settings.beam,
        depth=settings.max_conditions,
        min_count=settings.min_count or (1 if settings.no_prune else 2),
        max_rules=math.inf if settings.max_rules is None else settings.max_rules,
        price=0 if settings.no_prune else PRICE * sample.overstatement,
    )


def _class_rules(learner: Learner, settings: LearnSettings, everyone: Examples) -> list[Body]:
    """Find the rules for a target of classes, or none if they do no better than chance."""
    heuristic = settings.heuristic or HEURISTICS[settings.model][0]
    if settings.model == "set":
        bodies = class_set(learner, heuristic, float(M if settings.m is None else settings.m))
    elif len(everyone.classes) > MANY_CLASSES:
        bodies = many_class_list(learner, heuristic)
    else:
        bodies = class_list(learner, heuristic)
        if learner.examples is not everyone:
            bodies = pruned_on_more_rows(bodies, learner, everyone)
    if learner.price and not beats_chance(bodies, learner):
        return []
    return bodies


def _counted(
    drafted: Sequence[Body], learner: Learner, form: str, terms: Sequence[Term]
) -> tuple[list[Body], list[Rule]]:
    """Count the rules on all the rows, and drop any that covers too few.

    The rules that are returned end in the default, which has no body.
    """
    examples = learner.examples
    tally = examples.class_tally
    trend = trend_of(terms, examples)
    everyone = examples.rows
    is_left = np.ones(len(examples), bool)
    bodies = []
    rules = []
    for body in (*drafted, ()):
        # A rule of a set counts all that it covers. Any other counts what earlier ones have left.
        is_alone = form == "set" and bool(body)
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
        rules.append(rule)
        if body:
            bodies.append(body)
    return bodies, rules


def _with_numbers(rule: Rule, examples: Examples, rows: Ints, trend: Floats) -> Rule:
    assert examples.numbers is not None
    numbers = examples.numbers[rows]
    weights = examples.weights[rows]
    mean = float(np.average(numbers, weights=weights))
    above_trend = numbers - trend[rows]
    value = float(np.average(above_trend, weights=weights))
    error = math.sqrt(np.average((above_trend - value) ** 2, weights=weights))
    return replace(rule, mean=mean, value=value, rmse=error)
