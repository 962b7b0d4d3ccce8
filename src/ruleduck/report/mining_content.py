"""What the page of a mining run holds."""

from collections import defaultdict
from typing import Any

from ruleduck.errors import counted
from ruleduck.report import lattices, network, rule_plots
from ruleduck.report.mining_facts import (
    MOST_COMPARED,
    MOST_ITEMS,
    MiningFacts,
    items_of,
    segment_name,
)
from ruleduck.report.plotly_json import Json, Plot, Row
from ruleduck.report.words import isolated, joined

MOST_HISTORIES, MOST_RULE_LATTICES = 50, 20
MOST_LATTICE_ITEMSETS = 100
ORDERS = {"extra": "extra baskets"}
Choices = list[tuple[str, Plot]]


def content(facts: MiningFacts) -> tuple[Json, Json]:
    """The template's variables, and the data for the script."""
    rules, comparison = facts.rules, facts.comparison
    segments, side_by_side = rule_plots.side_by_side(facts)
    single = {
        "network": network.network(facts),
        "scatter": rule_plots.scatter(facts),
        "matrix": rule_plots.matrix(facts),
    }
    plots = {name: [("", plot)] for name, plot in single.items() if plot}
    plots |= {"history": _histories(facts), **_lattices(facts)}
    data = _tables(facts)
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
        "is_complete": facts.is_complete,
        "has_all_rules": facts.has_all_rules,
        "best": facts.best or rules[:6],
        "is_reliable": bool(facts.best),
        "n_rules": facts.n_rules,
        "selection": selection(facts),
        "why_empty": why_empty(facts),
        "has_companions": bool(data["companions"]),
        "columns": data["columns"],
        "segments": segments,
        "side_by_side": side_by_side,
        "comparison": comparison and vars(comparison),
        "most_compared": MOST_COMPARED,
        "window_start": facts.runs[0]["window_start"],
    }
    return variables, data


def selection(facts: MiningFacts) -> str:
    if not (rules := facts.rules):
        return ""
    n_rules, n_clear = facts.n_rules, rules[0]["n_clear"]
    if len(rules) == n_rules:
        return f"This page has all {n_rules:,} rules." if n_rules > 1 else "There is one rule."
    *firsts, last = (ORDERS.get(name, name) for name in facts.orders)
    return (
        f"This page has {len(rules):,} of the {n_rules:,} rules: the top {facts.n_by_each:,} by "
        f"each of {', '.join(firsts)} and {last}, the best for up to {facts.n_by_each:,} "
        f"right-hand sides, and an even sample of {facts.n_by_each:,}. "
        + (
            f"The {n_clear:,} that clearly beat every simpler rule had priority."
            if n_clear
            else "None clearly beats every simpler rule."
        )
    )


def why_empty(facts: MiningFacts) -> str:
    """Where the search ran dry, and the setting to change."""
    run, settings, part = facts.run, facts.run.settings, facts.part
    if facts.rules:
        return ""
    if not run.n_baskets:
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
    lift = f" and a lift of {settings['min_lift']}" if "min_lift" in settings else ""
    return (
        f"Some items are together {enough}, but no rule reaches a confidence of "
        f"{100 * float(settings['min_confidence']):g}%{lift}. "
        f"Lower --min-confidence{' or --min-lift' * bool(lift)}."
    )


def _tables(facts: MiningFacts) -> Json:
    """Items go by number, as their names would otherwise be most of the file."""
    numbers: dict[str, int] = defaultdict(lambda: len(numbers))
    columns = ["count", "confidence", "consequent_support", "lift", "extra"]
    columns += [n for n in ("revenue", "customers") if any(r[n] is not None for r in facts.rules)]
    rules = [
        [
            *([numbers[item] for item in rule[side]] for side in ("antecedent", "consequent")),
            segment_name(rule["segment"]) if facts.mixes_segments else "",
            int(rule["is_reliable"]),
            *(_short(rule[name]) for name in columns),
        ]
        for rule in facts.rules
    ]
    companions: dict[int, Json] = {}
    for pair in facts.companions:
        entry = {"count": pair["antecedent_count"], "others": []}
        others = companions.setdefault(numbers[pair["item"]], entry)["others"]
        if pair["lift"] > 1:
            measures = (_short(pair[name]) for name in ("count", "consequent_support", "lift"))
            others.append([numbers[pair["other"]], *measures, int(pair["is_clear"])])
    first = facts.best[0]["antecedent"][0] if facts.best else None
    return {
        "items": list(numbers),
        "labels": list(map(facts.label, numbers)),
        "columns": columns,
        "rules": rules,
        "companions": companions,
        "first": numbers[first] if first and numbers.get(first) in companions else 0,
    }


def _short(value: Any) -> Any:
    return float(f"{value:.6g}") if isinstance(value, float) and abs(value) < 1000 else value


def _histories(facts: MiningFacts) -> Choices:
    if not facts.comparison:
        return []
    shifts = [rule for rule in facts.comparison.rules if rule["kind"] in ("rose", "fell")]
    rules: dict[object, Row] = {}
    for rule in (*shifts, *facts.best, *facts.comparison.rules, *facts.rules[:MOST_HISTORIES]):
        rules.setdefault((rule["segment"], *rule["antecedent"], None, *rule["consequent"]), rule)
    if not (chosen := list(rules.values())[:MOST_HISTORIES]):
        return []
    return [
        (
            f"{isolated(segment_name(rule['segment']))}: " * facts.mixes_segments
            + facts.text(rule),
            rule_plots.history(facts, measures),
        )
        for rule, measures in zip(chosen, facts.histories(chosen), strict=True)
    ]


def _lattices(facts: MiningFacts) -> dict[str, Choices]:
    items = sorted(row["item"] for row in facts.items)
    if lattices.obstacle(facts) or not 2 <= len(items) <= lattices.MOST_ITEMS:
        return {}
    if len(stored := facts.itemsets(items)) > MOST_LATTICE_ITEMSETS:
        return {}
    with_rules = {frozenset(items_of(rule)) for rule in facts.rules}
    itemsets = sorted(
        (key for key in stored if 2 <= len(key) <= lattices.MOST_RULE_ITEMS),
        key=lambda key: (key not in with_rules, abs(len(key) - 4), sorted(key)),
    )
    return {
        "itemset_lattice": [("", lattices.itemset_lattice(facts, items))],
        "rule_lattice": [
            (joined(map(facts.label, members), 40), lattices.rule_lattice(facts, members))
            for members in map(sorted, itemsets[:MOST_RULE_LATTICES])
        ],
    }
