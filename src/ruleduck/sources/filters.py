"""Applies `--query` and `--where` to files, whose numbers and dates may still be text."""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import chain, combinations, islice

from ruleduck.db import quirks
from ruleduck.db.session import Session
from ruleduck.db.templates import identifier
from ruleduck.errors import InputError, quoted
from ruleduck.settings.source import SourceSettings
from ruleduck.sources import values
from ruleduck.sources.relation import Relation
from ruleduck.sources.unread import FileScan, Scan, Unread

MOST_ATTEMPTS = 32
# With one of these, SQL may read columns that it does not name.
ANY_COLUMN = re.compile(r"(?i)[*#]|\b(columns|data)\b")


@dataclass(frozen=True, kw_only=True)
class _FilteredText(Unread):
    """Text whose `--where` waits until it is known which columns are needed."""

    files: FileScan
    settings: SourceSettings

    def read(
        self, workspace: Session, names: Sequence[str] = (), codes: Collection[str] = ()
    ) -> Relation:
        if names:
            condition = str(self.settings.where)
            named = [name for name in self.outline.columns() if mentions(condition, name)]
            needed = list(dict.fromkeys([*names, *named]))
            rows = self.files.read(workspace, needed, set(codes).difference(named))
        else:
            rows = self.files.read(workspace)
        return Scan(_apply(rows, self.settings)).read(workspace, names, codes)

    def nested(self, rows: Relation) -> Unread:
        return self.files.nested(rows)


def apply(files: FileScan, settings: SourceSettings) -> Unread:
    """The SQL sees the files as `data`, with types for the columns that it names."""
    if settings.query is None and settings.where is None:
        return files
    if not files.outline.is_text:
        chosen = _filtered(files.outline, {}, settings)
        return replace(files, outline=chosen, is_ordered=False, is_columnar=False)
    workspace = files.outline.session
    if settings.query or ANY_COLUMN.search(str(settings.where)):
        return Scan(_apply(files.read(workspace), settings))
    return _FilteredText(files.outline, files=files, settings=settings)


def _apply(relation: Relation, settings: SourceSettings) -> Relation:
    casts: dict[str, values.Cast] = {}
    if relation.is_text:
        sql = f"{settings.query or ''} {settings.where or ''}"
        mentioned = [name for name in relation.columns() if mentions(sql, name)]
        casts = values.casts(relation, mentioned, settings)
        for name in set(mentioned) - set(casts):  # An empty column can be compared with anything.
            if not relation.session.value(f"SELECT count({identifier(name)}) FROM {relation.sql}"):
                casts[name] = values.Cast("NULL", "NULL")
        for name in mentioned:
            is_date = name in casts and casts[name].type not in ("BIGINT", "DOUBLE")
            if not is_date and _compares_with_date(sql, name) and name not in settings.keep_text:
                _refuse_text_for_dates(relation, name, settings)

    errors = []
    for attempt in islice(_with_fewer_casts(casts), MOST_ATTEMPTS):
        try:
            return _filtered(relation, attempt, settings)
        except InputError as error:
            errors.append(error)
    for name in mentioned if relation.is_text and quirks.is_type_mismatch(errors[0]) else ():
        values.refuse_stray_text(relation, name, settings)
    raise errors[0]


def mentions(sql: str, column: str) -> bool:
    name = re.escape(column.replace('"', '""'))
    return bool(re.search(rf"(?<![\w']){name}(?![\w'])", sql, re.IGNORECASE))


def _compares_with_date(sql: str, column: str) -> bool:
    name, date = re.escape(column.replace('"', '""')), r"'\d{4}-\d\d[^']*'"
    either_way = rf'{name}"?\s*([<>=!]+|between|in\s*\()\s*{date}|{date}\s*[<>=!]+\s*"?{name}'
    return bool(re.search(either_way, sql, re.IGNORECASE))


def _refuse_text_for_dates(relation: Relation, name: str, settings: SourceSettings) -> None:
    """As text, 25/01/2026 would come after 2026-02-01."""
    if relation.columns()[name] == "VARCHAR" and (
        stray := values.stray_date(relation, name, settings)[1]
    ):
        raise InputError(
            f"column {quoted(name)} of {relation.name} holds {quoted(stray)}, which is no date; "
            "correct it, or give --missing if it stands for none, or --keep-text to compare text"
        )


def _with_fewer_casts(casts: Mapping[str, values.Cast]) -> Iterator[dict[str, str]]:
    """Digits can be a code or a number: `invoice LIKE '5%' AND quantity > 0` needs one of each.

    A time with a zone can be text too, as only its text shows the day that it was there.
    """
    either = [name for name, cast in casts.items() if cast.type in ("BIGINT", values.ZONED)]
    sizes = range(len(either) + 1)
    for as_text in chain.from_iterable(combinations(either, size) for size in sizes):
        yield {name: cast.sql for name, cast in casts.items() if name not in as_text}


def _filtered(relation: Relation, casts: Mapping[str, str], settings: SourceSettings) -> Relation:
    columns = {name: identifier(name) for name in relation.columns()}
    data = relation.select({**columns, **casts})
    relation.session.run(f"CREATE OR REPLACE TEMP VIEW data AS FROM {data.sql}")
    if settings.query is not None:
        return replace(relation.queried(settings.query), name="the query").where(settings.where)
    # A condition only chooses rows: what comes out is spelled as it is in the file.
    spelled = {f"{name} as written": columns[name] for name in casts}
    both = relation.select({**columns, **casts, **spelled})
    chosen = replace(both, sql=f"{both.sql} AS data").where(settings.where)
    return chosen.select(columns | {name: identifier(f"{name} as written") for name in casts})
