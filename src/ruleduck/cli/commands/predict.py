"""The command `ruleduck predict`."""

from collections.abc import Sequence
from contextlib import ExitStack
from typing import Any

import click

from ruleduck.cli.cells import Row
from ruleduck.cli.destinations import RowOutput
from ruleduck.cli.help_layout import Command
from ruleduck.cli.parameters import options_of, source_argument
from ruleduck.cli.progress import quiet_option, showing_progress
from ruleduck.cli.store_options import (
    chosen_model,
)
from ruleduck.cli.terminal import note
from ruleduck.errors import counted
from ruleduck.settings.filters import ItemsetFilter
from ruleduck.settings.learning import PredictSettings
from ruleduck.settings.which_run import WhichRun

RESULT_COLUMNS = ("prediction", "probability", "rule_position")
INPUTS_ON_SCREEN = 6


@click.command(cls=Command)
@click.argument("store")
@source_argument
@options_of(WhichRun)
@options_of(PredictSettings)
@options_of(ItemsetFilter, "limit")
@options_of(RowOutput)
@quiet_option
def predict(source: Any, quiet: bool, **options: Any) -> None:
    """Apply a stored model to new rows.

    Each row of SOURCE gets the prediction, the probability of each class, and the rule that fired.

    Examples:
      ruleduck predict results.duckdb new.csv --keep-column id --output scores.csv
    """
    output = RowOutput.taken_from(options)
    limit = ItemsetFilter.taken_from(options).limit
    timeout = options["lock_timeout"]  # It applies to the store and to the source.
    run = chosen_model(options)

    def columns(rows: Sequence[Row]) -> list[str]:
        shown = _inputs(rows) if options["keep_column"] else _inputs(rows)[:INPUTS_ON_SCREEN]
        return [*shown, *(name for name in RESULT_COLUMNS if name in rows[0])]

    # The spinner must be gone before the rows are printed, but the source must still be open.
    with ExitStack() as stack:
        with showing_progress(quiet):
            predicted = stack.enter_context(run.predicting(source, lock_timeout=timeout, **options))
        rows = output.emit(predicted, limit, columns, "rows", users_own=_inputs)
    if rows and not quiet:
        if hidden := set(_inputs(rows)) - set(columns(rows)):
            note(f"Not shown: {counted(len(hidden), 'more column')}; --keep-column chooses them.")
        fired = sorted({(row["rule_position"], row["rule"]) for row in rows})
        note(*(f"Rule {position}: {rule}" for position, rule in fired))


def _inputs(rows: Sequence[Row]) -> list[str]:
    """Return the source's own columns, which come before the prediction."""
    names = list(rows[0])
    return names[: names.index("prediction")]
