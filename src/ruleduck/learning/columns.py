"""Gives a source's columns their kinds, and chooses the values and cuts of each."""

import math
import re
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

from ruleduck.errors import InputError, counted, listed, quoted
from ruleduck.journal import Journal
from ruleduck.learning.conditions import NUMBERS, TIMES
from ruleduck.learning.examples import Column
from ruleduck.learning.settings import ExampleSettings
from ruleduck.settings.source import SourceSettings
from ruleduck.sources import values
from ruleduck.sources.columns import SOURCE_FILE, bare, find_columns, is_code, usual
from ruleduck.sources.relation import NESTED_TYPE, NUMBER_TYPE, Relation, comparable, literal
from ruleduck.templates import identifier, render

MOST_VALUES = 1000
# A column of more values than this, and nearly as many as rows, names the rows.
FEW_VALUES, NEARLY_ALL = 20, 0.9
NO_NUMBER = ("", "?", "-", "NA", "N/A", "n/a", "na", "#N/A", "NaN", "nan", "None", "null", "NULL")
LOOKS = {
    "dates": r"(\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/. ](\d\d?|[A-Za-z]{3})[-/. ]\d{2,4})([T ].*)?",
    "numbers": r"[-$€£]{0,2}(0|[1-9]\d*)([.,]\d+)*( ?€)?",
    "percentages": r"-?\d+([.,]\d+)? ?%",
}
NOTATIONS = {"decimal": (",", "."), "date_order": ("dmy", "mdy")}
# Narrower than `is_code`: for a learner, "stock" and "room_num" are amounts.
IDENTIFIER = re.compile(
    r"(?i:(^|[\s_.-])(id|key|code|zip|zipcode|postcode|sku))$|[a-z](ID|Id|Code)$"
)


@dataclass(frozen=True)
class Survey:
    """What one pass says about a column, over the rows that have a target."""

    name: str
    kind: str
    n_values: int
    n_filled: int
    is_whole: bool
    common: list[str]
    """The commonest values, if it may be a category."""
    gaps: list[list[float]]
    """For each cut, the values on either side."""

    @property
    def names_rows(self) -> bool:
        return self.n_values > max(FEW_VALUES, NEARLY_ALL * self.n_filled)


def kind_of(type_name: str) -> str:
    if NUMBER_TYPE.fullmatch(type_name):
        return "number"
    if type_name.startswith("TIMESTAMP"):
        return "zoned" if "ZONE" in type_name else "timestamp"
    return {"DATE": "date", "TIME": "time", "BOOLEAN": "boolean"}.get(type_name, "text")


def is_blank(name: str) -> str:
    """Among numbers and dates, these words can only mean that there is none."""
    return f"CAST({identifier(name)} AS VARCHAR) IN ({', '.join(map(literal, NO_NUMBER))})"


def without_blanks(relation: Relation, names: Iterable[str]) -> Relation:
    columns = {name: identifier(name) for name in relation.columns()}
    blanked = {name: f"if({is_blank(name)}, NULL, {columns[name]})" for name in names}
    return relation.select(columns | blanked)


def with_types(
    relation: Relation, names: Iterable[str], settings: SourceSettings
) -> tuple[Relation, dict[str, str]]:
    """These columns as numbers, times, booleans or plain text.

    With them come the decimal mark and the order of dates that the text turned out to have.
    """
    types = relation.columns()
    kept_text = set(map(bare, settings.keep_text))
    texts = [name for name in names if kind_of(types[name]) == "text"]
    columns = {name: identifier(name) for name in types}
    columns |= {name: comparable(name, types[name]) for name in texts}
    written = [name for name in texts if types[name] == "VARCHAR" and bare(name) not in kept_text]
    if not (relation.is_text and written):
        return relation.select(columns), {}

    # Trying every reading takes a tenth of a second a column, so the plain cases go first.
    blanked = without_blanks(relation, written)
    plain = relation.session.value(render("learning/plain", rows=blanked.sql, columns=written))
    casts, doubtful = {}, []
    for name, type_name in zip(written, plain, strict=True):
        if type_name in ("BIGINT", "BOOLEAN", "TIME") or (
            type_name == "DOUBLE" and settings.decimal != "," and not is_named_id(name)
        ):
            casts[name] = f"CAST({identifier(name)} AS {type_name})"
        elif type_name != "VARCHAR":
            doubtful.append(name)
    casts |= {name: cast.sql for name, cast in values.casts(blanked, doubtful, settings).items()}
    for name in doubtful:
        if name not in casts and is_code(name) and not is_named_id(name):
            with suppress(InputError):
                casts[name] = values.numbers(blanked, name, settings)
    notation = {"decimal": "."} if "DOUBLE" in plain and settings.decimal is None else {}
    notation |= {
        option: reading
        for option, readings in NOTATIONS.items()
        for reading in readings
        for name, sql in casts.items()
        if render("sources/cast", column=name, reading=reading, is_amount=False) in sql
    }
    return without_blanks(relation, casts).select(columns | casts), notation


def usable_names(relation: Relation, settings: ExampleSettings, target: str | None) -> list[str]:
    types = relation.columns()
    chosen = find_columns(settings.column, types, relation.name)
    ignored = {target, *find_columns(settings.ignore_column, types, relation.name)}
    return [
        name for name in chosen or types if name not in ignored and (chosen or name != SOURCE_FILE)
    ]


def is_named_id(name: str) -> bool:
    return bool(IDENTIFIER.search(name))


def is_identifier(name: str, relation: Relation) -> bool:
    is_unnamed_first = relation.headings.get(name) == "" and name == next(iter(relation.columns()))
    return bool(is_named_id(name) or usual("row number", [name]) or is_unnamed_first)


