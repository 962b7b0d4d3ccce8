"""How each kind of model gets its rules from the covering loop, and at what price."""

import math
from collections.abc import Sequence
from dataclasses import replace
from heapq import heappop, heappush

import numpy as np

from ruleduck.arrays import Floats
from ruleduck.learning.examples.coded import EVERY_ROW, Examples, Tally
from ruleduck.learning.examples.vocabulary import Body
from ruleduck.learning.models.pruning import (
    description_length,
    generalised,
    polish_list,
    prune_list,
    prune_set,
    pruned_list,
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
from ruleduck.learning.models.separate_and_conquer import Learner, first_to_fire
from ruleduck.learning.models.trend import Term, fit_trend, term_cost, trend_of

# Conditions overlap, so there are fewer separate guesses than the length of a description counts.
PRICE = 0.75
# Errors are seldom as normal as the test of a mean assumes.
NUMBER_PRICE = 1.25
# Beyond this many rows that a model gets wrong, or that it has to explain, its price rises.
AMPLE_ERRORS, AMPLE_ROWS = 700, 8000
TRIAL_ROWS = 3000
CHECKING = 4
NOISY_SHARE, CAUTION = 0.1, 2
# A cluster must explain this share of the variance, and some more for each nat of its conditions.
CLUSTER_SHARE, CLUSTER_PRICE = 0.03, 0.002
RESOLUTION = 1e-5
# Among noise, the luckiest rule gains up to about this many times the nats of its conditions.
LUCK = 1.2


def sample_of(examples: Examples, size: int) -> tuple[Examples, float]:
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


def class_list(learner: Learner, heuristic: str) -> list[Body]:
    """A concept is often simple to state only from one side, so each side gets a draft.

    On many rows, the drafts are made from a few, and only the winning side is learnt in full.
    """
    examples = learner.examples
    rising = [int(label) for label in np.argsort(examples.class_counts, kind="stable")]
    if len(rising) == 1 or not learner.price:
        return learner.cover(Purity(examples, heuristic))

    def draft(learner: Learner, barred: int | None, caution: float) -> list[Body]:
        return pruned_list(learner, Purity(learner.examples, heuristic, barred, caution))

    trial = learner
    if len(examples) > 2 * TRIAL_ROWS:
        few, noise = sample_of(examples, TRIAL_ROWS)
        trial = replace(learner, examples=few, price=max(learner.price, PRICE * noise))
    purity, first = Purity(examples, heuristic), draft(trial, None, 1)
    fired = first_to_fire(first, learner.vocabulary, examples)
    counts = purity.tally.by_group(EVERY_ROW, fired, len(first) + 1)
    errors = counts.sum() - counts.max(axis=0).sum()
    # Where many rows stay wrong, a small rule that is pure is so by luck. Among many rows, the
    # higher price sees to that.
    caution = CAUTION if trial is learner and errors > NOISY_SHARE * counts.sum() else 1
    drafts = {
        barred: first if (barred, caution) == (None, 1) else draft(trial, barred, caution)
        for barred in (rising[-1], rising[0], None)
    }
    judge = Purity(trial.examples, heuristic)
    best = min(drafts, key=lambda side: description_length(drafts[side], trial, judge))
    if trial is learner:
        return polish_list(drafts[best], learner, purity)
    learner = _dearer(learner, errors / AMPLE_ERRORS)
    return polish_list(draft(learner, best, 1), learner, purity)


def class_by_class(learner: Learner, heuristic: str) -> list[Body]:
    """A list from rules that were each grown for one class against the rest.

    Weighing all classes in every search takes time that grows with the square of their number.
    """
    examples, learner = learner.examples, _dearer_for_classes(learner)
    growing, found = replace(learner, max_rules=math.inf), []
    for label in range(len(examples.classes)):
        purest = Precision(examples, label, "precision", 0)
        found += _rules_for(growing, Enrichment(examples, label) if learner.price else purest)
    return _purest_first(found, learner, Purity(examples, heuristic))


def _rules_for(learner: Learner, objective: Objective) -> list[Body]:
    shortened = (generalised(body, learner, objective) for body in learner.cover(objective))
    return list(filter(None, shortened))


def _purest_first(drafted: Sequence[Body], learner: Learner, purity: Purity) -> list[Body]:
    """Separate and conquer among given rules. One is scored again only when it seems the best."""
    everyone = learner.examples.rows
    is_left, whole = np.ones(len(everyone), bool), purity.tally.total(everyone)
    queue = [(-math.inf, body, learner.covered(body, everyone)) for body in sorted(set(drafted))]
    bodies: list[Body] = []
    while queue and len(bodies) < learner.max_rules:
        _, body, rows = heappop(queue)
        rows, cost = rows[is_left[rows]], np.asarray(learner.cost(body))
        stats = purity.tally.total(rows)
        if stats.sum() < learner.min_count or not purity.is_worthwhile(stats, whole, cost):
            continue
        rank = -float(purity.score(stats, whole, cost))
        if queue and rank > queue[0][0]:
            heappush(queue, (rank, body, rows))
        else:
            bodies.append(body)
            is_left[rows], whole = False, whole - stats
    return bodies


def checked(bodies: list[Body], learner: Learner, everyone: Examples) -> list[Body]:
    """Prune again on a larger sample: a rule may look pure only for the rows that were left out."""
    more = sample_of(everyone, CHECKING * len(learner.examples))[0]
    return prune_list(bodies, replace(learner, examples=more), Purity(more, "entropy"))


def beats_chance(bodies: Sequence[Body], learner: Learner) -> bool:
    """Whether the rules together, or one alone, gain clearly more than the luckiest among noise.

    Once there is a pattern, doubtful rules help on average. With none, they would only mislead.
    """
    strict = replace(learner, price=learner.price * LUCK / PRICE)
    judge = Purity(learner.examples, "entropy")
    if any(_surplus_for_one_class(body, strict, judge.tally) > 0 for body in bodies):
        return True
    # Every further class has a share in each rule, which fits some of the noise.
    strict = replace(strict, rule_cost=strict.price * (max(judge.tally.n_labels - 2, 0)))
    return description_length(bodies, strict, judge) < description_length([], strict, judge)


def _surplus_for_one_class(body: Body, learner: Learner, tally: Tally) -> float:
    """What a rule gains for its best class against the rest, less the cost of naming both."""
    everyone = learner.examples.rows
    whole, own = (
        np.stack([counts, counts.sum() - counts])
        for counts in map(tally.total, (everyone, learner.covered(body, everyone)))
    )
    gain = float(split_gain(own, whole).max())
    return gain - learner.cost(body) - learner.price * math.log(max(tally.n_labels - 1, 1))


def _dearer(learner: Learner, plenty: float) -> Learner:
    """In plenty of noisy rows, ever smaller rules are significant, and they add next to nothing."""
    price = max(learner.price, math.sqrt(learner.price * PRICE * plenty))
    return replace(learner, price=price)


def _dearer_for_classes(learner: Learner) -> Learner:
    totals = learner.examples.class_counts
    return _dearer(learner, (totals.sum() - totals.max()) / AMPLE_ROWS)


def class_set(learner: Learner, heuristic: str, m: float) -> list[Body]:
    """The surest rule comes first."""
    examples, learner = learner.examples, _dearer_for_classes(learner)
    m *= max(learner.price / PRICE, 1)
    found: list[Body] = []
    for label in range(len(examples.classes)):
        found += _rules_for(learner, Precision(examples, label, heuristic, m))
    bodies = prune_set(list({frozenset(body): body for body in found}.values()), learner)
    tally = Tally(examples.labels, len(examples.classes), [examples.weights])
    counts = {body: tally.total(learner.covered(body, examples.rows)) for body in bodies}
    largest = sorted(bodies, key=lambda body: -counts[body].max())
    kept = largest[: int(min(learner.max_rules, len(largest)))]
    return sorted(kept, key=lambda body: -(counts[body].max() + 1) / (counts[body].sum() + 2))


def number_list(
    learner: Learner, numbers: Floats, with_trend: bool
) -> tuple[list[Body], list[Term]]:
    """Rules and trend are fitted in turn, starting from each. The shortest description wins."""
    examples = learner.examples
    price = _dearer(learner, examples.weights.sum() / AMPLE_ROWS).price * NUMBER_PRICE / PRICE
    learner = replace(learner, price=price)

    def shift(terms: Sequence[Term]) -> Shift:
        rest = numbers - trend_of(terms, examples)
        return Shift(examples, rest, RESOLUTION * float(numbers.std()))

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


def clusters(learner: Learner, points: Sequence[Floats]) -> list[Body]:
    learner = replace(learner, price=CLUSTER_PRICE, rule_cost=CLUSTER_SHARE)
    compactness = Compactness(learner.examples, points)
    return polish_list(pruned_list(learner, compactness), learner, compactness)
