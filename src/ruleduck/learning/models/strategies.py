"""How each kind of model gets its rules from the covering loop, and at what price."""

import math
from collections.abc import Sequence
from dataclasses import replace
from heapq import heappop, heappush
from typing import NamedTuple

import numpy as np

from ruleduck.arrays import Floats, Ints
from ruleduck.learning.examples.coded import EVERY_ROW, Examples, Tally
from ruleduck.learning.examples.vocabulary import Body
from ruleduck.learning.models.pruning import (
    description_length,
    draft_list,
    generalised,
    polish_list,
    prune_list,
    prune_set,
)
from ruleduck.learning.models.rule_objectives import (
    Compactness,
    Enrichment,
    Objective,
    Precision,
    Purity,
    Shift,
    split_gain,
)
from ruleduck.learning.models.sampling import sample_of
from ruleduck.learning.models.separate_and_conquer import Learner, first_to_fire
from ruleduck.learning.models.trend import Term, fit_trend, term_cost, trend_of

# Conditions overlap, so there are fewer separate guesses than the length of a description counts.
PRICE = 0.75
# Errors are seldom as normal as the test of a mean assumes.
NUMBER_PRICE = 1.25
# Beyond this many rows that a model gets wrong, or that it has to explain, its price rises.
AMPLE_ERRORS = 700
AMPLE_ROWS = 8000
# With over twice this many rows, the drafts of a list are made from this many.
TRIAL_ROWS = 3000
# A list that was found in a sample is pruned again on one that is this many times as large.
CHECKING = 4
# If a draft gets more than this share of the rows wrong, the others multiply costs by CAUTION.
NOISY_SHARE = 0.1
CAUTION = 2
# A cluster must explain this share of the variance, and some more for each nat of its conditions.
CLUSTER_SHARE = 0.03
CLUSTER_PRICE = 0.002
# An error below this share of the target's standard deviation is taken for rounding.
RESOLUTION = 1e-5
# Among noise, the luckiest rule gains up to about this many times the nats of its conditions.
LUCK = 1.2


def class_list(learner: Learner, heuristic: str) -> list[Body]:
    """Learn a list for a few classes.

    A concept is often simple to state only from one side. So three drafts compete: one leaves the
    commonest class to the default, one leaves the rarest, and one may have rules for any.
    On many rows, the drafts are made from a few, and only the winning side is learnt in full.
    """
    examples = learner.examples
    purity = Purity(examples, heuristic)
    rarest_first = [int(label) for label in np.argsort(examples.class_counts, kind="stable")]
    if len(rarest_first) == 1 or not learner.price:
        return learner.find_rules(purity)

    def draft(learner: Learner, barred: int | None, caution: float = 1) -> list[Body]:
        return draft_list(learner, Purity(learner.examples, heuristic, barred, caution))

    has_many_rows = len(examples) > 2 * TRIAL_ROWS
    trial = _on_few_rows(learner) if has_many_rows else learner
    unbarred = draft(trial, barred=None)
    n_errors = _count_errors(unbarred, learner, purity.tally)
    # Where many rows stay wrong, a small rule that is pure is so by luck. Among many rows, the
    # higher price sees to that.
    caution = 1
    if not has_many_rows and n_errors > NOISY_SHARE * examples.weights.sum():
        caution = CAUTION
        unbarred = draft(trial, barred=None, caution=caution)

    rarest, commonest = rarest_first[0], rarest_first[-1]
    drafts = {
        commonest: draft(trial, commonest, caution),
        rarest: draft(trial, rarest, caution),
        None: unbarred,
    }
    judge = Purity(trial.examples, heuristic)
    barred = min(drafts, key=lambda side: description_length(drafts[side], trial, judge))
    if not has_many_rows:
        return polish_list(drafts[barred], learner, purity)
    learner = _dearer(learner, n_errors / AMPLE_ERRORS)
    return polish_list(draft(learner, barred), learner, purity)


