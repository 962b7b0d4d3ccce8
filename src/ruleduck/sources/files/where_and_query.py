"""Applies `--query` and `--where` to files, whose numbers and dates may still be text.

A column that the SQL names gets the type that all its values have. But digits can be a code as
well as a number, and only the text of a time with a zone shows the day that it was there. So these
two stay text where the SQL treats them as text, as in `invoice LIKE '5%' AND quantity > 0`.
"""

import re
from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

from ruleduck.db import quirks
from ruleduck.db.session import Session
from ruleduck.db.templates import identifier
from ruleduck.errors import InputError, StepError, listed, quoted
from ruleduck.settings.source import SourceSettings
from ruleduck.sources import user_sql, values
from ruleduck.sources.columns import is_code
from ruleduck.sources.missing import missing_words
from ruleduck.sources.relation import PLAIN_NUMBER, Relation
from ruleduck.sources.unread import FileScan, Scan, Unread

# What the user's SQL calls the files.
TABLE = "data"
MAY_STAY_TEXT = ("BIGINT", values.ZONED)
DATE_START = re.compile(r"\d{4}-\d\d")


@dataclass(frozen=True, kw_only=True)
class _FilteredText(Unread):
    """Text whose `--where` waits until it is known which columns are needed."""

    files: FileScan
    settings: SourceSettings

    def read(
        self, workspace: Session, names: Sequence[str] = (), codes: Collection[str] = ()
    ) -> Relation:
        if names:
            named = named_columns(self.settings, self.outline.columns())
            needed = list(dict.fromkeys([*names, *named]))
            rows = self.files.read(workspace, needed, set(codes).difference(named))
        else:
            rows = self.files.read(workspace)
        return Scan(_filtered_text(rows, self.settings)).read(workspace, names, codes)

    def nested(self, rows: Relation) -> Unread:
        return self.files.nested(rows)


def apply(files: FileScan, settings: SourceSettings) -> Unread:
    """The SQL sees the files as `data`, with types for the columns that it names."""
    if settings.query is None and settings.where is None:
        return files
    if not files.outline.is_text:
        chosen = _filtered(files.outline, {}, settings)
        is_table = files.is_table and settings.query is None
        return replace(files.with_rows(chosen, is_table), is_ordered=False)
    workspace = files.outline.session
    if may_read_any_column(workspace, settings):
        return Scan(_filtered_text(files.read(workspace), settings))
    return _FilteredText(files.outline, files=files, settings=settings)


def named_columns(settings: SourceSettings, columns: Collection[str]) -> list[str]:
    """Those of the columns that `--query` or `--where` names."""
    return user_sql.named_columns(f"{settings.query or ''}\n{settings.where or ''}", columns)


def possible_rows(
    parts: Relation, names: Sequence[str], wanted: str, settings: SourceSettings
) -> list[Any]:
    """The column `wanted` of those parts of a source that `--where` may keep rows of.

    `parts` has a row for each, and the columns with these `names` are the same throughout a part.
    """
    session = parts.session
    condition = settings.where and user_sql.part_about(session, settings.where, names)
    # A fault in the condition is better reported where it meets all the columns.
    with suppress(InputError, StepError):
        if condition and parts.is_text:
            cleaned = parts.without(missing_words(settings))
            return _column_of(_filtered_text(cleaned, replace(settings, where=condition)), wanted)
        if condition:
            return _column_of(parts.where(condition), wanted)
    return _column_of(parts, wanted)


def _column_of(rows: Relation, name: str) -> list[Any]:
    return list(rows.fetch(f"SELECT {identifier(name)} FROM {rows.sql}")[0].to_pylist())


def may_read_any_column(session: Session, settings: SourceSettings) -> bool:
    """Whether `--query` or `--where` may need columns that it does not name."""
    if settings.query is not None or named_columns(settings, [TABLE]):
        return True
    uses = user_sql.uses(session, None, settings.where)
    return uses.has_wildcard or not uses.is_parsed


