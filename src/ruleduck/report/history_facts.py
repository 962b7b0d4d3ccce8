"""Reads how a mining run compares with its job's earlier ones."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate, takewhile

from ruleduck.db.templates import render
from ruleduck.history.comparing import last_apart
from ruleduck.report import change_words
from ruleduck.report.mining_facts import MiningFacts, distinct_items, items_of
from ruleduck.report.plotly_json import Row
from ruleduck.results.changes import Changes
from ruleduck.results.names import Items, segments_of
from ruleduck.store import retention

N_CHANGES = 6
# Comparing names every rule, so beyond this many in a run, only the commonest are compared.
MOST_COMPARED = 30_000
MOST_RUNS = 120
MOST_ITEMSETS_OF_RUNS = 8_000_000


@dataclass(frozen=True)
class Comparison:
    """What has changed since the earlier runs of the job."""

    health: Row
    apart: Row | None
    """The last run whose days all come before this one's."""
    shift_obstacle: str | None
    """A setting in which that run differs so that no shift can be tested."""
    items: list[Row] | None
    affected: list[Row]
    rules: list[Row]
    is_whole: bool
    """Every rule was compared, and not only the commonest."""


class HistoryFacts:
    def __init__(self, facts: MiningFacts) -> None:
        self._facts = facts

    @cached_property
    def runs(self) -> list[Row]:
        """This run and its job's earlier ones, the latest first. A night counts once."""
        runs = retention.good_runs(self._facts.opened, self._facts.run.job, "mine")
        run_ids = [run["run_id"] for run in runs]
        nights: dict[object, Row] = {}
        for run in runs[run_ids.index(self._facts.run.run_id) :]:
            nights.setdefault(run["as_of"] or run["run_id"], run)
        return list(nights.values())

    @cached_property
    def recent_runs(self) -> list[Row]:
        """The runs of a history. A dated one goes back only as far as the dates do."""
        runs = self.runs[:MOST_RUNS]
        if len(runs) > 1 and runs[0]["as_of"] and runs[1]["as_of"]:
            runs = list(takewhile(lambda run: run["as_of"], runs))
        totals = accumulate(each["n_itemsets"] for each in runs)
        n_affordable = sum(total <= MOST_ITEMSETS_OF_RUNS for total in totals)
        return runs[: max(2, n_affordable)]

    def measures_of(self, rules: Sequence[Row]) -> list[dict[int, Row]]:
        """Return, for each rule, its measures by the id of the run."""
        itemsets = list(map(items_of, rules))
        store = self._facts.opened
        rows = store.session.rows(
            render("report/history", schema=store.schema, largest=max(map(len, itemsets))),
            run_ids=[each["run_id"] for each in self.recent_runs],
            items=distinct_items(itemsets),
            segments=[rule["segment"] for rule in rules],
            antecedents=[rule["antecedent"] for rule in rules],
            consequents=[rule["consequent"] for rule in rules],
        )
        histories: list[dict[int, Row]] = [{} for _ in rules]
        for row in rows:
            histories[row["place"]][row["run_id"]] = row
        return histories

    def comparison(self) -> Comparison | None:
        """Compare the run with earlier ones, and give the facts the labels of what has gone."""
        if len(self.runs) < 2:
            return None
        now, earlier = self.runs[:2]
        apart = last_apart(self.runs[1:], now["window_start"])
        apart_run_id = apart["run_id"] if apart else None
        changes = Changes(now["run_id"], earlier["run_id"], apart_run_id, self._facts.run.location)
        others = [earlier, apart] if apart else [earlier]
        is_whole = max(each["n_rules"] for each in (now, *others)) <= MOST_COMPARED
        items = None
        if changes.has_item_counts:
            items = [row | {"words": change_words.of_item(row)} for row in changes.items]
        comparison = Comparison(
            health=changes.health,
            apart=apart,
            shift_obstacle=changes.shift_obstacle if apart else None,
            items=items,
            affected=list(changes.affected),
            rules=self._changed_rules(changes, is_whole),
            is_whole=is_whole,
        )
        self._facts.other_labels |= self._labels_in(comparison, others)
        return comparison

    def _changed_rules(self, changes: Changes, is_whole: bool) -> list[Row]:
        rules = self._facts.rows(
            "report/changes",
            {"most": N_CHANGES, "most_rules": None if is_whole else MOST_COMPARED},
            earlier_run_id=changes.earlier_run_id,
            apart_run_id=changes.apart_run_id,
            segment_id=self._facts.chosen_id,
        )
        now, earlier = map(self._bar, self.runs[:2])
        for rule in rules:
            if rule["kind"] != "setting":
                rule["words"] = change_words.of_rule(rule, now, earlier)
        return rules

    def _labels_in(self, comparison: Comparison, earlier_runs: list[Row]) -> dict[str, str]:
        """A rule that has gone may have items that only an earlier run has labels for."""
        labels: dict[str, str] = {}
        items = {item for rule in comparison.rules for item in items_of(rule)}
        if not items <= self._facts.products.keys():
            for run in reversed(earlier_runs):
                labels |= Items(self._facts.opened, run["run_id"], {}).labels
        changed = (*comparison.affected, *(comparison.items or ()))
        return labels | {row["item"]: row["label"] for row in changed}

    def _bar(self, run: Row) -> change_words.Bar:
        segments = segments_of(self._facts.opened, run["run_id"])
        mined = [row for row in segments if not row["is_too_small"]]
        min_counts = {row["segment"]: row["min_count"] for row in mined}
        return change_words.Bar(min_counts, json.loads(run["settings"]))
