"""Turns a job's keys into valid calls, with variables filled in and paths made absolute."""

import glob
import os
import re
from collections.abc import Mapping
from dataclasses import dataclass, fields
from functools import cached_property
from pathlib import Path
from typing import Any

from ruleduck.errors import InputError, quoted
from ruleduck.export.request import Export
from ruleduck.jobs.kinds import COMMANDS
from ruleduck.jobs.toml_file import Table, option_names
from ruleduck.journal import Journal
from ruleduck.privacy.variables import filled
from ruleduck.settings import options
from ruleduck.settings.headings import FILES, RESOURCES
from ruleduck.settings.resources import DEFAULT_STORE
from ruleduck.settings.source import LoadSettings
from ruleduck.sources import places
from ruleduck.store.location import Store


@dataclass(frozen=True, repr=False)
class Plan:
    """It may hold passwords."""

    command: str
    source: str | list[Path]
    options: Table
    loads: list[tuple[str | list[Path], Table]]
    exports: list[Export]
    report: Path | None

    @cached_property
    def settings(self) -> Any:
        return COMMANDS[self.command].settings.from_keywords(self.options)

    @cached_property
    def store(self) -> Store:
        return Store.at(self.settings.store, self.settings.lock_timeout)

    @property
    def sources(self) -> list[tuple[str | list[Path], Table]]:
        """All that the job reads, each with its options."""
        return [*self.loads, (self.source, self.options)]

    @property
    def files(self) -> list[Path]:
        """The files that the job replaces."""
        return list(filter(None, [self.report, *(each.path for each in self.exports)]))


def plan(name: str, table: Table, folder: Path, overrides: Mapping[str, Any]) -> Plan:
    """`overrides` come from the command line, and apply where the job has a use for them."""
    given: Table = filled(table)
    command, source = given.pop("command"), given.pop("source", None)
    loads, exports = given.pop("load"), given.pop("export")
    overlap = given.pop("overlap", None)
    loads = [{"overlap": overlap} | each for each in loads]
    report = _report(given.pop("report", None), folder)
    kind = COMMANDS[command].settings
    usable = set(option_names(kind))
    if "as_of" in overrides and "time" not in given:
        usable.discard("as_of")
        Journal().notice("The job has no time column, so --as-of does not apply to it.")
    given = _with_paths(given, kind, folder) | {"job": name}
    given |= {key: each for key, each in overrides.items() if key in usable}

    if source is None and not loads:
        raise InputError("it has nothing to read; give source, or load")
    if source is not None:
        source = _source(source, folder)
    if "store" not in given:
        given["store"] = source if _is_duckdb(source) else str(folder / DEFAULT_STORE)
    if source is None:
        source = given["store"]

    # How to read files concerns the load, unless the command reads files of its own.
    groups = (RESOURCES, FILES) if source == given["store"] else (RESOURCES,)
    shared = [
        each.name for each in fields(LoadSettings) if each.metadata["option"].heading in groups
    ]
    inherited = {key: given[key] for key in ("store", *shared) if key in given}
    if "table" in given and source == given["store"]:
        inherited["into"] = given["table"]
    loads = [
        (_source(each.pop("source"), folder), inherited | _with_paths(each, LoadSettings, folder))
        for each in loads
    ]
    tables = {LoadSettings.from_keywords(each).into for _, each in loads}
    if len(tables) == 1 and source == given["store"] and "query" not in given:
        given.setdefault("table", tables.pop())
    for _, each in loads:  # The job's columns also tell what a changed file restates.
        into = LoadSettings.from_keywords(each).into
        if source == given["store"] and into.lower() == str(given.get("table")).lower():
            each.update({key: given[key] for key in ("basket", "time") if key in given} | each)

    kind.from_keywords(given)
    if exports and command != "mine":
        raise InputError(f"export is for mining jobs; read the results of {command} from the store")
    targets = [Export.to(_located(each.pop("to"), folder), each) for each in exports]
    return Plan(command, source, given, loads, targets, report)


def _report(given: Any, folder: Path) -> Path | None:
    if given is None:
        return None
    if not isinstance(given, str) or options.SERVER_ADDRESS.search(given):
        raise InputError('report must be the name of a file, such as "report.html"')
    return Path(_located(given, folder))


def _with_paths(table: Table, settings: type[options.Options], folder: Path) -> Table:
    paths = {
        each.name for each in fields(settings) if each.metadata["option"].parse is options.path
    }
    for key in paths & set(table):
        if isinstance(table[key], str):
            options.file_named(table[key])  # Under the folder, a URL would pass for a file.
    if places.is_file_name(table.get("products")):
        paths.add("products")
    return {
        key: _located(each, folder) if key in paths and isinstance(each, str) else each
        for key, each in table.items()
    }


def _located(name: str, folder: Path) -> str:
    if name == ":memory:":
        raise InputError("a job needs a store that lasts, and not :memory:")
    if "://" not in name:
        return str(folder / os.path.expanduser(name))  # noqa: PTH111 (Path raises for an unknown user)
    return re.sub(r"^(sqlite[\w+]*:///)(?!/|~|file:)", lambda found: f"{found[1]}{folder}/", name)


def _source(given: Any, folder: Path) -> str | list[Path]:
    if isinstance(given, list) and given and all(isinstance(each, str) for each in given):
        return [Path(str(_source(each, folder))) for each in given]
    if not isinstance(given, str) or not given:
        raise InputError(
            f"source is {quoted(given)}; it must be a file, a pattern, a URL or a list of files"
        )
    located = _located(given, folder)
    is_pattern = (
        not places.is_url(given) and glob.escape(given) != given and not Path(located).exists()
    )
    return _located(given, Path(glob.escape(str(folder)))) if is_pattern else located


def _is_duckdb(source: object) -> bool:
    """A load may be about to make it."""
    if not isinstance(source, str) or places.is_url(source):
        return False
    path = Path(source)
    return (
        places.kind_of(path) == "duckdb" if path.is_file() else path.suffix in (".duckdb", ".ddb")
    )
