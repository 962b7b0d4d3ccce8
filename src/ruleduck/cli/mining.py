"""The commands that mine."""

import shlex
import time
from typing import Any

import click

import ruleduck
from ruleduck.cli.options import Command, options_of, quiet_option, source_argument
from ruleduck.cli.progress import showing_progress
from ruleduck.cli.screen import print_first_screen, print_summary
from ruleduck.errors import counted
from ruleduck.settings.mining import Settings


@click.command(cls=Command)
@source_argument
@options_of(Settings)
@quiet_option
def mine(source: Any, quiet: bool, **options: Any) -> None:
    """Find frequent itemsets and association rules, and store them.

    SOURCE is a DuckDB, SQLite, CSV, Parquet, JSON or Excel file, several files, a database's URL,
    or - for standard input. Thresholds are inclusive.

    \b
    ruleduck mine shop.duckdb --table sales --basket invoice --item sku \\
        --min-support 0.01 --min-confidence 0.5
    ruleduck mine orders.csv --basket order_id --item product --quantity units
    """
    started = time.perf_counter()
    with showing_progress(quiet):
        run = ruleduck.mine(source, **options)
    if not quiet:
        _summarise(run, time.perf_counter() - started)


@click.command(cls=Command)
@click.argument("file", default="demo.duckdb")
def demo(file: str) -> None:
    """Make a synthetic shop in FILE (demo.duckdb), mine it, and show the best rules."""
    started = time.perf_counter()
    click.echo(f"The shop in {file} is synthetic: generated sales with planted patterns.", err=True)
    with showing_progress():
        run = ruleduck.demo(file)
    _summarise(run, time.perf_counter() - started)
    name = shlex.quote(file)
    click.echo(
        f"\nNext, try:\n  ruleduck rules {name} --containing gin\n"
        f"  ruleduck report {name}\n"
        f"  ruleduck recommend {name} --item gin --item limes\n"
        f"  ruleduck mine {name} --by store --min-support 0.02 --job stores",
        err=True,
    )


def _summarise(run: "ruleduck.Run", seconds: float) -> None:
    if run.status == "skipped":  # The notice has said why.
        return
    found = f"{counted(run.n_itemsets, 'itemset')} and {counted(run.n_rules, 'rule')}"
    print_summary(run, f"{found} from {counted(run.n_baskets, 'basket')}", seconds)
    print_first_screen(run)
