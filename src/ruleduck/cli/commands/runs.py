"""The command `ruleduck runs`."""

from typing import Any

import click

from ruleduck.cli.destinations import RowOutput
from ruleduck.cli.help_layout import Command
from ruleduck.cli.parameters import options_of
from ruleduck.cli.shown_columns import filled_columns
from ruleduck.cli.store_options import (
    opened_store,
    store_options,
)
from ruleduck.settings.filters import ItemsetFilter
from ruleduck.settings.which_run import WhichRun

RUN_COLUMNS = (
    *("run_id", "job", "kind", "status", "started_at", "as_of"),
    *("n_baskets", "n_itemsets", "n_rules", "error"),
)


@click.command(cls=Command)
@store_options
@options_of(WhichRun, "job")
@options_of(ItemsetFilter, "limit")
@options_of(RowOutput)
def runs(job: str | None, limit: str | None, **options: Any) -> None:
    """List the runs that a store keeps, newest first.

    Examples:
      ruleduck runs shop.duckdb
      ruleduck runs shop.duckdb --job nightly --format json
    """
    output = RowOutput.taken_from(options)
    results = opened_store(options)
    output.emit(results.runs(job), limit, lambda rows: filled_columns(rows, RUN_COLUMNS), "runs")
