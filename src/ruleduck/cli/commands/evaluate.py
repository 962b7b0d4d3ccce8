"""The command `ruleduck evaluate`."""

from dataclasses import asdict
from typing import Any

import click

import ruleduck
from ruleduck.cli.destinations import DocumentOutput
from ruleduck.cli.help_layout import Command
from ruleduck.cli.parameters import options_of, source_argument
from ruleduck.cli.progress import quiet_option, showing_progress
from ruleduck.cli.shown_columns import filled_columns
from ruleduck.cli.tables import print_table
from ruleduck.cli.terminal import note
from ruleduck.errors import counted
from ruleduck.settings.options import option_names
from ruleduck.settings.recommending import UNUSED_BY_TRIALS, EvaluationSettings

TRIAL_OPTIONS = [name for name in option_names(EvaluationSettings) if name not in UNUSED_BY_TRIALS]
RUNS = ("run", "offer_run")
HEADINGS = {
    "n_hits": "hits",
    "catalogue_share": "catalogue offered",
    "new_hit_share": "hits new to customer",
}


@click.command(cls=Command)
@source_argument
@options_of(EvaluationSettings, *TRIAL_OPTIONS)
@options_of(DocumentOutput)
@quiet_option
def evaluate(source: Any, quiet: bool, **options: Any) -> None:
    """Test recommendations on baskets that were not mined.

    It holds out the last baskets, hides one item in each, and counts how often that item is
    offered: by `offers`, by mined rules, and by popularity. The thresholds steer only the mining.
    Nothing is stored.
    To test a model of `learn`, give that --cross-validate.

    Examples:
      ruleduck evaluate shop.duckdb --top 5 --time date --customer customer
    """
    output = DocumentOutput.taken_from(options)
    with showing_progress(quiet):
        found = ruleduck.evaluate(source, **options)
    if not output.is_table:
        figures = {name: value for name, value in vars(found).items() if name not in RUNS}
        output.write_json(figures | {"scores": list(map(asdict, found.scores))})
        return
    if not quiet:
        which = f"the last, from {found.held_out_from}" if found.split == "time" else "at random"
        note(
            f"Mined {counted(found.n_rules, 'rule')} from {counted(found.n_training, 'basket')} "
            f"and held out {found.n_held_out:,} ({which}). Hid an item in the {found.n_tested:,} "
            f"that have two or more; a mined rule applied to {found.coverage:.1%} of those.",
            "",
        )
    rows = list(map(asdict, found.scores))
    columns = ["method", "n_hits", "hit_rate", "catalogue_share", "new_hit_share"]
    headings = HEADINGS | {"hit_rate": f"hit rate at {found.top}"}
    print_table(rows, filled_columns(rows, columns), headings)
