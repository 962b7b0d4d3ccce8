"""Shows a few rows as a table, in a notebook or at Python's prompt."""

from collections.abc import Sequence
from html import escape

import pyarrow as pa

from ruleduck.escapes import as_it_will_print, printable

# Between two dollar signs, Jupyter would set an item's name as mathematics.
NO_MATHEMATICS = "tex2jax_ignore mathjax_ignore"


def as_text(heading: str, table: pa.Table, notices: Sequence[str]) -> str:
    """The text has no character that standard output would fail on."""
    lines = _aligned(table) if len(table) else []
    return as_it_will_print("\n".join([f"<{heading}>", *lines, *notices]))


def as_html(heading: str, table: pa.Table, notices: Sequence[str]) -> str:
    names = "".join(f"<th>{escape(name)}</th>" for name in table.column_names)
    rows = "".join(f"<tr>{''.join(map(_cell, row.values()))}</tr>" for row in table.to_pylist())
    notes = "".join(f"<p>{escape(line)}</p>" for line in [heading, *notices])
    whole = f"<table><thead><tr>{names}</tr></thead><tbody>{rows}</tbody></table>"
    return f'<div class="{NO_MATHEMATICS}">{whole}{notes}</div>'


def _aligned(table: pa.Table) -> list[str]:
    from rich.cells import cell_len

    columns = []
    for name, column in zip(table.column_names, table.columns, strict=True):
        values = column.to_pylist()
        texts = [as_it_will_print(printable(text)) for text in (name, *map(_spelled, values))]
        width = max(map(cell_len, texts))
        pad = str.rjust if any(map(_is_number, values)) else str.ljust
        columns.append([pad(text, width - cell_len(text) + len(text)) for text in texts])
    return ["  ".join(cells).rstrip() for cells in zip(*columns, strict=True)]


def _is_number(value: object) -> bool:
    return type(value) in (int, float)


def _cell(value: object) -> str:
    side = "right" if _is_number(value) else "left"
    return f'<td style="text-align: {side}">{escape(_spelled(value))}</td>'


def _spelled(value: object) -> str:
    """
    >>> [_spelled(each) for each in (2 / 3, 123456.789, 1.5e-9, ["gin", "tonic"], None)]
    ['0.6667', '123456.79', '1.5e-09', '{gin, tonic}', '']
    """
    if isinstance(value, list):
        return "{" + ", ".join(map(_spelled, value)) + "}"
    if isinstance(value, float):
        return f"{value:.2f}" if abs(value) >= 100 else f"{value:.4g}"
    return "" if value is None else str(value)
