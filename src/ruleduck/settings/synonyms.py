"""Answers what mlxtend, arules or another command calls an option with what it is called here."""

import re
from collections.abc import Callable, Collection

from ruleduck.errors import quoted, suggestion

# Names, and the options that they may stand for. The first that the command has is suggested.
SYNONYMS = (
    ("supp support", "min_support"),
    ("conf confidence", "min_confidence"),
    ("lift", "min_lift"),
    ("max_len maxlen", "max_size max_conditions"),
    ("minlen", "min_size"),
    ("lhs", "antecedent"),
    ("rhs", "consequent"),
    ("low_memory", "memory_limit"),
    ("n_jobs", "threads"),
    ("sep", "separator"),
    ("top limit at", "top limit"),
    ("keep", "keep_column"),
    ("table", "into view"),
)
# Names that take more than another name: an option that marks the commands meant, and the advice.
ADVICE = (
    ("metric min_threshold", "min_lift", "give {min_confidence} or {min_lift}"),
    ("use_colnames", "min_support", "leave it out, as items always have their names"),
    ("maxtime", "min_support", "leave it out, as a search is never cut short"),
    ("minlen", "max_itemsets", "a rule has two items or more, and {min_size} filters a run"),
    ("parameter", "min_lift", "give {min_support}, {min_confidence} and {max_size} directly"),
    ("appearance", "antecedent", "give {antecedent}, {consequent} or {exclude}"),
    ("target", "holdout", "to test a model of a target, use `learn` with {cross_validate}"),
    ("target", "max_itemsets", "{keep} chooses the kind of itemset; `learn` predicts a target"),
    ("closed maximal generators", "max_itemsets", "{keep} chooses the kind of itemset"),
    ("keep", "closed", "give {closed}, {maximal} or {generators}"),
    ("output o format", "max_itemsets", "the results are stored; `rules` and `export` write them"),
    ("store", "run", "name the store first, by itself"),
    ("json", "format", "give {format} json"),
)


def option_hint(wrong: str, known: Collection[str]) -> str:
    """For a Python keyword or a job file's key.

    >>> option_hint("max_len", ["max_rules", "max_size"])
    'did you mean "max_size"?'
    """
    return translation(wrong, known) or suggestion(wrong, known)


def translation(
    wrong: str, known: Collection[str], spell: Callable[[str], str] = str
) -> str | None:
    """Names have underscores, and `spell` writes one as the user would."""
    for names, options in SYNONYMS:
        meant = [each for each in options.split() if each in known]
        if meant and wrong in names.split():
            return f"did you mean {quoted(spell(meant[0]))}?"
    for names, mark, advice in ADVICE:
        if mark in known and wrong in names.split():
            return re.sub(r"\{(\w+)\}", lambda name: spell(name[1]), advice)
    return None
