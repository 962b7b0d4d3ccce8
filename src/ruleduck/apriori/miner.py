"""Chooses the thresholds that were left out, and the way to search, and derives the rules."""

import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from decimal import Decimal
from functools import partial
from typing import Any

import numpy as np

from ruleduck.apriori import evidence, thresholds
from ruleduck.apriori.steering import top
from ruleduck.apriori.steering.advice import Adviser, Known
from ruleduck.apriori.baskets import Baskets
from ruleduck.apriori.steering.budget import Budget
from ruleduck.apriori.condensed.closed_rules import ClosedRules
from ruleduck.apriori.condensed.closures import Closures
from ruleduck.apriori.steering.constraints import Constraints
from ruleduck.apriori.steering.descent import Descent
from ruleduck.apriori.outcome import Found
from ruleduck.apriori.level import Level, reaching
from ruleduck.apriori.steering.limits import MostlyImplied, Refusal, TooManyRules
from ruleduck.apriori.patterns import Patterns
from ruleduck.apriori.search import LevelReport, Search
from ruleduck.apriori.tables import Tables
from ruleduck.arrays import Ints, to_numpy
from ruleduck.engines import Engine
from ruleduck.errors import LimitError
from ruleduck.journal import Journal
from ruleduck.settings.options import flag_name
from ruleduck.settings.mining import Settings

# Thresholds are chosen as low as they can be with no more rules than this.
CHOSEN_RULES = 2_000_000
# A support that was chosen for a job stays until its rules could be this many times more.
PINNED_GROWTH = 5
CONFIDENCES = tuple(map(Decimal, ("0.05", "0.1", "0.25", "0.5", "0.8", "0.9")))
TOP_CONFIDENCE = Decimal("0.25")

# How much the search for the top rules may hold at first, and how that grows with each try.
TOP_GROWTH = 8
TOP_RULES_PER_WANTED, FEWEST_TOP_RULES = 20, 100_000


class _Unheard(Journal):
    """The journal of a trial, which is no part of the run."""

    def starting(self, stage: str) -> None:
        pass

    def finished(self, stage: str) -> None:
        pass

    def notice(self, text: str) -> None:
        pass


