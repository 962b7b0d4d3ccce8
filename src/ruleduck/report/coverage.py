"""Coverage space, where a rule is a point: the negatives that it covers, and the positives."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import Any, NamedTuple

import numpy as np

from ruleduck.arrays import Floats
from ruleduck.errors import InputError, quoted, suggestion
from ruleduck.report import plotly_json
from ruleduck.report.plotly_json import BLUE, FAINT, INK, MUTED, ORANGE, Json, Plot, Row, axis
from ruleduck.report.words import amount, isolated, plotted, times, wrapped

MOST_NUMBERED = 12
# Subgroups that all lie within this share of a plot's width and height fill the plot instead.
CLUMP = 0.2
ISOMETRIC = "#d99a5b"
N_HALVINGS = 40
# Numbers stand this share of a plot's height apart, and so many pixels to the side of their dots.
NUMBER_GAP = 0.06
NUMBER_OFFSET = 34


class Point(NamedTuple):
    """The corner of the space is the point of all the negatives and all the positives."""

    fp: float
    tp: float


class View(NamedTuple):
    """The part of the space that a plot shows."""

    low: Point
    high: Point


class Mark(NamedTuple):
    """A rule or a subgroup as a dot, with what pointing at it shows."""

    number: int
    description: str
    note: str
    x: float
    y: float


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
    """Return the upper convex hull, from the origin to the corner.

    >>> hull([Point(1, 4), Point(3, 5), Point(4, 9)], Point(10, 10))
    [Point(fp=0, tp=0), Point(fp=1, tp=4), Point(fp=4, tp=9), Point(fp=10, tp=10)]
    """
    chain: list[Point] = []
    for point in sorted({Point(0, 0), *points, corner}):
        while len(chain) > 1 and not _is_above(chain[-1], start=chain[-2], end=point):
            chain.pop()
        chain.append(point)
    return chain


def _is_above(point: Point, start: Point, end: Point) -> bool:
    """The point lies above the straight line from `start` to `end`."""
    return (point.fp - start.fp) * (end.tp - start.tp) < (point.tp - start.tp) * (end.fp - start.fp)


def isometric(quality: Quality, level: float, start: float, corner: Point) -> list[Point]:
    """Find points of equal quality by halving, from `start` false positives up to the corner."""
    # Squared, so that the points are closest where a curve bends the most.
    fp = start + (corner.fp - start) * np.linspace(1e-3, 1, 60) ** 2
    low = np.zeros_like(fp)
    high = np.full_like(fp, corner.tp)
    for _ in range(N_HALVINGS):
        middle = (low + high) / 2
        is_above = quality.of(middle, fp) >= level
        low = np.where(is_above, low, middle)
        high = np.where(is_above, middle, high)
    is_inside = high < corner.tp
    return list(map(Point, fp[is_inside].round(3).tolist(), high[is_inside].round(3).tolist()))


def model_coverage(rules: Sequence[Row], path: Sequence[Row], quality: Quality) -> Plot:
    """Plot a model's rules. `path` has one class's rows of `coverage_points`, from the origin."""
    origin = path[0]
    name = origin["class"]
    corner = Point(fp=origin["negatives"], tp=origin["positives"])
    places = [Point(row["fp"], row["tp"]) for row in path]
    base_rate = corner.tp / (corner.fp + corner.tp)
    digits = 3 if base_rate > 0.9 else 2
    levels = [round(base_rate + (1 - base_rate) * part, digits) for part in (0.3, 0.6, 0.85)]
    view = View(Point(0, 0), corner)
    traces = _backdrop(places, corner, quality, levels, view)
    traces.append(plotly_json.path(places, BLUE, 2.5, name="the rules in order"))

    own: list[Mark] = []
    others: list[Mark] = []
    table = [("After rule", "True positives", "False positives")]
    for rule, place in zip(rules, places[1:], strict=False):
        marks = own if rule["prediction"] == name else others
        note = f"so far {_tally(place)}"
        marks.append(Mark(rule["position"], _described(rule), note, x=place.fp, y=place.tp))
        table.append((str(rule["position"]), f"{place.tp:,}", f"{place.fp:,}"))
    traces += _dots(others, "predicts another class", BLUE, is_filled=False)
    traces += _dots(own, f"predicts {isolated(name)}", BLUE, is_filled=True)
    numbered = own + others if len(rules) <= MOST_NUMBERED else own
    return Plot(
        _space(traces, numbered, name, view),
        f"Each step adds the rows that one more rule covers: upwards for {isolated(name)}, and "
        "to the right for other classes. A path that stays on its hull has its purest rules "
        f"first. Along a dotted line, {quality.name} is the same.",
        table,
    )


def subgroup_coverage(subgroups: Sequence[Row], search: Row, name: str, g: float) -> Plot:
    """Plot subgroups under the isometrics of the quality of this name."""
    positives = search["total_positives"]
    negatives = search["total_count"] - positives
    quality = subgroup_quality(name, g, positives, negatives)
    places = [Point(row["fp"], row["tp"]) for row in subgroups]
    values = [float(quality.of(place.tp, place.fp)) for place in places]
    top = max(values)
    corner = Point(negatives, positives)
    view = _view_from_origin(places, corner, g if name == "qg" else 0)
    lowest = float(quality.of(positives, negatives)) if name == "lift" else 0
    parts: Sequence[float] = (0.5, 0.75, 1)
    remark = quality.remark
    if close_up := _close_up(places, view):
        view, lowest, parts = close_up, min(values), (0, 1)
        remark += " The subgroups lie close together, so the axes do not start at 0."
    levels = list(dict.fromkeys(lowest + (top - lowest) * part for part in parts))
    traces = _backdrop(places, corner, quality, levels, view)

    best: list[Mark] = []
    others: list[Mark] = []
    table = [("Subgroup", "True positives", "False positives", quality.name)]
    for row, value, place in zip(subgroups, values, places, strict=True):
        marks = best if value == top else others
        note = f"{_tally(place)}, {quality.shown(value)}"
        marks.append(Mark(row["rank"], _described(row), note, x=place.fp, y=place.tp))
        table.append((str(row["rank"]), f"{place.tp:,}", f"{place.fp:,}", quality.shown(value)))
    traces += _dots(others, "subgroup", BLUE, is_filled=True)
    traces += _dots(best, "the best of them", ORANGE, is_filled=True)
    return Plot(
        _space(traces, best + others, search["positive"], view),
        f"By {quality.name}, the best of these subgroups is number {best[0].number}: "
        f"{best[0].description}. {remark}",
        table,
    )


def _view_from_origin(places: Sequence[Point], corner: Point, g: float) -> View:
    """Good subgroups crowd the left edge, so the view closes in on them."""
    high = Point(
        fp=min(corner.fp, max(1.5 * max(place.fp for place in places), corner.fp / 20, 5)),
        tp=min(corner.tp, 1.35 * max(place.tp for place in places)),
    )
    # The lines of qg meet at -g, which is shown if it is not too far off.
    return View(Point(-g if g <= high.fp / 2 else 0, 0), high)


def _close_up(places: Sequence[Point], view: View) -> View | None:
    """Frame the places, if in this view they would be one clump."""
    low, high = np.min(places, axis=0), np.max(places, axis=0)
    if len(set(places)) < 2 or (high - low > CLUMP * np.array(view.high)).any():
        return None
    room = np.maximum((high - low) / 2, 2)
    return View(Point(*np.maximum(low - room, 0).tolist()), Point(*(high + room).tolist()))


def mean_shifts(subgroups: Sequence[Row], search: Row) -> Plot:
    """Plot size against mean, which is what coverage space becomes for a number."""
    overall = search["total_mean"]
    shifts = [row["mean"] - overall for row in subgroups]
    widest = 1.25 * max(row["count"] for row in subgroups)
    top = max(row["quality"] for row in subgroups)
    x = np.linspace(0.02, 1, 60) * widest
    traces = [plotly_json.line((0, widest), (overall, overall), FAINT, 1.5, name="all rows")]
    for sign in sorted({np.sign(shift) for shift in shifts}):
        for part in (0.5, 0.75, 1):
            y = overall + sign * part * top / np.sqrt(x)
            options = {"name": "equal mean-shift", "showlegend": len(traces) == 1, "dash": "dot"}
            traces.append(plotly_json.line(x.tolist(), y.tolist(), ISOMETRIC, 1.5, **options))
    marks = []
    for row in subgroups:
        note = f"{row['count']:,} rows, mean {amount(row['mean'])}"
        marks.append(Mark(row["rank"], _described(row), note, x=row["count"], y=row["mean"]))
    dots = _dots(marks, "subgroup", BLUE, is_filled=True)
    room = max(map(abs, shifts)) / 4
    span = [overall + min(0, *shifts) - room, overall + max(0, *shifts) + room]
    x_axis = axis("rows", range=[0, widest])
    y_axis = axis(f"mean {plotted(isolated(search['target'], 40))}", range=span)
    return Plot(
        _figure([*traces, *dots], marks, x_axis, y_axis),
        "Along a dotted line the quality is the same: a larger group needs a smaller shift.",
    )


def _backdrop(
    places: Sequence[Point], corner: Point, quality: Quality, levels: Sequence[float], view: View
) -> list[Json]:
    """Draw the line of chance, the convex hull, and what is in view of each level's isometric."""
    chance = plotly_json.line((0, corner.fp), (0, corner.tp), FAINT, 1.5, name="chance")
    shade = {"fill": "toself", "fillcolor": "rgba(11,95,165,0.06)"}
    outline = plotly_json.path(
        hull(places, corner), MUTED, 1.5, dash="dash", name="convex hull", **shade
    )
    isometrics: list[Json] = []
    for level in levels:
        whole_curve = isometric(quality, level, view.low.fp, Point(view.high.fp, corner.tp))
        curve = [point for point in whole_curve if view.low.tp <= point.tp <= view.high.tp]
        if not curve:
            continue
        texts = ["" for _ in curve]
        texts[-1] = quality.shown(level)
        trace = plotly_json.path(
            curve,
            ISOMETRIC,
            1.8,
            dash="dot",
            name=f"equal {quality.name}",
            legendgroup="isometrics",
            showlegend=not isometrics,
            mode="lines+text",
            text=texts,
            textposition="top left",
            textfont={"color": ORANGE, "size": 11},
        )
        isometrics.append(trace)
    return [chance, outline, *isometrics]


