"""Prints users' text safely, as a result or as a note beside one."""

import io
import sys

import click

from ruleduck.escapes import printable


def escape_what_cannot_be_encoded() -> None:
    """Have standard output treat a character that its encoding lacks as standard error does."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")


def print_exactly(text: str) -> None:
    """Print for a program: in UTF-8, as a file would be, and with any control codes."""
    sys.stdout.flush()
    sys.stdout.buffer.write(f"{text}\n".encode())
    sys.stdout.flush()


def note(*lines: str) -> None:
    """Say something beside the result, on standard error."""
    for line in lines:
        click.echo(printable(line), err=True)


def print_lines(text: str) -> None:
    """Print a result that has several lines of users' text."""
    click.echo("\n".join(map(printable, text.split("\n"))))
