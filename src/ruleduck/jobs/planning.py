"""Turns a job's keys into valid calls, with variables filled in and paths made absolute."""

from collections.abc import Mapping
from dataclasses import dataclass, fields
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

from ruleduck.errors import InputError
from ruleduck.export.request import Export
from ruleduck.jobs.kinds import COMMANDS
from ruleduck.jobs.paths import located, located_report, located_source, with_located_files
from ruleduck.jobs.toml_file import Table
from ruleduck.journal import Journal
from ruleduck.privacy.variables import filled
from ruleduck.settings.headings import FILES, RESOURCES
from ruleduck.settings.options import Options, declaration, option_names
from ruleduck.settings.resources import DEFAULT_STORE
from ruleduck.settings.source import LoadSettings
from ruleduck.sources import places
from ruleduck.store.location import Store


class Call(NamedTuple):
    """The arguments of a call that reads a source: a load, or the job's command."""

    source: str | list[Path]
    options: Table


@dataclass(frozen=True, repr=False)
class Plan:
    """All that one job is to do. It has no `repr`, since it may hold passwords."""

    command: str
    source: str | list[Path]
    options: Table
    loads: list[Call]
    exports: list[Export]
    report: Path | None

    @cached_property
    def settings(self) -> Any:
        return COMMANDS[self.command].settings.from_keywords(self.options)

    @cached_property
    def store(self) -> Store:
        return Store.at(self.settings.store, self.settings.lock_timeout)

    @property
    def sources(self) -> list[Call]:
        """All that the job reads, each with its options."""
        return [*self.loads, Call(self.source, self.options)]

    @property
    def files(self) -> list[Path]:
        """The files that the job replaces."""
        paths = [self.report, *(export.path for export in self.exports)]
        return [path for path in paths if path]


def plan(name: str, table: Table, folder: Path, overrides: Mapping[str, Any]) -> Plan:
    """Plan the job of this `name`, whose file is in `folder`.

    `overrides` come from the command line, and apply where the job has a use for them.
    """
    given: Table = filled(table)
    command = given.pop("command")
    source = given.pop("source", None)
    overlap = given.pop("overlap", None)
    load_tables = [{"overlap": overlap} | each for each in given.pop("load")]
    export_tables = given.pop("export")
    report = located_report(given.pop("report", None), folder)

    # The keys that are left are options of the command.
    settings = COMMANDS[command].settings
    overrides = _usable(overrides, settings, given)
    options = with_located_files(given, settings, folder) | {"job": name} | overrides

    if source is None and not load_tables:
        raise InputError("it has nothing to read; give source, or load")
    if source is not None:
        source = located_source(source, folder)
    if "store" not in options:
        options["store"] = source if _is_duckdb(source) else str(folder / DEFAULT_STORE)
    if source is None:
        source = options["store"]

    reads_store = source == options["store"]
    inherited = _inherited_by_loads(options, reads_store)
    loads = [_load(each, inherited, folder) for each in load_tables]
    # This also refuses a load's wrong options, wherever the command reads.
    loaded_tables = [LoadSettings.from_keywords(load.options).into for load in loads]
    if reads_store:
        if len(set(loaded_tables)) == 1 and "query" not in options:
            options.setdefault("table", loaded_tables[0])
        for load, loaded_table in zip(loads, loaded_tables, strict=True):
            if loaded_table.lower() == str(options.get("table")).lower():
                _lend_columns(options, load)

    settings.from_keywords(options)  # A wrong option is refused now, before anything is loaded.
    exports = [Export.to(located(each.pop("to"), folder), each, command) for each in export_tables]
    return Plan(command, source, options, loads, exports, report)


def _usable(overrides: Mapping[str, Any], settings: type[Options], given: Table) -> Table:
    usable = set(option_names(settings))
    if "as_of" in overrides and "time" not in given:
        usable.discard("as_of")
        Journal().notice("The job has no time column, so --as-of does not apply to it.")
    return {key: each for key, each in overrides.items() if key in usable}


def _inherited_by_loads(options: Table, reads_store: bool) -> Table:
    """Return those of the job's options that apply to each load that does not set its own."""
    # How to read files concerns the load, unless the command reads files of its own.
    headings = (RESOURCES, FILES) if reads_store else (RESOURCES,)
    shared = [
        field.name for field in fields(LoadSettings) if declaration(field).heading in headings
    ]
    inherited = {key: options[key] for key in ("store", *shared) if key in options}
    if reads_store and "table" in options:
        inherited["into"] = options["table"]
    return inherited


def _load(table: Table, inherited: Table, folder: Path) -> Call:
    source = located_source(table.pop("source"), folder)
    return Call(source, inherited | with_located_files(table, LoadSettings, folder))


def _lend_columns(options: Table, load: Call) -> None:
    """The job's key and time also tell a load what a changed file restates."""
    for key in ("basket", "time"):
        if key in options:
            load.options.setdefault(key, options[key])


def _is_duckdb(source: object) -> bool:
    if not isinstance(source, str) or places.is_url(source):
        return False
    path = Path(source)
    if path.is_file():
        return places.kind_of(path) == "duckdb"
    return path.suffix in (".duckdb", ".ddb")  # A load may be about to make it.
