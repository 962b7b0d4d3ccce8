"""Numbers and users' names as a reader sees them."""

import re
import textwrap
import unicodedata
from collections.abc import Iterable
from datetime import date

LONGEST_NAME = 200
# Controls, and the marks with which a name could end the isolation of its writing direction.
UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\u2066-\u2069]")


def percent(share: float | None) -> str:
    """Never rounded to all or nothing.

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
    """To three digits, or to the unit."""
    return f"{lift:,.{2 if lift < 9.995 else 1 if lift < 100 else 0}f}×"


def amount(value: float | None) -> str:
    """
    >>> amount(1200), amount(8326.8), amount(0.031416)
    ('1,200', '8,327', '0.03142')
    """
    if value is None:
        return "?"
    return f"{value:,.0f}" if 1000 <= abs(value) < 1e15 else f"{value:.4g}"


def day(when: date) -> str:
    return f"{when.day} {when:%B %Y}"


def clipped(name: object, most: int = LONGEST_NAME) -> str:
    text = UNPRINTABLE.sub(" ", str(name))
    return text if len(text) <= most else f"{text[: most - 1].rstrip()}…"


def isolated(name: object, most: int = LONGEST_NAME) -> str:
    """A right-to-left name then leaves the words and arrows around it in their order."""
    text = clipped(name, most)
    return text if text.isascii() else f"\u2068{text}\u2069"


def joined(names: Iterable[str], most: int = LONGEST_NAME) -> str:
    return " + ".join(isolated(name, most) for name in names)


def plotted(text: str) -> str:
    """Plotly reads tags and entities in its text, and in a notebook, TeX between dollars.

    >>> plotted("<b>R&D</b> $1")
    '&lt;b&gt;R&amp;D&lt;/b&gt; &#36;1'
    """
    return text.translate({38: "&amp;", 60: "&lt;", 62: "&gt;", 36: "&#36;"})


def wrapped(text: str, width: int, most_lines: int) -> str:
    """For Plotly, which never breaks a line itself."""
    n_wide = sum(unicodedata.east_asian_width(each) in "WF" for each in text)
    width = round(width / (1 + n_wide / max(len(text), 1)))
    lines = textwrap.wrap(text, width) or [""]
    if len(lines) > most_lines:
        lines[most_lines - 1 :] = [clipped(" ".join(lines[most_lines - 1 :]), width)]
    return "<br>".join(map(plotted, lines))
