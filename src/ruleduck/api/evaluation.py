"""How often recommendations find an item that was hidden from a basket they were not mined from."""

from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import date
from fractions import Fraction
from functools import partial
from typing import Any, NamedTuple

import pyarrow as pa

from ruleduck.api.handles.mining_run import Run
from ruleduck.api.mining import mine
from ruleduck.db.session import Session
from ruleduck.db.templates import render
from ruleduck.db.workspace import open_workspace
from ruleduck.errors import InputError, counted
from ruleduck.journal import Journal
from ruleduck.lines.pipeline import Lines, open_lines
from ruleduck.recommending.offers import offers
from ruleduck.settings.baskets import BasketSettings
from ruleduck.settings.mining import Settings
from ruleduck.settings.options import option_names
from ruleduck.settings.recommending import EvaluationSettings, Split
from ruleduck.settings.signatures import SourceLike, arguments, takes
from ruleduck.sources import values
from ruleduck.sources.relation import keep
from ruleduck.sources.source import parse_source

# Of the options that say how to read baskets, only these still apply once they have been read.
PASSED_ON = ("memory_limit", "threads", "ignore_case")


@dataclass(frozen=True)
class Evaluation:
    """How well recommendations did. Its rates are shares of the tested baskets."""

    top: int
    hit_rate: float
    popular_hit_rate: float
    coverage: float
    """How often a rule, and not only popularity, had something to offer."""
    n_tested: int
    n_hits: int
    n_popular_hits: int
    n_pair_hits: int | None
    """The hits of rules of two items, if the support and the size were both left open."""
    n_training: int
    n_held_out: int
    split: str
    held_out_from: date | None
    n_rules: int
    run: Run = field(repr=False, compare=False)
    """The rules of the training baskets, in memory."""


@arguments
class _EvaluateArguments(EvaluationSettings):
    source: SourceLike

    # These options of `mine` are refused, so an editor is not to offer them.
    store: Any = field(init=False)
    job: Any = field(init=False)
    engine: Any = field(init=False)
    force: Any = field(init=False)
    keep_runs: Any = field(init=False)
    min_baskets: Any = field(init=False)
    max_staleness: Any = field(init=False)
    revenue: Any = field(init=False)
    price: Any = field(init=False)
    adjust_for_size: Any = field(init=False)


@takes(_EvaluateArguments)
def evaluate(source: SourceLike, **options: Any) -> Evaluation:
    """Mine most baskets, hide one item in each of the others, and try to recommend it.

    It takes the options of `mine`, and stores nothing.

    >>> evaluate([["gin", "tonic"], ["tea", "milk"]] * 50, top=1).hit_rate
    1.0
    """
    settings = EvaluationSettings.from_keywords(options)
    journal = Journal()
    with open_workspace(settings) as workspace:
        journal.starting("Reading baskets")
        parsed = parse_source(source)
        with open_lines(parsed, settings, workspace, journal, with_time=True) as lines:
            split = _split(workspace, lines, settings, journal)
            mine_training = _miner_of_training(workspace, split, lines, settings)
            run = mine_training()
            hits = _hits(workspace, split, run, settings.top)
            n_pair_hits = None
            if not (settings.has_support or settings.max_size):
                journal.notice("For comparison, mining again with --max-size 2.")
                pairs = mine_training(max_size=2)
                n_pair_hits = _hits(workspace, split, pairs, settings.top).n_hits
    n_tested = len(split.carts)
    return Evaluation(
        top=settings.top,
        hit_rate=hits.n_hits / n_tested,
        popular_hit_rate=hits.n_popular_hits / n_tested,
        coverage=hits.n_covered / n_tested,
        n_tested=n_tested,
        n_hits=hits.n_hits,
        n_popular_hits=hits.n_popular_hits,
        n_pair_hits=n_pair_hits,
        n_training=split.n_training,
        n_held_out=split.n_held_out,
        split=split.kind,
        held_out_from=split.held_out_from,
        n_rules=run.n_rules,
        run=run,
    )


