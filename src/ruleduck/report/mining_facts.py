"""Reads the parts of a mining run that are shown, however many rules it has."""

import math
from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import Any

from ruleduck.errors import InputError, quoted
from ruleduck.report.families import Family, Tie, families_of
from ruleduck.report.plotly_json import Row
from ruleduck.report.scope import Scope
from ruleduck.report.words import isolated, joined
from ruleduck.results.best import category_column, context_names, first_screen
from ruleduck.results.filtering import is_textbook
from ruleduck.results.names import Items
from ruleduck.results.patterns import Patterns
from ruleduck.results.stored import StoredRun, rows_of
from ruleduck.settings.filters import RuleFilter
from ruleduck.store.location import OpenStore

N_BEST = 9
N_CLOSEST = 6
N_OF_A_PART = 6
MOST_FINDINGS = 100_000
# A run with no more rules than this has them all on its page, findings or not.
MOST_OF_ALL_RULES = 5_000
# If no pair is a finding, so many others of each item stand in for the network.
N_UNSURE_TIES = 4


class MiningFacts(Scope):
    def __init__(self, run: StoredRun, opened: OpenStore, segment: str | None) -> None:
        super().__init__(run, opened, segment)
        self.is_textbook = is_textbook(run.settings)
        self.chosen_id = self.chosen["segment_id"] if self.chosen else None
        # Pairs and lattices need one set of baskets.
        self.part: Row = self.chosen or next(iter(self.segments), {"segment": "", "segment_id": 0})

    @cached_property
    def _names(self) -> Items:
        return Items(self.opened, self.run.run_id, self.run.settings)

    @property
    def mixes_levels(self) -> bool:
        """The run has items and their groups, so an item is never joined with its own group."""
        return "hierarchy" in self.run.settings and "level" not in self.run.settings

    def text(self, rule: Row, most: int = 60) -> str:
        sides = (joined(map(self.label, rule[s]), most) for s in ("antecedent", "consequent"))
        return " → ".join(sides)

    def values_of(self, names: Iterable[str]) -> list[str]:
        values = self._names.values_of(names)
        for value in values:
            if value not in self._names.labels:
                hint = self._names.hint(value)
                raise InputError(f"run {self.run.run_id} has no item {quoted(value)}; {hint}")
        return values

    def is_wanted(self, pair: Row) -> bool:
        """Say whether one of the `pairs`, as a rule, has the items that the run asked for."""
        left, right = pair["item"], pair["other"]
        places = {"antecedent": {left}, "consequent": {right}, "containing": {left, right}}
        if right in self.contexts:
            return False
        return all(not places[option].isdisjoint(items) for option, items in self._asked_for)

    @cached_property
    def _asked_for(self) -> list[tuple[str, set[str]]]:
        item_of = {self._names.ids_of(item)[0]: item for item in self._names.labels}
        return [
            (option, {item_of[each] for each in self._names.ids_of(name)})
            for option in ("antecedent", "consequent", "containing")
            for name in self.run.settings.get(option, ())
        ]

    @cached_property
    def is_complete(self) -> bool:
        """The run kept every frequent itemset, so a missing one is infrequent."""
        return bool(self.rows("report/is_complete")[0]["itemsets"])

    @cached_property
    def has_all_rules(self) -> bool:
        return bool(self.rows("report/is_complete")[0]["rules"])

    @cached_property
    def levels(self) -> list[str]:
        columns = rows_of(self.run, "stored_item_columns", "level")
        return [column["name"] for column in columns if column["level"]]

    @cached_property
    def contexts(self) -> set[str]:
        """The items of `--context`, which are no products."""
        if "context" not in self.run.settings:
            return set()
        return {row["item"] for row in rows_of(self.run, "stored_context_items")}

    @cached_property
    def best(self) -> list[Row]:
        return self._first(N_BEST)

    @cached_property
    def best_by_question(self) -> dict[str, list[Row]]:
        """The best rules of kinds that the flavours of one product would crowd out, by a title."""
        if not self.best:
            return {}
        parts = {}
        if column := category_column(self.run):
            parts[f"From one {isolated(column)} to another"] = {"across": column}
        for name in context_names(self.run):
            parts[f"What goes with {isolated(name)}"] = {"antecedent": f"{name}=*"}
        return {title: self._first(N_OF_A_PART, **filters) for title, filters in parts.items()}

    def _first(self, most: int, **filters: Any) -> list[Row]:
        if self.chosen is None:
            return first_screen(self.run.location, self.run.run_id, most, **filters)
        best = Patterns(self.run.location, self.run.run_id, RuleFilter(best=True, **filters))
        return [row for row in best if row["segment"] == self.chosen["segment"]][:most]

    @cached_property
    def closest(self) -> list[Row]:
        """These stand in for the best rules if none is reliable. No two have the same items."""
        if self.best:
            return []
        if self.chosen is None:
            return first_screen(self.run.location, self.run.run_id, N_CLOSEST, closest=True)
        by_items: dict[tuple[str, ...], Row] = {}
        for rule in self.rules:
            by_items.setdefault(tuple(items_of(rule)), rule)
        return list(by_items.values())[:N_CLOSEST]

    @cached_property
    def n_rules(self) -> int:
        if self.chosen is None:
            return self.run.n_rules
        return int(self.rows("report/n_rules", segment_id=self.chosen_id)[0]["n_rules"])

    @cached_property
    def rules(self) -> list[Row]:
        """The findings, the surest first, and in a small run its other rules too."""
        options = {
            "most": MOST_FINDINGS,
            "with_others": self.n_rules <= MOST_OF_ALL_RULES,
            "is_textbook": self.is_textbook,
        }
        return self.rows("report/rules", options, segment_id=self.chosen_id)

    @property
    def n_findings(self) -> int:
        return int(self.rules[0]["n_findings"]) if self.rules else 0

    @cached_property
    def _findings_of_part(self) -> list[Row]:
        segment = self.part["segment"]
        return [rule for rule in self.rules if rule["is_finding"] and rule["segment"] == segment]

    @cached_property
    def _sure_ties(self) -> list[Tie]:
        ties: dict[frozenset[str], Tie] = {}
        for rule in self._findings_of_part:
            items = [*rule["antecedent"], *rule["consequent"]]
            if len(items) == 2 and self.contexts.isdisjoint(items):
                ties.setdefault(frozenset(items), _tie(items, rule))
        return list(ties.values())

    @property
    def has_sure_ties(self) -> bool:
        return bool(self._sure_ties)

    @cached_property
    def ties(self) -> list[Tie]:
        """The pairs that are findings, or if there are none, some with a lift above 1."""
        if self._sure_ties:
            return self._sure_ties
        ties: dict[frozenset[str], Tie] = {}
        for pair in self.pairs(None, None, N_UNSURE_TIES):
            items = [pair["item"], pair["other"]]
            if pair["lift"] > 1 and self.contexts.isdisjoint(items):
                unrelated = {"expected_count": pair["count"] / pair["lift"]}
                ties.setdefault(frozenset(items), _tie(items, pair | unrelated))
        return list(ties.values())

    @cached_property
    def families(self) -> list[Family]:
        itemsets = {frozenset(items_of(rule)) for rule in self._findings_of_part}
        return families_of(self.ties, itemsets)

    @cached_property
    def items(self) -> list[str]:
        """The frequent items of the `part`."""
        return [
            row["item"] for row in self.rows("report/items", segment_id=self.part["segment_id"])
        ]

    def pairs(
        self, items: list[str] | None, others: list[str] | None, most: int | None
    ) -> list[Row]:
        """Return up to `most` partners of each item, among `others`. `None` stands for all."""
        options = {"most_others": most, "is_textbook": self.is_textbook}
        segment_id = self.part["segment_id"]
        return self.rows("report/pairs", options, segment_id=segment_id, items=items, others=others)

    def itemsets(self, items: list[str]) -> dict[frozenset[str], Row]:
        rows = self.rows("report/itemsets", segment_id=self.part["segment_id"], items=items)
        return {frozenset(row["items"]): row for row in rows}

    def across_segments(self, rules: Sequence[Row]) -> list[Row]:
        itemsets = list(map(items_of, rules))
        return self.rows("report/segments", items=distinct_items(itemsets), itemsets=itemsets)


def _tie(items: list[str], pair: Row) -> Tie:
    cosine = pair["count"] / math.sqrt(pair["antecedent_count"] * pair["consequent_count"])
    return Tie(items[0], items[1], pair["count"], pair["expected_count"], cosine)


def items_of(rule: Row) -> list[str]:
    return sorted([*rule["antecedent"], *rule["consequent"]])


def sides_of(rule: Row) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """Return what tells a rule from the others of its segment, as a key for a dictionary."""
    return tuple(rule["antecedent"]), tuple(rule["consequent"])


def distinct_items(itemsets: Iterable[list[str]]) -> list[str]:
    return sorted({item for items in itemsets for item in items})
