"""Decides whether the target is a class or a number."""

from collections.abc import Sequence

from ruleduck.errors import InputError, LimitError, quoted
from ruleduck.journal import Journal
from ruleduck.learning.examples.conditions import NUMBERS
from ruleduck.learning.examples.survey import MOST_VALUES, Survey

# Whole numbers are taken for classes up to this many of them.
FEW_CLASSES = 10


def classes_of(target: Survey, is_class: bool | None, journal: Journal) -> Sequence[str]:
    """The target's classes in order, or none if it is a number."""
    name, is_number = quoted(target.name), target.kind in NUMBERS
    if is_class is None:
        is_few = target.is_whole and target.n_values <= FEW_CLASSES
        is_class = not is_number or is_few or target.n_values <= 2
        if is_class and is_number and target.n_values > 2:
            journal.notice(
                f"Took the {target.n_values} values of {name} for classes; if they are amounts, "
                "give --task regression to learn, or --quality mean-shift to subgroups."
            )
    if not is_class:
        if not is_number:
            raise InputError(f"the target {name} holds {quoted(target.common[0])}, not numbers")
        return ()
    if target.names_rows:
        raise InputError(
            f"the target {name} has a different value in nearly every row, so it has no classes; "
            "group its values with --query"
        )
    if target.n_values > MOST_VALUES:
        raise LimitError(
            f"the target {name} has {target.n_values:,} classes; the most is "
            f"{MOST_VALUES:,}, so group them with --query"
        )
    return sorted(target.common, key=float) if is_number else sorted(target.common)