def _dots(marks: Sequence[Mark], title: str, colour: str, *, is_filled: bool) -> list[Json]:
    if not marks:
        return []
    marker = {
        "size": 9,
        "color": colour if is_filled else "white",
        "line": {"color": "white" if is_filled else colour, "width": 1},
        "symbol": "square" if colour == ORANGE else "circle",
    }
    x, y, tips = [mark.x for mark in marks], [mark.y for mark in marks], map(_tip, marks)
    name = wrapped(title, 40, 1)
    return [plotly_json.points(x, y, tips, name=name, marker=marker, cliponaxis=False)]


def _figure(traces: list[Json], marks: Sequence[Mark], x_axis: Json, y_axis: Json) -> Json:
    """Number the first marks. Good rules lie close together, so each number has its own height."""
    first = sorted(marks, key=lambda mark: mark.number)[:MOST_NUMBERED]
    first.sort(key=lambda mark: (mark.y, -mark.number))
    (left, right), (low, high) = x_axis["range"], y_axis["range"]
    heights = spread([(mark.y - low) / (high - low) for mark in first], NUMBER_GAP)
    numbers = [
        {
            "text": f"<b>{mark.number}</b>",
            "hovertext": _tip(mark),
            "x": mark.x,
            "y": mark.y,
            "ax": NUMBER_OFFSET if (mark.x - left) / (right - left) < 0.8 else -NUMBER_OFFSET,
            "ay": low + height * (high - low),
            "ayref": "y",
            "arrowhead": 0,
            "arrowwidth": 1,
            "arrowcolor": MUTED,
            "standoff": 4,
            "font": {"size": 12, "color": INK},
            "bgcolor": "white",
            "borderpad": 1,
        }
        for mark, height in zip(first, heights, strict=True)
    ]
    options = {"xaxis": x_axis, "yaxis": y_axis, "annotations": numbers}
    return plotly_json.figure(traces, 560, showlegend=True, **options)


