"""The command `ruleduck mine`."""

import time
from typing import Any

import click

import ruleduck
from ruleduck.cli.help_layout import Command
from ruleduck.cli.next_steps import print_next_steps
from ruleduck.cli.parameters import options_of, source_argument
from ruleduck.cli.progress import quiet_option, showing_progress
from ruleduck.cli.run_summary import print_mining_summary
from ruleduck.settings.mining import Settings

EVERYDAY = (
    *("basket", "item", "table", "exclude", "products", "label", "level", "revenue", "context"),
    *("by", "min_support", "min_confidence", "job"),
)


@click.command(cls=Command, everyday=EVERYDAY)
@source_argument
@options_of(Settings)
@quiet_option
def mine(source: Any, quiet: bool, **options: Any) -> None:
    """Find frequent itemsets and association rules, and store them.

    SOURCE is a DuckDB, SQLite, CSV, Parquet, JSON or Excel file, several files, a database's URL,
    or - for standard input. The columns, the support and the confidence that you leave out are
    chosen from the data, and printed. Thresholds are inclusive.

    Examples:
      ruleduck mine orders.csv
      ruleduck mine orders.csv --basket order_id --item sku \\
          --min-support 1% --min-confidence 0.5
      ruleduck mine orders.csv --label name --quantity units --exclude POSTAGE
      ruleduck mine orders.csv --products products.csv --context weekday
      ruleduck mine orders.csv --products products.csv --level category
      ruleduck mine shop.duckdb --table sales --by store --job stores
    """
    started = time.perf_counter()
    with showing_progress(quiet):
        run = ruleduck.mine(source, **options)
    if quiet:
        return
    print_mining_summary(run, started)
    if run.status == "succeeded" and run.n_rules:
        print_next_steps(run, "rules --best", "report")
