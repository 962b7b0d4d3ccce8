"""Prints users' text safely, as a result or as a note beside one."""

import re

import click


def printable(text: str) -> str:
    """Escape control codes, so that users' text cannot move the cursor or recolour the terminal."""
    return re.sub(r"[\x00-\x1f\x7f-\x9f\u2028\u2029]", lambda found: ascii(found[0])[1:-1], text)


def note(*lines: str) -> None:
    """Say something beside the result, on standard error."""
    for line in lines:
        click.echo(printable(line), err=True)


def print_lines(text: str) -> None:
    """Print a result that has several lines of users' text."""
    click.echo("\n".join(map(printable, text.split("\n"))))
