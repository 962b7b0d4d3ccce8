"""Judges, by all the rows, whether a column is the item's name, the quantity or the customer.

A column that was named must be right, or the run fails. One that is guessed must never fail a
run, so a value in it that makes no sense is passed over.
"""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

from ruleduck.db.templates import render
from ruleduck.errors import InputError, quoted
from ruleduck.journal import Journal
from ruleduck.lines import clues, recurring
from ruleduck.lines.catalog import spellings_of
from ruleduck.lines.clues import Guesses, column_of
from ruleduck.lines.keys import key_names
from ruleduck.lines.shapes import Shaped
from ruleduck.settings.mining import Settings
from ruleduck.sources import values
from ruleduck.sources.columns import is_named_as_item_code, is_named_as_name, usual
from ruleduck.sources.relation import Relation

LEAST_SHARE_SOLD = 0.25
# A product's name is corrected now and then, but a customer's or a note differs on every line.
LEAST_SHARE_SAME_NAME = 2 / 3
# Sizes and colours share a name, and more items than this share a category.
MOST_ITEMS_A_NAME = 10
MOST_SHARE_WITHOUT_CODE = 0.01
MOST_SHARE_OF_SEVERAL_CUSTOMERS = 0.1
# A line may have been deleted from a basket after its lines were numbered.
LEAST_SHARE_NUMBERED = 0.8
FLAGS = {"0", "1", "0.0", "1.0", "y", "n", "yes", "no", "t", "f", "true", "false"}
# Netting adds up decimals, which a larger number would overflow.
LARGEST_QUANTITY = 1e15
# What a role holds on a night when the job's column for it is missing.
NOTHING = {"label": "CAST(NULL AS STRING)", "quantity": "1", "customer": "CAST(NULL AS STRING)"}


@dataclass(frozen=True)
class Guessed:
    lines: Relation
    """With a column for each role that is in use, and still with the clues."""
    settings: Settings
    guesses: Guesses
    spellings: str | None
    """If the label was guessed just now, the result of `catalog.spellings_of` for it."""


def guess(shaped: Shaped, asked: Settings, journal: Journal, with_customer: bool = True) -> Guessed:
    """Use the clues that the rows bear out, and stop if they show a second reading of the key."""
    judge = _Judge(shaped, journal)
    if judge.is_open("quantity"):
        judge.choose_quantity()
    if judge.is_open("label"):
        judge.choose_label(may_be_item=not asked.item)
    survey = recurring.survey(judge.lines, judge.settings, shaped.clues.names)
    if with_customer and judge.is_open("customer"):
        judge.choose_customer(survey.share_with_several("customer"))
    judge.announce()
    recurring.check(survey, judge.flags(), journal)

    settings = judge.settings
    guesses: dict[str, Any] = dict(judge.chosen)
    if settings.basket and not asked.basket:
        guesses["basket"] = list(settings.basket)
    if settings.item and not asked.item:
        guesses["item"] = settings.item
    if settings.item and asked.shape is None:
        guesses["split"] = shaped.split
    return Guessed(judge.lines, settings, guesses, judge.spellings)


def as_it_was_read(stored: Mapping[str, Any], guessed: Guesses | None) -> tuple[Settings, Guesses]:
    """The settings and the guesses that give a stored run's lines again."""
    if guessed is None:  # The first release guessed none of the roles.
        return Settings.from_keywords({**stored, "plain": True}), {}
    unnamed = {role: None for role in clues.GUESSED_ROLES if role in guessed}
    return Settings.from_keywords({**stored, **unnamed}), {"item": stored.get("item"), **guessed}


