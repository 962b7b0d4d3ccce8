"""The rows that a page can search and filter: rules, offers or substitutes. Each links products."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from ruleduck.report.mining_facts import MiningFacts
from ruleduck.report.plotly_json import Row
from ruleduck.report.scope import UNNAMED, Scope
from ruleduck.report.words import day
from ruleduck.results.stored import StoredRun
from ruleduck.settings.resources import DEFAULT_JOB
from ruleduck.store import retention

MOST_PAIRINGS = 500_000


@dataclass(frozen=True)
class Column:
    """`format` is one of those in `cells.js`. A column of products has none.

    A column with no heading is only saved.
    """

    field: str
    heading: str
    format: str = ""


class Group(NamedTuple):
    """Each of the `lefts` has all of the `rows`, which are a right side and then the fields."""

    segment: str | None
    lefts: list[list[str]]
    rows: list[Sequence[Any]]


@dataclass(frozen=True)
class Listing:
    name: str
    noun: str
    scope: Scope
    columns: list[Column]
    card_columns: list[Column]
    """Those that are shown under a chosen product."""
    sort: str
    csv: dict[str, str]
    """The field of a row that each column of the saved file has."""
    fields: list[str]
    groups: list[Group]
    n_all: int
    """So many rows should be on the page, which has a limit."""
    n_products: int = 0
    has_doubtful: bool = False

    @property
    def n_held(self) -> int:
        return sum(len(group.lefts) * len(group.rows) for group in self.groups)

    @property
    def is_cut(self) -> bool:
        return self.n_held < self.n_all

    @property
    def run_id(self) -> int:
        return self.scope.run.run_id

    @property
    def day(self) -> str:
        return day(self.scope.run.finished_at)


class Pairing(NamedTuple):
    """How a kind of run that ranks other products for each product is read and shown."""

    noun: str
    view: str
    heading: str
    columns: list[Column]
    sort: str


PAIRINGS = {
    "offers": Pairing(
        "offer",
        "offer_history",
        "Offer",
        [
            Column("score", "Score", "decimal"),
            Column("count", "Baskets", "whole"),
            Column("reason", "Why", "words"),
        ],
        sort="-left_count",
    ),
    "substitutes": Pairing(
        "substitute",
        "substitute_history",
        "Substitute",
        [
            Column("customers", "Its buyers", "whole"),
            Column("shared_share", "Also buy this", "percent"),
            Column("covered_share", "Buy any substitute", "percent"),
            Column("shared_customers", "Shared buyers", "whole"),
            Column("expected_customers", "Expected buyers", "expected"),
            Column("together", "Baskets with both", "whole"),
            Column("expected_together", "Expected baskets", "expected"),
            Column("score", "", "decimal"),
        ],
        sort="-customers",
    ),
}
RULE_COLUMNS = [
    Column("left", "Baskets with"),
    Column("right", "Also have"),
    Column("confidence", "How often", "percent"),
    Column("lift", "Lift", "times"),
    Column("count", "Baskets", "whole"),
    Column("expected_count", "Expected", "expected"),
    Column("extra", "Extra baskets", "whole"),
]
REVENUE_COLUMNS = [
    Column("revenue", "Revenue", "money"),
    Column("extra_revenue", "Extra revenue", "money"),
]
REVENUES = ["revenue", "antecedent_revenue", "consequent_revenue", "basket_revenue"]
PARTNER_COLUMNS = [
    Column("right", "Also have"),
    Column("confidence", "How often", "meter"),
    Column("consequent_support", "Usually", "percent"),
    Column("count", "Baskets", "whole"),
    Column("expected_count", "Expected", "expected"),
]


def of_rules(facts: MiningFacts) -> Listing:
    """The script works the shares out from the counts, which take much less room."""
    rules = facts.rules
    columns = list(RULE_COLUMNS)
    fields = ["count", "antecedent_count", "consequent_count", "expected_count"]
    worked_out = ["support", "confidence", "lift"]
    if rules and rules[0]["revenue"] is not None:
        columns += REVENUE_COLUMNS
        fields += REVENUES
        worked_out.append("extra_revenue")
    if rules and rules[0]["customers"] is not None:
        columns.append(Column("customers", "Customers", "whole"))
        fields.append("customers")
    saved = [*fields, *worked_out, "is_finding"]
    fields.append("is_finding")
    by_left = defaultdict(list)
    for rule in rules:
        row = [rule["consequent"], *(rule[field] for field in fields)]
        by_left[rule["segment"], tuple(rule["antecedent"])].append(row)
    return Listing(
        name="rules",
        noun="finding" if facts.n_findings else "rule",
        scope=facts,
        columns=columns,
        card_columns=PARTNER_COLUMNS,
        sort="-extra",
        csv=_csv(facts, ("antecedent", "consequent"), "labels", saved),
        fields=fields,
        groups=[Group(segment, [list(left)], [*rows]) for (segment, left), rows in by_left.items()],
        n_all=facts.n_findings,
        has_doubtful=0 < facts.n_findings < len(rules),
    )


def of_pairings(scope: Scope, beside: Scope | None = None) -> Listing:
    """Read a run of offers or substitutes, for its own page or to stand `beside` a mining run."""
    kind = scope.run.kind
    noun, view, heading, measures, sort = PAIRINGS[kind]
    options: Row = {"kind": kind, "view": view, "other": noun, "columns": measures}
    options |= {"most": MOST_PAIRINGS, "beside_mining": bool(beside)}
    values: Row = {"segment": scope.only_segment}
    if beside:
        values["page_run_id"] = beside.run.run_id
    pages = scope.rows("report/pairings", options, **values)
    fields = ["rank", *(each.field for each in measures)]
    groups = [
        Group(
            page["segment"],
            [[item] for item in page["items"]],
            [[[row["other"]], *(row[field] for field in fields)] for row in page["rows"]],
        )
        for page in pages
    ]
    other = Column("right", heading)
    shown = [each for each in measures if each.heading]
    return Listing(
        name=kind,
        noun=noun,
        scope=scope,
        columns=[Column("left", "Product"), other, Column("rank", "Rank", "whole"), *shown],
        card_columns=[other, *shown],
        sort=sort,
        csv=_csv(scope, ("item", noun), "label", fields),
        fields=fields,
        groups=groups,
        n_all=pages[0]["n_rows"] if pages else 0,
        n_products=pages[0]["n_products"] if pages else 0,
    )


def _csv(scope: Scope, sides: tuple[str, str], suffix: str, fields: list[str]) -> dict[str, str]:
    """Name the saved file's columns as the store's views do."""
    columns = {"segment": "segment"} if "by" in scope.run.settings else {}
    for name, side in zip(sides, ("left", "right"), strict=True):
        columns[name] = f"{side}.code"
        columns["label" if name == "item" else f"{name}_{suffix}"] = f"{side}.label"
    return columns | {field: field for field in fields}


def beside(facts: MiningFacts) -> Iterator[Listing]:
    """Read the job's latest offers and substitutes, if they are about the same products."""
    for kind in PAIRINGS:
        for row in retention.good_runs(facts.opened, facts.run.job, kind)[:1]:
            run = StoredRun.from_row(facts.run.location, row)
            if not _is_alike(run, facts.run):
                continue
            scope = Scope(run, facts.opened, None)
            if facts.only_segment and scope.mixes_segments:
                same = [each for each in scope.segments if [each["segment"]] == facts.only_segment]
                if not same or run.settings["by"] != facts.run.settings["by"]:
                    continue
                scope = Scope(run, facts.opened, same[0]["segment"] or UNNAMED)
            yield of_pairings(scope, facts)


def _is_alike(run: StoredRun, mined: StoredRun) -> bool:
    """The default job holds whatever was tried, so its runs may be of unrelated sales."""
    names = ["item", "level"]
    if mined.job == DEFAULT_JOB:
        names += ["table", "query", "where"]
        if run.source != mined.source:
            return False
    return all(run.settings.get(name) == mined.settings.get(name) for name in names)
