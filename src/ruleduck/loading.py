"""Copies a source into a DuckDB table, where each row remembers the file that it came from."""

import hashlib
import json
import re
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from ruleduck.errors import InputError, listed, quoted
from ruleduck.journal import Journal
from ruleduck.options import keywords_of
from ruleduck.session import Session, blaming
from ruleduck.settings.mining import INCIDENTAL
from ruleduck.settings.source import LoadSettings
from ruleduck.sources import places, values
from ruleduck.sources.columns import SOURCE_FILE, bare
from ruleduck.sources.opening import open_relation
from ruleduck.sources.places import PIPED_DATA, PYTHON_DATA
from ruleduck.sources.relation import Relation, literal
from ruleduck.store.loaded import Load, LoadedTable
from ruleduck.store.location import Store
from ruleduck.templates import identifier
from ruleduck.workspace import open_workspace


@dataclass(frozen=True)
class Loaded:
    """What became of one file, or of a source that is not files."""

    source_file: str
    status: str
    """added, replaced, unchanged or moved."""
    n_rows: int
    n_replaced_rows: int = 0


@dataclass(frozen=True)
class Part:
    """What is loaded, and replaced, as a whole."""

    name: str
    digest: str
    path: str = ""
    """Of a data file."""

    @property
    def sheet(self) -> str:
        return self.name.removeprefix(self.path)


@keywords_of(LoadSettings)
def load(source: Any, **options: Any) -> list[Loaded]:
    """Put a source into the table `into` of the DuckDB file `store`: all of it, or none.

    Loading a file again adds nothing, and a corrected file replaces its own rows.
    """
    settings, journal = LoadSettings.from_keywords(options), Journal()
    if settings.store == ":memory:":
        raise InputError("--store must be a file, or the rows would be gone as soon as loaded")
    store = Store(Path(settings.store), float(settings.lock_timeout))
    store.check_writable()
    with store.peeking() as opened:
        table = opened and LoadedTable(opened, settings.into)
        texts, known = (table.sources_of_text(), table.loads()) if table else ({}, {})

    def reading(replaced: Collection[str]) -> LoadSettings:
        """A column stays text if the table will still hold text in it."""
        as_text = [name for name, sources in texts.items() if set(sources).difference(replaced)]
        return replace(settings, keep_text=[*settings.keep_text, *as_text])

    with open_workspace(settings) as workspace:
        journal.starting("Reading rows")
        rows, parts = None, _files(source, settings)
        if not parts:
            rows = _read(source, reading(()), workspace, journal)
            parts = [_whole(source, rows, settings)]
        _refuse_second_name(parts, known)
        origins = _origins(parts, known, journal)
        fresh = [part for part in parts if part.name not in origins]
        if fresh and rows is None:
            paths, names = [Path(part.path) for part in fresh], {part.name for part in fresh}
            rows = _read(paths, reading(names), workspace, journal)

        journal.starting("Writing rows")
        counts, moves = {}, {new: old for new, old in origins.items() if new != old}
        if fresh or moves:
            with store.writing() as opened:
                table = LoadedTable(opened, settings.into)
                for new, old in moves.items():
                    table.rename_source(old, new)
                if fresh and rows is not None:
                    digests = {part.name: part.digest for part in fresh}
                    counts = table.replace(_with_source_file(rows, fresh), digests, journal)

    def outcome(name: str) -> Loaded:
        if name in counts:
            n_rows, n_old = counts[name]
            return Loaded(name, "replaced" if n_old or name in known else "added", n_rows, n_old)
        return Loaded(name, "moved" if name in moves else "unchanged", known[origins[name]].n_rows)

    return [outcome(part.name) for part in parts]


def _refuse_second_name(parts: Sequence[Part], known: Mapping[str, Load]) -> None:
    """A workbook's only sheet can be loaded with or without its name, but must not be with both."""
    for part in parts:
        if part.sheet and part.path in known:
            raise InputError(f"{quoted(part.path)} was loaded without --table; leave it out again")
        if part.path and not part.sheet and any(n.startswith(f"{part.path} [") for n in known):
            raise InputError(f"{quoted(part.path)} was loaded with --table; give it again")


