"""The command `ruleduck export`."""

from typing import Any

import click

from ruleduck.cli.help_layout import Command
from ruleduck.cli.parameters import options_of
from ruleduck.cli.progress import quiet_option, showing_progress
from ruleduck.cli.store_options import (
    opened_store,
    run_options,
)
from ruleduck.settings.exporting import ExportSettings
from ruleduck.settings.which_run import WhichRun


@click.command(cls=Command)
@run_options
@click.argument("targets", metavar="TARGET...", nargs=-1, required=True)
@options_of(ExportSettings)
@quiet_option
def export(targets: tuple[str, ...], quiet: bool, **options: Any) -> None:
    """Publish a run to Excel or other files, or to another database.

    TARGET is a .parquet, .csv, .json, .jsonl, .xlsx or .pmml file, or a SQLAlchemy URL. The export
    before is replaced in one step. Anything else that is there is left alone, unless --replace.
    It publishes mined rules, unless --view names offers or substitutes, or the job has only those.

    Examples:
      ruleduck export shop.duckdb postgresql://etl@warehouse/sales --schema marts
      ruleduck export shop.duckdb rules.xlsx --drop-redundant --job nightly
      ruleduck export shop.duckdb offers.csv --view offers
    """
    choice = WhichRun.taken_from(options)
    results = opened_store(options)
    with showing_progress(quiet):
        for target in targets:
            results.export(target, run=choice.run, job=choice.job, **options)
