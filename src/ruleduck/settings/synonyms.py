"""Answers what mlxtend, arules or another command calls an option with what it is called here."""

import re
from collections.abc import Callable, Collection
from typing import NamedTuple

from ruleduck.errors import quoted, suggestion

# The options that each name may stand for. The first that the command has is suggested.
SYNONYMS = {
    "supp": ["min_support"],
    "support": ["min_support"],
    "conf": ["min_confidence"],
    "confidence": ["min_confidence"],
    "lift": ["min_lift"],
    "max_len": ["max_size", "max_conditions"],
    "maxlen": ["max_size", "max_conditions"],
    "minlen": ["min_size"],
    "lhs": ["antecedent"],
    "rhs": ["consequent"],
    "low_memory": ["memory_limit"],
    "n_jobs": ["threads"],
    "sep": ["separator"],
    "top": ["top", "limit"],
    "limit": ["top", "limit"],
    "at": ["top", "limit"],
    "keep": ["keep_column"],
    "table": ["into", "view"],
}


class Advice(NamedTuple):
    """The answer to a name for which another name is not enough."""

    names: str
    """The wrong names, with blanks between them."""
    marker: str
    """The advice is for the commands that have this option."""
    text: str
    """An option in braces is spelt as the user would spell it."""


ADVICE = (
    Advice("metric min_threshold", "min_lift", "give {min_confidence} or {min_lift}"),
    Advice("use_colnames", "min_support", "leave it out, as items always have their names"),
    Advice("maxtime", "min_support", "leave it out, as a search is never cut short"),
    Advice("minlen", "max_itemsets", "a rule has two items or more, and {min_size} filters a run"),
    Advice("parameter", "min_lift", "give {min_support}, {min_confidence} and {max_size} directly"),
    Advice("appearance", "antecedent", "give {antecedent}, {consequent} or {exclude}"),
    Advice("target", "holdout", "to test a model of a target, use `learn` with {cross_validate}"),
    Advice(
        "target", "max_itemsets", "{keep} chooses the kind of itemset; `learn` predicts a target"
    ),
    Advice("closed maximal generators", "max_itemsets", "{keep} chooses the kind of itemset"),
    Advice("keep", "closed", "give {closed}, {maximal} or {generators}"),
    Advice(
        "output o format", "max_itemsets", "the results are stored; `rules` and `export` write them"
    ),
    Advice("store", "run", "name the store first, by itself"),
    Advice("json", "format", "give {format} json"),
)


def option_hint(wrong: str, known: Collection[str]) -> str:
    """Say what to give in place of an unknown keyword, or an unknown key of a job file.

    >>> option_hint("max_len", ["max_rules", "max_size"])
    'did you mean "max_size"?'
    """
    return translation(wrong, known) or suggestion(wrong, known)


def translation(
    wrong: str, known: Collection[str], spell: Callable[[str], str] = str
) -> str | None:
    """Answer a name from the tables above. `spell` writes an option as the user would."""
    for meant in SYNONYMS.get(wrong, ()):
        if meant in known:
            return f"did you mean {quoted(spell(meant))}?"
    for advice in ADVICE:
        if advice.marker in known and wrong in advice.names.split():
            return re.sub(r"\{(\w+)\}", lambda name: spell(name[1]), advice.text)
    return None
