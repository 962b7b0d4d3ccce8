"""The command `ruleduck subgroups`."""

import time
from collections.abc import Sequence
from math import isclose
from typing import Any

import click

import ruleduck
from ruleduck.cli.cells import Row
from ruleduck.cli.destinations import RowOutput
from ruleduck.cli.help_layout import Command
from ruleduck.cli.parameters import options_of, source_argument
from ruleduck.cli.progress import quiet_option, showing_progress
from ruleduck.cli.run_summary import print_learning_summary
from ruleduck.cli.tables import print_table
from ruleduck.settings.learning import SubgroupSettings


@click.command(cls=Command)
@source_argument
@options_of(SubgroupSettings)
@options_of(RowOutput)
@quiet_option
def subgroups(source: Any, quiet: bool, **options: Any) -> None:
    """Find the groups of rows in which a column is most unusual.

    They are stored, as a run. SOURCE is as for `mine`.

    Examples:
      ruleduck subgroups customers.csv --target churned --positive yes --quality qg
      ruleduck subgroups orders.parquet --target delay --diverse
    """
    output = RowOutput.taken_from(options)
    started = time.perf_counter()
    with showing_progress(quiet):
        run = ruleduck.subgroups(source, **options)
    if not quiet:
        print_learning_summary(run, "subgroup", started)
    if not output.is_table:
        output.write(run.subgroups)
    elif not quiet and (rows := list(run.subgroups)):
        print_table(rows, _subgroup_columns(rows))


def _subgroup_columns(rows: Sequence[Row]) -> list[str]:
    target_is_number = rows[0]["tp"] is None
    counts = ["count", "mean"] if target_is_number else ["tp", "fp", "lift"]
    columns = ["rank", "description", *counts, "quality"]
    if any(not isclose(row["score"], row["quality"], rel_tol=1e-6) for row in rows):
        columns.append("score")
    return [*columns, "p_value"]
