"""Subgroup discovery: put the question, search, and describe what was found."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from ruleduck.arrays import Floats
from ruleduck.errors import InputError, counted, listed, quoted, suggestion
from ruleduck.journal import Journal
from ruleduck.learning.beam import beam_search
from ruleduck.learning.examples.coded import Examples, Histograms
from ruleduck.learning.examples.conditions import NUMBERS, Conjunction
from ruleduck.learning.examples.vocabulary import SUBGROUP_STYLE, Body, Vocabulary
from ruleduck.learning.subgroups.exact import ExactSearch, OutOfWork
from ruleduck.learning.subgroups.quality_measures import CLASS_QUALITIES, ROWS, MeanShift, Quality
from ruleduck.learning.subgroups.ranking import Entry, Question, Ranking
from ruleduck.settings.learning import SubgroupSettings
from ruleduck.sources.columns import find_column

DEFAULT_BEAM = 20
# A narrow beam finds good subgroups at once, and with them the exact search prunes from its start.
SCOUTING_BEAM = 2
# Unless told to be exact, the search gives up after a few seconds' work, or this many passes.
MOST_WORK = 1e9
MOST_PASSES = 400
# With --diverse, what a row's weight is multiplied by each time that it is covered.
FADING = 0.25
LEAST_WEIGHT = 2.0**-20
SIGNIFICANCE = 0.05
# Where a quality needs a --min-count, it is 1% of the rows, but no more than this.
AMPLE_COUNT = 30


@dataclass(frozen=True)
class Subgroup:
    """A subgroup as it is stored. Only a class has true and false positives."""

    conditions: Conjunction
    count: int
    tp: int | None
    fp: int | None
    mean: float
    """The mean of the target. For a class, that is its share of the rows."""
    quality: float
    score: float
    """What it was ranked by: the quality, after weights, costs and known conditions."""
    unexpectedness: float | None
    p_value: float


@dataclass(frozen=True)
class Discovery:
    """The subgroups, best first, and the totals of all the rows that they are compared with."""

    subgroups: Sequence[Subgroup]
    settings: SubgroupSettings
    """The settings, with everything that was chosen for the user filled in."""
    count: int
    positives: int | None
    mean: float
    n_descriptions: float
    """How many subgroups could have been described, by which p-values are multiplied."""


def discover(
    examples: Examples, kind: str, settings: SubgroupSettings, journal: Journal
) -> Discovery:
    """Find the best subgroups. `kind` is that of the target's column."""
    settings = _completed(examples, kind, settings, journal)
    target = _target(examples, settings)
    quality_with = partial(_quality, examples, target, settings)
    quality = quality_with(None)
    question = Question(
        examples=examples,
        vocabulary=Vocabulary(examples, settings, [target], SUBGROUP_STYLE),
        quality=quality,
        depth=settings.max_conditions,
        min_count=settings.min_count or 1,
        condition_cost=float(settings.condition_cost or 0),
        required=_required_columns(examples, settings),
    )
    searcher = _Searcher(examples, settings)

    entries: list[Entry] = []
    if not np.ptp(target):
        journal.notice("The target is the same in every row.")
    elif settings.diverse:
        entries = _diverse(question, quality_with, searcher, settings.top)
    else:
        entries = searcher.best(question, Ranking(question, settings.top))

    if searcher.width and not settings.beam and settings.search is None:
        journal.notice(
            f"An exact search would be slow, so these are the best that a beam of {searcher.width} "
            "found; --search exact insists."
        )
    lengths = range(1, question.depth + 1)
    n_descriptions = float(sum(math.comb(len(question.vocabulary), length) for length in lengths))
    subgroups = [_described(each, question, target, n_descriptions) for each in entries]
    if subgroups and min(each.p_value for each in subgroups) > SIGNIFICANCE:
        journal.notice("None of these subgroups is significant: chance alone could give them.")
    positives = round(float(examples.weights @ target)) if examples.classes else None
    settings = replace(settings, search="beam" if searcher.width else "exact", beam=searcher.width)
    count = round(quality.n_rows)
    return Discovery(subgroups, settings, count, positives, quality.mean, n_descriptions)


def _target(examples: Examples, settings: SubgroupSettings) -> Floats:
    """Return each example's number. For a class, that is 1 if it is the class of interest."""
    if examples.numbers is not None:
        return examples.numbers
    positive_label = examples.classes.index(str(settings.positive))
    return np.asarray(examples.labels == positive_label, float)


def _quality(
    examples: Examples, target: Floats, settings: SubgroupSettings, fading: Floats | None
) -> Quality:
    if settings.quality == "mean-shift":
        return MeanShift(examples, target, fading, str(settings.direction))
    kind = CLASS_QUALITIES[str(settings.quality)]
    return kind(examples, target, fading, float(settings.g or 1), settings.min_count or 1)


def _required_columns(examples: Examples, settings: SubgroupSettings) -> list[int]:
    names = [column.name for column in examples.columns]
    owner = "what conditions are made of"
    return sorted({names.index(find_column(name, names, owner)) for name in settings.require})


