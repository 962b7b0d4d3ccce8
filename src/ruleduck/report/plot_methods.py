"""The report's plots for Python: `run.plots.network()` and the others give Plotly figures."""

from collections.abc import Callable

from plotly.graph_objects import Figure

from ruleduck.errors import InputError, quoted
from ruleduck.report import lattices, network, plotly_json, rule_plots, segments
from ruleduck.report.history_facts import HistoryFacts
from ruleduck.report.learning_facts import ModelFacts, SubgroupFacts
from ruleduck.report.mining_facts import MiningFacts
from ruleduck.report.plotly_json import Plot
from ruleduck.results.stored import StoredRun
from ruleduck.settings.learning import ClassQuality, SubgroupSettings
from ruleduck.settings.options import Names, Number, texts


class MiningPlots:
    """With `--by`, plots of items are of the largest segment, unless one is given."""

    def __init__(self, run: StoredRun) -> None:
        self._run = run

    def scatter(self, *, segment: str | None = None) -> Figure:
        """Support against confidence, coloured by lift, for the rules of the report's table."""
        return self._drawn(rule_plots.scatter, segment)

    def network(self, *, segment: str | None = None) -> Figure:
        """The families of products, and the links between them."""
        return self._drawn(network.figure, segment)

    def matrix(self, *, segment: str | None = None) -> Figure:
        """The confidence and lift of every pair among the leading products of the families."""
        return self._drawn(rule_plots.matrix, segment)

    def goes_with(self, item: str, *, segment: str | None = None) -> Figure:
        """What baskets with this item have more often than others."""

        def draw(facts: MiningFacts) -> Plot | None:
            return rule_plots.goes_with(facts, *facts.values_of([str(item)]))

        return self._drawn(draw, segment)

    def segments(self) -> Figure:
        """The confidence of the top rules in the segments where they differ, and the largest."""
        if "by" not in self._run.settings:
            raise InputError(f"run {self._run.run_id} has no segments to compare; mine with --by")
        return self._drawn(segments.figure, None)

    def history(
        self, antecedent: Names, consequent: Names, *, segment: str | None = None
    ) -> Figure:
        """A rule's confidence in this run and in its job's earlier ones."""

        def draw(facts: MiningFacts) -> Plot:
            left, right = (facts.values_of(texts(side)) for side in (antecedent, consequent))
            if not left or not right or set(left) & set(right):
                raise InputError("a rule needs items on both sides, and none on both")
            rule = {"segment": facts.part["segment"], "antecedent": left, "consequent": right}
            history = HistoryFacts(facts)
            (measures,) = history.measures_of([rule])
            return rule_plots.history(history.recent_runs, measures)

        return self._drawn(draw, segment)

    def itemset_lattice(self, items: Names = (), *, segment: str | None = None) -> Figure:
        """The itemsets of up to 8 items, by default all, with the frequent border."""

        def draw(facts: MiningFacts) -> Plot:
            chosen = facts.values_of(texts(items)) or facts.items
            return lattices.itemset_lattice(facts, chosen)

        return self._drawn(draw, segment)

    def rule_lattice(self, items: Names, *, segment: str | None = None) -> Figure:
        """The rules of one frequent itemset: those that hold, that failed, and that were pruned."""

        def draw(facts: MiningFacts) -> Plot:
            return lattices.rule_lattice(facts, facts.values_of(texts(items)))

        return self._drawn(draw, segment)

    def _drawn(self, draw: Callable[[MiningFacts], Plot | None], segment: str | None) -> Figure:
        with self._run.location.reading() as opened:
            return _figure(draw(MiningFacts(self._run, opened, segment)))


class ModelPlots:
    def __init__(self, run: StoredRun) -> None:
        self._facts = ModelFacts(run)

    def classes(self) -> Figure:
        """The rows of each of the first 50 rules, by class."""
        return _figure(self._facts.distribution.plot())

    def coverage(self, positive: object = None) -> Figure:
        """The rules' path through coverage space for a class: by default, the first rule's."""
        return _figure(self._facts.coverage(None if positive is None else str(positive)))


class SubgroupPlots:
    def __init__(self, run: StoredRun) -> None:
        self._facts = SubgroupFacts(run)

    def classes(self) -> Figure:
        """The rows of each of the first 50 subgroups, by class."""
        return _figure(self._facts.distribution.plot())

    def coverage(self, quality: ClassQuality | None = None, *, g: Number | None = None) -> Figure:
        """The subgroups in coverage space, under the isometrics of the run's quality or another."""
        if g is not None:
            if quality not in (None, "qg"):
                raise InputError(f"g belongs to the quality qg, not to {quoted(quality)}")
            g = SubgroupSettings(target="any", quality="qg", g=g).g
        return _figure(self._facts.coverage(quality, None if g is None else float(g)))


def _figure(plot: Plot | None) -> Figure:
    if plot is None:
        note = {"text": "The run has nothing to show here.", "showarrow": False, "x": 0, "y": 0}
        hidden = plotly_json.unseen_axis(-1, 1)
        return Figure(plotly_json.figure([], 120, annotations=[note], xaxis=hidden, yaxis=hidden))
    return Figure(plot.figure).update_layout(dragmode="zoom")
