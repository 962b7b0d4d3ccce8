"""Takes coded baskets to their rules, and chooses on the way the thresholds that were left out."""

from dataclasses import dataclass, replace
from decimal import Decimal
from functools import partial

import numpy as np

from ruleduck.apriori import plans, thresholds
from ruleduck.apriori.baskets import Baskets
from ruleduck.apriori.condensed.closed_rules import ClosedRules
from ruleduck.apriori.condensed.closures import Closures
from ruleduck.apriori.evidence import tracing
from ruleduck.apriori.evidence.weighing import weigh
from ruleduck.apriori.itemset_ids import NumberedLevels
from ruleduck.apriori.level import Level, reaching, superset_flags
from ruleduck.apriori.level_log import LevelLog
from ruleduck.apriori.rule_tables import RuleTables
from ruleduck.apriori.search import Search, frequent_items
from ruleduck.apriori.steering import limits, top
from ruleduck.apriori.steering.advice import Adviser, CountedSoFar
from ruleduck.apriori.steering.budget import Budget, most_chosen_rules
from ruleduck.apriori.steering.constraints import Constraints
from ruleduck.apriori.steering.descent import Descent
from ruleduck.apriori.summary import Summary
from ruleduck.arrays import Ints, to_numpy
from ruleduck.engines import Engine
from ruleduck.errors import LimitError, counted
from ruleduck.journal import Journal, Unheard
from ruleduck.settings.mining import Settings
from ruleduck.settings.options import flag_name

# A confidence that was left out is the first of these that does not give too many rules.
CONFIDENCES = tuple(map(Decimal, ("0.05", "0.1", "0.25", "0.5", "0.8", "0.9")))
TOP_CONFIDENCE = Decimal("0.25")

# The frequent itemsets, in a form that gives their rules at any confidence.
Itemsets = NumberedLevels | ClosedRules


def mine_baskets(
    engine: Engine, baskets: Baskets, journal: Journal, started: float, is_pinned: bool
) -> Summary:
    """Find the itemsets and rules, or refuse with advice on the settings that would fit.

    A support that `is_pinned` was chosen for a job's earlier data, and rises if it has to.
    """

    def try_out(settings: Settings) -> Summary:
        _drop_tables(engine, sparing=tables_of_baskets)
        trial = _Driver(engine, replace(baskets, settings=settings), _TrialJournal(), started)
        return trial.run(is_pinned)

    tables_of_baskets = engine.kept_tables()
    driver = _Driver(engine, baskets, journal, started)
    try:
        return driver.run(is_pinned)
    except limits.Refusal as error:
        refusal = error.with_traceback(None)  # Its frames hold the refused result.
    journal.starting("Looking for settings that fit")
    adviser = Adviser(baskets, driver.counted_so_far(), driver.fitting_counts, try_out)
    raise adviser.explained(refusal)


def _drop_tables(engine: Engine, sparing: frozenset[str]) -> None:
    """Drop what a try left behind when it met a limit, or the next would add its rows to that."""
    for table in engine.kept_tables() - sparing:
        engine.drop(table)


def _why_chosen(was_pinned: bool) -> str:
    if was_pinned:
        return "The job's support would now give too many rules"
    return "No support was given"


class _TrialJournal(Unheard):
    """A trial is no part of the run, so not even its progress is shown."""

    def starting(self, stage: str) -> None:
        pass


@dataclass(frozen=True)
class _TopTry:
    """What one try for the top rules found."""

    tables: RuleTables
    min_counts: Ints
    """The thresholds that it ended with, which its budget may have raised."""
    levels: list[Level] | None
    """Its levels if it had a budget. They then serve any higher threshold with no new search."""


