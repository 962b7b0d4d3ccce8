"""Reads a source as examples. SQL surveys the columns, codes the rows and merges equal ones."""

import sys
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from ruleduck.arrays import to_numpy
from ruleduck.errors import InputError, LimitError, counted, listed, quoted
from ruleduck.journal import Journal, LeftOut
from ruleduck.learning import kinds
from ruleduck.learning.columns import (
    MOST_VALUES,
    Survey,
    check_text,
    choose_columns,
    survey,
    usable_names,
)
from ruleduck.learning.conditions import NUMBERS, fresh_prefix, sql_column, sql_value
from ruleduck.learning.examples import Column, Examples
from ruleduck.learning.settings import ExampleSettings
from ruleduck.session import blaming
from ruleduck.settings.resources import in_bytes
from ruleduck.sources.columns import find_column, find_columns
from ruleduck.sources.opening import open_relation
from ruleduck.sources.relation import Relation, keep
from ruleduck.templates import identifier, render
from ruleduck.workspace import open_workspace

# Whole numbers are taken for classes up to this many of them.
FEW_CLASSES = 10
# Wide tables get fewer ranges for each column, since the search pays for every one.
USUAL_BINS, FEWEST_BINS, ALL_BINS = 128, 16, 6400
MOST_KNOWN = 30
WORD_BITS = 63
# Up to this many rows, it is quicker to compare a number with every cut than to plan a bisection.
FEW_ROWS = 30_000
AMPLE_MEMORY = 10**9
LARGEST_TARGET = 1e100


@dataclass(frozen=True)
class Reading:
    examples: Examples
    target: Survey | None
    n_rows: int
    n_skipped_rows: int
    """The rows with no target."""
    notation: dict[str, str]
    """The values of `--decimal` and `--date-order` that the text was found to need."""


def read_examples(
    source: Any,
    settings: ExampleSettings,
    journal: Journal,
    *,
    is_class: bool | None,
    known: Sequence[str] = (),
    with_amounts: bool = False,
) -> Reading:
    """`is_class` says whether the target is a class, or is None to let its values decide."""
    if len(known) > MOST_KNOWN:
        raise LimitError(f"--known is given {len(known)} times; the most is {MOST_KNOWN}")
    journal.starting("Reading rows")
    with (
        open_workspace(settings) as workspace,
        open_relation(source, settings, workspace, journal) as opened,
    ):
        available = opened.columns()
        target = settings.target and find_column(settings.target, available, opened.name)
        names = usable_names(opened, settings, target)
        used = [*names, *filter(None, [target])]
        if not used:
            raise InputError(f"no column of {opened.name} is left to learn from")
        kinds.refuse_nested(opened, used)
        categories = set(find_columns(settings.categorical, available, opened.name))
        if target and is_class is None and (target in categories or kinds.is_named_id(target)):
            is_class = True
        categories |= {name for name in names if kinds.is_identifier(name, opened)}
        if not (settings.allows("cut") or settings.conditions == ("missing",)):
            categories |= set(names)

        if gaps := [name for name in used if name in opened.gaps]:
            journal.notice(f"Some files have no {listed(gaps)}, so it is missing in their rows.")
        mentions = " ".join(known).replace('""', '"').lower()
        needed = list(dict.fromkeys([*used, *(n for n in available if n.lower() in mentions)]))
        relation = opened if _is_columnar(opened) else opened.stored(workspace, needed)
        n_rows = int(workspace.value(f"SELECT count(*) FROM {relation.sql}"))
        if not n_rows:
            raise InputError(f"{opened.name} has no rows to learn from")
        relation, notation = kinds.with_types(relation, needed, n_rows, settings)
        if relation.is_text:  # Read the numbers just once.
            relation = Relation(workspace, opened.name, keep(workspace, f"FROM {relation.sql}"))

        journal.starting("Choosing conditions")
        goal = survey(relation, {target: True}, n_rows, 2)[target] if target else None
        if goal and not goal.n_filled:
            raise InputError(f"the target {quoted(target)} is missing in every row")
        if goal and goal.n_filled < n_rows:
            relation = relation.where(f"{sql_column(goal.name, goal.kind)} IS NOT NULL")
            journal.left_out.append(LeftOut("no_target", n_rows - goal.n_filled))
            journal.notice(f"Skipped {counted(n_rows - goal.n_filled, 'row')} with no target.")
        listing = {name: name in categories for name in names}
        bins = settings.bins or min(max(ALL_BINS // max(len(names), 1), FEWEST_BINS), USUAL_BINS)
        surveys = survey(relation, listing, n_rows, bins)
        meant = [each for each in surveys.values() if each.name not in categories]
        for each in [*meant, *filter(None, [None if is_class else goal])]:
            check_text(relation, each, opened.is_text, settings, journal)
        columns = choose_columns(surveys.values(), categories, journal)
        classes = _classes(goal, is_class, journal) if goal else ()
        if settings.memory_limit and in_bytes(settings.memory_limit) >= AMPLE_MEMORY:
            # The coded rows leave DuckDB while it still holds them, so leave them room.
            workspace.run(f"SET memory_limit = '{in_bytes(settings.memory_limit) // 2}B'")
        examples = _code(
            relation, n_rows, columns, goal, classes, known, with_amounts and not classes
        )
    return Reading(examples, goal, n_rows, n_rows - goal.n_filled if goal else 0, notation)


def _is_columnar(relation: Relation) -> bool:
    """A Parquet file is quicker to scan a column at a time than to copy."""
    return relation.sql.startswith("read_parquet(")


def _classes(target: Survey, is_class: bool | None, journal: Journal) -> Sequence[str]:
    """The target's classes in order, or none if it is a number."""
    name, is_number = quoted(target.name), target.kind in NUMBERS
    if is_class is None:
        is_few = target.is_whole and target.n_values <= FEW_CLASSES
        is_class = not is_number or is_few or target.n_values <= 2
        if is_class and is_number and target.n_values > 2:
            journal.notice(
                f"Took the {target.n_values} values of {name} for classes; if they are amounts, "
                "give --task regression to learn, or --quality mean-shift to subgroups."
            )
    if not is_class:
        if not is_number:
            raise InputError(f"the target {name} holds {quoted(target.common[0])}, not numbers")
        return ()
    if target.names_rows:
        raise InputError(
            f"the target {name} has a different value in nearly every row, so it has no classes; "
            "group its values with --query"
        )
    if target.n_values > MOST_VALUES:
        raise LimitError(
            f"the target {name} has {target.n_values:,} classes; the most is "
            f"{MOST_VALUES:,}, so group them with --query"
        )
    return sorted(target.common, key=float) if is_number else sorted(target.common)


def _code(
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
