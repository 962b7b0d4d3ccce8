"""Settles which columns a learner uses, and for what, by their names and the settings alone."""

from collections.abc import Sequence
from dataclasses import dataclass

from ruleduck.errors import InputError, LimitError, listed
from ruleduck.settings.learning import ExampleSettings
from ruleduck.sources.columns import SOURCE_FILE, find_column, find_columns, is_named_as_id, usual
from ruleduck.sources.relation import NESTED_TYPE, Relation

MOST_COLUMNS = 10_000


@dataclass(frozen=True)
class Roles:
    target: str | None
    is_target_category: bool
    """Whether the target is one of classes, whatever its values are."""
    features: Sequence[str]
    """The columns that conditions may test."""
    categories: frozenset[str]
    """The columns whose order means nothing."""

    @property
    def used(self) -> list[str]:
        return [*self.features, self.target] if self.target else list(self.features)


def find_roles(outline: Relation, settings: ExampleSettings) -> Roles:
    available = outline.columns()
    target = find_column(settings.target, available, outline.name) if settings.target else None
    chosen = find_columns(settings.column, available, outline.name)
    ignored = {target, *find_columns(settings.ignore_column, available, outline.name)}
    if not chosen:
        chosen = [name for name in available if name != SOURCE_FILE]
    features = [name for name in chosen if name not in ignored]

    categories = set(find_columns(settings.categorical, available, outline.name))
    is_target_category = target is not None and (target in categories or is_named_as_id(target))
    first = next(iter(available))
    if outline.headings.get(first) == "":  # pandas and R give the numbers of the rows no heading.
        categories.add(first)
    categories.update(n for n in features if is_named_as_id(n) or usual("row number", [n]))
    if not settings.allows("cut") and settings.conditions != ("missing",):
        categories.update(features)

    roles = Roles(target, is_target_category, features, frozenset(categories))
    _check_columns(outline, roles.used)
    return roles


def _check_columns(relation: Relation, names: Sequence[str]) -> None:
    if not names:
        raise InputError(f"no column of {relation.name} is left to learn from")
    if len(names) > MOST_COLUMNS:
        raise LimitError(
            f"{relation.name} has {len(names):,} columns to learn from; the most is "
            f"{MOST_COLUMNS:,}, so choose some with --column"
        )
    types = relation.columns()
    if nested := [name for name in names if NESTED_TYPE.fullmatch(types[name])]:
        raise InputError(
            f"{listed(nested)} of {relation.name} holds lists or records, not single values; "
            "give --ignore-column, or take them apart with --query"
        )
