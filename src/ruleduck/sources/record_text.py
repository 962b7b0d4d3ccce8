"""A list of records that is written out as JSON in a column of text."""

import json
import re
from contextlib import suppress

from ruleduck.db.templates import identifier, literal, render
from ruleduck.errors import StepError
from ruleduck.sources.relation import Relation

RECORDS_START = r'\s*\[\s*\{\s*"'
# A record's other fields stay text, as they have no value, or several types, or are nested.
FIELD_TYPES = {"UBIGINT": "BIGINT", "BIGINT": "BIGINT", "DOUBLE": "DOUBLE", "BOOLEAN": "BOOLEAN"}


def is_records(value: object) -> bool:
    """Whether it is a list of records, as such or as JSON text."""
    if isinstance(value, list):
        return any(isinstance(each, dict) for each in value)
    return isinstance(value, str) and bool(re.match(RECORDS_START, value))


def as_records(text: Relation, name: str) -> str | None:
    """The SQL for a column of JSON text as a list of records, if every value of it is one."""
    column = identifier(name)
    has_records = f"bool_or(regexp_matches({column}, {literal('^' + RECORDS_START)}))"
    if not text.session.value(f"SELECT {has_records} FROM {text.sql}"):
        return None
    with suppress(StepError):  # Some value is not JSON, or two fields differ only in case.
        (found,) = text.session.rows(render("sources/structure", rows=text.sql, column=name))
        match json.loads(found["structure"]):
            case [dict(fields)] if fields:
                # A float would merge two long codes.
                kinds = {} if found["has_long_integer"] else FIELD_TYPES
                types = {field: kinds.get(str(kind), "VARCHAR") for field, kind in fields.items()}
                sql = f"from_json({column}, {literal(json.dumps([types]))})"
                text.session.run(f"SELECT {sql} FROM {text.sql} LIMIT 0")
                return sql
    return None
