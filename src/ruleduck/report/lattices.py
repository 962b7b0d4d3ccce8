"""Draws the two lattices that show how Apriori prunes, left to right so that names fit."""

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from itertools import combinations
from typing import NamedTuple

from ruleduck.errors import InputError, counted, listed
from ruleduck.report import plotly_json
from ruleduck.report.mining_facts import MiningFacts
from ruleduck.report.plotly_json import BLUE, INK, MUTED, ORANGE, PALE_BLUE, Json, Plot, Row
from ruleduck.report.words import joined, percent, wrapped

MOST_ITEMS = 8
MOST_RULE_ITEMS = 6
ROW_HEIGHT = 62
COLUMN_WIDTH = 205
# The room that the border takes between two rows, as a share of a row.
BORDER_GAP = 0.3

Itemset = frozenset[str]


class State(NamedTuple):
    """What became of an itemset or a rule. Each has a sign, so that colour is not the only one."""

    name: str
    sign: str
    fill: str
    outline: str
    ink: str
    is_live: bool
    """The search goes on from here."""


MAXIMAL = State("maximal (and closed)", "★", fill=BLUE, outline=BLUE, ink="white", is_live=True)
CLOSED = State("closed", "●", fill=PALE_BLUE, outline=BLUE, ink=INK, is_live=True)
FREQUENT = State("frequent", "○", fill="white", outline=BLUE, ink=INK, is_live=True)
INFREQUENT = State("not frequent", "✕", fill="#fdf1e6", outline=ORANGE, ink=ORANGE, is_live=False)
HOLDS = CLOSED._replace(name="holds", sign="✓")
LOW_LIFT = FREQUENT._replace(name="lift too low")
FAILED = INFREQUENT._replace(name="failed")
PRUNED = State("pruned", "✂", fill="#f4f5f7", outline="#d5dae0", ink=MUTED, is_live=False)
LEGEND = (MAXIMAL, CLOSED, FREQUENT, INFREQUENT, HOLDS, LOW_LIFT, FAILED, PRUNED)


class Place(NamedTuple):
    column: int
    row: float


@dataclass(frozen=True)
class Node:
    key: Itemset
    """Its parents are the nodes whose keys have one item fewer."""
    parts: tuple[str, ...]
    """An itemset's name, or a rule's two sides."""
    evidence: str
    state: State


def obstacle(facts: MiningFacts) -> str | None:
    """Say why a missing itemset of this run need not be infrequent."""
    if not facts.is_complete:
        return "stores only some of its frequent itemsets"
    if facts.contexts:
        return "has a context, which is only ever on the left"
    if facts.mixes_levels:
        return "never joins an item with its own group"
    return None


def itemset_lattice(facts: MiningFacts, items: list[str]) -> Plot:
    _check(facts, items, MOST_ITEMS)
    stored = facts.itemsets(items)
    largest = min(len(items), facts.run.settings.get("max_size", len(items)))
    nodes = []
    for size in range(1, largest + 1):
        for members in combinations(items, size):
            key = frozenset(members)
            name = (joined(map(facts.label, members), 24),)
            if row := stored.get(key):
                nodes.append(Node(key, name, counted(row["count"], "basket"), _state_of(row)))
            elif size == 1 or all(key - {item} in stored for item in key):
                nodes.append(Node(key, name, f"under {facts.part['min_count']:,}", INFREQUENT))
    caption = (
        f"An itemset is frequent in {counted(facts.part['min_count'], 'basket')} or more. Those "
        "below the dashed border fell short, so nothing that contains them was counted."
    )
    if "max_size" in facts.run.settings:
        caption += " At --max-size, closed and maximal are not known."
    return _drawn(nodes, "{}", caption, "Itemset", has_border=True)


def _state_of(itemset: Row) -> State:
    if itemset["is_maximal"]:
        return MAXIMAL
    return CLOSED if itemset["is_closed"] else FREQUENT


