"""Draws the network of the items that are most often bought together."""

import math
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ruleduck.report import network_layout, plotly_json
from ruleduck.report.mining_facts import MiningFacts
from ruleduck.report.plotly_json import Json, LiftColours, Plot, Row
from ruleduck.report.words import expected, isolated, percent, plotted, times, wrapped

MOST_LINKS_OF_ITEM = 4
# Other pairs are drawn only if fewer than so many are reliable, counting each from both ends.
ENOUGH_PAIRS = 10
ROW_HEIGHT = 68
ROW_HEIGHT_OF_LONG_NAMES = 86


class Screen(NamedTuple):
    """How much of the network there is room for."""

    most_items: int
    most_columns: int
    name_width: int
    font_size: int


WIDE = Screen(most_items=30, most_columns=7, name_width=16, font_size=12)
NARROW = Screen(most_items=16, most_columns=3, name_width=12, font_size=11)


def top_pairs(facts: MiningFacts, most_items: int) -> list[Row]:
    """Choose the strongest pairs: a few for each item, or milk would have all."""
    candidates = [pair for pair in facts.companions if pair["is_reliable"]]
    if len(candidates) < ENOUGH_PAIRS:
        candidates = [pair for pair in facts.companions if pair["lift"] > 1]

    links: Counter[str] = Counter()
    chosen: dict[frozenset[str], Row] = {}
    for pair in candidates:
        ends = frozenset((pair["item"], pair["other"]))
        if ends in chosen or max(links[end] for end in ends) == MOST_LINKS_OF_ITEM:
            continue
        if len(ends | links.keys()) > most_items:
            break
        chosen[ends] = pair
        links.update(sorted(ends))
    return list(chosen.values())


def which_pairs(pairs: Sequence[Row]) -> str:
    """Say what the `top_pairs` are."""
    if all(pair["is_reliable"] for pair in pairs):
        return "These are the reliable pairs with the most extra baskets."
    return "Few pairs are known to be reliable, so others with a lift above 1 are here too."


def items_in(pairs: Sequence[Row]) -> list[str]:
    return list(dict.fromkeys(pair[end] for pair in pairs for end in ("item", "other")))


def network(facts: MiningFacts) -> Plot | None:
    pairs = top_pairs(facts, WIDE.most_items)
    if not pairs:
        return None
    caption = f"{which_pairs(pairs)} An item has at most {MOST_LINKS_OF_ITEM}."
    table = [("Item", "Other item", "Baskets with both", "Expected", "Lift")]
    for pair in pairs:
        item, other = facts.label(pair["item"]), facts.label(pair["other"])
        counts = f"{pair['count']:,}", expected(pair["expected_count"])
        table.append((item, other, *counts, times(pair["lift"])))
    narrow = _drawn(facts, top_pairs(facts, NARROW.most_items), NARROW)
    return Plot(_drawn(facts, pairs, WIDE), caption, table, narrow=narrow)


def pair_tip(facts: MiningFacts, pair: Row) -> str:
    one, other = (plotted(isolated(facts.label(pair[end]), 40)) for end in ("item", "other"))
    return (
        f"<b>{one}</b><br><b>+ {other}</b><br>{baskets_in_words(pair)}"
        f"<br>{percent(pair['confidence'])} of those with the first have the second, "
        f"lift {times(pair['lift'])}"
    )


def baskets_in_words(rule_or_pair: Row) -> str:
    """Give the count beside the expected one, and any doubt. An untested pair has only a count."""
    words = f"{rule_or_pair['count']:,} baskets"
    if rule_or_pair["is_reliable"] is None:
        return words
    words += f", {expected(rule_or_pair['expected_count'])} expected"
    return words if rule_or_pair["is_reliable"] else f"{words}: may be chance"


def _drawn(facts: MiningFacts, pairs: Sequence[Row], screen: Screen) -> Json:
    items = items_in(pairs)
    links = np.array([[items.index(pair["item"]), items.index(pair["other"])] for pair in pairs])
    x, y = network_layout.places_of(len(items), links, screen.most_columns).T
    colours = LiftColours([pair["lift"] for pair in pairs])
    largest_count = max(pair["count"] for pair in pairs)

    lines = []
    for pair, ends in zip(pairs, links, strict=True):
        colour = colours.of(pair["lift"])
        width = 1.5 + 7 * pair["count"] / largest_count
        lines.append(plotly_json.line(x[ends].tolist(), y[ends].tolist(), colour, width))
    # Plotly gives a line no tip and no colour bar, so an unseen point at its middle has both.
    middles = plotly_json.points(
        x[links].mean(axis=1).tolist(),
        y[links].mean(axis=1).tolist(),
        [pair_tip(facts, pair) for pair in pairs],
        marker={
            "size": 16,
            "opacity": 0,
            "coloraxis": "coloraxis",
            "color": [math.log2(pair["lift"]) for pair in pairs],
        },
    )
    names = [
        {
            "x": float(x[number]),
            "y": float(y[number]),
            "text": wrapped(facts.label(item), screen.name_width, most_lines=3),
            "name": item,
            "showarrow": False,
            "captureevents": True,
            "font": {"size": screen.font_size},
            "bgcolor": "#f4f8fc",
            "bordercolor": "#b9cbdc",
            "borderpad": 4,
        }
        for number, item in enumerate(items)
    ]

    left, right = float(x.min()), float(x.max())
    top, bottom = float(y.min()), float(y.max())
    has_long_name = any(len(facts.label(item)) > 1.5 * screen.name_width for item in items)
    row_height = ROW_HEIGHT_OF_LONG_NAMES if has_long_name else ROW_HEIGHT
    return plotly_json.figure(
        [*lines, middles],
        height=round(60 + row_height * (bottom - top + 1)),
        annotations=names,
        coloraxis=colours.scale(),
        margin={"l": 0, "r": 0, "t": 48, "b": 4},
        xaxis=plotly_json.unseen_axis(left - 0.55, right + 0.55),
        yaxis=plotly_json.unseen_axis(bottom + 0.5, top - 0.5),
    )
