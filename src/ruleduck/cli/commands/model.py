"""The command `ruleduck model`."""

import sys
from dataclasses import dataclass
from typing import Any

import click

from ruleduck.cli.destinations import FileOutput
from ruleduck.cli.help_layout import Command
from ruleduck.cli.parameters import options_of
from ruleduck.cli.run_summary import print_scores
from ruleduck.cli.store_options import (
    chosen_model,
    run_options,
)
from ruleduck.cli.terminal import print_lines
from ruleduck.settings.headings import OUTPUT
from ruleduck.settings.options import option, switch


@dataclass(frozen=True, kw_only=True)
class _ModelOutput(FileOutput):
    sql: bool = option(switch, "", "Give one SQL expression for the prediction.", OUTPUT, False)
    exclusive: bool = option(switch, "", "Rewrite a list so that its order is free.", OUTPUT, False)


@click.command(cls=Command)
@run_options
@options_of(_ModelOutput)
def model(**options: Any) -> None:
    """Print a stored model, as text or as SQL.

    Examples:
      ruleduck model results.duckdb
      ruleduck model results.duckdb --sql --output churn.sql
    """
    output = _ModelOutput.taken_from(options)
    run = chosen_model(options)
    write = run.sql if output.sql else run.text
    written = write(exclusive=output.exclusive)
    # A program needs the values exactly, even if they hold a terminal's control codes.
    if output.output or (output.sql and not sys.stdout.isatty()):
        output.write_text(written)
    else:
        print_lines(written)
    if not (output.output or output.sql):
        print_scores(run)
