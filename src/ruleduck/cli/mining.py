"""The commands that mine."""

import shlex
import time
from typing import Any

import click

import ruleduck
from ruleduck.cli.help import Command
from ruleduck.cli.options import options_of, source_argument
from ruleduck.cli.progress import quiet_option, showing_progress
from ruleduck.cli.screen import print_first_screen, print_summary
from ruleduck.cli.tables import note
from ruleduck.errors import counted
from ruleduck.settings.mining import Settings
from ruleduck.settings.options import file_named


@click.command(cls=Command)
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
      ruleduck mine shop.duckdb --table sales --by store --job stores
    """
    started = time.perf_counter()
    with showing_progress(quiet):
        run = ruleduck.mine(source, **options)
    if not quiet:
        _summarise(run, started)


@click.command(cls=Command)
@click.argument("file", default="demo.duckdb")
def demo(file: str) -> None:
    """Make a synthetic shop, mine it, and show the best rules.

    The shop and its rules are kept in FILE, which is demo.duckdb unless given.

    Examples:
      ruleduck demo
    """
    started = time.perf_counter()
    note(f"The shop in {file_named(file)} is synthetic: generated sales with planted patterns.")
    with showing_progress():
        run = ruleduck.demo(file)
    _summarise(run, started)
    name = shlex.quote(file)
    note(
        "",
        "Next, try:",
        f"  ruleduck rules {name} --containing gin",
        f"  ruleduck report {name}",
        f"  ruleduck recommend {name} --item gin --item limes",
        f"  ruleduck mine {name} --by store --min-support 2% --job stores",
    )


def _summarise(run: "ruleduck.Run", started: float) -> None:
    if run.status == "skipped":  # The notice has said why.
        return
    found = f"{counted(run.n_itemsets, 'itemset')} and {counted(run.n_rules, 'rule')}"
    print_summary(run, f"{found} from {counted(run.n_baskets, 'basket')}", started)
    print_first_screen(run)
