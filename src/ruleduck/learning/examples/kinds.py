"""Gives a source's columns their kinds: numbers, times, flags or text."""

import re
from collections.abc import Iterable, Sequence
from contextlib import suppress

from ruleduck.db.templates import identifier, render
from ruleduck.errors import InputError, quoted
from ruleduck.settings.source import SourceSettings
from ruleduck.sources import values
from ruleduck.sources.columns import bare, is_code, usual
from ruleduck.sources.relation import NUMBER_TYPE, Relation, comparable, literal

NO_NUMBER = ("", "?", "-", "NA", "N/A", "n/a", "na", "#N/A", "NaN", "nan", "None", "null", "NULL")
# A pattern, since DuckDB plans a long IN as a join, and hundreds of joins take minutes.
BLANK = literal("|".join(map(re.escape, NO_NUMBER)))
# By `--decimal`. Before three digits, only the decimal mark is sure not to be one for thousands.
PERCENTAGES = {
    ".": r"[-+]?\d+(\.\d+|,\d\d?)? ?%",
    ",": r"[-+]?\d+(,\d+|\.\d\d?)? ?%",
}
NOTATIONS = {"decimal": (",", "."), "date_order": ("dmy", "mdy")}
# Narrower than `is_code`: for a learner, "stock" and "room_num" are amounts.
IDENTIFIER = re.compile(
    r"(?i:(^|[\s_.-])(id|key|code|zip|zipcode|postcode|sku))$|[a-z](ID|Id|Code)$"
)
# One statement takes as many columns as have this many cells.
BATCH_CELLS = 500_000


def batches(names: Sequence[str], n_rows: int) -> list[Sequence[str]]:
    size = max(BATCH_CELLS // n_rows, 1)
    return [names[start : start + size] for start in range(0, len(names), size)]


def kind_of(type_name: str) -> str:
    if NUMBER_TYPE.fullmatch(type_name):
        return "number"
    if type_name.startswith("TIMESTAMP"):
        return "zoned" if "ZONE" in type_name else "timestamp"
    return {"DATE": "date", "TIME": "time", "BOOLEAN": "boolean"}.get(type_name, "text")


def is_blank(name: str) -> str:
    """Among numbers and dates, these words can only mean that there is none."""
    return f"regexp_full_match(CAST({identifier(name)} AS VARCHAR), {BLANK})"


def unless_blank(sql: str, name: str) -> str:
    return f"CASE WHEN NOT {is_blank(name)} THEN {sql} END"


def filled_column(relation: Relation, name: str) -> Relation:
    """One column of text, with NULL for its blanks."""
    return relation.select({name: unless_blank(identifier(name), name)})


def with_types(
    relation: Relation, names: Iterable[str], n_rows: int, settings: SourceSettings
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
    plain = _plain_types(relation, written, n_rows, settings)
    casts, doubtful = {}, []
    for name, type_name in plain.items():
        if type_name in ("BIGINT", "BOOLEAN", "TIME") or (
            type_name == "DOUBLE" and settings.decimal != "," and not is_named_id(name)
        ):
            casts[name] = f"CAST({identifier(name)} AS {type_name})"
        elif type_name == "percentage" and not is_named_id(name):
            casts[name] = as_fraction(name, settings)
        elif type_name not in ("VARCHAR", "percentage"):
            doubtful.append(name)
    for name in doubtful:
        filled = filled_column(relation, name)
        if cast := values.casts(filled, [name], settings).get(name):
            casts[name] = cast.sql
        elif is_code(name) and not is_named_id(name):
            with suppress(InputError):
                casts[name] = values.numbers(filled, name, settings)
    notation = {"decimal": "."} if "DOUBLE" in plain.values() and settings.decimal is None else {}
    notation |= {
        option: reading
        for option, readings in NOTATIONS.items()
        for reading in readings
        for name in doubtful
        if render("sources/cast", column=name, reading=reading, is_amount=False)
        in casts.get(name, "")
    }
    typed = {name: unless_blank(sql, name) for name, sql in casts.items()}
    return relation.select(columns | typed), notation


def _plain_types(
    relation: Relation, names: Sequence[str], n_rows: int, settings: SourceSettings
) -> dict[str, str | None]:
    """None where it takes a closer look."""
    types: dict[str, str | None] = dict.fromkeys(names, "VARCHAR")
    percentage = PERCENTAGES[settings.decimal or "."]
    for batch in batches(names, n_rows):
        sql = render(
            "learning/plain", rows=relation.sql, columns=batch, blank=BLANK, percentage=percentage
        )
        types |= {batch[row["place"]]: row["type"] for row in relation.session.rows(sql)}
    return types


def as_fraction(name: str, settings: SourceSettings) -> str:
    """The SQL that reads 5% as 0.05, and gives NULL for what is no percentage."""
    cell = f"CAST({identifier(name)} AS VARCHAR)"
    number = f"TRY_CAST(replace(rtrim({cell}, ' %'), ',', '.') || 'e-2' AS DOUBLE)"
    pattern = literal(PERCENTAGES[settings.decimal or "."])
    return f"CASE WHEN regexp_full_match({cell}, {pattern}) THEN {number} END"


def is_named_id(name: str) -> bool:
    return bool(IDENTIFIER.search(name))


def is_identifier(name: str, relation: Relation) -> bool:
    is_unnamed_first = relation.headings.get(name) == "" and name == next(iter(relation.columns()))
    return bool(is_named_id(name) or usual("row number", [name]) or is_unnamed_first)


def refuse_stray_date(relation: Relation, name: str, settings: SourceSettings) -> None:
    if (stray := values.stray_date(relation, name, settings)[1]) is not None:
        raise misfit(relation, name, stray, "a date")


def misfit(relation: Relation, name: str, value: object, needed: str) -> InputError:
    return InputError(
        f"column {quoted(name)} of {relation.name} holds {quoted(value)}, which is not {needed}; "
        "correct it, or give --missing if it stands for no value"
    )
