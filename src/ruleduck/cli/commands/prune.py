"""The command `ruleduck prune`."""

from dataclasses import dataclass
from typing import Any

import click

from ruleduck.cli.help_layout import Command
from ruleduck.cli.parameters import options_of
from ruleduck.cli.progress import showing_progress
from ruleduck.cli.store_options import (
    opened_store,
    store_options,
)
from ruleduck.errors import counted
from ruleduck.settings.headings import RESULTS
from ruleduck.settings.mining import Settings
from ruleduck.settings.options import Options, option, switch
from ruleduck.settings.which_run import WhichRun


@dataclass(frozen=True, kw_only=True)
class _Pruning(Options):
    dry_run: bool = option(switch, "", "Count what would go, and delete nothing.", RESULTS, False)


@click.command(cls=Command)
@store_options
@options_of(Settings, "keep_runs")
@options_of(WhichRun, "job")
@options_of(_Pruning)
def prune(keep_runs: int, job: str | None, dry_run: bool, **options: Any) -> None:
    """Delete old runs.

    Without --job, it keeps --keep-runs of each job. A job's latest good run always stays.

    Examples:
      ruleduck prune shop.duckdb --keep-runs 120 --dry-run
    """
    with showing_progress():
        deleted = opened_store(options).prune(keep_runs, job=job, dry_run=dry_run)
    verb = "Would delete" if dry_run else "Deleted"
    click.echo(f"{verb} {counted(len(deleted), 'run')}.")
