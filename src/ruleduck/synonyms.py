"""Answers the name that another tool, or another command, has for an option with the name here."""

import re
from collections.abc import Callable, Collection

from ruleduck.errors import quoted, suggestion

# The options that a name may stand for. The first that the command has is suggested.
SYNONYMS = {
    **dict.fromkeys(("supp", "support"), ("min_support",)),
    **dict.fromkeys(("conf", "confidence"), ("min_confidence",)),
    **dict.fromkeys(("max_len", "maxlen", "max_length"), ("max_size", "max_conditions")),
    **dict.fromkeys(("lhs", "antecedents"), ("antecedent",)),
    **dict.fromkeys(("rhs", "consequents"), ("consequent",)),
    **dict.fromkeys(("top", "limit", "at"), ("top", "limit")),
    "lift": ("min_lift",),
    "minlen": ("min_size",),
    "low_memory": ("memory_limit",),
    "n_jobs": ("threads",),
    "sep": ("separator",),
    "table": ("into", "view"),
}
# Names that take more than another name. Each has the option that a command needs for it to apply.
ADVICE = {
    **dict.fromkeys(
        ("metric", "min_threshold"), ("min_lift", "give {min_confidence} or {min_lift}")
    ),
    **dict.fromkeys(
        ("target", "closed", "maximal", "generators"),
        ("max_itemsets", "{keep} chooses closed, maximal or generators; `learn` takes a target"),
    ),
    "keep": ("closed", "give {closed}, {maximal} or {generators}"),
    "use_colnames": ("min_support", "leave it out, as items always have their names"),
    "maxtime": ("min_support", "leave it out, as a search is never cut short"),
    "minlen": ("max_itemsets", "every rule has two items or more; filter a run by {min_size}"),
    "parameter": ("min_support", "give {min_support}, {min_confidence} and {max_size} directly"),
    "appearance": ("antecedent", "give {antecedent}, {consequent} or {exclude}"),
    "json": ("format", "give {format} json"),
}


def option_hint(wrong: str, known: Collection[str], spell: Callable[[str], str] = str) -> str:
    """Names have underscores; `spell` writes one as the user would.

    >>> option_hint("max_len", ["max_rules", "max_size"])
    'did you mean "max_size"?'
    >>> option_hint("metric", ["min_lift"])
    'give min_confidence or min_lift'
    """
    for name in SYNONYMS.get(wrong, ()):
        if name in known:
            return f"did you mean {quoted(spell(name))}?"
    needed, advice = ADVICE.get(wrong, (None, ""))
    if needed in known:
        return re.sub(r"\{(\w+)\}", lambda name: spell(name[1]), advice)
    return suggestion(spell(wrong), map(spell, known))