class Finder:
    def __init__(self, engine: Engine, baskets: Baskets, journal: Journal, started: float) -> None:
        self._engine, self._baskets, self._journal = engine, baskets, journal
        self._constraints, self._started = Constraints(baskets), started
        self._reports: list[LevelReport] = []
        self._sizes: list[int] = []
        self._known: Known | None = None
        self._fitting_counts: Ints | None = None

    def find(self, is_pinned: bool = False) -> Found:
        """A support that `is_pinned` was chosen for earlier data, and rises if it has to."""
        asked = self._baskets

        def try_out(settings: Settings) -> Found:
            baskets = replace(asked, settings=settings)
            return Finder(self._engine, baskets, _Unheard(), self._started)._find(is_pinned)

        try:
            return self._find(is_pinned)
        except Refusal as error:
            refusal = error.with_traceback(None)  # Its frames hold the refused result.
        assert self._known is not None
        self._journal.starting("Looking for settings that fit")
        adviser = Adviser(self._engine, asked, self._known, self._fitting_counts, try_out)
        raise adviser.explained(refusal)

    def _find(self, is_pinned: bool) -> Found:
        settings = self._baskets.settings
        has_support = settings.has_support and not is_pinned
        if settings.top and settings.min_confidence is None:
            self._choose(min_confidence=TOP_CONFIDENCE)
        # What is maximal depends on the support, so that cannot follow from the rules.
        if settings.top and settings.keep != "maximal":
            patterns = self._for_top(settings.top)
        else:
            patterns = self._derive(self._route(has_support))
        if settings.top:
            patterns = top.first_rules(patterns, settings.top, len(self._baskets.segments))
        if settings.has_evidence and not settings.min_customers:
            patterns = self._with_evidence(patterns)
        if self._baskets.wanted and not patterns.n_kept:
            self._journal.notice("No frequent itemset has the items that were asked for.")
        reports = [
            replace(report, frequent=frequent)
            for report, frequent in zip(self._reports, [*self._sizes, 0], strict=False)
        ]
        return Found(self._baskets, patterns, reports)

    def _route(
        self, has_support: bool, levels: list[Level] | None = None
    ) -> Callable[[Settings], Patterns]:
        """Search, unless the levels are known, and return what derives the patterns."""
        settings, n_baskets = self._baskets.settings, self._baskets.segments.n_baskets
        try:
            levels = levels or (
                self._search(may_condense=True) if has_support else self._search_choosing_support()
            )
        except MostlyImplied:
            if not (has_support or settings.has_support):
                self._choose(**thresholds.lowest_support(settings, n_baskets))
        else:
            return Tables(self._baskets, self._constraints, levels).patterns
        counted: list[Level] = []
        levels = self._search(wholes=counted)
        closures = Closures(self._baskets, levels, counted)
        if settings.keep == "generators":
            return Tables(self._baskets, self._constraints, levels, closures.flags_at).patterns
        return ClosedRules(self._baskets, self._constraints, closures).patterns

    def _search(self, **steering: Any) -> list[Level]:
        search = Search(self._engine, self._baskets, self._constraints, self._journal, **steering)
        is_complete = False
        try:
            search.run(self._started, self._reports)
            is_complete = True
        except (MostlyImplied, Refusal):
            search.drop_covers()
            raise
        finally:
            if "wholes" not in steering:
                levels = search.levels if search.levels[1:] else [*search.levels, search.singles()]
                self._known = Known(levels, search.min_counts, is_complete)
        search.drop_covers()
        self._started = time.perf_counter()
        return self._reaching(search.levels, search.min_counts)

    def _reaching(self, levels: Sequence[Level], min_counts: Ints) -> list[Level]:
        found = reaching(levels, min_counts.take(self._baskets.items.segments))
        self._sizes = [len(level) for level in found[1:]]
        return found

    def _search_choosing_support(self) -> list[Level]:
        baskets, settings = self._baskets, self._baskets.settings
        floors, n_baskets = baskets.segments.min_counts, baskets.segments.n_baskets
        rungs, is_mined = thresholds.support_ladder(settings, n_baskets), floors < thresholds.NEVER

        def min_counts_at(rung: int) -> Ints:
            return np.where(is_mined, thresholds.min_counts(n_baskets, **rungs[rung]), floors)

        most = self._most_chosen(PINNED_GROWTH if settings.has_support else 1)
        budget = Budget(baskets, most, len(rungs), min_counts_at)
        levels = self._search(budget=budget, may_condense=True)
        self._baskets = baskets.at(budget.min_counts)
        if budget.rung or not settings.has_support:
            self._choose(**rungs[budget.rung])
        return levels

    def _for_top(self, k: int) -> Patterns:
        """Lower the support until each segment has enough rules, holding no more than it takes."""
        baskets, settings = self._baskets, self._baskets.settings
        least = np.maximum(baskets.segments.min_counts, settings.min_customers or 0)
        best = np.zeros(len(least), np.int64)
        np.maximum.at(best, baskets.items.segments, baskets.items.counts)
        descent = Descent(best, least)
        most = max(TOP_RULES_PER_WANTED * k * len(least), FEWEST_TOP_RULES)
        room = min(settings.max_itemsets, settings.max_rules)
        while True:
            searched_at = floors = descent.floors
            self._baskets, levels = baskets.at(floors), None
            try:
                if most < room and not descent.is_careful:
                    n_rungs = int(best.max(initial=0)) + 2
                    budget = Budget(baskets, most, n_rungs, partial(np.maximum, floors))
                    levels, searched_at = self._search(budget=budget), budget.min_counts
                patterns = self._derive(self._route(True, levels))
            except LimitError:
                if not descent.after_refusal():
                    raise
                self._journal.finished("That gave too much, so the support is raised.")
                continue
            self._fitting_counts = searched_at
            reached = top.kth_counts(patterns, k, len(least))
            if ((reached > 0) | (searched_at == least)).all():
                break
            self._journal.finished("That gave too few rules, so the support is lowered.")
            if (searched_at > floors).any():
                most *= TOP_GROWTH
            descent.after_too_few(searched_at, reached, sum(self._sizes), has_budget=most < room)
        self._baskets = baskets.at(np.maximum(reached, least))
        if (self._baskets.segments.min_counts == searched_at).all():
            return patterns
        levels = levels and self._reaching(levels, self._baskets.segments.min_counts)
        return self._derive(self._route(True, levels))

    def _derive(self, patterns_at: Callable[[Settings], Patterns]) -> Patterns:
        self._journal.starting("Deriving rules")
        settings, on_left = self._baskets.settings, self._constraints.on_left
        patterns = self._at_chosen_confidence(patterns_at)
        if not on_left.all() and len(patterns.rules):
            antecedents = to_numpy(patterns.rules["antecedent_id"])
            patterns = patterns.where(patterns.hold_only(on_left).take(antecedents))
        if settings.drop_redundant:
            confidences = patterns.of_rules("count") / patterns.of_rules("count", "antecedent_id")
            patterns = patterns.where(
                confidences > to_numpy(patterns.rules["best_general_confidence"])
            )
        if settings.min_customers and len(patterns.rules):
            patterns = self._with_evidence(patterns)
            assert patterns.evidence is not None
            ids, customers = (to_numpy(patterns.evidence[n]) for n in ("itemset_id", "customers"))
            enough = ids[customers >= settings.min_customers]
            patterns = patterns.where(np.isin(to_numpy(patterns.rules["itemset_id"]), enough))
        return patterns

    def _at_chosen_confidence(self, patterns_at: Callable[[Settings], Patterns]) -> Patterns:
        settings = self._baskets.settings
        if settings.min_confidence is None:
            for confidence in CONFIDENCES[:-1]:
                with suppress(TooManyRules):
                    trial = replace(
                        settings, min_confidence=confidence, max_rules=self._most_chosen()
                    )
                    patterns = patterns_at(trial)
                    self._choose(min_confidence=confidence)
                    return patterns
            self._choose(min_confidence=CONFIDENCES[-1])
        return patterns_at(self._baskets.settings)

    def _with_evidence(self, patterns: Patterns) -> Patterns:
        self._journal.starting("Tracing rules to their baskets")
        found = evidence.gather(self._engine, self._baskets, patterns, self._journal)
        return replace(patterns, evidence=found)

    def _choose(self, **chosen: Any) -> None:
        ((name, value),) = chosen.items()
        settings, what = self._baskets.settings, "confidence" if "confidence" in name else "support"
        why = f"No {what} was given"
        if what == "support" and settings.has_support:
            why = "The job's support would now give too many rules"
            settings = replace(settings, min_support=None, min_count=None)
        self._journal.notice(f"{why}, so {flag_name(name)} is {value}.")
        self._baskets = replace(self._baskets, settings=replace(settings, **chosen))

    def _most_chosen(self, growth: int = 1) -> int:
        settings = self._baskets.settings
        return min(CHOSEN_RULES * growth, settings.max_rules, settings.max_itemsets)