def _diverse(
    question: Question, quality_with: Callable[[Floats], Quality], searcher: "_Searcher", top: int
) -> list[Entry]:
    """Find one subgroup at a time. The rows of each fade, so that the next looks elsewhere."""
    entries: list[Entry] = []
    fading = np.ones(len(question.examples))
    while len(entries) < top:
        faded = replace(question, quality=quality_with(fading))
        ranking = Ranking(faded, top=1, spent={each.cover for each in entries})
        found = searcher.best(faded, ranking)
        if not found:
            break
        entries += found
        fading[question.rows_of(found[0].body)] *= FADING
        fading = np.maximum(fading, LEAST_WEIGHT)
    # Scores tend to fall as rows fade, but a round can beat the one before it.
    return sorted(entries, key=lambda entry: -entry.score)


def _completed(
    examples: Examples, kind: str, settings: SubgroupSettings, journal: Journal
) -> SubgroupSettings:
    """Fill in the defaults that depend on the data."""
    if not examples.classes:
        settings = replace(settings, quality="mean-shift", direction=settings.direction or "both")
    else:
        quality = settings.quality or ("wracc" if settings.g is None else "qg")
        g = (settings.g or 1) if quality == "qg" else None
        positive = _positive(examples, kind, settings, journal)
        settings = replace(settings, quality=quality, g=g, positive=positive)
    if settings.min_count is None and settings.quality in ("lift", "mean-shift"):
        # These would otherwise favour a handful of odd rows.
        least = min(math.ceil(examples.weights.sum() / 100), AMPLE_COUNT)
        journal.notice(f"Chose subgroups of {counted(least, 'row')} or more; see --min-count.")
        settings = replace(settings, min_count=least)
    return settings


def _positive(examples: Examples, kind: str, settings: SubgroupSettings, journal: Journal) -> str:
    """Return the class of interest, as the data spells it."""
    classes = examples.classes
    wanted = str(settings.positive)
    if settings.positive is None:
        counts = examples.class_counts
        # Of classes that are equally rare, the last is taken: yes rather than no, 1 rather than 0.
        rarest = classes[int(np.flatnonzero(counts == counts.min())[-1])]
        journal.notice(f"Took {quoted(rarest)} for the class of interest; see --positive.")
        return rarest
    if wanted in classes:
        return wanted
    alike = [each for each in classes if each.lower() == wanted.lower()]
    if kind in NUMBERS:  # 1 is 1.0.
        alike = [each for each in classes if wanted in (f"{float(each):.15g}", str(float(each)))]
    if len(alike) != 1:
        hint = f"choose from {listed(alike)}" if alike else suggestion(wanted, classes)
        raise InputError(f"the target {quoted(settings.target)} is never {quoted(wanted)}; {hint}")
    return alike[0]


class _Searcher:
    """Searches exactly for as long as its budget lasts, and with a beam from then on."""

    def __init__(self, examples: Examples, settings: SubgroupSettings) -> None:
        self.width = settings.beam or (DEFAULT_BEAM if settings.search == "beam" else None)
        """The width of the beam, or None while the search is exact."""
        most = max(MOST_WORK, MOST_PASSES * examples.codes.size)
        if settings.diverse:
            most /= 4  # Weights leave its bounds little to prune.
        self._work_left = math.inf if settings.search == "exact" else most

    def best(self, question: Question, ranking: Ranking) -> list[Entry]:
        examples = question.examples
        histograms = Histograms(examples.codes, examples.offsets, question.quality.tally)
        if self.width is None:
            _with_beam(question, histograms, ranking, SCOUTING_BEAM)
            search = ExactSearch(question, histograms, ranking, self._work_left)
            try:
                search.run()
            except OutOfWork:
                self.width = DEFAULT_BEAM
            self._work_left = search.work_left
        if self.width is not None:
            _with_beam(question, histograms, ranking, self.width)
        return ranking.entries


def _with_beam(question: Question, histograms: Histograms, ranking: Ranking, width: int) -> None:
    """Offer the ranking all that a beam meets. The required columns are added first."""
    vocabulary = question.vocabulary
    added = np.arange(len(vocabulary))

    def score(bodies: Sequence[Body], stats: Floats) -> Floats:
        length = len(bodies[0])
        allowed = question.may_join(bodies, added)
        if length < len(question.required):
            allowed &= vocabulary.column == question.required[length]
        return np.where(allowed, question.score(stats, length + 1), -np.inf)

    for step in beam_search(
        histograms,
        vocabulary,
        question.examples.rows,
        score,
        width=width,
        depth=question.depth,
        min_count=question.min_count,
    ):
        if len(step.bodies[0]) + 1 >= len(question.required):
            ranking.offer(step.bodies, added, step.scores, step.sizes)


def _described(entry: Entry, question: Question, target: Floats, n_tests: float) -> Subgroup:
    """Measure a subgroup at the rows' full weight. Its p-value allows for `n_tests` tries."""
    examples, quality = question.examples, question.quality
    rows = question.rows_of(entry.body)
    stats = quality.tally.total(rows)
    tp = round(float(ROWS.high(stats)))
    fp = round(float(ROWS.low(stats)))
    return Subgroup(
        conditions=question.vocabulary.conditions(entry.body),
        count=tp + fp,
        tp=tp if examples.classes else None,
        fp=fp if examples.classes else None,
        mean=float(np.average(target[rows], weights=examples.weights[rows])),
        quality=float(quality.value(stats)),
        score=entry.score,
        unexpectedness=None if examples.strata is None else float(quality.unexpectedness(stats)),
        p_value=min(quality.p_value(stats) * n_tests, 1),
    )
