"""The beam search that every kind of rule is grown by."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from ruleduck.arrays import Floats, Ints
from ruleduck.learning.examples.coded import Histograms
from ruleduck.learning.examples.vocabulary import Body, Vocabulary


@dataclass(frozen=True)
class Step:
    """Every way to add one condition to a rule of the beam. Arrays end in rules by conditions."""

    bodies: Sequence[Body]
    stats: Floats
    sizes: Floats
    scores: Floats
    """-inf where the condition is of no use. The caller may rule out more, before the next step."""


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
    tally = histograms.tally
    beam: dict[Body, Ints] = {(): rows}
    seen: set[int] = set()
    while beam and len(vocabulary):
        bodies = list(beam)
        cells = np.stack([histograms.of(rows) for rows in beam.values()], axis=1)
        is_present = cells.any(axis=-1)  # Of many classes, a rule covers few.
        stats = np.zeros((*is_present.shape, len(vocabulary)))
        stats[is_present] = vocabulary.count(cells[is_present])
        sizes = tally.size(stats)
        before = np.array([tally.measures[0].take(rows).sum() for rows in beam.values()])
        with np.errstate(divide="ignore", invalid="ignore"):
            scores = score(bodies, stats)
        scores[(sizes < min_count - 0.5) | (sizes > before[:, None] - 0.5)] = -np.inf
        yield Step(bodies, stats, sizes, scores)
        if len(bodies[0]) + 1 >= depth:
            return

        parents, beam = beam, {}
        while len(beam) < width:
            parent, number = divmod(int(scores.argmax()), len(vocabulary))
            if scores[parent, number] == -np.inf:
                break
            scores[parent, vocabulary.relatives(number)] = -np.inf
            rows = vocabulary.covered((number,), histograms.codes, parents[bodies[parent]])
            # Of the rules that cover the same rows, only the first and shortest enters the beam.
            if (cover := hash(rows.tobytes())) not in seen:
                seen.add(cover)
                beam[(*bodies[parent], number)] = rows
