"""Draws the plots of a mining run's rules and pairs."""

import math
from collections.abc import Sequence
from itertools import islice, product

from ruleduck.errors import counted
from ruleduck.report import plotly_json
from ruleduck.report.mining_facts import MiningFacts
from ruleduck.report.plotly_json import (
    BLUE,
    FAINT,
    INK,
    MUTED,
    CellText,
    Json,
    LiftColours,
    Plot,
    Row,
    Series,
    axis,
)
from ruleduck.report.scope import segment_name
from ruleduck.report.words import amount, expected, isolated, percent, plotted, times, wrapped

MATRIX_ITEMS = 16
MATRIX_ITEMS_OF_FAMILY = 4
MATRIX_CELL_WIDTH = 38
N_PARTNERS = 10
# A browser draws more dots than this only slowly, unless it uses WebGL.
MOST_SVG_DOTS = 4000
# So many dates fit under a plot on a phone.
MOST_DATE_TICKS = 5


def empty_scatter(rules: Sequence[Row]) -> Json:
    """Make axes and colours that suit all the rules, so that they stay put under any filter."""
    marker = {
        "coloraxis": "coloraxis",
        "size": 11 if len(rules) < 200 else 8,
        "opacity": 0.85,
        "line": {"color": "rgba(28,37,48,0.35)", "width": 0.5},
    }
    dots = {"type": "scatter", "mode": "markers", "hoverinfo": "none", "marker": marker}
    low, high = min(rule["support"] for rule in rules), max(rule["support"] for rule in rules)
    x = axis("support: share of baskets", tickformat=".3~p", range=[0, 1.06 * high], nticks=6)
    if high > 8 * low:
        digits = (1, 2, 5) if high < 50 * low else (1, 3) if high < 500 * low else (1,)
        ticks = [digit / 10**power for power in range(9) for digit in digits]
        span = [math.log10(low / 1.1), math.log10(high * 1.1)]
        x = axis("support: share of baskets (log scale)", type="log", tickvals=ticks, range=span)
        x["ticktext"] = [f"{100 * each:g}%" for each in ticks]
    y = axis("confidence: how often it holds", tickformat=".3~p", range=[0, 1.04])
    scale = LiftColours([rule["lift"] for rule in rules]).scale()
    return plotly_json.figure([dots], 420, xaxis=x, yaxis=y, coloraxis=scale)


def scatter(facts: MiningFacts) -> Plot | None:
    if not (rules := facts.rules):
        return None
    figure = empty_scatter(rules)
    (dots,) = figure["data"]
    dots["marker"]["color"] = [math.log2(rule["lift"]) for rule in rules]
    dots |= plotly_json.points(
        (rule["support"] for rule in rules),
        (rule["confidence"] for rule in rules),
        (_rule_tip(facts, rule) for rule in rules),
        type="scatter" if len(rules) <= MOST_SVG_DOTS else "scattergl",
    )
    return Plot(figure)


def _rule_tip(facts: MiningFacts, rule: Row) -> str:
    def side(items: list[str]) -> str:
        names = [plotted(isolated(facts.label(item), 36)) for item in items]
        if len(names) > 3:
            names = [*names[:2], f"{len(names) - 2} more"]
        return "<br>+ ".join(names)

    lines = [f"<b>{side(rule['antecedent'])}<br>→ {side(rule['consequent'])}</b>"]
    if facts.mixes_segments:
        lines.append(plotted(isolated(segment_name(rule["segment"]), 36)))
    lines.append(_baskets_in_words(rule, rule["is_finding"]))
    lines.append(f"{percent(rule['confidence'])}, lift {times(rule['lift'])}")
    return "<br>".join(lines)


def _baskets_in_words(rule_or_pair: Row, is_sure: bool | None) -> str:
    """Give the count beside the expected one, and any doubt. An untested pair has only a count."""
    words = f"{rule_or_pair['count']:,} baskets"
    if is_sure is None:
        return words
    words += f", {expected(rule_or_pair['expected_count'])} expected"
    return words if is_sure else f"{words}: may be chance"


def _pair_tip(facts: MiningFacts, pair: Row) -> str:
    one, other = (plotted(isolated(facts.label(pair[end]), 40)) for end in ("item", "other"))
    return (
        f"<b>{one}</b><br><b>+ {other}</b><br>{_baskets_in_words(pair, pair['is_reliable'])}"
        f"<br>{percent(pair['confidence'])} of those with the first have the second, "
        f"lift {times(pair['lift'])}"
    )


