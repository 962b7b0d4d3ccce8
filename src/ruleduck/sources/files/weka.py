"""Reads Weka's ARFF, dense or sparse."""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Any

from ruleduck.errors import InputError, quoted
from ruleduck.sources.files import grids, refused_formats
from ruleduck.sources.files.cells import Row
from ruleduck.sources.files.reader import Reader
from ruleduck.sources.files.text import Text
from ruleduck.sources.relation import Relation

WORD = r"""'(?:\\.|[^'\\])*'|"(?:\\.|[^"\\])*"|[^\s,{}%]+"""
ATTRIBUTE = re.compile(
    rf"(?i)@attribute\s+(?P<name>{WORD})\s*(?P<type>\{{.*\}}|[a-z]+)\s*(?P<format>{WORD})?"
)
# This stands first among the values of a flag, and so is what a sparse row gives by leaving it out.
OMITTED = "ruleduck-omitted"
JAVA_DATE_FIELDS = {"yyyy": "%Y", "MM": "%m", "dd": "%d", "HH": "%H", "mm": "%M", "ss": "%S"}


@dataclass(frozen=True)
class Attribute:
    name: str
    declared: str
    """Its type, in the plain form that the library takes."""
    only_value: str | None = None
    """The value of a flag such as `{t}`, which is either that or missing."""
    date_format: str | None = None
    """The form of its dates, as `strptime` takes it."""


def is_arff(text: Text) -> bool:
    statements = (line for line in map(str.strip, text.lines()) if line and line[0] != "%")
    return bool(re.match(r"(?i)@relation\s", next(statements, "")))


def read(text: Text, reader: Reader) -> Relation:
    """A column for each attribute. Every row counts, even one in which all values are missing."""
    attributes = _attributes(text)
    lists_flags = _lists_flags(text, attributes)
    spellers = [_speller(each, lists_flags, text.name, reader) for each in attributes]

    def cells(row: list[Any]) -> Row:
        pairs = zip(spellers, row, strict=True)
        return ["" if value is None else spell(value) for spell, value in pairs]

    header = [each.name for each in attributes]
    relation = grids.of_table(header, map(cells, _values(text, attributes)), text.name, reader)
    return replace(relation, is_nominal=all(each.declared.startswith("{") for each in attributes))


def _lists_flags(text: Text, attributes: list[Attribute]) -> bool:
    """Whether the rows list the flags that are set, as people do who write sparse rows themselves.

    To Weka, a flag that a sparse row leaves out is set, so it never lists one that is.
    """
    flags = {place: each.only_value for place, each in enumerate(attributes) if each.only_value}
    if not flags:
        return False
    rows = _values(text, attributes)
    return any(row[place] == value for row in rows for place, value in flags.items())


def _attributes(text: Text) -> list[Attribute]:
    attributes: list[Attribute] = []
    for number, line in enumerate(map(str.strip, text.lines()), 1):
        if line.lower().startswith("@data"):
            if not attributes:
                raise InputError(f"{text.name} starts as an ARFF file, but has no @attribute line")
            return attributes
        if line.lower().startswith("@attribute"):
            attributes.append(_attribute(line, number, text.name))
    raise InputError(f"{text.name} starts as an ARFF file, but has no @data line")


def _attribute(line: str, number: int, owner: str) -> Attribute:
    if match := ATTRIBUTE.match(line):
        name = _unquoted(match["name"])
        kind = match["type"].lower()
        if kind.startswith("{"):
            return _nominal(name, re.findall(WORD, match["type"]))
        if kind in ("numeric", "real", "integer"):
            return Attribute(name, "numeric")
        if kind == "string":
            return Attribute(name, "string")
        if kind == "date":
            java_format = _unquoted(match["format"] or "")
            return Attribute(name, "string", date_format=_date_format(java_format))
        if kind == "relational":
            refused_formats.refuse(owner, "a multi-instance ARFF file", "flatten it in Weka first")
    raise InputError(
        f"line {number} of {owner} declares no ARFF attribute: {quoted(line[:60])}; "
        "write it as @attribute NAME, then numeric, string, date or {its,values}"
    )


def _nominal(name: str, values: list[str]) -> Attribute:
    if not values:
        return Attribute(name, "string")
    if len(values) == 1:
        return Attribute(name, "{" + f"{OMITTED}, {values[0]}" + "}", _unquoted(values[0]))
    return Attribute(name, "{" + ", ".join(values) + "}")


def _unquoted(word: str) -> str:
    return re.sub(r"\\(.)", r"\1", word[1:-1]) if word.startswith(("'", '"')) else word


def _date_format(java_format: str) -> str | None:
    """The format for `strptime`, or None if it has an unusual field.

    Such dates are then read as those of any text file are.

    >>> _date_format("dd/MM/yyyy'T'HH:mm"), _date_format("EEE dd MMM")
    ('%d/%m/%YT%H:%M', None)
    """
    # A part is some text in quotes, a run of one letter, or a mark.
    parts = [match[0] for match in re.finditer(r"'[^']*'|([A-Za-z])\1*|.", java_format)]
    if any(part.isalpha() and part not in JAVA_DATE_FIELDS for part in parts):
        return None
    return "".join(JAVA_DATE_FIELDS.get(part, part.strip("'")) for part in parts) or None


def _values(text: Text, attributes: list[Attribute]) -> Iterator[list[Any]]:
    import arff

    decoder = arff.ArffDecoder()
    lines = _Lines(text, attributes)
    try:
        yield from decoder.decode(lines, return_type=arff.DENSE_GEN)["data"]
    except (arff.ArffException, ValueError) as error:
        causes = {
            arff.BadNominalValue: "a value that its attribute does not declare",
            arff.BadNumericalValue: "text for a numeric attribute",
            arff.BadDataFormat: "more or fewer values than there are attributes",
        }
        cause = causes.get(type(error), "a stray space, quote or brace, or a weight")
        raise InputError(f"line {lines.number} of {text.name} has {cause}; correct it") from None


class _Lines(Iterable[str]):
    """The file for the library, which knows no dates, and trips on tabs and quotes in a header."""

    def __init__(self, text: Text, attributes: list[Attribute]) -> None:
        self._text, self._attributes = text, attributes
        self.number = 0
        """The number of the last line that was read."""

    def __iter__(self) -> Iterator[str]:
        yield "@relation data"
        for place, attribute in enumerate(self._attributes):
            yield f"@attribute column{place} {attribute.declared}"
        is_data = False
        for line in self._text.lines():
            self.number += 1
            is_data = is_data or line.lstrip().lower().startswith("@data")
            if is_data:
                yield line.lstrip()


def _speller(
    attribute: Attribute, lists_flags: bool, owner: str, reader: Reader
) -> Callable[[Any], str]:
    """What turns one of the attribute's values into the text of a cell."""
    if attribute.declared == "numeric":
        return reader.number_text
    if attribute.only_value:
        omitted = "" if lists_flags else attribute.only_value
        return lambda value: omitted if value == OMITTED else value
    if not (date_format := attribute.date_format):
        return str

    def iso_date(value: str) -> str:
        try:
            return str(datetime.strptime(value, date_format))
        except ValueError:
            raise InputError(
                f"attribute {quoted(attribute.name)} of {owner} holds {quoted(value)}, which is "
                "no date in the format that it declares; correct it"
            ) from None

    return iso_date
