"""The command `ruleduck learn`."""

import time
from typing import Any

import click

import ruleduck
from ruleduck.cli.help_layout import Command
from ruleduck.cli.parameters import options_of, source_argument
from ruleduck.cli.progress import quiet_option, showing_progress
from ruleduck.cli.run_summary import print_learning_summary, print_scores
from ruleduck.cli.terminal import print_lines
from ruleduck.settings.learning import LearnSettings


@click.command(cls=Command)
@source_argument
@options_of(LearnSettings)
@quiet_option
def learn(source: Any, quiet: bool, **options: Any) -> None:
    """Learn if/else rules that predict a column, and store them.

    A target of classes gives a list or a set of rules, and a number gives a list. With no target,
    the rules describe clusters. SOURCE is as for `mine`.

    Examples:
      ruleduck learn customers.csv --target churned --cross-validate 10
      ruleduck learn customers.csv --target churned --model set
    """
    started = time.perf_counter()
    with showing_progress(quiet):
        run = ruleduck.learn(source, **options)
    if not quiet:
        print_learning_summary(run, "rule", started)
        print_lines(run.text())
        print_scores(run)
