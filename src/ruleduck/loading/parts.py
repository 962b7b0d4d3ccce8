"""Splits a source into the parts that are loaded by name, and finds those that a table has."""

import hashlib
import json
import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from ruleduck.db.session import blaming
from ruleduck.errors import InputError, quoted
from ruleduck.loading.table import Record
from ruleduck.privacy import variables
from ruleduck.settings.mining import INCIDENTAL
from ruleduck.settings.source import LoadSettings
from ruleduck.sources import places
from ruleduck.sources.columns import bare
from ruleduck.sources.relation import Relation
from ruleduck.sources.source import Paths, Source

# These say where rows go and what they replace, and not how a file is read.
NOT_FOR_READING = (*INCIDENTAL, "into", "basket", "time", "overlap")


@dataclass(frozen=True, kw_only=True)
class Part:
    """One file, or the whole of a source that is not files."""

    name: str
    """What its rows have in `source_file`."""
    digest: str
    path: str = ""
    """The file that `name` begins with, if any."""
    content_digest: str | None = None
    """Of a data file's bytes alone."""
    ends_with_newline: bool = False
    changed_at: float = 0
    filled_name: str = field(default="", repr=False)
    """With the values of a job's variables, under which it may have been loaded before."""

    @property
    def suffix(self) -> str:
        """What follows the path: a workbook's sheet, or a database's table or query."""
        return self.name.removeprefix(self.path)

    def relative_name(self, store: Path) -> str | None:
        """What stays the same when a folder with the store and the file is copied or moved."""
        if not self.path or Path(self.path).drive != store.drive:
            return None
        return (
            Path(os.path.relpath(Path(self.path).resolve(), store.parent)).as_posix() + self.suffix
        )


def data_files(source: Source) -> list[Path]:
    """The source's files, unless it is a database, a pipe or Python data."""
    if not isinstance(source, Paths):
        return []
    paths = source.files
    if {"stream", "duckdb", "sqlite"} & set(map(places.kind_of, paths)):
        if len(paths) > 1:
            raise InputError("a database or a pipe must be loaded by itself")
        return []
    return paths


def files_of(source: Source, settings: LoadSettings) -> list[Part]:
    """A part for each data file. They need not be parsed to see what changed."""
    paths = data_files(source)
    if settings.query is not None and len(paths) > 1:
        raise InputError("--query would mix the rows of the files; load one file, or use --where")
    given = json.loads(settings.to_json())
    how = {key: each for key, each in given.items() if key not in NOT_FOR_READING}
    sheet = f" [{bare(settings.table)}]" if settings.table else ""
    return [_file(path.resolve(), sheet, json.dumps(how, sort_keys=True)) for path in paths]


def _file(path: Path, sheet: str, how: str) -> Part:
    with blaming(f"cannot read {quoted(path)}"), path.open("rb") as file:
        digest = hashlib.file_digest(file, "sha256")
        file.seek(max(file.tell() - 1, 0))
        last_byte, changed_at = file.read(1), path.stat().st_mtime
    content_digest = digest.hexdigest()
    digest.update(how.encode())
    return Part(
        name=f"{path}{sheet}",
        digest=digest.hexdigest(),
        path=str(path),
        content_digest=content_digest,
        ends_with_newline=last_byte == b"\n" and places.kind_of(path) == "text",
        changed_at=changed_at,
    )


def whole(source: Source, rows: Relation, settings: LoadSettings) -> Part:
    """A source that is not files. One with no address is known by its rows alone."""
    digest = rows.session.value(
        "SELECT md5(concat(count(*), ' ', sum(md5_number_lower(to_json(ruleduck_row))))) "
        f"FROM {rows.sql} AS ruleduck_row"
    )
    address = source.address
    if address is None:
        return Part(name=f"{source.description} {digest}", digest=digest)
    where = settings.where and f"WHERE {settings.where}"
    name = " ".join(filter(None, [address, rows.table, settings.query, where]))
    path = address if Path(address).is_absolute() else ""
    shown = path + variables.marked(name.removeprefix(path))
    return Part(name=shown, digest=digest, path=path, filled_name=name)


def refuse_second_name(parts: Sequence[Part], records: Mapping[str, Record]) -> None:
    """A workbook's only sheet can be loaded with or without its name, but must not be with both."""
    for part in parts:
        if part.content_digest is None:
            continue
        if part.suffix and part.path in records:
            raise InputError(f"{quoted(part.path)} was loaded without --table; leave it out again")
        if not part.suffix and any(name.startswith(f"{part.path} [") for name in records):
            raise InputError(f"{quoted(part.path)} was loaded with --table; give it again")


def relocated(parts: Sequence[Part], records: Mapping[str, Record], store: Path) -> dict[str, str]:
    """The parts that were loaded while the store's folder was elsewhere, with their old names."""
    names = {part.name for part in parts}
    spare = {name: record for name, record in records.items() if name not in names}
    by_place = {record.relative_name: name for name, record in spare.items()}
    unplaced = [name for name, record in spare.items() if record.relative_name is None]
    found = {}
    for part in parts:
        place = part.relative_name(store)
        if part.name in records or place is None:
            continue
        if place in by_place:
            found[part.name] = by_place[place]
        elif old := next((name for name in unplaced if _was_beside(name, place, store)), None):
            found[part.name] = old
            unplaced.remove(old)
    return found


def _was_beside(name: str, place: str, store: Path) -> bool:
    """Whether a name of the first release, which is absolute, had this place beside the store.

    It must end alike, in a folder that is gone or still has a store of the same name.
    """
    tail, n_up = place, 0
    while tail.startswith("../"):
        tail, n_up = tail.removeprefix("../"), n_up + 1
    spelled = name.replace(os.sep, "/")
    if not spelled.endswith(f"/{tail}"):
        return False
    old_root, root = Path(spelled.removesuffix(tail)), store.parents[n_up]
    if old_root.is_relative_to(root):
        return (old_root / store.relative_to(root)).exists()
    return not old_root.exists() or (old_root / store.relative_to(root)).exists()
