"""Rule learners as scikit-learn estimators. They need the extra `ruleduck[sklearn]`.

They take arrays and data frames, with text and missing values as they are. The parameters are the
options of `ruleduck learn`.
"""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
from sklearn.utils import check_consistent_length
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_array, check_is_fitted, validate_data

from ruleduck.journal import Journal
from ruleduck.learning.firing import Cover, labels_of, probabilities_of, values_of
from ruleduck.learning.in_memory import covers_in
from ruleduck.learning.prediction import predicting
from ruleduck.learning.runs import fit_source
from ruleduck.learning.settings import LearnSettings, PredictSettings
from ruleduck.options import Names
from ruleduck.sources.columns import distinct_names

__all__ = ["RuleListClassifier", "RuleListRegressor", "RuleSetClassifier"]

Array = NDArray[Any]


# scikit-learn reads an estimator's parameters from its signature, which a dataclass writes.
@dataclass(kw_only=True, eq=False, repr=False)
class _RuleEstimator(BaseEstimator):  # type: ignore[misc]
    """After `fit`, `rules_` has the rules, and `model_` prints as text and has `sql()`.

    `notices_` has what the command would have said, such as which columns were left out.
    """

    beam: int = LearnSettings.beam
    max_conditions: int = LearnSettings.max_conditions
    min_count: int | None = None
    max_rules: int | None = None
    no_prune: bool = False
    bins: int | None = None
    sample: int = LearnSettings.sample
    conditions: Names | None = None
    categorical: Names | None = None

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.string = True
        return tags

    def _columns(self, X: Any, *, reset: bool) -> tuple[dict[str, pa.Array], int]:
        """All of them when fitting, and later those that the model reads. Then the row count."""
        is_frame = hasattr(X, "columns") and hasattr(X, "__arrow_c_stream__") and 0 not in X.shape
        if not is_frame:
            has_cells_of_any_type = isinstance(X, list) and np.asarray(X).dtype.kind == "U"
            dtype = object if has_cells_of_any_type else None
            X = check_array(X, dtype=dtype, ensure_all_finite=False, estimator=self)
        validate_data(self, X, reset=reset, skip_check_array=True)
        default = [f"x{place}" for place in range(X.shape[1])]
        names = list(distinct_names(getattr(self, "feature_names_in_", default)))
        needed = set(names if reset else self.model_.columns())
        columns = {name: _column(X, place) for place, name in enumerate(names) if name in needed}
        return columns, X.shape[0]

    def _fit(self, columns: dict[str, Any], y: Any, name: object, **fixed: str) -> None:
        check_consistent_length(next(iter(columns.values())), y)
        target = list(distinct_names([*columns, name if isinstance(name, str) else "y"]))[-1]
        # A grid search hands over NumPy's own booleans and numbers.
        given = {
            k: v.item() if isinstance(v, np.generic) else v for k, v in self.get_params().items()
        }
        options = given | fixed | {"target": target, "column": list(columns)}
        table, journal = pa.table(columns | {target: y}), Journal()
        self.model_ = fit_source(table, LearnSettings.from_keywords(options), journal)[1].model
        self.rules_, self.notices_ = self.model_.rule_texts(), journal.notices

    def _applied(self, X: Any) -> tuple[dict[str, pa.Array], int, list[Cover] | None]:
        check_is_fitted(self)
        columns, n_rows = self._columns(X, reset=False)
        return columns, n_rows, covers_in(self.model_, columns)

    def _by_sql(self, columns: dict[str, pa.Array]) -> pa.Table:
        """For columns that must first be read as the model knew them."""
        table = pa.table(columns)
        with predicting(self.model_, table, PredictSettings(), {}, copies_input=False) as query:
            return query[0].run(query[1], step="learning/predict")


def _column(X: Any, place: int) -> pa.Array:
    if isinstance(X, np.ndarray):
        column = _to_arrow(X[:, place])
    elif hasattr(X, "iloc"):
        column = _to_arrow(X.iloc[:, place])
    else:
        column = pa.chunked_array(X[getattr(X, "column_names", X.columns)[place]])
    return column.combine_chunks() if isinstance(column, pa.ChunkedArray) else column


