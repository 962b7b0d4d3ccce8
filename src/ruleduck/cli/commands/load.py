"""The command `ruleduck load`."""

import dataclasses
from typing import Any

import click

import ruleduck
from ruleduck.cli.help_layout import Command
from ruleduck.cli.parameters import options_of, source_argument
from ruleduck.cli.progress import quiet_option, showing_progress
from ruleduck.cli.tables import print_table
from ruleduck.settings.source import LoadSettings

HEADINGS = {
    "source_file": "source_file",
    "status": "status",
    "n_rows": "rows",
    "n_added_rows": "added",
    "n_replaced_rows": "replaced",
    "n_kept_rows": "kept",
}


@click.command(cls=Command)
@source_argument
@options_of(LoadSettings)
@quiet_option
def load(source: Any, quiet: bool, **options: Any) -> None:
    """Copy a source into a DuckDB table, to mine it there.

    Loading a file again adds nothing, and a changed file replaces only the rows that it restates.

    Examples:
      ruleduck load 'exports/*.csv' --store shop.duckdb --into sales
    """
    with showing_progress(quiet):
        loaded = ruleduck.load(source, **options)
    if not quiet:
        print_table(list(map(dataclasses.asdict, loaded)), list(HEADINGS), HEADINGS)
