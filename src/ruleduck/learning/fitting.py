"""From examples to a model: search a sample, choose among drafts, and count on every row."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from ruleduck.arrays import Floats, Ints
from ruleduck.learning.covering import Learner, first_to_fire
from ruleduck.learning.examples import Examples, Tally
from ruleduck.learning.model import Model, Rule
from ruleduck.learning.objectives import Compactness, Precision, Purity, Shift
from ruleduck.learning.pruning import (
    description_length,
    generalised,
    polish_list,
    prune_list,
    prune_set,
    pruned_list,
)
from ruleduck.learning.settings import HEURISTICS, LearnSettings, M
from ruleduck.learning.space import coordinates
from ruleduck.learning.trend import Term, fit_trend, term_cost, trend_of
from ruleduck.learning.vocabulary import RULE_STYLE, Body, Vocabulary

# Conditions overlap, so there are fewer separate guesses than the length of a description counts.
PRICE = 0.75
# Errors are seldom as normal as the test of a mean assumes.
NUMBER_PRICE = 1.25
# Beyond this many rows that a model gets wrong, or that it has to explain, its price rises.
AMPLE_ERRORS, AMPLE_ROWS = 500, 8000
TRIAL_ROWS = 3000
CHECKING = 4
# A cluster must explain this share of the variance, and some more for each nat of its conditions.
CLUSTER_SHARE, CLUSTER_PRICE = 0.03, 0.002
CLUSTERED_ROWS = 20_000
RESOLUTION = 1e-3
RANKED_CLASSES = 8


@dataclass(frozen=True)
class Fit:
    """A model, and its rules in terms of the codes."""

    model: Model
    bodies: Sequence[Body]
    vocabulary: Vocabulary

    def predict(self, examples: Examples) -> Floats | Ints:
        """Each row's label or number."""
        model = self.model
        if model.form == "list":
            fired = first_to_fire(self.bodies, self.vocabulary, examples)
            if model.classes:
                return np.array([model.label_of(rule) for rule in model.rules])[fired]
            values = np.array([rule.value for rule in model.rules], float)
            predicted: Floats = values[fired] + trend_of(model.trend, examples)
            return predicted
        covers = [self.vocabulary.covered(b, examples.codes, examples.rows) for b in self.bodies]
        labels = np.full(len(examples), model.label_of(model.rules[-1]))
        most = np.zeros(len(examples))
        for label in model.commonest_first():
            votes = np.zeros(len(examples))
            for rule, rows in zip(model.rules, covers, strict=False):
                if rule.class_counts[label]:
                    votes[rows] += rule.class_counts[label]
            labels[votes > most] = label
            most = np.maximum(most, votes)
        return labels


def sample_size(examples: Examples, settings: LearnSettings) -> int:
    is_clustering = examples.numbers is None and not examples.classes
    return min(settings.sample, CLUSTERED_ROWS) if is_clustering else settings.sample


def fit(examples: Examples, settings: LearnSettings, target: tuple[str, str] | None) -> Fit:
    """`target` is the name and the kind of the target's column."""
    sample, noise = _sample(examples, sample_size(examples, settings))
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
            learner = _dearer(learner, (counts.sum() - counts.max()) / AMPLE_ROWS)
            bodies = _class_set(learner, heuristic, float(M if settings.m is None else settings.m))
        else:
            bodies = _class_list(learner, heuristic)
            if sample is not examples:  # A rule may look pure only for the rows that were left out.
                check = replace(learner, examples=_sample(examples, CHECKING * len(sample))[0])
                bodies = prune_list(bodies, check, Purity(check.examples, heuristic))
    elif sample.numbers is not None:
        task, learner = (
            "regression",
            _dearer(learner_for([sample.numbers]), counts.sum() / AMPLE_ROWS),
        )
        bodies, terms = _number_list(learner, sample.numbers, with_trend=not settings.no_trend)
    else:
        points = coordinates(sample)
        task, compactness = "clustering", Compactness(sample, points)
        learner = replace(learner_for(points[-2:]), price=CLUSTER_PRICE, rule_cost=CLUSTER_SHARE)
        bodies = polish_list(pruned_list(learner, compactness), learner, compactness)

    bodies, rules = _counted(bodies, replace(learner, examples=examples), settings.model, terms)
    name, kind = target or (None, None)
    totals = tuple(map(round, counts)) if examples.classes else ()
    classes = tuple(examples.classes)
    model = Model(settings.model, task, name, kind, classes, totals, tuple(rules), tuple(terms))
    return Fit(model, bodies, learner.vocabulary)


