"""The runs that `learn` and `subgroups` return."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Self

from ruleduck.api.handles.any_run import AnyRun
from ruleduck.errors import counted
from ruleduck.learning.models.accuracy import Score, scores_of
from ruleduck.learning.models.model import Model
from ruleduck.learning.models.sql_prediction import predicting
from ruleduck.learning.stored_rows import read_model
from ruleduck.results.rows import Rows, held_rows
from ruleduck.results.stored import rows_of
from ruleduck.settings.learning import PredictSettings
from ruleduck.settings.signatures import SourceLike, arguments, method_takes
from ruleduck.sources.source import parse_source
from ruleduck.store.location import Store

if TYPE_CHECKING:
    from ruleduck.report.plot_methods import ModelPlots, SubgroupPlots


class _LearningRun(AnyRun):
    @property
    def coverage_points(self) -> Rows:
        return rows_of(self, "coverage_points", "class", "position")

    def __repr__(self) -> str:
        return f"<run {self.run_id} of {self.kind}: {counted(self.n_rules, 'rule')}>"


@arguments
class _PredictArguments(PredictSettings):
    source: SourceLike


@dataclass(frozen=True, repr=False)
class ModelRun(_LearningRun):
    """A run of `learn`. It prints as if/else text."""

    model: Model = field(compare=False)
    training: Score | None
    cross_validation: Score | None

    @classmethod
    def from_row(cls, store: Store, row: Mapping[str, Any], **own: Any) -> Self:
        """The model is read at once, so that it predicts even after its run has been pruned."""
        with store.reading(all_views=False) as opened:
            model, summary = read_model(opened, row["run_id"])
        training, unseen = scores_of(model, summary)
        return super().from_row(store, row, model=model, training=training, cross_validation=unseen)

    @property
    def rules(self) -> Rows:
        return rows_of(self, "model_rule_history", "position")

    @property
    def plots(self) -> "ModelPlots":
        """The report's plots, as Plotly figures."""
        from ruleduck.report.plot_methods import ModelPlots

        return ModelPlots(self)

    def text(self, *, exclusive: bool = False) -> str:
        """Write the model as it prints. With `exclusive`, exactly one rule holds for any row."""
        return str(self._model(exclusive))

    def sql(self, *, exclusive: bool = False) -> str:
        """Write one SQL expression for the prediction."""
        return self._model(exclusive).sql()

    @method_takes(_PredictArguments)
    def predict(self, source: SourceLike, **options: Any) -> Rows:
        """Return the source's rows in their order, with the prediction and the rule that fired."""
        with self.predicting(source, **options) as rows:
            return held_rows(rows.to_arrow(), self.location)

    @method_takes(_PredictArguments)
    @contextmanager
    def predicting(self, source: SourceLike, **options: Any) -> Iterator[Rows]:
        """Give the rows of `predict` inside a block, to be written without being held."""
        settings = PredictSettings.from_keywords(options)
        parsed = parse_source(source)
        self.location.note_input(parsed, options)
        with predicting(self.model, parsed, settings, self._filled("missing")) as query:
            yield Rows(lambda: nullcontext(query), self.location)

    def _model(self, exclusive: bool) -> Model:
        return self.model.exclusive() if exclusive else self.model

    def __str__(self) -> str:
        return self.text()


class SubgroupRun(_LearningRun):
    """A run of `subgroups`."""

    @property
    def subgroups(self) -> Rows:
        return rows_of(self, "subgroup_history", "rank")

    @property
    def plots(self) -> "SubgroupPlots":
        """The report's plots, as Plotly figures."""
        from ruleduck.report.plot_methods import SubgroupPlots

        return SubgroupPlots(self)
