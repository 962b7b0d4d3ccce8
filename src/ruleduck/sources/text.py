"""A text file, in any encoding."""

import codecs
import csv
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import chardet

from ruleduck.errors import InputError
from ruleduck.sources import grids
from ruleduck.sources.layout import Row

ENCODING_BYTES = 1_000_000


@dataclass(frozen=True)
class Text:
    path: Path
    encoding: str
    name: str

    @property
    def is_utf8(self) -> bool:
        return self.encoding == "utf-8-sig"

    def lines(self) -> Iterator[str]:
        """Whatever a line ended in, it now ends in a line feed."""
        try:
            with self.path.open(encoding=self.encoding) as file:
                yield from file
        except UnicodeError:
            with self.path.open(encoding=self.encoding, errors="replace") as file:
                line = next((at for at, text in enumerate(file, 1) if "\ufffd" in text), 1)
            raise InputError(
                f"line {line} of {self.name} is not {self.encoding.removesuffix('-sig')} text; "
                "give its --encoding, such as cp1252"
            ) from None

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
    name = reader.settings.encoding
    if name is None:
        with path.open("rb") as file:
            name = chardet.detect(
                file.read(ENCODING_BYTES),
                encoding_era=chardet.EncodingEra.MODERN_WEB,
                max_bytes=ENCODING_BYTES,
                compat_names=False,
            )["encoding"]
        if name is None:
            raise InputError(
                f"{owner} is not text, Parquet, a workbook or a database; if it is text, "
                "give its --encoding"
            )
    name = codecs.lookup(name).name
    if name in ("ascii", "utf-8", "utf-8-sig"):
        return Text(path, "utf-8-sig", owner)
    if reader.settings.encoding is None:
        reader.encodings.add(name)
    return Text(path, name, owner)
