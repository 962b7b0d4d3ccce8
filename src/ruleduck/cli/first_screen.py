"""The findings that `mine` prints when it ends, in a part for each question that it was asked."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import ruleduck
from ruleduck.cli.shown_columns import filled_columns, with_segment
from ruleduck.cli.tables import print_table
from ruleduck.cli.terminal import note
from ruleduck.errors import counted, quoted

FIRST_RULES = 10
RULES_OF_A_PART = 8
MOST_DIFFERENCES_READ = 5_000
SIDES = ("antecedent_labels", "consequent_labels")
HEADINGS = {
    "antecedent_labels": "baskets with",
    "consequent_labels": "also have",
    "confidence": "confidence",
    "consequent_support": "base rate",
    "lift": "lift",
    "count": "count",
    "expected_count": "expected",
}
OF_DIFFERENCES = {
    "segment": "segment",
    "antecedent_label": "baskets with",
    "label": "also have",
    "share": "confidence",
    "share_elsewhere": "elsewhere",
    "count": "count",
    "expected_count": "expected",
    "customers": "customers",
}


class _Part(NamedTuple):
    title: str
    rules: Sequence[Mapping[str, Any]]


def print_first_screen(run: "ruleduck.Run") -> None:
    from ruleduck.results.best import first_screen  # Here, so that `--help` does not wait for it.

    if "by" in run.settings and _print_differences(run):
        return
    if not run.n_rules:
        return
    best = first_screen(run.location, run.run_id, FIRST_RULES)
    if not best:
        title = (
            f"No rule is reliable: among {counted(run.n_baskets, 'basket')}, chance or a simpler "
            "rule could explain each. These come closest:"
        )
        _print(_Part(title, first_screen(run.location, run.run_id, FIRST_RULES, closest=True)))
        return

    own_parts = list(_parts_of_their_own(run))
    shown = {(rule["segment"], rule["rule_id"]) for part in own_parts for rule in part.rules}
    others = [rule for rule in best if (rule["segment"], rule["rule_id"]) not in shown]
    title = "The reliable rules that most exceed chance, one for each family of items:"
    parts = [_Part(title, others), *own_parts] if others else own_parts
    for part in parts:
        _print(part)
    first = next(rule for part in parts for rule in part.rules)
    note("", f"The first says: {first['summary']}")
    labels = [label for rule in best for side in SIDES for label in rule[side]]
    if "products" not in run.settings and all(label.isdigit() for label in labels):
        note("These items are codes. For their names, give --label, or a table to --products.")


def advice_to_group(run: "ruleduck.Run") -> str:
    """Say how to mine categories, if the run knows them and mined single products."""
    from ruleduck.results.best import category_column

    column = None if "hierarchy" in run.settings else category_column(run)
    if column is None:
        return ""
    return f"Single products may be too rare; to mine their groups, give --level {quoted(column)}."


def _print_differences(run: "ruleduck.Run") -> bool:
    """Print where the segments differ, and say whether they do."""
    from ruleduck.results.differences import varied

    found = run.segment_differences.to_arrow()
    by = run.settings["by"]
    if not len(found):
        if run.settings.get("adjust_for_size") and run.n_rules:
            note("", f"No {by} differs from the others by more than chance.")
        return False
    first_rows = found.slice(0, MOST_DIFFERENCES_READ).to_pylist()
    holding = [row for row in first_rows if row["is_significant"]]
    if not holding:
        note("", f"No {by} differs by more than a few customers' habits. These come closest.")
    rows = holding or first_rows
    columns = filled_columns(rows[:1], list(OF_DIFFERENCES)[2:])
    if items := varied([row for row in rows if row["antecedent"] is None], FIRST_RULES):
        note("", f"What one {by} sells more than the others, for the size of its baskets:")
        headings = OF_DIFFERENCES | {"label": "item", "share": "of baskets"}
        print_table(items, ["segment", *columns], headings)
    if pairs := varied([row for row in rows if row["antecedent"] is not None], FIRST_RULES):
        note("", f"Rules that are stronger in one {by} than in the others:")
        print_table(pairs, ["segment", "antecedent_label", *columns], OF_DIFFERENCES)
    note("", "The view segment_differences has more, and `rules --best` has each segment's rules.")
    if len(holding) < FIRST_RULES and (advice := advice_to_group(run)):
        note(advice)
    return True


def _parts_of_their_own(run: "ruleduck.Run") -> Iterator[_Part]:
    """Flavours of one product have the strongest rules, and would crowd these out."""
    from ruleduck.results.best import category_column, context_names, first_screen

    for name in context_names(run):
        rules = first_screen(run.location, run.run_id, RULES_OF_A_PART, antecedent=f"{name}=*")
        yield _Part(f"What goes with {name}:", rules)
    if column := category_column(run):
        rules = first_screen(run.location, run.run_id, RULES_OF_A_PART, across=column)
        yield _Part(f"Links from one {column} to another:", rules)


def _print(part: _Part) -> None:
    rows = [dict(rule) | {side: " + ".join(rule[side]) for side in SIDES} for rule in part.rules]
    note("", part.title if rows else f"{part.title} nothing that holds.")
    if rows:
        print_table(rows, with_segment(rows, *HEADINGS), HEADINGS)
