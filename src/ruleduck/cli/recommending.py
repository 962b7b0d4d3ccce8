"""The commands that recommend from rules, and test how well that works."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from typing import Any

import click

import ruleduck
from ruleduck.cli.help import Command
from ruleduck.cli.options import options_of, source_argument
from ruleduck.cli.output import DocumentOutput, RowOutput
from ruleduck.cli.progress import quiet_option, showing_progress
from ruleduck.cli.stores import chosen_run, run_options
from ruleduck.cli.tables import Row, note, print_table
from ruleduck.errors import InputError, counted
from ruleduck.settings.baskets import BasketSettings
from ruleduck.settings.options import Names, Options, option, text, texts
from ruleduck.settings.recommending import OFFERS, UNUSED_BY_TRIALS, EvaluationSettings, Offering

CARTS_ON_SCREEN = 4
CART_OPTIONS = [e.name for e in fields(BasketSettings) if e.name not in ("item", "lock_timeout")]
TRIAL_OPTIONS = [e.name for e in fields(EvaluationSettings) if e.name not in UNUSED_BY_TRIALS]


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

    Items come in the order of their most confident rule. Popular items fill up the list. To keep
    an item out of all offers, mine with --exclude.

    Examples:
      ruleduck recommend shop.duckdb --item milk --item bread --top 5
      ruleduck recommend shop.duckdb --carts carts.csv --output offers.parquet
    """
    if carts is None and not item:
        raise InputError("give at least one --item, or --carts")
    timeout = {"lock_timeout": options["lock_timeout"]} if carts else {}
    output, run = RowOutput.taken_from(options), chosen_run(options)
    with showing_progress(quiet):
        offers = run.recommend(item, carts=carts, **options, **timeout)
    if not output.is_table:
        output.write(offers)
        return
    table = offers.to_arrow()
    if first := table[: CARTS_ON_SCREEN * Offering(top=options["top"]).top].to_pylist():
        print_table(first, _offer_columns(first))
    else:
        note("No items to show.")
    if len(first) < len(table):
        note(f"Showing {len(first)} of {len(table):,}; --output saves all.")


def _offer_columns(rows: Sequence[Row]) -> list[str]:
    names = list(rows[0])
    label = ["label"] * any(row["label"] != row["item"] for row in rows)
    return [*names[: names.index("item") + 1], *label, "reason", "rule", "confidence", "lift"]


@click.command(cls=Command)
@source_argument
@options_of(EvaluationSettings, *TRIAL_OPTIONS)
@options_of(DocumentOutput)
@quiet_option
def evaluate(source: Any, quiet: bool, **options: Any) -> None:
    """Test recommendations on baskets that were not mined.

    It holds out the last baskets, mines the others, hides one item in each held-out basket, and
    counts how often the rules offer that item, beside the most popular items. Nothing is stored.
    To test a model of `learn`, give that --cross-validate.

    Examples:
      ruleduck evaluate shop.duckdb --top 5 --time date --min-count 10
    """
    output = DocumentOutput.taken_from(options)
    with showing_progress(quiet):
        found = ruleduck.evaluate(source, **options)
    if not output.is_table:
        output.write_json({name: value for name, value in vars(found).items() if name != "run"})
        return
    if not quiet:
        which = f"the last, from {found.held_out_from}" if found.split == "time" else "at random"
        note(
            f"Mined {counted(found.n_rules, 'rule')} from {counted(found.n_training, 'basket')} "
            f"and held out {found.n_held_out:,} ({which}). Hid an item in the {found.n_tested:,} "
            f"that have two or more; a rule applied to {found.coverage:.1%} of those.",
            "",
        )
    hits = {
        "rules": found.n_hits,
        "rules of --max-size 2": found.n_pair_hits,
        "most popular": found.n_popular_hits,
    }
    rows = [
        {"offers": name, "n_hits": n, "hit_rate": n / found.n_tested}
        for name, n in hits.items()
        if n is not None
    ]
    print_table(rows, list(rows[0]), {"n_hits": "hits", "hit_rate": f"hit rate at {found.top}"})
