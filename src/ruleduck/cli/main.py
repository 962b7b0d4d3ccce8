"""The `ruleduck` command, and how errors become messages and exit codes."""

import signal
import sys
from collections.abc import Sequence
from typing import NoReturn

import click

from ruleduck.cli import (
    changes,
    explain,
    learning,
    mining,
    nightly,
    reading,
    recommending,
    report,
    sources,
)
from ruleduck.cli.help import Topics
from ruleduck.cli.tables import printable
from ruleduck.cli.usage import usage_message
from ruleduck.errors import InputError, RuleduckError, failure_of


@click.group(
    cls=Topics,
    topics={
        "Find rules": [mining.demo, sources.profile, mining.mine],
        "Read them": [
            reading.rules,
            report.report,
            explain.explain,
            reading.itemsets,
            reading.baskets,
        ],
        "Act on them": [recommending.recommend, recommending.evaluate, nightly.export],
        "Mine every night": [
            sources.load,
            nightly.run,
            changes.changes,
            reading.runs,
            nightly.prune,
        ],
        "Learn rules for a target column": [
            learning.learn,
            learning.model,
            learning.predict,
            learning.subgroups,
        ],
    },
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@click.version_option(package_name="ruleduck")
def cli() -> None:
    """Find association rules in data where it is stored.

    Examples:
      ruleduck demo
      ruleduck mine orders.csv --basket order_id --item product
      ruleduck rules results.duckdb --best
      ruleduck mine --help
    """


def main(arguments: Sequence[str] | None = None) -> NoReturn:
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # Clean up, as for Ctrl-C.
    arguments = sys.argv[1:] if arguments is None else arguments
    if not arguments or arguments[0] == "help":
        arguments = [*arguments[1:2], "--help"]
    try:
        sys.exit(cli.main(arguments, "ruleduck", standalone_mode=False) or 0)
    except click.UsageError as error:
        if error.ctx:
            click.echo(error.ctx.get_usage(), err=True)
        _fail(usage_message(error, cli.commands), InputError.exit_code)
    except (RuleduckError, MemoryError, OSError, KeyboardInterrupt) as error:
        _fail(*failure_of(error))
    except click.Abort:
        _fail(*failure_of(KeyboardInterrupt()))


def _fail(message: str, exit_code: int) -> NoReturn:
    click.echo(f"ruleduck: {printable(message)}", err=True)
    sys.exit(exit_code)
