"""Chooses what the page of a mining run holds."""

from typing import Any

from ruleduck.errors import counted
from ruleduck.report import lattices, network, rule_plots
from ruleduck.report.mining_facts import (
    MOST_COMPARED,
    MOST_ITEMS,
    MiningFacts,
    items_of,
    segment_name,
    sides_of,
)
from ruleduck.report.plotly_json import Choice, Json, Row
from ruleduck.report.words import isolated, joined

MOST_HISTORIES = 50
MOST_RULE_LATTICES = 20
MOST_LATTICE_ITEMSETS = 100
ORDERS = {"extra": "extra baskets"}
# A rule lattice shows the most with this many items, so those itemsets come first.
CLEAREST_LATTICE_ITEMS = 4


def content(facts: MiningFacts) -> tuple[Json, Json]:
    """Return the variables of the template `mine.html`, and the data for its script."""
    comparison = facts.comparison
    segments, side_by_side = rule_plots.side_by_side(facts)
    single = {
        "network": network.network(facts),
        "scatter": rule_plots.scatter(facts),
        "matrix": rule_plots.matrix(facts),
    }
    plots = {name: [Choice("", plot)] for name, plot in single.items() if plot}
    plots |= {"history": _histories(facts), **_lattices(facts)}
    data = _script_data(facts)
    variables = {
        "label": facts.label,
        "segment_name": segment_name,
        "plots": {name: choices for name, choices in plots.items() if choices},
        "part": facts.part,
        "chosen": facts.chosen,
        "mixes_segments": facts.mixes_segments,
        "all_segments": facts.segments,
        "items": facts.items,
        "most_items": MOST_ITEMS,
        "is_textbook": facts.is_textbook,
        "is_complete": facts.is_complete,
        "has_all_rules": facts.has_all_rules,
        "best": facts.best or facts.closest,
        "is_reliable": bool(facts.best),
        "n_rules": facts.n_rules,
        "selection": selection(facts),
        "why_empty": why_empty(facts),
        "has_companions": bool(data["companions"]),
        "columns": data["columns"],
        "segments": segments,
        "side_by_side": side_by_side,
        "comparison": vars(comparison) if comparison else None,
        "most_compared": MOST_COMPARED,
        "window_start": facts.runs[0]["window_start"],
    }
    return variables, data


def selection(facts: MiningFacts) -> str:
    """Say which of the run's rules the page has."""
    rules = facts.rules
    n_rules = facts.n_rules
    if not rules:
        return ""
    if len(rules) == n_rules:
        return f"This page has all {n_rules:,} rules." if n_rules > 1 else "There is one rule."
    if n_reliable := rules[0]["n_reliable"]:
        priority = f"The {n_reliable:,} that are reliable had priority."
    else:
        priority = "None is reliable."
    *firsts, last = (ORDERS.get(name, name) for name in facts.orders)
    return (
        f"This page has {len(rules):,} of the {n_rules:,} rules: the top {facts.n_by_each:,} by "
        f"each of {', '.join(firsts)} and {last}, the best for up to {facts.n_by_each:,} "
        f"right-hand sides, and an even sample of {facts.n_by_each:,}. {priority}"
    )


def why_empty(facts: MiningFacts) -> str:
    """Say where the search ran dry, and which setting to change."""
    settings = facts.run.settings
    part = facts.part
    if facts.rules:
        return ""
    if not facts.run.n_baskets:
        return "There were no baskets. Check the source, and any --where or --window."
    if part["is_too_small"]:
        return "There are too few baskets in the segment to mine it. Give --min-count."
    if settings.get("max_size") == 1:
        return "A rule needs two items, and --max-size is 1."
    if not facts.has_all_rules:
        return (
            "No rule meets both the thresholds and the options that narrow the result. Lower "
            "--min-support or --min-confidence, or loosen those options."
        )
    enough = f"in {counted(part['min_count'], 'basket')} or more"
    if not facts.items:
        return f"No item is {enough}. Lower --min-support or --min-count."
    if not facts.companions:
        return (
            f"No two items are together {enough}. Lower --min-support or --min-count, and check "
            "that --basket names the column that groups the lines."
        )
    thresholds = f"a confidence of {100 * float(settings['min_confidence']):g}%"
    options = "--min-confidence"
    if "min_lift" in settings:
        thresholds += f" and a lift of {settings['min_lift']}"
        options += " or --min-lift"
    return f"Some items are together {enough}, but no rule reaches {thresholds}. Lower {options}."


