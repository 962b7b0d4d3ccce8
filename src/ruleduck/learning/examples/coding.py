"""Turns rows into examples. SQL gives each cell a code, and merges the rows that are then equal."""

import sys
from collections.abc import Sequence
from typing import Any

import numpy as np

from ruleduck.arrays import to_numpy
from ruleduck.db.session import blaming
from ruleduck.db.templates import identifier, render
from ruleduck.errors import InputError, quoted
from ruleduck.learning.examples.coded import Column, Examples
from ruleduck.learning.examples.columns import Survey
from ruleduck.learning.examples.conditions import NUMBERS, fresh_prefix, sql_column, sql_value
from ruleduck.sources.relation import Relation

WORD_BITS = 63
# Up to this many rows, it is quicker to compare a number with every cut than to plan a bisection.
FEW_ROWS = 30_000
LARGEST_TARGET = 1e100


def code_rows(
    relation: Relation,
    n_rows: int,
    columns: Sequence[Column],
    target: Survey | None,
    classes: Sequence[str],
    known: Sequence[str],
    with_amounts: bool,
) -> Examples:
    for condition in known:
        relation.queried(f"SELECT 1 FROM {relation.sql} WHERE (\n{condition}\n)", "--known")
    coded = list(columns)
    if target and classes:
        coded.append(Column(target.name, target.kind, False, tuple(classes)))
    amounts = [
        place
        for place, each in enumerate(columns)
        if with_amounts and each.is_ordered and each.kind in NUMBERS
    ]
    slots, types = _slots(coded), relation.columns()
    sql = render(
        "learning/code",
        rows=relation.sql,
        columns=[
            {
                "sql": sql_column(each.name, each.kind),
                "is_ordered": each.is_ordered,
                "is_listed": n_rows <= FEW_ROWS and _has_plain_cuts(each, types[each.name]),
                "literals": [
                    sql_value(each.kind if each.is_ordered else "text", value)
                    for value in each.values
                ],
                "word": word,
                "unit": 1 << shift,
            }
            for each, (word, shift, _) in zip(coded, slots, strict=True)
        ],
        words=sorted({word for word, _, _ in slots}),
        number=identifier(target.name) if target and not classes else None,
        known=known,
        cut=f"{fresh_prefix(types)}cut",
        amounts=amounts,
    )
    relation.session.run("SET preserve_insertion_order = true")
    with blaming(f"cannot read {relation.name}"):
        table = relation.session.run(sql, step="learning/code")

    def array(name: str) -> Any:
        """Takes a column out of the table, so that it is not held twice."""
        nonlocal table
        column, table = table[name], table.drop_columns(name)
        return to_numpy(column)

    code_type = np.min_scalar_type(max((column.n_codes for column in coded), default=0))
    codes = np.empty((len(coded), len(table)), code_type)
    for line, (word, shift, n_bits) in zip(codes, slots, strict=True):
        if shift == 0:
            packed = array(f"word{word}")
        line[:] = (packed >> shift) & ((1 << n_bits) - 1)
    numbers = array("number") if target and not classes else None
    if target and numbers is not None and not np.abs(numbers).max() < LARGEST_TARGET:
        raise InputError(
            f"the target {quoted(target.name)} holds {numbers[np.abs(numbers).argmax()]}, which "
            "has no useful mean; leave such rows out with --where"
        )
    return Examples(
        columns,
        codes[: len(columns)],
        weights=array("weight"),
        labels=codes[-1].astype(np.int16) - 1 if classes else np.zeros(codes.shape[1], np.int16),
        classes=classes,
        numbers=numbers,
        strata=np.unique(array("stratum"), return_inverse=True)[1] if known else None,
        amounts={place: array(f"amount{place}") for place in amounts},
    )


def _has_plain_cuts(column: Column, type_name: str) -> bool:
    """Whether its cuts, read as doubles, split the rows just as they will in the model's SQL."""
    is_number = column.is_ordered and column.kind in NUMBERS and type_name != "FLOAT"
    return is_number and all(len(cut) <= sys.float_info.dig for cut in column.values)


def _slots(columns: Sequence[Column]) -> list[tuple[int, int, int]]:
    """Each column's word, first bit and width. Words group and sort faster than many codes."""
    slots, word, shift = [], 0, 0
    for column in columns:
        n_bits = (column.n_codes - 1).bit_length()
        if shift + n_bits > WORD_BITS:
            word, shift = word + 1, 0
        slots.append((word, shift, n_bits))
        shift += n_bits
    return slots
