"""Writes docs/reference/options.md from the declarations of the commands and their options.

Run it after any change to an option: `uv run python docs/write_options.py`.
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import click

from ruleduck.cli.main import cli
from ruleduck.cli.parameters import DeclaredOption
from ruleduck.settings.headings import ORDER

PAGE = Path(__file__).parent / "reference" / "options.md"
INTRODUCTION = """\
<!-- Written by docs/write_options.py. Change the declarations, and run that. -->

# Options

An option is the same word on the command line (`--min-support`), in Python (`min_support=`) and in
a job file. To give several values, repeat the option, since a comma is part of a value.
`ruleduck mine --help` lists all the options of one command, with examples.

Options that several commands share come first. The first column of those tables says which commands
take an option, and is blank where they are the same as in the row above.
"""
# A group is the commands that have a certain option. Its name keeps the first column short.
GROUPS = {"data commands": "table", "basket commands": "level", "result commands": "run"}


class Entry(NamedTuple):
    """An option as the page shows it. Commands share an option if they have the same entry."""

    usage: str
    meaning: str
    heading: str


def entry_of(option: DeclaredOption, command: click.Command) -> Entry:
    usage, meaning = option.get_help_record(click.Context(command))
    meaning = re.sub(r"\s*\[default: (.*)\]", r" Default: \1.", meaning)
    # Flags are shown as code, and what is code already is left alone.
    meaning = re.sub(r"(`.*?`)|(--[\w-]+|\*)", lambda found: found[1] or f"`{found[2]}`", meaning)
    return Entry(f"`{usage}`", meaning, option.heading)


def commands_by_entry() -> dict[Entry, list[str]]:
    takers = defaultdict(list)
    for name, command in cli.commands.items():
        for option in command.params:
            if isinstance(option, DeclaredOption):
                takers[entry_of(option, command)].append(name)
    return takers


def group_members(group: str) -> list[str]:
    return [
        name
        for name, command in cli.commands.items()
        if any(option.name == GROUPS[group] for option in command.params)
    ]


def listed(names: list[str]) -> str:
    return ", ".join(f"`{name}`" for name in names)


def described(names: list[str]) -> str:
    """Name some commands briefly: as all but a few, as a group and any more, or one by one."""
    others = [name for name in cli.commands if name not in names]
    if len(others) <= 3:
        return f"all but {listed(others)}"
    for group in GROUPS:
        members = group_members(group)
        if set(members) <= set(names):
            more = [name for name in names if name not in members]
            return f"{group}, {listed(more)}" if more else group
    return listed(names)


def row(*cells: str) -> str:
    return "| " + " | ".join(cell.replace("|", r"\|") for cell in cells) + " |"


def shared_options(takers: dict[Entry, list[str]]) -> Iterator[str]:
    yield ""
    for group in GROUPS:
        yield f"- The *{group}* are {listed(group_members(group))}."
    sections = {heading: defaultdict(list) for heading in ORDER}
    for entry, names in takers.items():
        if len(names) > 1:
            section = sections.setdefault(entry.heading, defaultdict(list))
            section[described(names)].append(entry)
    for heading, section in sections.items():
        if section:
            yield from ("", f"## {heading}", "", row("for", "option", "meaning"), "|---|---|---|")
        for commands, entries in section.items():
            for place, entry in enumerate(entries):
                yield row("" if place else commands, entry.usage, entry.meaning)


def own_options(takers: dict[Entry, list[str]]) -> Iterator[str]:
    yield from ("", "## Each command's own options")
    for name, command in cli.commands.items():
        yield from ("", f"### `ruleduck {name}`", "", command.help.partition("\n")[0])
        own = [entry for entry, names in takers.items() if names == [name]]
        if own:
            yield from ("", row("option", "meaning"), "|---|---|")
            yield from (row(entry.usage, entry.meaning) for entry in own)


def page() -> str:
    takers = commands_by_entry()
    lines = [*shared_options(takers), *own_options(takers)]
    return INTRODUCTION + "\n".join(lines) + "\n"


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
