"""Branch and bound over every conjunction of conditions."""

from dataclasses import dataclass

import numpy as np

from ruleduck.arrays import Flags, Floats, Ints
from ruleduck.learning.examples import Histograms
from ruleduck.learning.ranking import Question, Ranking, raised
from ruleduck.learning.vocabulary import Body

# Work is counted in cells that are tallied, so that the outcome never depends on the machine.
WORK_OF_A_CANDIDATE, WORK_OF_A_BATCH = 15, 100_000
BATCH = 64


class OutOfWork(Exception):
    pass


@dataclass(frozen=True)
class _Children:
    """A subgroup's refinements by one later condition. Arrays end in `added`."""

    added: Ints
    stats: Floats
    floors: Floats
    """The best known score of each one, or of anything more general."""


class ExactSearch:
    def __init__(
        self, question: Question, histograms: Histograms, ranking: Ranking, budget: float
    ) -> None:
        self._question, self._histograms, self._ranking = question, histograms, ranking
        self.work_left = budget

    def run(self) -> None:
        question, ranking = self._question, self._ranking
        rows, added = question.examples.rows, np.arange(len(question.vocabulary))
        stats = question.vocabulary.count(self._histograms.of(rows))
        scores = question.score(stats, 1)[None]
        scores[~question.fits_template([()], added)] = -np.inf
        ranking.offer([()], added, scores, (stats[0] + stats[1])[None])
        self._refine((), rows, _Children(added, stats, np.maximum(scores[0], ranking.floor)))

    def _promising(self, children: _Children, length: int) -> Flags:
        """Whether a refinement with `length` conditions, or more, could enter the ranking."""
        question, stats = self._question, children.stats
        with np.errstate(divide="ignore", invalid="ignore"):
            bounds = question.quality.bound(stats) - question.condition_cost * length
        is_large = stats[0] + stats[1] >= question.min_count
        return is_large & (raised(bounds) >= self._ranking.threshold) & (bounds > children.floors)

    def _refine(self, body: Body, rows: Ints, children: _Children) -> None:
        """One pass over the rows counts the grandchildren of all of a column's conditions."""
        question, length = self._question, len(body) + 2
        if length > question.depth:
            return
        vocabulary, codes = question.vocabulary, question.examples.codes
        columns = vocabulary.column[children.added]
        is_live = self._promising(children, length)
        needed = [each for each in question.required if each not in vocabulary.column[list(body)]]
        for column in np.unique(columns[is_live]):
            if needed and column > min(needed):  # Conditions come in order, so it is too late.
                break
            is_live = self._promising(children, length)
            live, later = (
                np.flatnonzero(is_live & each) for each in (columns == column, columns >= column)
            )
            if not len(live) or len(later) < 2:
                continue
            masks = np.array([vocabulary.mask(number) for number in children.added[live]])
            within = rows.compress(masks.any(axis=0).take(codes[column].take(rows)))
            crossed = self._histograms.crossed(within, column)
            self._spend(len(within) * (len(codes) - column) + crossed.size)
            for start in range(0, len(live), BATCH):
                batch = slice(start, start + BATCH)
                stats = vocabulary.count(masks[batch] @ crossed, children.added[later])
                self._visit(body, within, children, live[batch], later, stats)

    def _visit(
        self, body: Body, rows: Ints, children: _Children, live: Ints, later: Ints, stats: Floats
    ) -> None:
        """`stats` are those of each of the `live` children, with each `later` one's condition."""
        question, length = self._question, len(body) + 2
        bodies = [(*body, number) for number in children.added[live].tolist()]
        added, sizes = children.added[later], stats[0] + stats[1]
        self._spend(WORK_OF_A_BATCH + WORK_OF_A_CANDIDATE * sizes.size)

        # A condition that removes no row leaves a subgroup, and its refinements, no better.
        before = children.stats[0] + children.stats[1]
        is_new = (later > live[:, None]) & question.may_join(bodies, added)
        if not question.required:
            is_new &= sizes < np.minimum(before[live, None], before[later])
        floors = np.maximum(children.floors[live, None], children.floors[later])
        is_eligible = is_new & question.fits_template(bodies, added)
        scores = np.where(is_eligible, question.score(stats, length), -np.inf)
        self._ranking.offer(bodies, added, np.where(scores > floors, scores, -np.inf), sizes)
        if length == question.depth:
            return
        floors = np.maximum(floors, scores)
        for place, (child, kept) in enumerate(zip(bodies, is_new, strict=True)):
            next_children = _Children(added[kept], stats[:, place, kept], floors[place, kept])
            if self._promising(next_children, length + 1).sum() > 1:
                covered = question.vocabulary.covered(child[-1:], question.examples.codes, rows)
                self._refine(child, covered, next_children)

    def _spend(self, work: float) -> None:
        self.work_left -= work
        if self.work_left < 0:
            raise OutOfWork
