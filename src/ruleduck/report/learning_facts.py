"""Reads models and subgroups, and sets out their class distributions."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from ruleduck.errors import InputError, quoted, suggestion
from ruleduck.learning.models.scores import scores_of
from ruleduck.learning.records import read_model
from ruleduck.report import coverage, plotly_json
from ruleduck.report.coverage import Quality
from ruleduck.report.plotly_json import BLUE, CLASS_COLOURS, OTHER_COLOUR, Plot, Row
from ruleduck.report.words import clipped, isolated, percent
from ruleduck.results.stored import StoredRun, rows_of
from ruleduck.settings.learning import HEURISTICS, M

MOST_ROWS = 500
MOST_BARS = 50


@dataclass(frozen=True)
class Distribution:
    """Rows of rules or subgroups, each with its `parts`: a count for each of the `classes`."""

    classes: list[tuple[str, str]]
    """Names and colours. There are none for a number."""
    whole: Row
    rows: list[Row]

    def plot(self) -> Plot:
        rows = self.rows[:MOST_BARS]
        names = [
            f"{place}. {' and '.join(row['conditions']) or 'otherwise'}"
            for place, row in enumerate(rows, 1)
        ]
        series = [
            (name, colour, [row["parts"][at] for row in rows])
            for at, (name, colour) in enumerate(self.classes)
        ] or [("rows", BLUE, [row["count"] for row in rows])]
        return Plot(plotly_json.bars(names, series, plotly_json.axis("rows"), "stack"))


class ModelFacts:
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
        order, n_own = self.model.commonest_first, len(CLASS_COLOURS)
        classes = list(zip(map(clipped, self.classes), CLASS_COLOURS, strict=False))
        classes += [("other classes", OTHER_COLOUR)] * (len(order) > n_own)

        def parts(counts: Sequence[int]) -> list[int]:
            ordered = [counts[at] for at in order]
            return [*ordered[:n_own], sum(ordered[n_own:])][: len(classes)]

        n_rows = self.run.n_rows - self.run.n_skipped_rows
        has_means = self.model.task == "regression"
        total = sum((rule["mean"] or 0) * rule["count"] for rule in self.rules)
        whole = {"count": n_rows, "mean": total / n_rows if has_means else None}
        # The default says what happens to the rest, so it is always shown.
        shown = [*self.rules[:-1][: MOST_ROWS - 1], self.rules[-1]]
        rows = [rule | {"parts": parts(rule["class_counts"])} for rule in shown]
        return Distribution(classes, whole | {"parts": parts(self.model.class_counts)}, rows)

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
        """What ranks a set's rules. For two classes, a list's heuristics all follow precision."""
        settings, n_classes = self.run.settings, len(self.classes)
        share = totals["positives"] / (totals["positives"] + totals["negatives"])
        heuristic = settings.get("heuristic", HEURISTICS[self.model.form][0])
        name, prior, m = {
            "laplace": ("Laplace estimate", 1 / n_classes, n_classes),
            "m-estimate": ("m-estimate", share, float(settings.get("m", M))),
        }.get(heuristic, ("precision", 0, 0))
        return Quality(name, lambda tp, fp: (tp + m * prior) / (tp + fp + m), percent)


class SubgroupFacts:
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
        return Distribution(
            [(name, CLASS_COLOURS[0]), ("the rest", "#cfd5db")],
            whole | {"parts": [positives, search["total_count"] - positives]},
            [row | {"parts": [row["tp"], row["fp"]]} for row in self.subgroups],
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


def _with_conditions(rows: list[Row], position: str, run: StoredRun) -> list[Row]:
    """Each condition apart, with its names isolated, as one may read from right to left."""
    conditions = defaultdict(list)
    for each in rows_of(run, "stored_conditions", "place"):
        column, operator, rest = each["description"].partition(f" {each['operator']} ")
        conditions[each["position"]].append(isolated(column) + operator + isolated(rest, 1000))
    return [row | {"conditions": conditions[row[position]]} for row in rows]
