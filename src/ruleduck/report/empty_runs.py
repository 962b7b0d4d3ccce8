"""Says why a mining run has no rules: the setting that was in the way, and a value that works."""

import math
from collections.abc import Iterator
from fractions import Fraction

from ruleduck.errors import counted
from ruleduck.report.mining_facts import MiningFacts
from ruleduck.report.plotly_json import Row
from ruleduck.settings.options import flag_name

N_ASKED_FOR = 20
# A pair is a rule whatever these are, once they are left out.
NARROWING = ("min_lift", "drop_redundant", "min_customers", "keep")


def why_empty(facts: MiningFacts) -> str:
    run, part = facts.run, facts.part
    if facts.n_rules:
        return ""
    if not run.n_baskets:
        return "There were no baskets. Check the source, and any --where or --window."
    if run.n_rows - run.n_skipped_rows == run.n_baskets and run.settings.get("basket"):
        return (
            "Each basket has one line, so no two products meet. Check that --basket names the "
            "column that groups the lines."
        )
    if run.settings.get("max_size") == 1:
        return "A rule needs two items, and --max-size is 1. Give --max-size 2."
    if pairs := list(filter(facts.is_wanted, facts.pairs(None, None, None))):
        return " ".join(_thresholds_in_the_way(pairs, run.settings))

    # The store has no counts below the support, so only a search can find one that works.
    if part["is_too_small"]:
        cause = "There are too few baskets to mine at this support."
    else:
        what = "No item is" if not facts.items else "No two items are together"
        if not facts.is_complete:
            what = "No pair that the run’s options keep is"
        cause = f"{what} in {counted(part['min_count'], 'basket')} or more."
    in_the_way = [name for name in ("min_support", "min_count", *NARROWING) if name in run.settings]
    leave_out = f" Leave out {' and '.join(map(flag_name, in_the_way))}." if in_the_way else ""
    return (
        f"{cause}{leave_out} Give --top {N_ASKED_FOR} --min-confidence 0, "
        "which lowers the support until there are rules."
    )


def _thresholds_in_the_way(pairs: list[Row], settings: Row) -> Iterator[str]:
    """Let the pairs meet each threshold in turn, and lower any that none of them passes."""
    n_in_the_way = 0
    if settings.get("drop_redundant"):
        if rising := [pair for pair in pairs if pair["lift"] > 1]:
            pairs = rising
        else:
            n_in_the_way += 1
            yield "No pair has a lift above 1, so all are redundant. Leave out --drop-redundant."
    for measure in ("lift", "confidence"):
        least = float(settings.get(f"min_{measure}", 0))
        highest = max(pair[measure] for pair in pairs)
        if highest < least:
            n_in_the_way += 1
            lowered = _rounded_down(highest)
            yield (
                f"--min-{measure} is {least:g}, and no pair has a {measure} above "
                f"{_rounded_up(highest):g}. Give --min-{measure} {lowered:g}."
            )
            least = lowered
        pairs = [pair for pair in pairs if pair[measure] >= least]
    if "min_customers" in settings:
        n_customers = counted(int(settings["min_customers"]), "customer")
        verb = "may have" if n_in_the_way else "has"
        yield f"Each rule {verb} fewer than {n_customers}. Leave out --min-customers."
    elif "keep" in settings and not n_in_the_way:
        yield f"No {settings['keep']} itemset gives a rule. Leave out --keep."


def _rounded_down(value: float) -> float:
    """Keep two digits.

    >>> _rounded_down(0.3333), _rounded_down(0.29), _rounded_down(12.9)
    (0.33, 0.29, 12.0)
    """
    unit = _second_digit(value)
    return float(Fraction(str(value)) // unit * unit)


def _rounded_up(value: float) -> float:
    unit = _second_digit(value)
    return float(math.ceil(Fraction(str(value)) / unit) * unit)


def _second_digit(value: float) -> Fraction:
    return Fraction(10) ** (math.floor(math.log10(value)) - 1)
