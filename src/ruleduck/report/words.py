"""Writes numbers and users' names as a reader is to see them."""

import re
import textwrap
import unicodedata
from collections.abc import Iterable
from datetime import date

LONGEST_NAME = 200
# Controls, and the marks with which a name could end the isolation of its writing direction.
UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\u2066-\u2069]")
LEFT_TO_RIGHT, RIGHT_TO_LEFT, END_OF_ISOLATE = "\u2066", "\u2067", "\u2069"
ISOLATE_MARK = re.compile("[\u2066-\u2069]")
PLOTLY_ESCAPES = str.maketrans({"&": "&amp;", "<": "&lt;", ">": "&gt;", "$": "&#36;"})


def percent(share: float | None) -> str:
    """Write a share, without ever rounding it to all or nothing.

    >>> percent(0.577), percent(0.0721), percent(0.00004), percent(0.99999), percent(1)
    ('58%', '7.2%', '0.004%', '99.9%', '100%')
    """
    if share is None:
        return "?"
    if 0 < share < 0.001:
        return f"{100 * share:.2g}%"
    is_close = 0 < share < 0.1 or 0.99 < share < 1
    return f"{min(share, 0.999):.1%}" if is_close else f"{share:.0%}"


def times(lift: float) -> str:
    """Write a lift to three digits, or to the unit if it has more."""
    if lift < 9.995:
        return f"{lift:.2f}×"
    if lift < 100:
        return f"{lift:.1f}×"
    return f"{lift:,.0f}×"


def amount(value: float | None) -> str:
    """Write a number to four digits, or to the unit if it has more.

    >>> amount(1200), amount(8326.8), amount(0.031416)
    ('1,200', '8,327', '0.03142')
    """
    if value is None:
        return "?"
    return f"{value:,.0f}" if 1000 <= abs(value) < 1e15 else f"{value:.4g}"


def money(value: float) -> str:
    """Write a sum of money to the unit, or a small one to the hundredth.

    >>> money(14413.2), money(165.4), money(9.5)
    ('14,413', '165', '9.50')
    """
    return f"{value:.2f}" if abs(value) < 100 else f"{value:,.0f}"


def expected(count: float | None) -> str:
    """Write an expected count, which an untested pair lacks, as a rule's `summary` does.

    >>> expected(1234.5678), expected(8.84), expected(0.0004), expected(None)
    ('1,235', '8.8', 'under 0.01', '')
    """
    if count is None:
        return ""
    if count >= 10:
        return f"{count:,.0f}"
    return f"{count:.2g}" if count >= 0.01 else "under 0.01"


def day(when: date) -> str:
    return f"{when.day} {when:%B %Y}"


def clipped(name: object, most: int = LONGEST_NAME) -> str:
    text = UNPRINTABLE.sub(" ", str(name))
    return text if len(text) <= most else f"{text[: most - 1].rstrip()}…"


def isolated(name: object, most: int = LONGEST_NAME) -> str:
    """Give a name its own writing direction, which is that of its first letter.

    Otherwise the parts of one in a right-to-left script change places, with each other and with
    what is around them.
    """
    text = clipped(name, most)
    if text.isascii():
        return text
    kinds = list(map(unicodedata.bidirectional, text))
    if {"R", "AL", "AN", "RLE", "RLO", "LRO"}.isdisjoint(kinds):
        return text
    first = next((kind for kind in kinds if kind in ("L", "R", "AL")), "L")
    return f"{LEFT_TO_RIGHT if first == 'L' else RIGHT_TO_LEFT}{text}{END_OF_ISOLATE}"


def joined(names: Iterable[str], most: int = LONGEST_NAME) -> str:
    return " + ".join(isolated(name, most) for name in names)


def plotted(text: str) -> str:
    """Escape text for Plotly, which reads tags and entities, and in a notebook, TeX.

    >>> plotted("<b>R&D</b> $1")
    '&lt;b&gt;R&amp;D&lt;/b&gt; &#36;1'
    """
    return text.translate(PLOTLY_ESCAPES)


def wrapped(text: str, width: int, most_lines: int) -> str:
    """Break text into escaped lines, which Plotly never does itself. Names come `isolated`."""
    # An East Asian character takes the room of two, so fewer of them fit on a line.
    n_wide = sum(unicodedata.east_asian_width(each) in "WF" for each in text)
    width = round(width / (1 + n_wide / max(len(text), 1)))
    lines = []
    # Each line is laid out by itself, so a name that runs on must be isolated again.
    unclosed: list[str] = []
    for line in textwrap.wrap(text, width, max_lines=most_lines, placeholder="…"):
        reopened = "".join(unclosed)
        for mark in ISOLATE_MARK.findall(line):
            unclosed = unclosed[:-1] if mark == END_OF_ISOLATE else [*unclosed, mark]
        lines.append(plotted(reopened + line + END_OF_ISOLATE * len(unclosed)))
    return "<br>".join(lines)
