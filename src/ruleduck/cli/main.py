"""The `ruleduck` command, and how errors become messages and exit codes."""

import re
import signal
import sys
from collections.abc import Sequence
from typing import NoReturn

import click

from ruleduck.cli import changes, learning, mining, nightly, reading, recommending, sources
from ruleduck.cli.tables import printable
from ruleduck.errors import InputError, RuleduckError
from ruleduck.failures import explain


@click.group(
    commands=[
        mining.demo,
        sources.load,
        sources.profile,
        mining.mine,
        reading.rules,
        reading.itemsets,
        reading.runs,
        reading.baskets,
        recommending.explain,
        recommending.recommend,
        recommending.evaluate,
        nightly.run,
        changes.changes,
        nightly.export,
        nightly.prune,
        learning.learn,
        learning.model,
        learning.predict,
        learning.subgroups,
    ],
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@click.version_option(package_name="ruleduck")
def cli() -> None:
    """Find association rules in data where it is stored. To see it work: ruleduck demo"""


def main(arguments: Sequence[str] | None = None) -> NoReturn:
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # Clean up, as for Ctrl-C.
    try:
        sys.exit(cli.main(arguments, "ruleduck", standalone_mode=False) or 0)
    except click.exceptions.NoArgsIsHelpError as error:
        click.echo(error.format_message())
        sys.exit(0)
    except click.ClickException as error:  # It may repeat a URL that was in the wrong place.
        _fail(re.sub(r"://.*@", "://...@", error.format_message()), InputError.exit_code)
    except (RuleduckError, MemoryError, OSError, KeyboardInterrupt) as error:
        _fail(*explain(error))
    except click.Abort:
        _fail(*explain(KeyboardInterrupt()))


def _fail(message: str, exit_code: int) -> NoReturn:
    click.echo(f"ruleduck: {printable(message)}", err=True)
    sys.exit(exit_code)
