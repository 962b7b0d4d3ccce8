"""The first screen: what a run found, and the few of its rules that are worth reading."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import click

import ruleduck
from ruleduck.cli.tables import print_table, printable
from ruleduck.errors import counted

FIRST_RULES = 10
HEADINGS = {
    "antecedent_labels": "baskets with",
    "consequent_labels": "also have",
    "confidence": "how often",
    "consequent_support": "usually",
    "lift": "lift",
    "count": "baskets",
}


def print_summary(
    run: "ruleduck.Run | ruleduck.ModelRun | ruleduck.SubgroupRun", found: str, seconds: float
) -> None:
    kept = f"kept in {run.store}" if isinstance(run.store, Path) else "not kept"
    click.echo(f"Run {run.run_id}: {found} in {seconds:.1f} s, {kept}.", err=True)


def print_first_screen(run: "ruleduck.Run") -> None:
    if not run.n_rules:
        return
    if best := run.first_screen(FIRST_RULES):
        click.echo("\nThe reliable rules that most exceed chance:", err=True)
        _print_in_words(best)
        click.echo(f"\nThe first says: {printable(best[0]['summary'])}", err=True)
        return
    first = run.rules.filter(sort="leverage", limit=FIRST_RULES)
    click.echo(
        f"\nNo rule is reliable: among {counted(run.n_baskets, 'basket')}, chance or a simpler "
        "rule could explain each. These come closest:",
        err=True,
    )
    _print_in_words(list(first))


def _print_in_words(rules: Sequence[dict[str, Any]]) -> None:
    sides = ("antecedent_labels", "consequent_labels")
    rows = [rule | {side: " + ".join(rule[side]) for side in sides} for rule in rules]
    segment = ["segment"] if any(row["segment"] != "" for row in rows) else []
    print_table(rows, [*segment, *HEADINGS], HEADINGS)
