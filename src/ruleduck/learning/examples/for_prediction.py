"""Reads the columns of new rows as a model knew them, however they are typed or spelt now."""

from collections.abc import Collection

from ruleduck.db.templates import identifier, literal, render
from ruleduck.errors import InputError, quoted
from ruleduck.learning.examples.conditions import NUMBERS, TIMES
from ruleduck.settings.learning import PredictSettings
from ruleduck.settings.source import SourceSettings
from ruleduck.sources import values
from ruleduck.sources.columns import bare, is_named_as_id
from ruleduck.sources.files.cells import cleaned
from ruleduck.sources.missing import filled_column, is_blank, unless_blank
from ruleduck.sources.plain_types import as_fraction
from ruleduck.sources.relation import Relation, comparable, is_time_type, kind_of


def read_as(kind: str, relation: Relation, name: str, settings: SourceSettings) -> str:
    """The SQL for a column, as the kind of number, time or flag that it was in training."""
    if kind in NUMBERS:
        return _as_number(relation, name, settings)
    column = identifier(name)
    if _kind(relation, name) == kind:
        return column
    if kind == "boolean":
        of_number = f"TRY_CAST(TRY_CAST({column} AS DOUBLE) AS BOOLEAN)"
        of_word = f"TRY_CAST(trim({_text(name)}) AS BOOLEAN)"
        return _checked(relation, name, f"coalesce({of_number}, {of_word})", "true or false")
    if kind == "time":
        return _checked(relation, name, f"TRY_CAST({column} AS TIME)", "a time of day")
    return f"CAST({_as_date(relation, name, settings)} AS {TIMES[kind]})"


def _as_number(relation: Relation, name: str, settings: SourceSettings) -> str:
    column = identifier(name)
    found = _kind(relation, name)
    if found == "number":
        return values.numbers(relation, name, settings)
    if found == "text" and is_named_as_id(name):
        # An id that is no number is an unseen one, and so must equal none that a rule names.
        whole = f"TRY_CAST({column} AS BIGINT)"
        if _stray(relation, name, whole) is not None:
            return unless_blank(f"coalesce(TRY_CAST({column} AS DOUBLE), 'infinity')", name)
    of_flag = f"CASE lower({_text(name)}) WHEN 'true' THEN 1 WHEN 'false' THEN 0 END"
    for reading in of_flag, as_fraction(name, settings):
        if _stray(relation, name, reading) is None:
            return reading
    return unless_blank(values.numbers(_filled(relation, name), name, settings), name)


def _as_date(relation: Relation, name: str, settings: SourceSettings) -> str:
    """The SQL for a column as dates or timestamps, whichever it holds."""
    if is_time_type(relation.columns()[name]):
        return identifier(name)
    filled = _filled(relation, name)
    _, stray = values.stray_date(filled, name, settings)
    if stray is not None:
        raise values.misfit(filled, name, stray, "a date")
    cast = values.dates(filled, name, settings)
    return unless_blank(cast.sql, name) if cast else "NULL"


def read_as_text(
    relation: Relation, name: str, named: Collection[str], settings: PredictSettings
) -> str:
    """The SQL for a column of categories, of which the model's rules name these.

    A source may be unable to spell one as the model does: a number has lost the zeros of 007, a
    flag its capitals, and a file's cell its blanks. Such a value gets the model's spelling back.
    Text that could have been spelt so, and never is, may be the model's value or another one.
    """
    found = _kind(relation, name)
    text = comparable(name, "VARCHAR")
    if found == "number":
        text = f"CAST({values.numbers(relation, name, SourceSettings())} AS VARCHAR)"
    may_be_misspelt = found != "text" or relation.is_text
    is_exact = bare(name) in map(bare, settings.keep_text)
    if not named or (is_exact and not may_be_misspelt):
        return text
    sql = render(
        "learning/spellings", rows=relation.sql, text=text, named=list(map(literal, named))
    )
    branches = []
    for row in relation.session.rows(sql):
        met, meant = row["met"], row["meant"]
        lost_spelling = found != "text" or (relation.is_text and met == cleaned(meant))
        if lost_spelling or (settings.ignore_case and not is_exact):
            branches.append(f"WHEN {literal(met)} THEN {literal(meant)}")
        elif not (row["is_present"] or is_exact):
            raise InputError(
                f"column {quoted(name)} holds {quoted(met)} and never {quoted(meant)}, which the "
                "model names; give --ignore-case if they are the same value, or "
                f"--keep-text {quoted(name)} if they are not"
            )
    if not branches:
        return text
    return f"CASE {text} {' '.join(branches)} ELSE {text} END"


def _kind(relation: Relation, name: str) -> str:
    return kind_of(relation.columns()[name])


def _filled(relation: Relation, name: str) -> Relation:
    return filled_column(relation, name) if _kind(relation, name) == "text" else relation


def _text(name: str) -> str:
    return f"CAST({identifier(name)} AS VARCHAR)"


def _stray(relation: Relation, name: str, reading: str) -> object:
    """A value that is not blank, and that this SQL makes NULL."""
    is_unread = f"NOT {is_blank(name)} AND ({reading}) IS NULL"
    return relation.session.value(
        f"SELECT min({_text(name)}) FROM {relation.sql} WHERE {is_unread}"
    )


def _checked(relation: Relation, name: str, reading: str, needed: str) -> str:
    """The SQL of a reading, once it is known to fit every value that is not blank."""
    if (stray := _stray(relation, name, reading)) is not None:
        raise values.misfit(relation, name, stray, needed)
    return unless_blank(reading, name)
