"""The files and tables that ruleduck has read, which no output may replace."""

import glob
import json
import os
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import duckdb

from ruleduck.db.session import Session
from ruleduck.db.templates import identifier
from ruleduck.errors import InputError
from ruleduck.privacy.variables import DIGESTS, filled
from ruleduck.settings.options import texts
from ruleduck.settings.resources import CATALOG
from ruleduck.sources import places
from ruleduck.sources.places import file_before_column
from ruleduck.sources.source import (
    OWN_DATABASE,
    PIPED_DATA,
    PYTHON_DATA,
    ArrowDataset,
    Paths,
    PythonData,
    Server,
    Source,
    SparkAddress,
    parse_source,
    source_at,
)
from ruleduck.store import migrate

SQL_OPTIONS = ("query", "where")
# A user's SQL may be in any server's dialect, so it is not parsed. Whatever looks like a file's
# name is protected, and a false match costs only the choice of another name for an output.
FILE_IN_SQL = re.compile(
    r"""
    (?: [(\[,] | from | join ) \s*              # Where SQL could read a file: read_csv('a.csv')
    (?P<quote> ['"] )
    (?P<name> (?: '' | (?!(?P=quote)). )+ \.\w+ )  # Any text that ends in a suffix
    (?P=quote)
    """,
    re.IGNORECASE | re.VERBOSE,
)
USERS_VIEWS = "SELECT sql FROM duckdb_views() WHERE NOT internal AND schema_name != 'ruleduck'"
FILE_OF_CATALOG = "SELECT path FROM duckdb_databases() WHERE database_name = $catalog"


@dataclass(frozen=True, order=True)
class Input:
    """A file, a folder, a pattern of files or a database that was read."""

    place: str
    """An absolute path or pattern, or a database's URL."""
    tables: str = ""
    """For a database, this is text that names the tables that were read, among other words."""
    is_read_again: bool = True
    """Whether a new file that matches the pattern would be read the next time."""


def inputs_of(
    source: Source | None, options: Mapping[str, Any], folder: Path | None = None
) -> Iterator[Input]:
    """List what reading a source with these options opens. Its SQL may have run in `folder`."""
    statements = [options[name] for name in SQL_OPTIONS if isinstance(options.get(name), str)]
    if isinstance(source, PythonData) and isinstance(source.data, duckdb.DuckDBPyRelation):
        statements.append(source.data.sql_query())
    for statement in statements:
        yield from _files_in(statement, folder)

    products = options.get("products")
    contexts = texts(options.get("context") or ())
    named = [each for each in (options.get("table"), products, *contexts) if isinstance(each, str)]
    for place in _places_of(source):
        # An address in Spark's catalog is itself the name of a table.
        own_table = [place] if place.startswith(CATALOG) else []
        yield Input(place, " ".join([*own_table, *named, *statements]))
    for side_table in (products, *map(file_before_column, contexts)):
        yield from map(Input, _places_of(parse_source(side_table)))


def recorded_inputs(session: Session, catalog: str, name: str) -> list[Input]:
    """List what a database's views, runs and loads have read. It may be of any revision."""
    file = session.value(FILE_OF_CATALOG, catalog=catalog)
    folder = Path(file).absolute().parent if file else None
    inputs: set[Input] = set()
    for view in session.rows(USERS_VIEWS):
        inputs.update(_files_in(view["sql"], folder))
    if migrate.revision_of(session, catalog, name) is None:
        return list(inputs)
    schema = identifier(catalog, "ruleduck")
    for run in session.rows(f"SELECT DISTINCT source, settings, status FROM {schema}.runs"):
        inputs.update(_inputs_of_run(run, folder))
    for load in session.rows(f"SELECT DISTINCT source_file FROM {schema}.loads"):
        inputs.update(_inputs_of_load(load["source_file"]))
    if folder is not None:
        for recorded in list(inputs):
            inputs.update(_moved_with(folder, recorded))
    return sorted(inputs)


def _inputs_of_run(run: Mapping[str, Any], folder: Path | None) -> Iterator[Input]:
    settings = json.loads(run["settings"]) | {"source": run["source"]}
    for name in settings.get(DIGESTS, ()):
        with suppress(InputError):  # Outside its job, a variable may not be set.
            settings[name] = filled(settings[name])
    address = settings["source"]
    has_address = address and address not in (OWN_DATABASE, PIPED_DATA, PYTHON_DATA)
    source = source_at(address) if has_address else None
    for each in inputs_of(source, settings, folder):
        if run["status"] == "failed":
            # Its pattern may have been a slip, such as *, and must not close a folder to outputs.
            yield replace(each, is_read_again=False)
        else:
            yield each


def _inputs_of_load(name: str) -> Iterator[Input]:
    """The name is a file's path, or an address with a space and its sheet, table or query.

    An address may have spaces of its own, so the name is tried with a cut at each.
    """
    yield Input(name, is_read_again=False)
    for space in re.finditer(" ", name):
        address, tables = name[: space.start()], name[space.end() :]
        yield Input(address, tables, is_read_again=False)


def _moved_with(folder: Path, recorded: Input) -> Iterator[Input]:
    """Find where a file is now, if it was moved or copied along with the store in this folder.

    For /old/in/may.csv, it tries old/in/may.csv, in/may.csv and may.csv within the folder.
    """
    old = Path(recorded.place)
    if not old.is_absolute():
        return
    for start in range(1, len(old.parts)):
        new = folder.joinpath(*old.parts[start:])
        with suppress(OSError):
            size = new.stat().st_size
            was_moved = not old.exists()
            if new.is_file() and (was_moved or old.stat().st_size == size):
                yield replace(recorded, place=str(new))


def _places_of(source: Source | None) -> Iterator[str]:
    match source:
        case Paths(names, _, url):
            yield from (_absolute(name) for name in names if name)
            if url:
                yield _unescaped(url)
        case SparkAddress(url) if url.startswith("file://"):
            yield _unescaped(url)
        case SparkAddress(url) | Server(url):
            yield url
        case ArrowDataset(dataset) if getattr(dataset, "filesystem", None):
            if dataset.filesystem.type_name == "local":
                yield from map(_absolute, dataset.files)


def _unescaped(url: str) -> str:
    """The path in Spark's name for a folder, which has its wildcards escaped."""
    return re.sub(r"\\(.)", r"\1", url.removeprefix("file://"))


def _files_in(sql: str, folder: Path | None) -> Iterator[Input]:
    """List the files that some SQL may read, whether it runs here or in the `folder`."""
    for match in FILE_IN_SQL.finditer(sql):
        name = match["name"].replace("''", "'")
        if not places.is_url(name):
            yield Input(_absolute(name))
            yield Input(_absolute(name, folder))


def _absolute(name: str, folder: Path | None = None) -> str:
    """Put a folder before a relative name or pattern. By default it is the current one."""
    path = Path(os.path.expanduser(name))  # noqa: PTH111 (Path raises for an unknown user)
    if path.is_absolute():
        return str(path)
    folder = folder or Path.cwd()
    has_wildcards = glob.escape(name) != name
    if has_wildcards and not os.path.exists(folder / path):  # noqa: PTH110
        # The name is a pattern, in which a bracket in the folder's name would be a wildcard too.
        return str(glob.escape(str(folder)) / path)
    return str(folder / path)
