"""Reads models and subgroups, and sets out their class distributions."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from ruleduck.errors import InputError, quoted, suggestion
from ruleduck.learning.models.accuracy import scores_of
from ruleduck.learning.stored_rows import read_model
from ruleduck.report import coverage, plotly_json
from ruleduck.report.coverage import Quality
from ruleduck.report.plotly_json import BLUE, CLASS_COLOURS, OTHER_COLOUR, Plot, Row, Series
from ruleduck.report.words import clipped, isolated, percent
from ruleduck.results.stored import StoredRun, rows_of
from ruleduck.settings.learning import HEURISTICS, M

MOST_ROWS = 500
MOST_BARS = 50
MOST_TALLIES = 8


@dataclass(frozen=True)
class Distribution:
    """Each of the `rows` is a rule or a subgroup, whose `parts` count each of the `classes`.

    Its `tallies` have the names and counts of its own commonest classes.
    """

    classes: list[tuple[str, str]]
    """Names and colours. There are none for a number."""
    whole: Row
    """The same for all of the data."""
    rows: list[Row]

    def plot(self) -> Plot:
        rows = self.rows[:MOST_BARS]
        names = [
            f"{place}. {' and '.join(row['conditions']) or 'otherwise'}"
            for place, row in enumerate(rows, 1)
        ]
        series = [
            Series(isolated(name), colour, [row["parts"][at] for row in rows])
            for at, (name, colour) in enumerate(self.classes)
        ]
        if not series:
            series = [Series("rows", BLUE, [row["count"] for row in rows])]
        return Plot(plotly_json.bars(names, series, plotly_json.axis("rows"), "stack"))


class ModelFacts:
    """Reads the parts of a stored model that are shown."""

    def __init__(self, run: StoredRun) -> None:
        self.run = run
        with run.location.reading(all_views=False) as opened:
            self.model, summary = read_model(opened, run.run_id)
        self.training, self.cross_validation = scores_of(self.model, summary)
        self.classes = [self.model.classes[at] for at in self.model.commonest_first]

    @cached_property
    def rules(self) -> list[Row]:
        rules = list(rows_of(self.run, "model_rule_history", "position"))
        return _with_conditions(rules, "position", self.run)

    @cached_property
    def distribution(self) -> Distribution:
        order = self.model.commonest_first
        n_coloured = len(CLASS_COLOURS)
        has_other_classes = len(order) > n_coloured
        classes = list(zip(map(clipped, self.classes), CLASS_COLOURS, strict=False))
        if has_other_classes:
            classes.append(("other classes", OTHER_COLOUR))

        def by_class(counts: Sequence[int]) -> Row:
            ordered = [counts[at] for at in order]
            parts = ordered
            if has_other_classes:
                parts = [*ordered[:n_coloured], sum(ordered[n_coloured:])]
            return {"parts": parts, "tallies": _tallies(self.classes, ordered)}

        n_rows = self.run.n_rows - self.run.n_skipped_rows
        has_means = self.model.task == "regression"
        total = sum((rule["mean"] or 0) * rule["count"] for rule in self.rules)
        whole = {"count": n_rows, "mean": total / n_rows if has_means else None}
        # The default says what happens to the rest, so it is always shown.
        *rules, default = self.rules
        shown = [*rules[: MOST_ROWS - 1], default]
        rows = [rule | by_class(rule["class_counts"]) for rule in shown]
        return Distribution(classes, whole | by_class(self.model.class_counts), rows)

    def coverage(self, positive: str | None) -> Plot:
        if len(self.classes) < 2:
            raise InputError(f"run {self.run.run_id} has no classes to set against each other")
        name = self.default_class if positive is None else positive
        if name not in self.classes:
            raise InputError(f"there is no class {quoted(name)}; {suggestion(name, self.classes)}")
        path = [row for row in self._points if row["class"] == name]
        return coverage.model_coverage(self.rules[:MOST_ROWS], path, self._quality(path[0]))

    @property
    def default_class(self) -> str:
        return str(self.rules[0]["prediction"])

    @cached_property
    def _points(self) -> list[Row]:
        return list(rows_of(self.run, "coverage_points", "class", "position"))

    def _quality(self, totals: Row) -> Quality:
        """Return what ranks a set's rules. For two classes, a list's all follow precision."""
        settings = self.run.settings
        heuristic = settings.get("heuristic", HEURISTICS[self.model.form][0])
        if heuristic == "laplace":
            n_classes = len(self.classes)
            return _m_estimate("Laplace estimate", m=n_classes, prior=1 / n_classes)
        if heuristic == "m-estimate":
            share = totals["positives"] / (totals["positives"] + totals["negatives"])
            return _m_estimate("m-estimate", m=float(settings.get("m", M)), prior=share)
        return _m_estimate("precision", m=0, prior=0)


class SubgroupFacts:
    """Reads the parts of a stored search for subgroups that are shown."""

    def __init__(self, run: StoredRun) -> None:
        self.run = run
        (self.search,) = rows_of(run, "subgroup_searches")
        rows = rows_of(run, "subgroup_history", "rank").to_arrow()[:MOST_ROWS].to_pylist()
        self.subgroups = _with_conditions(rows, "rank", run)
        self.has_classes = self.search["total_positives"] is not None

    @cached_property
    def distribution(self) -> Distribution:
        search = self.search
        whole = {"count": search["total_count"], "mean": search["total_mean"], "parts": []}
        if not self.has_classes:
            return Distribution([], whole, [row | {"parts": []} for row in self.subgroups])
        name, positives = clipped(search["positive"]), search["total_positives"]

        def by_class(tp: int, fp: int) -> Row:
            return {"parts": [tp, fp], "tallies": [(name, tp), ("the rest", fp)]}

        return Distribution(
            [(name, CLASS_COLOURS[0]), ("the rest", "#cfd5db")],
            whole | by_class(positives, search["total_count"] - positives),
            [row | by_class(row["tp"], row["fp"]) for row in self.subgroups],
        )

    def coverage(self, quality: str | None = None, g: float | None = None) -> Plot | None:
        if not self.subgroups:
            return None
        if not self.has_classes:
            if quality not in (None, "mean-shift") or g is not None:
                raise InputError("the target is a number, whose only quality is mean-shift")
            return coverage.mean_shifts(self.subgroups, self.search)
        name = quality or (self.search["quality_function"] if g is None else "qg")
        return coverage.subgroup_coverage(
            self.subgroups, self.search, name, g or self.search["g"] or 1
        )


def _tallies(classes: Sequence[str], counts: Sequence[int]) -> list[tuple[str, int]]:
    """Name the commonest classes first. Of a few, even one with no rows is named."""
    tallies = sorted(zip(classes, counts, strict=True), key=lambda each: -each[1])
    if len(tallies) <= 3:
        return tallies
    named = [each for each in tallies[:MOST_TALLIES] if each[1]]
    n_others = sum(count for _, count in tallies[MOST_TALLIES:])
    return [*named, ("other classes", n_others)] if n_others else named


def _m_estimate(name: str, m: float, prior: float) -> Quality:
    """Return precision as it would be with `m` more rows, of which `prior` are positive."""
    return Quality(name, lambda tp, fp: (tp + m * prior) / (tp + fp + m), percent)


def _with_conditions(rows: list[Row], position: str, run: StoredRun) -> list[Row]:
    """Give each row its conditions, with names isolated, as one may read from right to left."""
    conditions = defaultdict(list)
    for each in rows_of(run, "stored_conditions", "place"):
        column, operator, rest = each["description"].partition(f" {each['operator']} ")
        conditions[each["position"]].append(isolated(column) + operator + isolated(rest, 1000))
    return [row | {"conditions": conditions[row[position]]} for row in rows]
