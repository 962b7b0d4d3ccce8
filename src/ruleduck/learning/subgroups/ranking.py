"""The best subgroups so far, and what it takes to join them."""

from bisect import insort
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from hashlib import sha1
from itertools import combinations

import numpy as np

from ruleduck.arrays import Flags, Floats, Ints
from ruleduck.learning.examples.coded import Examples
from ruleduck.learning.examples.conditions import ABOVE, AT_MOST
from ruleduck.learning.examples.vocabulary import Body, Vocabulary
from ruleduck.learning.subgroups.quality_measures import ROUNDING, Quality


def raised(score: Floats | float) -> Floats:
    """What is clearly above a score, which may be -inf."""
    return np.asarray(score * (1 + ROUNDING * np.sign(score)))


@dataclass(frozen=True)
class Question:
    """What is sought, apart from how to search for it."""

    examples: Examples
    vocabulary: Vocabulary
    quality: Quality
    depth: int
    min_count: int
    condition_cost: float
    required: Sequence[int]
    """The places of the columns that must appear."""

    def score(self, stats: Floats, length: int) -> Floats:
        with np.errstate(divide="ignore", invalid="ignore"):
            value = self.quality.value(stats) * self.quality.unexpectedness(stats)
            # At zero it cannot be listed, though a beam may still refine it.
            value = np.where(self.quality.stands_out(stats), value, np.minimum(value, 0))
        is_large = stats[0] + stats[1] >= self.min_count
        return np.where(is_large, value - self.condition_cost * length, -np.inf)

    def fits_template(self, bodies: Sequence[Body], added: Ints) -> Flags:
        """Bodies by added conditions, as are the other tests."""
        columns, fits = self.vocabulary.column, np.ones((len(bodies), len(added)), bool)
        for column in self.required:
            has_it = (columns[np.array(bodies, np.intp)] == column).any(axis=1)
            fits &= has_it[:, None] | (columns[added] == column)
        return fits

    def may_join(self, bodies: Sequence[Body], added: Ints) -> Flags:
        """A column appears once, or twice as the ends of a range."""
        vocabulary, sides = self.vocabulary, self._sides
        present = np.array(bodies, np.intp)[:, :, None]
        is_apart = vocabulary.column[present] != vocabulary.column[added]
        return np.asarray((is_apart | (sides[present] * sides[added] < 0)).all(axis=1))

    @cached_property
    def _sides(self) -> Ints:
        operators = self.vocabulary.operator
        return np.select([operators == AT_MOST, operators == ABOVE], [1, -1])

    def rows_of(self, body: Body) -> Ints:
        return self.vocabulary.covered(body, self.examples.codes, self.examples.rows)


@dataclass(frozen=True, order=True)
class Entry:
    """Ties go to the larger subgroup, and then to the shorter."""

    order: tuple[float, float, int, Body]
    body: Body = field(compare=False)
    score: float = field(compare=False)
    cover: bytes = field(compare=False)


class Ranking:
    """A subgroup must beat all that are more general, and cover other rows than a better one."""

    def __init__(self, question: Question, top: int, spent: Collection[bytes] = ()) -> None:
        """`spent` are the covers that were reported already."""
        self.entries: list[Entry] = []
        self._question, self._top, self._spent = question, top, spent
        self._scores: dict[Body, float] = {}
        self._offered: set[Body] = set()
        everyone = question.quality.tally.total(question.examples.rows)
        self.floor = max(float(question.quality.value(everyone)), 0)
        """The quality of all the rows."""

    @property
    def threshold(self) -> float:
        """Anything less is of no use."""
        if len(self.entries) < self._top:
            return self.floor
        return self.entries[-1].score * (1 - ROUNDING)

    def offer(self, bodies: Sequence[Body], added: Ints, scores: Floats, sizes: Floats) -> None:
        """Each body with each added condition."""
        places = np.nonzero((scores >= self.threshold) & (scores > raised(self.floor)))
        scores, sizes = scores[places], sizes[places]
        for at in np.lexsort((-sizes, -scores)):
            if scores[at] < self.threshold:
                break
            body = tuple(sorted((*bodies[places[0][at]], int(added[places[1][at]]))))
            score = float(scores[at])
            order = (-float(f"{score:.10g}"), -float(sizes[at]), len(body), body)
            is_in_reach = len(self.entries) < self._top or order < self.entries[-1].order
            if is_in_reach and body not in self._offered and self._improves(body, score):
                self._offered.add(body)
                cover = sha1(self._question.rows_of(body).data, usedforsecurity=False).digest()
                self._enter(Entry(order, body, score, cover))

    def _enter(self, entry: Entry) -> None:
        twins = [each for each in self.entries if each.cover == entry.cover]
        if entry.cover not in self._spent and all(entry < twin for twin in twins):
            self.entries = [each for each in self.entries if each.cover != entry.cover]
            insort(self.entries, entry)
            del self.entries[self._top :]

    def _improves(self, body: Body, score: float) -> bool:
        parts = [part for size in range(1, len(body)) for part in combinations(body, size)]
        parts.sort(key=lambda part: (part not in self._scores, -len(part)))
        return all(score > raised(self._score_of(part)) for part in parts)

    def _score_of(self, body: Body) -> float:
        if body not in self._scores:
            question, score = self._question, -np.inf
            if set(question.required) <= set(question.vocabulary.column[list(body)]):
                stats = question.quality.tally.total(question.rows_of(body))
                score = float(question.score(stats, len(body)))
            self._scores[body] = score
        return self._scores[body]
