"""Branch and bound over every conjunction of conditions.

Conditions are added in the order of their numbers, so each conjunction is met once. A subgroup's
*children* have one more condition, and its *grandchildren* two.

Rows are counted as seldom as possible. A subgroup's histogram, crossed with one column, gives the
stats of every grandchild whose first added condition is on that column. Crossed with two columns,
it is a *cube*, from which the children's own crossings follow without a look at the rows.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache, partial

import numpy as np

from ruleduck.arrays import Flags, Floats, Ints
from ruleduck.learning.examples.coded import Histograms
from ruleduck.learning.examples.vocabulary import Body
from ruleduck.learning.subgroups.quality_measures import ROWS
from ruleduck.learning.subgroups.ranking import Question, Ranking, just_above

# Work is counted in cells that are tallied, so that the outcome never depends on the machine.
WORK_OF_A_CANDIDATE = 10
WORK_OF_A_BATCH = 50_000
# The children of this many subgroups are scored together.
BATCH = 64
# No cube is made unless all of a column's cubes together have at most this many cells.
LARGEST_CUBE = 8_000_000
# A cube pays only while it has fewer cells than this for each cell of the rows behind it.
CUBE_CELLS_PER_CELL = 2

Crossing = Callable[[int], Floats]
"""Gives a subgroup's histogram, crossed with the column at some place."""


class OutOfWork(Exception):
    """The search has used up its budget. The ranking keeps what was found until then."""


@dataclass(frozen=True)
class _Children:
    """A subgroup's refinements by one later condition, along the last axis of each array."""

    added: Ints
    """The number of the condition that each child adds."""
    stats: Floats
    floors: Floats
    """The best known score of each one, or of anything more general."""


