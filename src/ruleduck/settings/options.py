"""Options declared once, as dataclass fields, for Python calls and the command line alike."""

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
# A Path keeps one slash of a URL's two, and on Windows turns it round. One letter is a drive.
SERVER_ADDRESS = re.compile(r"(?i)^\s*\w[\w+:]+:[/\\]|\w\w://|\b(password|pwd|\w*token)=")


@dataclass(frozen=True)
class Option:
    """How one option is parsed and described."""

    parse: Parser
    metavar: str
    help: str
    group: str


def option(parse: Parser, metavar: str, help: str, group: str, default: Any = None) -> Any:
    """Declare a field of an `Options` class."""
    metadata = {"option": Option(parse, metavar, help, group)}
    return dataclasses.field(default=default, metadata=metadata)


def flag_name(field_name: str) -> str:
    return "--" + field_name.replace("_", "-")


@dataclass(frozen=True, kw_only=True)
class Options:
    """Parses every field on creation, so that a value of this class is always valid."""

    def __post_init__(self) -> None:
        for field in dataclasses.fields(self):
            value = getattr(self, field.name)
            try:
                parsed = field.default if value is None else field.metadata["option"].parse(value)
            except ValueError as error:
                raise InputError(f"{flag_name(field.name)} is {quoted(value)}; {error}") from None
            object.__setattr__(self, field.name, parsed)

    @classmethod
    def from_keywords(cls, keywords: Mapping[str, Any]) -> Self:
        known = [field.name for field in dataclasses.fields(cls)]
        for name in keywords:
            if name not in known:
                raise InputError(f"there is no option {quoted(name)}; {option_hint(name, known)}")
        return cls(**keywords)

    @classmethod
    def taken_from(cls, keywords: dict[str, Any]) -> Self:
        """Parse the keywords that are options of this class, and remove them from the others."""
        names = [field.name for field in dataclasses.fields(cls) if field.name in keywords]
        return cls(**{name: keywords.pop(name) for name in names})

    def allow_one_of(self, *names: str) -> None:
        given = [flag_name(name) for name in names if getattr(self, name) is not None]
        if len(given) > 1:
            raise InputError(f"{' and '.join(given)} exclude each other; give one of them")

    def allow_only_with(self, needed: str, *names: str) -> None:
        has = getattr(self, needed)
        for name in names:
            if getattr(self, name) is not None and (
                has is None or (type(has) is tuple and not has)
            ):
                raise InputError(f"{flag_name(name)} needs {flag_name(needed)}")


def unicode(value: object) -> str:
    written = str(value)
    if written != written.encode(errors="replace").decode():
        raise ValueError("it must be valid Unicode text")
    return written


def text(value: object) -> str:
    if not isinstance(value, str) or not value.strip() or "\0" in value:
        raise ValueError("it must be text, and not blank")
    return unicode(value)


def texts(value: object) -> tuple[str, ...]:
    """One value or several, without repeats."""
    values = [value] if isinstance(value, str) or not isinstance(value, Iterable) else value
    return tuple(dict.fromkeys(map(unicode, values)))


def path(value: object) -> str:
    """The name of a file on this machine. A URL is refused unseen, as it may hold a password."""
    name = os.fspath(value) if isinstance(value, os.PathLike) else value
    if isinstance(name, str) and SERVER_ADDRESS.search(name):
        raise InputError("a store, an output or a job file is a file on this machine, not a URL")
    return text(name)


def file_named(name: object) -> Path:
    """`path` for an argument that is not an option."""
    try:
        return Path(os.path.expanduser(path(name)))  # noqa: PTH111 (Path raises for an unknown user)
    except ValueError as error:
        raise InputError(f"a file's name is {quoted(name)}; {error}") from None


def switch(value: object) -> bool:
    if not isinstance(value, bool):
        raise ValueError("it must be true or false")
    return value


def choices(literal: object) -> tuple[str, ...]:
    """The values of a `Literal` type, which is the one place where they are written."""
    return get_args(literal)


def one_of(literal: object) -> Parser:
    """A parser that allows only the values of a `Literal` type."""
    allowed = choices(literal)

    def parse(value: object) -> object:
        if value not in allowed:
            raise ValueError(suggestion(str(value), allowed))
        return value

    return parse


def number(value: object, example: str = "1.5") -> Decimal:
    """The decimal that the user wrote: the float 0.07 becomes exactly 7/100."""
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
    """
    >>> share("2%"), share(0.07), share("0.07 %")
    (Decimal('0.02'), Decimal('0.07'), Decimal('0.0007'))
    """
    written = str(value).strip()
    is_percentage = written.endswith("%")
    parsed = number(written.removesuffix("%"), example="0.02 or 2%")
    if is_percentage:
        parsed = _hundredth(parsed)
    if parsed > 1:
        meant = f"; for {parsed:f}%, write that or {_hundredth(parsed).normalize():f}"
        is_likely = parsed <= 100 and not is_percentage
        raise ValueError("it must be between 0 and 1" + (meant if is_likely else ", or 100%"))
    return number(parsed)


def _hundredth(amount: Decimal) -> Decimal:
    """Division would round to 28 digits."""
    sign, digits, exponent = amount.as_tuple()
    return Decimal((sign, digits, int(exponent) - 2))


def whole(least: int, most: int = LARGEST_WHOLE) -> Parser:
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
