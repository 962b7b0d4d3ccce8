"""Rule learners as scikit-learn estimators. They need the extra `ruleduck[sklearn]`.

They take arrays and data frames, with text and missing values as they are. The parameters are the
options of `ruleduck learn`.
"""

from typing import Any, Self

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
from sklearn.utils import check_consistent_length
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_array, check_is_fitted, validate_data

from ruleduck.journal import Journal
from ruleduck.learning.prediction import predicting
from ruleduck.learning.runs import fit_source
from ruleduck.learning.settings import LearnSettings, PredictSettings
from ruleduck.sources.columns import distinct_names

__all__ = ["RuleListClassifier", "RuleListRegressor", "RuleSetClassifier"]

Array = NDArray[Any]


class _RuleEstimator(BaseEstimator):  # type: ignore[misc]
    """After `fit`, `rules_` has the rules, and `model_` prints as text and has `sql()`.

    `notices_` has what the command would have said, such as which columns were left out.
    """

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.string = True
        return tags

    def _columns(self, X: Any, *, reset: bool) -> dict[str, Any]:
        if hasattr(X, "columns") and hasattr(X, "__arrow_c_stream__") and 0 not in X.shape:
            columns = [
                X.iloc[:, at] if hasattr(X, "iloc") else X[name]
                for at, name in enumerate(_names(X))
            ]
        else:
            has_cells_of_any_type = isinstance(X, list) and np.asarray(X).dtype.kind == "U"
            dtype = object if has_cells_of_any_type else None
            X = check_array(X, dtype=dtype, ensure_all_finite=False, estimator=self)
            columns = list(X.T)
        validate_data(self, X, reset=reset, skip_check_array=True)
        default = [f"x{place}" for place in range(len(columns))]
        names = distinct_names(getattr(self, "feature_names_in_", default))
        return dict(zip(names, map(_to_arrow, columns), strict=True))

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

    def _predictions(self, X: Any) -> pa.Table:
        check_is_fitted(self)
        table = pa.table(self._columns(X, reset=False))
        with predicting(self.model_, table, PredictSettings(), {}, copies_input=False) as query:
            return query[0].run(query[1], step="learning/predict")


def _names(frame: Any) -> Any:
    return getattr(frame, "column_names", frame.columns)


def _to_arrow(column: Any) -> Any:
    """NaN is a missing value, and a column of mixed types is text."""
    if not isinstance(column, np.ndarray) and not hasattr(column, "iloc"):
        return pa.chunked_array(column)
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
        columns, y = self._columns(X, reset=True), self._class_values().take(labels)
        self._fit(columns, y, name, model=self._form, task="classification")
        return self

    def _class_values(self) -> pa.Array:
        """Numbers and booleans stay so in the model's SQL. Classes that are floats are whole."""
        kind = self.classes_.dtype.kind
        if kind in "biuf":
            return pa.array(self.classes_.astype(np.int64) if kind == "f" else self.classes_)
        return pa.array(list(map(str, self.classes_)), pa.string())

    def predict(self, X: Any) -> Array:
        import pyarrow.compute as pc

        predicted = self._predictions(X)["prediction"].cast(pa.string())
        names = self._class_values().cast(pa.string())
        return np.asarray(self.classes_[pc.index_in(predicted, names).to_numpy()])

    def predict_proba(self, X: Any) -> Array:
        shares = self._predictions(X).columns[2:-2]
        by_name = dict(zip(self.model_.classes, shares, strict=True))
        names = self._class_values().cast(pa.string()).to_pylist()
        return np.column_stack([by_name[name].to_numpy() for name in names])


class RuleListClassifier(_RuleClassifier):
    """An ordered list of rules, of which the first that holds gives the class.

    >>> RuleListClassifier().fit([[1], [2], [3], [4]] * 10, ["no", "no", "yes", "yes"] * 10).rules_
    ['if x0 <= 2 then y = no', 'y = yes']
    """

    _form = "list"

    def __init__(
        self,
        *,
        heuristic: str = "minority",
        beam: int = LearnSettings.beam,
        max_conditions: int = LearnSettings.max_conditions,
        min_count: int | None = None,
        max_rules: int | None = None,
        no_prune: bool = False,
        bins: int | None = None,
        sample: int = LearnSettings.sample,
        conditions: Any = None,
        categorical: Any = None,
    ) -> None:
        _keep(self, locals())


class RuleSetClassifier(_RuleClassifier):
    """Rules in no order. Those that hold vote with their class counts."""

    _form = "set"

    def __init__(
        self,
        *,
        heuristic: str = "m-estimate",
        m: float | None = None,
        beam: int = LearnSettings.beam,
        max_conditions: int = LearnSettings.max_conditions,
        min_count: int | None = None,
        max_rules: int | None = None,
        no_prune: bool = False,
        bins: int | None = None,
        sample: int = LearnSettings.sample,
        conditions: Any = None,
        categorical: Any = None,
    ) -> None:
        _keep(self, locals())


class RuleListRegressor(RegressorMixin, _RuleEstimator):  # type: ignore[misc]
    """An ordered list of rules, each of which adds a constant to a shared linear trend."""

    def __init__(
        self,
        *,
        no_trend: bool = False,
        beam: int = LearnSettings.beam,
        max_conditions: int = LearnSettings.max_conditions,
        min_count: int | None = None,
        max_rules: int | None = None,
        no_prune: bool = False,
        bins: int | None = None,
        sample: int = LearnSettings.sample,
        conditions: Any = None,
        categorical: Any = None,
    ) -> None:
        _keep(self, locals())

    def fit(self, X: Any, y: Any) -> Self:
        name, y = getattr(y, "name", None), validate_data(self, y=y, y_numeric=True)
        self._fit(self._columns(X, reset=True), y.astype(float), name, task="regression")
        return self

    def predict(self, X: Any) -> Array:
        return np.array(self._predictions(X)["prediction"].to_numpy(), float)


def _keep(estimator: _RuleEstimator, arguments: dict[str, Any]) -> None:
    """scikit-learn reads the parameters from the signature, and their values from attributes."""
    for name in arguments.keys() - {"self"}:
        setattr(estimator, name, arguments[name])
