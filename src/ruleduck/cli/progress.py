"""Shows a run's journal on standard error."""

import logging
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from typing import TYPE_CHECKING

from ruleduck.cli.parameters import options_of
from ruleduck.cli.terminal import note
from ruleduck.escapes import printable
from ruleduck.journal import logger
from ruleduck.settings.headings import OUTPUT
from ruleduck.settings.options import Options, option, switch

if TYPE_CHECKING:
    from rich.status import Status


@dataclass(frozen=True, kw_only=True)
class _Quiet(Options):
    quiet: bool = option(switch, "", "Print no progress, notices or summary.", OUTPUT, False)


quiet_option = options_of(_Quiet)


class _Printer(logging.Handler):
    """A stage that is under way has a spinner on a terminal, and is not shown elsewhere."""

    def __init__(self, spinner: "Status | None") -> None:
        super().__init__()
        self._spinner = spinner

    def emit(self, record: logging.LogRecord) -> None:
        message = printable(record.getMessage())
        if self._spinner is None:
            if record.levelno > logging.DEBUG:
                note(message)
        elif record.levelno == logging.DEBUG:
            self._spinner.update(message)
        else:
            style = "dim" if record.levelno == logging.INFO else None
            self._spinner.console.out(message, style=style, highlight=False)


@contextmanager
def showing_progress(quiet: bool = False) -> Iterator[None]:
    """Show the journal during a block. Print no results in it: a spinner takes over the output."""
    with ExitStack() as stack:
        spinner = None
        if sys.stderr.isatty() and not quiet:
            from rich.console import Console

            spinner = stack.enter_context(Console(stderr=True).status("Starting"))
        printer = _Printer(spinner)
        stack.callback(logger.setLevel, logger.level)
        stack.callback(logger.removeHandler, printer)
        logger.setLevel(logging.ERROR if quiet else logging.DEBUG)
        logger.addHandler(printer)
        yield
