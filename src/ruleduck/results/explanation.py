"""The evidence for one rule, whether or not the run found it."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import Any

from ruleduck.db.templates import render
from ruleduck.errors import InputError, listed, quoted
from ruleduck.journal import Journal
from ruleduck.results.baskets import OpenLines, baskets_sql
from ruleduck.results.names import Items, segment_of
from ruleduck.settings.filters import EVIDENCE, ItemsetFilter, RuleChoice
from ruleduck.store.location import OpenStore, Store

Itemset = frozenset[str]
Table = list[dict[str, Any]]

# A longer antecedent has too many subsets to list: only the largest and the smallest are.
LONGEST_WITH_ALL_SUBSETS = 10
GENERAL_COLUMNS = ("rule", "antecedent", "count", "antecedent_count", "confidence", "lift")


@dataclass(frozen=True)
class Explanation:
    rule: str
    antecedent: list[str]
    consequent: list[str]
    segment: str | None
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


def explain(
    store: Store, run_id: int, mined: Mapping[str, Any], choice: RuleChoice, open_lines: OpenLines
) -> Explanation:
    with store.reading(all_views=False) as opened:
        known = Items(opened, run_id, mined)
    try:
        return _explained(store, run_id, known, choice, open_lines)
    except _UnknownItem:
        if "label" not in mined:
            raise
    with open_lines() as (_, lines):
        rows = [] if lines.labels is None else lines.labels.to_pylist()
    known.add_rare({row["item"]: row["label"] for row in rows})
    return _explained(store, run_id, known, choice, open_lines)


class _UnknownItem(InputError):
    """It may yet be the label of a rare item."""


def _explained(
    store: Store, run_id: int, known: Items, choice: RuleChoice, open_lines: OpenLines
) -> Explanation:
    journal = Journal()
    with store.reading(all_views=choice.rule is not None) as opened:
        left, right = _sides(opened, run_id, choice, known)
        segment = segment_of(opened, run_id, choice.segment)
        counts, stored_best, evidence = _stored(opened, segment, left, right)
    items, name, is_stored = sorted(left | right), segment["segment"], stored_best is not None

    # The rule itself comes first.
    antecedents = [left, *_subsets(left)]
    needed = {part for each in antecedents for part in (each, each | right)}
    lacks_counts, counted_from = not needed <= counts.keys(), "run"
    try:
        overlaps, baskets = _read_source(open_lines, items, name, choice.limit, lacks_counts)
        if lacks_counts:
            counts, counted_from = _counted(overlaps, needed), "source"
    except InputError as error:
        if not {left, right, left | right} <= counts.keys():
            raise InputError(
                f"run {run_id} has no count of {listed(items)}, and {error}"
            ) from error
        if lacks_counts:
            antecedents = [each for each in antecedents if {each, each | right} <= counts.keys()]
            journal.notice("Only the more general rules whose counts the run has kept are listed.")
        baskets = []
        if choice.limit:
            journal.notice(f"No baskets are shown: {error}.")
    for item in items:
        if counts.get(frozenset([item])) == 0 and item not in known.labels:
            raise _UnknownItem(f"no basket holds {quoted(item)}; {known.hint(item)}")

    best = stored_best
    if len(antecedents) == 2 ** len(left):
        best = max(
            (counts[each | right] / counts[each] for each in antecedents[1:] if counts[each]),
            default=None,
        )
    with store.reading(all_views=False) as opened:
        own, *general = _measured(opened, segment, antecedents, right, counts, best)

    def written(antecedent: Itemset) -> str:
        sides = (
            ", ".join(known.labels.get(item, item) for item in sorted(side))
            for side in (antecedent, right)
        )
        return " => ".join("{" + side + "}" for side in sides)

    for row, antecedent in zip(general, antecedents[1:], strict=True):
        row |= {"rule": written(antecedent), "antecedent": sorted(antecedent)}
    general.sort(key=lambda row: -(row["confidence"] or 0))
    both = counts[left | right]
    return Explanation(
        rule=written(left),
        antecedent=sorted(left),
        consequent=sorted(right),
        segment=name,
        is_stored=is_stored,
        counted_from=counted_from,
        table={
            "both": both,
            "antecedent_only": counts[left] - both,
            "consequent_only": counts[right] - both,
            "neither": counts[frozenset()] - counts[left] - counts[right] + both,
        },
        measures=own | evidence,
        general_rules=[{column: row[column] for column in GENERAL_COLUMNS} for row in general],
        baskets=baskets,
        notices=journal.notices,
    )


def _sides(
    store: OpenStore, run_id: int, choice: RuleChoice, known: Items
) -> tuple[Itemset, Itemset]:
    if choice.rule is None:
        left, right = known.values_of(choice.antecedent), known.values_of(choice.consequent)
        if shared := sorted(set(left) & set(right)):
            raise InputError(f"{listed(shared)} cannot be on both sides of a rule")
        return frozenset(left), frozenset(right)
    is_id = re.fullmatch("[0-9a-f]+", choice.rule) is not None
    sql = render("results/find_rule", schema=store.schema, is_id=is_id)
    found = store.session.rows(sql, run_id=run_id, rule=choice.rule)
    if len(found) != 1:
        raise InputError(
            f"run {run_id} has {'more than one' if found else 'no'} rule {quoted(choice.rule)}; "
            "give a whole rule_id, or --antecedent and --consequent"
        )
    return frozenset(found[0]["antecedent"]), frozenset(found[0]["consequent"])


def _stored(
    store: OpenStore, segment: Mapping[str, Any], left: Itemset, right: Itemset
) -> tuple[dict[Itemset, int], float | None, dict[str, Any]]:
    """What the run has of the counts, the best general confidence, and the evidence."""
    run_id, sql = segment["run_id"], render("results/subsets", schema=store.schema)
    rows = store.session.rows(
        sql, run_id=run_id, segment_id=segment["segment_id"], items=sorted(left | right)
    )
    ids = {frozenset(row["items"]): row["itemset_id"] for row in rows}
    best = store.session.value(
        f"SELECT max(best_general_confidence) FROM {store.schema}.stored_rules "
        "WHERE run_id = $run_id AND antecedent_id = $left_id AND consequent_id = $right_id",
        run_id=run_id,
        left_id=ids.get(left, -1),
        right_id=ids.get(right, -1),
    )
    counts = {frozenset(row["items"]): row["count"] for row in rows}
    whole = next((row for row in rows if row["itemset_id"] == ids.get(left | right)), {})
    evidence = {name: whole[name] for name in EVIDENCE if whole.get(name) is not None}
    return {frozenset(): segment["n_baskets"], **counts}, best, evidence


def _read_source(
    open_lines: OpenLines, items: list[str], segment: str | None, n_baskets: int, counts: bool
) -> tuple[Table, Table]:
    """The items' overlaps if `counts` are wanted, and some baskets that hold them all."""
    overlaps: Table = []
    baskets: Table = []
    if counts or n_baskets:
        with open_lines() as (workspace, lines):
            if counts:
                sql = render("results/overlaps", lines=lines)
                overlaps = workspace.rows(sql, items=items, segment=segment)
            if n_baskets:
                within = segment if lines.segmented else None
                wanted = ItemsetFilter(containing=items, segment=within, limit=n_baskets)
                baskets = workspace.rows(baskets_sql(workspace, lines, wanted), **wanted.values())
    return overlaps, baskets


def _subsets(items: Itemset) -> list[Itemset]:
    most = len(items) - 1
    sizes = range(most + 1) if len(items) <= LONGEST_WITH_ALL_SUBSETS else (0, 1, most)
    return [frozenset(each) for size in sizes for each in combinations(sorted(items), size)]


def _counted(overlaps: Table, needed: set[Itemset]) -> dict[Itemset, int]:
    held = [(frozenset(row["items"]), row["count"]) for row in overlaps]
    return {part: sum(count for items, count in held if part <= items) for part in needed}


def _measured(
    store: OpenStore,
    segment: Mapping[str, Any],
    antecedents: Sequence[Itemset],
    right: Itemset,
    counts: Mapping[Itemset, int],
    best: float | None,
) -> Table:
    return store.session.rows(
        render("results/measure"),
        counts=[counts[left | right] for left in antecedents],
        antecedent_counts=[counts[left] for left in antecedents],
        consequent_counts=[counts[right]] * len(antecedents),
        basket_counts=[counts[frozenset()]] * len(antecedents),
        size=len(antecedents[0] | right),
        n_items=segment["n_items"],
        n_segments=segment["n_segments"],
        best=best,
    )
