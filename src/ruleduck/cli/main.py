"""The `ruleduck` command, and how errors become messages and exit codes."""

import signal
import sys
from collections.abc import Sequence
from typing import NoReturn

import click

from ruleduck.cli.commands.baskets import baskets
from ruleduck.cli.commands.changes import changes
from ruleduck.cli.commands.demo import demo
from ruleduck.cli.commands.evaluate import evaluate
from ruleduck.cli.commands.explain import explain
from ruleduck.cli.commands.export import export
from ruleduck.cli.commands.learn import learn
from ruleduck.cli.commands.load import load
from ruleduck.cli.commands.mine import mine
from ruleduck.cli.commands.model import model
from ruleduck.cli.commands.offers import offers
from ruleduck.cli.commands.predict import predict
from ruleduck.cli.commands.profile import profile
from ruleduck.cli.commands.prune import prune
from ruleduck.cli.commands.recommend import recommend
from ruleduck.cli.commands.report import report
from ruleduck.cli.commands.rules_and_itemsets import itemsets, rules
from ruleduck.cli.commands.run import run
from ruleduck.cli.commands.runs import runs
from ruleduck.cli.commands.subgroups import subgroups
from ruleduck.cli.commands.substitutes import substitutes
from ruleduck.cli.help_layout import Topics
from ruleduck.cli.terminal import escape_what_cannot_be_encoded
from ruleduck.cli.usage_errors import usage_message
from ruleduck.errors import InputError, RuleduckError, failure_of
from ruleduck.escapes import printable


@click.group(
    cls=Topics,
    topics={
        "Find rules": [demo, profile, mine],
        "Read them": [rules, report, explain, itemsets, baskets],
        "Act on them": [offers, recommend, evaluate, substitutes, export],
        "Mine every night": [load, run, changes, runs, prune],
        "Learn rules for a target column": [learn, model, predict, subgroups],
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
    escape_what_cannot_be_encoded()
    arguments = sys.argv[1:] if arguments is None else arguments
    if not arguments or arguments[0] == "help":
        command = arguments[1:2]  # `ruleduck help mine` is `ruleduck mine --help`.
        arguments = [*command, "--help"]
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
