"""The evidence for one rule, whether or not the run found it."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import combinations
from typing import Any

from ruleduck.db.templates import render
from ruleduck.errors import InputError, listed, quoted
from ruleduck.journal import Journal
from ruleduck.results import filtering
from ruleduck.results.baskets import OpenLines, baskets_sql
from ruleduck.results.names import Items, segment_of
from ruleduck.results.verdicts import Finding, Verdict, finding, tested_afresh
from ruleduck.settings.filters import EVIDENCE, ItemsetFilter, WhichRule
from ruleduck.store.location import OpenStore, Store

Itemset = frozenset[str]
Table = list[dict[str, Any]]

# A longer antecedent has too many subsets to list: only the largest and the smallest are.
LONGEST_WITH_ALL_SUBSETS = 10
NO_ITEMS: Itemset = frozenset()
GENERAL_MEASURES = ("count", "antecedent_count", "confidence", "lift")


@dataclass(frozen=True)
class Explanation:
    """The evidence for one rule."""

    rule: str
    antecedent: list[str]
    consequent: list[str]
    segment: str | None
    finding: Finding
    """What it all comes to."""
    is_stored: bool
    """Whether the run has this rule."""
    counted_from: str
    """`run`, or `source` where the run lacks a count."""
    table: dict[str, int]
    """The baskets with `both`, `antecedent_only`, `consequent_only` and `neither`."""
    measures: dict[str, Any]
    """With the revenue and the customers, where the run has them."""
    general_rules: Table
    """From each proper subset of the antecedent, the most confident first."""
    baskets: Table
    notices: list[str]


@dataclass(frozen=True)
class _Question:
    """The rule that is asked about, by its items' values."""

    antecedent: Itemset
    consequent: Itemset
    segment: Mapping[str, Any]
    """Its row of `segments`."""
    is_textbook: bool
    """Whether the run has the textbook's test, which needs nothing but counts."""

    @property
    def items(self) -> Itemset:
        return self.antecedent | self.consequent


@dataclass(frozen=True)
class _Stored:
    """What the run has on a rule."""

    counts: dict[Itemset, int]
    """Of the subsets of its items that the run kept. The empty set's is the number of baskets."""
    best_general_confidence: float | None
    """It is None unless the run has the rule itself."""
    evidence: dict[str, Any]
    verdict: Verdict

    @property
    def has_rule(self) -> bool:
        return self.best_general_confidence is not None


@dataclass(frozen=True)
class _Counted:
    """The counts that an explanation is made of, wherever they came from."""

    counts: dict[Itemset, int]
    origin: str
    general_antecedents: list[Itemset]
    """The proper subsets of the antecedent whose rules have counts."""
    baskets: Table
    verdict: Verdict


class _UnknownItem(InputError):
    """No basket holds an item of this name. It may yet be the label of a rare item."""


def explain(
    store: Store, run_id: int, mined: Mapping[str, Any], choice: WhichRule, open_lines: OpenLines
) -> Explanation:
    """Explain a rule of a run that was `mined` with these settings."""
    with store.reading(all_views=False) as opened:
        known = Items(opened, run_id, mined)
    is_textbook = filtering.is_textbook(mined)
    try:
        return _explained(store, run_id, is_textbook, known, choice, open_lines)
    except _UnknownItem:
        if "label" not in mined:
            raise
    # The run has labels only for its frequent items, so try again with those of the source.
    with open_lines() as (_, lines):
        rows = [] if lines.labels is None else lines.labels.to_pylist()
    known.add_rare({row["item"]: row["label"] for row in rows})
    return _explained(store, run_id, is_textbook, known, choice, open_lines)


