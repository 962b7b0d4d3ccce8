"""Reads JSON and JSON Lines."""

import json
import mmap
import re
from dataclasses import replace
from pathlib import Path

from ruleduck.db import quirks
from ruleduck.db.templates import identifier
from ruleduck.errors import InputError, LimitError, quoted
from ruleduck.sources.files import grids
from ruleduck.sources.files.text import Text
from ruleduck.sources.relation import Relation, literal, refuse_too_wide
from ruleduck.sources.unread import Scan

SUFFIXES = (".json", ".jsonl", ".ndjson")
START = re.compile(r'\s*(\{\s*"|\[\s*[\[{"])')
# A list of baskets, each of which is or has a list, or a mix of types that may be lists.
BASKETS_TYPE = re.compile(r"STRUCT\(.*(\[\]| JSON).*\)\[\]|.*\[\]\[\]")
# Text that DuckDB would read as one of these would come back spelled otherwise.
TEXT_TYPE = re.compile(r"\b(UUID|TIME)(?=[,)\[]|$)")
FLOAT_TYPE = re.compile(r"\bDOUBLE(?=[,)\[]|$)")
# A float would merge two such codes.
LONG_INTEGER = re.compile(rb"[\[:,]\s*-?\d{16,}\s*[,\]}]")


def is_json(text: Text, suffix: str) -> bool:
    start = text.start()
    return bool(start.strip()) and (
        suffix in SUFFIXES or (suffix != ".csv" and bool(START.match(start)))
    )


def read(text: Text, reader: grids.Reader) -> Relation:
    copy, workspace = text.copied(reader.new_path()).path, reader.workspace
    try:
        records = Scan(_records(copy, text.name, reader)).read(workspace)
    except InputError as error:
        if quirks.is_nested_too_deeply(error):
            raise LimitError(
                f"{text.name} nests more than {quirks.MOST_JSON_DEPTH} levels deep"
            ) from None
        _check(text)
        raise
    types = records.columns()
    inner = {name: type for name, type in types.items() if BASKETS_TYPE.fullmatch(type)}
    is_one = workspace.value(f"SELECT count(*) FROM {records.sql}") == 1
    is_all_lists = len(types) > 1 and all(type.endswith("[]") for type in types.values())
    if is_one and is_all_lists and (not inner or "columns" in types):
        records = _by_column(records)
    elif is_one and len(inner) == 1:
        ((name, type_name),) = inner.items()  # As in {"orders": [...]}.
        depth = 1 if type_name.endswith("[][]") else 2
        unnested = f"unnest({identifier(name)}, max_depth := {depth})"
        alias = " AS items" if depth == 1 else ""
        records = replace(records, sql=f"(SELECT {unnested}{alias} FROM {records.sql})")
    return records


def _by_column(record: Relation) -> Relation:
    """As in {"order": [1, 1], "item": ["a", "b"]}."""
    columns = {name: identifier(name) for name in record.columns()}
    lengths = ", ".join(f"len({column})" for column in columns.values())
    if "columns" in columns or record.session.value(
        f"SELECT list_unique([{lengths}]) > 1 FROM {record.sql}"
    ):
        raise InputError(f"{record.name} is one object of lists; save it as a list of records")
    return record.select({name: f"unnest({column})" for name, column in columns.items()})


def _records(path: Path, owner: str, reader: grids.Reader) -> Relation:
    found = reader.relation(owner, "sources/json", path, columns=[])
    types = found.columns()
    if list(types) == ["json"]:  # The values are not objects.
        return found
    refuse_too_wide(len(types), owner)
    lowercase = set(map(str.lower, types))
    for name in types:
        # DuckDB numbers a key that it has met in another case.
        stem = re.sub(r"_C?1$", "", name)
        if stem not in types and stem.lower() in lowercase:
            raise InputError(f"{owner} spells the key {quoted(stem)} in more than one case")
    if "DOUBLE" in str(types.values()) and _has_long_integer(path):
        types = {name: FLOAT_TYPE.sub("VARCHAR", type) for name, type in types.items()}
    columns = [
        (literal(name), literal(TEXT_TYPE.sub("VARCHAR", type))) for name, type in types.items()
    ]
    return reader.relation(owner, "sources/json", path, columns=columns)


def _has_long_integer(path: Path) -> bool:
    with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as content:
        return LONG_INTEGER.search(content) is not None


def _check(text: Text) -> None:
    """DuckDB names the record that is malformed, but people look for the line."""
    whole, decoder, at = text.path.read_text(text.encoding), json.JSONDecoder(), 0
    next_value = re.compile(r"\S")
    try:
        while start := next_value.search(whole, at):
            at = decoder.raw_decode(whole, start.start())[1]
    except RecursionError:
        return
    except json.JSONDecodeError as error:
        before = whole[: error.pos].rstrip().count("\n") + 1
        where = f"line {error.lineno}"
        if before != error.lineno:  # What is missing belongs at the end of the earlier line.
            where = f"between line {before} and line {error.lineno}"
        raise InputError(f"{text.name} is not valid JSON ({where}): {error.msg.lower()}") from None
