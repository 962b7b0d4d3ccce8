"""The commands that a job can run. Each name is also the `kind` of its runs."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

from ruleduck.api.learning import learn, subgroups
from ruleduck.api.mining import mine
from ruleduck.api.offering import offers
from ruleduck.api.substituting import substitutes
from ruleduck.db.workspace import open_workspace
from ruleduck.journal import Journal
from ruleduck.learning.examples.reading import read_examples
from ruleduck.lines.pipeline import open_lines
from ruleduck.recommending.fitting.reading import open_sales
from ruleduck.recommending.substituting.pipeline import open_purchases
from ruleduck.settings.learning import LearnSettings, SubgroupSettings
from ruleduck.settings.mining import Settings
from ruleduck.settings.options import Options
from ruleduck.settings.recommending import OfferSettings
from ruleduck.settings.substitutes import SubstituteSettings
from ruleduck.sources.source import Source


@dataclass(frozen=True)
class Command:
    """How a job runs one command, and how it checks it."""

    settings: type[Options]
    call: Callable[..., Any]
    """Takes a source and the settings as keywords, and returns a run."""
    read: Callable[[Source, Any, Journal], object]
    """Reads a source as `call` would, given the settings, and stores nothing."""


def _read_lines(source: Source, settings: Settings, journal: Journal) -> None:
    with open_workspace(settings) as workspace, open_lines(source, settings, workspace, journal):
        pass


def _read_sales(source: Source, settings: OfferSettings, journal: Journal) -> None:
    with open_workspace(settings) as workspace, open_sales(source, settings, workspace, journal):
        pass


def _read_purchases(source: Source, settings: SubstituteSettings, journal: Journal) -> None:
    with (
        open_workspace(settings) as workspace,
        open_purchases(source, settings, workspace, journal),
    ):
        pass


_read_examples = partial(read_examples, is_class=None)

COMMANDS = {
    "mine": Command(Settings, mine, _read_lines),
    "offers": Command(OfferSettings, offers, _read_sales),
    "substitutes": Command(SubstituteSettings, substitutes, _read_purchases),
    "learn": Command(LearnSettings, learn, _read_examples),
    "subgroups": Command(SubgroupSettings, subgroups, _read_examples),
}
DEFAULT_COMMAND = "mine"
