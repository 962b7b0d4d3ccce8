"""The plots of a mining run's rules and pairs."""

import math
from collections.abc import Sequence
from itertools import product

from ruleduck.errors import counted
from ruleduck.report import plotly_json
from ruleduck.report.mining_facts import N_COMPANIONS, MiningFacts, items_of, segment_name
from ruleduck.report.network import items_in, pair_tip, top_pairs
from ruleduck.report.plotly_json import BLUE, FAINT, INK, MUTED, Json, LiftColours, Plot, Row, axis
from ruleduck.report.words import amount, clipped, isolated, percent, plotted, times, wrapped

MATRIX_ITEMS, NARROW_MATRIX_ITEMS = 20, 7
SEGMENT_RULES, MOST_SEGMENTS = 15, 10
MARKS = {"stronger": "▲ ", "weaker": "▼ "}


def scatter(facts: MiningFacts) -> Plot | None:
    """Its points are in the order of `facts.rules`, so that the table's filters can pick them."""
    if not (rules := facts.rules):
        return None
    supports, lifts = ([rule[name] for rule in rules] for name in ("support", "lift"))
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
        return "<br>+ ".join(names if len(names) < 4 else [*names[:2], f"{len(names) - 2} more"])

    segment = plotted(clipped(segment_name(rule["segment"]), 36))
    return (
        f"<b>{side(rule['antecedent'])}<br>→ {side(rule['consequent'])}</b><br>"
        + f"{segment}<br>" * facts.mixes_segments
        + f"{rule['count']:,} baskets, {percent(rule['confidence'])}, lift {times(rule['lift'])}"
    )


def matrix(facts: MiningFacts) -> Plot | None:
    wide, narrow = (_grouped(top_pairs(facts, n)) for n in (MATRIX_ITEMS, NARROW_MATRIX_ITEMS))
    if not wide:
        return None
    cells = {(p["item"], p["other"]): p for p in facts.pairs(wide, wide, len(wide))}
    rows = [
        (*map(facts.label, ends), percent(p["confidence"]), times(p["lift"]), f"{p['count']:,}")
        for ends in product(wide, wide)
        if (p := cells.get(ends))
    ]
    return Plot(
        _matrix(facts, wide, cells, is_narrow=False),
        "These are the items of the pairs that most exceed chance. An empty cell is a pair that "
        + ("is too rare to have been kept" if facts.is_complete else "the run did not keep")
        + (", or an item with its own group." if facts.mixes_levels else "."),
        [("Baskets with", "Also have", "How often", "Lift", "Baskets"), *rows],
        narrow=_matrix(facts, narrow, cells, is_narrow=True),
    )


def _grouped(pairs: Sequence[Row]) -> list[str]:
    """The items, with each pair in turn bringing its two groups together."""
    groups = [[item] for item in items_in(pairs)]
    for pair in pairs:
        first, *second = (g for g in groups if pair["item"] in g or pair["other"] in g)
        for group in second:
            first += group
            groups.remove(group)
    return [item for group in groups for item in group]


def _matrix(
    facts: MiningFacts, items: list[str], cells: dict[tuple[str, str], Row], is_narrow: bool
) -> Json:
    grid = [[cells.get((one, other)) for other in items] for one in items]
    filled = [(x, y, cell) for y, row in enumerate(grid) for x, cell in enumerate(row) if cell]
    colours = LiftColours([cell["lift"] for _, _, cell in filled])
    squares = {
        "type": "heatmap",
        "z": [[cell and round(math.log2(cell["lift"]), 2) for cell in row] for row in grid],
        "hovertext": [[pair_tip(facts, cell) if cell else "" for cell in row] for row in grid],
        **{"hoverinfo": "text", "hoverongaps": False, "coloraxis": "coloraxis"},
        **{"xgap": 2, "ygap": 2},
    }
    shares = _cell_texts(
        [
            (x, y, f"{min(cell['confidence'], 0.99 + (cell['confidence'] == 1) / 100):.0%}")
            for x, y, cell in filled
        ],
        ["white" if colours.is_dark(cell["lift"]) else INK for _, _, cell in filled],
        10 if is_narrow else 11,
    )
    labels = [facts.label(item) for item in items]
    rows = columns = [wrapped(each, 36, 1) for each in labels]
    room = 20 + min(max(map(len, labels)), 36) * 5
    if is_narrow:  # There is no room to name the columns, so they go by the rows' numbers.
        columns, room = [str(place + 1) for place in range(len(items))], 130
        rows = [
            f"<b>{n}</b> {wrapped(each, 14, 3)}" for n, each in zip(columns, labels, strict=True)
        ]
    return plotly_json.figure(
        [squares, shares],
        60 + room + (28 if len(items) > 10 else 34) * len(items),
        coloraxis=colours.scale(),
        xaxis=plotly_json.named_axis(columns, tickangle=0 if is_narrow else -40)
        | {"range": [-0.5, len(items) - 0.5]},
        yaxis=plotly_json.named_axis(rows, range=[len(items) - 0.5, -0.5])
        | {"tickfont": {"size": 10 if is_narrow else 12}},
    )


