"""Tests a model's conditions on Arrow columns that need no conversion.

The estimators are called in loops, and starting DuckDB takes a hundred times as long as this.
"""

import operator
from collections.abc import Callable, Mapping
from functools import partial, reduce
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from ruleduck.arrays import Flags, Ints
from ruleduck.learning.conditions import ABOVE, AT_MOST, IN, NUMBERS, Condition, Conjunction
from ruleduck.learning.firing import Cover
from ruleduck.learning.model import Model

Test = Callable[[Condition, Ints], Flags]
TEXT_TYPES = (pa.string(), pa.large_string(), pa.string_view())


def covers_in(model: Model, columns: Mapping[str, pa.Array]) -> list[Cover] | None:
    """None unless each column plainly has the kind that it had in training."""
    tests: dict[str, Test] = {}
    for name, kind in model.columns().items():
        column = columns[name]
        found = getattr(column.type, "value_type", column.type)
        is_whole = pa.types.is_integer(column.type) and not column.null_count
        if kind in NUMBERS and (is_whole or column.type in (pa.float32(), pa.float64())):
            tests[name] = partial(_of_numbers, column.to_numpy(zero_copy_only=False))
        elif (kind == "text" and found in TEXT_TYPES) or (kind, found) == ("boolean", pa.bool_()):
            coded = column.cast(pa.large_string()).dictionary_encode(null_encoding="encode")
            codes = {value: code for code, value in enumerate(coded.dictionary.to_pylist())}
            tests[name] = partial(_of_text, codes, coded.indices.to_numpy())
        else:
            return None

    def covered(conditions: Conjunction, rows: Ints) -> Ints:
        for each in conditions:
            rows = rows.compress(tests[each.column](each, rows))
        return rows

    return [partial(covered, rule.conditions) for rule in model.rules[:-1]]


def _of_numbers(column: NDArray[Any], condition: Condition, rows: Ints) -> Flags:
    cells, values = column[rows], list(map(_number, condition.values))
    if condition.operator in (AT_MOST, ABOVE):
        holds = cells <= values[0]
    else:
        holds = reduce(operator.or_, (cells == each for each in values), np.zeros(len(rows), bool))
    is_negated = condition.operator not in (IN, AT_MOST)
    return np.where(np.isnan(cells), condition.or_missing, holds != is_negated)


def _number(written: str) -> Any:
    """As in SQL, a plain decimal takes the precision of the column that it meets."""
    if "e" in written:
        return np.float64(written)
    return int(written) if written.lstrip("-").isdigit() else float(written)


def _of_text(
    codes: Mapping[str | None, int], column: Ints, condition: Condition, rows: Ints
) -> Flags:
    holds = np.full(len(codes), condition.operator != IN)
    holds[[codes[each] for each in condition.values if each in codes]] = condition.operator == IN
    if None in codes:
        holds[codes[None]] = condition.or_missing
    return holds[column[rows]]
