"""What a run says while it works. All of it goes to the `ruleduck` logger, silent by default."""

import logging

logger = logging.getLogger("ruleduck")
logger.addHandler(logging.NullHandler())


class Journal:
    """Reports progress, and keeps the notices that are stored with the run."""

    def __init__(self) -> None:
        self.notices: list[str] = []

    def starting(self, stage: str) -> None:
        logger.debug("%s", stage)

    def finished(self, stage: str) -> None:
        logger.info("%s", stage)

    def notice(self, text: str) -> None:
        """Say something that the user should know in order to trust the result."""
        self.notices.append(text)
        logger.warning("%s", text)
