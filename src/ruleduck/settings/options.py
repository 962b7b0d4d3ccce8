"""How an option is declared, and the parsers that many options share.

A *parser* takes what the user gave, as text or as a Python value, and returns it in one form.
Otherwise it raises a ValueError, whose text says what is allowed.

>>> @dataclass(frozen=True, kw_only=True)
... class Example(Options):
...     max_size: int = option(whole(1), "N", "The most items.", "Thresholds", default=3)
>>> Example(max_size="2")
Example(max_size=2)
>>> Example(max_size=0)
Traceback (most recent call last):
ruleduck.errors.InputError: --max-size is "0"; it must be a whole number, 1 or more
"""

import dataclasses
import os
import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from decimal import Decimal, InvalidOperation
from pathlib import Path
from typing import Any, Self, get_args

from ruleduck.errors import InputError, quoted, suggestion
from ruleduck.settings.synonyms import option_hint

Parser = Callable[[Any], Any]
Number = float | Decimal | str
Names = str | Iterable[str]

LARGEST_WHOLE = 2**62
MOST_DECIMAL_PLACES = 50
SERVER_ADDRESS = re.compile(
    r"""
    ^\s* \w[\w+:]+ : [/\\]     # A scheme, from which a Path has taken a slash. C: is a drive.
    | \w\w://                  # A URL anywhere in the name.
    | \b(password|pwd|\w*token)=
    """,
    re.IGNORECASE | re.VERBOSE,
)


@dataclass(frozen=True)
class Option:
    """How one option is parsed and described."""

    parse: Parser
    metavar: str
    help: str
    heading: str
    """The heading of `--help` under which it is listed."""


def option(parse: Parser, metavar: str, help: str, heading: str, default: Any = None) -> Any:
    """Declare a field of an `Options` class.

    The default also shapes the command line: False makes a flag, True makes one with a negative,
    and () lets the option repeat.
    """
    metadata = {"option": Option(parse, metavar, help, heading)}
    return dataclasses.field(default=default, metadata=metadata)


def same_option(options: type["Options"], name: str) -> Any:
    """Declare a field as another class has it."""
    (field,) = (each for each in dataclasses.fields(options) if each.name == name)
    return dataclasses.field(default=field.default, metadata=field.metadata)


def declaration(field: dataclasses.Field[Any]) -> Option:
    """Return what `option` was told about a field."""
    declared: Option = field.metadata["option"]
    return declared


def option_names(options: type["Options"]) -> list[str]:
    return [field.name for field in dataclasses.fields(options)]


def flag_name(field_name: str) -> str:
    return "--" + field_name.replace("_", "-")


def is_given(value: object) -> bool:
    """Say whether an option was set. It was if it is 0, but not if it is None, False or ()."""
    # A data frame may be the value, and would answer `== ()` cell by cell.
    is_empty = type(value) is tuple and not value
    return value is not None and value is not False and not is_empty


@dataclass(frozen=True, kw_only=True)
class Options:
    """Parses every field on creation, so that a value of this class is always valid."""

    def __post_init__(self) -> None:
        for field in dataclasses.fields(self):
            value = getattr(self, field.name)
            try:
                parsed = field.default if value is None else declaration(field).parse(value)
            except ValueError as error:
                raise InputError(f"{flag_name(field.name)} is {quoted(value)}; {error}") from None
            object.__setattr__(self, field.name, parsed)

    @classmethod
    def from_keywords(cls, keywords: Mapping[str, Any]) -> Self:
        """Parse a call's keywords, and answer an unknown one with the likely fix."""
        known = option_names(cls)
        for name in keywords:
            if name not in known:
                raise InputError(f"there is no option {quoted(name)}; {option_hint(name, known)}")
        return cls(**keywords)

    @classmethod
    def taken_from(cls, keywords: dict[str, Any]) -> Self:
        """Parse the keywords that are options of this class, and remove them from the others."""
        names = [name for name in option_names(cls) if name in keywords]
        return cls(**{name: keywords.pop(name) for name in names})

    def allow_one_of(self, *names: str) -> None:
        given = [flag_name(name) for name in names if getattr(self, name) is not None]
        if len(given) > 1:
            raise InputError(f"{' and '.join(given)} exclude each other; give one of them")

    def allow_only_with(self, needed: str, *names: str) -> None:
        if is_given(getattr(self, needed)):
            return
        for name in names:
            if getattr(self, name) is not None:
                raise InputError(f"{flag_name(name)} needs {flag_name(needed)}")


