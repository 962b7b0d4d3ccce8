"""What the files of one source share while they are read."""

import glob
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from decimal import Decimal
from itertools import count
from pathlib import Path
from typing import Any

from ruleduck.db.session import Session
from ruleduck.db.templates import literal, render
from ruleduck.settings.source import SourceSettings
from ruleduck.sources.relation import Relation


@dataclass
class Reader:
    settings: SourceSettings
    workspace: Session
    folder: Path
    """Where the copies of files go. It is removed when the source is closed."""
    skipped: Counter[str] = field(default_factory=Counter)
    """The rows that are not data, by reason."""
    encodings: set[str] = field(default_factory=set)
    """Those that were guessed, other than UTF-8."""
    sure_decimals: set[str] = field(default_factory=set)
    """As in `Relation`."""
    checks: list[Callable[[], object]] = field(default_factory=list)
    """As in `FileScan`."""
    notices: list[str] = field(default_factory=list)
    basket_numbers: Iterator[int] = field(default_factory=lambda: count(1))
    """Keys for the baskets of files that have none, which go on from one file to the next."""
    _copy_numbers: Iterator[int] = field(default_factory=count)

    def new_path(self) -> Path:
        return self.folder / str(next(self._copy_numbers))

    def number_text(self, number: float) -> str:
        """The text for a number that a file holds as such, with the mark of `--decimal`."""
        text = _spelled(number)
        whole_part, _, decimals = text.partition(".")
        if len(decimals) == 3 and len(whole_part) <= len("-999"):
            self.sure_decimals.add(text)
        return text.replace(".", self.settings.decimal or ".")

    def relation(self, owner: str, step: str, path: Path, **variables: Any) -> Relation:
        """The text that a template reads from a file."""
        sql = render(step, path=path_literal(path), **variables)
        return Relation(self.workspace, owner, f"({sql})", is_text=True)


def path_literal(path: Path) -> str:
    """A path as SQL. It is escaped, since DuckDB takes every path for a pattern."""
    return literal(glob.escape(str(path.absolute())))


def _spelled(number: float) -> str:
    """A number in full, with no exponent.

    >>> [_spelled(each) for each in (85.0, 1e-10, 0.1234567890123, 0.1 + 0.2)]
    ['85', '0.0000000001', '0.1234567890123', '0.3']
    """
    if number.is_integer() and abs(number) < 1e16:
        return str(int(number))
    text = repr(number)
    # A sum or a product is often out in its last bit, which a spreadsheet does not show.
    if len(text) > 16 and len(rounded := f"{number:.15g}") < 12:
        text = rounded
    return format(Decimal(text), "f") if "e" in text else text