def _script_data(facts: MiningFacts) -> Json:
    """Pack the rules and pairs into lists, which `page.js` unpacks in the same order.

    Items go by number, as their names would otherwise be most of the file.
    """
    numbers: dict[str, int] = {}

    def number_of(item: str) -> int:
        return numbers.setdefault(item, len(numbers))

    columns = ["count", "expected_count", "confidence", "consequent_support", "lift", "extra"]
    for name in ("revenue", "customers"):
        if any(rule[name] is not None for rule in facts.rules):
            columns.append(name)
    rules = [
        [
            [number_of(item) for item in rule["antecedent"]],
            [number_of(item) for item in rule["consequent"]],
            segment_name(rule["segment"]) if facts.mixes_segments else "",
            int(rule["is_reliable"]),
            *(_short(rule[name]) for name in columns),
        ]
        for rule in facts.rules
    ]

    companions: dict[int, Json] = {}
    for pair in facts.companions:
        number = number_of(pair["item"])
        if number not in companions:
            companions[number] = {"count": pair["antecedent_count"], "others": []}
        if pair["lift"] > 1:
            names = ("count", "expected_count", "consequent_support", "lift")
            measures = [_short(pair[name]) for name in names]
            companion = [number_of(pair["other"]), *measures, pair["is_reliable"]]
            companions[number]["others"].append(companion)

    # The page opens at the companions of the best rule's first item, if that has any.
    first = numbers.get(facts.best[0]["antecedent"][0]) if facts.best else None
    return {
        "items": list(numbers),
        "labels": [facts.label(item) for item in numbers],
        "columns": columns,
        "rules": rules,
        "companions": companions,
        "first": first if first in companions else 0,
    }


def _short(value: Any) -> Any:
    """Round a small fraction to six digits, to keep the file small."""
    if isinstance(value, float) and abs(value) < 1000:
        return float(f"{value:.6g}")
    return value


def _histories(facts: MiningFacts) -> list[Choice]:
    """Plot the rules that shifted, then the best, then the other changes, then the rest."""
    if not facts.comparison:
        return []
    changed = facts.comparison.rules
    shifted = [rule for rule in changed if rule["kind"] in ("rose", "fell")]
    distinct: dict[object, Row] = {}
    for rule in (*shifted, *facts.best, *changed, *facts.rules[:MOST_HISTORIES]):
        distinct.setdefault((rule["segment"], sides_of(rule)), rule)
    rules = list(distinct.values())[:MOST_HISTORIES]
    if not rules:
        return []
    choices = []
    for rule, measures in zip(rules, facts.histories(rules), strict=True):
        label = facts.text(rule)
        if facts.mixes_segments:
            label = f"{isolated(segment_name(rule['segment']))}: {label}"
        choices.append(Choice(label, rule_plots.history(facts, measures)))
    return choices


def _lattices(facts: MiningFacts) -> dict[str, list[Choice]]:
    """Plot the lattices, if the run is small enough to be seen whole."""
    items = sorted(row["item"] for row in facts.items)
    if lattices.obstacle(facts) or not 2 <= len(items) <= lattices.MOST_ITEMS:
        return {}
    stored = facts.itemsets(items)
    if len(stored) > MOST_LATTICE_ITEMSETS:
        return {}
    with_rules = {frozenset(items_of(rule)) for rule in facts.rules}

    def most_telling_first(itemset: frozenset[str]) -> tuple[bool, int, list[str]]:
        lacks_rules = itemset not in with_rules
        return lacks_rules, abs(len(itemset) - CLEAREST_LATTICE_ITEMS), sorted(itemset)

    drawable = [itemset for itemset in stored if 2 <= len(itemset) <= lattices.MOST_RULE_ITEMS]
    rule_lattices = []
    for itemset in sorted(drawable, key=most_telling_first)[:MOST_RULE_LATTICES]:
        members = sorted(itemset)
        label = joined(map(facts.label, members), 40)
        rule_lattices.append(Choice(label, lattices.rule_lattice(facts, members)))
    return {
        "itemset_lattice": [Choice("", lattices.itemset_lattice(facts, items))],
        "rule_lattice": rule_lattices,
    }
