"""Holds some baskets out, hides an item in each, and scores the offers that are made for them."""

from dataclasses import dataclass, replace
from datetime import date
from fractions import Fraction

import pyarrow as pa

from ruleduck.db.session import Session
from ruleduck.db.templates import render
from ruleduck.errors import InputError, counted
from ruleduck.journal import Journal
from ruleduck.lines.pipeline import Lines
from ruleduck.recommending.blocking import Blocking
from ruleduck.recommending.days import day_of_lines
from ruleduck.recommending.scoring import ranked_offers
from ruleduck.results.stored import StoredRun
from ruleduck.settings.recommending import EvaluationSettings, Split
from ruleduck.sources.relation import keep


@dataclass(frozen=True)
class Score:
    """How well one way of making offers did. Its rates are shares of the tested baskets."""

    method: str
    n_hits: int
    hit_rate: float
    coverage: float
    """How often a rule had something to offer."""
    catalogue_share: float
    """The share of the training baskets' items that were offered at least once."""
    new_hit_share: float | None
    """Of the hits that have a customer, the share that they had not bought in a training basket."""


@dataclass(frozen=True)
class SplitBaskets:
    """The baskets, divided into those to train on and those to test on."""

    workspace: Session
    lines: Lines
    settings: EvaluationSettings
    kind: Split
    baskets: str
    """The name of a scratch table, with a row for each basket."""
    carts: pa.Table
    """The held-out baskets of two items or more, each with one of them hidden."""
    n_training: int
    n_held_out: int
    held_out_from: date | None

    @property
    def training_lines(self) -> Lines:
        sql = render("recommending/trial/training", baskets=self.baskets, lines=self.lines)
        return replace(self.lines, sql=f"({sql})")

    def score_run(self, method: str, run: StoredRun, with_history: bool = False) -> Score:
        carts = self.carts
        if not with_history:
            nobody = pa.nulls(len(carts), pa.string())
            carts = carts.drop_columns("customer").append_column("customer", nobody)
        with run.location.reading(all_views=False) as store:
            return self.score(method, ranked_offers(store, run, carts, self.settings))

    def score_popularity(self, method: str) -> Score:
        labels = {} if self.lines.labels is None else {"labels": self.lines.labels}
        sql = render(
            "recommending/trial/popular",
            baskets=self.baskets,
            at=self.settings.top,
            has_labels=bool(labels),
        )
        blocking = Blocking(list(self.settings.never_offer), self.settings.ignore_case)
        offers = self.workspace.run(sql, vars(blocking), tables={"carts": self.carts, **labels})
        return self.score(method, offers)

    def score(self, method: str, offers: pa.Table) -> Score:
        """Score rows that have a `cart`, an `item` and a `reason`."""
        sql = render("recommending/trial/score", baskets=self.baskets)
        (row,) = self.workspace.run(sql, tables={"carts": self.carts, "offers": offers}).to_pylist()
        return Score(method, **row)


def split_baskets(
    workspace: Session, lines: Lines, settings: EvaluationSettings, journal: Journal
) -> SplitBaskets:
    day = _day_to_split_by(lines, settings, journal)
    holdout = [str(part) for part in Fraction(settings.holdout).as_integer_ratio()]
    sql = render("recommending/trial/split", lines=lines, day=day, holdout=holdout)
    baskets = keep(workspace, sql, {"seed": settings.seed})
    (sizes,) = workspace.rows(render("recommending/trial/sizes", baskets=baskets))
    n_undated = sizes.pop("n_undated")
    if day and n_undated:
        journal.notice(f"Took {counted(n_undated, 'basket')} with no time for the earliest.")
    carts = workspace.run(render("recommending/trial/hide", baskets=baskets), step="hide")
    if not (len(carts) and sizes["n_training"]):
        raise InputError(
            f"there is nothing to test with {counted(sizes['n_training'], 'basket')} to mine and "
            f"{len(carts):,} held out that have two items; change --holdout or --basket"
        )
    kind: Split = "time" if day else "random"
    return SplitBaskets(workspace, lines, settings, kind, baskets, carts, **sizes)


def _day_to_split_by(lines: Lines, settings: EvaluationSettings, journal: Journal) -> str | None:
    """Return the SQL for a line's day, or None if the split is to be random."""
    if settings.split == "random":
        return None
    if day := day_of_lines(lines):
        return day
    if settings.split == "time":
        raise InputError("--split time needs --time, the column of dates or times")
    journal.notice("Found no column of dates, so the split is random; --time names one.")
    return None
