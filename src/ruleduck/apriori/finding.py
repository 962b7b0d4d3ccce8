"""Chooses the thresholds that were left out, and the way to search, and derives the rules."""

import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from decimal import Decimal
from functools import partial
from typing import Any

import numpy as np
import pyarrow as pa

from ruleduck.apriori import evidence, thresholds, top
from ruleduck.apriori.baskets import Baskets
from ruleduck.apriori.budget import Budget
from ruleduck.apriori.closed_rules import ClosedRules
from ruleduck.apriori.closures import Closures
from ruleduck.apriori.constraints import Constraints
from ruleduck.apriori.level import Level, reaching
from ruleduck.apriori.limits import MostlyImplied, TooManyRules
from ruleduck.apriori.patterns import Patterns
from ruleduck.apriori.search import LevelReport, Search
from ruleduck.apriori.tables import Tables
from ruleduck.arrays import Ints, arrow_table, to_numpy
from ruleduck.engines import Engine
from ruleduck.journal import Journal
from ruleduck.options import flag_name
from ruleduck.settings import Settings

# Thresholds are chosen as low as they can be with no more rules than this.
CHOSEN_RULES = 2_000_000
# A support that was chosen for a job stays until its rules could be this many times more.
PINNED_GROWTH = 5
CONFIDENCES = tuple(map(Decimal, ("0.05", "0.1", "0.25", "0.5", "0.8", "0.9")))
TOP_CONFIDENCE = Decimal("0.25")

# How the search for the top rules lowers its support, and how much it may hold at first.
TOP_STEP, TOP_GROWTH = 3, 8
TOP_RULES_PER_WANTED, FEWEST_TOP_RULES = 20, 100_000


@dataclass(frozen=True)
class Found:
    baskets: Baskets
    """With the thresholds that the result has."""
    patterns: Patterns
    reports: Sequence[LevelReport]

    @property
    def min_count(self) -> int | None:
        """The threshold, if the segments that were mined share one."""
        min_counts = set(self.baskets.segments.min_counts.tolist()) - {thresholds.NEVER}
        return min_counts.pop() if len(min_counts) == 1 else self.baskets.settings.min_count

    def segments(self) -> pa.Table:
        segments, items = self.baskets.segments, self.baskets.items
        is_frequent = items.counts >= segments.min_counts.take(items.segments)
        is_too_small = segments.min_counts == thresholds.NEVER
        asked = thresholds.min_counts(segments.n_baskets, self.baskets.settings.min_support or 0)
        return arrow_table(
            segment_id=np.arange(len(segments)),
            segment=segments.names,
            n_baskets=segments.n_baskets,
            min_count=np.where(is_too_small, asked, segments.min_counts),
            n_items=np.bincount(items.segments[is_frequent], minlength=len(segments))
            + items.n_passed_over,
            is_too_small=is_too_small,
        )

    def items(self, labels: pa.Table | None) -> pa.Table:
        """Each name by rank, with its label. A group of items has none but its name."""
        names = shown = self.baskets.items.distinct_names
        if labels is not None:
            import pyarrow.compute as pc

            shown = pc.coalesce(labels["label"].take(pc.index_in(names, labels["item"])), names)
        return arrow_table(place=np.arange(len(names)), item=names, label=shown)


class Finder:
    def __init__(self, engine: Engine, baskets: Baskets, journal: Journal, started: float) -> None:
        self._engine, self._baskets, self._journal = engine, baskets, journal
        self._constraints, self._started = Constraints(baskets), started
        self._reports: list[LevelReport] = []
        self._sizes: list[int] = []

    def find(self, is_pinned: bool = False) -> Found:
        """A support that `is_pinned` was chosen for earlier data, and rises if it has to."""
        settings = self._baskets.settings
        has_support = settings.has_support and not is_pinned
        if settings.top and settings.min_confidence is None:
            self._choose(min_confidence=TOP_CONFIDENCE)
        # What is maximal depends on the support, so that cannot follow from the rules.
        if settings.top and settings.keep != "maximal" and not (settings.condenses and has_support):
            patterns = self._for_top(settings.top)
        else:
            patterns = self._derive(self._route(has_support))
        if settings.top:
            patterns = top.first_rules(patterns, settings.top, len(self._baskets.segments))
        if settings.has_evidence and not settings.min_customers:
            patterns = self._with_evidence(patterns)
        reports = [
            replace(report, frequent=frequent)
            for report, frequent in zip(self._reports, [*self._sizes, 0], strict=False)
        ]
        return Found(self._baskets, patterns, reports)

    def _route(self, has_support: bool) -> Callable[[Settings], Patterns]:
        """Search, and return what derives the patterns."""
        settings, n_baskets = self._baskets.settings, self._baskets.segments.n_baskets
        try:
            levels = (
                self._search(may_condense=True) if has_support else self._search_choosing_support()
            )
        except MostlyImplied:
            if not settings.has_support:
                self._choose(**thresholds.lowest_support(settings, n_baskets))
        else:
            return Tables(self._baskets, self._constraints, levels).patterns
        counted: list[Level] = []
        levels = self._search(wholes=counted)
        closures = Closures(self._baskets, levels, counted)
        if settings.keep == "generators":
            return Tables(self._baskets, self._constraints, levels, closures.flags_at).patterns
        return ClosedRules(self._baskets, self._constraints, closures).patterns

    def _search(self, floors: Ints | None = None, **steering: Any) -> list[Level]:
        baskets = self._baskets if floors is None else self._baskets.at(floors)
        search = Search(self._engine, baskets, self._constraints, self._journal, **steering)
        try:
            search.run(self._started, self._reports)
        except MostlyImplied:
            self._finish(search)
            raise
        self._finish(search)
        return self._reaching(search.levels, search.min_counts)

    def _finish(self, search: Search) -> None:
        search.drop_covers()
        self._started = time.perf_counter()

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
        least, best = baskets.segments.min_counts, np.zeros(len(baskets.segments), np.int64)
        np.maximum.at(best, baskets.items.segments, baskets.items.counts)
        floors = np.maximum(best // TOP_STEP, least)
        most = max(TOP_RULES_PER_WANTED * k * len(least), FEWEST_TOP_RULES)
        while True:
            n_rungs = int(best.max(initial=0)) + 2
            budget = Budget(baskets, most, n_rungs, partial(np.maximum, floors))
            fits = most < min(settings.max_itemsets, settings.max_rules)
            levels = self._search(floors, budget=budget if fits else None)
            patterns = self._derive(Tables(baskets, self._constraints, levels).patterns)
            reached = top.kth_counts(patterns, k, len(least))
            is_done = (reached > 0) | (budget.min_counts == least)
            if is_done.all():
                break
            was_raised = budget.min_counts > floors
            most *= TOP_GROWTH if was_raised.any() else 1
            lower = np.where(was_raised, floors, floors // TOP_STEP)
            floors = np.maximum(np.where(is_done, reached, lower), least)
        self._baskets = baskets = baskets.at(np.maximum(reached, least))
        levels = self._reaching(levels, baskets.segments.min_counts)
        return self._derive(Tables(baskets, self._constraints, levels).patterns)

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
        return replace(patterns, evidence=evidence.gather(self._engine, self._baskets, patterns))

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