def _on_few_rows(learner: Learner) -> Learner:
    few = sample_of(learner.examples, TRIAL_ROWS)
    price = max(learner.price, PRICE * few.overstatement)
    return replace(learner, examples=few.examples, price=price)


def _count_errors(bodies: Sequence[Body], learner: Learner, tally: Tally) -> float:
    """Count the rows that are not of the commonest class of the rule that fires for them."""
    fired = first_to_fire(bodies, learner.vocabulary, learner.examples)
    counts = tally.by_group(EVERY_ROW, fired, len(bodies) + 1)
    return float(counts.sum() - counts.max(axis=0).sum())


def many_class_list(learner: Learner, heuristic: str) -> list[Body]:
    """Learn a list for many classes, from rules that were each grown for one against the rest.

    Weighing all classes in every search takes time that grows with the square of their number.
    """
    examples = learner.examples
    learner = _dearer_for_classes(learner)
    unlimited = replace(learner, max_rules=math.inf)
    found = []
    for label in range(len(examples.classes)):
        if learner.price:
            found += _rules_for(unlimited, Enrichment(examples, label))
        else:
            found += _rules_for(unlimited, Precision(examples, label, "precision", m=0))
    return _purest_first(found, learner, Purity(examples, heuristic))


def _rules_for(learner: Learner, objective: Objective) -> list[Body]:
    """Find one class's rules, each without the conditions that it does not need by itself."""
    shortened = (generalised(body, learner, objective) for body in learner.find_rules(objective))
    return [body for body in shortened if body]


class _Waiting(NamedTuple):
    """A rule in the queue of `_purest_first`, as it was when it was last scored."""

    negated_score: float
    body: Body
    rows: Ints


def _purest_first(drafted: Sequence[Body], learner: Learner, purity: Purity) -> list[Body]:
    """Separate and conquer among given rules. One is scored again only when it seems the best."""
    everyone = learner.examples.rows
    is_left = np.ones(len(everyone), bool)
    whole = purity.tally.total(everyone)
    queue = [
        _Waiting(-math.inf, body, learner.covered(body, everyone)) for body in sorted(set(drafted))
    ]
    bodies: list[Body] = []
    while queue and len(bodies) < learner.max_rules:
        _, body, rows = heappop(queue)
        rows = rows[is_left[rows]]
        cost = np.asarray(learner.cost(body))
        stats = purity.tally.total(rows)
        if stats.sum() < learner.min_count or not purity.is_worthwhile(stats, whole, cost):
            continue
        negated_score = -float(purity.score(stats, whole, cost))
        if queue and negated_score > queue[0].negated_score:
            heappush(queue, _Waiting(negated_score, body, rows))
        else:
            bodies.append(body)
            is_left[rows] = False
            whole = whole - stats
    return bodies


def pruned_on_more_rows(bodies: list[Body], learner: Learner, everyone: Examples) -> list[Body]:
    """Prune again on a larger sample: a rule may look pure only for the rows that were left out."""
    more = sample_of(everyone, CHECKING * len(learner.examples)).examples
    return prune_list(bodies, replace(learner, examples=more), Purity(more, "entropy"))


def beats_chance(bodies: Sequence[Body], learner: Learner) -> bool:
    """Say whether the rules together, or one alone, gain clearly more than the luckiest in noise.

    Once there is a pattern, doubtful rules help on average. With none, they would only mislead.
    """
    strict = replace(learner, price=learner.price * LUCK / PRICE)
    judge = Purity(learner.examples, "entropy")
    if any(_surplus_for_one_class(body, strict, judge.tally) > 0 for body in bodies):
        return True
    # Every further class has a share in each rule, which fits some of the noise.
    n_further_classes = max(judge.tally.n_labels - 2, 0)
    strict = replace(strict, rule_cost=strict.price * n_further_classes)
    return description_length(bodies, strict, judge) < description_length([], strict, judge)


