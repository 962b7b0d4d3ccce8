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
from ruleduck.settings.resources import CATALOG
from ruleduck.sources import places
from ruleduck.sources.source import (
    OWN_DATABASE,
    PIPED_DATA,
    PYTHON_DATA,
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
# Quoted text that ends like a file's name, where SQL could read it, as in read_csv('a.csv').
FILE_IN_SQL = re.compile(r"""(?i)(?:[(\[,]|from|join)\s*(['"])((?:''|(?!\1).)+\.\w+)\1""")


@dataclass(frozen=True, order=True)
class Input:
    place: str
    """An absolute path or pattern, or a database's URL."""
    tables: str = ""
    """Of a database: text in which the tables that were read are named."""
    is_read_again: bool = True
    """Whether a new file that matches the pattern would be read the next time."""


def inputs_of(
    source: Source | None, options: Mapping[str, Any], folder: Path | None = None
) -> Iterator[Input]:
    """What reading a source with these options opens. Its SQL may have run in another `folder`."""
    sql = [options[name] for name in SQL_OPTIONS if isinstance(options.get(name), str)]
    if isinstance(source, PythonData) and isinstance(source.data, duckdb.DuckDBPyRelation):
        sql.append(source.data.sql_query())
    for statement in sql:
        yield from _files_in(statement, folder)

    products = options.get("products")
    named = [each for each in (options.get("table"), products) if isinstance(each, str)]
    for place in _places_of(source):
        own_table = [place] if place.startswith(CATALOG) else []
        yield Input(place, " ".join([*own_table, *named, *sql]))
    yield from map(Input, _places_of(parse_source(products)))


def recorded_inputs(session: Session, catalog: str, name: str) -> list[Input]:
    """What a database's views, runs and loads have read. It may be of any revision."""
    file = session.value(
        "SELECT path FROM duckdb_databases() WHERE database_name = $it", it=catalog
    )
    folder = Path(file).absolute().parent if file else None
    views = session.rows(
        "SELECT sql FROM duckdb_views() WHERE NOT internal AND schema_name != 'ruleduck'"
    )
    inputs = {each for view in views for each in _files_in(view["sql"], folder)}
    if migrate.revision_of(session, catalog, name) is None:
        return list(inputs)
    schema = identifier(catalog, "ruleduck")
    for run in session.rows(f"SELECT DISTINCT source, settings, status FROM {schema}.runs"):
        inputs.update(_inputs_of_run(run, folder))
    for load in session.rows(f"SELECT DISTINCT source_file FROM {schema}.loads"):
        inputs.update(_inputs_of_load(load["source_file"]))
    if folder is not None:
        inputs.update([twin for each in inputs for twin in _moved_with(folder, each)])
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
        # A pattern that failed may have been a slip, such as *, and must not close a folder.
        yield replace(each, is_read_again=False) if run["status"] == "failed" else each


def _inputs_of_load(name: str) -> Iterator[Input]:
    """The name is a file's path, or an address with the sheet, table or query after it."""
    yield Input(name, is_read_again=False)
    for space in re.finditer(" ", name):
        yield Input(name[: space.start()], name[space.end() :], is_read_again=False)


def _moved_with(folder: Path, recorded: Input) -> Iterator[Input]:
    """Where a file is now, if it was moved or copied along with the store in this folder."""
    old = Path(recorded.place)
    for start in range(1, len(old.parts) if old.is_absolute() else 0):
        new = folder.joinpath(*old.parts[start:])
        with suppress(OSError):
            size = new.stat().st_size
            if new.is_file() and (not old.exists() or old.stat().st_size == size):
                yield replace(recorded, place=str(new))


def _places_of(source: Source | None) -> Iterator[str]:
    match source:
        case Paths(names):
            yield from (_absolute(name) for name in names if name)
        case SparkAddress(url) if url.startswith("file://"):
            # This is Spark's name for a folder, with its wildcards escaped.
            yield re.sub(r"\\(.)", r"\1", url.removeprefix("file://"))
        case SparkAddress(url) | Server(url):
            yield url


def _files_in(sql: str, folder: Path | None) -> Iterator[Input]:
    for _, text in FILE_IN_SQL.findall(sql):
        if not places.is_url(name := text.replace("''", "'")):
            yield Input(_absolute(name))
            yield Input(_absolute(name, folder))


def _absolute(name: str, folder: Path | None = None) -> str:
    path = Path(os.path.expanduser(name))  # noqa: PTH111 (Path raises for an unknown user)
    if path.is_absolute():
        return str(path)
    folder = folder or Path.cwd()
    is_pattern = glob.escape(name) != name and not os.path.exists(folder / path)  # noqa: PTH110
    return str((glob.escape(str(folder)) if is_pattern else folder) / path)
