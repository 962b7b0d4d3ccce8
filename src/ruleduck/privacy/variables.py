"""Fills in a job's `${NAME}`, and keeps the values out of all that is stored or shown.

Inside `hiding`, a run works with the values. Its messages pass through `concealed`, and its row
of `runs` through `concealed_run`, which put the names back.
"""

import hashlib
import json
import os
import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from functools import cache
from typing import Any, NamedTuple
from urllib.parse import quote

from ruleduck.errors import InputError, RuleduckError, quoted
from ruleduck.privacy.passwords import URL_START

VARIABLE = re.compile(r"\$(?P<escape>\$?)\{(?P<name>\w+)\}")
VARIABLE_NAME = r"\$\{\w+\}"
WORD_WITH_VARIABLE = re.compile(rf"\w*(?:(?<!\$){VARIABLE_NAME}\w*)+")
WRITTEN_PASSWORD = re.compile(rf"^(?P<user>{URL_START.pattern}[^/:@]*):.*@")
DIGESTS = "variables"
"""The key of `runs.settings` that has a `digest` of each setting that is kept as it was written."""
# A shorter value, such as 1, is concealed only in quotes: elsewhere it is likely to be chance.
SHORTEST_BARE = 4
# An error may quote a piece of a value: where the syntax went wrong, or as much as had room.
PIECE = re.compile(
    rf"""
    (?<![^\s'"`])                   # After a blank or a quote, or at the very start,
    [^\s'"`]{{{SHORTEST_BARE},}}?   # comes a word that is long enough,
    (?=\\?['"`]|\.\.\.)             # and then a quote, or the dots that cut it short.
    """,
    re.VERBOSE,
)
DIGEST_ROUNDS = 100_000


def variables_in(text: str) -> list[str]:
    """List the variables in a text, without those that are escaped.

    >>> variables_in("${USER} pays $${PRICE}")
    ['${USER}']
    """
    return [found[0] for found in VARIABLE.finditer(text) if not found["escape"]]


def filled(value: Any) -> Any:
    """Replace each `${NAME}` by that environment variable, and each `$${NAME}` by `${NAME}`."""
    if isinstance(value, dict):
        return {key: filled(each) for key, each in value.items()}
    if isinstance(value, list):
        return list(map(filled, value))
    return VARIABLE.sub(_value_at, value) if isinstance(value, str) else value


def _value_at(found: re.Match[str]) -> str:
    name = found["name"]
    if found["escape"]:
        return found[0].removeprefix("$")
    if name not in os.environ:
        raise InputError(f"the environment variable {name} is not set")
    before = found.string[: found.start()]
    after = found.string[found.end() :]
    is_login = "@" in after and "@" not in before
    is_parameter = before.endswith("=")
    if URL_START.match(before) and (is_login or is_parameter):
        # An @ or a / would end a password early. A colon stays, as it may be in user:password.
        return quote(os.environ[name], safe=":")
    return os.environ[name]


class Secrets:
    """The values of the variables in some texts, in each way that a message may spell them.

    A text is *written* while it has the variables' names, and a *value* once they are filled in.
    """

    def __init__(self, texts: Iterable[str], aliases: Mapping[str, str] | None = None) -> None:
        """`aliases` are other texts to conceal, each with what is to stand for it."""
        self._whole = dict(aliases or {})
        self._spellings = dict(self._whole)
        for text in texts:
            for written in _parts_with_variables(text):
                with suppress(InputError):  # One that is not set has no value to give away.
                    value = filled(written)
                    if written == text:
                        self._whole[value] = written
                    for spelling in _spellings_of(value):
                        self._spellings[spelling] = written
        self._longest_first = sorted(filter(None, self._spellings), key=len, reverse=True)
        groups = (f"({_pattern_of(spelling)})" for spelling in self._longest_first)
        # A name that stands for a value already is matched too, and so left as it is.
        self._pattern = re.compile("|".join([*groups, VARIABLE_NAME]), re.IGNORECASE)

    def __bool__(self) -> bool:
        return bool(self._longest_first)

    def concealed(self, message: str) -> str:
        """Put the names back for whole values, and then for any piece of one that is quoted."""
        without_values = self._pattern.sub(self._for_value, message)
        return PIECE.sub(self._for_piece, without_values)

    def _for_value(self, found: re.Match[str]) -> str:
        if found.lastindex is None:
            return found[0]
        spelling = self._longest_first[found.lastindex - 1]  # Each has a group, counted from 1.
        return self._spellings[spelling]

    def _for_piece(self, found: re.Match[str]) -> str:
        for value, written in self._spellings.items():
            # The pieces of a URL are names, such as that of a table.
            is_one_value = VARIABLE.fullmatch(written) and "://" not in value
            if is_one_value and found[0].lower() in value.lower():
                return written
        return found[0]

    def as_written(self, value: Any) -> Any:
        """Return a setting's value as the job file has it."""
        if isinstance(value, list):
            return list(map(self.as_written, value))
        if not isinstance(value, str):
            return value
        return self._whole.get(value) or self.concealed(value)


