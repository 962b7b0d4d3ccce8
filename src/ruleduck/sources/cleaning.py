"""Writes the SQL that trims the text of a file's cells, and keeps plain codes as integers."""

import re
from collections.abc import Collection, Mapping, Sequence

from ruleduck.db.session import Session
from ruleduck.db.templates import render

WHOLE = re.compile(r"0|[1-9][0-9]{0,17}")
SAMPLED_ROWS = 2000


def whole_types(session: Session, rows: str, names: Collection[str]) -> dict[str, str]:
    """The columns that start with plain digits, each with a type that has room to spare."""
    if not names:
        return {}
    sample = session.run(f"FROM {rows} LIMIT {SAMPLED_ROWS}")
    types = {}
    for name in names:
        filled = list(filter(None, sample[name].to_pylist()))
        if filled and all(map(WHOLE.fullmatch, filled)):
            types[name] = "INTEGER" if max(map(len, filled)) <= 8 else "BIGINT"
    return types


def nested_json(session: Session, rows: str, types: Mapping[str, str]) -> set[str]:
    """The columns that must stay JSON: as text, a list could not be told from a lone value."""
    return {
        name
        for name, type_name in types.items()
        if type_name in ("JSON", "JSON[]")
        and session.value(
            render("sources/nesting", rows=rows, column=name, is_list=type_name == "JSON[]")
        )
    }


def cleaned(
    rows: str,
    types: Mapping[str, str],
    missing: Sequence[str],
    untouched: Collection[str],
    wholes: Mapping[str, str],
) -> str:
    """The SQL for the clean rows. It fails if one of `wholes` holds more than plain digits."""
    columns = [
        (name, type_name, wholes.get(name), name in untouched) for name, type_name in types.items()
    ]
    return render("sources/clean", rows=rows, columns=columns, missing=missing)
