"""What can go wrong, and the wording that messages share."""

import difflib
import json
from collections.abc import Iterable
from itertools import islice
from typing import NamedTuple

# Shells report a program that Ctrl-C stopped with this code.
INTERRUPTED = 130


class RuleduckError(Exception):
    """The root of every error that ruleduck raises on purpose."""

    exit_code = 1


class InputError(RuleduckError):
    """A setting, the source or the store is not usable as given."""

    exit_code = 2


class LimitError(RuleduckError):
    """The job is larger than a limit allows."""

    exit_code = 3


class LockedError(RuleduckError):
    """Another process kept a DuckDB file locked."""

    exit_code = 4


class GuardError(RuleduckError):
    """The data did not pass `--min-baskets` or `--max-staleness`."""


class StepError(RuleduckError):
    """One of ruleduck's own SQL steps failed; `step` and `sql` say which."""

    def __init__(self, step: str, sql: str, cause: str) -> None:
        super().__init__(step, sql, cause)
        self.step, self.sql, self.cause = step, sql, cause

    def __str__(self) -> str:
        return f"step {self.step} failed: {self.cause}"


class Failure(NamedTuple):
    """What an exception means to someone who reads a log, and to a scheduler."""

    message: str
    exit_code: int


def failure_of(error: BaseException) -> Failure:
    """Describe any exception, whether or not ruleduck raised it on purpose."""
    if isinstance(error, RuleduckError):
        return Failure(str(error), error.exit_code)
    if isinstance(error, MemoryError):
        advice = "read fewer rows, or ask for a smaller result"
        return Failure(f"out of memory; {advice}", LimitError.exit_code)
    if isinstance(error, KeyboardInterrupt):
        return Failure("interrupted", INTERRUPTED)
    if isinstance(error, OSError):
        return Failure(str(error), RuleduckError.exit_code)
    return Failure(f"{type(error).__name__}: {error}", RuleduckError.exit_code)


def quoted(value: object) -> str:
    """Write a user's value in double quotes, on one line."""
    return json.dumps(str(value), ensure_ascii=False)


def listed(values: Iterable[object], most: int = 12) -> str:
    """Quote the first few values, and count the rest.

    >>> listed(["a", "b", "c"], most=2)
    '"a", "b" and 1 more'
    """
    remaining = iter(values)
    shown = ", ".join(quoted(value) for value in islice(remaining, most))
    hidden = sum(1 for _ in remaining)
    return f"{shown} and {hidden:,} more" if hidden else shown


def close_match(wrong: str, allowed: Iterable[str]) -> str | None:
    by_lowercase = {name.lower(): name for name in allowed}
    close = difflib.get_close_matches(wrong.lower(), by_lowercase, n=1)
    return by_lowercase[close[0]] if close else None


def suggestion(wrong: str, allowed: Iterable[str]) -> str:
    """Say what to give in place of a name that is not allowed.

    >>> suggestion("sku", ["SKU_id", "invoice"])
    'did you mean "SKU_id"?'
    >>> suggestion("price", ["SKU_id", "invoice"])
    'choose from "SKU_id", "invoice"'
    >>> suggestion("cup", ["pink teacup", "green teacup", "saucer"])
    'did you mean one of "pink teacup", "green teacup"?'
    >>> suggestion("POST,DOT", ["DOT", "POST", "POT"])
    'give "POST", "DOT" one at a time: repeat the option, or in Python give a list'
    """
    names = dict.fromkeys(allowed)
    parts = [part.strip() for part in wrong.split(",")]
    if len(parts) > 1 and all(part in names for part in parts):
        return f"give {listed(parts)} one at a time: repeat the option, or in Python give a list"
    if close := close_match(wrong, names):
        return f"did you mean {quoted(close)}?"
    # A letter or two would be found in too many names to be a clue.
    holding = [name for name in names if len(wrong) > 2 and wrong.lower() in name.lower()]
    if len(holding) > 1:
        return f"did you mean one of {listed(holding, most=6)}?"
    if holding:
        return f"did you mean {quoted(holding[0])}?"
    return f"choose from {listed(names)}" if names else "there are none"


def counted(number: int, noun: str) -> str:
    """Write a number with its noun.

    >>> counted(1, "row"), counted(1200, "row")
    ('1 row', '1,200 rows')
    """
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
