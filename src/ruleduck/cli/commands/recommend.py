"""The command `ruleduck recommend`."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import click

from ruleduck.cli.cells import Row
from ruleduck.cli.destinations import RowOutput
from ruleduck.cli.help_layout import Command
from ruleduck.cli.parameters import options_of
from ruleduck.cli.progress import quiet_option, showing_progress
from ruleduck.cli.store_options import (
    opened_store,
    run_options,
)
from ruleduck.cli.tables import print_table
from ruleduck.cli.terminal import note
from ruleduck.errors import InputError
from ruleduck.settings.baskets import BasketSettings
from ruleduck.settings.options import Names, Options, option, option_names, text, texts
from ruleduck.settings.recommending import OFFERS, Offering
from ruleduck.settings.which_run import WhichRun

CARTS_ON_SCREEN = 4
# The command has an --item and a --lock-timeout of its own.
CART_OPTIONS = [
    name for name in option_names(BasketSettings) if name not in ("item", "lock_timeout")
]


@dataclass(frozen=True, kw_only=True)
class _Carts(Options):
    item: Names = option(
        texts,
        "ITEM",
        "An item in the cart, or its label. Repeatable. With --carts, the column of items.",
        OFFERS,
        (),
    )
    carts: str | None = option(text, "SOURCE", "Many carts, in any source of `mine`.", OFFERS)


@click.command(cls=Command)
@run_options
@options_of(_Carts)
@options_of(Offering)
@options_of(BasketSettings, *CART_OPTIONS, borrowed_for="How to read --carts, as in `mine --help`")
@options_of(RowOutput)
@quiet_option
def recommend(item: tuple[str, ...], carts: str | None, quiet: bool, **options: Any) -> None:
    """Say what to offer with a cart, or with each of many carts.

    It uses the job's run of `offers` if it has one, and otherwise its mined rules. Popular items
    fill up the list. --customer with no cart gives that customer's next basket, or with the name of
    their column, every customer's.

    Examples:
      ruleduck recommend shop.duckdb --item milk --item bread --top 5
      ruleduck recommend shop.duckdb --carts carts.csv --output offers.parquet
      ruleduck recommend shop.duckdb --customer 749 --never-offer "GASOLINE*" --no-filler
    """
    if carts is None and not item and options["customer"] is None:
        raise InputError("give at least one --item, or --carts, or --customer")
    timeout = {"lock_timeout": options["lock_timeout"]} if carts else {}
    output = RowOutput.taken_from(options)
    choice = WhichRun.taken_from(options)
    run = opened_store(options).recommender(choice.run, job=choice.job)
    with showing_progress(quiet):
        offers = run.recommend(item, carts=carts, **options, **timeout)
    if not output.is_table:
        output.write(offers)
        return
    table = offers.to_arrow()
    rows_on_screen = CARTS_ON_SCREEN * Offering(top=options["top"]).top
    if first := table[:rows_on_screen].to_pylist():
        print_table(first, _offer_columns(first))
    else:
        note("No items to show.")
    if len(first) < len(table):
        note(f"Showing {len(first)} of {len(table):,}; --output saves all.")


def _offer_columns(rows: Sequence[Row]) -> list[str]:
    names = list(rows[0])
    key_and_rank = names[: names.index("item")]
    columns = [*key_and_rank, "item"]
    if any(row["label"] != row["item"] for row in rows):
        columns.append("label")
    return [*columns, "reason", "rule", "confidence", "lift"]
