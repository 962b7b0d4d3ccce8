"""Reads a job file, and refuses one whose keys make no sense. Values are checked job by job."""

import tomllib
from collections.abc import Collection, Mapping
from dataclasses import fields
from decimal import Decimal
from pathlib import Path
from typing import Any

from ruleduck.db.session import blaming
from ruleduck.errors import InputError, quoted, suggestion
from ruleduck.jobs.kinds import COMMANDS, DEFAULT_COMMAND
from ruleduck.settings.exporting import ExportSettings
from ruleduck.settings.options import Options
from ruleduck.settings.source import LoadSettings
from ruleduck.settings.synonyms import option_hint

Table = dict[str, Any]

# The steps around the command: the key that a bare string stands for, and their other options.
STEPS: dict[str, tuple[str, type[Options]]] = {
    "load": ("source", LoadSettings),
    "export": ("to", ExportSettings),
}


def read_jobs(path: Path) -> dict[str, Table]:
    """Each job's keys, with the file's defaults under them, and each step as a list of tables."""
    document = _document(path)
    every_key = dict.fromkeys(key for command in COMMANDS for key in _keys_of(command))
    for name, each in document.items():
        if isinstance(each, dict) and name not in ("jobs", "job", *STEPS):
            raise InputError(
                f"{quoted(path)} has the table [{name}]; for a job, write [jobs.{name}]"
            )
    defaults = _known(document, ["jobs", *every_key], quoted(path))
    jobs = defaults.pop("jobs", None)
    if (
        not jobs
        or not isinstance(jobs, dict)
        or not all(isinstance(e, dict) for e in jobs.values())
    ):
        raise InputError(f"{quoted(path)} needs a table for each job, such as [jobs.nightly]")
    read = {name: _job(f"job {quoted(name)}", table, defaults) for name, table in jobs.items()}
    reports = [job["report"] for job in read.values() if "report" in job]
    if shared := [each for each in reports if reports.count(each) > 1]:
        raise InputError(f"several jobs have the report {quoted(shared[0])}; give each its own")
    return read


def _document(path: Path) -> Table:
    with blaming(f"cannot read {quoted(path)}"):
        try:
            return tomllib.loads(path.read_text("utf-8-sig"), parse_float=Decimal)
        except FileNotFoundError:
            problem = "does not exist; give the job file first, and then any jobs' names"
        except UnicodeDecodeError:
            problem = (
                "is not text in UTF-8; a job file is TOML, with a table such as [jobs.nightly]"
            )
        except tomllib.TOMLDecodeError as error:
            problem = f"is not TOML: {error}"
    raise InputError(f"{quoted(path)} {problem}")


def option_names(settings: type[Options]) -> list[str]:
    return [each.name for each in fields(settings)]


def _job(owner: str, table: Table, defaults: Table) -> Table:
    command = str((defaults | table).get("command", DEFAULT_COMMAND))
    if command not in COMMANDS:
        raise InputError(
            f"{owner} has the command {quoted(command)}; {suggestion(command, COMMANDS)}"
        )
    keys, own = _keys_of(command), _known(table, _keys_of(command), owner)
    # A job's own choice of one of these sets the file's choice of the other aside.
    rivals = [
        pair for pair in ({"min_support", "min_count"}, {"table", "query"}) if pair & set(own)
    ]
    usable = set(keys).difference(*rivals)
    job = {key: each for key, each in defaults.items() if key in usable} | own
    steps = {
        step: _steps(f"{step} of {owner}", job.get(step, []), *how) for step, how in STEPS.items()
    }
    return job | steps | {"command": command}


def _steps(owner: str, given: Any, main_key: str, settings: type[Options]) -> list[Table]:
    steps = []
    for each in given if isinstance(given, list) else [given]:
        table = each if isinstance(each, dict) else {main_key: each}
        steps.append(_known(table, [main_key, *option_names(settings)], owner))
        if not isinstance(table.get(main_key), str):
            raise InputError(f'{owner} must be text, or a table with {main_key} = "..."')
    return steps


def _keys_of(command: str) -> list[str]:
    options = option_names(COMMANDS[command].settings)
    own = "command", "source", "report", "overlap", *STEPS
    return [*own, *(name for name in options if name != "job")]


def _known(table: Mapping[str, Any], keys: Collection[str], owner: str) -> Table:
    """Keys may have the command line's hyphens, or Python's underscores."""
    found: Table = {}
    for written, value in table.items():
        key = written.replace("-", "_")
        if key not in keys:
            raise InputError(
                f"{owner} has the unknown key {quoted(written)}; {option_hint(key, keys)}"
            )
        if key in found:
            raise InputError(f"{owner} has {quoted(written)} twice, in two spellings")
        found[key] = value
    return found
