"""The command `ruleduck report`."""

from dataclasses import dataclass
from typing import Any

import click

from ruleduck.cli.destinations import FileOutput
from ruleduck.cli.help_layout import Command
from ruleduck.cli.parameters import options_of
from ruleduck.cli.progress import quiet_option
from ruleduck.cli.store_options import (
    opened_store,
    run_options,
)
from ruleduck.cli.terminal import note
from ruleduck.settings.filters import ItemsetFilter
from ruleduck.settings.headings import OUTPUT
from ruleduck.settings.options import option, unicode
from ruleduck.settings.which_run import WhichRun


@dataclass(frozen=True, kw_only=True)
class _Page(FileOutput):
    title: str | None = option(unicode, "TEXT", "The page's heading.", OUTPUT)


@click.command(cls=Command)
@run_options
@options_of(_Page)
@options_of(ItemsetFilter, "segment")
@quiet_option
def report(segment: str | None, quiet: bool, **options: Any) -> None:
    """Write a run as one HTML page, to open offline or to mail.

    The run may be of any kind. The page of `mine` also has its job's offers and substitutes.
    It is report.html unless --output names another.

    Examples:
      ruleduck report shop.duckdb --output may.html --title "Sales in May"
      ruleduck report shop.duckdb --job stores --segment Station
    """
    page = _Page.taken_from(options)
    choice = WhichRun.taken_from(options)
    run = opened_store(options).run(choice.run, job=choice.job, kind=None)
    path = run.report(page.output or "report.html", title=page.title, segment=segment)
    if not quiet:
        size = path.stat().st_size / 1e6
        note(f"Wrote {path} ({size:.1f} MB) from run {run.run_id}, of `ruleduck {run.kind}`.")
