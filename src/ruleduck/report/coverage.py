"""Coverage space, where a rule is a point: the negatives that it covers, and the positives."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from ruleduck.arrays import Floats
from ruleduck.errors import InputError, quoted, suggestion
from ruleduck.report import plotly_json
from ruleduck.report.plotly_json import BLUE, FAINT, INK, MUTED, ORANGE, Json, Plot, Row, axis
from ruleduck.report.words import amount, isolated, plotted, times, wrapped

Point = tuple[float, float]
MOST_NUMBERED = 15
ISOMETRIC = "#d99a5b"


@dataclass(frozen=True)
class Quality:
    """A function of the true and the false positives, which rises with the first."""

    name: str
    of: Callable[[Any, Any], Any]
    shown: Callable[[float], str] = amount
    remark: str = ""


def subgroup_quality(name: str, g: float, positives: int, negatives: int) -> Quality:
    total = positives + negatives

    def excess(tp: Floats, fp: Floats) -> Floats:
        return tp * float(negatives) - fp * float(positives)

    def chi_square(tp: Floats, fp: Floats) -> Floats:
        spread = np.maximum((tp + fp) * (total - tp - fp), 1e-9) * positives * negatives / total
        return np.asarray(excess(tp, fp) * abs(excess(tp, fp)) / spread)

    qualities = {
        "wracc": Quality(
            "wracc",
            lambda tp, fp: excess(tp, fp) / float(total) ** 2,
            remark="Its lines run parallel to chance, which favours large groups.",
        ),
        "qg": Quality(
            f"qg, g = {g:g}",
            lambda tp, fp: tp / (fp + g),
            remark=f"Its lines fan out from {g:g} to the left of the origin: the larger g is, the "
            "flatter they lie, and the more a large group is forgiven its false positives.",
        ),
        "lift": Quality(
            "lift",
            lambda tp, fp: tp / np.maximum(tp + fp, 1e-9) * total / positives,
            times,
            "Its lines fan out from the origin, so only purity counts.",
        ),
        "chi-square": Quality(
            "chi-square", chi_square, remark="Its curves bend around chance: it favours evidence."
        ),
    }
    if name not in qualities:
        raise InputError(f"quality is {quoted(name)}; {suggestion(name, qualities)}")
    return qualities[name]


def hull(points: Sequence[Point], corner: Point) -> list[Point]:
    """The upper convex hull, from the origin to the corner.

    >>> hull([(1, 4), (3, 5), (4, 9)], (10, 10))
    [(0, 0), (1, 4), (4, 9), (10, 10)]
    """
    chain: list[Point] = []
    for x, y in sorted({(0, 0), *points, corner}):
        while len(chain) > 1:
            (x0, y0), (x1, y1) = chain[-2:]
            if (x1 - x0) * (y - y0) < (y1 - y0) * (x - x0):
                break
            chain.pop()
        chain.append((x, y))
    return chain


def isometric(quality: Quality, level: float, start: float, corner: Point) -> list[Point]:
    """Points of equal quality, found by halving, from `start` false positives up to the corner."""
    fp = start + (corner[0] - start) * np.linspace(1e-3, 1, 60) ** 2
    low, high = np.zeros_like(fp), np.full_like(fp, corner[1])
    for _ in range(40):
        middle = (low + high) / 2
        is_above = quality.of(middle, fp) >= level
        low, high = np.where(is_above, low, middle), np.where(is_above, middle, high)
    is_inside = high < corner[1]
    return list(
        zip(fp[is_inside].round(3).tolist(), high[is_inside].round(3).tolist(), strict=True)
    )


def model_coverage(rules: Sequence[Row], path: Sequence[Row], quality: Quality) -> Plot:
    """`path` has one class's rows of `coverage_points`, from the origin."""
    name, corner = path[0]["class"], (path[0]["negatives"], path[0]["positives"])
    places = [(row["fp"], row["tp"]) for row in path]
    base = corner[1] / sum(corner)
    levels = [round(base + (1 - base) * part, 2 + (base > 0.9)) for part in (0.3, 0.6, 0.85)]
    traces = _backdrop(places, corner, corner, quality, levels, start=0)
    traces.append(plotly_json.path(places, BLUE, 2.5, name="the rules in order"))
    steps = list(zip(rules, places[1:], strict=False))
    for is_own, title in ((False, "predicts another class"), (True, f"predicts {name}")):
        if own := [each for each in steps if (each[0]["prediction"] == name) == is_own]:
            marks = [(r["position"], r["rule"], f"so far {_tally(p)}", p) for r, p in own]
            traces += _marks(
                marks, title, BLUE, is_own, len(own if is_own else rules) <= MOST_NUMBERED
            )
    table = [(str(rule["position"]), f"{tp:,}", f"{fp:,}") for rule, (fp, tp) in steps]
    return Plot(
        _space(traces, name, 0, corner),
        f"Each step adds the rows that one more rule covers: upwards for {isolated(name)}, and "
        "to the right for other classes. A path that stays on its hull has its purest rules "
        f"first. Along a dotted line, {quality.name} is the same.",
        [("After rule", "True positives", "False positives"), *table],
    )


