"""Branch and bound over every conjunction of conditions."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache, partial

import numpy as np

from ruleduck.arrays import Flags, Floats, Ints
from ruleduck.learning.examples.coded import Histograms
from ruleduck.learning.subgroups.ranking import Question, Ranking, raised
from ruleduck.learning.examples.vocabulary import Body

# Work is counted in cells that are tallied, so that the outcome never depends on the machine.
WORK_OF_A_CANDIDATE, WORK_OF_A_BATCH = 10, 50_000
BATCH = 64
LARGEST_CUBE = 8_000_000
# A cube pays only while it has fewer cells than this for each cell of the rows behind it.
CUBE_CELLS_PER_CELL = 2

Crossing = Callable[[int], Floats]
"""A subgroup's histogram, crossed with a column."""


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
        if question.depth > 1:
            children = _Children(added, stats, np.maximum(scores[0], ranking.floor))
            self._refine((), partial(self._count, rows), children)

    def _promising(self, children: _Children, length: int) -> Flags:
        """Whether a refinement with `length` conditions, or more, could enter the ranking."""
        question, stats = self._question, children.stats
        with np.errstate(divide="ignore", invalid="ignore"):
            bounds = question.quality.bound(stats) - question.condition_cost * length
        is_large = stats[0] + stats[1] >= question.min_count
        may_enter = raised(bounds) >= self._ranking.threshold
        return np.asarray(is_large & may_enter & (bounds > children.floors))

    def _refine(self, body: Body, crossing: Crossing, children: _Children) -> None:
        """Count the grandchildren, for all of a column's conditions at once."""
        question, length = self._question, len(body) + 2
        vocabulary = question.vocabulary
        columns, present = vocabulary.column[children.added], vocabulary.column[list(body)]
        # Conditions come in order, so a required column must not be passed over.
        last = min((each for each in question.required if each not in present), default=np.inf)
        threshold, is_live = self._ranking.threshold, self._promising(children, length)
        for column in np.unique(columns[is_live & (columns <= last)]).tolist():
            if threshold < self._ranking.threshold:
                threshold, is_live = self._ranking.threshold, self._promising(children, length)
            later = np.flatnonzero(is_live & (columns >= column))
            live = later[columns[later] == column]
            if not len(live) or len(later) < 2:
                continue
            crossed = crossing(column)
            crossing_of = self._crossings(body, column, len(live))
            for start in range(0, len(live), BATCH):
                batch = live[start : start + BATCH]
                masks = np.array([vocabulary.mask(each) for each in children.added[batch]], float)
                stats = vocabulary.count(masks @ crossed, children.added[later])
                for child, grandchildren in self._visit(body, children, batch, later, stats):
                    self._refine(child, crossing_of(child[-1]), grandchildren)

    def _crossings(self, body: Body, column: int, n_children: int) -> Callable[[int], Crossing]:
        """For the children that one column gives. If it is small, one cube serves them all."""
        question = self._question
        examples, vocabulary = question.examples, question.vocabulary
        rows = cache(partial(question.rows_of, body))
        cube = cache(lambda other: self._count(rows(), column, other))
        n_codes, n_cells = examples.columns[column].n_codes, int(examples.offsets[-1])
        may_share = n_children > 1 and n_codes * n_cells**2 <= LARGEST_CUBE

        def crossing_of(number: int) -> Crossing:
            covered = cache(lambda: vocabulary.covered((number,), examples.codes, rows()))

            def crossing(other: int) -> Floats:
                cube_size = n_codes * examples.columns[other].n_codes * n_cells
                if may_share and cube_size < CUBE_CELLS_PER_CELL * len(rows()) * len(
                    examples.codes
                ):
                    mask = vocabulary.mask(number).astype(float)
                    return np.asarray(np.einsum("a,sabc->sbc", mask, cube(other)))
                return self._count(covered(), other)

            return crossing

        return crossing_of

    def _count(self, rows: Ints, *columns: int) -> Floats:
        crossed = self._histograms.crossed(rows, columns)
        self._spend(len(rows) * (len(self._histograms.codes) - columns[-1]) + crossed.size)
        return crossed

    def _visit(
        self, body: Body, children: _Children, live: Ints, later: Ints, stats: Floats
    ) -> Iterator[tuple[Body, _Children]]:
        """Offer each of the `live` children with each `later` one's condition, given their stats.

        Yields the children whose own children are worth refining.
        """
        question, length = self._question, len(body) + 2
        bodies = [(*body, number) for number in children.added[live].tolist()]
        added, sizes = children.added[later], stats[0] + stats[1]
        self._spend(WORK_OF_A_BATCH + WORK_OF_A_CANDIDATE * sizes.size)
        scores = question.score(stats, length)
        if length == question.depth and scores.max() < self._ranking.threshold:
            return

        is_new = (later > live[:, None]) & question.may_join(bodies, added)
        # A condition that removes no row leaves a subgroup, and its refinements, no better.
        if not question.required:
            before = children.stats[0] + children.stats[1]
            is_new &= sizes < np.minimum(before[live, None], before[later])
        floors = np.maximum(children.floors[live, None], children.floors[later])
        scores[~(is_new & question.fits_template(bodies, added))] = -np.inf
        self._ranking.offer(bodies, added, np.where(scores > floors, scores, -np.inf), sizes)
        floors = np.maximum(floors, scores)
        for place, kept in enumerate(is_new if length < question.depth else ()):
            yield bodies[place], _Children(added[kept], stats[:, place, kept], floors[place, kept])

    def _spend(self, work: float) -> None:
        self.work_left -= work
        if self.work_left < 0:
            raise OutOfWork
