"""The first screen: what a run found, and the few of its rules that are worth reading."""

import time
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import ruleduck
from ruleduck.cli.tables import note, print_table, with_segment
from ruleduck.errors import counted

FIRST_RULES = 10
HEADINGS = {
    "antecedent_labels": "baskets with",
    "consequent_labels": "also have",
    "confidence": "confidence",
    "consequent_support": "base rate",
    "lift": "lift",
    "count": "count",
}


def print_summary(
    run: "ruleduck.Run | ruleduck.ModelRun | ruleduck.SubgroupRun", found: str, started: float
) -> None:
    kept = f"kept in {run.store}" if isinstance(run.store, Path) else "not kept"
    note(f"Run {run.run_id}: {found} in {time.perf_counter() - started:.1f} s, {kept}.")


def print_first_screen(run: "ruleduck.Run") -> None:
    if not run.n_rules:
        return
    if best := run.first_screen(FIRST_RULES):
        note("", "The reliable rules that most exceed chance:")
        _print_in_words(best)
        note("", f"The first says: {best[0]['summary']}")
        return
    note(
        "",
        f"No rule is reliable: among {counted(run.n_baskets, 'basket')}, chance or a simpler "
        "rule could explain each. These come closest:",
    )
    _print_in_words(list(run.rules.filter(sort="leverage", limit=FIRST_RULES)))


def _print_in_words(rules: Sequence[Mapping[str, Any]]) -> None:
    sides = ("antecedent_labels", "consequent_labels")
    rows = [dict(rule) | {side: " + ".join(rule[side]) for side in sides} for rule in rules]
    print_table(rows, with_segment(rows, *HEADINGS), HEADINGS)
