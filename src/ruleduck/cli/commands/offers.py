"""The command `ruleduck offers`."""

import shlex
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
from ruleduck.settings.recommending import OfferSettings

EVERYDAY = ("basket", "item", "table", "products", "label", "customer", "never_offer", "top", "job")
FIRST_PAGES = 10
FIRST_SLOTS = 3
HEADINGS = {"label": "item", "offer_labels": "goes with"}


@click.command(cls=Command, everyday=EVERYDAY)
@source_argument
@options_of(OfferSettings)
@quiet_option
def offers(source: Any, quiet: bool, **options: Any) -> None:
    """Learn what to offer on an item's page and with a cart.

    SOURCE is as for `mine`, and no option is needed. The view `offers` then has a page for each
    item, which `export --view offers` publishes, and `recommend` completes carts. With --products
    or --hierarchy, a rare item gets what goes with its category.

    Examples:
      ruleduck offers orders.csv
      ruleduck offers shop.duckdb --time sold_at --customer household_id
      ruleduck offers orders.csv --products products.csv --never-offer "POSTAGE*"
    """
    started = time.perf_counter()
    with showing_progress(quiet):
        run = ruleduck.offers(source, **options)
    if not quiet:
        _print_summary(run, started)


def _print_summary(run: "ruleduck.OfferRun", started: float) -> None:
    from ruleduck.results.pages import count_pages  # Here, so that `--help` does not wait for it.

    n_pages = count_pages(run)
    items, rules = counted(sum(n_pages.values()), "item"), counted(run.n_rules, "rule")
    found = f"offers for {items} and {rules} for carts from {counted(run.n_baskets, 'basket')}"
    print_headline(run, found, started)
    if n_borrowed := n_pages.get("category"):
        rare = counted(n_borrowed, "rare or unsold item")
        note(f"Used what goes with the category for {rare}.")
    if n_guesses := n_pages.get("guess"):
        note(f"Could only guess for {counted(n_guesses, 'item')}; --no-filler leaves those out.")
    pages = run.first_screen(FIRST_PAGES)
    if not pages:
        note("No two items meet more often than chance could have them.")
        return
    note("", "What goes with the best sellers:")
    rows = [
        page | {"offer_labels": ", ".join(page["offer_labels"][:FIRST_SLOTS])} for page in pages
    ]
    print_table(rows, with_segment(rows, *HEADINGS), HEADINGS)
    cart = ["--item", pages[0]["label"]]
    if segment := pages[0]["segment"]:
        cart += ["--segment", segment]
    print_next_steps(run, f"recommend {shlex.join(cart)}", "export offers.csv", "report")
