"""The command `ruleduck evaluate`."""

from typing import Any

import click

import ruleduck
from ruleduck.cli.destinations import DocumentOutput
from ruleduck.cli.help_layout import Command
from ruleduck.cli.parameters import options_of, source_argument
from ruleduck.cli.progress import quiet_option, showing_progress
from ruleduck.cli.tables import print_table
from ruleduck.cli.terminal import note
from ruleduck.errors import counted
from ruleduck.settings.options import option_names
from ruleduck.settings.recommending import UNUSED_BY_TRIALS, EvaluationSettings

TRIAL_OPTIONS = [name for name in option_names(EvaluationSettings) if name not in UNUSED_BY_TRIALS]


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
