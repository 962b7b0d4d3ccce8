"""The command that writes a run's page."""

from typing import Any

import click

import ruleduck
from ruleduck.cli.options import Command, grouped, options_of, quiet_option
from ruleduck.cli.reading import run_options
from ruleduck.cli.tables import printable
from ruleduck.settings.mining import Settings


@click.command(cls=Command)
@run_options
@grouped("Run", "--segment", metavar="NAME", help="Only this segment of a --by run.")
@grouped(
    "Output",
    "--output",
    "-o",
    metavar="FILE",
    default="report.html",
    help="The page to write.  [default: report.html]",
)
@grouped("Output", "--title", metavar="TEXT", help="The page's heading.")
@options_of(Settings, "lock_timeout")
@quiet_option
def report(
    store: str, output: str, title: str | None, segment: str | None, quiet: bool, **choice: Any
) -> None:
    """Write a run of any kind as one HTML page, which opens offline and can be mailed.

    \b
    ruleduck report shop.duckdb --output report.html
    ruleduck report shop.duckdb --job stores --segment Station --title "Station, this month"
    """
    results = ruleduck.open_store(store, lock_timeout=choice.pop("lock_timeout"))
    run = results.run(**choice, kind=None)
    path = run.report(output, title=title, segment=segment)
    if not quiet:
        size = path.stat().st_size / 1e6
        said = f"Wrote {path} ({size:.1f} MB) from run {run.run_id}, of `ruleduck {run.kind}`."
        click.echo(printable(said), err=True)
