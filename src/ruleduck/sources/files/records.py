"""Reads JSON and JSON Lines."""

import json
import mmap
import re
from collections.abc import Collection
from dataclasses import replace
from pathlib import Path

from ruleduck.db import quirks
from ruleduck.db.templates import identifier, literal
from ruleduck.errors import InputError, LimitError, quoted
from ruleduck.sources.files.reader import Reader
from ruleduck.sources.files.text import Text
from ruleduck.sources.relation import Relation, refuse_too_wide
from ruleduck.sources.unread import Scan

SUFFIXES = (".json", ".jsonl", ".ndjson")
START = re.compile(r'\s*(\{\s*"|\[\s*[\[{"])')
# This is a list of baskets, each of which is or has a list, or a mix of types that may be lists.
BASKETS_TYPE = re.compile(r"STRUCT\(.*(\[\]| JSON).*\)\[\]|.*\[\]\[\]")
# Text that DuckDB would read as one of these would come back spelled otherwise.
TEXT_TYPE = re.compile(r"\b(UUID|TIME)(?=[,)\[]|$)")
FLOAT_TYPE = re.compile(r"\bDOUBLE(?=[,)\[]|$)")
# A float would merge two such codes.
LONG_INTEGER = re.compile(rb"[\[:,]\s*-?\d{16,}\s*[,\]}]")


def is_json(text: Text, suffix: str) -> bool:
    start = text.start()
    if not start.strip():
        return False
    return suffix in SUFFIXES or (suffix != ".csv" and bool(START.match(start)))


def read(text: Text, reader: Reader) -> Relation:
    copy = text.copied(reader.new_path())
    try:
        records = Scan(_records(copy.path, text.name, reader)).read(reader.workspace)
    except InputError as error:
        if quirks.is_nested_too_deeply(error):
            raise LimitError(
                f"{text.name} nests more than {quirks.MOST_JSON_DEPTH} levels deep"
            ) from None
        _name_malformed_line(text)
        raise
    return _unwrapped(records) if records.count() == 1 else records


def _unwrapped(record: Relation) -> Relation:
    """The rows that a file's only record holds, or else that record."""
    types = record.columns()
    holders = [name for name, type_name in types.items() if BASKETS_TYPE.fullmatch(type_name)]
    is_all_lists = len(types) > 1 and all(type_name.endswith("[]") for type_name in types.values())
    if is_all_lists and (not holders or "columns" in types):
        return _by_column(record)
    if len(holders) != 1:
        return record
    holder = identifier(holders[0])
    if types[holders[0]].endswith("[][]"):  # As in {"baskets": [["a", "b"], ["a"]]}.
        columns = f"unnest({holder}, max_depth := 1) AS items"
    else:  # As in {"orders": [{"id": 1, "items": ["a", "b"]}]}.
        columns = f"unnest({holder}, max_depth := 2)"
    return replace(record, sql=f"(SELECT {columns} FROM {record.sql})")


def _by_column(record: Relation) -> Relation:
    """The rows of a record with a list for each column, as {"order": [1, 1], "item": [7, 9]}."""
    columns = {name: identifier(name) for name in record.columns()}
    lengths = ", ".join(f"len({column})" for column in columns.values())
    is_split_frame = "columns" in columns  # pandas can write the names as one more list.
    if is_split_frame or record.has_row(f"list_unique([{lengths}]) > 1"):
        raise InputError(f"{record.name} is one object of lists; save it as a list of records")
    return record.select({name: f"unnest({column})" for name, column in columns.items()})


def _records(path: Path, owner: str, reader: Reader) -> Relation:
    """The records, with the types that DuckDB finds, except those that would change a value."""
    found = reader.relation(owner, "sources/json", path, columns=[])
    types = found.columns()
    if list(types) == ["json"]:  # The values are not objects.
        return found
    refuse_too_wide(len(types), owner)
    _refuse_keys_in_two_cases(types, path, owner)
    has_floats = any(map(FLOAT_TYPE.search, types.values()))
    may_merge_codes = has_floats and _holds(path, LONG_INTEGER)
    columns = []
    for name, type_name in types.items():
        type_name = TEXT_TYPE.sub("VARCHAR", type_name)
        if may_merge_codes:
            type_name = FLOAT_TYPE.sub("VARCHAR", type_name)
        columns.append((literal(name), literal(type_name)))
    return reader.relation(owner, "sources/json", path, columns=columns)


def _refuse_keys_in_two_cases(names: Collection[str], path: Path, owner: str) -> None:
    lowercase = set(map(str.lower, names))
    for name in names:
        # DuckDB numbers a key that it has met in another case, and again if that name is taken.
        for stem in (re.sub(r"_C?1$", "", name), re.sub(r"(_C?1)+$", "", name)):
            if stem not in names and stem.lower() in lowercase and not _has_key(path, name):
                raise InputError(f"{owner} spells the key {quoted(stem)} in more than one case")


def _has_key(path: Path, name: str) -> bool:
    """Whether the file itself has this key, with its accents escaped or not."""
    forms = {json.dumps(name), json.dumps(name, ensure_ascii=False)}
    return any(_holds(path, re.compile(re.escape(form.encode()) + rb"\s*:")) for form in forms)


def _holds(path: Path, pattern: re.Pattern[bytes]) -> bool:
    with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as content:
        return pattern.search(content) is not None


def _name_malformed_line(text: Text) -> None:
    """DuckDB names the record that is malformed, but people look for the line."""
    whole = text.path.read_text(text.encoding)
    decoder = json.JSONDecoder()
    next_value = re.compile(r"\S")
    end = 0
    try:
        while start := next_value.search(whole, end):
            _, end = decoder.raw_decode(whole, start.start())
    except RecursionError:
        return
    except json.JSONDecodeError as error:
        before = whole[: error.pos].rstrip().count("\n") + 1
        where = f"line {error.lineno}"
        if before != error.lineno:  # What is missing belongs at the end of the earlier line.
            where = f"between line {before} and line {error.lineno}"
        raise InputError(f"{text.name} is not valid JSON ({where}): {error.msg.lower()}") from None