class ExactSearch:
    """Offers to a ranking every subgroup that could enter it."""

    def __init__(
        self, question: Question, histograms: Histograms, ranking: Ranking, budget: float
    ) -> None:
        self._question = question
        self._histograms = histograms
        self._ranking = ranking
        self.work_left = budget

    def run(self) -> None:
        question, ranking = self._question, self._ranking
        rows = question.examples.rows
        added = np.arange(len(question.vocabulary))
        stats = question.vocabulary.count(self._histograms.of(rows))
        scores = question.score(stats, 1)[None]
        scores[~question.has_required([()], added)] = -np.inf
        ranking.offer([()], added, scores, ROWS.total(stats)[None])
        if question.depth > 1:
            children = _Children(added, stats, np.maximum(scores[0], ranking.floor))
            self._refine((), partial(self._count, rows), children)

    def _promising(self, children: _Children, length: int) -> Flags:
        """Say for each child whether a refinement of `length` conditions or more could enter."""
        question, stats = self._question, children.stats
        with np.errstate(divide="ignore", invalid="ignore"):
            bounds = question.quality.bound(stats) - question.condition_cost * length
        is_large = ROWS.total(stats) >= question.min_count
        may_enter = just_above(bounds) >= self._ranking.threshold
        return np.asarray(is_large & may_enter & (bounds > children.floors))

    def _refine(self, body: Body, crossing: Crossing, children: _Children) -> None:
        """Search below the children, taking together those whose conditions share a column."""
        vocabulary = self._question.vocabulary
        length = len(body) + 2
        columns = vocabulary.column[children.added]
        present = vocabulary.column[list(body)]
        # Conditions come in order, so a required column must not be passed over.
        lacking = [each for each in self._question.required if each not in present]
        last_column = min(lacking, default=np.inf)

        threshold = self._ranking.threshold
        is_promising = self._promising(children, length)
        for column in np.unique(columns[is_promising & (columns <= last_column)]).tolist():
            if threshold < self._ranking.threshold:
                threshold = self._ranking.threshold
                is_promising = self._promising(children, length)
            # A grandchild joins two promising children: one of this column, and a later one.
            seconds = np.flatnonzero(is_promising & (columns >= column))
            firsts = seconds[columns[seconds] == column]
            if not len(firsts) or len(seconds) < 2:
                continue
            crossed = crossing(column)
            crossing_of = self._crossings(body, column, len(firsts))
            for start in range(0, len(firsts), BATCH):
                batch = firsts[start : start + BATCH]
                masks = np.array([vocabulary.mask(each) for each in children.added[batch]], float)
                stats = vocabulary.count(masks @ crossed, children.added[seconds])
                for child, grandchildren in self._visit(body, children, batch, seconds, stats):
                    self._refine(child, crossing_of(child[-1]), grandchildren)

    def _crossings(self, body: Body, column: int, n_children: int) -> Callable[[int], Crossing]:
        """Return a function from a condition on `column` to the crossing of the child that adds it.

        Where a cube is small, one serves all the children. Otherwise each counts its own rows.
        Nothing is counted until it is asked for, since most children are pruned before that.
        """
        examples, vocabulary = self._question.examples, self._question.vocabulary
        n_codes = examples.columns[column].n_codes
        n_cells = int(examples.offsets[-1])
        may_share = n_children > 1 and n_codes * n_cells**2 <= LARGEST_CUBE
        parent_rows = cache(partial(self._question.rows_of, body))

        @cache
        def cube(other: int) -> Floats:
            return self._count(parent_rows(), column, other)

        def cube_pays(other: int) -> bool:
            cube_size = n_codes * examples.columns[other].n_codes * n_cells
            return cube_size < CUBE_CELLS_PER_CELL * len(parent_rows()) * len(examples.columns)

        def crossing_of(number: int) -> Crossing:
            child_rows = cache(lambda: vocabulary.covered((number,), examples.codes, parent_rows()))

            def crossing(other: int) -> Floats:
                if may_share and cube_pays(other):
                    # Sum the cube over those codes of `column` for which the condition holds.
                    mask = vocabulary.mask(number).astype(float)
                    return np.asarray(np.einsum("a,sabc->sbc", mask, cube(other)))
                return self._count(child_rows(), other)

            return crossing

        return crossing_of

    def _count(self, rows: Ints, *columns: int) -> Floats:
        crossed = self._histograms.crossed(rows, columns)
        n_counted_columns = len(self._histograms.codes) - columns[-1]
        self._spend(len(rows) * n_counted_columns + crossed.size)
        return crossed

    def _visit(
        self, body: Body, children: _Children, firsts: Ints, seconds: Ints, stats: Floats
    ) -> Iterator[tuple[Body, _Children]]:
        """Offer the grandchildren that join each of the `firsts` with each of the `seconds`.

        Both are places among the children, and `stats` ends in firsts by seconds. Unless the
        grandchildren are as long as a subgroup may be, each first is yielded with its own.
        """
        question = self._question
        length = len(body) + 2
        bodies = [(*body, number) for number in children.added[firsts].tolist()]
        added = children.added[seconds]
        sizes = ROWS.total(stats)
        self._spend(WORK_OF_A_BATCH + WORK_OF_A_CANDIDATE * sizes.size)
        scores = question.score(stats, length)
        if length == question.depth and scores.max() < self._ranking.threshold:
            return

        is_new = (seconds > firsts[:, None]) & question.may_join(bodies, added)
        # A condition that removes no row leaves a subgroup, and its refinements, no better.
        if not question.required:
            child_sizes = ROWS.total(children.stats)
            is_new &= sizes < np.minimum(child_sizes[firsts, None], child_sizes[seconds])
        floors = np.maximum(children.floors[firsts, None], children.floors[seconds])
        scores[~(is_new & question.has_required(bodies, added))] = -np.inf
        self._ranking.offer(bodies, added, np.where(scores > floors, scores, -np.inf), sizes)
        if length >= question.depth:
            return

        floors = np.maximum(floors, scores)
        for place, kept in enumerate(is_new):
            yield bodies[place], _Children(added[kept], stats[:, place, kept], floors[place, kept])

    def _spend(self, work: float) -> None:
        self.work_left -= work
        if self.work_left < 0:
            raise OutOfWork
