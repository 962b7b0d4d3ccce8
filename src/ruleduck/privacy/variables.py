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
from typing import Any
from urllib.parse import quote

from ruleduck.errors import InputError, RuleduckError, quoted

VARIABLE = re.compile(r"\$(\$?)\{(\w+)\}")
VARIABLE_NAME = r"\$\{\w+\}"
URL = r"\s*[\w+:]{2,}://"
DIGESTS = "variables"
"""The key of `runs.settings` that has a `digest` of each setting that is kept as it was written."""
# A shorter value, such as 1, is concealed only in quotes: elsewhere it is likely to be chance.
SHORTEST_BARE = 4
# An error may quote a piece of a value: where the syntax went wrong, or as much as had room.
PIECE = rf"""(?<![^\s'"`])[^\s'"`]{{{SHORTEST_BARE},}}?(?=\\?['"`]|\.\.\.)"""


def filled(value: Any) -> Any:
    """`${NAME}` is an environment variable, and `$${NAME}` is that text itself."""
    if isinstance(value, dict):
        return {key: filled(each) for key, each in value.items()}
    if isinstance(value, list):
        return list(map(filled, value))
    return VARIABLE.sub(_value_at, value) if isinstance(value, str) else value


def _value_at(found: re.Match[str]) -> str:
    is_escaped, name = found.groups()
    if is_escaped:
        return found[0][1:]
    if name not in os.environ:
        raise InputError(f"the environment variable {name} is not set")
    before, after = found.string[: found.start()], found.string[found.end() :]
    # A password may hold @ or /, which would end it. One variable for user:password may not.
    is_login = "@" in after and "@" not in before
    if re.match(URL, before) and (is_login or before.endswith("=")):
        return quote(os.environ[name], safe=":")
    return os.environ[name]


class Secrets:
    """The values of the variables in some texts, in each way that a message may spell them."""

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
                    for each in value, quoted(value)[1:-1], " ".join(value.split()), quote(value):
                        self._spellings[each] = written
        self._longest_first = sorted(filter(None, self._spellings), key=len, reverse=True)
        groups = (f"({_pattern_of(spelling)})" for spelling in self._longest_first)
        # A name that stands for a value already is matched too, and so left as it is.
        self._pattern = re.compile("|".join([*groups, VARIABLE_NAME]), re.IGNORECASE)

    def __bool__(self) -> bool:
        return bool(self._longest_first)

    def concealed(self, message: str) -> str:
        return re.sub(PIECE, self._for_piece, self._pattern.sub(self._for_value, message))

    def _for_value(self, found: re.Match[str]) -> str:
        if found.lastindex is None:
            return found[0]
        return self._spellings[self._longest_first[found.lastindex - 1]]

    def _for_piece(self, found: re.Match[str]) -> str:
        for value, written in self._spellings.items():
            # The pieces of a URL are names, such as that of a table.
            is_one_value = VARIABLE.fullmatch(written) and "://" not in value
            if is_one_value and found[0].lower() in value.lower():
                return written
        return found[0]

    def as_written(self, value: Any) -> Any:
        """A setting's value as the job has it."""
        if isinstance(value, list):
            return list(map(self.as_written, value))
        if not isinstance(value, str):
            return value
        return self._whole.get(value) or self.concealed(value)


def _parts_with_variables(text: str) -> list[str]:
    """The text, each of its words that has a variable in it, and each variable by itself.

    A URL's password is left out, as it is never shown, and may be a word such as `postgres`.
    """
    shown = re.sub(rf"^({URL}[^/:@]*):.*@", r"\1@", text)
    names = [found[0] for found in VARIABLE.finditer(shown) if not found[1]]
    words = re.findall(r"\w*(?:(?<!\$)\$\{\w+\}\w*)+", shown)
    return [shown, *words, *names] if names else []


def _pattern_of(spelling: str) -> str:
    if len(spelling) < SHORTEST_BARE:
        return rf"""(?<=['"`]){re.escape(spelling)}(?=\\?['"`])"""
    before = r"(?<![^\W_])" if spelling[0].isalnum() else ""
    after = r"(?![^\W_])" if spelling[-1].isalnum() else ""
    return before + re.escape(spelling) + after


_hidden: ContextVar[tuple[Secrets, frozenset[str]] | None] = ContextVar("hidden", default=None)


@contextmanager
def hiding(secrets: Secrets, settings: Iterable[str] = ()) -> Iterator[None]:
    """`settings` are the names of those that a run is to keep as they were written."""
    token = _hidden.set((secrets, frozenset(settings)) if secrets else None)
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
    """The message with each hidden value replaced by its variable."""
    hidden = _hidden.get()
    return hidden[0].concealed(message) if hidden else message


def marked(name: str) -> str:
    """A name concealed, and followed by a digest if so, which keeps it apart from other values'."""
    shown = concealed(name)
    return name if shown == name else f"{shown} #{digest(name, shown)}"


def concealed_run(row: Mapping[str, Any]) -> dict[str, Any]:
    """A row of `runs` as it may be stored."""
    if not (hidden := _hidden.get()):
        return dict(row)
    secrets, names = hidden
    values = json.loads(row["settings"]) | {"source": row.get("source")}
    digests = values.pop(DIGESTS, {})
    for name in sorted(names.intersection(values).difference(digests)):
        if (written := secrets.as_written(values[name])) != values[name]:
            digests[name], values[name] = digest(values[name], written), written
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
    """A run's stored settings, with the variables filled in that still have the same values."""
    values = dict(settings)
    for name, stored in settings.get(DIGESTS, {}).items():
        with suppress(InputError, KeyError):  # It is not set, or it is the source.
            if digest(value := filled(settings[name]), settings[name]) == stored:
                values[name] = value
    return values


def digest(value: object, written: object) -> str:
    """It tells whether a value has changed. It is slow to work out, so as to hinder guessing."""
    return _stretched(json.dumps(value), json.dumps(written))


@cache
def _stretched(value: str, salt: str) -> str:
    return hashlib.pbkdf2_hmac("sha256", value.encode(), salt.encode(), 100_000).hex()[:12]