class _Driver:
    def __init__(self, engine: Engine, baskets: Baskets, journal: Journal, started: float) -> None:
        self._engine = engine
        self._journal = journal
        self._baskets = baskets
        """Their settings and thresholds are filled in as those are chosen."""
        self._constraints = Constraints(baskets)
        self._log = LevelLog(started)
        self._level_lengths: list[int] = []
        """The number of frequent itemsets of each size, as last found."""
        self._last_full_search: Search | None = None
        """The last search that was not for generators alone."""
        self._itemsets: Itemsets | None = None
        """Those from which rules were last derived."""
        self.fitting_counts: Ints | None = None
        """Thresholds at which the result was seen to fit."""

    @property
    def _settings(self) -> Settings:
        return self._baskets.settings

    def run(self, is_pinned: bool) -> Summary:
        settings = self._settings
        if thresholds.lift_stands_alone(settings):
            self._adopt(replace(settings, min_confidence=Decimal(0)))
        elif settings.top and settings.min_confidence is None:
            self._choose_confidence(TOP_CONFIDENCE)

        if thresholds.follow_from_top(settings):
            tables = self._descend_to_top()
        else:
            plan = plans.first_plan(self._baskets, self._constraints, is_pinned)
            tables = self._derive_rules(self._find_itemsets(plan))

        if settings.top:
            tables = top.first_rules(tables, settings.top, len(self._baskets.segments))
        assert self._itemsets is not None
        tables = weigh(self._engine, self._baskets, tables, self._itemsets, self._journal)
        if self._baskets.wanted and not tables.n_kept:
            self._journal.notice("No frequent itemset has the items that were asked for.")
        return Summary(self._baskets, tables, self._log.reports(self._level_lengths))

    def counted_so_far(self) -> CountedSoFar:
        """Say what was known of the itemsets when the run was refused."""
        search = self._last_full_search
        assert search is not None
        baskets, levels = search.plan.baskets, search.levels
        if len(levels) == 1:  # Even the items were too many, but their counts are known.
            levels = [*levels, frequent_items(baskets)]
        return CountedSoFar(levels, baskets.segments.min_counts, search.is_complete)

    # Itemsets

    def _find_itemsets(self, plan: plans.Plan) -> Itemsets:
        """Search by a plan, and by the next one if that gives up."""
        levels = self._search(plan)
        if levels is not None:
            if isinstance(plan, plans.Choosing):
                self._adopt_choices_of(plan)
            return self._numbered(levels)

        next_plan = plans.plan_after(plan, self._baskets)
        if next_plan is None:
            raise limits.too_many_itemsets(self._settings)
        if isinstance(plan, plans.ChoosingSupport) and not self._settings.has_support:
            n_baskets = self._baskets.segments.n_baskets
            self._choose_support(thresholds.lowest_support(self._settings, n_baskets))
        return self._find_by_generators(next_plan)

    def _find_by_generators(self, plan: plans.GeneratorsOnly) -> Itemsets:
        levels = self._search_or_refuse(plan)
        closures = Closures(self._baskets, levels, plan.counted)
        if self._settings.keep == "generators":
            return NumberedLevels(self._baskets, self._constraints, levels, closures.flags_of_level)
        return ClosedRules(self._baskets, self._constraints, closures)

    def _search(self, plan: plans.Plan) -> list[Level] | None:
        """Return the levels at the support that the plan ends with, or None if it gives up."""
        search = Search(self._engine, plan, self._journal, self._log)
        if not isinstance(plan, plans.GeneratorsOnly):
            self._last_full_search = search
        search.run()
        if not search.is_complete and plan.chosen_size is None:
            return None
        return self._narrowed(search.levels, plan.baskets.segments.min_counts)

    def _search_or_refuse(self, plan: plans.Plan) -> list[Level]:
        levels = self._search(plan)
        if levels is None:
            raise limits.too_many_itemsets(self._settings)
        return levels

    def _narrowed(self, levels: list[Level], min_counts: Ints) -> list[Level]:
        """Keep what reaches each segment's threshold, and note how much that is."""
        levels = reaching(levels, min_counts.take(self._baskets.items.segments))
        self._level_lengths = [len(level) for level in levels[1:]]
        return levels

    def _numbered(self, levels: list[Level]) -> NumberedLevels:
        flags_of_level = partial(superset_flags, levels)
        return NumberedLevels(self._baskets, self._constraints, levels, flags_of_level)

    # The top rules

    def _descend_to_top(self) -> RuleTables:
        """Lower the support until each segment has enough rules, holding no more than it takes."""
        asked, n_wanted = self._baskets, self._settings.top
        assert n_wanted is not None
        descent = Descent(asked, n_wanted)
        tables_of_baskets = self._engine.kept_tables()
        while True:
            self._baskets = asked.at(descent.floors)
            try:
                tried = self._try_for_top(descent.budget())
            except LimitError:
                if not descent.may_go_back_up:
                    raise
                _drop_tables(self._engine, sparing=tables_of_baskets)
                descent.after_refusal()
                self._journal.finished("That gave too much, so the support is raised.")
                continue
            self.fitting_counts = tried.min_counts
            reached = top.kth_counts(tried.tables, n_wanted, len(asked.segments))
            if descent.is_done(tried.min_counts, reached).all():
                break
            self._journal.finished("That gave too few rules, so the support is lowered.")
            descent.after_too_few(tried.min_counts, reached, n_itemsets=sum(self._level_lengths))

        # The result is that at the count of the last wanted rule, however low the try went.
        min_counts = np.maximum(reached, descent.lowest)
        self._baskets = asked.at(min_counts)
        if (min_counts == tried.min_counts).all():
            return tried.tables
        if tried.levels is None:
            return self._try_for_top(budget=None).tables
        return self._derive_rules(self._numbered(self._narrowed(tried.levels, min_counts)))

    def _try_for_top(self, budget: Budget | None) -> _TopTry:
        if budget is None:
            itemsets = self._find_itemsets(plans.EveryItemset(self._baskets, self._constraints))
            tables = self._derive_rules(itemsets)
            return _TopTry(tables, self._baskets.segments.min_counts, levels=None)
        plan = plans.WithinBudget(self._baskets, self._constraints, budget)
        levels = self._search_or_refuse(plan)
        tables = self._derive_rules(self._numbered(levels))
        return _TopTry(tables, budget.min_counts, levels)

    # Rules

    def _derive_rules(self, itemsets: Itemsets) -> RuleTables:
        self._journal.starting("Deriving rules")
        self._itemsets = itemsets
        if self._settings.min_confidence is None:
            tables = self._at_lowest_fitting_confidence(itemsets)
        else:
            tables = itemsets.rule_tables(self._settings)

        on_left = self._constraints.on_left
        if not on_left.all() and len(tables.rules):
            antecedents = to_numpy(tables.rules["antecedent_id"])
            tables = tables.where(tables.hold_only(on_left).take(antecedents))
        if self._settings.drop_redundant:
            confidences = tables.of_rules("count") / tables.of_rules("count", "antecedent_id")
            tables = tables.where(confidences > to_numpy(tables.rules["best_general_confidence"]))
        if self._settings.min_customers and len(tables.rules):
            wanted = tracing.wanted_itemsets(self._baskets, tables)
            tables = tracing.traced(self._engine, self._baskets, tables, wanted, self._journal)
            tables = tables.with_customers(self._settings.min_customers)
        return tables

    def _at_lowest_fitting_confidence(self, itemsets: Itemsets) -> RuleTables:
        *lower, highest = CONFIDENCES
        # A lift is a threshold already, and hardly any product is in 5% of Sunday's baskets.
        if self._settings.min_lift is not None or self._settings.context:
            lower.insert(0, Decimal(0))
        most_rules = most_chosen_rules(self._settings)
        for confidence in lower:
            trial = replace(self._settings, min_confidence=confidence, max_rules=most_rules)
            try:
                tables = itemsets.rule_tables(trial)
            except limits.TooManyRules:
                continue
            self._choose_confidence(confidence)
            return tables
        # Nothing higher is tried, so only the user's own limit holds here.
        self._choose_confidence(highest)
        return itemsets.rule_tables(self._settings)

    # Thresholds that were left out

    def _adopt_choices_of(self, plan: plans.Choosing) -> None:
        self._baskets = self._baskets.at(plan.baskets.segments.min_counts)
        if plan.has_climbed or not plan.is_pinned:
            if isinstance(plan, plans.ChoosingSupport):
                self._choose_support(plan.support, plan.is_pinned)
            else:
                self._choose_counts(plan.is_pinned)
        if plan.chosen_size:
            self._journal.notice(
                f"Longer itemsets would give too many rules, so --max-size is {plan.chosen_size}."
            )
            self._adopt(replace(self._settings, max_size=plan.chosen_size))

    def _choose_support(self, support: thresholds.Support, was_pinned: bool = False) -> None:
        why = _why_chosen(was_pinned)
        self._journal.notice(f"{why}, so {flag_name(support.option)} is {support.value}.")
        self._adopt(support.set_in(self._settings))

    def _choose_counts(self, was_pinned: bool) -> None:
        """Make the segments' count a setting if they share one. If not, no setting can say it."""
        min_counts = self._baskets.segments.min_counts
        least = int(min_counts.min()) if len(min_counts) else thresholds.FEWEST_BASKETS
        n_higher = int((min_counts > least).sum())
        if not n_higher:
            self._choose_support(thresholds.Support("min_count", least), was_pinned)
            return
        self._journal.notice(
            f"{_why_chosen(was_pinned)}, so each segment has its own --min-count: {least:,} in "
            f"{counted(len(min_counts) - n_higher, 'segment')}, and up to {min_counts.max():,} in "
            f"{counted(n_higher, 'other')}."
        )
        self._adopt(replace(self._settings, min_count=None))

    def _choose_confidence(self, confidence: Decimal) -> None:
        if confidence:
            self._journal.notice(f"No confidence was given, so --min-confidence is {confidence}.")
        self._adopt(replace(self._settings, min_confidence=confidence))

    def _adopt(self, settings: Settings) -> None:
        self._baskets = replace(self._baskets, settings=settings)
