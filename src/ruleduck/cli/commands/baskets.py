"""The command `ruleduck baskets`."""

from dataclasses import dataclass
from typing import Any

import click

from ruleduck.cli.destinations import RowOutput
from ruleduck.cli.help_layout import Command
from ruleduck.cli.parameters import options_of
from ruleduck.cli.shown_columns import basket_columns
from ruleduck.cli.store_options import (
    MovedSource,
    chosen_run,
    run_options,
)
from ruleduck.settings.filters import ItemsetFilter
from ruleduck.settings.headings import FILTERS
from ruleduck.settings.options import Names, Options, option, texts


@dataclass(frozen=True, kw_only=True)
class _Wanted(Options):
    item: Names = option(texts, "ITEM", "Must hold this item. Repeatable.", FILTERS, ())


@click.command(cls=Command)
@run_options
@options_of(_Wanted)
@options_of(MovedSource)
@options_of(ItemsetFilter, "segment", "limit")
@options_of(RowOutput)
def baskets(item: tuple[str, ...], limit: str | None, **options: Any) -> None:
    """List the baskets that hold some items.

    They are read from the run's source, as it is now.

    Examples:
      ruleduck baskets shop.duckdb --item hammer --item nails
    """
    output = RowOutput.taken_from(options)
    run = chosen_run(options)
    output.emit(run.baskets(item, **options), limit, basket_columns, "baskets")