def rule_lattice(facts: MiningFacts, items: list[str]) -> Plot:
    _check(facts, items, MOST_RULE_ITEMS)
    counts = {key: row["count"] for key, row in facts.itemsets(items).items()}
    whole = frozenset(items)
    settings = facts.run.settings
    if len(whole) < 2 or whole not in counts:
        raise InputError(f"{listed(items)} is not a frequent itemset of two or more items")
    least_confidence = Fraction(str(settings.get("min_confidence", 0)))
    least_lift = Fraction(str(settings.get("min_lift", 0)))
    largest = min(len(items) - 1, settings.get("max_consequent", len(items)))
    nodes: dict[Itemset, Node] = {}
    for size in range(1, largest + 1):
        for right in combinations(items, size):
            key = frozenset(right)
            confidence = Fraction(counts[whole], counts[whole - key])
            if size > 1 and not all(nodes[key - {item}].state.is_live for item in key):
                state = PRUNED
            elif confidence < least_confidence:
                state = FAILED
            else:
                lift = confidence * facts.part["n_baskets"] / counts[key]
                state = HOLDS if lift >= least_lift else LOW_LIFT
            rest = [item for item in items if item not in key]
            sides = joined(map(facts.label, rest), 24), f"→ {joined(map(facts.label, right), 24)}"
            evidence = f"{state.name}: {percent(float(confidence))}"
            nodes[key] = Node(key, sides, evidence, state)
    caption = (
        f"A rule holds at a confidence of {float(100 * least_confidence):g}% or more. "
        "Moving an item to the right never raises it, so the rules that follow from a failed one "
        "are pruned untested."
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
    """Draw a column for each size of key, headed by `heading` with that size in its braces."""
    n_columns = max(len(node.key) for node in nodes)
    places: dict[Itemset, Place] = {}
    for column in range(n_columns):
        level = [node for node in nodes if len(node.key) == column + 1]
        rows = _rows_around_border(level) if has_border else _centred_rows(level)
        places |= {key: Place(column, row) for key, row in rows.items()}
    top = min(place.row for place in places.values())
    bottom = max(place.row for place in places.values())

    live = [node for node in nodes if node.state.is_live]
    dead = [node for node in nodes if not node.state.is_live]
    traces = [_links(dead, places, "#b9c1ca", "dot"), _links(live, places, "#9cc3e4", "solid")]
    states = {node.state for node in nodes}
    traces += [_legend_entry(state) for state in LEGEND if state in states]
    if has_border and dead:
        across = (-0.5, n_columns - 0.5)
        level_with = (BORDER_GAP / 2, BORDER_GAP / 2)
        traces.append(plotly_json.line(across, level_with, ORANGE, 2, dash="dash", name="border"))

    boxes = [_box(node, places[node.key]) for node in nodes]
    headings = [
        {
            "x": column,
            "y": top - 0.8,
            "text": heading.format(counted(column + 1, "item")),
            "showarrow": False,
            "font": {"color": MUTED, "size": 12},
        }
        for column in range(n_columns)
    ]
    figure = plotly_json.figure(
        traces,
        height=round(50 + ROW_HEIGHT * (bottom - top + 1.8)),
        annotations=boxes + headings,
        showlegend=True,
        xaxis=plotly_json.unseen_axis(-0.5, n_columns - 0.5),
        yaxis=plotly_json.unseen_axis(bottom + 0.6, top - 1.2),
    )
    figure["layout"]["legend"] |= {"itemclick": False, "itemdoubleclick": False}
    table = [(noun, "Evidence", "State")]
    table += [(" ".join(node.parts), node.evidence, node.state.name) for node in nodes]
    return Plot(figure, caption, table, least_width=COLUMN_WIDTH * n_columns)


def _centred_rows(level: Sequence[Node]) -> dict[Itemset, float]:
    return {node.key: row - len(level) / 2 + 0.5 for row, node in enumerate(level)}


def _rows_around_border(level: Sequence[Node]) -> dict[Itemset, float]:
    """Put live nodes above row 0 and the others below, so that the border is a straight line."""
    live = [node.key for node in level if node.state.is_live]
    dead = [node.key for node in level if not node.state.is_live]
    above = {key: row - len(live) + 0.5 for row, key in enumerate(live)}
    below = {key: row + 0.5 + BORDER_GAP for row, key in enumerate(dead)}
    return above | below


def _links(nodes: Sequence[Node], places: dict[Itemset, Place], colour: str, dash: str) -> Json:
    """Join these nodes to their parents, with lines that slope only between the boxes."""
    points: list[tuple[float | None, float | None]] = []
    for node in nodes:
        child = places[node.key]
        for item in sorted(node.key):
            if parent := places.get(node.key - {item}):
                leaving = (parent.column + 0.32, parent.row)
                arriving = (parent.column + 0.68, child.row)
                gap = (None, None)
                points += [parent, leaving, arriving, child, gap]
    return plotly_json.path(points, colour, 1.2, dash=dash, showlegend=False)


def _legend_entry(state: State) -> Json:
    """Boxes are annotations, which a legend leaves out, so an empty trace stands for them."""
    marker = {
        "symbol": "square",
        "size": 13,
        "color": state.fill,
        "line": {"color": state.outline, "width": 1},
    }
    return plotly_json.points([None], [None], [], name=f"{state.sign} {state.name}", marker=marker)


def _box(node: Node, place: Place) -> Json:
    state = node.state
    lines_per_part = 2 // len(node.parts)
    name = "<br>".join(wrapped(part, 27, lines_per_part) for part in node.parts)
    return {
        "text": f"{name}<br><b>{state.sign} {node.evidence}</b>",
        "hovertext": f"{wrapped(' '.join(node.parts), 50, 5)}<br>{state.name}",
        "x": place.column,
        "y": place.row,
        "showarrow": False,
        "width": 166,
        "font": {"size": 11, "color": state.ink},
        "bgcolor": state.fill,
        "bordercolor": state.outline,
        "borderpad": 3,
    }
