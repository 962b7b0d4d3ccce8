"""The network of items. They sit on a staggered grid, so that no two names can overlap."""

import math
from collections import Counter
from collections.abc import Sequence

import numpy as np

from ruleduck.arrays import Floats, Ints
from ruleduck.report import plotly_json
from ruleduck.report.mining_facts import MiningFacts
from ruleduck.report.plotly_json import Json, LiftColours, Plot, Row
from ruleduck.report.words import isolated, percent, plotted, times, wrapped

MOST_ITEMS, MOST_LINKS_OF_ITEM = 30, 4
# Any two common items meet a little more often than by chance, in the large baskets. Such ties are
# drawn only if there are too few others, counting each pair from both ends.
LEAST_LIFT, ENOUGH_PAIRS = 1.25, 10
ROW_HEIGHT, ROW_HEIGHT_OF_LONG_NAMES = 68, 86
N_SWAPS = 1200


def top_pairs(facts: MiningFacts, most_items: int) -> list[Row]:
    """Those that most exceed chance, with only a few for each item, or milk would have them all."""
    above = [pair for pair in facts.companions if pair["lift"] > 1]
    clear = [pair for pair in above if pair["is_clear"]]
    strong = [pair for pair in clear if pair["lift"] >= LEAST_LIFT]
    candidates = next((each for each in (strong, clear) if len(each) >= ENOUGH_PAIRS), above)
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


def items_in(pairs: Sequence[Row]) -> list[str]:
    return list(dict.fromkeys(pair[end] for pair in pairs for end in ("item", "other")))


def network(facts: MiningFacts) -> Plot | None:
    if not (pairs := top_pairs(facts, MOST_ITEMS)):
        return None
    rows = [
        (facts.label(p["item"]), facts.label(p["other"]), f"{p['count']:,}", times(p["lift"]))
        for p in pairs
    ]
    return Plot(
        _drawn(facts, pairs, n_columns=7, name_width=16),
        f"The pairs that most exceed chance, with at most {MOST_LINKS_OF_ITEM} for an item."
        + f" Each has a lift of {LEAST_LIFT} or more."
        * all(p["lift"] >= LEAST_LIFT for p in pairs),
        [("Item", "Other item", "Baskets with both", "Lift"), *rows],
        narrow=_drawn(facts, top_pairs(facts, 16), n_columns=3, name_width=12),
    )


def pair_tip(facts: MiningFacts, pair: Row) -> str:
    one, other = (plotted(isolated(facts.label(pair[end]), 40)) for end in ("item", "other"))
    return (
        f"<b>{one}</b><br><b>+ {other}</b><br>{pair['count']:,} baskets, lift {times(pair['lift'])}"
        f"<br>{percent(pair['confidence'])} of those with the first have the second"
    )


def _drawn(facts: MiningFacts, pairs: Sequence[Row], n_columns: int, name_width: int) -> Json:
    items = items_in(pairs)
    n_columns = min(n_columns, max(3, math.ceil(len(items) / 2)))
    n_rows = math.ceil(1.75 * len(items) / (n_columns - 0.5))
    cells = np.array(
        [(x + y % 2 / 2, y) for y in range(n_rows) for x in range(n_columns - y % 2)], float
    )
    ends = np.array([[items.index(pair[end]) for end in ("item", "other")] for pair in pairs])
    places = cells[arrange(cells, ends)[: len(items)]]
    colours, most = LiftColours([p["lift"] for p in pairs]), max(p["count"] for p in pairs)
    links = [
        plotly_json.line(x, y, colours.of(pair["lift"]), 1.5 + 7 * pair["count"] / most)
        for pair, (x, y) in zip(pairs, places[ends].transpose(0, 2, 1).tolist(), strict=True)
    ]
    middles = plotly_json.points(
        places[ends, 0].mean(axis=1).tolist(),
        places[ends, 1].mean(axis=1).tolist(),
        (pair_tip(facts, pair) for pair in pairs),
        marker={"size": 16, "opacity": 0, "coloraxis": "coloraxis"}
        | {"color": [math.log2(pair["lift"]) for pair in pairs]},
    )
    names = [
        {"x": x, "y": y, "text": wrapped(facts.label(item), name_width, 3), "name": item}
        | {
            "showarrow": False,
            "captureevents": True,
            "font": {"size": 12 if name_width > 15 else 11},
        }
        | {"bgcolor": "#f4f8fc", "bordercolor": "#b9cbdc", "borderpad": 4}
        for item, (x, y) in zip(items, places.tolist(), strict=True)
    ]
    (left, top), (right, bottom) = places.min(axis=0).tolist(), places.max(axis=0).tolist()
    is_long = any(len(facts.label(item)) > 1.5 * name_width for item in items)
    return plotly_json.figure(
        [*links, middles],
        round(60 + (ROW_HEIGHT_OF_LONG_NAMES if is_long else ROW_HEIGHT) * (bottom - top + 1)),
        annotations=names,
        coloraxis=colours.scale(),
        margin={"l": 0, "r": 0, "t": 48, "b": 4},
        xaxis=plotly_json.unseen_axis(left - 0.55, right + 0.55),
        yaxis=plotly_json.unseen_axis(bottom + 0.5, top - 0.5),
    )


def arrange(cells: Floats, ends: Ints) -> Ints:
    """A cell for each item, by tabu search: linked items near, and other items not side by side."""
    n, n_items = len(cells), int(ends.max()) + 1
    linked = np.zeros((n, n))
    linked[ends[:, 0], ends[:, 1]] = linked[ends[:, 1], ends[:, 0]] = 1
    strangers = np.zeros((n, n))
    strangers[:n_items, :n_items] = 1 - np.eye(n_items)
    strangers *= linked + linked @ linked == 0
    spots = cells * (1, 0.8)
    steps = spots[None] - spots[:, None]
    lengths = np.linalg.norm(steps, axis=2)
    # A link that runs over a third cell would seem to end at the item there.
    along = np.einsum("abk,ack->abc", steps, steps) / np.maximum(lengths**2, 1e-9)[:, :, None]
    gaps = np.linalg.norm(along[..., None] * steps[:, :, None] - steps[:, None], axis=3)
    overruns = ((along > 0.1) & (along < 0.9) & (gaps < 0.3)).sum(axis=2)
    terms = (
        (linked, lengths**2 + 6 * overruns),
        (strangers, 0.6 * ((lengths > 0) & (lengths < 1.1))),
    )

    place, free_at = np.arange(n), np.zeros((n, n))
    best, lowest, cost = place.copy(), 0.0, 0.0
    is_move = np.triu(np.ones((n, n), bool), 1) & (np.arange(n) < n_items)[:, None]
    for step, pause in enumerate(np.random.default_rng(0).integers(n // 2, n + 2, N_SWAPS)):
        change = np.zeros((n, n))
        for weights, costs in terms:
            between = costs[place][:, place]
            there = weights @ between
            here = there.diagonal()
            change += there + there.T - here - here[:, None] + 2 * weights * between
        is_return = free_at[:, place] > step
        is_allowed = is_move & (~(is_return | is_return.T) | (cost + change < lowest - 1e-9))
        one, other = divmod(int(np.where(is_allowed, change.round(6), np.inf).argmin()), n)
        free_at[one, place[one]] = free_at[other, place[other]] = step + pause
        place[[one, other]] = place[[other, one]]
        if (cost := cost + change[one, other]) < lowest - 1e-9:
            best, lowest = place.copy(), cost
    return best
