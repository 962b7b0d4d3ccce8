"""The command `ruleduck explain`."""

from collections.abc import Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any

import click

from ruleduck.cli.cells import Row, cell
from ruleduck.cli.destinations import DocumentOutput
from ruleduck.cli.help_layout import Command
from ruleduck.cli.parameters import options_of
from ruleduck.cli.progress import quiet_option, showing_progress
from ruleduck.cli.shown_columns import basket_columns
from ruleduck.cli.store_options import (
    MovedSource,
    chosen_run,
    run_options,
)
from ruleduck.cli.tables import print_table
from ruleduck.cli.terminal import note
from ruleduck.errors import counted
from ruleduck.escapes import printable
from ruleduck.settings.filters import EVIDENCE, RULE_MEASURES, WhichRule

if TYPE_CHECKING:
    from ruleduck.results.explanation import Explanation

GENERAL_RULES_ON_SCREEN = 10
FINDINGS = {
    "significant": "the sides are together more often than chance explains",
    "avoid": "the sides avoid each other",
    "never together": "no basket holds both sides",
    "one customer": "one customer is behind this rule",
    "few customers": "this could be the habit of a few customers",
    "redundant": "a more general rule is at least as confident",
    "no excess": "the sides are together no more often than by chance",
    "chance": "with so many rules to try, this could be chance",
}


@click.command(cls=Command)
@run_options
@click.argument("rule", required=False)
@options_of(WhichRule, "antecedent", "consequent", "segment", "limit")
@options_of(MovedSource)
@options_of(DocumentOutput)
@quiet_option
def explain(quiet: bool, **options: Any) -> None:
    """Show the evidence for one rule.

    That is its counts, its measures, its simpler rivals and some of its baskets. RULE is a rule as
    it is printed, or the start of its rule_id. With --antecedent and --consequent, it may also be
    one that the run did not find.

    Examples:
      ruleduck explain shop.duckdb '{hammer} => {nails}'
      ruleduck explain shop.duckdb --antecedent hammer --consequent nails
    """
    output = DocumentOutput.taken_from(options)
    run = chosen_run(options)
    with showing_progress(quiet):
        found = run.explain(**options)
    if output.is_table:
        _print(found, run.run_id)
    else:
        output.write_json(vars(found))


def _print(found: "Explanation", run_id: int) -> None:
    place = "" if found.segment == "" else f" in {found.segment}"
    click.echo(printable(f"{found.rule}{place}: {FINDINGS[found.finding]}."))
    for sentence in _in_words(found):
        click.echo(sentence)
    if not found.is_stored:
        click.echo(f"Run {run_id} does not have this rule.")
    if found.counted_from == "source":
        click.echo("The counts are from the source as it is now.")
    _print_counts(*found.table.values())

    evidence = [name for name in EVIDENCE if found.measures.get(name) is not None]
    measures = [
        {"measure": name, "value": cell(name, found.measures[name])}
        for name in (*RULE_MEASURES, *evidence)
    ]
    _print_part(measures, ["measure", "value"])
    general = found.general_rules[:GENERAL_RULES_ON_SCREEN]
    _print_part(general, ["rule", "count", "confidence", "lift"], {"rule": "more general rule"})
    if len(general) < len(found.general_rules):
        note(f"Showing the best {len(general)} of {len(found.general_rules):,}.")
    if found.baskets:
        _print_part(found.baskets, basket_columns(found.baskets))


def _in_words(found: "Explanation") -> Iterator[str]:
    """Set the count beside the one that is expected, and say who bought those baskets."""
    measures = found.measures
    count, expected = measures["count"], measures["expected_count"]
    if expected is not None:
        is_pair = len(found.antecedent) == len(found.consequent) == 1
        cause = "chance" if is_pair else "a simpler rule"
        about = cell("expected_count", expected)
        yield f"They are together in {counted(count, 'basket')}, where {cause} would give {about}."
    if measures.get("customers"):
        of_best = counted(round(measures["top_customer_share"] * count), "basket")
        if measures["customers"] == 1:
            yield f"There is only one known customer among them, who bought {of_best}."
        else:
            customers = counted(measures["customers"], "known customer")
            yield f"Those come from {customers}, of whom the most frequent bought {of_best}."


def _print_counts(both: int, left_only: int, right_only: int, neither: int) -> None:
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


def _print_part(
    rows: Sequence[Row], columns: Sequence[str], headings: Mapping[str, str] = {}
) -> None:
    click.echo()
    print_table(rows, columns, headings)