def matrix(facts: MiningFacts) -> Plot | None:
    if not facts.ties:
        return None
    leaders = [item for each in facts.families for item in each.members[:MATRIX_ITEMS_OF_FAMILY]]
    best_sellers = islice(
        (each for each in facts.products if each not in facts.contexts), MATRIX_ITEMS
    )
    items = list(dict.fromkeys([*leaders, *best_sellers]))[:MATRIX_ITEMS]
    pairs = {(pair["item"], pair["other"]): pair for pair in facts.pairs(items, items, None)}
    items = [item for item in items if any((item, other) in pairs for other in items)]
    table = [("Baskets with", "Also have", "How often", "Lift", "Baskets", "Expected")]
    for item, other in product(items, items):
        if pair := pairs.get((item, other)):
            measures = percent(pair["confidence"]), times(pair["lift"])
            counts = f"{pair['count']:,}", expected(pair["expected_count"])
            names = isolated(facts.label(item)), isolated(facts.label(other))
            table.append((*names, *measures, *counts))

    why_empty = "is too rare to have been kept" if facts.is_complete else "the run did not keep"
    if facts.mixes_levels:
        why_empty += ", or an item with its own group"
    caption = (
        "These lead the first families, and best sellers fill any room. An empty cell is a pair "
        f"that {why_empty}."
    )
    figure = _matrix_figure(facts, items, pairs)
    return Plot(figure, caption, table, least_width=170 + MATRIX_CELL_WIDTH * len(items))


def _matrix_figure(facts: MiningFacts, items: list[str], pairs: dict[tuple[str, str], Row]) -> Json:
    grid = [[pairs.get((item, other)) for other in items] for item in items]
    colours = LiftColours([pair["lift"] for row in grid for pair in row if pair])
    squares = {
        "type": "heatmap",
        "z": [
            [round(math.log2(pair["lift"]), 2) if pair else None for pair in row] for row in grid
        ],
        "hovertext": [[_pair_tip(facts, pair) if pair else "" for pair in row] for row in grid],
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

    # Slanted names are hard to read, so the columns go by the rows' numbers.
    numbers = [f"<b>#{number}</b>" for number in range(1, len(items) + 1)]
    names = [wrapped(isolated(facts.label(item)), 24, 3) for item in items]
    rows = [f"{name} {number}" for name, number in zip(names, numbers, strict=True)]
    row_height = 18 + 13 * (1 + max(name.count("<br>") for name in names))
    edge = len(items) - 0.5
    return plotly_json.figure(
        [squares, plotly_json.cell_texts(texts, size=11)],
        height=90 + row_height * len(items),
        coloraxis=colours.scale(),
        xaxis=plotly_json.named_axis(numbers, range=[-0.5, edge], tickangle=0),
        yaxis=plotly_json.named_axis(rows, range=[edge, -0.5], tickfont={"size": 11}),
    )


def _whole_percent(share: float) -> str:
    """Only what always holds is shown as 100%."""
    return "100%" if share == 1 else f"{min(share, 0.99):.0%}"


def goes_with(facts: MiningFacts, item: str) -> Plot | None:
    pairs = [pair for pair in facts.pairs([item], None, N_PARTNERS) if pair["lift"] > 1]
    if not pairs:
        return None
    series = (
        Series(
            f"baskets with {isolated(facts.label(item))}",
            BLUE,
            [pair["confidence"] for pair in pairs],
        ),
        Series("all baskets", FAINT, [pair["consequent_support"] for pair in pairs]),
    )
    names = [isolated(facts.label(pair["other"])) for pair in pairs]
    x = axis("also have it", tickformat=".3~p")
    return Plot(plotly_json.bars(names, series, x, "group"))


def history(latest_first: Sequence[Row], measures: dict[int, Row]) -> Plot:
    """Plot a rule's confidence over the job's runs. `measures` has its row by each run's id."""
    runs = list(reversed(latest_first))
    days = [run["as_of"] for run in runs]
    if all(days):
        x = list(map(str, days))
        places = [day.toordinal() for day in days]
        x_axis = axis(type="date", tickformat="%-d %b<br>%Y")
    else:
        x = [f"run {run['run_id']}" for run in runs]
        places = list(range(len(runs)))
        x_axis = axis(type="category")
    ticks = [x[at] for at in _spaced(places)]
    x_axis |= {"tickvals": ticks, "tickangle": 0, "showgrid": False, "fixedrange": True}
    rows = [measures.get(run["run_id"], {}) for run in runs]

    def series(name: str) -> list[float | None]:
        return [None if row.get(name) is None else round(row[name], 4) for row in rows]

    table = [("Run", "Baskets with both sides", "Baskets with the left side")]
    tips = []
    for when, row in zip(x, rows, strict=True):
        with_both, with_left = (
            "not counted" if row.get(name) is None else amount(row[name])
            for name in ("count", "antecedent_count")
        )
        table.append((when, with_both, with_left))
        tips.append(f"{when}: {with_both} of {with_left} baskets")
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


def _spaced(places: Sequence[int]) -> list[int]:
    """Pick the last of some rising places, and those before it whose labels would not touch.

    >>> _spaced([0, 1, 2, 50, 99, 100])
    [2, 3, 5]
    """
    gap = (places[-1] - places[0]) / MOST_DATE_TICKS
    picked = [len(places) - 1]
    for at in reversed(range(len(places) - 1)):
        if places[picked[-1]] - places[at] >= gap:
            picked.append(at)
    return picked[::-1]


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
