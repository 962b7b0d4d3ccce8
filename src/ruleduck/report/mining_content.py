"""Chooses what the page of a mining run holds."""

from ruleduck.errors import counted
from ruleduck.report import lattices, listings, network, packing, rule_plots, segments
from ruleduck.report.empty_runs import why_empty
from ruleduck.report.history_facts import MOST_COMPARED, Comparison, HistoryFacts
from ruleduck.report.mining_facts import MiningFacts, items_of, sides_of
from ruleduck.report.plotly_json import Choice, Json, Row
from ruleduck.report.scope import segment_name
from ruleduck.report.words import amount, isolated, joined

MOST_HISTORIES = 50
MOST_RULE_LATTICES = 20
MOST_LATTICE_ITEMSETS = 100
# A rule lattice shows the most with this many items, so those itemsets come first.
CLEAREST_LATTICE_ITEMS = 4


def content(facts: MiningFacts) -> tuple[Json, Json]:
    """Return the variables of the template `mine.html`, and the data for its script."""
    history = HistoryFacts(facts)
    comparison = history.comparison()
    matrix = rule_plots.matrix(facts)
    plots = {"matrix": [Choice("", matrix)] if matrix else []}
    if comparison:
        plots["history"] = _histories(facts, history, comparison)
    plots |= _lattices(facts)

    families = [family.members for family in facts.families if len(family.members) > 1]
    is_about_all = facts.has_sure_ties and not facts.mixes_segments
    variables, data = packing.content(
        [listings.of_rules(facts), *listings.beside(facts)], families if is_about_all else []
    )
    data["contexts"] = sorted(facts.contexts)
    frequent = {item for item, row in facts.products.items() if row["is_frequent"]}
    if facts.rules:
        data["scatter"] = rule_plots.empty_scatter(facts.rules)
    has_rare_products = bool(history.runs[0]["fingerprint"])
    return variables | {
        "label": facts.label,
        "segment_name": segment_name,
        "plots": {name: choices for name, choices in plots.items() if choices},
        "part": facts.part,
        "thresholds": _thresholds(facts),
        "chosen": facts.chosen,
        "mixes_segments": facts.mixes_segments,
        "all_segments": facts.segments,
        "n_frequent": len(frequent - facts.contexts),
        "has_rare_products": has_rare_products,
        "counts_are_least": facts.mixes_segments and not has_rare_products,
        "is_textbook": facts.is_textbook,
        "is_complete": facts.is_complete,
        "has_all_rules": facts.has_all_rules,
        "best": facts.best or facts.closest,
        "best_by_question": facts.best_by_question,
        "is_reliable": bool(facts.best),
        "n_rules": facts.n_rules,
        "n_findings": facts.n_findings,
        "command": _command(facts, is_cut=variables["listing"].is_cut),
        "why_empty": why_empty(facts),
        "web": network.web(facts),
        "differences": segments.differences(facts),
        "side_by_side": segments.side_by_side(facts),
        "comparison": vars(comparison) if comparison else None,
        "most_compared": MOST_COMPARED,
        "window_start": history.runs[0]["window_start"],
    }, data


def _thresholds(facts: MiningFacts) -> str:
    """Say what a rule needs, in a sentence."""
    if not facts.segments:
        return ""
    needs = f"A rule needs {_least_baskets(facts)}"
    if confidence := facts.run.settings.get("min_confidence"):
        return f"{needs}, and must hold {amount(100 * float(confidence))}% of the time."
    return f"{needs}."


def _least_baskets(facts: MiningFacts) -> str:
    settings = facts.run.settings
    is_share = "min_support" in settings and "top" not in settings
    if is_share and (facts.mixes_segments or facts.part["is_too_small"]):
        return f"{amount(100 * float(settings['min_support']))}% of its segment’s baskets"
    counts = [each["min_count"] for each in facts.segments if each["n_items"]]
    if not facts.mixes_segments or not counts:
        return counted(facts.part["min_count"], "basket")
    if min(counts) == max(counts):
        return counted(counts[0], "basket")
    return f"{min(counts):,} to {max(counts):,} baskets, depending on its segment"


def _command(facts: MiningFacts, is_cut: bool) -> str:
    """Write the command for the rules that the page lacks. The script adds the page's filters."""
    options = ["--output", "rules.csv"]
    if is_cut:
        options += ["--significant", "--drop-redundant"]
    if facts.chosen and facts.chosen["segment"]:
        options += ["--segment", facts.chosen["segment"]]
    return facts.command("rules", *options)


def _histories(facts: MiningFacts, history: HistoryFacts, comparison: Comparison) -> list[Choice]:
    """Plot the rules that shifted, then the best, then the other changes, then the rest."""
    changed = comparison.rules
    shifted = [rule for rule in changed if rule["kind"] in ("rose", "fell")]
    distinct: dict[object, Row] = {}
    for rule in (*shifted, *facts.best, *changed, *facts.rules[:MOST_HISTORIES]):
        distinct.setdefault((rule["segment"], sides_of(rule)), rule)
    rules = list(distinct.values())[:MOST_HISTORIES]
    if not rules:
        return []
    choices = []
    for rule, measures in zip(rules, history.measures_of(rules), strict=True):
        label = facts.text(rule)
        if facts.mixes_segments:
            label = f"{isolated(segment_name(rule['segment']))}: {label}"
        choices.append(Choice(label, rule_plots.history(history.recent_runs, measures)))
    return choices


def _lattices(facts: MiningFacts) -> dict[str, list[Choice]]:
    """Plot the lattices, if the run is small enough to be seen whole."""
    items = facts.items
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
