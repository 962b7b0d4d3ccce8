"""How often recommendations find an item that was hidden from a basket they were not mined from."""

from dataclasses import dataclass, field, replace
from datetime import date
from typing import Any

from ruleduck.api.handles.mining_run import Run
from ruleduck.api.handles.offer_run import OfferRun
from ruleduck.api.mining import mine
from ruleduck.db.workspace import open_workspace
from ruleduck.engines.duckdb import DuckDBEngine
from ruleduck.history.attempt import Attempt
from ruleduck.journal import Journal, Unheard
from ruleduck.lines.pipeline import open_lines
from ruleduck.recommending.fitting.pipeline import fit, weighed_baskets
from ruleduck.recommending.fitting.reading import Sales
from ruleduck.recommending.trial import Score, SplitBaskets, split_baskets
from ruleduck.settings.baskets import BasketSettings
from ruleduck.settings.mining import Settings
from ruleduck.settings.options import option_names
from ruleduck.settings.recommending import EvaluationSettings, OfferSettings
from ruleduck.settings.signatures import SourceLike, arguments, takes
from ruleduck.sources.source import Source, parse_source

# Of the options that say how to read baskets, only these still apply once they have been read.
PASSED_ON = ("memory_limit", "threads", "ignore_case")


@dataclass(frozen=True)
class Evaluation:
    """How well recommendations did. Its rates are shares of the tested baskets."""

    top: int
    scores: list[Score]
    """One for each way of making offers."""
    offers_hit_rate: float
    """That of `offers`, with the customers' histories if `customer` was given."""
    hit_rate: float
    """That of the mined rules, as are `coverage`, `n_hits` and `n_rules`."""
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
    offer_run: OfferRun = field(repr=False, compare=False)
    """Their offers, in memory."""


@arguments
class _EvaluateArguments(EvaluationSettings):
    source: SourceLike

    # These options of `mine` are refused, so an editor is not to offer them.
    store: Any = field(init=False)
    job: Any = field(init=False)
    engine: Any = field(init=False)
    master: Any = field(init=False)
    scratch: Any = field(init=False)
    force: Any = field(init=False)
    keep_runs: Any = field(init=False)
    min_baskets: Any = field(init=False)
    max_staleness: Any = field(init=False)
    revenue: Any = field(init=False)
    price: Any = field(init=False)
    adjust_for_size: Any = field(init=False)


@takes(_EvaluateArguments)
def evaluate(source: SourceLike, **options: Any) -> Evaluation:
    """Learn from most baskets, hide one item in each of the others, and try to recommend it.

    It compares `offers`, mined rules and popularity. It takes the options of `mine`, and stores
    nothing.

    >>> found = evaluate([["gin", "tonic"], ["tea", "milk"]] * 50, top=1)
    >>> found.offers_hit_rate, found.hit_rate
    (1.0, 1.0)
    """
    settings = EvaluationSettings.from_keywords(options)
    journal = Journal()
    with open_workspace(settings) as workspace:
        journal.starting("Reading baskets")
        parsed = parse_source(source)
        with open_lines(parsed, settings, workspace, journal, with_time=True) as lines:
            split = split_baskets(workspace, lines, settings, journal)
            run = _mine_training(split)
            of_rules = split.score_run("rules", run)
            of_pairs = None
            if not (settings.has_support or settings.max_size):
                journal.notice("For comparison, mining again with --max-size 2.")
                pairs = _mine_training(split, max_size=2)
                of_pairs = split.score_run("rules of --max-size 2", pairs)
            of_popularity = split.score_popularity("most popular")
            offer_run = _fit_offers(parsed, split)
            of_offers = split.score_run("offers", offer_run)
            of_histories = None
            if settings.customer:
                of_histories = split.score_run("offers with history", offer_run, with_history=True)
    scores = (of_histories, of_offers, of_rules, of_pairs, of_popularity)
    return Evaluation(
        top=settings.top,
        scores=[score for score in scores if score],
        offers_hit_rate=(of_histories or of_offers).hit_rate,
        hit_rate=of_rules.hit_rate,
        popular_hit_rate=of_popularity.hit_rate,
        coverage=of_rules.coverage,
        n_tested=len(split.carts),
        n_hits=of_rules.n_hits,
        n_popular_hits=of_popularity.n_hits,
        n_pair_hits=of_pairs.n_hits if of_pairs else None,
        n_training=split.n_training,
        n_held_out=split.n_held_out,
        split=split.kind,
        held_out_from=split.held_out_from,
        n_rules=run.n_rules,
        run=run,
        offer_run=offer_run,
    )


def _mine_training(split: SplitBaskets, **more: Any) -> Run:
    lines, settings = split.lines, split.settings
    # The baskets are defined already, and this `top` counts offers rather than rules.
    of_search = set(option_names(Settings)) - set(option_names(BasketSettings)) - {"top"}
    passed_on = {name: getattr(settings, name) for name in (*of_search, *PASSED_ON)}
    roles = {
        "basket": lines.basket_key,
        "item": "item",
        "by": "segment" if lines.segmented else None,
        "customer": "customer" if settings.customer else None,
    }
    # The labels go beside the lines, which lack them if they came from `--products`.
    naming = {"products": lines.labels, "product_key": "item", "label": "label"}
    training = split.workspace.run(f"FROM {split.training_lines.sql}")
    options: dict[str, Any] = passed_on | roles | more
    if lines.labels is not None:
        training = training.select([name for name in training.column_names if name != "label"])
        options |= naming
    return mine(training, shape="lines", plain=True, **options)


def _fit_offers(source: Source, split: SplitBaskets) -> OfferRun:
    """Do what `offers` would do with the training lines, in memory."""
    asked = split.settings
    settings = OfferSettings(
        store=":memory:",
        customer=asked.customer,
        half_life=asked.half_life,
        never_offer=asked.never_offer,
        ignore_case=asked.ignore_case,
    )
    # Neither the items that were asked of mining nor the customer that it guessed apply to offers.
    reading = replace(split.lines.settings, customer=asked.customer, min_customers=None)
    sales = Sales(replace(split.training_lines, settings=reading, wanted={}), categories=None)
    with Attempt("offers", source, settings) as attempt:
        engine = DuckDBEngine(split.workspace)
        # Mining has said all that there is to say of these lines.
        baskets = weighed_baskets(engine, sales.lines, settings, split.n_training, Unheard())
        fitted = fit(split.workspace, engine, sales, baskets, settings, attempt.journal)
        return OfferRun.from_row(attempt.store, attempt.commit(fitted.run, fitted.write))
