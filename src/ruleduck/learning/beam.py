"""The beam search that every kind of rule is grown by."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from ruleduck.arrays import Floats, Ints
from ruleduck.learning.examples.coded import Histograms
from ruleduck.learning.examples.vocabulary import Body, Vocabulary


@dataclass(frozen=True)
class Step:
    """Every way to add one condition to a rule of the beam.

    The last two axes of each array are the beam's rules, and the vocabulary's conditions.
    """

    bodies: Sequence[Body]
    stats: Floats
    sizes: Floats
    scores: Floats
    """A score is -inf if the condition is of no use. The next step overwrites this array."""


def beam_search(
    histograms: Histograms,
    vocabulary: Vocabulary,
    rows: Ints,
    score: Callable[[Sequence[Body], Floats], Floats],
    *,
    width: int,
    depth: int,
    min_count: float,
) -> Iterator[Step]:
    """Grow rules by one condition at a time, up to `depth`, and yield the candidates of each step.

    Only the `width` best candidates are grown further. The caller picks its results from the
    steps, and may stop early.
    """
    tally = histograms.tally
    beam: dict[Body, Ints] = {(): rows}
    seen_covers: set[int] = set()
    while beam and len(vocabulary):
        bodies = list(beam)
        cells = np.stack([histograms.of(rows) for rows in beam.values()], axis=1)
        # Of many classes, a rule covers few, and the others need no counting.
        is_present = cells.any(axis=-1)
        stats = np.zeros((*is_present.shape, len(vocabulary)))
        stats[is_present] = vocabulary.count(cells[is_present])
        sizes = tally.size(stats)
        parent_sizes = np.array([tally.weights.take(rows).sum() for rows in beam.values()])
        with np.errstate(divide="ignore", invalid="ignore"):
            scores = score(bodies, stats)
        # Sizes are whole numbers in floats, so half a row is a safe margin.
        is_too_small = sizes < min_count - 0.5
        removes_no_row = sizes > parent_sizes[:, None] - 0.5
        scores[is_too_small | removes_no_row] = -np.inf
        yield Step(bodies, stats, sizes, scores)
        if len(bodies[0]) + 1 >= depth:
            return

        parents = beam
        beam = {}
        while len(beam) < width:
            parent, number = divmod(int(scores.argmax()), len(vocabulary))
            if scores[parent, number] == -np.inf:
                break
            # Or else the beam would fill with neighbouring cuts of one column.
            scores[parent, vocabulary.relatives(number)] = -np.inf
            rows = vocabulary.covered((number,), histograms.codes, parents[bodies[parent]])
            # Of the rules that cover the same rows, only the first and shortest enters the beam.
            if (cover := hash(rows.tobytes())) not in seen_covers:
                seen_covers.add(cover)
                beam[(*bodies[parent], number)] = rows
