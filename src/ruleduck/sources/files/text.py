"""A text file, in any encoding."""

import codecs
import csv
import re
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from itertools import islice
from pathlib import Path
from typing import TextIO

from ruleduck.errors import InputError, LimitError
from ruleduck.sources.files.cells import NumberedRow
from ruleduck.sources.files.layout import SAMPLED_ROWS
from ruleduck.sources.files.reader import Reader

ENCODING_BYTES = 1_000_000
START_CHARACTERS = 4096
SAMPLED_CHARACTERS = 2_000_000
FEWEST_SAMPLED_ROWS = 100
# This is DuckDB's own limit, in bytes.
MOST_LINE = 2_000_000
NOT_ASCII = bytes(range(0x80, 0x100))
# ISO 2022 writes Japanese in the bytes of ASCII, after this one.
ESCAPE = 0x1B

csv.field_size_limit(max(csv.field_size_limit(), MOST_LINE))


@dataclass(frozen=True)
class Text:
    path: Path
    name: str
    """What messages call it."""
    encoding: str = "utf-8-sig"

    @contextmanager
    def open(self) -> Iterator[TextIO]:
        """Open the file. Whatever a line ended in, it now ends in a line feed."""
        try:
            with self.path.open(encoding=self.encoding) as file:
                yield file
        except UnicodeError:
            with self.path.open(encoding=self.encoding, errors="replace") as file:
                line = next((at for at, text in enumerate(file, 1) if "\ufffd" in text), 1)
            raise InputError(
                f"line {line} of {self.name} is not {self.encoding.removesuffix('-sig')} text; "
                "give its --encoding, such as cp1252"
            ) from None

    def start(self) -> str:
        """The first characters, which are enough to tell most formats by."""
        with self.open() as file:
            return file.read(START_CHARACTERS)

    def copied(self, path: Path) -> "Text":
        """A copy of the file in plain UTF-8, with no byte-order mark."""
        with self.open() as file, path.open("w", encoding="utf-8", newline="") as copy:
            shutil.copyfileobj(file, copy)
        return Text(path, self.name)

    def lines(self) -> Iterator[str]:
        with self.open() as file:
            for number, line in enumerate(iter(partial(file.readline, MOST_LINE), ""), 1):
                if len(line) == MOST_LINE:
                    raise LimitError(
                        f"line {number} of {self.name} is longer than {MOST_LINE // 10**6} MB; "
                        "if the file is JSON, give it a name that ends in .json"
                    )
                yield line

    def first_lines(self, skip: int) -> list[str]:
        """The lines to skip, and a sample of those after them: fewer if they are very long."""
        lines, size = [], 0
        for line in islice(self.lines(), skip + SAMPLED_ROWS):
            lines.append(line)
            size += len(line)
            if size > SAMPLED_CHARACTERS and len(lines) >= skip + FEWEST_SAMPLED_ROWS:
                break
        return lines

    def rows(self, separator: str) -> Iterator[NumberedRow]:
        """Each row, with the line that it starts on."""
        lines = self._without_padding(separator)
        reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
        line = 1
        try:
            for row in reader:
                yield line, row
                line = reader.line_num + 1
        except csv.Error as error:
            raise InputError(
                f"line {line} of {self.name} has a quoted cell that does not end properly ({error})"
            ) from None

    def _without_padding(self, separator: str) -> Iterator[str]:
        """The lines, without the spaces that `csv` would refuse or take for a cell."""
        if separator == " ":  # A run of spaces is one separator.
            return (line.strip().replace("\t", " ") for line in self.lines())
        after_quote = re.compile(rf'(?<!")" +(?={re.escape(separator)}|$)')
        return (after_quote.sub('"', line) if '" ' in line else line for line in self.lines())


def open_text(path: Path, owner: str, reader: Reader) -> Text:
    """The file itself if it is in UTF-8, and otherwise a copy that is."""
    given = reader.settings.encoding
    encoding = codecs.lookup(given or _encoding_of(path, owner)).name
    if encoding in ("ascii", "utf-8", "utf-8-sig"):
        return Text(path, owner)
    if given is None:
        reader.encodings.add(encoding)
    return Text(path, owner, encoding).copied(reader.new_path())


def _encoding_of(path: Path, owner: str) -> str:
    import chardet  # With `--encoding`, a run does without it.

    with path.open("rb") as file:
        start = file.read(ENCODING_BYTES)
        if file.peek(1):  # Half of a character would speak against UTF-8.
            start = start.rstrip(NOT_ASCII) or start
    found = chardet.detect(
        _telling_lines(start),
        encoding_era=chardet.EncodingEra.MODERN_WEB,
        max_bytes=ENCODING_BYTES,
        compat_names=False,
    )
    if found["encoding"] is None and b"\0" in start:
        raise InputError(
            f"{owner} is not text, Parquet, a workbook or a database; if it is text, "
            "give its --encoding"
        )
    # chardet names none for text with many control characters, such as the separator of Hive.
    return found["encoding"] or "utf-8"


def _telling_lines(start: bytes) -> bytes:
    """The lines that would read differently in another encoding.

    chardet is made for prose. Among thousands of codes and prices, it takes a few accents for
    Chinese or Thai.
    """
    if b"\0" in start:  # In UTF-16, a line does not end at the byte of a line feed.
        return start
    lines = start.splitlines(keepends=True)
    return b"".join(line for line in lines if not line.isascii() or ESCAPE in line)