def _spellings_of(value: str) -> list[str]:
    in_a_message = quoted(value)[1:-1]
    on_one_line = " ".join(value.split())
    in_a_url = quote(value)
    return [value, in_a_message, on_one_line, in_a_url]


def _parts_with_variables(text: str) -> list[str]:
    """Return the text, each of its words that has a variable in it, and each variable by itself.

    A URL's password is left out, as it is never shown, and may be a word such as `postgres`.
    """
    shown = WRITTEN_PASSWORD.sub(r"\g<user>@", text)
    names = variables_in(shown)
    words = WORD_WITH_VARIABLE.findall(shown)
    return [shown, *words, *names] if names else []


def _pattern_of(spelling: str) -> str:
    """Match a short spelling only between quotes, and a longer one unless it is inside a word."""
    if len(spelling) < SHORTEST_BARE:
        return rf"""(?<=['"`]){re.escape(spelling)}(?=\\?['"`])"""
    before = r"(?<![^\W_])" if spelling[0].isalnum() else ""
    after = r"(?![^\W_])" if spelling[-1].isalnum() else ""
    return before + re.escape(spelling) + after


class _Hidden(NamedTuple):
    secrets: Secrets
    settings: frozenset[str]


_hidden: ContextVar[_Hidden | None] = ContextVar("hidden", default=None)


@contextmanager
def hiding(secrets: Secrets, settings: Iterable[str] = ()) -> Iterator[None]:
    """Hide the secrets during a block, and in any of our errors that leaves it.

    `settings` are the names of those that a run is to keep as they were written.
    """
    token = _hidden.set(_Hidden(secrets, frozenset(settings)) if secrets else None)
    try:
        yield
    except RuleduckError as error:
        if secrets:  # The errors behind it may quote the statement too.
            error.args = tuple(secrets.concealed(str(each)) for each in error.args)
            vars(error).update({key: concealed(str(each)) for key, each in vars(error).items()})
            error.__cause__ = error.__context__ = None
        raise
    finally:
        _hidden.reset(token)


def is_hiding() -> bool:
    return _hidden.get() is not None


def concealed(message: str) -> str:
    """Return the message with each hidden value replaced by its variable."""
    hidden = _hidden.get()
    return hidden.secrets.concealed(message) if hidden else message


def marked(name: str) -> str:
    """Conceal a name. If that changes it, add a digest, so that different names stay different."""
    shown = concealed(name)
    return name if shown == name else f"{shown} #{digest(name, shown)}"


def concealed_run(row: Mapping[str, Any]) -> dict[str, Any]:
    """Return a row of `runs` as it may be stored: with variables' names, and their digests."""
    if not (hidden := _hidden.get()):
        return dict(row)
    secrets, names = hidden
    values = json.loads(row["settings"]) | {"source": row.get("source")}
    digests = values.pop(DIGESTS, {})
    for name in sorted(names.intersection(values).difference(digests)):
        written = secrets.as_written(values[name])
        if written != values[name]:
            digests[name] = digest(values[name], written)
            values[name] = written
    source = values.pop("source")
    if digests:
        values[DIGESTS] = digests
    return {
        **row,
        "source": source,
        "settings": json.dumps(values, ensure_ascii=False),
        "error": row.get("error") and concealed(row["error"]),
        "notices": row.get("notices") and list(map(concealed, row["notices"])),
    }


def filled_settings(settings: Mapping[str, Any]) -> dict[str, Any]:
    """Fill in those variables of a run's stored settings that still have the same values."""
    values = dict(settings)
    for name, stored in settings.get(DIGESTS, {}).items():
        with suppress(InputError, KeyError):  # It is not set, or it is the source.
            if digest(value := filled(settings[name]), settings[name]) == stored:
                values[name] = value
    return values


def digest(value: object, written: object) -> str:
    """Return a mark that changes with the value. It is slow to work out, to hinder guessing."""
    return _stretched(json.dumps(value), json.dumps(written))


@cache
def _stretched(value: str, salt: str) -> str:
    return hashlib.pbkdf2_hmac("sha256", value.encode(), salt.encode(), DIGEST_ROUNDS).hex()[:12]
