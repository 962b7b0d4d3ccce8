"""The command `ruleduck substitutes`."""

import time
from typing import Any

import click

import ruleduck
from ruleduck.cli.help_layout import Command
from ruleduck.cli.next_steps import print_next_steps
from ruleduck.cli.parameters import options_of, source_argument
from ruleduck.cli.progress import quiet_option, showing_progress
from ruleduck.cli.run_summary import print_headline
from ruleduck.cli.shown_columns import with_segment
from ruleduck.cli.tables import print_table
from ruleduck.cli.terminal import note
from ruleduck.errors import counted
from ruleduck.settings.substitutes import SubstituteSettings

EVERYDAY = ("basket", "item", "table", "customer", "products", "label", "min_count", "top", "job")
FIRST_PAIRS = 10
HEADINGS = {
    "label": "item",
    "substitute_label": "substitute",
    "customers": "buyers",
    "shared_share": "also buy it",
    "covered_share": "buy any substitute",
}


@click.command(cls=Command, everyday=EVERYDAY)
@source_argument
@options_of(SubstituteSettings)
@quiet_option
def substitutes(source: Any, quiet: bool, **options: Any) -> None:
    """Find what the same customers buy in place of each item.

    SOURCE is as for `mine`, and needs a column of customers. The view `substitutes` then says, for
    each item, what share of its buyers also buy a substitute. `export --view substitutes`
    publishes it.

    Examples:
      ruleduck substitutes shop.duckdb --customer household_id
      ruleduck substitutes orders.csv --min-count 20 --top 3
    """
    started = time.perf_counter()
    with showing_progress(quiet):
        run = ruleduck.substitutes(source, **options)
    if not quiet:
        _print_summary(run, started)


def _print_summary(run: "ruleduck.SubstituteRun", started: float) -> None:
    found = f"{counted(run.n_rules, 'substitute')} from {counted(run.n_baskets, 'basket')}"
    print_headline(run, found, started)
    rows = list(map(dict, run.first_screen(FIRST_PAIRS)))
    if not rows:
        note("No two items share more customers, and fewer baskets, than chance could give them.")
        return
    note("", "The surest pairs, each with the item of fewer buyers first:")
    print_table(rows, with_segment(rows, *HEADINGS), HEADINGS)
    print_next_steps(run, "export substitutes.csv", "report")