@dataclass(frozen=True)
class _Split:
    """The baskets, divided into those to mine and those to test on."""

    kind: Split
    baskets: str
    """The name of a scratch table, with a row for each basket."""
    carts: pa.Table
    """The held-out baskets of two items or more, each with one of them hidden."""
    n_training: int
    n_held_out: int
    held_out_from: date | None


class _Hits(NamedTuple):
    """Each of these counts carts."""

    n_hits: int
    n_popular_hits: int
    n_covered: int


def _split(
    workspace: Session, lines: Lines, settings: EvaluationSettings, journal: Journal
) -> _Split:
    day = _day(lines, settings, journal)
    holdout = [str(part) for part in Fraction(settings.holdout).as_integer_ratio()]
    sql = render("recommending/split", lines=lines, day=day, holdout=holdout)
    baskets = keep(workspace, sql, {"seed": settings.seed})
    (sizes,) = workspace.rows(render("api/split_sizes", baskets=baskets))
    n_undated = sizes.pop("n_undated")
    if day and n_undated:
        journal.notice(f"Took {counted(n_undated, 'basket')} with no time for the earliest.")
    carts = workspace.run(render("recommending/hide", baskets=baskets), step="hide")
    split = _Split("time" if day else "random", baskets, carts, **sizes)
    if not (len(carts) and split.n_training):
        raise InputError(
            f"there is nothing to test with {counted(split.n_training, 'basket')} to mine and "
            f"{len(carts):,} held out that have two items; change --holdout or --basket"
        )
    return split


def _hits(workspace: Session, split: _Split, run: Run, top: int) -> _Hits:
    with run.location.reading(all_views=False) as store:
        offered = offers(store, run.run_id, split.carts, top)
    sql = render("recommending/score", baskets=split.baskets, at=top)
    (counts,) = workspace.run(sql, tables={"carts": split.carts, "offers": offered}).to_pylist()
    return _Hits(**counts)


def _day(lines: Lines, settings: EvaluationSettings, journal: Journal) -> str | None:
    """Return the SQL for a line's day, or None if the split is to be random."""
    if settings.split == "random":
        return None
    if settings.time:
        return "day"
    if guessed := _day_of_guessed_time(lines, settings):
        return guessed
    if settings.split == "time":
        raise InputError("--split time needs --time, the column of dates or times")
    journal.notice("Found no column of dates, so the split is random; --time names one.")
    return None


def _day_of_guessed_time(lines: Lines, settings: EvaluationSettings) -> str | None:
    """Without --time, the lines may have a column that is only named like a time."""
    type_name = lines.as_read.columns().get("time")
    if not type_name:
        return None
    time = "time"
    if cast := values.casts(lines.as_read, ["time"], settings).get("time"):
        type_name = cast.type
        time = cast.sql
    if not type_name.startswith(("DATE", "TIMESTAMP")):
        return None
    if "ZONE" in type_name:
        return f"CAST(({time}) AT TIME ZONE 'UTC' AS DATE)"
    return f"CAST(({time}) AS DATE)"


def _miner_of_training(
    workspace: Session, split: _Split, lines: Lines, settings: EvaluationSettings
) -> Callable[..., Run]:
    """Return a call of `mine` on the training baskets, to which more options may be given."""
    # The baskets are defined already, and this `top` counts offers rather than rules.
    of_search = set(option_names(Settings)) - set(option_names(BasketSettings)) - {"top"}
    passed_on = {name: getattr(settings, name) for name in (*of_search, *PASSED_ON)}
    roles = {
        "basket": lines.basket_key,
        "item": "item",
        "by": "segment" if lines.segmented else None,
        "customer": "customer" if settings.customer else None,
        "label": "label" if lines.settings.label else None,
    }
    training = workspace.run(render("recommending/training", baskets=split.baskets, lines=lines))
    options: dict[str, Any] = passed_on | roles
    return partial(mine, training, shape="lines", plain=True, **options)
