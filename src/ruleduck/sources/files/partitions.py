"""The columns that `name=value` folders stand for, and the files that `--where` rules out."""

import os
import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from itertools import takewhile
from pathlib import Path
from urllib.parse import unquote

import pyarrow as pa

from ruleduck.db.session import Session
from ruleduck.db.templates import identifier
from ruleduck.settings.baskets import BasketSettings
from ruleduck.settings.source import SourceSettings
from ruleduck.sources import places
from ruleduck.sources.columns import SOURCE_FILE, bare
from ruleduck.sources.files.where_and_query import named_columns, possible_rows
from ruleduck.sources.folders import PARTITION
from ruleduck.sources.relation import Relation, keep

NO_VALUE = ("__HIVE_DEFAULT_PARTITION__", "NULL")
# A column's type is the first of these that all its values are written as.
VALUE_TYPES = {
    "BIGINT": r"0|-?[1-9][0-9]{0,17}",
    "DATE": r"\d{4}-\d\d-\d\d",
    "TIMESTAMP": r"\d{4}-\d\d-\d\d([ T]\d\d:\d\d:\d\d(\.\d+)?)?",
}
# The names that Spark, DuckDB, Polars, pyarrow and Hive give the pieces of one table.
PIECE = re.compile(r"(part[-_.]?\d|data_\d).*|[\d_]+(\.parquet)?|[0-9a-f-]{32}.*")


@dataclass(frozen=True)
class Partitions:
    values: Mapping[str, Mapping[str, str | None]]
    """For each file, by its path or URL, the columns that its folders give."""
    types: Mapping[str, str]

    def added_to(self, own: Collection[str], files: Sequence[str]) -> list[str]:
        """The columns that some files gain. One that they have themselves is never replaced."""
        taken = set(map(bare, own))
        given = {name for file in files for name in self.values[file]}
        return [name for name in self.types if name in given and bare(name) not in taken]

    def are_a_table(self) -> bool:
        """Whether the folders say all that the files' names do, as where a program wrote them."""
        if not all(self.values.values()):
            return False
        places_of_files = {tuple(each.items()) for each in self.values.values()}
        if len(places_of_files) == len(self.values):
            return True
        folders, names = zip(*map(os.path.split, self.values), strict=True)
        return len(set(folders)) == len(places_of_files) and all(map(PIECE.fullmatch, names))

    def may_choose(self, settings: SourceSettings) -> bool:
        """Whether `--where` is about the files' own rows, and names a partition."""
        return settings.query is None and bool(named_columns(settings, self.types))

    def chosen(
        self, own: Collection[str], settings: SourceSettings, workspace: Session, *, is_text: bool
    ) -> list[str]:
        """The files that `--where` may keep rows of. `own` are the columns of one of them."""
        files = list(self.values)
        taken = set(map(bare, own))
        names = [
            name
            for name in self.types
            if bare(name) not in taken and all(name in each for each in self.values.values())
        ]
        rows = self.as_rows(files, names, workspace, is_text=is_text)
        possible = set(possible_rows(rows, names, SOURCE_FILE, settings))
        # With no file there would be no columns, so the condition is left one to find nothing in.
        return [file for file in files if file in possible] or files[:1]

    def as_rows(
        self, files: Sequence[str], names: Sequence[str], workspace: Session, *, is_text: bool
    ) -> Relation:
        """A row for each file, with these columns and `source_file`."""
        texts = {name: [self.values[file].get(name) for file in files] for name in names}
        texts[SOURCE_FILE] = list(files)
        table = pa.table({name: pa.array(cells, pa.string()) for name, cells in texts.items()})
        kept = keep(workspace, "FROM incoming", tables={"incoming": table})
        rows = Relation(workspace, "the folders", kept, is_text=is_text)
        if is_text:
            return rows
        types = {name: self.types[name] for name in names} | {SOURCE_FILE: "VARCHAR"}
        return rows.select({name: f"CAST({identifier(name)} AS {types[name]})" for name in types})


def partitions_of(files: Sequence[str], settings: SourceSettings) -> Partitions:
    """The folders above some files that are a part of the data.

    A folder counts if it tells the files apart, or if the user names its column. Any other is the
    same in every row, so to mining it could only be a false item or key. A load, or a model, may be
    given one partition at a time, so there the folders right above a file count too.
    """
    found = {file: _named_values(_folders(file)) for file in files}
    names = dict.fromkeys(name for values in found.values() for name in values)
    used = {name for name in names if _varies(name, found.values()) or _is_named(name, settings)}
    if names and not isinstance(settings, BasketSettings):
        used.update(name for file in files for name in _named_values(_nearest_folders(file)))
    values = {
        file: {name: value for name, value in named.items() if name in used}
        for file, named in found.items()
    }
    types = {
        name: _type_of({each.get(name) for each in values.values()})
        for name in names
        if name in used
    }
    return Partitions(values, types)


def _varies(name: str, of_files: Collection[Mapping[str, str | None]]) -> bool:
    """A folder that says that its value is missing differs from no folder at all."""
    return len({(name in each, each.get(name)) for each in of_files}) > 1


def _folders(file: str) -> list[str]:
    """The names of the folders above a file, outermost first."""
    if places.is_url(file):
        _bucket, *folders, _name = file.partition("://")[2].split("/")
    else:
        _root, *folders, _name = Path(os.path.abspath(file)).parts  # noqa: PTH100 (Path keeps `..`)
    return folders


def _nearest_folders(file: str) -> list[str]:
    """The unbroken run of partitions above a file. The working folder is not one of them."""
    if places.is_url(file):
        folders = _folders(file)[::-1]
    else:
        here = Path.cwd()
        above = Path(os.path.normpath(here / file)).parents
        folders = [each.name for each in above if not here.is_relative_to(each)]
    return list(takewhile(PARTITION.fullmatch, folders))


def _named_values(folders: Sequence[str]) -> dict[str, str | None]:
    return {
        unquote(match["name"]): None if match["value"] in NO_VALUE else unquote(match["value"])
        for match in map(PARTITION.fullmatch, folders)
        if match
    }


def _is_named(name: str, settings: SourceSettings) -> bool:
    named = list(settings.named_columns())
    if isinstance(settings, BasketSettings):
        named += settings.ignore_column
    return bare(name) in map(bare, named) or bool(named_columns(settings, [name]))


def _type_of(values: Collection[str | None]) -> str:
    """A whole number, a date or a time, if the values are all written as one.

    >>> _type_of(["7", "12", None]), _type_of(["007", "12"]), _type_of(["2026-06-30"])
    ('BIGINT', 'VARCHAR', 'DATE')
    >>> _type_of(["2026-06-30", "0000-00-00"])
    'VARCHAR'
    """
    filled = [value for value in values if value is not None]
    if not filled:
        return '"NULL"'
    for type_name, pattern in VALUE_TYPES.items():
        is_spelled_so = all(re.fullmatch(pattern, value) for value in filled)
        if is_spelled_so and (type_name == "BIGINT" or all(map(_is_in_calendar, filled))):
            return type_name
    return "VARCHAR"


def _is_in_calendar(moment: str) -> bool:
    try:
        datetime.fromisoformat(moment)
    except ValueError:
        return False
    return True
