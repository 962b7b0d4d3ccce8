"""A text file, in any encoding."""

import codecs
import csv
import re
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from itertools import islice
from pathlib import Path
from typing import TextIO

from ruleduck.errors import InputError, LimitError
from ruleduck.sources.files import grids
from ruleduck.sources.files.cells import Row
from ruleduck.sources.files.layout import SAMPLED_ROWS

ENCODING_BYTES = 1_000_000
START_CHARACTERS = 4096
SAMPLED_CHARACTERS, FEWEST_SAMPLED_ROWS = 2_000_000, 100
# DuckDB's own limit, in bytes.
MOST_LINE = 2_000_000

csv.field_size_limit(max(csv.field_size_limit(), MOST_LINE))


@dataclass(frozen=True)
class Text:
    path: Path
    name: str
    encoding: str = "utf-8-sig"

    @contextmanager
    def open(self) -> Iterator[TextIO]:
        """Whatever a line ended in, it now ends in a line feed."""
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
        """In plain UTF-8."""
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

    def rows(self, separator: str) -> Iterator[tuple[int, Row]]:
        """Each row, with the line that it starts on."""
        if separator == " ":  # A run of spaces is one separator.
            lines = (line.strip().replace("\t", " ") for line in self.lines())
        else:
            padding = re.compile(rf'(?<!")" +(?={re.escape(separator)}|$)')
            lines = (padding.sub('"', line) if '" ' in line else line for line in self.lines())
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


def open_text(path: Path, owner: str, reader: grids.Reader) -> Text:
    """The file, or a copy of it in UTF-8."""
    name = reader.settings.encoding or _encoding_of(path, owner)
    name = codecs.lookup(name).name
    if name in ("ascii", "utf-8", "utf-8-sig"):
        return Text(path, owner)
    if reader.settings.encoding is None:
        reader.encodings.add(name)
    return Text(path, owner, name).copied(reader.new_path())


def _encoding_of(path: Path, owner: str) -> str:
    with path.open("rb") as file:
        start = file.read(ENCODING_BYTES)
    # Starting chardet takes longer than reading a small file. UTF-16 and ISO 2022 have these bytes.
    if b"\0" not in start and b"\x1b" not in start:
        with suppress(UnicodeError):
            codecs.getincrementaldecoder("utf-8")().decode(start, len(start) < ENCODING_BYTES)
            return "utf-8"
    import chardet

    name = chardet.detect(
        start,
        encoding_era=chardet.EncodingEra.MODERN_WEB,
        max_bytes=ENCODING_BYTES,
        compat_names=False,
    )["encoding"]
    if name is None:
        raise InputError(
            f"{owner} is not text, Parquet, a workbook or a database; if it is text, "
            "give its --encoding"
        )
    return name