def spread(heights: Sequence[float], gap: float) -> list[float]:
    """Move rising heights until they are `gap` apart, and all between 0 and 1.

    >>> spread([0.25, 0.25, 1, 1], 0.25)
    [0.125, 0.375, 0.625, 0.875]
    """
    # Without the gaps below them, they need only keep their order. Those that do not share a mean.
    clumps: list[list[float]] = []
    for place, height in enumerate(heights):
        clumps.append([height - place * gap])
        while len(clumps) > 1 and fmean(clumps[-2]) > fmean(clumps[-1]):
            clumps[-2:] = [clumps[-2] + clumps[-1]]
    lowest, highest = gap / 2, 1 - gap * (len(heights) - 0.5)
    bases = [min(max(fmean(clump), lowest), highest) for clump in clumps for _ in clump]
    return [base + place * gap for place, base in enumerate(bases)]


def _described(row: Row) -> str:
    conditions = " and ".join(row["conditions"]) or "otherwise"
    return f"{conditions} → {isolated(row['prediction'])}" if "prediction" in row else conditions


def _tip(mark: Mark) -> str:
    return f"<b>{mark.number}. {wrapped(mark.description, 44, 5)}</b><br>{mark.note}"


def _tally(place: Point) -> str:
    return f"{place.tp:,} true and {place.fp:,} false positives"


def _space(traces: list[Json], marks: Sequence[Mark], positive: str, view: View) -> Json:
    name = plotted(isolated(positive, 30))
    low, high = view
    width, height = high.fp - low.fp, high.tp - low.tp
    style = {"zeroline": True, "zerolinecolor": FAINT, "tickformat": ",~f"}
    across = [low.fp - width / 30, high.fp + width / 30]
    up = [low.tp - height / 30, high.tp + height / 20]
    x = axis(f"false positives: not {name}", range=across, nticks=5, tickangle=0, **style)
    y = axis(f"true positives: {name}", range=up, **style)
    return _figure(traces, marks, x, y)
