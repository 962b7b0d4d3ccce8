"""Builds click's options from the dataclasses that validate them."""

import dataclasses
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import click

from ruleduck.errors import listed
from ruleduck.settings.options import Option, Options, flag_name

F = TypeVar("F", bound=Callable[..., Any])
SHORT_FLAGS = {"output": ["-o"], "quiet": ["-q"]}


class DeclaredOption(click.Option):
    """A field of an `Options` class. Its value arrives as text, or as None if it was left out."""

    def __init__(
        self, flags: list[str], *, field: dataclasses.Field[Any], borrowed_for: str | None
    ) -> None:
        self.field, self.borrowed_for = field, borrowed_for
        declared: Option = field.metadata["option"]
        self.heading = declared.heading
        default = f"{field.default:,}" if type(field.default) is int else field.default
        if field.default is False:
            super().__init__(flags, help=declared.help, is_flag=True)
            return
        super().__init__(
            flags,
            help=declared.help + (f"  [default: {default}]" if field.default else ""),
            metavar=declared.metavar,
            multiple=True,
            callback=None if field.default == () else _only_value,
        )


def _only_value(ctx: click.Context, option: click.Parameter, values: tuple[str, ...]) -> str | None:
    """click would keep the last, and so drop a `--where` or a `--by` without a word."""
    if len(set(values)) > 1:
        raise click.UsageError(f"{option.opts[0]} takes one value, but has {listed(values)}", ctx)
    return values[0] if values else None


def options_of(
    options: type[Options], *only: str, borrowed_for: str | None = None
) -> Callable[[F], F]:
    """With `borrowed_for`, the help only names them, under that heading."""

    def decorate(command: F) -> F:
        for field in reversed(dataclasses.fields(options)):
            if not only or field.name in only:
                flags = flag_name(field.name), *SHORT_FLAGS.get(field.name, ())
                how = {"cls": DeclaredOption, "field": field, "borrowed_for": borrowed_for}
                command = click.option(*flags, **how)(command)
        return command

    return decorate


def source_argument(command: F) -> F:
    """One source, or the files that a shell made of a pattern."""

    def one_or_paths(_: click.Context, __: click.Parameter, names: tuple[str, ...]) -> object:
        return names[0] if len(names) == 1 else list(map(Path, names))

    return click.argument("source", nargs=-1, required=True, callback=one_or_paths)(command)
