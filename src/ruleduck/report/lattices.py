"""The two lattices that show how Apriori prunes. Levels run left to right, so that names fit."""

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from itertools import combinations

from ruleduck.errors import InputError, counted, listed
from ruleduck.report import plotly_json
from ruleduck.report.mining_facts import MiningFacts
from ruleduck.report.plotly_json import BLUE, INK, MUTED, ORANGE, PALE_BLUE, Json, Plot
from ruleduck.report.words import joined, percent, wrapped

MOST_ITEMS, MOST_RULE_ITEMS = 8, 6
ROW_HEIGHT, COLUMN_WIDTH = 62, 205
Itemset = frozenset[str]
# A state's sign, so that colour is never the only one; then its fill, outline and text.
STYLES = {
    "maximal (and closed)": ("★", BLUE, BLUE, "white"),
    "closed": ("●", PALE_BLUE, BLUE, INK),
    "frequent": ("○", "white", BLUE, INK),
    "not frequent": ("✕", "#fdf1e6", ORANGE, ORANGE),
    "holds": ("✓", PALE_BLUE, BLUE, INK),
    "lift too low": ("○", "white", BLUE, INK),
    "failed": ("✕", "#fdf1e6", ORANGE, ORANGE),
    "pruned": ("✂", "#f4f5f7", "#d5dae0", MUTED),
}
RANKS = {state: rank for rank, state in enumerate(STYLES)}
LIVE = ("maximal (and closed)", "closed", "frequent", "holds", "lift too low")


@dataclass(frozen=True)
class Node:
    key: Itemset
    """Its parents are the nodes whose keys have one item fewer."""
    parts: tuple[str, ...]
    """An itemset's name, or a rule's two sides."""
    evidence: str
    state: str


def obstacle(facts: MiningFacts) -> str | None:
    """Why a missing itemset of this run need not be infrequent."""
    if not facts.is_complete:
        return "stores only some of its frequent itemsets"
    if facts.mixes_levels:
        return "never joins an item with its own group"
    return None


def itemset_lattice(facts: MiningFacts, items: list[str]) -> Plot:
    _check(facts, items, MOST_ITEMS)
    stored, nodes = facts.itemsets(items), []
    for size in range(1, min(len(items), facts.run.settings.get("max_size", len(items))) + 1):
        for members in combinations(items, size):
            key, name = frozenset(members), (joined(map(facts.label, members), 24),)
            if row := stored.get(key):
                state = LIVE[0 if row["is_maximal"] else 1 if row["is_closed"] else 2]
                nodes.append(Node(key, name, counted(row["count"], "basket"), state))
            elif size == 1 or all(key - {item} in stored for item in key):
                nodes.append(Node(key, name, f"under {facts.part['min_count']:,}", "not frequent"))
    caption = (
        f"An itemset is frequent in {counted(facts.part['min_count'], 'basket')} or more. Those "
        "below the dashed border fell short, so nothing that contains them was counted."
    )
    if "max_size" in facts.run.settings:
        caption += " At --max-size, closed and maximal are not known."
    return _drawn(nodes, "{}", caption, "Itemset", has_border=True)


def rule_lattice(facts: MiningFacts, items: list[str]) -> Plot:
    _check(facts, items, MOST_RULE_ITEMS)
    counts = {key: row["count"] for key, row in facts.itemsets(items).items()}
    whole, settings = frozenset(items), facts.run.settings
    if len(whole) < 2 or whole not in counts:
        raise InputError(f"{listed(items)} is not a frequent itemset of two or more items")
    least, least_lift = (Fraction(str(settings.get(n, 0))) for n in ("min_confidence", "min_lift"))
    nodes: dict[Itemset, Node] = {}
    for size in range(1, min(len(items) - 1, settings.get("max_consequent", len(items))) + 1):
        for right in combinations(items, size):
            key = frozenset(right)
            confidence = Fraction(counts[whole], counts[whole - key])
            if size > 1 and any(nodes[key - {item}].state not in LIVE for item in key):
                state = "pruned"
            elif confidence < least:
                state = "failed"
            else:
                lift = confidence * facts.part["n_baskets"] / counts[key]
                state = "holds" if lift >= least_lift else "lift too low"
            rest = [item for item in items if item not in key]
            sides = joined(map(facts.label, rest), 24), f"→ {joined(map(facts.label, right), 24)}"
            evidence = f"{state}: {percent(float(confidence))}"
            nodes[key] = Node(key, sides, evidence, state)
    caption = (
        f"A rule holds at a confidence of {float(100 * least):g}% or more. Moving an item to the "
        "right never raises it, so the rules that follow from a failed one are pruned untested."
    )
    if not facts.has_all_rules:
        caption += " The run’s options keep only some of the rules that hold."
    return _drawn(list(nodes.values()), "{} on the right", caption, "Rule", has_border=False)


