"""The commands that explain rules and recommend from them."""

import dataclasses
import json
import math
from collections.abc import Sequence
from typing import Any

import click

import ruleduck
from ruleduck.cli.options import Command, grouped, options_of, source_argument
from ruleduck.cli.output import emit, output_options
from ruleduck.cli.progress import showing_progress
from ruleduck.cli.reading import chosen_run, run_options
from ruleduck.cli.tables import cell, print_table, printable
from ruleduck.errors import InputError, counted
from ruleduck.recommending.options import UNUSED_BY_TRIALS, EvaluationSettings, Offering
from ruleduck.settings.baskets import BasketSettings
from ruleduck.settings.mining import Settings
from ruleduck.store.filters import RULE_MEASURES, RuleChoice

GENERAL_RULES_ON_SCREEN = 10
CART_OPTIONS = [each.name for each in dataclasses.fields(BasketSettings) if each.name != "item"]
TRIAL_OPTIONS = [
    each.name
    for each in dataclasses.fields(EvaluationSettings)
    if each.name not in UNUSED_BY_TRIALS
]
format_option = grouped(
    "Output", "--format", type=click.Choice(["table", "json"]), help="How to print it."
)


@click.command(cls=Command)
@run_options
@click.argument("rule", required=False)
@options_of(RuleChoice, "antecedent", "consequent", "segment", "limit")
@grouped("Run", "--source", metavar="SOURCE", help="Where the run's data is now.")
@format_option
@options_of(Settings, "lock_timeout")
def explain(store: str, format: str | None, **options: Any) -> None:
    """Show the evidence for one rule: its counts, measures, simpler rules and baskets.

    RULE is a rule as it is printed, or the start of its rule_id. With --antecedent and
    --consequent, it may also be one that the run did not find.

    \b
    ruleduck explain shop.duckdb '{hammer} => {nails}'
    ruleduck explain shop.duckdb --antecedent hammer --consequent nails
    """
    run = chosen_run(store, options)
    with showing_progress():
        found = run.explain(**options)
    if format == "json":
        _print_json(vars(found))
        return
    place = "" if found.segment == "" else f" in {found.segment}"
    click.echo(printable(f"{found.rule}{place}: {_verdict(found.measures)}."))
    if not found.is_stored:
        click.echo(f"Run {run.run_id} does not have this rule.")
    if found.counted_from == "source":
        click.echo("The counts are from the source as it is now.")

    both, left_only, right_only, neither = found.table.values()
    cells = [
        {"baskets": name, "n_with": held, "n_without": lacked, "n_all": held + lacked}
        for name, held, lacked in (
            ("with the antecedent", both, left_only),
            ("without it", right_only, neither),
            ("all", both + right_only, left_only + neither),
        )
    ]
    headings = {"n_with": "with the consequent", "n_without": "without it", "n_all": "all"}
    _print_part(cells, list(cells[0]), headings)
    measures = [
        {"measure": name, "value": cell(name, found.measures[name])} for name in RULE_MEASURES
    ]
    _print_part(measures, ["measure", "value"])
    general = found.general_rules[:GENERAL_RULES_ON_SCREEN]
    _print_part(general, ["rule", "count", "confidence", "lift"], {"rule": "more general rule"})
    if len(general) < len(found.general_rules):
        click.echo(f"Showing the best {len(general)} of {len(found.general_rules):,}.", err=True)
    if found.baskets:
        _print_part(found.baskets, list(found.baskets[0]))


def _verdict(measures: dict[str, Any]) -> str:
    if not measures["count"]:
        return "no basket holds both sides"
    if measures["leverage"] <= 0:
        return "the sides are together no more often than by chance"
    if measures["is_redundant"]:
        return "a more general rule is at least as confident"
    if not measures["is_significant"]:
        return "with so many rules to try, this could be chance"
    return "the sides are together more often than chance explains"


def _print_part(rows: Sequence[dict[str, Any]], *layout: Any) -> None:
    click.echo()
    print_table(rows, *layout)


@click.command(cls=Command)
@run_options
@grouped(
    "Offers",
    "--item",
    multiple=True,
    metavar="ITEM",
    help="An item in the cart. Repeatable. With --carts, the column that holds the items.",
)
@grouped("Offers", "--carts", metavar="SOURCE", help="Many carts, in any source that mine reads.")
@options_of(Offering)
@options_of(BasketSettings, *CART_OPTIONS)
@output_options
def recommend(store: str, item: tuple[str, ...], carts: str | None, **options: Any) -> None:
    """Say what to offer with the items of a cart, or for each of many carts.

    Items come in the order of their most confident rule. Popular items fill up the list.

    \b
    ruleduck recommend shop.duckdb --item milk --item bread --top 5
    ruleduck recommend shop.duckdb --carts carts.csv --output offers.parquet
    """
    if carts is None and not item:
        raise InputError("give at least one --item, or --carts")
    where = {name: options.pop(name) for name in ("format", "output")}
    timeout = {"lock_timeout": options["lock_timeout"]} if carts else {}
    run = chosen_run(store, options)
    with showing_progress():
        offers = run.recommend(item, carts=carts, **options, **timeout)

    def columns(rows: Sequence[dict[str, Any]]) -> list[str]:
        names = list(rows[0])
        label = ["label"] * any(row["label"] != row["item"] for row in rows)
        return [*names[: names.index("item") + 1], *label, "reason", "rule", "confidence", "lift"]

    if carts is None or where["output"] or where["format"] not in (None, "table"):
        emit(lambda _: offers, columns, "items", limit=len(offers), **where)
    elif first := offers.to_arrow()[: 4 * Offering(top=options["top"]).top].to_pylist():
        print_table(first, columns(first))
        if len(first) < len(offers):
            click.echo(f"Showing {len(first)} of {len(offers):,}; --output saves all.", err=True)
    else:
        click.echo("No items to show.", err=True)


@click.command(cls=Command)
@source_argument
@options_of(EvaluationSettings, *TRIAL_OPTIONS)
@format_option
def evaluate(source: Any, format: str | None, **options: Any) -> None:
    """Test recommendations on baskets that were not mined, beside offering the most popular items.

    It holds out the last baskets, mines the others, hides one item in each held-out basket, and
    counts how often that item is offered. Nothing is stored.

    \b
    ruleduck evaluate shop.duckdb --table sales --time date --min-count 10
    """
    with showing_progress():
        found = ruleduck.evaluate(source, **options)
    if format == "json":
        facts = {name: value for name, value in vars(found).items() if name != "run"}
        _print_json(facts)
        return
    which = f"the last, from {found.held_out_from}" if found.split == "time" else "at random"
    click.echo(
        f"Mined {counted(found.n_rules, 'rule')} from {counted(found.n_training, 'basket')} and "
        f"held out {found.n_held_out:,} ({which}). Hid an item in the {found.n_tested:,} that have "
        f"two or more; a rule applied to {found.coverage:.1%} of those.\n",
        err=True,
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


def _print_json(found: dict[str, Any]) -> None:
    """JSON has no infinity, so it is a string, as in exports."""

    def finite(value: Any) -> Any:
        if isinstance(value, dict):
            return {name: finite(each) for name, each in value.items()}
        return "Infinity" if value == math.inf else value

    click.echo(json.dumps(finite(found), indent=2, default=str))