def subgroup_coverage(subgroups: Sequence[Row], search: Row, name: str, g: float) -> Plot:
    positives = search["total_positives"]
    corner = search["total_count"] - positives, positives
    quality = subgroup_quality(name, g, *corner[::-1])
    places = [(row["fp"], row["tp"]) for row in subgroups]
    values = [float(quality.of(tp, fp)) for fp, tp in places]
    top = max(values)
    floor = float(quality.of(*corner[::-1])) if name == "lift" else 0
    levels = [floor + (top - floor) * part for part in (0.5, 0.75, 1)]
    # Good subgroups crowd the left edge, so the view closes in on them.
    view = (
        min(corner[0], max(1.5 * max(fp for fp, _ in places), corner[0] / 20, 5)),
        min(corner[1], 1.35 * max(tp for _, tp in places)),
    )
    start = -g if name == "qg" and g <= view[0] / 2 else 0
    traces = _backdrop(places, corner, (view[0], corner[1]), quality, levels, start, view[1])
    for is_top, title, colour in ((False, "subgroup", BLUE), (True, "the best of them", ORANGE)):
        marks = [
            (row["rank"], row["description"], f"{_tally(place)}, {quality.shown(value)}", place)
            for row, value, place in zip(subgroups, values, places, strict=True)
            if (value == top) == is_top
        ]
        if marks:
            traces += _marks(marks, title, colour, True, len(subgroups) <= MOST_NUMBERED)
    winner = subgroups[values.index(top)]
    table = [
        (str(row["rank"]), f"{row['tp']:,}", f"{row['fp']:,}", quality.shown(value))
        for row, value in zip(subgroups, values, strict=True)
    ]
    return Plot(
        _space(traces, search["positive"], start, view),
        f"By {quality.name}, the best of these subgroups is number {winner['rank']}: "
        f"{isolated(winner['description'])}. {quality.remark}",
        [("Subgroup", "True positives", "False positives", quality.name), *table],
    )


