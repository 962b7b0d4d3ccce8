"""Draws the plots of a mining run's rules and pairs."""

import math
from collections.abc import Sequence
from itertools import product
from typing import NamedTuple

from ruleduck.errors import counted
from ruleduck.report import plotly_json
from ruleduck.report.mining_facts import N_COMPANIONS, MiningFacts, items_of, segment_name, sides_of
from ruleduck.report.network import baskets_in_words, items_in, pair_tip, top_pairs, which_pairs
from ruleduck.report.plotly_json import (
    BLUE,
    FAINT,
    INK,
    MUTED,
    Json,
    LiftColours,
    Plot,
    Row,
    Series,
    axis,
)
from ruleduck.report.words import (
    amount,
    clipped,
    expected,
    isolated,
    percent,
    plotted,
    times,
    wrapped,
)

MATRIX_ITEMS = 20
NARROW_MATRIX_ITEMS = 7
SEGMENT_RULES = 15
MOST_SEGMENTS = 10
MARKS = {"stronger": "▲ ", "weaker": "▼ "}


class CellText(NamedTuple):
    """What is written on one square of a grid."""

    column: int
    row: int
    text: str
    colour: str = INK


def scatter(facts: MiningFacts) -> Plot | None:
    """Its points are in the order of `facts.rules`, so that the table's filters can pick them."""
    if not (rules := facts.rules):
        return None
    supports = [rule["support"] for rule in rules]
    lifts = [rule["lift"] for rule in rules]
    dots = plotly_json.points(
        (float(f"{each:.5g}") for each in supports),
        (round(rule["confidence"], 4) for rule in rules),
        (_rule_tip(facts, rule) for rule in rules),
        marker={
            "color": [round(math.log2(lift), 2) for lift in lifts],
            "coloraxis": "coloraxis",
            "size": 11 if len(rules) < 200 else 7,
            "opacity": 0.85,
            "line": {"color": "rgba(28,37,48,0.35)", "width": 0.5},
        },
        unselected={"marker": {"opacity": 0.12, "color": FAINT}},
    )
    x = axis("support: share of baskets", tickformat=".3~p")
    if max(supports) > 8 * min(supports):
        digits = (1, 2, 5) if max(supports) < 50 * min(supports) else (1, 3)
        ticks = [digit / 10**power for power in range(9) for digit in digits]
        x = axis("support: share of baskets (log scale)", type="log", tickvals=ticks)
        x["ticktext"] = [f"{100 * each:g}%" for each in ticks]
    y = axis("confidence: how often it holds", tickformat=".3~p")
    scale = LiftColours(lifts).scale()
    return Plot(
        plotly_json.figure([dots], 480, xaxis=x, yaxis=y, coloraxis=scale),
        "Each dot is a rule of the table, and fades if the filters leave it out. Point at one to "
        "read it. With a mouse, drag to zoom in and double-click to zoom out.",
    )


def _rule_tip(facts: MiningFacts, rule: Row) -> str:
    def side(items: list[str]) -> str:
        names = [plotted(clipped(facts.label(item), 36)) for item in items]
        if len(names) > 3:
            names = [*names[:2], f"{len(names) - 2} more"]
        return "<br>+ ".join(names)

    lines = [f"<b>{side(rule['antecedent'])}<br>→ {side(rule['consequent'])}</b>"]
    if facts.mixes_segments:
        lines.append(plotted(clipped(segment_name(rule["segment"]), 36)))
    lines.append(baskets_in_words(rule))
    lines.append(f"{percent(rule['confidence'])}, lift {times(rule['lift'])}")
    return "<br>".join(lines)


def matrix(facts: MiningFacts) -> Plot | None:
    strongest = top_pairs(facts, MATRIX_ITEMS)
    items = _grouped(strongest)
    if not items:
        return None
    pairs = {(pair["item"], pair["other"]): pair for pair in facts.pairs(items, items, len(items))}
    table = [("Baskets with", "Also have", "How often", "Lift", "Baskets", "Expected")]
    for item, other in product(items, items):
        if pair := pairs.get((item, other)):
            measures = percent(pair["confidence"]), times(pair["lift"])
            counts = f"{pair['count']:,}", expected(pair["expected_count"])
            table.append((facts.label(item), facts.label(other), *measures, *counts))

    why_empty = "is too rare to have been kept" if facts.is_complete else "the run did not keep"
    if facts.mixes_levels:
        why_empty += ", or an item with its own group"
    fewer_items = _grouped(top_pairs(facts, NARROW_MATRIX_ITEMS))
    return Plot(
        _matrix_figure(facts, items, pairs, is_narrow=False),
        f"{which_pairs(strongest)} The other cells pair up their items, and an empty one is a pair "
        f"that {why_empty}.",
        table,
        narrow=_matrix_figure(facts, fewer_items, pairs, is_narrow=True),
    )


