"""What any exception means to someone who reads a log, and to a scheduler."""

from ruleduck.errors import LimitError, RuleduckError

INTERRUPTED = 130


def explain(error: BaseException) -> tuple[str, int]:
    """A message and an exit code."""
    if isinstance(error, RuleduckError):
        return str(error), error.exit_code
    if isinstance(error, MemoryError):
        return "out of memory; read fewer rows, or ask for a smaller result", LimitError.exit_code
    if isinstance(error, KeyboardInterrupt):
        return "interrupted", INTERRUPTED
    kind = "" if isinstance(error, OSError) else f"{type(error).__name__}: "
    return f"{kind}{error}", RuleduckError.exit_code
