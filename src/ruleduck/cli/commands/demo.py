"""The command `ruleduck demo`."""

import shlex
import time

import click

import ruleduck
from ruleduck.cli.help_layout import Command
from ruleduck.cli.progress import showing_progress
from ruleduck.cli.run_summary import print_mining_summary
from ruleduck.cli.terminal import note
from ruleduck.settings.options import file_named


@click.command(cls=Command)
@click.argument("file", default="demo.duckdb")
def demo(file: str) -> None:
    """Make a synthetic shop, mine it, and show the best rules.

    The shop and its rules are kept in FILE, which is demo.duckdb unless given.

    Examples:
      ruleduck demo
    """
    started = time.perf_counter()
    note(f"The shop in {file_named(file)} is synthetic: generated sales with planted patterns.")
    with showing_progress():
        run = ruleduck.demo(file)
    print_mining_summary(run, started)
    name = shlex.quote(file)
    note(
        "",
        "Next, try:",
        f"  ruleduck rules {name} --containing gin",
        f"  ruleduck report {name}",
        f"  ruleduck recommend {name} --item gin --item limes",
        f"  ruleduck mine {name} --by store --min-support 2% --job stores",
    )
