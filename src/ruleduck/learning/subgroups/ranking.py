"""The best subgroups so far, and what it takes to join them."""

from bisect import insort
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from hashlib import sha1
from itertools import combinations
from typing import NamedTuple

import numpy as np

from ruleduck.arrays import Flags, Floats, Ints
from ruleduck.learning.examples.coded import Examples
from ruleduck.learning.examples.conditions import ABOVE, AT_MOST
from ruleduck.learning.examples.vocabulary import Body, Vocabulary
from ruleduck.learning.subgroups.quality_measures import ROUNDING, ROWS, Quality


def just_above(score: Floats | float) -> Floats:
    """Raise a score by as much as rounding could. The score may be -inf."""
    return np.asarray(score * (1 + ROUNDING * np.sign(score)))


@dataclass(frozen=True)
class Question:
    """What is sought, apart from how to search for it."""

    examples: Examples
    vocabulary: Vocabulary
    quality: Quality
    depth: int
    """The most conditions that a subgroup may have."""
    min_count: int
    condition_cost: float
    required: Sequence[int]
    """The places of the columns that must appear."""

    def score(self, stats: Floats, length: int) -> Floats:
        """Return what subgroups of `length` conditions are ranked by, or -inf if too small.

        That is the part of the quality that is not known already, less the cost of the conditions.
        """
        with np.errstate(divide="ignore", invalid="ignore"):
            value = self.quality.value(stats) * self.quality.unexpectedness(stats)
            # At zero it cannot be listed, though a beam may still refine it.
            value = np.where(self.quality.stands_out(stats), value, np.minimum(value, 0))
        is_large = ROWS.total(stats) >= self.min_count
        return np.where(is_large, value - self.condition_cost * length, -np.inf)

    def has_required(self, bodies: Sequence[Body], added: Ints) -> Flags:
        """Say for each body, with each added condition, whether it has every required column."""
        columns = self.vocabulary.column
        fits = np.ones((len(bodies), len(added)), bool)
        for column in self.required:
            has_it = (columns[np.array(bodies, np.intp)] == column).any(axis=1)
            fits &= has_it[:, None] | (columns[added] == column)
        return fits

    def may_join(self, bodies: Sequence[Body], added: Ints) -> Flags:
        """Say for each body whether each added condition may join it.

        A column appears once, or twice as the ends of a range.
        """
        columns = self.vocabulary.column
        present = np.array(bodies, np.intp)[:, :, None]
        is_other_column = columns[present] != columns[added]
        is_other_end = self._sides[present] * self._sides[added] < 0
        return np.asarray((is_other_column | is_other_end).all(axis=1))

    @cached_property
    def _sides(self) -> Ints:
        """For each condition, 1 if it is the top of a range, -1 if the bottom, and otherwise 0."""
        operators = self.vocabulary.operator
        return np.select([operators == AT_MOST, operators == ABOVE], [1, -1])

    def rows_of(self, body: Body) -> Ints:
        return self.vocabulary.covered(body, self.examples.codes, self.examples.rows)


class Order(NamedTuple):
    """Sorts the best subgroup first. Ties go to the larger, and then to the shorter."""

    negated_score: float
    negated_size: float
    n_conditions: int
    body: Body

    @classmethod
    def of(cls, body: Body, score: float, size: float) -> "Order":
        # Scores that differ only by rounding must tie.
        return cls(-float(f"{score:.10g}"), -size, len(body), body)


@dataclass(frozen=True, order=True)
class Entry:
    """A subgroup in the ranking."""

    order: Order
    body: Body = field(compare=False)
    score: float = field(compare=False)
    cover: bytes = field(compare=False)
    """A digest of its rows, by which two descriptions of the same rows are recognised."""


class Ranking:
    """The `top` best subgroups that have been offered.

    To enter, a subgroup must beat every subset of its own conditions, and must not cover the very
    same rows as a better one.
    """

    def __init__(self, question: Question, top: int, spent: Collection[bytes] = ()) -> None:
        """`spent` are the covers that were reported already."""
        self.entries: list[Entry] = []
        self._question = question
        self._top = top
        self._spent = spent
        self._scores: dict[Body, float] = {}
        self._offered: set[Body] = set()
        everyone = question.quality.tally.total(question.examples.rows)
        self.floor = max(float(question.quality.value(everyone)), 0)
        """The quality of all the rows together, which any subgroup must beat."""

    @property
    def threshold(self) -> float:
        """The score below which a subgroup can no longer enter."""
        if len(self.entries) < self._top:
            return self.floor
        return self.entries[-1].score * (1 - ROUNDING)

    def offer(self, bodies: Sequence[Body], added: Ints, scores: Floats, sizes: Floats) -> None:
        """Consider each body with each added condition. The arrays are bodies by conditions."""
        is_hopeful = (scores >= self.threshold) & (scores > just_above(self.floor))
        body_places, added_places = np.nonzero(is_hopeful)
        scores, sizes = scores[body_places, added_places], sizes[body_places, added_places]
        # The best come first, so that the threshold rises early.
        for at in np.lexsort((-sizes, -scores)):
            if scores[at] < self.threshold:
                break
            parent = bodies[body_places[at]]
            condition = int(added[added_places[at]])
            body = tuple(sorted((*parent, condition)))
            score = float(scores[at])
            order = Order.of(body, score, float(sizes[at]))
            is_in_reach = len(self.entries) < self._top or order < self.entries[-1].order
            if is_in_reach and body not in self._offered and self._beats_subsets(body, score):
                self._offered.add(body)
                cover = sha1(self._question.rows_of(body).data, usedforsecurity=False).digest()
                self._enter(Entry(order, body, score, cover))

    def _enter(self, entry: Entry) -> None:
        """Of the subgroups that cover the same rows, only the best stays."""
        twins = [each for each in self.entries if each.cover == entry.cover]
        if entry.cover not in self._spent and all(entry < twin for twin in twins):
            self.entries = [each for each in self.entries if each.cover != entry.cover]
            insort(self.entries, entry)
            del self.entries[self._top :]

    def _beats_subsets(self, body: Body, score: float) -> bool:
        subsets = [subset for size in range(1, len(body)) for subset in combinations(body, size)]
        # Those that are scored already cost nothing to try, and long ones are the likeliest to win.
        subsets.sort(key=lambda subset: (subset not in self._scores, -len(subset)))
        return all(score > just_above(self._score_of(subset)) for subset in subsets)

    def _score_of(self, body: Body) -> float:
        """A subgroup that lacks a required column is no rival, and scores -inf."""
        if body not in self._scores:
            question = self._question
            score = -np.inf
            if set(question.required) <= set(question.vocabulary.column[list(body)]):
                stats = question.quality.tally.total(question.rows_of(body))
                score = float(question.score(stats, len(body)))
            self._scores[body] = score
        return self._scores[body]
