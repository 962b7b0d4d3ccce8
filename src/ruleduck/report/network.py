"""Lays the network of families out, for `network.html` and as a figure."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from ruleduck.errors import counted
from ruleduck.report import network_layout, plotly_json
from ruleduck.report.families import Family, Link, Tie, links_between
from ruleduck.report.mining_facts import MiningFacts
from ruleduck.report.plotly_json import Plot
from ruleduck.report.words import expected, isolated, wrapped

MOST_FAMILIES = 14
# If the weightiest families have no links, only so many are shown, and linked ones join them.
N_WEIGHTIEST = 8
MOST_LINKS_OF_FAMILY = 3
MOST_NAMED = 4
N_COLUMNS = 4
ROW_HEIGHT = 140


@dataclass(frozen=True)
class Named:
    """A name on a card, with how many of the family have it. `item` is the first of them."""

    item: str
    text: str
    n_products: int


@dataclass
class Card:
    """A family at its place on the grid. Only one that is `linked` has a place."""

    number: int
    members: list[str]
    named: list[Named]
    linked: list[int] = field(default_factory=list)
    x: float = 0
    y: float = 0

    @property
    def n_unnamed(self) -> int:
        return len(self.members) - sum(each.n_products for each in self.named)


@dataclass(frozen=True)
class Line:
    ends: tuple[Card, Card]
    pair: Tie
    """The strongest of its `n_pairs`."""
    n_pairs: int
    width: float
    words: str
    is_clear: bool
    """It passes behind no other card, where it would seem to end. Only then is it drawn."""


@dataclass(frozen=True)
class Web:
    families: list[Card]
    links: list[Line]
    n_families: int
    is_sure: bool
    n_rows: int
    n_columns: int = N_COLUMNS


def web(facts: MiningFacts) -> Web | None:
    if not facts.ties:
        return None
    families = _shown(facts.families, facts.ties)
    links = _strongest(links_between(families, facts.ties))
    linked = [family for family in families if any(family in link.ends for link in links)]
    apart = [each for each in families if each not in linked and len(each.members) > 1]

    ends = np.array([[linked.index(end) for end in link.ends] for link in links]).reshape(-1, 2)
    places, is_clear = network_layout.places_of(ends, N_COLUMNS)
    place_of = dict(zip(linked, places.tolist(), strict=True))
    cards: dict[Family, Card] = {}
    for family in sorted(linked, key=lambda each: place_of[each][::-1]):  # As they are read.
        x, y = place_of[family]
        cards[family] = Card(len(cards) + 1, family.members, _named(facts, family), x=x, y=y)
    for family in apart:
        cards[family] = Card(len(cards) + 1, family.members, _named(facts, family))

    lines = []
    for link, is_drawn in zip(links, is_clear.tolist(), strict=True):
        one, other = sorted((cards[end] for end in link.ends), key=lambda card: card.number)
        one.linked = sorted([*one.linked, other.number])
        other.linked = sorted([*other.linked, one.number])
        width = round(4 + 10 * max(link.extra / links[0].extra, 0), 1)
        words = _in_words(facts, link)
        lines.append(Line((one, other), link.ties[0], len(link.ties), width, words, is_drawn))
    return Web(
        families=list(cards.values()),
        links=lines,
        n_families=sum(len(family.members) > 1 for family in facts.families),
        is_sure=facts.has_sure_ties,
        n_rows=int(places[:, 1].max(initial=-1)) + 1,
    )


def _shown(families: Sequence[Family], ties: Sequence[Tie]) -> list[Family]:
    """Take the weightiest families. If there is room, add lone products that are linked to them."""
    plural = [family for family in families if len(family.members) > 1]
    shown = plural[:MOST_FAMILIES]
    if len(plural) > MOST_FAMILIES and not links_between(shown, ties):
        # A grocer's weightiest families are each the flavours of one product.
        shown, links = plural[:N_WEIGHTIEST], links_between(plural, ties)
    else:
        links = links_between(families, ties)
    for link in links:
        further = [end for end in link.ends if end not in shown]
        has_family = any(len(end.members) > 1 for end in link.ends)
        if has_family and len(shown) + len(further) <= MOST_FAMILIES:
            shown += further
    return list(dict.fromkeys([*shown, *plural]))[:MOST_FAMILIES]


def _named(facts: MiningFacts, family: Family) -> list[Named]:
    """Give each name once, as a dozen yoghurts may differ only in their codes."""
    by_name = defaultdict(list)
    for item in family.members:
        by_name[facts.name(item)].append(item)
    named = [
        Named(items[0], name if len(items) > 1 else facts.label(items[0]), len(items))
        for name, items in by_name.items()
    ]
    return named[:MOST_NAMED]


def _strongest(links: Sequence[Link]) -> list[Link]:
    """Keep a few links for each family, or a range of bags would have one to every other."""
    n_links: Counter[Family] = Counter()
    kept = []
    for link in links:
        if all(n_links[end] < MOST_LINKS_OF_FAMILY for end in link.ends):
            kept.append(link)
            n_links.update(link.ends)
    return kept


def _in_words(facts: MiningFacts, link: Link) -> str:
    tie, *others = link.ties
    one, other = isolated(facts.label(tie.item)), isolated(facts.label(tie.other))
    words = (
        f"{one} + {other}: {counted(tie.count, 'basket')}, {expected(tie.expected_count)} expected"
    )
    return f"{words}; and {counted(len(others), 'more pair')}" if others else words


def figure(facts: MiningFacts) -> Plot | None:
    """Draw the same for Python. The families that have no link stand in rows below the others."""
    if not (drawn := web(facts)):
        return None
    for place, card in enumerate(card for card in drawn.families if not card.linked):
        card.x, card.y = place % N_COLUMNS, drawn.n_rows + place // N_COLUMNS

    lines = []
    for link in drawn.links:
        if link.is_clear:
            one, other = link.ends
            x, y = np.linspace((one.x, one.y), (other.x, other.y), 5).T.tolist()
            # Plotly gives a tip only to a point, so the line has a few.
            tip = {"hoverinfo": "text", "hovertext": wrapped(link.words, 50, 4)}
            lines.append(plotly_json.line(x, y, "#7fb0da", link.width, **tip))
    boxes = []
    for card in drawn.families:
        names = []
        for each in card.named:
            repeats = f" × {each.n_products:,}" if each.n_products > 1 else ""
            names.append(wrapped(isolated(each.text), 26, 2) + repeats)
        if card.n_unnamed:
            names.append(f"<i>and {card.n_unnamed:,} more</i>")
        style = {"bgcolor": "#f4f8fc", "bordercolor": "#b9cbdc", "borderpad": 5}
        box = {"x": card.x, "y": card.y, "showarrow": False, "align": "left"}
        boxes.append({"text": "<br>".join(names), "font": {"size": 10}} | style | box)
    n_rows = int(max(card.y for card in drawn.families)) + 1
    return Plot(
        plotly_json.figure(
            lines,
            height=ROW_HEIGHT * n_rows,
            annotations=boxes,
            xaxis=plotly_json.unseen_axis(-0.5, N_COLUMNS - 0.5),
            yaxis=plotly_json.unseen_axis(n_rows - 0.5, -0.5),
        )
    )
