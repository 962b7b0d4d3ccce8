"""Builds the parts of figures as Plotly's JSON, so that a page needs none of its Python."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from ruleduck.report.words import wrapped

Json = dict[str, Any]
Row = dict[str, Any]

INK = "#1c2530"
MUTED = "#586472"
FAINT = "#aab3bd"
GRID = "#e8ebee"
BLUE = "#0b5fa5"
PALE_BLUE = "#dcebf7"
ORANGE = "#b84e00"
# Okabe and Ito's colours, which stay apart in every kind of colour blindness. Grey is for the rest.
CLASS_COLOURS = ("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#f0e442")
OTHER_COLOUR = "#8b949e"
# These darken steadily, so their order shows without any colour vision.
RISING = ((222, 238, 200), (127, 205, 187), (45, 160, 195), (34, 94, 168), (16, 32, 96))
FALLING = (240, 170, 100)
N_SHADES = len(RISING) - 1
# The ticks of a colour bar that spans fewer than so many doublings of lift.
LIFT_TICKS = (
    (1.2, (0.5, 0.75, 1, 1.2, 1.4, 1.6, 2)),
    (3.2, (0.2, 0.5, 1, 1.5, 2, 3, 5, 8)),
    (6, (0.1, 0.2, 0.5, 1, 2, 5, 10, 20, 50)),
)
POWERS_OF_TEN = tuple(10**power for power in range(-3, 10))
FONT = 'system-ui, -apple-system, "Segoe UI", Roboto, "Noto Sans", sans-serif'


@dataclass(frozen=True)
class Plot:
    """A plot is a figure with all that the page shows around it."""

    figure: Json
    caption: str = ""
    table: Sequence[Sequence[str]] = ()
    """Headings, then rows: what the plot shows, for those who cannot see it or point at it."""
    least_width: int = 0
    """In less room, it scrolls."""


@dataclass(frozen=True)
class Choice:
    """A plot, and what the menu of its section calls it. An only plot needs no label."""

    label: str
    plot: Plot


class Series(NamedTuple):
    """The bars of one colour, with a value for each row."""

    title: str
    colour: str
    values: Sequence[float]


class CellText(NamedTuple):
    """What is written on one square of a grid."""

    column: int
    row: int
    text: str
    colour: str = INK


def figure(traces: Iterable[Json], height: int, **layout: Any) -> Json:
    shared = {
        "template": {"layout": {}},
        "height": height,
        "font": {"family": FONT, "size": 13, "color": INK},
        "paper_bgcolor": "white",
        "plot_bgcolor": "white",
        "margin": {"l": 8, "r": 8, "t": 8, "b": 8},
        "hovermode": "closest",
        "hoverlabel": {"bgcolor": INK, "bordercolor": INK, "font": {"color": "white"}},
        "dragmode": False,  # A finger on a plot should scroll the page.
        "showlegend": False,
        "legend": {
            "orientation": "h",
            "x": 0,
            "y": 1.01,
            "yanchor": "bottom",
            "traceorder": "normal",
        },
    }
    return {"data": list(traces), "layout": shared | layout}


def axis(title: str = "", /, **options: Any) -> Json:
    shared = {
        "title": {"text": title, "font": {"color": MUTED, "size": 13}, "standoff": 10},
        "ticks": "",
        "ticklabelstandoff": 4,
        "tickfont": {"color": MUTED, "size": 12},
        "gridcolor": GRID,
        "zeroline": False,
        "automargin": True,
    }
    return shared | options


def unseen_axis(start: float, end: float) -> Json:
    return {"visible": False, "fixedrange": True, "range": [start, end]}


def named_axis(names: Sequence[str], **options: Any) -> Json:
    """Label an axis by position: Plotly would merge equal names, and read others as dates."""
    ticks = {"tickvals": list(range(len(names))), "ticktext": list(names), "tickmode": "array"}
    font = {"color": INK, "size": 12}
    return axis(**ticks, tickfont=font, showgrid=False, fixedrange=True) | options


def line(x: Iterable[Any], y: Iterable[Any], colour: str, width: float, **options: Any) -> Json:
    style = {"color": colour, "width": width, "dash": options.pop("dash", "solid")}
    shared = {"type": "scatter", "mode": "lines", "hoverinfo": "skip"}
    return shared | {"x": list(x), "y": list(y), "line": style} | options


def path(places: Sequence[tuple[Any, Any]], colour: str, width: float, **options: Any) -> Json:
    """Draw a line through places, each an x and a y. A pair of `None` leaves a gap."""
    return line((x for x, _ in places), (y for _, y in places), colour, width, **options)


def points(x: Iterable[Any], y: Iterable[Any], tips: Iterable[str], **options: Any) -> Json:
    shared = {"type": "scatter", "mode": "markers", "hoverinfo": "text", "hovertext": list(tips)}
    return shared | {"x": list(x), "y": list(y)} | options


def cell_texts(cells: Sequence[CellText], size: int) -> Json:
    return {
        "type": "scatter",
        "mode": "text",
        "hoverinfo": "skip",
        "x": [cell.column for cell in cells],
        "y": [cell.row for cell in cells],
        "text": [cell.text for cell in cells],
        "textfont": {"color": [cell.colour for cell in cells], "size": size},
    }


def bars(names: Sequence[str], series: Iterable[Series], x: Json, mode: str) -> Json:
    """Draw a row of bars for each name. `mode` is `stack` or `group`."""
    shared = {"type": "bar", "orientation": "h", "y": list(range(len(names)))}
    traces = [
        shared | {"name": wrapped(title, 40, 1), "x": list(values), "marker": {"color": colour}}
        for title, colour, values in series
    ]
    rows = named_axis([wrapped(name, 50, 2) for name in names], autorange="reversed")
    return figure(traces, 110 + 38 * len(names), barmode=mode, showlegend=True, xaxis=x, yaxis=rows)


class LiftColours:
    """Colours lifts on a log scale: darker blue above 1, and orange below."""

    def __init__(self, lifts: Sequence[float]) -> None:
        self.low = min(0.0, math.log2(min(lifts, default=1)))
        self.high = max(0.5, math.log2(max(lifts, default=1)))

    def of(self, lift: float) -> str:
        return self._at(math.log2(lift))

    def is_dark(self, lift: float) -> bool:
        return math.log2(lift) / self.high > 0.58

    def scale(self) -> Json:
        """Return the `coloraxis` for values that are the base-2 logarithms of lifts."""
        span = self.high - self.low
        stops = [self.high * shade / N_SHADES for shade in range(N_SHADES + 1)]
        if self.low < 0:
            stops.insert(0, self.low)
        lifts = next((ticks for widest, ticks in LIFT_TICKS if span < widest), POWERS_OF_TEN)
        return {
            "cmin": self.low,
            "cmax": self.high,
            "colorscale": [[(each - self.low) / span, self._at(each)] for each in stops],
            "colorbar": {
                "title": {"text": "lift", "side": "top", "font": {"color": MUTED, "size": 12}},
                "tickvals": list(map(math.log2, lifts)),
                "ticktext": [f"{each:,}×" for each in lifts],
                "tickfont": {"color": MUTED, "size": 11},
                "tickangle": 0,
                "orientation": "h",
                "thickness": 8,
                "outlinewidth": 0,
                "ypad": 4,
                "len": 240,
                "lenmode": "pixels",
                "x": 1,
                "xanchor": "right",
                "y": 1.01,
                "yanchor": "bottom",
            },
        }

    def _at(self, log_lift: float) -> str:
        if log_lift < 0:
            return _mixed(RISING[0], FALLING, log_lift / min(self.low, -1))
        place = N_SHADES * log_lift / self.high
        shade = min(int(place), N_SHADES - 1)
        return _mixed(RISING[shade], RISING[shade + 1], place - shade)


def _mixed(start: Sequence[int], end: Sequence[int], part: float) -> str:
    """Return the colour that lies `part` of the way from one to another."""
    red, green, blue = (round(a + (b - a) * part) for a, b in zip(start, end, strict=True))
    return f"#{red:02x}{green:02x}{blue:02x}"
