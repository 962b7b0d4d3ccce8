"""Notices text that looks like amounts or dates, so that it is not taken for a thousand names."""

import re

from ruleduck.db.templates import identifier, literal
from ruleduck.errors import InputError, quoted
from ruleduck.journal import Journal
from ruleduck.learning.examples.survey import FEW_VALUES, NEARLY_ALL, Survey
from ruleduck.settings.source import SourceSettings
from ruleduck.sources import values
from ruleduck.sources.columns import bare, is_code
from ruleduck.sources.missing import filled_column
from ruleduck.sources.relation import Relation

# These are loose, as they only say what to suspect. `sources.values` says what can be read.
LOOKS = {
    "dates": r"(\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/. ](\d\d?|[A-Za-z]{3})[-/. ]\d{2,4})([T ].*)?",
    "numbers": r"[-$€£]{0,2}(0|[1-9]\d*)([.,]\d+)*( ?€)?",
    "percentages": r"-?\d+([.,]\d+)? ?%",
}


def look_of(column: Survey, settings: SourceSettings) -> str | None:
    """Which of `LOOKS` a column of many different texts has, unless it is to stay text."""
    is_kept = bare(column.name) in map(bare, settings.keep_text)
    if column.kind != "text" or column.n_values <= FEW_VALUES or is_kept:
        return None
    for look, pattern in LOOKS.items():
        n_alike = sum(bool(re.fullmatch(pattern, each)) for each in column.common)
        if n_alike > NEARLY_ALL * len(column.common):
            return look
    return None


def check_text(
    relation: Relation, column: Survey, is_file: bool, settings: SourceSettings, journal: Journal
) -> None:
    """Refuse a stray cell among amounts or dates, or else say that they were taken for names."""
    look = look_of(column, settings)
    if look is None:
        return
    try:
        if is_file or not is_code(column.name):
            _refuse_strays(filled_column(relation, column.name), column.name, look, settings)
    except InputError as error:
        raise InputError(f"{error}, or --keep-text if these are names") from None
    journal.notice(
        f"Took the {look} in {quoted(column.name)} for names, as they are text; "
        "to give them an order, cast them with --query."
    )


def _refuse_strays(filled: Relation, name: str, look: str, settings: SourceSettings) -> None:
    if look == "dates":
        n_dates, stray = values.stray_date(filled, name, settings)
        if n_dates and stray is not None:
            raise values.misfit(filled, name, stray, "a date")
    if look == "numbers":
        # 007 makes a column one of codes, and so does C536379 if its name says that it may be.
        no_code = r"^\D*$" if is_code(name) else r"[^\d.,]"
        if filled.has_row(f"regexp_matches({identifier(name)}, {literal(no_code)})"):
            values.refuse_stray_text(filled, name, settings)