def _check(facts: MiningFacts, items: list[str], most: int) -> None:
    if reason := obstacle(facts):
        raise InputError(f"run {facts.run.run_id} {reason}, so it has no lattice")
    if not 1 <= len(items) <= most:
        raise InputError(f"this lattice takes 1 to {most} items; choose which")


def _drawn(nodes: Sequence[Node], heading: str, caption: str, noun: str, has_border: bool) -> Plot:
    sizes = range(1, max(len(node.key) for node in nodes) + 1)
    levels = [[node for node in nodes if len(node.key) == size] for size in sizes]
    places: dict[Itemset, tuple[int, float]] = {}
    for x, level in enumerate(levels):
        level.sort(key=lambda node: has_border and node.state not in LIVE)
        n_above = sum(n.state in LIVE for n in level) if has_border else len(level) / 2
        for row, node in enumerate(level):
            places[node.key] = x, row - n_above + 0.5 + 0.3 * (has_border and row >= n_above)
    top, bottom = (pick(y for _, y in places.values()) for pick in (min, max))

    traces = []
    for is_live, colour, dash in ((False, "#b9c1ca", "dot"), (True, "#9cc3e4", "solid")):
        links = [
            point
            for node in nodes
            for item in sorted(node.key)
            if (parent := places.get(node.key - {item})) and (node.state in LIVE) == is_live
            for point in (
                *(parent, (parent[0] + 0.32, parent[1])),
                *((parent[0] + 0.68, places[node.key][1]), places[node.key], (None, None)),
            )
        ]
        traces.append(plotly_json.path(links, colour, 1.2, dash=dash, showlegend=False))
    for state in sorted({node.state for node in nodes}, key=RANKS.__getitem__):
        sign, fill, outline, _ = STYLES[state]
        marker = {"symbol": "square", "size": 13, "color": fill}
        marker["line"] = {"color": outline, "width": 1}
        traces.append(plotly_json.points([None], [None], [], name=f"{sign} {state}", marker=marker))
    if has_border and any(node.state not in LIVE for node in nodes):
        across = -0.5, len(levels) - 0.5
        traces.append(plotly_json.line(across, (0.15, 0.15), ORANGE, 2, dash="dash", name="border"))

    headings = [
        {"x": x, "y": top - 0.8, "text": heading.format(counted(size, "item"))}
        | {"showarrow": False, "font": {"color": MUTED, "size": 12}}
        for x, size in enumerate(sizes)
    ]
    figure = plotly_json.figure(
        traces,
        round(50 + ROW_HEIGHT * (bottom - top + 1.8)),
        annotations=[*(_box(node, *places[node.key]) for node in nodes), *headings],
        showlegend=True,
        xaxis=plotly_json.unseen_axis(-0.5, len(levels) - 0.5),
        yaxis=plotly_json.unseen_axis(bottom + 0.6, top - 1.2),
    )
    figure["layout"]["legend"] |= {"itemclick": False, "itemdoubleclick": False}
    table = [
        (noun, "Evidence", "State"),
        *((" ".join(n.parts), n.evidence, n.state) for n in nodes),
    ]
    return Plot(figure, caption, table, least_width=COLUMN_WIDTH * len(levels))


def _box(node: Node, x: int, y: float) -> Json:
    sign, fill, outline, ink = STYLES[node.state]
    name = "<br>".join(wrapped(part, 27, 2 // len(node.parts)) for part in node.parts)
    return {
        "text": f"{name}<br><b>{sign} {node.evidence}</b>",
        "hovertext": f"{wrapped(' '.join(node.parts), 50, 5)}<br>{node.state}",
        **{"x": x, "y": y, "showarrow": False, "width": 166, "font": {"size": 11, "color": ink}},
        **{"bgcolor": fill, "bordercolor": outline, "borderpad": 3},
    }
