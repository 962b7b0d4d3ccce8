"""What a run says while it works. All of it goes to the `ruleduck` logger, silent by default."""

import logging
from dataclasses import dataclass

from ruleduck.privacy.variables import concealed

logger = logging.getLogger("ruleduck")
logger.addHandler(logging.NullHandler())


@dataclass(frozen=True)
class LeftOut:
    """A row of `left_out`."""

    reason: str
    n_rows: int
    n_baskets: int = 0
    """The baskets that no longer count."""
    n_changed_baskets: int = 0
    """The baskets that lost an item, and still count."""


class Journal:
    """Reports progress, and keeps the notices that are stored with the run."""

    def __init__(self) -> None:
        self.notices: list[str] = []
        self.left_out: list[LeftOut] = []

    def starting(self, stage: str) -> None:
        """Say what the run is about to do."""
        logger.debug("%s", concealed(stage))

    def finished(self, stage: str) -> None:
        """Say what the run has just done."""
        logger.info("%s", concealed(stage))

    def notice(self, text: str) -> None:
        """Say something that the user should know in order to trust the result."""
        text = concealed(text)
        self.notices.append(text)
        logger.warning("%s", text)


class Unheard(Journal):
    """This journal says nothing. It is for work on the side, which the user did not ask for."""

    def finished(self, stage: str) -> None: ...

    def notice(self, text: str) -> None: ...