def unicode(value: object) -> str:
    """Parse any value as text, which may be blank. A shell can pass bytes that are no text."""
    written = str(value)
    if written != written.encode(errors="replace").decode():
        raise ValueError("it must be valid Unicode text")
    return written


def text(value: object) -> str:
    if not isinstance(value, str) or not value.strip() or "\0" in value:
        raise ValueError("it must be text, and not blank")
    return unicode(value)


def texts(value: object) -> tuple[str, ...]:
    """Parse one value or several, and drop the repeats."""
    return tuple(dict.fromkeys(map(unicode, one_or_several(value))))


def one_or_several(value: object) -> Iterable[object]:
    if isinstance(value, Iterable) and not isinstance(value, str):
        return value
    return [value]


def path(value: object) -> str:
    """Parse a file's name. A URL is refused without being quoted, as it may hold a password."""
    name = os.fspath(value) if isinstance(value, os.PathLike) else value
    if isinstance(name, str) and SERVER_ADDRESS.search(name):
        raise InputError("a store, an output or a job file is a file on this machine, not a URL")
    return text(name)


def file_named(name: object) -> Path:
    """Parse an argument that is not an option as a `path`, and expand a leading ~."""
    try:
        return Path(os.path.expanduser(path(name)))  # noqa: PTH111 (Path raises for an unknown user)
    except ValueError as error:
        raise InputError(f"a file's name is {quoted(name)}; {error}") from None


def switch(value: object) -> bool:
    if not isinstance(value, bool):
        raise ValueError("it must be true or false")
    return value


def choices(literal: object) -> tuple[str, ...]:
    """Return the values of a `Literal` type, which is the one place where they are written."""
    return get_args(literal)


def one_of(literal: object) -> Parser:
    """Make a parser that allows only the values of a `Literal` type."""
    allowed = choices(literal)

    def parse(value: object) -> object:
        if value not in allowed:
            raise ValueError(suggestion(str(value), allowed))
        return value

    return parse


def number(value: object, example: str = "1.5") -> Decimal:
    """Parse the decimal that the user wrote: the float 0.07 becomes exactly 7/100."""
    try:
        parsed = Decimal(str(value))
    except InvalidOperation:
        raise ValueError(f"it must be a number, such as {example}") from None
    if not parsed.is_finite() or not 0 <= parsed <= LARGEST_WHOLE:
        raise ValueError("it must be a finite number, 0 or more")
    if -int(parsed.as_tuple().exponent) > MOST_DECIMAL_PLACES:
        raise ValueError(f"it may have at most {MOST_DECIMAL_PLACES} decimal places")
    return parsed


def share(value: object) -> Decimal:
    """Parse a number from 0 to 1, or a percentage.

    >>> share("2%"), share(0.07), share("0.07 %")
    (Decimal('0.02'), Decimal('0.07'), Decimal('0.0007'))
    """
    written = str(value).strip()
    is_percentage = written.endswith("%")
    parsed = number(written.removesuffix("%"), example="0.02 or 2%")
    if is_percentage:
        parsed = _hundredth(parsed)
    if 1 < parsed <= 100 and not is_percentage:
        as_share = _hundredth(parsed).normalize()
        raise ValueError(f"it must be between 0 and 1; for {parsed:f}%, write that or {as_share:f}")
    if parsed > 1:
        raise ValueError("it must be between 0 and 1, or 100%")
    return number(parsed)  # A percentage has gained two decimal places, which may be too many.


def _hundredth(amount: Decimal) -> Decimal:
    """Move the decimal point, since division would round to 28 digits."""
    sign, digits, exponent = amount.as_tuple()
    return Decimal((sign, digits, int(exponent) - 2))


def whole(least: int, most: int = LARGEST_WHOLE) -> Parser:
    """Make a parser of the whole numbers from `least` to `most`."""

    def parse(value: object) -> int:
        try:
            parsed = number(value)
        except ValueError:
            parsed = None
        if parsed is None or parsed < least or parsed != int(parsed):
            raise ValueError(f"it must be a whole number, {least} or more")
        if parsed > most:
            raise ValueError(f"it must be {most:,} or less")
        return int(parsed)

    return parse
