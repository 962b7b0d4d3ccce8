"""Reads the parts of a mining run that are shown, however many rules it has."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate
from typing import Any

from ruleduck.db.templates import render
from ruleduck.errors import InputError, quoted
from ruleduck.report.plotly_json import Row
from ruleduck.report.words import clipped, joined
from ruleduck.results.best import first_screen
from ruleduck.results.filtering import is_textbook
from ruleduck.results.names import Items, segment_of, segments_of
from ruleduck.results.patterns import Patterns
from ruleduck.results.run_choice import changes_of
from ruleduck.results.stored import StoredRun
from ruleduck.settings.filters import RuleFilter
from ruleduck.store import retention
from ruleduck.store.location import OpenStore

UNNAMED = "(none)"
N_BEST = 9
N_CLOSEST = 6
# A page has all rules up to this many, and of a larger run the top ones by each of a few orders.
MOST_RULES = 4000
N_BY_EACH = 800
MOST_ITEMS = 2000
N_COMPANIONS = 10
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


class MiningFacts:
    """A run, or one segment of it, while its store is open."""

    def __init__(self, run: StoredRun, opened: OpenStore, segment: str | None) -> None:
        self.run = run
        self._opened = opened
        self.is_textbook = is_textbook(run.settings)
        self.segments = sorted(segments_of(opened, run.run_id), key=lambda row: -row["n_baskets"])
        self.chosen = None if segment is None else self._segment(segment)
        self._chosen_id = self.chosen["segment_id"] if self.chosen else None
        self.mixes_segments = "by" in run.settings and self.chosen is None
        # Pairs and lattices need one set of baskets.
        self.part: Row = self.chosen or next(iter(self.segments), {"segment": "", "segment_id": 0})
        self._names = Items(opened, run.run_id, run.settings)
        self._labels = dict(self._names.labels)
        self._label_uses = Counter(self._labels.values())

    def _segment(self, name: str) -> Row:
        """The segment of NULLs is chosen by the name that the page gives it."""
        unnamed = [each for each in self.segments if not each["segment"]]
        is_taken = any(each["segment"] == name for each in self.segments)
        if name == UNNAMED and "by" in self.run.settings and unnamed and not is_taken:
            return unnamed[0]
        return segment_of(self._opened, self.run.run_id, name)

    @property
    def mixes_levels(self) -> bool:
        """The run has items and their groups, so an item is never joined with its own group."""
        return "hierarchy" in self.run.settings and "level" not in self.run.settings

    def label(self, item: str) -> str:
        """Items that share a label are told apart by their values."""
        label = self._labels.get(item, item)
        return clipped(label if self._label_uses[label] < 2 else f"{label} ({item})")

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

    @cached_property
    def is_complete(self) -> bool:
        """The run kept every frequent itemset, so a missing one is infrequent."""
        return bool(self._rows("report/is_complete")[0]["itemsets"])

    @cached_property
    def has_all_rules(self) -> bool:
        return bool(self._rows("report/is_complete")[0]["rules"])

    @cached_property
    def best(self) -> list[Row]:
        if self.chosen is None:
            return first_screen(self.run.location, self.run.run_id, N_BEST)
        best = Patterns(self.run.location, self.run.run_id, RuleFilter(best=True))
        return [row for row in best if row["segment"] == self.chosen["segment"]][:N_BEST]

    @cached_property
    def closest(self) -> list[Row]:
        """These stand in for the best rules if none is reliable. No two have the same items."""
        if self.chosen is None:
            return first_screen(self.run.location, self.run.run_id, N_CLOSEST, closest=True)
        by_items: dict[tuple[str, ...], Row] = {}
        for rule in self.rules:
            by_items.setdefault(tuple(items_of(rule)), rule)
        return list(by_items.values())[:N_CLOSEST]

    @cached_property
    def orders(self) -> list[str]:
        """The page has the top rules by each of these measures."""
        orders = ["extra", "confidence", "lift"]
        if "revenue" in self.run.settings or "price" in self.run.settings:
            orders.append("revenue")
        return orders

    @cached_property
    def n_rules(self) -> int:
        if self.chosen is None:
            return self.run.n_rules
        return int(self._rows("report/n_rules", segment_id=self._chosen_id)[0]["n_rules"])

    @cached_property
    def n_by_each(self) -> int:
        return MOST_RULES if self.n_rules <= MOST_RULES else N_BY_EACH

    @cached_property
    def rules(self) -> list[Row]:
        def chosen(only_reliable: bool) -> list[Row]:
            options = {
                "orders": self.orders,
                "most": self.n_by_each,
                "only_reliable": only_reliable,
                "is_textbook": self.is_textbook,
            }
            return self._rows("report/rules", options, segment_id=self._chosen_id)

        # The reliable rules often fill the page, which spares ranking the others.
        if self.n_rules > MOST_RULES:
            reliable = chosen(only_reliable=True)
            if reliable and reliable[0]["n_reliable"] >= N_BY_EACH:
                return reliable
        return chosen(only_reliable=False)

    @cached_property
    def items(self) -> list[Row]:
        """These are the commonest items, with one more than a page offers, if there is one."""
        return self._rows(
            "report/items", {"most": MOST_ITEMS + 1}, segment_id=self.part["segment_id"]
        )

    @cached_property
    def companions(self) -> list[Row]:
        return self.pairs(None, None, N_COMPANIONS)

    def pairs(self, items: list[str] | None, others: list[str] | None, most: int) -> list[Row]:
        """Return up to `most` companions of each item, among `others`. `None` stands for all."""
        options = {"most_items": MOST_ITEMS, "most_others": most, "is_textbook": self.is_textbook}
        segment_id = self.part["segment_id"]
        return self._rows(
            "report/pairs", options, segment_id=segment_id, items=items, others=others
        )

    def itemsets(self, items: list[str]) -> dict[frozenset[str], Row]:
        rows = self._rows("report/itemsets", segment_id=self.part["segment_id"], items=items)
        return {frozenset(row["items"]): row for row in rows}

    def across_segments(self, rules: Sequence[Row]) -> list[Row]:
        itemsets = list(map(items_of, rules))
        return self._rows("report/segments", items=_distinct_items(itemsets), itemsets=itemsets)

    @cached_property
    def runs(self) -> list[Row]:
        """This run and its job's earlier ones, the latest first."""
        runs = retention.good_runs(self._opened, self.run.job, "mine")
        run_ids = [run["run_id"] for run in runs]
        return runs[run_ids.index(self.run.run_id) :]

    @cached_property
    def recent_runs(self) -> list[Row]:
        totals = accumulate(each["n_itemsets"] for each in self.runs[:MOST_RUNS])
        n_affordable = sum(total <= MOST_ITEMSETS_OF_RUNS for total in totals)
        return self.runs[: max(2, n_affordable)]

    def histories(self, rules: Sequence[Row]) -> list[dict[int, Row]]:
        """Return, for each rule, its measures by the id of the run."""
        itemsets = list(map(items_of, rules))
        rows = self._opened.session.rows(
            render("report/history", schema=self._opened.schema, largest=max(map(len, itemsets))),
            run_ids=[each["run_id"] for each in self.recent_runs],
            items=_distinct_items(itemsets),
            segments=[rule["segment"] for rule in rules],
            antecedents=[rule["antecedent"] for rule in rules],
            consequents=[rule["consequent"] for rule in rules],
        )
        histories: list[dict[int, Row]] = [{} for _ in rules]
        for row in rows:
            histories[row["place"]][row["run_id"]] = row
        return histories

    @cached_property
    def comparison(self) -> Comparison | None:
        if len(self.runs) < 2:
            return None
        changes = changes_of(self.run.location, self.runs[0])
        apart = next((each for each in self.runs if each["run_id"] == changes.apart_run_id), None)
        compared = self.runs[:2]
        if apart:
            compared.append(apart)
        is_whole = max(each["n_rules"] for each in compared) <= MOST_COMPARED
        rules = self._rows(
            "report/changes",
            {"most": N_CHANGES, "most_rules": None if is_whole else MOST_COMPARED},
            earlier_run_id=changes.earlier_run_id,
            apart_run_id=changes.apart_run_id,
            segment_id=self._chosen_id,
        )
        # A rule that has gone may have items that only an earlier run has labels for.
        for earlier in compared[1:]:
            if any(item not in self._labels for rule in rules for item in items_of(rule)):
                self._labels = Items(self._opened, earlier["run_id"], {}).labels | self._labels
        items = list(changes.items) if changes.has_item_counts else None
        return Comparison(
            health=changes.health,
            apart=apart,
            shift_obstacle=changes.shift_obstacle if apart else None,
            items=items,
            affected=list(changes.affected),
            rules=rules,
            is_whole=is_whole,
        )

    def _rows(self, step: str, options: Row | None = None, **values: Any) -> list[Row]:
        sql = render(step, schema=self._opened.schema, **(options or {}))
        values["run_id"] = self.run.run_id
        rows: list[Row] = self._opened.session.run(sql, values, step=step).to_pylist()
        return rows


def items_of(rule: Row) -> list[str]:
    return sorted([*rule["antecedent"], *rule["consequent"]])


def sides_of(rule: Row) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """Return what tells a rule from the others of its segment, as a key for a dictionary."""
    return tuple(rule["antecedent"]), tuple(rule["consequent"])


def segment_name(segment: str | None) -> str:
    return clipped(segment or UNNAMED, 80)


def _distinct_items(itemsets: Iterable[list[str]]) -> list[str]:
    return sorted({item for items in itemsets for item in items})
