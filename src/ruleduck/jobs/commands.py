"""The commands that a job can run. Each name is also the `kind` of its runs."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from ruleduck.learning.settings import LearnSettings, SubgroupSettings
from ruleduck.mining import mine
from ruleduck.modelling import learn, subgroups
from ruleduck.options import Options
from ruleduck.settings.mining import Settings


@dataclass(frozen=True)
class Command:
    settings: type[Options]
    call: Callable[..., Any]
    """Takes a source and the settings as keywords, and returns a run."""


COMMANDS = {
    "mine": Command(Settings, mine),
    "learn": Command(LearnSettings, learn),
    "subgroups": Command(SubgroupSettings, subgroups),
}
DEFAULT_COMMAND = "mine"
