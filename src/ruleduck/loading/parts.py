"""Splits a source into the parts that are loaded by name, and takes a digest of each."""

import hashlib
import json
import os
from dataclasses import dataclass, field
from pathlib import Path

from ruleduck.db.session import blaming
from ruleduck.db.templates import render
from ruleduck.errors import InputError, quoted
from ruleduck.privacy import variables
from ruleduck.settings.mining import INCIDENTAL
from ruleduck.settings.source import LoadSettings
from ruleduck.sources import places
from ruleduck.sources.columns import bare
from ruleduck.sources.relation import Relation
from ruleduck.sources.source import Paths, Source

# These options say where rows go and what they replace, and not how a file is read.
NOT_FOR_READING = (*INCIDENTAL, "into", "basket", "time", "overlap")


@dataclass(frozen=True, kw_only=True)
class Part:
    """One file, or the whole of a source that is not files."""

    name: str
    """What its rows have in `source_file`."""
    digest: str
    """It changes whenever the part's rows may have: with its bytes, or with the options."""
    path: str = ""
    """The file that `name` begins with, if any."""
    content_digest: str | None = None
    """The digest of a data file's bytes alone."""
    ends_with_newline: bool = False
    changed_at: float = 0
    filled_name: str = field(default="", repr=False)
    """The name with the values of a job's variables, under which it may have been loaded."""

    @property
    def is_data_file(self) -> bool:
        """Whether it is a file of rows, and not a database, a pipe or Python data."""
        return self.content_digest is not None

    @property
    def suffix(self) -> str:
        """What follows the path: a workbook's sheet, or a database's table or query."""
        return self.name.removeprefix(self.path)

    def relative_name(self, store: Path) -> str | None:
        """Return the name that survives when a folder with the store and the file is moved."""
        if not self.path or Path(self.path).drive != store.drive:
            return None
        from_store = os.path.relpath(Path(self.path).resolve(), store.parent)
        return Path(from_store).as_posix() + self.suffix


def data_files(source: Source) -> list[Path]:
    """Return the source's files, or none if it is a database, a pipe or Python data."""
    if not isinstance(source, Paths):
        return []
    paths = source.files
    if {"stream", "duckdb", "sqlite", "delta"} & set(map(places.kind_of, paths)):
        if len(paths) > 1:
            raise InputError("a database, a Delta table or a pipe must be loaded by itself")
        return []
    return paths


def parts_of_files(source: Source, settings: LoadSettings) -> list[Part]:
    """Return a part for each data file. The files need not be parsed for this."""
    paths = data_files(source)
    if settings.query is not None and len(paths) > 1:
        raise InputError("--query would mix the rows of the files; load one file, or use --where")
    options = json.loads(settings.to_json())
    for_reading = {name: value for name, value in options.items() if name not in NOT_FOR_READING}
    how_read = json.dumps(for_reading, sort_keys=True)
    sheet = f" [{bare(settings.table)}]" if settings.table else ""
    return [_file(path.resolve(), sheet, how_read) for path in paths]


def _file(path: Path, sheet: str, how_read: str) -> Part:
    with blaming(f"cannot read {quoted(path)}"), path.open("rb") as file:
        digest = hashlib.file_digest(file, "sha256")
        file.seek(max(file.tell() - 1, 0))
        last_byte = file.read(1)
        changed_at = path.stat().st_mtime
    content_digest = digest.hexdigest()
    digest.update(how_read.encode())
    return Part(
        name=f"{path}{sheet}",
        digest=digest.hexdigest(),
        path=str(path),
        content_digest=content_digest,
        ends_with_newline=last_byte == b"\n" and places.kind_of(path) == "text",
        changed_at=changed_at,
    )


def whole_source(source: Source, rows: Relation, settings: LoadSettings) -> Part:
    """Return the one part of a source that is not files, given its rows."""
    digest = rows.session.value(render("loading/digest", rows=rows.sql))
    address = source.address
    if address is None:  # Piped and Python data are known by their rows alone.
        return Part(name=f"{source.description} {digest}", digest=digest)
    where = settings.where and f"WHERE {settings.where}"
    filled_name = " ".join(filter(None, [address, rows.table, settings.query, where]))
    path = address if Path(address).is_absolute() else ""
    name = path + variables.marked(filled_name.removeprefix(path))
    return Part(name=name, digest=digest, path=path, filled_name=filled_name)
