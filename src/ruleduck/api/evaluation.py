"""How often recommendations find an item that was hidden from a basket they were not mined from."""

import dataclasses
from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import date
from fractions import Fraction
from functools import partial
from typing import Any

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
from ruleduck.settings.recommending import EvaluationSettings
from ruleduck.settings.signatures import SourceLike, arguments, takes
from ruleduck.sources import values
from ruleduck.sources.relation import keep
from ruleduck.sources.source import parse_source

PASSED_ON = ("memory_limit", "threads", "ignore_case")


@dataclass(frozen=True)
class Evaluation:
    """Rates are shares of the tested baskets."""

    top: int
    hit_rate: float
    popular_hit_rate: float
    coverage: float
    """How often a rule, and not only popularity, had something to offer."""
    n_tested: int
    n_hits: int
    n_popular_hits: int
    n_pair_hits: int | None
    """With rules of two items, if the support and the size were both left open."""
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
    settings, journal = EvaluationSettings.from_keywords(options), Journal()
    with open_workspace(settings) as workspace:
        journal.starting("Reading baskets")
        with open_lines(
            parse_source(source), settings, workspace, journal, with_time=True
        ) as lines:
            day = _day(lines, settings, journal)
            holdout = [str(part) for part in Fraction(settings.holdout).as_integer_ratio()]
            sql = render("recommending/split", lines=lines, day=day, holdout=holdout)
            baskets = keep(workspace, sql, {"seed": settings.seed})
            split, n_training, n_held_out, first_day = _sizes(workspace, baskets, day, journal)
            carts = workspace.run(render("recommending/hide", baskets=baskets), step="hide")
            if not (len(carts) and n_training):
                raise InputError(
                    f"there is nothing to test with {counted(n_training, 'basket')} to mine and "
                    f"{len(carts):,} held out that have two items; change --holdout or --basket"
                )
            mined = _mining_of_training(workspace, baskets, lines, settings)
            run, n_pair_hits = mined(), None
            score = _score(workspace, baskets, carts, run, settings.top)
            given = (settings.min_support, settings.min_count, settings.max_size)
            if not any(given):
                journal.notice("For comparison, mining again with --max-size 2.")
                pairs = mined(max_size=2)
                n_pair_hits = _score(workspace, baskets, carts, pairs, settings.top)["n_hits"]
    return Evaluation(
        top=settings.top,
        hit_rate=score["n_hits"] / len(carts),
        popular_hit_rate=score["n_popular_hits"] / len(carts),
        coverage=score.pop("n_covered") / len(carts),
        n_tested=len(carts),
        n_training=n_training,
        n_held_out=n_held_out,
        split=split,
        held_out_from=first_day,
        n_rules=run.n_rules,
        n_pair_hits=n_pair_hits,
        run=run,
        **score,
    )


def _score(workspace: Session, baskets: str, carts: pa.Table, run: Run, at: int) -> dict[str, int]:
    with run.location.reading(all_views=False) as store:
        offered = offers(store, run.run_id, carts, at)
    sql = render("recommending/score", baskets=baskets, at=at)
    return dict(workspace.run(sql, tables={"carts": carts, "offers": offered}).to_pylist()[0])


def _day(lines: Lines, settings: EvaluationSettings, journal: Journal) -> str | None:
    """The SQL for a line's day, if the split is by time."""
    if settings.split == "random":
        return None
    if settings.time:
        return "day"
    type_name, column = lines.as_read.columns().get("time", ""), "time"
    if cast := type_name and values.casts(lines.as_read, [column], settings).get(column):
        type_name, column = cast.type, cast.sql
    if type_name.startswith(("DATE", "TIMESTAMP")):
        in_utc = " AT TIME ZONE 'UTC'" * ("ZONE" in type_name)
        return f"CAST(({column}){in_utc} AS DATE)"
    if settings.split == "time":
        raise InputError("--split time needs --time, the column of dates or times")
    journal.notice("Found no column of dates, so the split is random; --time names one.")
    return None


def _sizes(
    workspace: Session, baskets: str, day: str | None, journal: Journal
) -> tuple[str, int, int, date | None]:
    n_training, n_held_out, n_undated, first_day = workspace.rows(
        "SELECT count(*) FILTER (NOT is_held_out), count(*) FILTER (is_held_out), "
        f"count(*) - count(day), min(day) FILTER (is_held_out) FROM {baskets}"
    )[0].values()
    if day and n_undated:
        journal.notice(f"Took {counted(n_undated, 'basket')} with no time for the earliest.")
    return "time" if day else "random", n_training, n_held_out, first_day


def _mining_of_training(
    workspace: Session, baskets: str, lines: Lines, settings: EvaluationSettings
) -> Callable[..., Run]:
    """The baskets are defined already, so only the options of the search are passed on."""
    of_search = _names(Settings) - _names(BasketSettings) - {"top"} | set(PASSED_ON)
    roles = {
        "basket": lines.basket_key,
        "item": "item",
        "by": "segment" if lines.segmented else None,
        "customer": settings.customer and "customer",
        "label": lines.settings.label and "label",
    }
    training = workspace.run(render("recommending/training", baskets=baskets, lines=lines))
    options: dict[str, Any] = {name: getattr(settings, name) for name in of_search} | roles
    return partial(mine, training, shape="lines", plain=True, **options)


def _names(options: type[BasketSettings]) -> set[str]:
    return {each.name for each in dataclasses.fields(options)}