def _filtered_text(relation: Relation, settings: SourceSettings) -> Relation:
    named = named_columns(settings, relation.columns())
    casts = _casts(relation, named, settings)
    try:
        return _filtered(relation, {name: cast.sql for name, cast in casts.items()}, settings)
    except InputError as error:
        # DuckDB's message names the types that do not fit, but not where they came from.
        if quirks.is_type_mismatch(error):
            for name in named:
                values.refuse_stray_text(relation, name, settings)
        if suspects := [name for name, cast in casts.items() if cast.type in str(error)]:
            raise InputError(
                f"{error}; {listed(suspects)} held only numbers or dates, so give --keep-text "
                "for a column that is meant as text"
            ) from error
        raise


def _casts(
    relation: Relation, named: Sequence[str], settings: SourceSettings
) -> dict[str, values.Cast]:
    """The type in which the SQL sees each column that it names, unless that is text."""
    uses = user_sql.uses(relation.session, settings.query, settings.where)
    possible = values.casts(relation, named, settings)
    casts = {}
    for name in named:
        cast = possible.get(name)
        if cast is None or cast.type in ("BIGINT", "DOUBLE"):
            _refuse_comparing_with_dates(relation, name, uses, settings)
        if cast is None:
            if _is_empty(relation, name):  # An empty column can be compared with anything.
                casts[name] = values.Cast("NULL", "NULL")
        elif not _stays_text(name, cast, uses):
            casts[name] = cast
    return casts


def _stays_text(name: str, cast: values.Cast, uses: user_sql.Uses) -> bool:
    if cast.type not in MAY_STAY_TEXT:
        return False
    if name.lower() in uses.as_text:
        return True
    # `sku != 'POST'` must also work on a day when every sku is digits.
    compared_with = uses.compared_with[name.lower()]
    is_number = _is_plain_number if is_code(name) else _is_number
    return cast.type == "BIGINT" and not all(map(is_number, compared_with))


def _is_plain_number(text: str) -> bool:
    """The code 007 is not the code 7, though the hour 07 is the hour 7."""
    return bool(PLAIN_NUMBER.fullmatch(text))


def _is_number(text: str) -> bool:
    return bool(re.fullmatch(r"\s*[-+]?\d+(\.\d*)?\s*", text))


def _is_empty(relation: Relation, name: str) -> bool:
    return not relation.session.value(f"SELECT count({identifier(name)}) FROM {relation.sql}")


def _refuse_comparing_with_dates(
    relation: Relation, name: str, uses: user_sql.Uses, settings: SourceSettings
) -> None:
    """Refuse to take text for a date. As text, 25/01/2026 would come after 2026-02-01."""
    if name in settings.keep_text or relation.columns()[name] != "VARCHAR":
        return
    meets_date = any(map(DATE_START.match, uses.compared_with[name.lower()]))
    if uses.is_parsed and not meets_date:
        return
    n_dates, stray = values.stray_date(relation, name, settings)
    # Where the comparisons are unknown, a column that has some dates may be in one.
    if stray and (meets_date or n_dates):
        raise InputError(
            f"column {quoted(name)} of {relation.name} holds {quoted(stray)}, which is no date; "
            "correct it, or give --missing if it stands for none, or --keep-text to compare text"
        )


def _filtered(relation: Relation, casts: Mapping[str, str], settings: SourceSettings) -> Relation:
    columns = {name: identifier(name) for name in relation.columns()}
    data = relation.select({**columns, **casts})
    relation.session.run(f"CREATE OR REPLACE TEMP VIEW {TABLE} AS FROM {data.sql}")
    if settings.query is not None:
        return replace(relation.queried(settings.query), name="the query").where(settings.where)
    # A condition only chooses rows: what comes out is spelled as it is in the file.
    spelled = {f"{name} as written": columns[name] for name in casts}
    both = relation.select({**columns, **casts, **spelled})
    chosen = replace(both, sql=f"{both.sql} AS {TABLE}").where(settings.where)
    return chosen.select(columns | {name: identifier(f"{name} as written") for name in casts})
