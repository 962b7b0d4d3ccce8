"""What the page of a mining run holds."""

from collections import defaultdict
from typing import Any

from ruleduck.errors import counted
from ruleduck.report import lattices, network, rule_plots
from ruleduck.report.figures import Json, Plot, Row
from ruleduck.report.mining_facts import MOST_COMPARED, MOST_ITEMS, Findings, items_of, segment_name
from ruleduck.report.words import isolated, joined

MOST_HISTORIES, MOST_RULE_LATTICES = 50, 20
MOST_LATTICE_ITEMSETS = 100
ORDERS = {"extra": "extra baskets"}
Choices = list[tuple[str, Plot]]


def content(found: Findings) -> tuple[Json, Json]:
    """The template's variables, and the data for the script."""
    rules, comparison = found.rules, found.comparison
    segments, side_by_side = rule_plots.side_by_side(found)
    single = {
        "network": network.network(found),
        "scatter": rule_plots.scatter(found),
        "matrix": rule_plots.matrix(found),
    }
    plots = {name: [("", plot)] for name, plot in single.items() if plot}
    plots |= {"history": _histories(found), **_lattices(found)}
    data = _tables(found)
    variables = {
        "label": found.label,
        "segment_name": segment_name,
        "plots": {name: choices for name, choices in plots.items() if choices},
        "part": found.part,
        "chosen": found.chosen,
        "mixes_segments": found.mixes_segments,
        "all_segments": found.segments,
        "items": found.items,
        "most_items": MOST_ITEMS,
        "is_complete": found.is_complete,
        "has_all_rules": found.has_all_rules,
        "best": found.best or rules[:6],
        "is_reliable": bool(found.best),
        "n_rules": found.n_rules,
        "selection": selection(found),
        "why_empty": why_empty(found),
        "has_companions": bool(data["companions"]),
        "columns": data["columns"],
        "segments": segments,
        "side_by_side": side_by_side,
        "comparison": comparison and vars(comparison),
        "most_compared": MOST_COMPARED,
        "window_start": found.runs[0]["window_start"],
    }
    return variables, data


def selection(found: Findings) -> str:
    if not (rules := found.rules):
        return ""
    n_rules, n_clear = found.n_rules, rules[0]["n_clear"]
    if len(rules) == n_rules:
        return f"This page has all {n_rules:,} rules." if n_rules > 1 else "There is one rule."
    *firsts, last = (ORDERS.get(name, name) for name in found.orders)
    return (
        f"This page has {len(rules):,} of the {n_rules:,} rules: the top {found.n_by_each:,} by "
        f"each of {', '.join(firsts)} and {last}, the best for up to {found.n_by_each:,} "
        f"right-hand sides, and an even sample of {found.n_by_each:,}. "
        + (
            f"The {n_clear:,} that clearly beat every simpler rule had priority."
            if n_clear
            else "None clearly beats every simpler rule."
        )
    )


def why_empty(found: Findings) -> str:
    """Where the search ran dry, and the setting to change."""
    run, settings, part = found.run, found.run.settings, found.part
    if found.rules:
        return ""
    if not run.n_baskets:
        return "There were no baskets. Check the source, and any --where or --window."
    if part["is_too_small"]:
        return "There are too few baskets in the segment to mine it. Give --min-count."
    if settings.get("max_size") == 1:
        return "A rule needs two items, and --max-size is 1."
    if not found.has_all_rules:
        return (
            "No rule meets both the thresholds and the options that narrow the result. Lower "
            "--min-support or --min-confidence, or loosen those options."
        )
    enough = f"in {counted(part['min_count'], 'basket')} or more"
    if not found.items:
        return f"No item is {enough}. Lower --min-support or --min-count."
    if not found.companions:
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


def _tables(found: Findings) -> Json:
    """Items go by number, as their names would otherwise be most of the file."""
    numbers: dict[str, int] = defaultdict(lambda: len(numbers))
    columns = ["count", "confidence", "consequent_support", "lift", "extra"]
    columns += [n for n in ("revenue", "customers") if any(r[n] is not None for r in found.rules)]
    rules = [
        [
            *([numbers[item] for item in rule[side]] for side in ("antecedent", "consequent")),
            segment_name(rule["segment"]) if found.mixes_segments else "",
            int(rule["is_reliable"]),
            *(_short(rule[name]) for name in columns),
        ]
        for rule in found.rules
    ]
    companions: dict[int, Json] = {}
    for pair in found.companions:
        entry = {"count": pair["antecedent_count"], "others": []}
        others = companions.setdefault(numbers[pair["item"]], entry)["others"]
        if pair["lift"] > 1:
            measures = (_short(pair[name]) for name in ("count", "consequent_support", "lift"))
            others.append([numbers[pair["other"]], *measures, int(pair["is_clear"])])
    first = found.best[0]["antecedent"][0] if found.best else None
    return {
        "items": list(numbers),
        "labels": list(map(found.label, numbers)),
        "columns": columns,
        "rules": rules,
        "companions": companions,
        "first": numbers[first] if first and numbers.get(first) in companions else 0,
    }


def _short(value: Any) -> Any:
    return float(f"{value:.6g}") if isinstance(value, float) and abs(value) < 1000 else value


def _histories(found: Findings) -> Choices:
    if not found.comparison:
        return []
    shifts = [rule for rule in found.comparison.rules if rule["kind"] in ("rose", "fell")]
    rules: dict[object, Row] = {}
    for rule in (*shifts, *found.best, *found.comparison.rules, *found.rules[:MOST_HISTORIES]):
        rules.setdefault((rule["segment"], *rule["antecedent"], None, *rule["consequent"]), rule)
    if not (chosen := list(rules.values())[:MOST_HISTORIES]):
        return []
    return [
        (
            f"{isolated(segment_name(rule['segment']))}: " * found.mixes_segments
            + found.text(rule),
            rule_plots.history(found, measures),
        )
        for rule, measures in zip(chosen, found.histories(chosen), strict=True)
    ]


def _lattices(found: Findings) -> dict[str, Choices]:
    items = sorted(row["item"] for row in found.items)
    if lattices.obstacle(found) or not 2 <= len(items) <= lattices.MOST_ITEMS:
        return {}
    if len(stored := found.itemsets(items)) > MOST_LATTICE_ITEMSETS:
        return {}
    with_rules = {frozenset(items_of(rule)) for rule in found.rules}
    itemsets = sorted(
        (key for key in stored if 2 <= len(key) <= lattices.MOST_RULE_ITEMS),
        key=lambda key: (key not in with_rules, abs(len(key) - 4), sorted(key)),
    )
    return {
        "itemset_lattice": [("", lattices.itemset_lattice(found, items))],
        "rule_lattice": [
            (joined(map(found.label, members), 40), lattices.rule_lattice(found, members))
            for members in map(sorted, itemsets[:MOST_RULE_LATTICES])
        ],
    }