def _explained(
    store: Store,
    run_id: int,
    is_textbook: bool,
    known: Items,
    choice: WhichRule,
    open_lines: OpenLines,
) -> Explanation:
    journal = Journal()
    with store.reading(all_views=choice.rule is not None) as opened:
        antecedent, consequent = _sides(opened, run_id, choice, known)
        segment = segment_of(opened, run_id, choice.segment)
        question = _Question(antecedent, consequent, segment, is_textbook)
        stored = _read_run(opened, question)

    counted = _count(question, stored, open_lines, choice.limit, journal)
    for item in sorted(question.items):
        if counted.counts.get(frozenset([item])) == 0 and item not in known.labels:
            raise _UnknownItem(f"no basket holds {quoted(item)}; {known.hint(item)}")

    best_general_confidence = _best_general_confidence(question, stored, counted)
    with store.reading(all_views=False) as opened:
        measures, *general_measures = _measure(
            opened, question, counted, best_general_confidence, stored.evidence.get("revenue")
        )
    signs = {name: measures.pop(name) for name in ("passes_by_baskets", "falls_short")}
    if measures["extra_revenue"] is None:
        del measures["extra_revenue"]
    measures |= {**stored.evidence, **counted.verdict.evidence}

    general_rules: Table = [
        {"rule": _written(subset, consequent, known), "antecedent": sorted(subset)}
        | {name: row[name] for name in GENERAL_MEASURES}
        for subset, row in zip(counted.general_antecedents, general_measures, strict=True)
    ]
    general_rules.sort(key=lambda row: row["confidence"] or 0, reverse=True)
    return Explanation(
        rule=_written(antecedent, consequent, known),
        antecedent=sorted(antecedent),
        consequent=sorted(consequent),
        segment=question.segment["segment"],
        finding=finding(measures, **signs),
        is_stored=stored.has_rule,
        counted_from=counted.origin,
        table=_two_by_two(question, counted.counts),
        measures=measures,
        general_rules=general_rules,
        baskets=counted.baskets,
        notices=journal.notices,
    )


def _sides(
    store: OpenStore, run_id: int, choice: WhichRule, known: Items
) -> tuple[Itemset, Itemset]:
    """Return the antecedent and the consequent that were asked for."""
    if choice.rule is None:
        antecedent = frozenset(known.values_of(choice.antecedent))
        consequent = frozenset(known.values_of(choice.consequent))
        if shared := sorted(antecedent & consequent):
            raise InputError(f"{listed(shared)} cannot be on both sides of a rule")
        return antecedent, consequent
    is_id = re.fullmatch("[0-9a-f]+", choice.rule) is not None
    sql = render("results/find_rule", schema=store.schema, is_id=is_id)
    found = store.session.rows(sql, run_id=run_id, rule=choice.rule)
    if len(found) != 1:
        raise InputError(
            f"run {run_id} has {'more than one' if found else 'no'} rule {quoted(choice.rule)}; "
            "give a whole rule_id, or --antecedent and --consequent"
        )
    return frozenset(found[0]["antecedent"]), frozenset(found[0]["consequent"])


def _read_run(store: OpenStore, question: _Question) -> _Stored:
    segment = question.segment
    rows = store.session.rows(
        render("results/subsets", schema=store.schema),
        run_id=segment["run_id"],
        segment_id=segment["segment_id"],
        items=sorted(question.items),
    )
    subsets = {frozenset(row["items"]): row for row in rows}
    counts = {NO_ITEMS: segment["n_baskets"]}
    counts |= {items: row["count"] for items, row in subsets.items()}

    parts = {
        "itemset_id": question.items,
        "antecedent_id": question.antecedent,
        "consequent_id": question.consequent,
    }
    ids = {name: subsets.get(items, {}).get("itemset_id") for name, items in parts.items()}
    sql = render("results/stored_rule", schema=store.schema)
    (rule,) = store.session.rows(sql, run_id=segment["run_id"], **ids)

    sides = {name: rule.pop(name) for name in ("antecedent_revenue", "consequent_revenue")}
    whole = subsets.get(question.items, {}) | sides
    evidence = {name: whole[name] for name in EVIDENCE if whole.get(name) is not None}
    return _Stored(counts, rule.pop("best_general_confidence"), evidence, Verdict(**rule))


def _count(
    question: _Question, stored: _Stored, open_lines: OpenLines, n_baskets: int, journal: Journal
) -> _Counted:
    """Take the counts and the test from the run if it has them all, or else from the source.

    If the source cannot be read, the run's counts will do, so long as it has the rule's own.
    """
    subsets = _proper_subsets(question.antecedent)
    needed = {question.antecedent, *subsets}
    needed |= {antecedent | question.consequent for antecedent in needed}
    lacks_counts = not needed <= stored.counts.keys()
    # A stored rule with no z was ruled out before the test, which is a verdict too.
    is_judged = question.is_textbook or stored.has_rule or stored.verdict.z is not None
    needs_source = lacks_counts or not is_judged
    try:
        overlaps, baskets, context = _read_source(open_lines, question, n_baskets, needs_source)
    except InputError as error:
        if not {question.antecedent, question.consequent, question.items} <= stored.counts.keys():
            raise InputError(
                f"run {question.segment['run_id']} has no count of "
                f"{listed(sorted(question.items))}, and {error}"
            ) from error
        if lacks_counts:
            journal.notice("Only the more general rules whose counts the run has kept are listed.")
        if not is_judged:
            journal.notice("The rule is not tested, as the sizes of its baskets are not known.")
        if n_baskets:
            journal.notice(f"No baskets are shown: {error}.")
        kept = [
            subset
            for subset in subsets
            if subset in stored.counts and subset | question.consequent in stored.counts
        ]
        return _Counted(stored.counts, "run", kept, [], stored.verdict)
    if not needs_source:
        return _Counted(stored.counts, "run", subsets, baskets, stored.verdict)
    verdict = stored.verdict
    if not (question.is_textbook or stored.has_rule):
        sides = sorted(question.antecedent), sorted(question.consequent)
        verdict = tested_afresh(*sides, overlaps, context)
    return _Counted(_add_up(overlaps, needed), "source", subsets, baskets, verdict)


