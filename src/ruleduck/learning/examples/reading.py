"""Reads a source as examples: settles its columns and its target, and has the rows coded."""

from collections.abc import Iterable, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, replace

from ruleduck.db.workspace import open_workspace
from ruleduck.errors import InputError, LimitError, counted, listed, quoted
from ruleduck.journal import Journal, LeftOut
from ruleduck.learning.examples import kinds
from ruleduck.learning.examples.coded import Examples
from ruleduck.learning.examples.coding import code_rows
from ruleduck.learning.examples.columns import (
    MOST_VALUES,
    Survey,
    check_text,
    choose_columns,
    is_serial_number,
    look_of,
    survey,
    usable_names,
)
from ruleduck.learning.examples.conditions import NUMBERS, sql_column
from ruleduck.settings.learning import ExampleSettings
from ruleduck.settings.resources import in_bytes
from ruleduck.sources.columns import find_column, find_columns, is_code
from ruleduck.sources.relation import NESTED_TYPE, Relation, keep, planning
from ruleduck.sources.source import Source

# Whole numbers are taken for classes up to this many of them.
FEW_CLASSES = 10
# Wide tables get fewer ranges for each column, since the search pays for every one.
USUAL_BINS, FEWEST_BINS, ALL_BINS = 128, 16, 6400
MOST_COLUMNS, MOST_KNOWN = 10_000, 30
AMPLE_MEMORY = 10**9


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
    source: Source,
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
        source.open(settings, workspace, journal) as unread,
        ExitStack() as stack,
    ):
        opened = unread.outline
        available = opened.columns()
        target = settings.target and find_column(settings.target, available, opened.name)
        names = usable_names(opened, settings, target)
        used = [*names, *filter(None, [target])]
        _check_columns(opened, used)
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
        relation = unread.read_by_column(workspace, needed)
        stack.enter_context(planning(workspace, len(needed)))
        n_rows = int(workspace.value(f"SELECT count(*) FROM {relation.sql}"))
        if not n_rows:
            raise InputError(f"{opened.name} has no rows to learn from")
        relation, notation = kinds.with_types(relation, needed, n_rows, settings)
        if relation.is_text:  # Read the numbers just once.
            relation = Relation(workspace, opened.name, keep(workspace, f"FROM {relation.sql}"))

        journal.starting("Choosing conditions")
        goal = survey(relation, {target: True}, n_rows, 2)[target] if target else None
        if goal and not is_class and not opened.is_text and _hold_amounts([goal], settings):
            relation, notation = _read_text(relation, [goal.name], n_rows, settings, journal)
            goal = survey(relation, {goal.name: True}, n_rows, 2)[goal.name]
        if goal and not goal.n_filled:
            raise InputError(f"the target {quoted(target)} is missing in every row")
        if goal and goal.n_filled < n_rows:
            relation = relation.where(f"{sql_column(goal.name, goal.kind)} IS NOT NULL")
            journal.left_out.append(LeftOut("no_target", n_rows - goal.n_filled))
            journal.notice(f"Skipped {counted(n_rows - goal.n_filled, 'row')} with no target.")
        if goal and not is_class:
            check_text(relation, goal, opened.is_text, settings, journal)
        classes = _classes(goal, is_class, journal) if goal else ()
        listing = {name: name in categories for name in names}
        bins = settings.bins or min(max(ALL_BINS // max(len(names), 1), FEWEST_BINS), USUAL_BINS)
        surveys = survey(relation, listing, n_rows, bins)
        free = [each for each in surveys.values() if each.name not in categories]
        if not opened.is_text and (amounts := _hold_amounts(free, settings)):
            relation, found = _read_text(relation, amounts, n_rows, settings, journal)
            notation |= found
            surveys |= survey(relation, dict.fromkeys(amounts, False), n_rows, bins)
        for each in surveys.values():
            if each.name not in categories:
                check_text(relation, each, opened.is_text, settings, journal)
            if is_serial_number(each) and each.name not in settings.column:
                categories.add(each.name)
        columns = choose_columns(surveys.values(), categories, journal)
        if settings.memory_limit and in_bytes(settings.memory_limit) >= AMPLE_MEMORY:
            # The coded rows leave DuckDB while it still holds them, so leave them room.
            workspace.run(f"SET memory_limit = '{in_bytes(settings.memory_limit) // 2}B'")
        examples = code_rows(
            relation, n_rows, columns, goal, classes, known, with_amounts and not classes
        )
    return Reading(examples, goal, n_rows, n_rows - goal.n_filled if goal else 0, notation)


def _hold_amounts(columns: Iterable[Survey], settings: ExampleSettings) -> list[str]:
    """The columns of text that plainly hold numbers or dates, and are not named as codes."""
    return [each.name for each in columns if look_of(each, settings) and not is_code(each.name)]


def _read_text(
    relation: Relation,
    names: Sequence[str],
    n_rows: int,
    settings: ExampleSettings,
    journal: Journal,
) -> tuple[Relation, dict[str, str]]:
    """Read these columns of a database or a data frame as those of a text file are read."""
    typed, notation = kinds.with_types(replace(relation, is_text=True), names, n_rows, settings)
    types = typed.columns()
    if read := [name for name in names if types[name] != "VARCHAR"]:
        journal.notice(f"Read the text in {listed(read)} as numbers or dates; see --keep-text.")
    return replace(typed, is_text=relation.is_text), notation


def _check_columns(relation: Relation, names: Sequence[str]) -> None:
    if not names:
        raise InputError(f"no column of {relation.name} is left to learn from")
    if len(names) > MOST_COLUMNS:
        raise LimitError(
            f"{relation.name} has {len(names):,} columns to learn from; the most is "
            f"{MOST_COLUMNS:,}, so choose some with --column"
        )
    types = relation.columns()
    if nested := [name for name in names if NESTED_TYPE.fullmatch(types[name])]:
        raise InputError(
            f"{listed(nested)} of {relation.name} holds lists or records, not single values; "
            "give --ignore-column, or take them apart with --query"
        )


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
