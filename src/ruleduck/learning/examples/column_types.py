"""Gives the columns of text that a learner uses their types.

They are found as for mining, with two differences. A learner also has a use for flags, times of day
and percentages. And it takes a blank such as `NA` among them, or among numbers, for no value.
"""

from collections.abc import Iterable
from contextlib import suppress

from ruleduck.db.templates import identifier
from ruleduck.errors import InputError
from ruleduck.settings.source import SourceSettings
from ruleduck.sources import plain_types, values
from ruleduck.sources.columns import is_code, is_named_as_id
from ruleduck.sources.missing import filled_column, unless_blank
from ruleduck.sources.relation import Relation, comparable, kind_of

# These readings of text settle an option, which a model keeps for the rows that it is given later.
# Of two for the same option, the later one wins.
NOTATIONS = {".": "decimal", ",": "decimal", "dmy": "date_order", "mdy": "date_order"}


def with_types(
    relation: Relation, names: Iterable[str], settings: SourceSettings
) -> tuple[Relation, dict[str, str]]:
    """These columns as numbers, times, booleans or plain text.

    With them come the decimal mark and the order of dates that the text turned out to have.
    """
    types = relation.columns()
    texts = [name for name in names if kind_of(types[name]) == "text"]
    columns = {name: identifier(name) for name in types}
    columns |= {name: comparable(name, types[name]) for name in texts}
    if not relation.is_text:
        return relation.select(columns), {}

    readings = set()
    for name, plain_type in plain_types.find(relation, texts, settings, has_blanks=True).items():
        if cast := _cast(relation, name, plain_type, settings):
            columns[name] = unless_blank(cast.sql, name)
            readings.add(cast.reading)
    notation = {option: reading for reading, option in NOTATIONS.items() if reading in readings}
    return relation.select(columns), notation


def _cast(
    relation: Relation,
    name: str,
    plain_type: plain_types.PlainType | None,
    settings: SourceSettings,
) -> values.Cast | None:
    if plain_type == "VARCHAR":
        return None
    if is_named_as_id(name) and plain_type in ("DOUBLE", "percentage", None):
        return None  # The id 1.10 is not 1.1.
    if plain_type is not None:
        return values.plain_cast(name, plain_type, settings)
    filled = filled_column(relation, name)
    if not is_code(name):
        return values.closer_cast(filled, name, settings)
    # Under a name such as "stock" or "room_num" there may be amounts, but there are no dates.
    with suppress(InputError):
        return values.amount_cast(filled, name, settings)
    return None