def _read_source(
    open_lines: OpenLines, question: _Question, n_baskets: int, wants_overlaps: bool
) -> tuple[Table, Table, Itemset]:
    """Return the items' overlaps if they are wanted, some baskets that hold all the items, and the
    items of any `--context`."""
    overlaps: Table = []
    baskets: Table = []
    if not wants_overlaps and not n_baskets:
        return overlaps, baskets, NO_ITEMS
    items = sorted(question.items)
    segment = question.segment["segment"]
    with open_lines() as (workspace, lines):
        if wants_overlaps:
            sql = render("results/overlaps", lines=lines)
            overlaps = workspace.rows(sql, items=items, segment=segment)
        if n_baskets:
            within = segment if lines.segmented else None
            wanted = ItemsetFilter(containing=items, segment=within, limit=n_baskets)
            baskets = workspace.rows(baskets_sql(workspace, lines, wanted), **wanted.values())
    return overlaps, baskets, lines.context.items


def _proper_subsets(items: Itemset) -> list[Itemset]:
    is_short = len(items) <= LONGEST_WITH_ALL_SUBSETS
    sizes = range(len(items)) if is_short else (0, 1, len(items) - 1)
    return [frozenset(subset) for size in sizes for subset in combinations(sorted(items), size)]


def _add_up(overlaps: Table, itemsets: set[Itemset]) -> dict[Itemset, int]:
    """Count each itemset, from the numbers of baskets that hold exactly each choice of items."""
    choices = [(frozenset(row["items"]), row["count"]) for row in overlaps]
    return {
        itemset: sum(count for held, count in choices if itemset <= held) for itemset in itemsets
    }


def _best_general_confidence(
    question: _Question, stored: _Stored, counted: _Counted
) -> float | None:
    """Work it out if every more general rule was counted. Otherwise only the run can know it."""
    n_proper_subsets = 2 ** len(question.antecedent) - 1
    if len(counted.general_antecedents) < n_proper_subsets:
        return stored.best_general_confidence
    counts = counted.counts
    confidences = (
        counts[subset | question.consequent] / counts[subset]
        for subset in counted.general_antecedents
        if counts[subset]
    )
    return max(confidences, default=None)


def _measure(
    store: OpenStore,
    question: _Question,
    counted: _Counted,
    best_general_confidence: float | None,
    revenue: float | None,
) -> Table:
    """Return the measures of the rule itself, and then those of each more general rule."""
    antecedents = [question.antecedent, *counted.general_antecedents]
    counts = counted.counts
    return store.session.rows(
        render("results/measure"),
        counts=[counts[antecedent | question.consequent] for antecedent in antecedents],
        antecedent_counts=[counts[antecedent] for antecedent in antecedents],
        consequent_counts=[counts[question.consequent]] * len(antecedents),
        basket_counts=[counts[NO_ITEMS]] * len(antecedents),
        size=len(question.items),
        n_items=question.segment["n_items"],
        n_segments=question.segment["n_segments"],
        is_textbook=question.is_textbook,
        expected_count=counted.verdict.expected_count,
        z=counted.verdict.z,
        z_of_baskets=counted.verdict.z_of_baskets,
        best=best_general_confidence,
        revenue=revenue,
    )


def _two_by_two(question: _Question, counts: Mapping[Itemset, int]) -> dict[str, int]:
    both = counts[question.items]
    antecedent_only = counts[question.antecedent] - both
    consequent_only = counts[question.consequent] - both
    return {
        "both": both,
        "antecedent_only": antecedent_only,
        "consequent_only": consequent_only,
        "neither": counts[NO_ITEMS] - both - antecedent_only - consequent_only,
    }


def _written(antecedent: Itemset, consequent: Itemset, known: Items) -> str:
    """Write a rule as the column `rule` has it."""

    def side(items: Itemset) -> str:
        return "{" + ", ".join(known.labels.get(item, item) for item in sorted(items)) + "}"

    return f"{side(antecedent)} => {side(consequent)}"