def mean_shifts(subgroups: Sequence[Row], search: Row) -> Plot:
    """What coverage space becomes for a number: size against mean."""
    overall, sizes = search["total_mean"], [row["count"] for row in subgroups]
    shifts = [row["mean"] - overall for row in subgroups]
    widest, top = 1.25 * max(sizes), max(row["quality"] for row in subgroups)
    x = np.linspace(0.02, 1, 60) * widest
    traces = [plotly_json.line((0, widest), (overall, overall), FAINT, 1.5, name="all rows")]
    for sign in sorted({np.sign(shift) for shift in shifts}):
        for part in (0.5, 0.75, 1):
            y = overall + sign * part * top / np.sqrt(x)
            options = {"name": "equal mean-shift", "showlegend": len(traces) == 1, "dash": "dot"}
            traces.append(plotly_json.line(x.tolist(), y.tolist(), ISOMETRIC, 1.5, **options))
    marks = [
        (r["rank"], r["description"], f"{r['count']:,} rows, mean {amount(r['mean'])}", place)
        for r in subgroups
        if (place := (r["count"], r["mean"]))
    ]
    dots = _marks(marks, "subgroup", BLUE, True, len(marks) <= MOST_NUMBERED)
    room = max(map(abs, shifts)) / 4
    span = [overall + min(0, *shifts) - room, overall + max(0, *shifts) + room]
    x_axis = axis("rows", range=[0, widest])
    y_axis = axis(f"mean {plotted(isolated(search['target'], 40))}", range=span)
    return Plot(
        plotly_json.figure([*traces, *dots], 500, showlegend=True, xaxis=x_axis, yaxis=y_axis),
        "Along a dotted line the quality is the same: a larger group needs a smaller shift.",
    )


def _backdrop(
    places: Sequence[Point],
    corner: Point,
    reach: Point,
    quality: Quality,
    levels: Sequence[float],
    start: float,
    ceiling: float = np.inf,
) -> list[Json]:
    shade = {"fill": "toself", "fillcolor": "rgba(11,95,165,0.06)"}
    traces = [
        plotly_json.line((0, corner[0]), (0, corner[1]), FAINT, 1.5, name="chance"),
        plotly_json.path(
            hull(places, corner), MUTED, 1.5, dash="dash", name="convex hull", **shade
        ),
    ]
    for level in levels:
        curve = [each for each in isometric(quality, level, start, reach) if each[1] <= ceiling]
        if curve:
            trace = plotly_json.path(curve, ISOMETRIC, 1.8, dash="dot")
            trace |= {"name": f"equal {quality.name}", "legendgroup": "isometrics"}
            trace |= {"showlegend": len(traces) == 2, "mode": "lines+text"}
            trace |= {"textposition": "top left", "textfont": {"color": ORANGE, "size": 11}}
            traces.append(trace | {"text": [""] * (len(curve) - 1) + [quality.shown(level)]})
    return traces


def _marks(
    marks: Sequence[tuple[int, str, str, Point]],
    title: str,
    colour: str,
    is_filled: bool,
    is_numbered: bool,
) -> list[Json]:
    """A numbered mark is a trace of its own, so that it hides a number beneath it."""
    fill, outline = (colour, "white") if is_filled else ("white", colour)
    marker = {
        "size": 20 if is_numbered else 8,
        "color": fill,
        "line": {"color": outline, "width": 1},
    }
    groups = [[mark] for mark in marks[::-1]] if is_numbered else [list(marks)]
    return [
        plotly_json.points(
            (x for *_, (x, _) in group),
            (y for *_, (_, y) in group),
            (f"<b>{n}. {wrapped(text, 44, 5)}</b><br>{note}" for n, text, note, _ in group),
            name=wrapped(title, 40, 1),
            legendgroup=f"{colour} {is_filled}",
            showlegend=group is groups[0],
            mode="markers+text" if is_numbered else "markers",
            text=[str(number) for number, *_ in group],
            textfont={"color": "white" if is_filled else INK, "size": 11},
            marker=marker | {"symbol": "square" if colour == ORANGE else "circle"},
            cliponaxis=False,
        )
        for group in groups
    ]


def _tally(place: Point) -> str:
    return f"{place[1]:,} true and {place[0]:,} false positives"


def _space(traces: list[Json], positive: str, start: float, view: Point) -> Json:
    name, edge = plotted(isolated(positive, 30)), {"zeroline": True, "zerolinecolor": FAINT}
    x = axis(f"false positives: not {name}", range=[start - view[0] / 30, view[0] * 1.03], **edge)
    y = axis(f"true positives: {name}", range=[-view[1] / 30, view[1] * 1.05], **edge)
    return plotly_json.figure(traces, 540, showlegend=True, xaxis=x, yaxis=y)
