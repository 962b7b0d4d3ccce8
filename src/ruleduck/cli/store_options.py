"""How a command names a store, and a run in it.

Like `Options.taken_from`, the functions that are given `options` remove those that they use.
"""

from dataclasses import dataclass
from typing import Any

import click

import ruleduck
from ruleduck.cli.parameters import F, options_of
from ruleduck.settings.headings import RESULTS
from ruleduck.settings.options import Options, option, text
from ruleduck.settings.source import SourceSettings
from ruleduck.settings.which_run import WhichRun


@dataclass(frozen=True, kw_only=True)
class MovedSource(Options):
    source: str | None = option(text, "SOURCE", "Where the run's data is now.", RESULTS)


def store_options(command: F) -> F:
    return click.argument("store")(options_of(SourceSettings, "lock_timeout")(command))


def run_options(command: F) -> F:
    return store_options(options_of(WhichRun)(command))


def opened_store(options: dict[str, Any]) -> "ruleduck.Results":
    return ruleduck.open_store(options.pop("store"), lock_timeout=options.pop("lock_timeout"))


def chosen_run(options: dict[str, Any]) -> "ruleduck.Run":
    choice = WhichRun.taken_from(options)
    return opened_store(options).run(choice.run, job=choice.job)


def chosen_model(options: dict[str, Any]) -> "ruleduck.ModelRun":
    choice = WhichRun.taken_from(options)
    return opened_store(options).run(choice.run, job=choice.job, kind="learn")