def _sample(examples: Examples, size: int) -> tuple[Examples, float]:
    """About `size` rows that stand for all, with rare classes kept whole.

    With them comes the factor by which their weights overstate the evidence.
    """
    if len(examples) <= size:
        return examples, 1
    counts = examples.class_counts
    rising = np.sort(counts)
    quotas = (size - (np.cumsum(rising) - rising)) / np.arange(len(rising), 0, -1)
    shares = np.minimum(quotas.max() / np.maximum(counts, 1), 1)
    chances = shares[examples.labels]
    drawn = np.random.default_rng(0).binomial(examples.weights.astype(np.int64), chances)
    # Whole weights keep the sums exact.
    weights = np.round(drawn / chances)
    most, least = shares[counts > 0].max(), shares.min()
    return examples.reweighted(weights), (1 + math.log(most / least)) / most


def _class_list(learner: Learner, heuristic: str) -> list[Body]:
    """A concept is often simple to state only from one side, so each side gets a draft.

    On many rows, the drafts are made from a few, and only the winning side is learnt in full.
    """
    examples = learner.examples
    rising = [int(label) for label in np.argsort(examples.class_counts, kind="stable")]
    if len(rising) == 1 or not learner.price:
        return learner.cover(Purity(examples, heuristic))

    def draft(learner: Learner, barred: int | None) -> list[Body]:
        return pruned_list(learner, Purity(learner.examples, heuristic, barred))

    trial = learner
    if len(examples) > 2 * TRIAL_ROWS:
        few, noise = _sample(examples, TRIAL_ROWS)
        trial = replace(learner, examples=few, price=max(learner.price, PRICE * noise))
    free = Purity(trial.examples, heuristic)
    drafts = {barred: draft(trial, barred) for barred in (rising[-1], rising[0], None)}
    best = min(drafts, key=lambda barred: description_length(drafts[barred], trial, free))
    if trial is learner:
        return polish_list(drafts[best], learner, free)
    fired = first_to_fire(drafts[best], learner.vocabulary, examples)
    free = Purity(examples, heuristic)
    counts = free.tally.by_group(examples.rows, fired, len(drafts[best]) + 1)
    learner = _dearer(learner, (counts.sum() - counts.max(axis=0).sum()) / AMPLE_ERRORS)
    return polish_list(draft(learner, best), learner, free)


def _dearer(learner: Learner, plenty: float) -> Learner:
    """In plenty of noisy rows, ever smaller rules are significant, and they add next to nothing."""
    price = max(learner.price, math.sqrt(learner.price * PRICE * plenty))
    return replace(learner, price=price)


def _class_set(learner: Learner, heuristic: str, m: float) -> list[Body]:
    """The surest rule comes first."""
    examples = learner.examples
    m *= max(learner.price / PRICE, 1)
    found: list[Body] = []
    for label in range(len(examples.classes)):
        objective = Precision(examples, label, heuristic, m)
        found += filter(
            None, (generalised(b, learner, objective) for b in learner.cover(objective))
        )
    bodies = prune_set(list({frozenset(body): body for body in found}.values()), learner)
    tally = Tally(examples.labels, len(examples.classes), [examples.weights])
    counts = {body: tally.total(learner.covered(body, examples.rows)) for body in bodies}
    largest = sorted(bodies, key=lambda body: -counts[body].max())
    kept = largest[: int(min(learner.max_rules, len(largest)))]
    return sorted(kept, key=lambda body: -(counts[body].max() + 1) / (counts[body].sum() + 2))


def _number_list(
    learner: Learner, numbers: Floats, with_trend: bool
) -> tuple[list[Body], list[Term]]:
    """Rules and trend are fitted in turn, starting from each. The shortest description wins."""
    examples, price = learner.examples, learner.price * NUMBER_PRICE / PRICE
    learner = replace(learner, price=price)
    shift: Callable[[Sequence[Term]], Shift] = lambda terms: Shift(  # noqa: E731
        examples, numbers - trend_of(terms, examples), RESOLUTION * float(numbers.std())
    )

    def rules_for(terms: Sequence[Term]) -> list[Body]:
        objective = shift(terms)
        return polish_list(pruned_list(learner, objective), learner, objective)

    def trend_for(bodies: Sequence[Body]) -> list[Term]:
        groups = first_to_fire(bodies, learner.vocabulary, examples)
        return fit_trend(examples, numbers, groups, price)

    def length(draft: tuple[list[Body], list[Term]]) -> float:
        bodies, terms = draft
        cost = len(terms) * term_cost(examples, price)
        return description_length(bodies, learner, shift(terms)) + cost

    steps = rules_for([])
    drafts: list[tuple[list[Body], list[Term]]] = [(steps, [])]
    for start in ([], steps) if with_trend else ():
        if terms := trend_for(start):
            bodies = rules_for(terms)
            terms = trend_for(bodies)
            drafts.append((prune_list(bodies, learner, shift(terms)), terms))
    return min(drafts, key=length)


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
