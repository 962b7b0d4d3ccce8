"""The command that writes a run's page."""

from dataclasses import dataclass
from typing import Any

import click

from ruleduck.cli.help import Command
from ruleduck.cli.options import options_of
from ruleduck.cli.output import FileOutput
from ruleduck.cli.progress import quiet_option
from ruleduck.cli.stores import opened, run_options
from ruleduck.cli.tables import note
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

    The run may be of `mine`, `learn` or `subgroups`. The page is report.html unless --output
    names another.

    Examples:
      ruleduck report shop.duckdb --output may.html --title "Sales in May"
      ruleduck report shop.duckdb --job stores --segment Station
    """
    page, choice = _Page.taken_from(options), WhichRun.taken_from(options)
    run = opened(options).run(choice.run, job=choice.job, kind=None)
    path = run.report(page.output or "report.html", title=page.title, segment=segment)
    if not quiet:
        size = path.stat().st_size / 1e6
        note(f"Wrote {path} ({size:.1f} MB) from run {run.run_id}, of `ruleduck {run.kind}`.")
