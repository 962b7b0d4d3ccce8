"""Prints rows for people to read."""

import re
import shutil
import sys
import textwrap
from collections.abc import Mapping, Sequence
from datetime import datetime
from itertools import zip_longest
from typing import Any

import click

NARROWEST_WRAPPED_COLUMN = 20
SUPPORTS = ("support", "antecedent_support", "consequent_support")
FORMATS = {
    **dict.fromkeys(SUPPORTS, "{:.2%}"),
    **dict.fromkeys(("confidence", "confidence_low", "confidence_high", "hit_rate"), "{:.1%}"),
    **dict.fromkeys(("improvement", "added_value"), "{:+.1%}"),
    **dict.fromkeys(("lift", "conviction", "odds_ratio", "chi_square"), "{:,.2f}"),
    **dict.fromkeys(("certainty", "zhangs_metric", "jaccard", "cosine"), "{:.3f}"),
    **dict.fromkeys(("kulczynski", "imbalance", "phi"), "{:.3f}"),
    **dict.fromkeys(("p_value", "adjusted_p_value"), "{:.2g}"),
    **dict.fromkeys(("top_customer_share", "anonymous_share"), "{:.1%}"),
    **dict.fromkeys(("revenue", "adjusted_lift"), "{:,.2f}"),
    "leverage": "{:.4f}",
}


def printable(text: str) -> str:
    """Users' text must not move the cursor or recolour the terminal."""
    return re.sub(r"[\x00-\x1f\x7f-\x9f\u2028\u2029]", lambda found: ascii(found[0])[1:-1], text)


def cell(column: str, value: Any) -> str:
    """
    >>> cell("support", 0.000012), cell("count", 1200), cell("items", ["a", "b"])
    ('0.0012%', '1,200', '{a, b}')
    """
    if value is None:
        return ""
    if isinstance(value, list):
        return "{" + ", ".join(map(printable, value)) + "}"
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, datetime):
        return value.isoformat(" ", "seconds")
    if not isinstance(value, int | float):
        return printable(str(value))
    if column.endswith("p_value") and value < 1e-300:
        return "<1e-300"
    if column in SUPPORTS and value < 0.001:
        return f"{value * 100:.2g}%"
    return FORMATS.get(column, "{:,}" if re.match("count$|n_", column) else "{}").format(value)


def print_table(
    rows: Sequence[dict[str, Any]], columns: Sequence[str], headings: Mapping[str, str] = {}
) -> None:
    """Numbers align right. On a terminal, the widest columns wrap to make the table fit."""
    from rich.cells import cell_len

    titles = [headings.get(name, name) for name in columns]
    lines = [titles, *([cell(name, row[name]) for name in columns] for row in rows)]
    widths = [max(map(cell_len, column)) for column in zip(*lines, strict=True)]
    is_number = [any(type(row[name]) in (int, float) for row in rows) for name in columns]
    if sys.stdout.isatty():
        room = shutil.get_terminal_size().columns - 2 * (len(widths) - 1)
        for widest in range(min(max(widths), room), NARROWEST_WRAPPED_COLUMN - 1, -1):
            widths = [min(width, widest) for width in widths]
            if sum(widths) <= room:
                break

    def aligned(cells: Sequence[str]) -> str:
        gaps = (" " * (width - cell_len(text)) for text, width in zip(cells, widths, strict=True))
        parts = zip(cells, gaps, is_number, strict=True)
        return "  ".join(gap + text if right else text + gap for text, gap, right in parts).rstrip()

    output = [click.style(aligned(lines[0]), bold=True)]
    for cells in lines[1:]:
        pieces = (
            textwrap.wrap(text, width, subsequent_indent="  ") if len(text) > width else [text]
            for text, width in zip(cells, widths, strict=True)
        )
        output += map(aligned, zip_longest(*pieces, fillvalue=""))
    click.echo("\n".join(output))
