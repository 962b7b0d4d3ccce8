"""Reads a job file, and refuses one whose keys make no sense. Values are checked job by job."""

import tomllib
from collections.abc import Collection, Mapping
from decimal import Decimal
from pathlib import Path
from typing import Any, NamedTuple

from ruleduck.db.session import blaming
from ruleduck.errors import InputError, quoted, suggestion
from ruleduck.jobs.kinds import COMMANDS, DEFAULT_COMMAND
from ruleduck.settings.exporting import ExportSettings
from ruleduck.settings.options import Options, option_names
from ruleduck.settings.source import LoadSettings
from ruleduck.settings.synonyms import option_hint

Table = dict[str, Any]


class Step(NamedTuple):
    """A kind of step that comes before or after a job's command."""

    main_key: str
    """The key that a bare string stands for."""
    settings: type[Options]


STEPS = {"load": Step("source", LoadSettings), "export": Step("to", ExportSettings)}
# A job's own choice of either key of a pair sets the file's choice of the other aside.
RIVAL_KEYS = ({"min_support", "min_count"}, {"table", "query"})


def read_jobs(path: Path) -> dict[str, Table]:
    """Return each job's keys, with the file's defaults filled in.

    Every job has a `command`, and a list of tables for each kind of step.
    """
    defaults = _top_level(path)
    tables = defaults.pop("jobs", None)
    if not _is_table_of_tables(tables):
        raise InputError(f"{quoted(path)} needs a table for each job, such as [jobs.nightly]")
    jobs = {name: _job(f"job {quoted(name)}", table, defaults) for name, table in tables.items()}
    reports = [job["report"] for job in jobs.values() if "report" in job]
    if shared := [each for each in reports if reports.count(each) > 1]:
        raise InputError(f"several jobs have the report {quoted(shared[0])}; give each its own")
    return jobs


def _top_level(path: Path) -> Table:
    """A key above the jobs may be that of any command."""
    document = _document(path)
    for name, each in document.items():
        if isinstance(each, dict) and name not in ("jobs", "job", *STEPS):
            raise InputError(
                f"{quoted(path)} has the table [{name}]; for a job, write [jobs.{name}]"
            )
    every_key = dict.fromkeys(key for command in COMMANDS for key in _keys_of(command))
    return _known(document, ["jobs", *every_key], quoted(path))


def _is_table_of_tables(value: object) -> bool:
    if not isinstance(value, dict) or not value:
        return False
    return all(isinstance(each, dict) for each in value.values())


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


def _job(owner: str, table: Table, defaults: Table) -> Table:
    command = str((defaults | table).get("command", DEFAULT_COMMAND))
    if command not in COMMANDS:
        raise InputError(
            f"{owner} has the command {quoted(command)}; {suggestion(command, COMMANDS)}"
        )
    keys = _keys_of(command)
    own = _known(table, keys, owner)
    set_aside = {key for pair in RIVAL_KEYS if not pair.isdisjoint(own) for key in pair}
    inherited = {
        key: each for key, each in defaults.items() if key in keys and key not in set_aside
    }
    job = inherited | own
    for name, step in STEPS.items():
        job[name] = _steps(f"{name} of {owner}", job.get(name, []), step)
    return job | {"command": command}


def _steps(owner: str, given: Any, step: Step) -> list[Table]:
    """A job may give one step or a list of them, and each as a table or as a bare string."""
    main_key, settings = step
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
    """Refuse unknown keys, and write the others with underscores. They may have hyphens."""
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