def _grouped(pairs: Sequence[Row]) -> list[str]:
    """Order the items so that linked ones are near: each pair in turn joins its two groups."""
    groups = [[item] for item in items_in(pairs)]
    for pair in pairs:
        touched = [group for group in groups if pair["item"] in group or pair["other"] in group]
        if len(touched) == 2:
            first, second = touched
            first.extend(second)
            groups.remove(second)
    return [item for group in groups for item in group]


def _matrix_figure(
    facts: MiningFacts, items: list[str], pairs: dict[tuple[str, str], Row], is_narrow: bool
) -> Json:
    grid = [[pairs.get((item, other)) for other in items] for item in items]
    colours = LiftColours([pair["lift"] for row in grid for pair in row if pair])
    squares = {
        "type": "heatmap",
        "z": [
            [round(math.log2(pair["lift"]), 2) if pair else None for pair in row] for row in grid
        ],
        "hovertext": [[pair_tip(facts, pair) if pair else "" for pair in row] for row in grid],
        "hoverinfo": "text",
        "hoverongaps": False,
        "coloraxis": "coloraxis",
        "xgap": 2,
        "ygap": 2,
    }
    texts = []
    for y, row in enumerate(grid):
        for x, pair in enumerate(row):
            if pair:
                colour = "white" if colours.is_dark(pair["lift"]) else INK
                texts.append(CellText(x, y, _whole_percent(pair["confidence"]), colour))

    labels = [facts.label(item) for item in items]
    if is_narrow:  # There is no room to name the columns, so they go by the rows' numbers.
        columns = [str(number) for number in range(1, len(items) + 1)]
        rows = [
            f"<b>{number}</b> {wrapped(label, 14, 3)}" for number, label in enumerate(labels, 1)
        ]
        room_for_names = 130
    else:
        rows = columns = [wrapped(label, 36, 1) for label in labels]
        room_for_names = 20 + 5 * min(max(map(len, labels)), 36)
    row_height = 28 if len(items) > 10 else 34
    edge = len(items) - 0.5
    return plotly_json.figure(
        [squares, _cell_texts(texts, size=10 if is_narrow else 11)],
        height=60 + room_for_names + row_height * len(items),
        coloraxis=colours.scale(),
        xaxis=plotly_json.named_axis(
            columns, range=[-0.5, edge], tickangle=0 if is_narrow else -40
        ),
        yaxis=plotly_json.named_axis(
            rows, range=[edge, -0.5], tickfont={"size": 10 if is_narrow else 12}
        ),
    )


def _whole_percent(share: float) -> str:
    """Only what always holds is shown as 100%."""
    return "100%" if share == 1 else f"{min(share, 0.99):.0%}"


def _cell_texts(cells: Sequence[CellText], size: int) -> Json:
    return {
        "type": "scatter",
        "mode": "text",
        "hoverinfo": "skip",
        "x": [cell.column for cell in cells],
        "y": [cell.row for cell in cells],
        "text": [cell.text for cell in cells],
        "textfont": {"color": [cell.colour for cell in cells], "size": size},
    }


def goes_with(facts: MiningFacts, item: str) -> Plot | None:
    pairs = [pair for pair in facts.pairs([item], None, N_COMPANIONS) if pair["lift"] > 1]
    if not pairs:
        return None
    series = (
        Series(f"baskets with {facts.label(item)}", BLUE, [pair["confidence"] for pair in pairs]),
        Series("all baskets", FAINT, [pair["consequent_support"] for pair in pairs]),
    )
    names = [facts.label(pair["other"]) for pair in pairs]
    x = axis("also have it", tickformat=".3~p")
    return Plot(plotly_json.bars(names, series, x, "group"))


