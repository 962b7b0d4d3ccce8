"""The columns that nobody named, and that may still say how to read the lines.

They are picked here by their names alone. `guessing` and `recurring` then judge their values.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from ruleduck.settings.baskets import BasketSettings
from ruleduck.sources.columns import SOURCE_FILE, bare, is_named_as_words, usual
from ruleduck.sources.relation import NESTED_TYPE, is_time_type

GUESSED_ROLES = ("label", "quantity", "customer")
# What one basket has just one of.
BASKET_ROLES = ("time", "store", "till", "place")

Guesses = Mapping[str, Any]
"""What a run chose for each thing that was left open, as `runs.guessed` keeps it.

The keys are `basket`, `item`, `split` and the `GUESSED_ROLES`. None means that it chose nothing.
"""


@dataclass(frozen=True)
class Clues:
    names: Mapping[str, str] = field(default_factory=dict)
    """The source's column for each role. In the lines, it is called `column_of(role)`."""
    kept: Guesses = field(default_factory=dict)
    """What an earlier run chose, and this one is to choose again."""


def column_of(role: str) -> str:
    return f"maybe_{role}"


def of_baskets(types: Mapping[str, str], settings: BasketSettings) -> dict[str, str]:
    """The columns that would show that one key stands for several baskets."""
    if settings.plain or not settings.basket:
        return {}
    # Beside a date, a day is likely the day of the week.
    free = sorted(_free_columns(types, settings), key=lambda name: bare(name).endswith("day"))
    found = {role: names[0] for role in BASKET_ROLES if (names := usual(role, free))}
    if settings.time or usual("time", settings.basket_columns):
        found.pop("time", None)
    if "time" not in found and (dates := possible_dates({name: types[name] for name in free})):
        found["date"] = dates[0]
    if SOURCE_FILE in free:
        found["file"] = SOURCE_FILE
    return found


def of_lines(types: Mapping[str, str], settings: BasketSettings, kept: Guesses) -> dict[str, str]:
    """The columns that may be the item's name, the quantity or the customer."""
    free = _free_columns(types, settings)
    found = {}
    for role in open_roles(settings):
        earlier = [name for name in free if bare(name) == bare(kept.get(role) or "")]
        if names := earlier or usual(role, free):
            # Beside `quantity`, a `unit_quantity` is likely the size of a pack.
            found[role] = min(names, key=len) if role == "quantity" else names[0]
    if is_named_as_words(str(settings.item)) and not kept.get("label"):
        found.pop("label", None)
    return found


def open_roles(settings: BasketSettings) -> list[str]:
    """Those of the `GUESSED_ROLES` that the settings leave to be guessed."""
    if settings.plain:
        return []
    return [role for role in GUESSED_ROLES if not getattr(settings, role, None)]


def can_be_clue(type_name: str) -> bool:
    return type_name not in ("BOOLEAN", "BLOB", "JSON") and not NESTED_TYPE.fullmatch(type_name)


def possible_dates(types: Mapping[str, str]) -> list[str]:
    """The columns that may say when a sale was made, the likeliest first."""
    names = [name for name in types if not usual("other event", [name])]
    typed = [name for name in names if is_time_type(types[name])]
    return usual("time", names) or typed or usual("date", names)


def _free_columns(types: Mapping[str, str], settings: BasketSettings) -> list[str]:
    taken = {*settings.named_columns(with_context=False), *settings.ignore_column}
    return [name for name in types if name not in taken and can_be_clue(types[name])]
