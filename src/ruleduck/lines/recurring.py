"""Finds basket keys that stand for more than one basket, as receipt numbers that start again do.

A basket is bought at one time, in one store, by one customer, and is exported in one file. Each
such column is a *witness*: where a key has two values in it, the key may have been used again.
"""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

from ruleduck.db.templates import literal
from ruleduck.errors import InputError, counted, listed, quoted
from ruleduck.journal import Journal, Unheard
from ruleduck.lines import times
from ruleduck.lines.clues import column_of
from ruleduck.lines.keys import key_names
from ruleduck.settings.baskets import day_of
from ruleduck.settings.mining import Settings
from ruleduck.sources.columns import usual
from ruleduck.sources.relation import Relation, is_time_type

# In the order in which they are added to a key. The later ones often follow from the earlier.
HOW_APART = {
    "time": "on separate days",
    "date": "on separate days",
    "store": "in several stores",
    "till": "at several tills",
    "place": "in several places",
    "file": "in several files",
    "customer": "with several customers",
}
# A `date` is any other column of times, which is less surely the time of the sale.
TIME_ROLES = ("time", "date")
# Lines that are closer in time than this may be of one basket that went on past midnight.
HOURS_APART = 8
# A few keys are slips in the data, and a second reading would change next to nothing.
FEWEST_KEYS = 3
LEAST_SHARE = 0.001
# A basket may lie across two files, or two dates that have no time of day, but few baskets do.
LEAST_SHARE_OF_CUT = 0.2
# These may describe a line and not its basket, which shows if they leave hardly a pair together.
MAY_BE_OF_LINES = ("date", "place", "customer")
FEWEST_LINES_A_BASKET = 1.5
# Spark and DuckDB write one table as many such files, and deal out its rows in any way.
SHARD = r"(part[-_.]?[0-9]|data_[0-9])[^/]*[.]parquet$"


@dataclass(frozen=True)
class Witness:
    """A column of which one basket should have just one value."""

    role: str
    column: str
    """What the lines call it."""
    name: str
    """What the source calls it."""
    compared: str
    """The SQL for what is compared of it."""


@dataclass(frozen=True)
class Spread:
    """How many keys have more than one value of a witness."""

    n_apart: int
    n_maybe_cut: int
    """Of those, the ones that a cut through one basket would explain."""
    n_cuts: int
    """How many days, files or other values those keys start in."""


@dataclass(frozen=True)
class Survey:
    """What the witnesses say of one choice of the key."""

    lines: Relation
    settings: Settings
    key: Sequence[str]
    n_keys: int
    n_lines: int
    spreads: Mapping[Witness, Spread]

    def share_with_several(self, role: str) -> float:
        counts = [spread.n_apart for each, spread in self.spreads.items() if each.role == role]
        return sum(counts) / max(self.n_keys, 1)

    def raises_doubt(self, witness: Witness) -> bool:
        spread = self.spreads[witness]
        if spread.n_apart < FEWEST_KEYS:
            return spread.n_apart > max(spread.n_cuts, self.n_keys / 2)
        n_unexplained = spread.n_apart - spread.n_maybe_cut
        are_many = spread.n_apart >= LEAST_SHARE_OF_CUT * self.n_keys
        if witness.role == "date":
            return are_many
        return are_many or n_unexplained >= max(FEWEST_KEYS, LEAST_SHARE * self.n_keys)


def survey(lines: Relation, settings: Settings, names: Mapping[str, str]) -> Survey:
    """Count the keys that each witness tells apart. `names` are the source's clues, by role."""
    key = list(key_names(settings))
    witnesses = _witnesses(settings, names)
    found = _count(lines, settings, key, witnesses)
    for witness, spread in found.spreads.items():
        # Reading text as times is slow, and is needed only if some key has two of them.
        if witness.role in TIME_ROLES and spread.n_apart and not _holds_times(lines, witness):
            lines = _with_read_time(lines, witness, settings)
            read = replace(witness, compared="read_time")
            witnesses[witnesses.index(witness)] = read
            if read.role == "date" and not _holds_times(lines, read):
                witnesses.remove(read)
            return _count(lines, settings, key, witnesses)
    return found


