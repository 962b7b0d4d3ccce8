"""Turns rows into examples. SQL gives each cell a code, and merges the rows that are then equal."""

import sys
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from ruleduck.arrays import Floats, to_numpy
from ruleduck.db.session import blaming
from ruleduck.db.templates import identifier, render
from ruleduck.errors import InputError, quoted
from ruleduck.learning.examples.coded import Column, Examples
from ruleduck.learning.examples.conditions import NUMBERS, fresh_prefix, sql_column, sql_value
from ruleduck.learning.examples.survey import Survey
from ruleduck.sources.relation import Relation

WORD_BITS = 63
# Up to this many rows, it is quicker to compare a number with every cut than to plan a bisection.
FEW_ROWS = 30_000
LARGEST_TARGET = 1e100


class Slot(NamedTuple):
    """Where a column's code lies. Codes are packed into words, which group and sort faster."""

    word: int
    first_bit: int
    n_bits: int


class _CodedTable:
    """What the SQL gave. Each column is taken out as it is read, so that none is held twice."""

    def __init__(self, table: pa.Table) -> None:
        self._table = table

    def take(self, name: str) -> NDArray[Any]:
        column = self._table[name]
        self._table = self._table.drop_columns(name)
        return to_numpy(column)

    def take_codes(self, columns: Sequence[Column]) -> NDArray[Any]:
        """Unpack the words, into a line of codes for each column."""
        code_type = np.min_scalar_type(max((column.n_codes for column in columns), default=0))
        codes = np.empty((len(columns), len(self._table)), code_type)
        for line, slot in zip(codes, _slots(columns), strict=True):
            if slot.first_bit == 0:
                word = self.take(f"word{slot.word}")
            line[:] = (word >> slot.first_bit) & ((1 << slot.n_bits) - 1)
        return codes


def code_rows(
    relation: Relation,
    n_rows: int,
    columns: Sequence[Column],
    target: Survey | None,
    classes: Sequence[str],
    known: Sequence[str],
    *,
    with_amounts: bool,
) -> Examples:
    """The rows as examples. With `with_amounts`, they also keep their numbers as they are."""
    for condition in known:  # This refuses one that is not a condition on these rows.
        relation.queried(f"SELECT 1 FROM {relation.sql} WHERE (\n{condition}\n)", "--known")
    # A class is coded as one more column.
    coded = list(columns)
    if target and classes:
        coded.append(Column(target.name, target.kind, is_ordered=False, values=tuple(classes)))
    numeric_target = target.name if target and not classes else None
    amounts = [place for place, each in enumerate(columns) if with_amounts and _is_amount(each)]

    sql = _coding_sql(relation, n_rows, coded, numeric_target, known, amounts)
    relation.session.run("SET preserve_insertion_order = true")
    with blaming(f"cannot read {relation.name}"):
        table = _CodedTable(relation.session.run(sql, step="learning/code"))

    codes = table.take_codes(coded)
    weights = table.take("weight")
    # Code 0 is a missing value, so the first class has code 1.
    labels = codes[-1].astype(np.int16) - 1 if classes else np.zeros(len(weights), np.int16)
    numbers = strata = None
    if numeric_target:
        numbers = table.take("number")
        _refuse_huge(numbers, numeric_target)
    if known:
        _, strata = np.unique(table.take("stratum"), return_inverse=True)
    return Examples(
        columns,
        codes[: len(columns)],
        weights=weights,
        labels=labels,
        classes=classes,
        numbers=numbers,
        strata=strata,
        amounts={place: table.take(f"amount{place}") for place in amounts},
    )


def _coding_sql(
    relation: Relation,
    n_rows: int,
    columns: Sequence[Column],
    numeric_target: str | None,
    known: Sequence[str],
    amounts: Sequence[int],
) -> str:
    types = relation.columns()
    slots = _slots(columns)
    described = []
    for column, slot in zip(columns, slots, strict=True):
        kind_of_values = column.kind if column.is_ordered else "text"
        described.append(
            {
                "sql": sql_column(column.name, column.kind),
                "is_ordered": column.is_ordered,
                "is_listed": n_rows <= FEW_ROWS and _has_plain_cuts(column, types[column.name]),
                "literals": [sql_value(kind_of_values, value) for value in column.values],
                "word": slot.word,
                "unit": 1 << slot.first_bit,
            }
        )
    return render(
        "learning/code",
        rows=relation.sql,
        columns=described,
        words=sorted({slot.word for slot in slots}),
        number=identifier(numeric_target) if numeric_target else None,
        known=known,
        cut=f"{fresh_prefix(types)}cut",
        amounts=amounts,
    )


def _refuse_huge(numbers: Floats, target: str) -> None:
    largest = numbers[np.abs(numbers).argmax()]
    if not abs(largest) < LARGEST_TARGET:
        raise InputError(
            f"the target {quoted(target)} holds {largest}, which has no useful mean; "
            "leave such rows out with --where"
        )


def _is_amount(column: Column) -> bool:
    return column.is_ordered and column.kind in NUMBERS


def _has_plain_cuts(column: Column, type_name: str) -> bool:
    """Whether its cuts, read as doubles, split the rows just as they will in the model's SQL."""
    if not _is_amount(column) or type_name == "FLOAT":
        return False
    return all(len(cut) <= sys.float_info.dig for cut in column.values)


def _slots(columns: Sequence[Column]) -> list[Slot]:
    slots = []
    word = first_bit = 0
    for column in columns:
        n_bits = (column.n_codes - 1).bit_length()
        if first_bit + n_bits > WORD_BITS:
            word += 1
            first_bit = 0
        slots.append(Slot(word, first_bit, n_bits))
        first_bit += n_bits
    return slots
