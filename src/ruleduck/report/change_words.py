"""Explains each change between two runs in a sentence that needs no legend."""

from typing import NamedTuple

from ruleduck.errors import counted
from ruleduck.report.plotly_json import Row
from ruleduck.report.words import day, percent


class Bar(NamedTuple):
    """What a rule needed in one run. A segment that was not mined has no `min_counts`."""

    min_counts: dict[str | None, int]
    settings: Row


def of_item(row: Row) -> str:
    now, before = counted(row["count"], "basket"), counted(row["earlier_count"], "basket")
    if row["detail"] == "gone":
        return f"It was in {before} before, and is in none now."
    if row["detail"] == "quiet":
        return (
            f"It sold in {now} until {day(row['last_day'])}, and in none since: "
            "too long a gap for chance."
        )
    if row["detail"] == "resumed":
        return f"It had stopped selling, and sold again on {day(row['last_day'])}."
    if row["earlier_count"]:
        return (
            f"All its {now} are since {day(row['first_day'])}. The run before had "
            f"{row['earlier_count']:,} of them, too few to be sure that it is new."
        )
    return f"It was in no basket before, and is in {now} now."


def of_rule(row: Row, now: Bar, earlier: Bar) -> str:
    """Explain a move in strength, or else why one of the two runs lacks the rule."""
    if row["kind"] in ("rose", "fell"):
        return _of_shift(row)
    if row["kind"] == "follower":
        was, has = _apart(100 * row["earlier_consequent_support"], 100 * row["consequent_support"])
        return (
            f"Its right side was in {was}% of all baskets, and is now in {has}%. {_of_shift(row)}"
        )
    return _of_crossing(row, now, earlier)


def _of_crossing(row: Row, now: Bar, earlier: Bar) -> str:
    is_new = row["change"] == "new"
    # These are the prefixes of the columns of the run that lacks the rule, and of the other.
    bar, lacking, having = (earlier, "earlier_", "") if is_new else (now, "", "earlier_")

    def sentence(with_rule: str, without_rule: str, needed: str) -> str:
        if is_new:
            return f"Now {with_rule}. Before, {without_rule}, where a rule needed {needed}."
        return f"Before, {with_rule}. Now {without_rule}, where a rule needs {needed}."

    count = counted(row[f"{having}count"] or 0, "basket")
    least_count = bar.min_counts.get(row["segment"])
    if row["crossed"] == "support" and least_count:
        fewer = row[f"{lacking}count"]
        without_rule = "in too few" if fewer is None else f"in {fewer:,}"
        return sentence(f"in {count}", without_rule, f"{least_count:,}")
    if row["crossed"] == "confidence":
        least = 100 * float(bar.settings["min_confidence"])
        shares = 100 * row[f"{having}confidence"], 100 * row[f"{lacking}confidence"]
        above, below, _ = _apart(*shares, least)
        verb = "holds" if is_new else "held"
        return sentence(f"it {verb} {above}% of the time", f"{below}%", f"{least:g}%")
    if row["crossed"] == "lift":
        least = float(bar.settings["min_lift"])
        above, below, _ = _apart(row[f"{having}lift"], row[f"{lacking}lift"], least, least_digits=2)
        verb = "is" if is_new else "was"
        return sentence(f"its lift {verb} {above}", below, f"{least:g}")
    cause = "did not mine its segment" if least_count is None else "left it out by its options"
    if is_new:
        return f"Now in {count}. The run before {cause}."
    return f"Before, in {count}. This run {cause}."


def _of_shift(row: Row) -> str:
    """A rise is tested even where the earlier count was too low to be kept."""
    now = f"({row['count']:,} of {row['antecedent_count']:,})"
    trials = counted(row["earlier_antecedent_count"], "basket")
    if row["earlier_confidence"] is None:
        share = percent(row["confidence"])
        return f"It held in too few of {trials} to be counted, and now holds {share} {now}."
    was, has = _apart(100 * row["earlier_confidence"], 100 * row["confidence"])
    before = f"({row['earlier_count']:,} of {trials})"
    return f"It held {was}% of the time {before}, and now holds {has}% {now}."


def _apart(*values: float, least_digits: int = 0) -> list[str]:
    """Write numbers with as few decimals as keep the different ones apart.

    >>> _apart(80, 20), _apart(50.32, 49.97, 50)
    (['80', '20'], ['50.32', '49.97', '50.00'])
    """
    n_different = len({round(value, 9) for value in values})
    for digits in range(least_digits, 10):
        texts = [f"{value:,.{digits}f}" for value in values]
        if len(set(texts)) == n_different:
            break
    return texts
