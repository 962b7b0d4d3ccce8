"""Brings the values that a database's driver gives to DuckDB's types, by way of text.

A batch's own types say nothing of the next: a column may start with NULLs, and SQLite mixes types.
"""

import json
from collections.abc import Sequence
from datetime import date, datetime
from decimal import Decimal
from functools import partial
from typing import Any

import pyarrow as pa
import sqlalchemy as sa

from ruleduck.db.templates import identifier, render
from ruleduck.sources.relation import Relation

PSYCOPG_TEXT_FORMAT = 0
# These two are completed by a look at the values.
DECIMAL = "DECIMAL(38, {scale})"
TIMESTAMP = "TIMESTAMP{zone}"
# A column's type is the first of these that covers all its values.
TYPES: tuple[tuple[set[type], str], ...] = (
    ({bool}, "BOOLEAN"),
    ({int}, "BIGINT"),
    ({int, float}, "DOUBLE"),
    ({int, Decimal}, DECIMAL),
    ({date}, "DATE"),
    ({datetime}, TIMESTAMP),
    ({list}, "VARCHAR[]"),
)


def tolerate_odd_values(connection: sa.Connection) -> None:
    """Have the driver give as text what it would fail on, such as the date `infinity`."""
    driver: Any = connection.connection.driver_connection
    if connection.dialect.name == "sqlite":
        driver.text_factory = partial(str, encoding="utf-8", errors="backslashreplace")
    elif connection.dialect.driver == "psycopg":
        for name in ("date", "time", "timetz", "timestamp", "timestamptz", "interval"):
            oid = driver.adapters.types[name].oid
            usual_loader = driver.adapters.get_loader(oid, PSYCOPG_TEXT_FORMAT)
            driver.adapters.register_loader(oid, _tolerant(usual_loader))


def _tolerant(usual_loader: Any) -> type:
    from psycopg import DataError
    from psycopg.adapt import Loader

    class Tolerant(Loader):
        def __init__(self, oid: int, context: Any = None) -> None:
            super().__init__(oid, context)
            self._load = usual_loader(oid, context).load

        def load(self, data: Any) -> Any:
            try:
                return self._load(data)
            except (DataError, NotImplementedError):
                return bytes(data).decode()

    return Tolerant


def unpadded(value: object) -> object:
    """A value of a `char(n)` column, without the spaces that fill it out."""
    if isinstance(value, list):
        return list(map(unpadded, value))
    return value.rstrip(" ") if isinstance(value, str) else value


def as_text(values: Sequence[Any], seen: set[type]) -> pa.Array:
    """One batch of a column, as text. The types of its values are added to `seen`."""
    kinds = set(map(type, values)) - {type(None)}
    seen |= kinds
    if kinds - {str}:
        spell = _spelled if kinds & {list, dict, bytes, memoryview, Decimal} else str
        values = [None if value is None else spell(value) for value in values]
    try:
        return pa.array(values, pa.large_string())
    except UnicodeEncodeError:  # JSON can hold half of a character.
        mended = [value and value.encode(errors="replace").decode() for value in values]
        return pa.array(mended, pa.large_string())


def _spelled(value: object) -> str:
    if isinstance(value, list | dict):
        return json.dumps(value, default=str, ensure_ascii=False)
    if isinstance(value, Decimal):
        return format(value, "f")
    return value.hex() if isinstance(value, bytes | memoryview) else str(value)


def typed(text: Relation, name: str, seen: set[type]) -> str:
    """The SQL for a column, with the type that its values had. It stays text if one is odd."""
    column = identifier(name)
    type_name = next((type_name for kinds, type_name in TYPES if seen and seen <= kinds), None)
    if type_name is None:
        return column
    if type_name in (DECIMAL, TIMESTAMP):
        (found,) = text.session.rows(render("sources/precision", rows=text.sql, column=name))
        type_name = type_name.format(**found)
    value = f"TRY_CAST({column} AS JSON)" if list in seen else column
    cast = f"TRY_CAST({value} AS {type_name})"
    loses_nothing = text.session.value(f"SELECT count({cast}) = count({column}) FROM {text.sql}")
    return cast if loses_nothing else column


def holds_nested_json(text: Relation, name: str) -> bool:
    """Whether a column that came as lists or objects has a value that is no list of items."""
    sql = render("sources/nested_json", rows=text.sql, column=name)
    return bool(text.session.value(sql))
