"""Sets the top rules side by side in every segment, with the verdicts of `rule_segments`."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from itertools import islice

from ruleduck.errors import counted
from ruleduck.report import plotly_json
from ruleduck.report.mining_facts import MiningFacts, items_of, sides_of
from ruleduck.report.plotly_json import CellText, Plot, Row
from ruleduck.report.scope import segment_name
from ruleduck.report.words import isolated, percent, wrapped
from ruleduck.results.differences import differences_of, varied

N_DIFFERENCES = 8
MOST_DIFFERENCES_READ = 5_000
N_RULES = 12
N_OF_THE_BEST = 6
# The view works out every rule of an itemset, of which a long one has thousands.
MOST_ITEMS_OF_RULE = 6
# Beyond so many segments, those with no clear verdict are folded away.
MOST_UNFOLDED = 6
MOST_FOLDED = 100
MOST_PLOTTED = 20
NOT_KEPT = "not kept"
IN_ORDER = ("only here", "stronger", "weaker", "unclear", NOT_KEPT, "rare")
CLEAR = IN_ORDER[:3]
MARKS = {"stronger": "▲ ", "weaker": "▼ "}


@dataclass(frozen=True)
class Across:
    """A rule with a cell for each segment, those with a clear verdict first."""

    rule: Row
    cells: list[Row]
    n_shown: int

    @property
    def shown(self) -> list[Row]:
        return self.cells[: self.n_shown]

    @property
    def folded(self) -> list[Row]:
        return self.cells[self.n_shown :][:MOST_FOLDED]

    @property
    def n_unlisted(self) -> int:
        return len(self.cells) - self.n_shown - len(self.folded)

    @property
    def folded_words(self) -> str:
        verdicts = Counter(cell["verdict"] for cell in self.cells[self.n_shown :])
        words = (f"{verdict} in {counted(n, 'segment')}" for verdict, n in verdicts.items())
        return ", ".join(words).capitalize()


def differences(facts: MiningFacts) -> list[Row]:
    """Return the first significant rows of `segment_differences`: of products, then of pairs."""
    if "by" not in facts.run.settings:
        return []
    holding = (row for row in differences_of(facts.run) if row["is_significant"])
    own = (row for row in holding if facts.only_segment in (None, [row["segment"]]))
    rows = list(islice(own, MOST_DIFFERENCES_READ))
    products = varied([row for row in rows if row["antecedent"] is None], N_DIFFERENCES)
    return products + varied([row for row in rows if row["antecedent"] is not None], N_DIFFERENCES)


def side_by_side(facts: MiningFacts) -> list[Across]:
    if sum(not each["is_too_small"] for each in facts.segments) < 2:
        return []
    if not (rules := _compared(facts)):
        return []

    min_counts = {each["segment"]: each["min_count"] for each in facts.segments}
    cells = defaultdict(list)
    for cell in facts.across_segments(rules):
        figures = _figures(cell, min_counts[cell["segment"]], facts.is_complete)
        own = {"verdict": cell["verdict"] or NOT_KEPT, "figures": figures}
        cells[sides_of(cell)].append(cell | own)

    def place(cell: Row) -> tuple[bool, int, float, int, str]:
        is_chosen = [cell["segment"]] == facts.only_segment
        verdict = IN_ORDER.index(cell["verdict"])
        strength = (cell["confidence"] or 0) if cell["verdict"] in CLEAR else 0
        return not is_chosen, verdict, -strength, -cell["n_baskets"], cell["segment"] or ""

    rows = []
    for rule in rules:
        its = sorted(cells[sides_of(rule)], key=place)
        n_shown = len(its)
        if len(its) > MOST_UNFOLDED:
            n_clear = sum(cell["verdict"] in CLEAR for cell in its[1:])
            n_counted = sum(cell["verdict"] != "rare" for cell in its[1:MOST_UNFOLDED])
            n_shown = 1 + max(n_clear, n_counted)
        rows.append(Across(rule, its, n_shown))
    return rows


def _compared(facts: MiningFacts) -> list[Row]:
    """The largest segment has most of the best rules, so each segment's surest follows those."""
    surest: dict[str | None, Row] = {}
    for rule in facts.rules:
        if rule["is_finding"]:
            surest.setdefault(rule["segment"], rule)
    first = (*facts.best[:N_OF_THE_BEST], *surest.values(), *facts.best, *facts.closest)
    by_items: dict[tuple[str, ...], Row] = {}
    for rule in (*first, *facts.rules[: 10 * N_RULES]):
        if len(items := items_of(rule)) <= MOST_ITEMS_OF_RULE:
            by_items.setdefault(tuple(items), rule)
    return list(by_items.values())[:N_RULES]


def _figures(cell: Row, min_count: int, is_complete: bool) -> str:
    """A count below the segment's threshold is not stored, but the threshold bounds it."""
    trials = cell["antecedent_count"]
    if cell["confidence"] is not None:
        return f"{percent(cell['confidence'])}: {cell['count']:,} of {trials:,}"
    if not is_complete:
        return ""
    if trials is None:
        return f"under {counted(min_count, 'basket')}"
    return f"under {min_count:,} of {trials:,}"


def figure(facts: MiningFacts) -> Plot | None:
    """Plot the segments that have the most clear verdicts, and then the largest."""
    rows = side_by_side(facts)
    by_segment = [{cell["segment"]: cell for cell in row.cells} for row in rows]
    n_clear = Counter(c["segment"] for row in rows for c in row.cells if c["verdict"] in CLEAR)
    mined = [each["segment"] for each in facts.segments if not each["is_too_small"]]
    plotted = sorted(mined, key=lambda segment: -n_clear[segment])[:MOST_PLOTTED]
    grid = [[cells[segment] for segment in plotted] for cells in by_segment]
    texts = [
        CellText(x, y, MARKS.get(cell["verdict"], "") + percent(cell["confidence"]))
        for y, cells in enumerate(grid)
        for x, cell in enumerate(cells)
        if cell["confidence"] is not None
    ]
    if not texts:
        return None
    squares = {
        "type": "heatmap",
        "z": [[cell["confidence"] for cell in cells] for cells in grid],
        "colorscale": [[0, "#ffffff"], [1, "#7fb6e0"]],
        "zmin": 0,
        "zmax": 1,
        "showscale": False,
        "hoverinfo": "skip",
        "xgap": 2,
        "ygap": 2,
    }
    columns = [wrapped(isolated(segment_name(each)), 14, 2) for each in plotted]
    names = [wrapped(facts.text(row.rule), 50, 2) for row in rows]
    return Plot(
        plotly_json.figure(
            [squares, plotly_json.cell_texts(texts, size=12)],
            height=70 + 38 * len(rows),
            xaxis=plotly_json.named_axis(columns, side="top"),
            yaxis=plotly_json.named_axis(names, range=[len(rows) - 0.5, -0.5]),
        )
    )