def survey(relation: Relation, listing: Mapping[str, bool], bins: int) -> dict[str, Survey]:
    """`listing` has the columns, each with whether to list its values even if it has an order."""
    types = relation.columns()
    found = {}
    for name, is_listed in listing.items():
        kind = kind_of(types[name])
        is_ordered = kind in (*NUMBERS, *TIMES)
        sql = render(
            "learning/survey",
            rows=relation.sql,
            column=name,
            kind=kind,
            is_float=types[name] in ("FLOAT", "DOUBLE"),
            is_ordered=is_ordered,
            most_values=MOST_VALUES if is_listed or not is_ordered else 0,
            bins=bins,
        )
        row = relation.session.run(sql, step="learning/survey").to_pylist()[0]
        found[name] = Survey(name, "float" if row.pop("has_nan") else kind, **row)
    return found


def choose_columns(
    surveys: Iterable[Survey], categories: Iterable[str], journal: Journal
) -> list[Column]:
    """`categories` are the columns whose order means nothing."""
    columns, naming, crowded, unordered = [], [], [], set(categories)
    for each in surveys:
        if each.kind in (*NUMBERS, *TIMES) and each.name not in unordered:
            cuts = dict.fromkeys(
                cut_between(low, high, each.kind, each.is_whole) for low, high in each.gaps
            )
            columns.append(Column(each.name, each.kind, True, tuple(cuts)))
        elif each.names_rows:
            naming.append(each.name)
        else:
            columns.append(Column(each.name, each.kind, False, tuple(each.common)))
            crowded += [each.name] * (each.n_values > MOST_VALUES)
    if naming:
        journal.notice(f"Left out {listed(naming)}, as nearly every row has a value of its own.")
    if crowded:
        journal.notice(
            f"Conditions name only the {counted(MOST_VALUES, 'commonest value')} of "
            f"{listed(crowded)}."
        )
    return columns


def refuse_nested(relation: Relation, names: Iterable[str]) -> None:
    types = relation.columns()
    if nested := [name for name in names if NESTED_TYPE.fullmatch(types[name])]:
        raise InputError(
            f"{listed(nested)} of {relation.name} holds lists or records, not single values; "
            "give --ignore-column, or take them apart with --query"
        )


def check_text(
    relation: Relation, column: Survey, is_file: bool, settings: SourceSettings, journal: Journal
) -> None:
    """Amounts or dates must not turn into a thousand categories unnoticed, as by one stray cell."""
    is_kept = bare(column.name) in map(bare, settings.keep_text)
    if column.kind != "text" or column.n_values <= FEW_VALUES or is_kept:
        return
    for look, pattern in LOOKS.items():
        n_alike = sum(bool(re.fullmatch(pattern, each)) for each in column.common)
        if n_alike > NEARLY_ALL * len(column.common):
            try:
                if is_file:
                    _refuse_strays(relation, column.name, look, settings)
            except InputError as error:
                raise InputError(f"{error}, or --keep-text if these are names") from None
            journal.notice(
                f"Took the {look} in {quoted(column.name)} for names, as they are text; "
                "to give them an order, cast them with --query."
            )
            return


def _refuse_strays(relation: Relation, name: str, look: str, settings: SourceSettings) -> None:
    filled = without_blanks(relation, [name])
    if look == "dates" and values.stray_date(filled, name, settings)[0]:
        refuse_stray_date(filled, name, settings)
    if look == "numbers":
        # 007 makes a column one of codes, and so does C536379 if its name says that it may be.
        odd = r"^\D*$" if is_code(name) else r"[^\d.,]"
        found = f"SELECT bool_or(regexp_matches({identifier(name)}, '{odd}')) FROM {filled.sql}"
        if relation.session.value(found):
            values.refuse_stray_text(filled, name, settings)


def refuse_stray_date(relation: Relation, name: str, settings: SourceSettings) -> None:
    if (stray := values.stray_date(relation, name, settings)[1]) is not None:
        raise misfit(relation, name, stray, "a date")


def misfit(relation: Relation, name: str, value: object, needed: str) -> InputError:
    return InputError(
        f"column {quoted(name)} of {relation.name} holds {quoted(value)}, which is not {needed}; "
        "correct it, or give --missing if it stands for no value"
    )


def cut_between(low: float, high: float, kind: str, is_whole: bool) -> str:
    """A short value near the middle of a gap, which is at least `low` and below `high`.

    >>> [cut_between(*gap, "number", False) for gap in [(1.9, 3.0), (0.12, 0.13), (880, 1210)]]
    ['2.5', '0.125', '1000']
    >>> cut_between(2, 3, "number", True), cut_between(0, 86400, "date", True)
    ('2', '1970-01-01')
    """
    middle = low / 2 + high / 2
    if kind in TIMES:
        moment = datetime(1970, 1, 1, tzinfo=UTC) + timedelta(seconds=max(low, middle // 1))
        if kind in ("date", "time"):
            return (moment.date() if kind == "date" else moment.time()).isoformat()
        return (moment if kind == "zoned" else moment.replace(tzinfo=None)).isoformat(" ")
    cut, reach = low, high / 4 - low / 4
    if reach and not (is_whole and high - low == 1):
        coarsest = -math.ceil(math.log10(reach)) - 1
        rounded = (round(middle, digits) for digits in range(max(coarsest, -307), coarsest + 4))
        cut = next((each for each in rounded if abs(each - middle) <= reach and each < high), low)
    return repr(cut + 0.0).removesuffix(".0")