def _cell_texts(cells: Sequence[tuple[int, int, str]], colours: list[str], size: int) -> Json:
    x, y, text = map(list, zip(*cells, strict=True))
    shared = {"type": "scatter", "mode": "text", "hoverinfo": "skip"}
    return shared | {"x": x, "y": y, "text": text, "textfont": {"color": colours, "size": size}}


def goes_with(facts: MiningFacts, item: str) -> Plot | None:
    pairs = [pair for pair in facts.pairs([item], None, N_COMPANIONS) if pair["lift"] > 1]
    if not pairs:
        return None
    series = (
        (f"baskets with {facts.label(item)}", BLUE, [pair["confidence"] for pair in pairs]),
        ("all baskets", FAINT, [pair["consequent_support"] for pair in pairs]),
    )
    names, x = [facts.label(p["other"]) for p in pairs], axis("also have it", tickformat=".3~p")
    return Plot(plotly_json.bars(names, series, x, "group"))


def side_by_side(facts: MiningFacts) -> tuple[list[Row], list[tuple[Row, list[Row]]]]:
    """The largest segments; and some top rules, each with its cell in every one of them."""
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

    def key(rule: Row, segment: Row) -> object:
        return *rule["antecedent"], None, *rule["consequent"], segment["segment"]

    cells = {key(row, row): row for row in facts.across_segments(rules)}
    return segments, [(rule, [cells[key(rule, each)] for each in segments]) for rule in rules]


def segments(facts: MiningFacts) -> Plot | None:
    parts, rules = side_by_side(facts)
    known = [
        (x, y, cell)
        for y, (_, cells) in enumerate(rules)
        for x, cell in enumerate(cells)
        if cell["confidence"] is not None
    ]
    if not known:
        return None
    squares = {
        "type": "heatmap",
        "z": [[cell["confidence"] for cell in cells] for _, cells in rules],
        "colorscale": [[0, "#ffffff"], [1, "#7fb6e0"]],
        **{"zmin": 0, "zmax": 1, "showscale": False, "hoverinfo": "skip", "xgap": 2, "ygap": 2},
    }
    texts = [(x, y, MARKS.get(c["verdict"], "") + percent(c["confidence"])) for x, y, c in known]
    columns = [wrapped(segment_name(each["segment"]), 14, 2) for each in parts]
    rows = [wrapped(facts.text(rule), 50, 2) for rule, _ in rules]
    return Plot(
        plotly_json.figure(
            [squares, _cell_texts(texts, [INK] * len(texts), 12)],
            70 + 38 * len(rows),
            xaxis=plotly_json.named_axis(columns, side="top"),
            yaxis=plotly_json.named_axis(rows, range=[len(rows) - 0.5, -0.5]),
        )
    )


def history(facts: MiningFacts, measures: dict[int, Row]) -> Plot:
    runs = facts.recent_runs[::-1]
    days = [each["as_of"] for each in runs]
    is_dated = all(days) and len(set(days)) == len(days)
    x = [str(day) for day in days] if is_dated else [f"run {each['run_id']}" for each in runs]
    rows = [measures.get(each["run_id"], {}) for each in runs]

    def series(name: str) -> list[float | None]:
        return [row.get(name) and round(row[name], 4) for row in rows]

    ranges = [
        (row["confidence_high"] - row["confidence"], row["confidence"] - row["confidence_low"])
        if row.get("confidence") is not None
        else (0, 0)
        for row in rows
    ]
    above, below = ([round(each, 4) for each in side] for side in zip(*ranges, strict=True))
    table = [
        (when, *map(amount, (row.get("count"), row.get("antecedent_count"))))
        for when, row in zip(x, rows, strict=True)
    ]
    confidence = plotly_json.points(
        x,
        series("confidence"),
        (f"{plotted(isolated(when))}: {both} of {first} baskets" for when, both, first in table),
        name="how often it held",
        mode="lines+markers",
        line={"color": BLUE, "width": 2.5},
        marker={"size": 8 if len(runs) < 40 else 4},
        error_y={"array": above, "arrayminus": below, "color": "#9cc3e4", "width": 0},
    )
    usual = plotly_json.line(
        x, series("consequent_support"), MUTED, 1.5, dash="dot", name="usually"
    )
    n_unknown = series("confidence").count(None)
    return Plot(
        plotly_json.figure(
            [usual, confidence],
            320,
            showlegend=True,
            xaxis=axis(type="date" if is_dated else "category", showgrid=False, fixedrange=True)
            | ({"tickvals": x, "tickformat": "%-d %b<br>%Y"} if is_dated and len(x) < 9 else {}),
            yaxis=axis(tickformat=".3~p", rangemode="tozero", fixedrange=True),
        ),
        f"The job’s last {len(runs)} runs. The upright lines are 95% intervals."
        + f" In {counted(n_unknown, 'run')} it was not counted, being too rare or left out."
        * bool(n_unknown),
        [("Run", "Baskets with both sides", "Baskets with the left side"), *table],
    )
