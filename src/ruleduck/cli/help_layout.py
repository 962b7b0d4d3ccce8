"""Lays out `--help`: commands by topic, and each command's examples and options by heading."""

import inspect
import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any

import click

from ruleduck.cli.parameters import DeclaredOption
from ruleduck.settings.headings import ORDER

EVERYDAY = "Everyday options"
NO_BREAK_HYPHEN = "\u2011"
FLAG = re.compile(r"--[\w-]+")
BLOCK_HEADING = re.compile(r"(?m)^(\S.*):\n(?=  )")


class Command(click.Command):
    """A command whose help has a description, then blocks such as examples, and then options.

    A *block* is the indented text under a line such as `Examples:` in the docstring, and is shown
    as written. The options that the examples use come first, and so do their headings. A command
    with very many options names its `everyday` ones instead, which get the first heading.
    """

    def __init__(self, *arguments: Any, everyday: Sequence[str] = (), **others: Any) -> None:
        super().__init__(*arguments, **others)
        self._everyday = list(everyday)

    @property
    def description(self) -> str:
        return BLOCK_HEADING.split(self._docstring)[0]

    @property
    def blocks(self) -> dict[str, str]:
        _, *alternating = BLOCK_HEADING.split(self._docstring)
        headings, texts = alternating[::2], alternating[1::2]
        return {heading: text.rstrip() for heading, text in zip(headings, texts, strict=True)}

    @property
    def _docstring(self) -> str:
        return inspect.cleandoc(self.help or "")

    def get_help(self, ctx: click.Context) -> str:
        return super().get_help(ctx).replace(NO_BREAK_HYPHEN, "-")

    def format_help_text(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        formatter.write_paragraph()
        with formatter.indentation():
            formatter.write_text(_unbroken(self.description))
        for heading, block in self.blocks.items():
            formatter.write(f"\n{heading}:\n{block}\n")

    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        sections = defaultdict(list)
        borrowed = defaultdict(list)
        for option in self._options_in_order():
            if option.borrowed_for:
                borrowed[option.borrowed_for].append(option.opts[0])
            elif record := option.get_help_record(ctx):
                usage, explanation = record
                heading = EVERYDAY if option.name in self._everyday else option.heading
                sections[heading].append((usage, _unbroken(explanation)))
        for heading, records in sections.items():
            with formatter.section(heading):
                formatter.write_dl(records)
        for purpose, flags in borrowed.items():
            with formatter.section(purpose):
                formatter.write_text(_unbroken(", ".join(flags)))

    def _options_in_order(self) -> list[DeclaredOption]:
        in_examples = [] if self._everyday else FLAG.findall(self.blocks.get("Examples", ""))

        def rank(option: DeclaredOption) -> tuple[int, int]:
            if option.name in self._everyday:
                return -1, self._everyday.index(option.name)
            flag = option.opts[0]
            first_use = in_examples.index(flag) if flag in in_examples else len(in_examples)
            place_of_heading = ORDER.index(option.heading) if option.heading in ORDER else -1
            return first_use, place_of_heading

        return sorted((each for each in self.params if isinstance(each, DeclaredOption)), key=rank)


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
    """Keep wrapping from splitting a flag at its hyphens. `get_help` puts the real ones back."""
    return FLAG.sub(lambda flag: flag[0].replace("-", NO_BREAK_HYPHEN), text)