def check(found: Survey, guessed_flags: str, journal: Journal) -> None:
    """Stop if the keys can be read in two ways. `guessed_flags` are what `--plain` would lose."""
    if not _is_receipt_number(found.settings):
        return
    # Each witness that raises doubt is added to the key, and the next is judged by that finer key.
    finer = found
    parts = []
    reasons = []
    for witness in found.spreads:
        if not finer.raises_doubt(witness):
            continue
        split, part = _split_by(finer, witness)
        if witness.role in MAY_BE_OF_LINES and split.n_lines < FEWEST_LINES_A_BASKET * split.n_keys:
            continue
        finer = split
        parts.append(part)
        reasons.append(f"{HOW_APART[witness.role]} ({quoted(witness.name)})")
    key = list(found.settings.basket)
    if parts:
        longer_key = " ".join(f"--basket {quoted(part)}" for part in (*key, *parts))
        plain = f"--plain {guessed_flags}".strip()
        raise InputError(
            f"values of {listed(key)} in {found.lines.name} recur {' and '.join(reasons)}, so "
            f"there are two readings; if they are used again for other baskets, give {longer_key} "
            f"({counted(finer.n_keys, 'basket')}); if each is one basket, give {plain} "
            f"({counted(found.n_keys, 'basket')})"
        )
    for witness, spread in found.spreads.items():
        if spread.n_apart and witness.role not in MAY_BE_OF_LINES:
            journal.notice(
                f"Found {counted(spread.n_apart, 'basket')} with lines {HOW_APART[witness.role]}, "
                f"among {found.n_keys:,}, and kept each whole."
            )


def _is_receipt_number(settings: Settings) -> bool:
    """Whether the key is meant to name one purchase, as a customer's or a store's is not."""
    key = settings.basket_columns
    if settings.plain or usual("person", key) or settings.customer in key:
        return False
    roles = ("time", "store", "till", "place")
    return any(not any(usual(role, [name]) for role in roles) for name in key)


def _witnesses(settings: Settings, names: Mapping[str, str]) -> list[Witness]:
    found = {role: (column_of(role), name) for role, name in names.items()}
    if not _is_receipt_number(settings):  # It still matters whether the customer is one.
        found = {role: each for role, each in found.items() if role == "customer"}
    else:
        if settings.time and settings.time not in settings.basket_columns:
            found["time"] = "moment", settings.time
        if settings.customer:
            found["customer"] = "customer", settings.customer
    witnesses = []
    for role in HOW_APART:
        if role not in found:
            continue
        column, name = found[role]
        compared = f"regexp_replace({column}, '{SHARD}', '')" if role == "file" else column
        witnesses.append(Witness(role, column, name, compared))
    return witnesses


def _count(
    lines: Relation, settings: Settings, key: Sequence[str], witnesses: Sequence[Witness]
) -> Survey:
    if not witnesses and key == list(key_names(settings)):
        return Survey(lines, settings, key, n_keys=0, n_lines=0, spreads={})
    sql = lines.render(
        "lines/recurring",
        lines=lines.sql,
        key=key,
        basket_key=[column for column in key_names(settings) if column != "segment"],
        witnesses=[_compared(lines, each) for each in witnesses],
        has_quantity="quantity" in lines.columns(),
        since=settings.window_start and literal(settings.window_start),
        hours_apart=HOURS_APART,
    )
    (row,) = lines.fetch(sql).to_pylist()
    spreads = {}
    for place, witness in enumerate(witnesses):
        n_apart = row[f"n_apart_{place}"]
        is_cut = witness.role in ("file", "time")
        n_maybe_cut = row.get(f"n_adjacent_{place}", n_apart if is_cut else 0)
        spreads[witness] = Spread(n_apart, n_maybe_cut, row[f"n_cuts_{place}"])
    return Survey(lines, settings, key, row["n_keys"], row["n_lines"] or 0, spreads)


def _holds_times(lines: Relation, witness: Witness) -> bool:
    return witness.role in TIME_ROLES and is_time_type(lines.columns()[witness.compared])


def _compared(lines: Relation, witness: Witness) -> tuple[str, bool]:
    """The SQL for a witness's value, and whether that is a time in seconds."""
    if not _holds_times(lines, witness):
        return witness.compared, False
    is_zoned = "ZONE" in lines.columns()[witness.compared]
    seconds = lines.spell.zoned_seconds if is_zoned else lines.spell.local_seconds
    return seconds(witness.compared), True


def _with_read_time(lines: Relation, witness: Witness, settings: Settings) -> Relation:
    """A column that was only guessed may hold anything, and is then compared as it is written."""
    lines = lines.with_columns({"read_time": witness.column})
    for read in (times.as_times, times.as_days):
        with suppress(InputError):
            return read(lines, "read_time", witness.name, settings, Unheard())
    return lines


def _split_by(found: Survey, witness: Witness) -> tuple[Survey, str]:
    """The survey of the key with the witness added, and how to say that to `--basket`."""
    settings = found.settings
    added = f"added_{witness.role}"
    others = [each for each in found.spreads if each != witness]
    lines = found.lines.with_columns({added: witness.column})
    key = [*found.key, added]
    split = _count(lines, settings, key, others)
    if witness.role in TIME_ROLES:
        with suppress(InputError):
            days = times.as_days(lines, added, witness.name, settings, Unheard())
            by_day = _count(days, settings, key, others)
            if by_day.n_keys < split.n_keys:  # Each line has a time of its own.
                return by_day, day_of(witness.name)
    return split, witness.name