def _origins(parts: Sequence[Part], known: Mapping[str, Load], journal: Journal) -> dict[str, str]:
    """The parts whose rows are in the table already, each with the name that they have there."""
    origins: dict[str, str] = {}
    by_digest = defaultdict(list)
    for name, load in known.items():
        by_digest[load.digest].append(name)
    for part in parts:
        twins = by_digest[part.digest]
        gone = [
            old for old in twins if part.path and not Path(old.removesuffix(part.sheet)).exists()
        ]
        if part.name in twins:
            origins[part.name] = part.name
            continue
        if gone and part.name not in known:
            origins[part.name] = gone[0]
            twins.remove(gone[0])
        elif twins:
            journal.notice(f"{quoted(part.name)} is a copy of {quoted(twins[0])}; both are loaded.")
        twins.append(part.name)
    return origins


def _files(source: Any, settings: LoadSettings) -> list[Part]:
    """The source's data files, if it is such. They need not be parsed to see what changed."""
    if not places.is_named(source) or places.is_url(source):
        return []
    paths = places.files_of(source)
    if {"stream", "duckdb", "sqlite"} & set(map(places.kind_of, paths)):
        if len(paths) > 1:
            raise InputError("a database or a pipe must be loaded by itself")
        return []
    if settings.query is not None and len(paths) > 1:
        raise InputError("--query would mix the rows of the files; load one file, or use --where")
    given = json.loads(settings.to_json())
    how = {key: each for key, each in given.items() if key not in (*INCIDENTAL, "into")}
    parts = []
    for path in map(Path.resolve, paths):
        with blaming(f"cannot read {quoted(path)}"), path.open("rb") as file:
            digest = hashlib.file_digest(file, "sha256")
        digest.update(json.dumps(how, sort_keys=True).encode())
        name = f"{path} [{bare(settings.table)}]" if settings.table else str(path)
        parts.append(Part(name, digest.hexdigest(), str(path)))
    return parts


def _read(source: Any, settings: LoadSettings, workspace: Session, journal: Journal) -> Relation:
    with open_relation(source, settings, workspace, journal) as relation:
        rows = relation.stored(workspace)
        if rows is relation:  # The store may be this very database, so it has to be let go.
            rows = replace(rows, is_stored=False).stored(workspace)
    if rows.gaps:
        journal.notice(f"Some files have no {listed(rows.gaps)}, so their rows have NULL there.")
    typed = values.typed(rows, settings)
    for name, type_name in typed.columns().items() if rows.is_text else ():
        if type_name == "VARCHAR" and re.search("date|day|time", name, re.IGNORECASE):
            n_dates, stray = values.stray_date(rows, name, settings)
            if n_dates and stray is not None:
                journal.notice(f"Column {quoted(name)} stays text, as {quoted(stray)} is no date.")
    return typed


def _whole(source: Any, rows: Relation, settings: LoadSettings) -> Part:
    """A source that is not files. One with no address is known by its rows alone."""
    digest = rows.session.value(
        "SELECT md5(concat(count(*), ' ', sum(md5_number_lower(to_json(ruleduck_row))))) "
        f"FROM {rows.sql} AS ruleduck_row"
    )
    if not places.is_named(source):
        name = f"{PYTHON_DATA} {digest}"
    elif (address := places.address_of(source)) is None:
        name = f"{PIPED_DATA} {digest}"
    else:
        where = settings.where and f"WHERE {settings.where}"
        name = " ".join(filter(None, [address, rows.table, settings.query, where]))
    return Part(name, digest)


def _with_source_file(rows: Relation, parts: Sequence[Part]) -> Relation:
    columns = {name: identifier(name) for name in rows.columns()}
    if len(parts) > 1:  # They have the column already, with the paths in it.
        return rows.select({**columns, SOURCE_FILE: f"{SOURCE_FILE} || {literal(parts[0].sheet)}"})
    if SOURCE_FILE in map(str.lower, columns):
        raise InputError(
            f"{rows.name} has a column {SOURCE_FILE}, which ruleduck adds itself; "
            "rename it with --query"
        )
    return rows.select({**columns, SOURCE_FILE: literal(parts[0].name)})
