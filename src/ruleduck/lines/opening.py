"""Reads a source as lines, and settles which columns come from a table beside it."""

from collections.abc import Callable, Collection, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, replace
from functools import partial
from typing import Protocol

import pyarrow as pa

from ruleduck.db.session import Session
from ruleduck.errors import quoted
from ruleduck.journal import Journal
from ruleduck.lines import shapes, times
from ruleduck.lines.clues import Guesses, column_of
from ruleduck.lines.context_columns import Context, ContextFinder
from ruleduck.lines.guessing import Guessed, guess
from ruleduck.lines.products import (
    Products,
    asked_label,
    check_item,
    guessed_label,
    numbered_as_sold,
    once_each,
    read_products,
)
from ruleduck.settings.mining import Settings
from ruleduck.sources.relation import Relation
from ruleduck.sources.source import Source


class Elsewhere(Protocol):
    """Reads the source in the workspace's stead, and keeps the lines on its cluster."""

    def products(self, settings: Settings) -> pa.Table | None: ...

    def columns(self, settings: Settings) -> list[str]: ...

    def to_lines(
        self, asked: Settings, workspace: Session, journal: Journal, kept: Guesses
    ) -> shapes.Shaped: ...


@dataclass(frozen=True)
class Opened:
    guessed: Guessed
    """Its lines no longer have the clues."""
    products: Products | None
    contexts: Sequence[Context]
    item_type: str | None


@dataclass(frozen=True)
class Opener:
    """The fields are the arguments of `pipeline.open_lines`."""

    source: Source
    workspace: Session
    journal: Journal
    kept: Guesses
    with_time: bool
    on_spark: Elsewhere | None
    guesses_customer: bool
    mines_groups: bool

    def open(self, settings: Settings, stack: ExitStack) -> Opened:
        """The source is held until the `stack` is closed."""
        source, workspace, journal = self.source, self.workspace, self.journal
        brought = self.on_spark.products(settings) if self.on_spark else None
        products, asked = read_products(source, settings, workspace, journal, brought)
        contexts: Sequence[Context] = ()
        columns: Callable[[], Collection[str]]
        if self.on_spark:
            to_lines, columns = self.on_spark.to_lines, partial(self.on_spark.columns, asked)
        else:
            unread = stack.enter_context(source.open(asked, workspace, journal))
            to_lines, columns = partial(shapes.to_lines, unread), unread.outline.columns
            contexts = ContextFinder(source, unread, asked, workspace, journal).find_all()

        reading, kept = replace(asked, context=[each.column for each in contexts]), self.kept
        label = None
        if products:
            of_lines = columns()
            check_item(products, asked, of_lines)
            products = once_each(products, asked, workspace, journal)
            label = asked_label(products, asked, kept, of_lines)
        if label:  # The lines are then read as if they had no names.
            reading, kept = replace(reading, label=None), {**kept, "label": None}
        shaped = to_lines(reading, workspace, journal, kept)
        guessed = guess(self._with_times(shaped), asked, journal, self.guesses_customer)

        stored = list(map(Context.as_stored, contexts, asked.context))
        guessed = replace(
            guessed,
            lines=self._without_clues(guessed.lines, shaped),
            settings=replace(guessed.settings, context=stored),
        )
        if products:
            products = numbered_as_sold(products, guessed.lines)
        if products and (label := label or self._unasked_label(products, guessed.settings)):
            guessed = _labelled(guessed, label, asked)
            products = replace(products, label=label)
        return Opened(guessed, products, contexts, shaped.item_type)

    def _with_times(self, shaped: shapes.Shaped) -> shapes.Shaped:
        settings = shaped.settings
        lines = times.with_days_in_key(shaped.lines, settings, self.journal)
        if settings.time:
            lines = times.as_times(lines, "moment", settings.time, settings, self.journal)
        return replace(shaped, lines=lines)

    def _without_clues(self, lines: Relation, shaped: shapes.Shaped) -> Relation:
        roles = shaped.clues.names
        if not roles:
            return lines
        time = {"time": column_of("time")} if self.with_time and "time" in roles else {}
        return lines.with_columns(time, without=list(map(column_of, roles)))

    def _unasked_label(self, products: Products, settings: Settings) -> str | None:
        """Take names from the products if the lines have none, unless a job began without."""
        if settings.label or settings.plain or settings.level or "label" in self.kept:
            return None
        groups = list(settings.hierarchy) if self.mines_groups else []
        if label := guessed_label(products, groups, self.workspace):
            self.journal.notice(f"Using --label {quoted(label)} of --products.")
        return label


def _labelled(guessed: Guessed, label: str, asked: Settings) -> Guessed:
    """Record a label that is a column of the products, as a guess unless it was asked for."""
    guesses = {role: name for role, name in guessed.guesses.items() if role != "label"}
    if not asked.label:
        guesses["label"] = label
    return replace(guessed, settings=replace(guessed.settings, label=label), guesses=guesses)