def _to_arrow(column: Any) -> Any:
    """NaN is a missing value, and a column of mixed types is text."""
    if getattr(column.dtype, "kind", "") == "f" and column.dtype.itemsize not in (4, 8):
        column = column.astype(float)
    try:
        array = pa.array(column, from_pandas=True)
        if not pa.types.is_nested(array.type):
            return array
    except (pa.ArrowException, TypeError):
        pass
    return pa.array([None if str(v) in ("None", "nan", "<NA>") else str(v) for v in column])


class _RuleClassifier(ClassifierMixin, _RuleEstimator):  # type: ignore[misc]
    _form: str

    def fit(self, X: Any, y: Any) -> Self:
        name, y = getattr(y, "name", None), validate_data(self, y=y)
        if y.dtype == object and any(each is None for each in y):
            raise ValueError("y has missing values; leave those rows out")
        check_classification_targets(y)
        self.classes_, labels = np.unique(y, return_inverse=True)
        columns, y = self._columns(X, reset=True)[0], self._class_values().take(labels)
        self._fit(columns, y, name, model=self._form, task="classification")
        names = self._class_values().cast(pa.string()).to_pylist()
        places = {name: place for place, name in enumerate(names)}
        self._place_of_label = np.array([places[name] for name in self.model_.classes])
        return self

    def _class_values(self) -> pa.Array:
        """Numbers and booleans stay so in the model's SQL. Classes that are floats are whole."""
        kind = self.classes_.dtype.kind
        if kind in "biuf":
            return pa.array(self.classes_.astype(np.int64) if kind == "f" else self.classes_)
        return pa.array(list(map(str, self.classes_)), pa.string())

    def predict(self, X: Any) -> Array:
        columns, n_rows, covers = self._applied(X)
        if covers is None:
            predicted = self._by_sql(columns)["prediction"].cast(pa.string())
            labels = pc.index_in(predicted, pa.array(self.model_.classes)).to_numpy()
        else:
            labels = labels_of(self.model_, covers, n_rows)
        return np.asarray(self.classes_[self._place_of_label][labels])

    def predict_proba(self, X: Any) -> Array:
        columns, n_rows, covers = self._applied(X)
        if covers is None:
            shares = np.column_stack([e.to_numpy() for e in self._by_sql(columns).columns[2:-2]])
        else:
            shares = probabilities_of(self.model_, covers, n_rows)
        return shares[:, np.argsort(self._place_of_label)]


@dataclass(kw_only=True, eq=False, repr=False)
class RuleListClassifier(_RuleClassifier):
    """An ordered list of rules, of which the first that holds gives the class.

    >>> RuleListClassifier().fit([[1], [2], [3], [4]] * 10, ["no", "no", "yes", "yes"] * 10).rules_
    ['if x0 <= 2 then y = no', 'y = yes']
    """

    _form = "list"

    heuristic: str = "minority"


@dataclass(kw_only=True, eq=False, repr=False)
class RuleSetClassifier(_RuleClassifier):
    """Rules in no order. Those that hold vote with their class counts."""

    _form = "set"

    heuristic: str = "m-estimate"
    m: float | None = None


@dataclass(kw_only=True, eq=False, repr=False)
class RuleListRegressor(RegressorMixin, _RuleEstimator):  # type: ignore[misc]
    """An ordered list of rules, each of which adds a constant to a shared linear trend."""

    no_trend: bool = False

    def fit(self, X: Any, y: Any) -> Self:
        name, y = getattr(y, "name", None), validate_data(self, y=y, y_numeric=True)
        self._fit(self._columns(X, reset=True)[0], y.astype(float), name, task="regression")
        return self

    def predict(self, X: Any) -> Array:
        columns, n_rows, covers = self._applied(X)
        if covers is None:
            return np.array(self._by_sql(columns)["prediction"].to_numpy(), float)
        values = values_of(self.model_, covers, n_rows)
        for term in self.model_.trend:
            amounts = columns[term.column].to_numpy(zero_copy_only=False).astype(float)
            values += term.slope * term.inputs(amounts)
        return values