class _Judge:
    """Chooses a column for each open role, and adds it to `lines` and to `settings`."""

    def __init__(self, shaped: Shaped, journal: Journal) -> None:
        self.lines = shaped.lines
        self.settings = shaped.settings
        self.chosen: dict[str, str | None] = {}
        self.spellings: str | None = None
        self._names = shaped.clues.names
        self._kept = shaped.clues.kept
        self._journal = journal
        has_lines = self.settings.shape in (None, "lines")
        self._open = clues.open_roles(self.settings) if has_lines else []

    def is_open(self, role: str) -> bool:
        return role in self._open

    def choose_quantity(self) -> None:
        sql = ""
        is_borne_out = False
        if "quantity" in self._names:
            number = _numbers(self.lines, self.settings)
            # A line whose quantity is not known is still a sale.
            sql = f"CASE WHEN abs({number}) < {LARGEST_QUANTITY} THEN {number} ELSE 1 END"
            if self._needs_judging("quantity"):
                found = self._fetch("quantities", number=number)
                is_borne_out = found["n_sold"] >= max(1, LEAST_SHARE_SOLD * found["n_filled"])
                if found["n_negative"] and not is_borne_out:
                    name = quoted(self._names["quantity"])
                    self._journal.notice(
                        f"Few lines have a positive {name}, so it was not taken for the quantity "
                        f"sold; if it is, give --quantity {name}."
                    )
        self._choose("quantity", sql, is_borne_out)

    def choose_label(self, may_be_item: bool) -> None:
        column = column_of("label")
        is_borne_out = False
        if self._needs_judging("label") and self.lines.columns()[column] == "VARCHAR":
            spellings = spellings_of(self.lines, column)
            (found,) = self.lines.session.rows(render("lines/label_fit", spellings=spellings))
            is_borne_out = _are_names(found, str(self.settings.item), self._names["label"])
            lacks_codes = found["n_without_code"] > MOST_SHARE_WITHOUT_CODE * found["n_named"]
            is_all_there_is = not found["n_coded"]
            if may_be_item and lacks_codes and (is_borne_out or is_all_there_is):
                self._take_names_for_items(f"some lines have no {quoted(self.settings.item)}")
                return
            if may_be_item and self._are_line_numbers(found, is_borne_out):
                self._take_names_for_items(f"{quoted(self.settings.item)} only numbers the lines")
                return
            self.spellings = spellings if is_borne_out else None
        self._choose("label", column, is_borne_out)

    def choose_customer(self, share_with_several: float) -> None:
        column = column_of("customer")
        is_borne_out = False
        is_of_baskets = share_with_several <= MOST_SHARE_OF_SEVERAL_CUSTOMERS
        if self._needs_judging("customer") and is_of_baskets:
            found = self._fetch("customers")
            ends = {str(found[end]).lower() for end in ("first", "last")}
            is_borne_out = found["first"] != found["last"] and not ends <= FLAGS
        self._choose("customer", column, is_borne_out)

    def flags(self) -> str:
        """The options that would name the columns that were chosen."""
        return " ".join(
            f"--{role} {quoted(name)}"
            for role in clues.GUESSED_ROLES
            if (name := self.chosen.get(role))
        )

    def announce(self) -> None:
        if not self.flags():
            return
        is_as_before = all(self._kept.get(role) == name for role, name in self.chosen.items())
        why = ", as chosen earlier" if is_as_before else ""
        self._journal.notice(f"Using {self.flags()}{why}; --plain uses only what is named.")

    def _needs_judging(self, role: str) -> bool:
        return role in self._names and role not in self._kept

    def _choose(self, role: str, sql: str, is_borne_out: bool) -> None:
        """Give a role to its clue if the rows bear that out, unless an earlier run has decided."""
        name = self._names.get(role)
        if role not in self._kept:
            name = name if is_borne_out else None
        elif self._kept[role] is None:
            if name and role == "quantity":
                self._journal.notice(
                    f"This job began with no quantity; to net returns, give --quantity "
                    f"{quoted(name)}."
                )
            name = None
        elif name is None:
            name = self._kept[role]
            sql = NOTHING[role]
            self._journal.notice(f"There is no column {quoted(name)} now, so no line has a {role}.")
        self.chosen[role] = name
        if name:
            self.lines = self.lines.with_columns({role: sql})
            self.settings = replace(self.settings, **{role: name})  # type: ignore[arg-type]

    def _are_line_numbers(self, found: Mapping[str, int], go_with_names: bool) -> bool:
        """Whether the items count the lines of the source, or those of each basket."""
        n_items = found["n_items"]
        if not n_items or found["n_items_with_digits"] < n_items:
            return False
        if not found["n_repeats"]:
            return 2 * found["n_names"] <= n_items and bool(usual("item", [self._names["label"]]))
        if go_with_names:
            return False
        counts = self._fetch("line_numbers", key=", ".join(key_names(self.settings)))
        return counts["n_numbered"] >= LEAST_SHARE_NUMBERED * counts["n_baskets"]

    def _take_names_for_items(self, reason: str) -> None:
        """Use the column of names as the item, as the codes do not tell the products apart."""
        name = self._names["label"]
        self._journal.notice(f"Using --item {quoted(name)}, as {reason}.")
        self.lines = self.lines.with_columns({"item": column_of("label")})
        self.settings = replace(self.settings, item=name)
        self.chosen["label"] = None

    def _fetch(self, step: str, **variables: str) -> Mapping[str, int]:
        sql = self.lines.render(f"lines/{step}", lines=self.lines.sql, **variables)
        return dict(self.lines.fetch(sql).to_pylist()[0])


def _numbers(lines: Relation, settings: Settings) -> str:
    """The SQL for the possible quantity as a number, which is NULL where it is none."""
    column = column_of("quantity")
    if lines.spell.is_distributed:
        return f"TRY_CAST({column} AS DOUBLE)"
    try:
        return f"CAST({values.numbers(lines, column, settings)} AS DOUBLE)"
    except InputError:
        return render("lines/any_number", column=column, mark=settings.decimal or ".")


def _are_names(found: Mapping[str, int], item: str, label: str) -> bool:
    """Whether each item has its own words, and those say more than the item does."""
    n_items = found["n_items"]
    n_names = found["n_names"]
    is_coded = is_named_as_item_code(item) or 2 * found["n_items_with_digits"] > n_items
    return (
        (is_coded or is_named_as_name(label))
        and 2 * found["n_names_with_letters"] > n_names
        and found["n_same_name"] >= LEAST_SHARE_SAME_NAME * found["n_repeats"]
        and n_names >= max(min(n_items, 2), n_items / MOST_ITEMS_A_NAME)
    )
