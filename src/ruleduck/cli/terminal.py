"""Prints users' text safely, as a result or as a note beside one."""

import io
import re
import sys

import click


def printable(text: str) -> str:
    """Escape control codes, so that users' text cannot move the cursor or recolour the terminal."""
    return re.sub(r"[\x00-\x1f\x7f-\x9f\u2028\u2029]", lambda found: ascii(found[0])[1:-1], text)


def escape_what_cannot_be_encoded() -> None:
    """Have standard output treat a character that its encoding lacks as standard error does."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")


def as_it_will_print(text: str) -> str:
    """The text with those escapes, so that it can be measured."""
    if text.isascii():
        return text
    encoding = sys.stdout.encoding or "utf-8"
    return text.encode(encoding, "backslashreplace").decode(encoding)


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