def _surplus_for_one_class(body: Body, learner: Learner, tally: Tally) -> float:
    """Return a rule's gain for its best class against the rest, less the cost of naming both."""

    def each_against_rest(rows: Ints) -> Floats:
        counts = tally.total(rows)
        return np.stack([counts, counts.sum() - counts])

    everyone = learner.examples.rows
    covered = learner.covered(body, everyone)
    gain = float(split_gain(each_against_rest(covered), each_against_rest(everyone)).max())
    cost_of_class = learner.price * math.log(max(tally.n_labels - 1, 1))
    return gain - learner.cost(body) - cost_of_class


def _dearer(learner: Learner, plenty: float) -> Learner:
    """Raise the price with the root of `plenty`, which is how many times ample the rows are.

    In plenty of noisy rows, ever smaller rules are significant, and they add next to nothing.
    """
    price = max(learner.price, math.sqrt(learner.price * PRICE * plenty))
    return replace(learner, price=price)


def _dearer_for_classes(learner: Learner) -> Learner:
    """The rows that a model has to explain are those outside the commonest class."""
    totals = learner.examples.class_counts
    return _dearer(learner, (totals.sum() - totals.max()) / AMPLE_ROWS)


def class_set(learner: Learner, heuristic: str, m: float) -> list[Body]:
    """Learn a set of rules, class by class, and return it with the surest rule first."""
    examples = learner.examples
    learner = _dearer_for_classes(learner)
    m *= max(learner.price / PRICE, 1)
    found: list[Body] = []
    for label in range(len(examples.classes)):
        found += _rules_for(learner, Precision(examples, label, heuristic, m))
    distinct = {frozenset(body): body for body in found}
    bodies = prune_set(list(distinct.values()), learner)
    tally = examples.class_tally
    counts = {body: tally.total(learner.covered(body, examples.rows)) for body in bodies}

    def sureness(body: Body) -> float:
        """Laplace's estimate of the share of the rule's class."""
        return float((counts[body].max() + 1) / (counts[body].sum() + 2))

    largest_first = sorted(bodies, key=lambda body: -counts[body].max())
    return sorted(learner.within_limit(largest_first), key=sureness, reverse=True)


class Regression(NamedTuple):
    bodies: list[Body]
    trend: list[Term]


def number_list(learner: Learner, numbers: Floats, with_trend: bool) -> Regression:
    """Learn a list for a number.

    Three drafts compete: rules alone, and rules and a trend fitted in turn, starting from each.
    """
    examples = learner.examples
    price = _dearer(learner, examples.weights.sum() / AMPLE_ROWS).price * NUMBER_PRICE / PRICE
    learner = replace(learner, price=price)

    def shift(terms: Sequence[Term]) -> Shift:
        rest = numbers - trend_of(terms, examples)
        return Shift(examples, rest, RESOLUTION * float(numbers.std()))

    def rules_for(terms: Sequence[Term]) -> list[Body]:
        objective = shift(terms)
        return polish_list(draft_list(learner, objective), learner, objective)

    def trend_for(bodies: Sequence[Body]) -> list[Term]:
        groups = first_to_fire(bodies, learner.vocabulary, examples)
        return fit_trend(examples, numbers, groups, price)

    def length(draft: Regression) -> float:
        cost_of_trend = len(draft.trend) * term_cost(examples, price)
        return description_length(draft.bodies, learner, shift(draft.trend)) + cost_of_trend

    rules_alone = Regression(rules_for([]), trend=[])
    if not with_trend:
        return rules_alone
    drafts = [rules_alone]
    for first_bodies in ([], rules_alone.bodies):
        if terms := trend_for(first_bodies):
            bodies = rules_for(terms)
            terms = trend_for(bodies)
            drafts.append(Regression(prune_list(bodies, learner, shift(terms)), terms))
    return min(drafts, key=length)


def cluster_list(learner: Learner, points: Sequence[Floats]) -> list[Body]:
    """Learn a list whose rules each describe a compact group of the points."""
    learner = replace(learner, price=CLUSTER_PRICE, rule_cost=CLUSTER_SHARE)
    compactness = Compactness(learner.examples, points)
    return polish_list(draft_list(learner, compactness), learner, compactness)
