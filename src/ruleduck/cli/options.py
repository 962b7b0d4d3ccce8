"""Builds click's options from the dataclasses that the Python API validates."""

import dataclasses
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import click

from ruleduck.options import Option, Options, flag_name
from ruleduck.settings.headings import FILES, RESOURCES

F = TypeVar("F", bound=Callable[..., Any])
LAST_GROUPS = {FILES: 1, RESOURCES: 2, "Other": 3}


class GroupedOption(click.Option):
    def __init__(self, *args: Any, group: str, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.group = group


class Command(click.Command):
    """Lists its options under headings."""

    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        groups = defaultdict(list)
        for parameter in self.get_params(ctx):
            if record := isinstance(parameter, click.Option) and parameter.get_help_record(ctx):
                groups[getattr(parameter, "group", "Other")].append(record)
        for heading in sorted(groups, key=lambda name: LAST_GROUPS.get(name, 0)):
            with formatter.section(heading):
                formatter.write_dl(groups[heading])


def grouped(group: str, *names: str, **attributes: Any) -> Callable[[F], F]:
    return click.option(*names, cls=GroupedOption, group=group, **attributes)


def quiet_option(command: F) -> F:
    return grouped("Other", "--quiet", "-q", is_flag=True, help="Print nothing but errors.")(
        command
    )


def source_argument(command: F) -> F:
    """One source, or the files that a shell made of a pattern."""

    def one_or_paths(_: click.Context, __: click.Parameter, names: tuple[str, ...]) -> object:
        return names[0] if len(names) == 1 else list(map(Path, names))

    return click.argument("source", nargs=-1, required=True, callback=one_or_paths)(command)


def options_of(options: type[Options], *only: str) -> Callable[[F], F]:
    """Values arrive as text, and are None where the option was left out."""

    def decorate(command: F) -> F:
        for field in reversed(dataclasses.fields(options)):
            if only and field.name not in only:
                continue
            option: Option = field.metadata["option"]
            command = grouped(
                option.group,
                flag_name(field.name),
                metavar=option.metavar or None,
                help=option.help + (f"  [default: {field.default}]" if field.default else ""),
                multiple=field.default == (),
                **({"is_flag": True} if field.default is False else {}),
            )(command)
        return command

    return decorate
