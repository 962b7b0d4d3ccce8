"""The command `ruleduck profile`."""

import dataclasses
from typing import Any

import click

import ruleduck
from ruleduck.cli.destinations import DocumentOutput
from ruleduck.cli.help_layout import Command
from ruleduck.cli.parameters import options_of, source_argument
from ruleduck.cli.progress import quiet_option, showing_progress
from ruleduck.cli.shown_columns import filled_columns
from ruleduck.cli.tables import print_table
from ruleduck.settings.baskets import BasketSettings

FACTS = {
    "n_rows": "lines",
    "n_baskets": "baskets",
    "n_items": "items",
    "n_empty_baskets": "baskets with no item",
    "n_repeats": "lines that repeat an item of their basket",
    "n_rows_without_key": "lines with no basket key",
    "n_rows_without_item": "lines with no item",
    "n_negative_rows": "lines with a negative quantity",
    "mean_size": "mean basket size",
    "median_size": "median basket size",
    "max_size": "largest basket",
}


@click.command(cls=Command)
@source_argument
@options_of(BasketSettings)
@options_of(DocumentOutput)
@quiet_option
def profile(source: Any, quiet: bool, **options: Any) -> None:
    """Describe a source's baskets, and what each support would keep.

    It reads the source as `mine` would, and stores nothing.

    Examples:
      ruleduck profile orders.csv --basket invoice --item sku --quantity units
    """
    output = DocumentOutput.taken_from(options)
    with showing_progress(quiet):
        found = dataclasses.asdict(ruleduck.profile(source, **options))
    if not output.is_table:
        output.write_json(found)
        return
    facts = [
        {"found": words, "count": round(found[name], 1)}
        for name, words in FACTS.items()
        if found[name] is not None
    ]
    print_table(facts, ["found", "count"])
    for name in ("sizes", "top_items", "supports", "left_out"):
        if rows := found[name]:
            click.echo()
            print_table(rows, filled_columns(rows))
