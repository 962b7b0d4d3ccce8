"""Lays out `--help`: commands by topic, and each command's examples and options by heading."""

import inspect
import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any

import click

from ruleduck.cli.options import DeclaredOption
from ruleduck.settings.headings import ORDER

NO_BREAK_HYPHEN = "\u2011"


class Command(click.Command):
    """In its docstring, an indented block under a line such as `Examples:` is shown as written.

    The options that the examples use come first, and so do their headings.
    """

    @property
    def description(self) -> str:
        return self._parts()[0]

    @property
    def blocks(self) -> dict[str, str]:
        parts = self._parts()
        return dict(zip(parts[1::2], map(str.rstrip, parts[2::2]), strict=True))

    def _parts(self) -> list[str]:
        return re.split(r"(?m)^(\S.*):\n(?=  )", inspect.cleandoc(self.help or ""))

    def get_help(self, ctx: click.Context) -> str:
        return super().get_help(ctx).replace(NO_BREAK_HYPHEN, "-")

    def format_help_text(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        formatter.write_paragraph()
        with formatter.indentation():
            formatter.write_text(_unbroken(self.description))
        for heading, block in self.blocks.items():
            formatter.write(f"\n{heading}:\n{block}\n")

    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        used = re.findall(r"--[\w-]+", self.blocks.get("Examples", ""))

        def rank(option: DeclaredOption) -> tuple[int, int]:
            flag, heading = option.opts[0], option.heading
            place = ORDER.index(heading) if heading in ORDER else -1
            return used.index(flag) if flag in used else len(used), place

        sections, borrowed = defaultdict(list), defaultdict(list)
        for option in sorted((p for p in self.params if isinstance(p, DeclaredOption)), key=rank):
            if option.borrowed_for:
                borrowed[option.borrowed_for].append(option.opts[0])
            elif record := option.get_help_record(ctx):
                sections[option.heading].append((record[0], _unbroken(record[1])))
        for heading, records in sections.items():
            with formatter.section(heading):
                formatter.write_dl(records)
        for purpose, flags in borrowed.items():
            with formatter.section(purpose):
                formatter.write_text(_unbroken(", ".join(flags)))


class Topics(click.Group, Command):
    """Lists its commands by topic, each with the whole first line of its docstring."""

    def __init__(self, *, topics: Mapping[str, Sequence[click.Command]], **others: Any) -> None:
        super().__init__(commands=[each for some in topics.values() for each in some], **others)
        self._topics = topics

    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        width = max(map(len, self.commands))
        for topic, commands in self._topics.items():
            with formatter.section(topic):
                formatter.write_dl(
                    (f"{each.name:{width}}", (each.help or "").partition("\n")[0])
                    for each in commands
                )
        click.Command.format_options(self, ctx, formatter)


def _unbroken(text: str) -> str:
    """Wrapping would split an option's name at its hyphens."""
    return re.sub(r"--[\w-]+", lambda flag: flag[0].replace("-", NO_BREAK_HYPHEN), text)
