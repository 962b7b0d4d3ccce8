"""Reads Parquet files, with the columns that their `name=value` folders stand for."""

import os
import re
from collections.abc import Mapping, Sequence
from itertools import takewhile
from pathlib import Path
from urllib.parse import unquote

from ruleduck.db.templates import identifier
from ruleduck.settings.baskets import BasketSettings
from ruleduck.settings.source import SourceSettings
from ruleduck.sources.columns import bare
from ruleduck.sources.files.reader import Reader, path_literal
from ruleduck.sources.files.where_and_query import named_columns
from ruleduck.sources.relation import Relation, literal

PARTITION = re.compile(r"(?P<name>[^=]+)=(?P<value>[^=]*)")
NO_VALUE = ("__HIVE_DEFAULT_PARTITION__", "NULL")
VALUE_TYPES = {
    "BIGINT": r"0|-?[1-9][0-9]{0,17}",
    "DATE": r"\d{4}-\d\d-\d\d",
    "TIMESTAMP": r"\d{4}-\d\d-\d\d[ T]\d\d:\d\d:\d\d(\.\d+)?",
}


def scan(path: Path) -> str:
    """The SQL for a file's own columns. Left alone, DuckDB lets a folder's name overwrite them."""
    return f"read_parquet({path_literal(path)}, hive_partitioning = false)"


def read(path: Path, owner: str, partitions: Mapping[str, str], reader: Reader) -> Relation:
    """The file's columns, and a column for each of its partitions that it lacks."""
    relation = Relation(reader.workspace, owner, scan(path))
    if not partitions:
        return relation
    own = {name: identifier(name) for name in relation.columns()}
    taken = set(map(bare, own))
    added = {name: _typed(value) for name, value in partitions.items() if bare(name) not in taken}
    return relation.select(own | added) if added else relation


def partitions_of(paths: Sequence[Path], settings: SourceSettings) -> dict[Path, dict[str, str]]:
    """For each file, the names and values of the folders above it that are part of the data.

    A folder counts if it tells the files apart, or if the user names its column. Any other is the
    same in every row, so to mining it could only be a false item or key. A load, or a model, may be
    given one partition at a time, so there the folders right above a file count too.
    """
    found = {path: _named_values(_folders(path)[::-1]) for path in paths}
    names = {name for values in found.values() for name in values}
    varying = {name for name in names if len({values.get(name) for values in found.values()}) > 1}
    used = {name for name in names if name in varying or _is_named(name, settings)}
    if names and not isinstance(settings, BasketSettings):
        used.update(name for path in paths for name in _named_values(_nearest_folders(path)))
    return {
        path: {name: value for name, value in values.items() if name in used}
        for path, values in found.items()
    }


def _folders(path: Path) -> list[Path]:
    """The folders above a file, nearest first."""
    return list(Path(os.path.normpath(path.absolute())).parents)


def _nearest_folders(path: Path) -> list[Path]:
    """The unbroken run of partitions above a file. The working folder is not one of them."""
    here = Path.cwd()

    def is_partition(folder: Path) -> bool:
        return bool(PARTITION.fullmatch(folder.name)) and not here.is_relative_to(folder)

    return list(takewhile(is_partition, _folders(path)))


def _named_values(folders: Sequence[Path]) -> dict[str, str]:
    matches = (PARTITION.fullmatch(folder.name) for folder in folders)
    return {unquote(match["name"]): unquote(match["value"]) for match in matches if match}


def _is_named(name: str, settings: SourceSettings) -> bool:
    named = list(settings.named_columns())
    if isinstance(settings, BasketSettings):
        named += settings.ignore_column
    return bare(name) in map(bare, named) or bool(named_columns(settings, [name]))


def _typed(value: str) -> str:
    """A folder's value as SQL: a whole number, a date or a time if it is written as one."""
    if value in NO_VALUE:
        return "NULL"
    for type_name, pattern in VALUE_TYPES.items():
        if re.fullmatch(pattern, value):
            return f"CAST({literal(value)} AS {type_name})"
    return literal(value)