def side_by_side(facts: MiningFacts) -> tuple[list[Row], list[tuple[Row, list[Row]]]]:
    """Return the largest segments, and some top rules, each with its cell in every segment."""
    mined = [each for each in facts.segments if each["n_items"]]
    segments = sorted(mined, key=lambda each: each != facts.chosen)[:MOST_SEGMENTS]
    by_items: dict[tuple[str, ...], Row] = {}
    for rule in (*facts.best, *facts.rules):
        # The view works out every rule of an itemset, of which a long one has thousands.
        if len(items := items_of(rule)) <= 6:
            by_items.setdefault(tuple(items), rule)
    rules = list(by_items.values())[:SEGMENT_RULES]
    if len(segments) < 2 or not rules:
        return [], []

    cells = {(sides_of(cell), cell["segment"]): cell for cell in facts.across_segments(rules)}
    rows = []
    for rule in rules:
        rows.append((rule, [cells[sides_of(rule), each["segment"]] for each in segments]))
    return segments, rows


def segments(facts: MiningFacts) -> Plot | None:
    largest, rules = side_by_side(facts)
    texts = []
    for y, (_, cells) in enumerate(rules):
        for x, cell in enumerate(cells):
            if cell["confidence"] is not None:
                mark = MARKS.get(cell["verdict"], "")
                texts.append(CellText(x, y, mark + percent(cell["confidence"])))
    if not texts:
        return None
    squares = {
        "type": "heatmap",
        "z": [[cell["confidence"] for cell in cells] for _, cells in rules],
        "colorscale": [[0, "#ffffff"], [1, "#7fb6e0"]],
        "zmin": 0,
        "zmax": 1,
        "showscale": False,
        "hoverinfo": "skip",
        "xgap": 2,
        "ygap": 2,
    }
    columns = [wrapped(segment_name(each["segment"]), 14, 2) for each in largest]
    rows = [wrapped(facts.text(rule), 50, 2) for rule, _ in rules]
    figure = plotly_json.figure(
        [squares, _cell_texts(texts, size=12)],
        height=70 + 38 * len(rows),
        xaxis=plotly_json.named_axis(columns, side="top"),
        yaxis=plotly_json.named_axis(rows, range=[len(rows) - 0.5, -0.5]),
    )
    return Plot(figure)


def history(facts: MiningFacts, measures: dict[int, Row]) -> Plot:
    """Plot a rule's confidence over the job's runs. `measures` has its row by each run's id."""
    runs = list(reversed(facts.recent_runs))
    days = [run["as_of"] for run in runs]
    is_dated = all(days) and len(set(days)) == len(days)
    x = [str(day) for day in days] if is_dated else [f"run {run['run_id']}" for run in runs]
    x_axis = axis(type="date" if is_dated else "category", showgrid=False, fixedrange=True)
    if is_dated and len(x) < 9:
        x_axis |= {"tickvals": x, "tickformat": "%-d %b<br>%Y"}
    rows = [measures.get(run["run_id"], {}) for run in runs]

    def series(name: str) -> list[float | None]:
        return [None if row.get(name) is None else round(row[name], 4) for row in rows]

    table = [("Run", "Baskets with both sides", "Baskets with the left side")]
    tips = []
    for when, row in zip(x, rows, strict=True):
        with_both = amount(row.get("count"))
        with_left = amount(row.get("antecedent_count"))
        table.append((when, with_both, with_left))
        tips.append(f"{plotted(isolated(when))}: {with_both} of {with_left} baskets")
    confidence = plotly_json.points(
        x,
        series("confidence"),
        tips,
        name="how often it held",
        mode="lines+markers",
        line={"color": BLUE, "width": 2.5},
        marker={"size": 8 if len(runs) < 40 else 4},
        error_y=_intervals(rows),
    )
    usual = plotly_json.line(
        x, series("consequent_support"), MUTED, 1.5, dash="dot", name="usually"
    )
    y_axis = axis(tickformat=".3~p", rangemode="tozero", fixedrange=True)
    figure = plotly_json.figure(
        [usual, confidence], height=320, showlegend=True, xaxis=x_axis, yaxis=y_axis
    )

    caption = f"The job’s last {len(runs)} runs. The upright lines are 95% intervals."
    if n_unknown := series("confidence").count(None):
        caption += (
            f" In {counted(n_unknown, 'run')} it was not counted, being too rare or left out."
        )
    return Plot(figure, caption, table)


def _intervals(rows: Sequence[Row]) -> Json:
    """Return the error bars, which Plotly takes as distances from each confidence."""
    above = []
    below = []
    for row in rows:
        if row.get("confidence") is None:
            above.append(0)
            below.append(0)
        else:
            above.append(round(row["confidence_high"] - row["confidence"], 4))
            below.append(round(row["confidence"] - row["confidence_low"], 4))
    return {"array": above, "arrayminus": below, "color": "#9cc3e4", "width": 0}
