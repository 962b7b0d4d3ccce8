"""Gives a command its click parameters, from the dataclasses in which options are declared."""

import dataclasses
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import click

from ruleduck.errors import listed
from ruleduck.settings.options import Options, declaration, flag_name

F = TypeVar("F", bound=Callable[..., Any])
SHORT_FLAGS = {"output": ["-o"], "quiet": ["-q"]}


class DeclaredOption(click.Option):
    """A field of an `Options` class. Its value arrives as text, or as None if it was left out."""

    def __init__(
        self, flags: list[str], *, field: dataclasses.Field[Any], borrowed_for: str | None
    ) -> None:
        declared = declaration(field)
        self.field = field
        self.heading = declared.heading
        self.borrowed_for = borrowed_for
        if field.default is False:
            super().__init__(flags, help=declared.help, is_flag=True)
            return
        if field.default is True:
            both = f"{flags[0]}/{flag_name('no_' + field.name)}"
            super().__init__([both], help=declared.help, default=None)
            return
        is_repeatable = field.default == ()
        super().__init__(
            flags,
            help=_with_default(declared.help, field.default),
            metavar=declared.metavar,
            multiple=True,
            callback=None if is_repeatable else _only_value,
        )


def _with_default(help: str, default: object) -> str:
    if not default:
        return help
    shown = f"{default:,}" if type(default) is int else default
    return f"{help}  [default: {shown}]"


def _only_value(ctx: click.Context, option: click.Parameter, values: tuple[str, ...]) -> str | None:
    """Refuse a second value. click would keep the last, and drop a `--where` without a word."""
    if len(set(values)) > 1:
        raise click.UsageError(f"{option.opts[0]} takes one value, but has {listed(values)}", ctx)
    return values[0] if values else None


def options_of(
    options: type[Options], *only: str, borrowed_for: str | None = None
) -> Callable[[F], F]:
    """Give a command the options of a class, or `only` those that are named.

    With `borrowed_for`, the help lists their names under that heading, and does not explain them.
    """

    def decorate(command: F) -> F:
        # Decorators apply from the bottom up, so the last option is added first.
        for field in reversed(dataclasses.fields(options)):
            if not only or field.name in only:
                flags = flag_name(field.name), *SHORT_FLAGS.get(field.name, ())
                how = {"cls": DeclaredOption, "field": field, "borrowed_for": borrowed_for}
                command = click.option(*flags, **how)(command)
        return command

    return decorate


def source_argument(command: F) -> F:
    """Give a command its SOURCE: one name, or the files that a shell made of a pattern."""

    def one_or_paths(_: click.Context, __: click.Parameter, names: tuple[str, ...]) -> object:
        return names[0] if len(names) == 1 else list(map(Path, names))

    return click.argument("source", nargs=-1, required=True, callback=one_or_paths)(command)
