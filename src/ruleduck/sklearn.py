"""Rule learners as scikit-learn estimators. They need the extra `ruleduck[sklearn]`.

They take arrays and data frames, with text and missing values as they are. The parameters are the
options of `ruleduck learn`.
"""

from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
from sklearn.utils import check_consistent_length
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_array, check_is_fitted, validate_data

from ruleduck.journal import Journal
from ruleduck.learning.models.model import Model
from ruleduck.learning.models.sql_prediction import predicted
from ruleduck.learning.pipeline import fit_source
from ruleduck.settings.learning import ConditionKinds, LearnSettings, ListHeuristic, SetHeuristic
from ruleduck.settings.options import Names
from ruleduck.sources.columns import distinct_names
from ruleduck.sources.source import PythonData

__all__ = ["RuleListClassifier", "RuleListRegressor", "RuleSetClassifier"]

Array = NDArray[Any]
# How Python, NumPy and pandas write a missing value.
MISSING_AS_TEXT = ("None", "nan", "<NA>")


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
    conditions: ConditionKinds | None = None
    categorical: Names | None = None

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.string = True
        return tags

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "model_")

    def _start_fit(self, y: Any, **checks: bool) -> tuple[object, Array]:
        """Return the target's name, if it has one, and its checked values."""
        self.__dict__.pop("model_", None)  # A fit that fails must not leave an earlier one's model.
        return getattr(y, "name", None), validate_data(self, y=y, **checks)

    def _checked(self, X: Any, *, is_fitting: bool) -> Any:
        """Check X as scikit-learn does, but leave a frame as it is, with its columns' types."""
        is_frame = hasattr(X, "columns") and hasattr(X, "__arrow_c_stream__") and 0 not in X.shape
        if not is_frame:
            # If any cell of a list is text, NumPy would turn the numbers into text too.
            has_text = isinstance(X, list) and np.asarray(X).dtype.kind == "U"
            dtype = object if has_text else None
            X = check_array(X, dtype=dtype, ensure_all_finite=False, estimator=self)
        validate_data(self, X, reset=is_fitting, skip_check_array=True)
        return X

    def _names(self, X: Any) -> list[str]:
        numbered = [f"x{place}" for place in range(X.shape[1])]
        return list(distinct_names(getattr(self, "feature_names_in_", numbered)))

    def _training_columns(self, X: Any) -> dict[str, pa.Array]:
        X = self._checked(X, is_fitting=True)
        return {name: _column(X, place) for place, name in enumerate(self._names(X))}

    def _fit(self, columns: dict[str, Any], y: Any, name: object, **fixed: str) -> None:
        """Learn `model_`. The `fixed` options are those that make each estimator what it is."""
        check_consistent_length(next(iter(columns.values())), y)
        *_, target = distinct_names([*columns, name if isinstance(name, str) else "y"])
        # A grid search hands over NumPy's own booleans and numbers.
        given = {
            parameter: value.item() if isinstance(value, np.generic) else value
            for parameter, value in self.get_params().items()
        }
        options = given | fixed | {"target": target, "column": list(columns)}
        table = pa.table(columns | {target: y})
        journal = Journal()
        _, fit = fit_source(PythonData(table), LearnSettings.from_keywords(options), journal)
        self.model_ = fit.model
        self.rules_ = self.model_.rule_texts()
        self.notices_ = journal.notices

    def _rows(self, X: Any) -> pa.Table:
        """Return new rows, with only the columns that the model reads."""
        check_is_fitted(self)
        X = self._checked(X, is_fitting=False)
        needed = self.model_.columns()
        names = enumerate(self._names(X))
        columns = {name: _column(X, place) for place, name in names if name in needed}
        # A model with only a default reads no column, but still predicts for each row.
        return pa.table(columns or {"row": pa.nulls(X.shape[0])})


def _column(X: Any, place: int) -> pa.Array:
    if isinstance(X, np.ndarray):
        column = _to_arrow(X[:, place])
    elif hasattr(X, "iloc"):  # pandas
        column = _to_arrow(X.iloc[:, place])
    else:  # Arrow has its names in `column_names`, and Polars in `columns`.
        names = getattr(X, "column_names", X.columns)
        column = pa.chunked_array(X[names[place]])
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
    return pa.array([None if text in MISSING_AS_TEXT else text for text in map(str, column)])


class _RuleClassifier(ClassifierMixin, _RuleEstimator):  # type: ignore[misc]
    _form: str

    def fit(self, X: Any, y: Any) -> Self:
        name, y = self._start_fit(y)
        if y.dtype == object and any(each is None for each in y):
            raise ValueError("y has missing values; leave those rows out")
        check_classification_targets(y)
        columns = self._training_columns(X)
        self.classes_, places_in_y = np.unique(y, return_inverse=True)
        y = self._class_values().take(places_in_y)
        self._fit(columns, y, name, model=self._form, task="classification")
        self._numbered_model = self._with_numbered_classes()
        return self

    def _with_numbered_classes(self) -> Model:
        """Return the model with each class renamed to its place in `classes_`.

        Its predictions then lead back to the user's own values, whatever type those have.
        """
        names = self._class_values().cast(pa.string()).to_pylist()
        places = {name: place for place, name in enumerate(names)}
        numbers = tuple(str(places[name]) for name in self.model_.classes)
        return replace(self.model_, classes=numbers, target_kind="number")

    def _class_values(self) -> pa.Array:
        """Numbers and booleans stay so in the model's SQL. Classes that are floats are whole."""
        kind = self.classes_.dtype.kind
        if kind == "f":
            return pa.array(self.classes_.astype(np.int64))
        if kind in "biu":  # Booleans, and signed and unsigned integers.
            return pa.array(self.classes_)
        return pa.array(list(map(str, self.classes_)), pa.string())

    def predict(self, X: Any) -> Array:
        rows = self._rows(X)
        places = predicted(self._numbered_model, rows)["prediction"].to_numpy()
        return np.asarray(self.classes_[places])

    def predict_proba(self, X: Any) -> Array:
        rows = self._rows(X)
        shares = predicted(self._numbered_model, rows, as_shares=True)
        places = range(len(self.classes_))
        return np.column_stack([shares[f"probability_{place}"].to_numpy() for place in places])


@dataclass(kw_only=True, eq=False, repr=False)
class RuleListClassifier(_RuleClassifier):
    """An ordered list of rules, of which the first that holds gives the class.

    >>> RuleListClassifier().fit([[1], [2], [3], [4]] * 10, ["no", "no", "yes", "yes"] * 10).rules_
    ['if x0 <= 2 then y = no', 'y = yes']
    """

    _form = "list"

    heuristic: ListHeuristic = "minority"


@dataclass(kw_only=True, eq=False, repr=False)
class RuleSetClassifier(_RuleClassifier):
    """Rules in no order. Those that hold vote with their class counts."""

    _form = "set"

    heuristic: SetHeuristic = "m-estimate"
    m: float | None = None


@dataclass(kw_only=True, eq=False, repr=False)
class RuleListRegressor(RegressorMixin, _RuleEstimator):  # type: ignore[misc]
    """An ordered list of rules, each of which adds a constant to a shared linear trend."""

    no_trend: bool = False

    def fit(self, X: Any, y: Any) -> Self:
        name, y = self._start_fit(y, y_numeric=True)
        self._fit(self._training_columns(X), y.astype(float), name, task="regression")
        return self

    def predict(self, X: Any) -> Array:
        rows = self._rows(X)
        return np.array(predicted(self.model_, rows)["prediction"].to_numpy(), float)
