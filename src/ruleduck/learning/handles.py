"""Stored models and subgroups, as Python sees them."""

import json
import os
from collections.abc import Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self, cast

import duckdb

from ruleduck.errors import counted
from ruleduck.learning.model import Model
from ruleduck.learning.prediction import predicting
from ruleduck.learning.records import read_model
from ruleduck.learning.settings import PredictSettings
from ruleduck.options import Number
from ruleduck.results.history import Results
from ruleduck.results.rows import Query, Rows, stored_rows
from ruleduck.session import Connection, Session
from ruleduck.settings.resources import LOCK_TIMEOUT
from ruleduck.settings.source import SourceSettings
from ruleduck.store.location import Store

if TYPE_CHECKING:
    from ruleduck.report.plots import ModelPlots, SubgroupPlots


class _Handle:
    """A row of `runs`."""

    kind: str

    def __init__(self, store: Store, row: Mapping[str, Any]) -> None:
        self._store = store
        self.run_id: int = row["run_id"]
        self.job: str = row["job"]
        self.status: str = row["status"]
        self.started_at: datetime = row["started_at"]
        self.finished_at: datetime = row["finished_at"]
        self.source: str = row["source"]
        self.settings: dict[str, Any] = json.loads(row["settings"])
        self.n_rows: int = row["n_rows"]
        self.n_skipped_rows: int = row["n_skipped_rows"]
        self.n_rules: int = row["n_rules"]
        self.notices: list[str] = row["notices"]

    @classmethod
    def from_row(cls, store: Store, row: Mapping[str, Any]) -> Self:
        return cls(store, row)

    @classmethod
    def open(
        cls,
        store: str | os.PathLike[str] | Connection,
        run_id: int | None = None,
        *,
        job: str | None = None,
        lock_timeout: Number | None = LOCK_TIMEOUT,
    ) -> Self:
        """A run by its id, or else a job's latest. With only one job, its name is not needed."""
        timeout = float(SourceSettings.from_keywords({"lock_timeout": lock_timeout}).lock_timeout)
        opened = Store(store if isinstance(store, Connection) else Path(store), timeout)
        return cls(opened, Results(opened).row(cls.kind, run_id, job))

    @property
    def store(self) -> Path | Connection:
        """The file that holds the results, or the connection to their database."""
        return self._store.shared()

    @property
    def coverage_points(self) -> Rows:
        return self._rows("coverage_points", "class, position")

    def report(
        self,
        output: str | os.PathLike[str] = "report.html",
        *,
        title: str | None = None,
        segment: str | None = None,
    ) -> Path:
        """Write one HTML page that opens offline. `segment` is for runs mined with `by`."""
        from ruleduck.report import pages

        return pages.write(cast("pages.AnyRun", self), self._store, output, title, segment)

    def _repr_html_(self) -> str:
        from ruleduck.report import pages

        return pages.summary(cast("pages.AnyRun", self), self._store)

    def _rows(self, view: str, order: str) -> Rows:
        keys = ", ".join(f"{key} ASC" for key in order.split(", "))
        return stored_rows(
            self._store, f"{view} WHERE run_id = $id ORDER BY {keys}", id=self.run_id
        )

    def __repr__(self) -> str:
        return f"<run {self.run_id} of {self.kind}: {counted(self.n_rules, 'rule')}>"


@dataclass(frozen=True)
class Score:
    measure: str
    """`accuracy` or `rmse`."""
    value: float
    baseline: float
    """Of always guessing the commonest class, or the mean."""


class ModelRun(_Handle):
    """A run of `learn`. It prints as if/else text."""

    kind = "learn"

    def __init__(self, store: Store, row: Mapping[str, Any]) -> None:
        super().__init__(store, row)
        with store.reading() as opened:
            self.model, summary = read_model(opened, self.run_id)
        measure = "accuracy" if self.model.classes else "rmse"

        def score(prefix: str) -> Score | None:
            value = summary[f"{prefix}_score"]
            return None if value is None else Score(measure, value, summary[f"{prefix}_baseline"])

        self.training, self.cross_validation = score("training"), score("cv")

    @property
    def rules(self) -> Rows:
        return self._rows("model_rule_history", "position")

    @property
    def plots(self) -> "ModelPlots":
        """The report's plots, as Plotly figures."""
        from ruleduck.report.plots import ModelPlots

        return ModelPlots(self, self._store)

    def text(self, *, exclusive: bool = False) -> str:
        return str(self._model(exclusive))

    def sql(self, *, exclusive: bool = False) -> str:
        """One SQL expression for the prediction."""
        return self._model(exclusive).sql()

    def predict(self, source: Any, **options: Any) -> Rows:
        """The source's rows in their order, with the prediction and the rule that fired."""
        with self.predicting(source, **options) as (session, sql, _):
            table = session.run(sql, step="learning/predict")

        @contextmanager
        def open_query() -> Iterator[Query]:
            with duckdb.connect() as connection:
                connection.register("predictions", table)
                yield Session(connection), "FROM predictions", {}

        return Rows(open_query)

    def predicting(self, source: Any, **options: Any) -> AbstractContextManager[Query]:
        """The query behind `predict`, for more rows than memory holds."""
        return predicting(self.model, source, PredictSettings.from_keywords(options), self.settings)

    def _model(self, exclusive: bool) -> Model:
        return self.model.exclusive() if exclusive else self.model

    def __str__(self) -> str:
        return self.text()


class SubgroupRun(_Handle):
    """A run of `subgroups`."""

    kind = "subgroups"

    @property
    def subgroups(self) -> Rows:
        return self._rows("subgroup_history", "rank")

    @property
    def plots(self) -> "SubgroupPlots":
        """The report's plots, as Plotly figures."""
        from ruleduck.report.plots import SubgroupPlots

        return SubgroupPlots(self, self._store)


open_model, open_subgroups = ModelRun.open, SubgroupRun.open
